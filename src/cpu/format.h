/* How an array holds its elements, and how they become the kernels' numbers and back. */
#ifndef WB_CPU_FORMAT_H
#define WB_CPU_FORMAT_H

#include "cpu/kernels.h"
#include "problem/problem.h"

/* A framed signal's samples are counted as if they were the elements of one more array. */
typedef enum wb_cpu_array {
    WB_ARRAY_INPUT,
    WB_ARRAY_OUTPUT,
    WB_ARRAY_MIDDLE,
    WB_PLAIN_ARRAYS,
    WB_ARRAY_SAMPLES = WB_PLAIN_ARRAYS,
    WB_ARRAY_OPERANDS,
    WB_ARRAYS = WB_ARRAY_OPERANDS + WINGBEAT_MAX_OPERANDS
} wb_cpu_array;

typedef struct wb_format {
    wingbeat_precision precision;
    bool real, split;
    int bytes; /* of what its strides count */
    void (*callback)(void);
    void *info;
} wb_format;

static inline wb_format wb_format_of(wb_element element, bool split) {
    const int bytes = wb_real_bytes(element.precision) * (element.real || split ? 1 : 2);
    return (wb_format){element.precision, element.real, split, .bytes = bytes};
}

/* Whether its numbers are not simply the kernels' own. */
static inline bool wb_needs_conversion(const wb_kernels *kernels, const wb_format *format) {
    return format->callback || 2 * wb_real_bytes(format->precision) != kernels->point_bytes;
}

/* Some rows of an array's elements. The offset and the strides count elements. */
typedef struct wb_patch {
    const wb_format *format;
    char *data, *imaginary;
    int64_t offset, row_stride, stride;
    int64_t height, count;
    char *raw;    /* room for them all as they are stored, if they need conversion */
    void *shared; /* what a callback is given */
} wb_patch;

/* The patch itself if it holds rows of the kernels' numbers, and otherwise `room`. */
wb_rows wb_patch_rows(const wb_kernels *kernels, const wb_patch *patch, wb_rows room);

void wb_patch_load(const wb_kernels *kernels, const wb_patch *patch, wb_rows to);
void wb_patch_store(const wb_kernels *kernels, const wb_patch *patch, wb_rows from);

#endif
