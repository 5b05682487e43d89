/* One side of a pass: how its lines are fetched into a buffer, or put back from one. Strides,
 * windows, split arrays, 16-bit numbers and callbacks all end here. */
#ifndef WB_CPU_SIDE_H
#define WB_CPU_SIDE_H

#include "cpu/builder.h"

typedef enum wb_cpu_array {
    WB_ARRAY_INPUT,
    WB_ARRAY_OUTPUT,
    WB_ARRAY_MIDDLE,
    WB_ARRAY_SPECTRUM,
    WB_ARRAYS
} wb_cpu_array;

/* From the fastest. */
typedef enum wb_cpu_route {
    WB_ROUTE_DIRECT, /* the steps use the array itself */
    WB_ROUTE_COPY,
    WB_ROUTE_ZIP,
    WB_ROUTE_TRANSPOSE,
    WB_ROUTE_SCALAR,
    WB_ROUTE_CONVERT
} wb_cpu_route;

/* Strides and offsets count the array's elements. */
typedef struct wb_side {
    wb_cpu_array array;
    wingbeat_precision precision;
    bool real, split;
    int element_bytes;
    void (*callback)(void);
    void *info;
    int64_t length, first, count; /* a line's points, and the window of them that is stored */
    int64_t offset;               /* of the first line's window */
    int64_t stride, line_stride;
    wb_distance distance;
    wb_cpu_route route;
} wb_side;

/* Some lines of a side, and their buffer. */
typedef struct wb_transfer {
    char *data, *imaginary;
    int64_t offset, lines;
    char *buffer;
    int64_t pitch;
    bool single, storing, shares;
} wb_transfer;

static inline bool wb_is_short(const wb_side *side) {
    return side->precision == WINGBEAT_F16 || side->precision == WINGBEAT_BF16;
}

static inline bool wb_needs_conversion(const wb_side *side) {
    return side->callback || wb_is_short(side);
}

/* Whether the array holds its elements in the buffer's order: along a line, or along each row. */
static inline bool wb_runs_parallel(const wb_side *side, bool single) {
    return !side->callback && !side->split &&
           (single ? side->stride == 1 : side->line_stride == 1 && !side->real);
}

wb_cpu_route wb_choose_route(const wb_side *side, bool single, bool may_be_direct);

/* To move one line, or one vector of them. */
double wb_route_cost(const wb_kernels *kernels, const wb_side *side, bool single);
const char *wb_route_name(wb_cpu_route route);

void wb_transfer_lines(const wb_kernels *kernels, const wb_side *side, const wb_transfer *transfer);

/* Each of 4, 8 or 16 bytes. */
void wb_copy_elements(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count,
                      int bytes);

void wb_convert_lines(const wb_kernels *kernels, const wb_side *side, const wb_transfer *transfer);

/* Where a buffer holds point j of a lane. */
static inline char *wb_buffer_at(const wb_side *side, const wb_transfer *transfer,
                                 int64_t point_bytes, int64_t lane, int64_t j) {
    char *start = transfer->buffer + lane * point_bytes;
    return side->real ? start + (j >> 1) * transfer->pitch + (j & 1) * (point_bytes >> 1)
                      : start + j * transfer->pitch;
}

#endif
