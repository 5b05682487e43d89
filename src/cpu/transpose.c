/* A square swaps each tile with its mirror image. Any other matrix takes the stages of Gustavson,
 * Karlsson and Kagstrom (2012). With m short rows of q t + r elements:
 *
 *     m x (q t + r)  ->  m x q t, then r x m     the last r columns go through a buffer to the end
 *     m x q x t      ->  q x m x t               by cycles, whose elements are t long
 *     q x m x t      ->  q x t x m               each panel through the buffer
 *
 * A tall matrix takes the same way back. Cycles of single elements would need no buffer, but would
 * miss the cache at every one. */
#include "cpu/transpose.h"

#include "cpu/copy.h"

#include <string.h>

#define TILE_BYTES (WB_L1_BYTES / 4)
#define PANEL_BYTES (WB_L2_BYTES / 4)

typedef struct job {
    const wb_transpose *transpose;
    char *data;
} job;

/* ---- Squares --------------------------------------------------------------------------------- */

wb_transpose wb_square_plan(int64_t side, int64_t row_stride, int64_t stride, int64_t bytes,
                            int threads) {
    wb_transpose p = {
        .bytes = bytes, .side = side, .row_stride = row_stride, .stride = stride, .tile = 1};
    while (p.tile < side && 4 * p.tile * p.tile * bytes <= 2 * TILE_BYTES)
        p.tile *= 2;
    p.sharing = (wb_sharing){
        wb_threads_for(threads, side * side * bytes / WB_BYTES_AS_A_POINT, side / p.tile),
        wb_round_up(2 * p.tile * p.tile * bytes, WB_CACHE_LINE)};
    p.scratch = wb_total_scratch(p.sharing);
    return p;
}

static void swap_tiles(const wb_transpose *p, wb_cpu_grid matrix, int64_t i, int64_t j,
                       char *scratch) {
    const int64_t rows = wb_min(p->tile, p->side - i), count = wb_min(p->tile, p->side - j);
    const wb_cpu_grid upper = wb_grid_at(matrix, i, j), lower = wb_grid_at(matrix, j, i);
    const wb_cpu_grid first = {scratch, p->tile * p->bytes, p->bytes},
                      second = wb_grid_at(first, p->tile, 0);
    wb_copy_grid(first, upper, rows, count, p->bytes);
    if (i != j) {
        wb_copy_grid(second, lower, count, rows, p->bytes);
        wb_copy_grid(upper, wb_transposed(second), rows, count, p->bytes);
    }
    wb_copy_grid(lower, wb_transposed(first), count, rows, p->bytes);
}

static void swap_rows_of_tiles(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_transpose *p = j->transpose;
    const wb_cpu_grid given_way = {j->data, p->row_stride, p->stride};
    const wb_cpu_grid matrix =
        wb_abs(p->stride) < wb_abs(p->row_stride) ? given_way : wb_transposed(given_way);
    for (int64_t row = begin * p->tile; row < end * p->tile; row += p->tile)
        for (int64_t column = row; column < p->side; column += p->tile)
            swap_tiles(p, matrix, row, column, scratch);
}

/* ---- Other shapes ---------------------------------------------------------------------------- */

/* A divisor saves the first stage. */
static int64_t panel_width(int64_t m, int64_t n, int64_t bytes) {
    const int64_t wanted = wb_max(wb_max(PANEL_BYTES / m, WB_CYCLE_BYTES) / bytes, 1);
    for (int64_t t = wanted; wanted < n && 2 * t > wanted; t--)
        if (n % t == 0)
            return t;
    return wb_min(wanted, n);
}

/* From m packed rows to `columns` packed rows, or back. */
static wb_relayout plan_panel(const wb_transpose *p, int64_t columns) {
    const int wide = p->tall ? WB_TO : WB_FROM;
    wb_loop loops[3] = {{.n = p->m}, {.n = wb_max(columns, 1)}, {p->bytes / 2, .strides = {2, 2}}};
    loops[0].strides[wide] = columns * p->bytes;
    loops[1].strides[wide] = loops[0].strides[!wide] = p->bytes;
    loops[1].strides[!wide] = p->m * p->bytes;
    return wb_relayout_plan(loops, WB_COUNT(loops), 2, 1);
}

wb_transpose wb_transpose_plan(wb_cpu_builder *builder, int64_t rows, int64_t columns,
                               int64_t bytes, int threads) {
    const int64_t m = wb_min(rows, columns), n = wb_max(rows, columns),
                  t = panel_width(m, n, bytes);
    wb_transpose p = {
        .bytes = bytes, .tall = rows > columns, .m = m, .q = n / t, .t = t, .r = n % t};
    p.cycles = wb_cycles_plan(builder, p.tall ? p.q : m, p.tall ? m : p.q, t * bytes, threads);
    p.panel = plan_panel(&p, t);
    p.rest = plan_panel(&p, p.r);
    p.panel_bytes = t > 1 ? wb_round_up(m * t * bytes, WB_CACHE_LINE) : 0;
    p.sharing =
        (wb_sharing){wb_threads_for(threads, m * n * bytes / WB_BYTES_AS_A_POINT, p.q),
                     p.panel_bytes + wb_max(p.panel.sharing.scratch, p.rest.sharing.scratch)};
    p.scratch = wb_max(wb_total_scratch(p.sharing), wb_total_scratch(p.cycles.sharing));
    return p;
}

static void transpose_panels(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_transpose *p = j->transpose;
    const int64_t bytes = p->m * p->t * p->bytes;
    for (char *panel = j->data + begin * bytes; panel < j->data + end * bytes; panel += bytes) {
        memcpy(scratch, panel, (size_t)bytes);
        wb_relayout_run(&p->panel, scratch, panel, scratch + p->panel_bytes);
    }
}

static void move_rest(const wb_transpose *p, char *data, char *scratch) {
    const size_t kept = (size_t)(p->q * p->t * p->bytes), rest = (size_t)(p->r * p->bytes),
                 m = (size_t)p->m;
    if (p->tall)
        wb_relayout_run(&p->rest, data + m * kept, scratch, scratch + p->panel_bytes);
    for (size_t i = m; p->tall && i-- > 0;) {
        memmove(data + i * (kept + rest), data + i * kept, kept);
        memcpy(data + i * (kept + rest) + kept, scratch + i * rest, rest);
    }
    for (size_t i = 0; !p->tall && i < m; i++) {
        memcpy(scratch + i * rest, data + i * (kept + rest) + kept, rest);
        memmove(data + i * kept, data + i * (kept + rest), kept);
    }
    if (!p->tall)
        wb_relayout_run(&p->rest, scratch, data + m * kept, scratch + p->panel_bytes);
}

void wb_transpose_run(const wb_transpose *p, char *data, char *scratch) {
    const job j = {p, data};
    if (p->side) {
        wb_share(p->sharing, swap_rows_of_tiles, &j, wb_ceil_div(p->side, p->tile), scratch);
        return;
    }
    for (int i = 0; i < 3; i++) {
        const int stage = p->tall ? 2 - i : i;
        if (stage == 0 && p->r > 0)
            move_rest(p, data, scratch);
        if (stage == 1)
            wb_cycles_run(&p->cycles, data, scratch);
        if (stage == 2 && p->t > 1)
            wb_share(p->sharing, transpose_panels, &j, p->q, scratch);
    }
}
