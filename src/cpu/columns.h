/* Complex transforms of several lines at once, one in each lane. */
#ifndef WB_CPU_COLUMNS_H
#define WB_CPU_COLUMNS_H

#include "base/text.h"
#include "cpu/builder.h"

#define WB_CPU_MAX_STAGES 16

/* As a stride: that side is the tile itself. An input there has a row every `pitch` bytes. An
 * output there is left where wb_columns_row says. */
#define WB_IN_TILE INT64_MIN

typedef struct wb_columns {
    const wb_kernels *kernels;
    int count;
    int64_t tile_bytes;
    bool ends_in_tile;
    wb_cpu_stage stages[WB_CPU_MAX_STAGES];
    int64_t
        out_dists[WB_CPU_MAX_STAGES]; /* between the transforms that a stage leaves to the next */
} wb_columns;

/* For each point of a vector of lines. */
double wb_columns_cost(wb_cpu_builder *builder, int64_t n);
double wb_strided_columns_cost(wb_cpu_builder *builder, int64_t n, int64_t in_stride,
                               int64_t out_stride);
double wb_crowding_cost(int radix, int64_t stride);
double wb_stage_cost(const wb_kernels *kernels, int radix, bool twiddled);

/* The bytes in a row of the tile, for `lines` lines that lie side by side in an array of
 * `footprint` bytes. If they are no multiple of a vector, it holds at least two vectors. */
int64_t wb_columns_pitch(const wb_kernels *kernels, int64_t n, int64_t lines, int64_t footprint);

/* That pitch, narrowed if so many threads write side by side in the same rows. */
int64_t wb_columns_shared_pitch(int64_t pitch, int64_t row_bytes, int64_t footprint, int threads);

/* `columns` starts as zeros. */
void wb_columns_plan(wb_cpu_builder *builder, wb_columns *columns, int64_t n, int64_t pitch,
                     int64_t in_stride, int64_t out_stride);

/* No processor foresees the many short streams of a tile by itself. */
void wb_columns_prefetch(wb_columns *columns, int64_t pitch, wb_locality input, wb_locality output);

int64_t wb_columns_row(const wb_columns *columns, int64_t k);
void wb_columns_describe(const wb_columns *columns, wb_text *text);

static inline bool wb_is_whole(const wb_columns *columns, int64_t width) {
    return (width & (columns->kernels->vector_bytes - 1)) == 0;
}

void wb_columns_run_stages(const wb_columns *columns, const char *in, char *out, int64_t width,
                           char *tile, bool inverse);

/* `width` is from one vector to the pitch. The output may be the input. */
static inline void wb_columns_run(const wb_columns *columns, const char *in, char *out,
                                  int64_t width, char *tile, bool inverse) {
    if (columns->count == 1 && !columns->ends_in_tile && (in != out || wb_is_whole(columns, width)))
        columns->stages[0].run(&columns->stages[0], in, out, width, inverse);
    else
        wb_columns_run_stages(columns, in, out, width, tile, inverse);
}

#endif
