/* The four-step algorithm of row.c for a real line of odd length, which has no pairs to fold. Two
 * neighbouring real columns are transformed as one complex column, and then separated by their
 * symmetry (Cooley, Lewis and Welch, 1970). Of each column's spectrum only bins 0 to n1/2 are kept,
 * so the second transforms have half the columns too. Their results are the wanted bins, or their
 * mirror images. The inverse takes the same way back. */
#include "cpu/odd.h"

#include "cpu/tables.h"

#include <math.h>

#define SPLITS_TO_TRY 6

static int64_t kept_vectors(const wb_kernels *kernels, int64_t n1) {
    return wb_ceil_div(n1 / 2 + 1, kernels->lanes);
}

static double split_cost(wb_cpu_builder *builder, int64_t n1, int64_t n2) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t lanes = kernels->lanes;
    if (n1 / 2 < lanes || n2 < 2 * lanes)
        return WB_NEVER;
    const double kept = (double)kept_vectors(kernels, n1);
    const double separating = 2 * kept * (double)lanes * (10 + log2((double)lanes));
    const double outer = (double)n1 * wb_columns_cost(builder, n1) + separating;
    const double inner = kept * (wb_columns_cost(builder, n2) + 4) + 8;
    return 300 + (double)wb_ceil_div(n2, 2 * lanes) * outer + (double)n2 * inner;
}

/* Chooses n1. */
static wb_cpu_choice search(wb_cpu_builder *builder, int64_t n) {
    wb_cpu_choice best = {WB_NEVER, 0};
    if (wb_largest_factor(n) > WB_CPU_MAX_PRIME)
        return best;
    int tried = 0;
    for (int64_t d = (int64_t)sqrt((double)n); d > 1 && tried < SPLITS_TO_TRY; d--)
        if (n % d == 0) {
            const double lopsided = 1 + 0.02 * log2((double)n / (double)(d * d));
            wb_consider(&best, lopsided * split_cost(builder, d, n / d), d);
            wb_consider(&best, lopsided * split_cost(builder, n / d, d), n / d);
            tried++;
        }
    return best;
}

double wb_odd_cost(wb_cpu_builder *builder, int64_t n) {
    return wb_ask(builder, WB_ASK_ODD, n, search).cost;
}

/* ---- Planning -------------------------------------------------------------------------------- */

/* The first byte of the vector that stands `at` bytes into a tile. */
static int64_t vector_start(const wb_odd *odd, int64_t tile, int64_t at) {
    return wb_min(wb_piece_start(&odd->outer_tiles, tile) + at,
                  wb_piece_start(&odd->outer_tiles, tile + 1) - odd->kernels->vector_bytes);
}

static int64_t directed(const wb_odd *odd, int64_t exponent, int64_t modulus) {
    exponent = exponent < modulus ? exponent : exponent % modulus;
    return odd->inverse && exponent ? modulus - exponent : exponent;
}

/* Bin k of column m + 2 l takes w^(2 k l) from here. */
static const char *fine_table(wb_cpu_builder *builder, const wb_odd *odd, int64_t bins) {
    const int64_t n = odd->n1 * odd->n2, lanes = odd->kernels->lanes;
    wb_cpu_table table = {
        .key = {WB_TABLE_ODD_FINE, odd->n1, n, lanes, odd->inverse},
        .count = bins * lanes,
        .modulus = n,
        .size = odd->inverse ? 1 : 0.5,
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    wb_pen pen;
    wb_pen_start(&pen, &table, table.data);
    for (int64_t k = 0; k < bins; k++)
        for (int64_t l = 0; l < lanes; l++)
            wb_pen_put(&pen, directed(odd, 2 * k * l, n));
    wb_pen_finish(&pen);
    return table.data;
}

/* And from here w^(k m), or -i w^(k (m + 1)) if it is the odd column of its pair. */
static const char *coarse_table(wb_cpu_builder *builder, const wb_odd *odd, int64_t bins) {
    const wb_pieces *tiles = &odd->outer_tiles;
    const int64_t n = odd->n1 * odd->n2, vector = odd->kernels->vector_bytes;
    wb_cpu_table table = {
        .key = {WB_TABLE_ODD_COARSE, odd->n1, n, vector, odd->inverse},
        .count = tiles->count * tiles->size / vector * 2 * bins,
        .modulus = 4 * n,
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    wb_pen pen;
    wb_pen_start(&pen, &table, table.data);
    for (int64_t tile = 0; tile < tiles->count; tile++)
        for (int64_t at = 0; at < tiles->size; at += vector) {
            const int64_t m = vector_start(odd, tile, at) / (odd->kernels->point_bytes / 2);
            for (int64_t k = 0; k < bins; k++) {
                wb_pen_put(&pen, directed(odd, 4 * k * m, 4 * n));
                wb_pen_put(&pen, directed(odd, 4 * k * (m + 1) + n, 4 * n));
            }
        }
    wb_pen_finish(&pen);
    return table.data;
}

static const int64_t *tile_rows(wb_cpu_builder *builder, const wb_odd *odd, int64_t bins) {
    int64_t *rows =
        builder->measuring ? NULL : wb_plan_bytes(builder, 2 * bins * (int64_t)sizeof *rows);
    for (int64_t i = 0; rows && i < 2 * bins; i++) {
        const int64_t k = (i % 2 ? odd->n1 - i / 2 : i / 2) % odd->n1;
        rows[i] = odd->inverse ? k * odd->outer_tiles.size : wb_columns_row(&odd->outer, k);
    }
    return rows;
}

void wb_odd_plan(wb_cpu_builder *builder, wb_odd *odd, int64_t n, bool inverse, int threads) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t n1 = wb_ask(builder, WB_ASK_ODD, n, search).factor, n2 = n / n1;
    const int64_t point = kernels->point_bytes, stride = n2 * point / 2, bytes = n1 * stride;
    const int64_t bins = kept_vectors(kernels, n1) * kernels->lanes, pitch = bins * point;
    odd->kernels = kernels;
    odd->n1 = n1;
    odd->n2 = n2;
    odd->inverse = inverse;
    odd->outer_tiles =
        wb_cut(stride, wb_columns_pitch(kernels, n1, n2 / 2 + 1, bytes), kernels->vector_bytes);
    odd->inner_tiles =
        wb_cut(pitch, wb_columns_pitch(kernels, n2, bins, bytes), kernels->vector_bytes);
    odd->coarse_dist = 2 * pitch;
    odd->middle_bytes = wb_round_up(n2 * pitch, WB_CACHE_LINE);
    const wb_locality own = wb_locality_of(bytes);
    wb_columns_plan(builder, &odd->outer, n1, odd->outer_tiles.size, inverse ? WB_IN_TILE : stride,
                    inverse ? stride : WB_IN_TILE);
    wb_columns_plan(builder, &odd->inner, n2, odd->inner_tiles.size, pitch, pitch);
    wb_columns_prefetch(&odd->outer, odd->outer_tiles.size, inverse ? WB_NEAR : own,
                        inverse ? own : WB_NEAR);

    odd->layout = (wb_odd_middle){n1 / 2 + 1, n2, pitch, tile_rows(builder, odd, bins),
                                  fine_table(builder, odd, bins)};
    odd->coarse = coarse_table(builder, odd, bins);
    odd->sharing = (wb_sharing){
        wb_threads_for(threads, n / 2, wb_max(odd->outer_tiles.count, odd->inner_tiles.count)),
        wb_max(odd->outer.tile_bytes, odd->inner.tile_bytes),
    };
    wb_columns_prefetch(&odd->inner, odd->inner_tiles.size,
                        wb_locality_if_shared(own, odd->sharing.threads), own);
}

void wb_odd_describe(const wb_odd *odd, wb_text *text) {
    wb_columns_describe(&odd->outer, text);
    wb_print(text, " || ");
    wb_columns_describe(&odd->inner, text);
    if (odd->sharing.threads > 1)
        wb_print(text, ", %d threads", odd->sharing.threads);
}

/* ---- Running --------------------------------------------------------------------------------- */

typedef struct job {
    const wb_odd *odd;
    char *reals, *middle, *spectrum;
} job;

static void outer_columns(const void *given, int64_t begin, int64_t end, char *tile) {
    const job *j = given;
    const wb_odd *odd = j->odd;
    const wb_kernels *kernels = odd->kernels;
    /* A column's bytes in a row of the input, times this, are the middle's bytes before its row. */
    const int64_t scale = odd->layout.pitch / (kernels->point_bytes / 2);
    const int64_t tile_dist = odd->outer_tiles.size / kernels->vector_bytes * odd->coarse_dist;
    for (int64_t i = begin; i < end; i++) {
        const int64_t start = wb_piece_start(&odd->outer_tiles, i);
        const int64_t width = wb_piece_start(&odd->outer_tiles, i + 1) - start;
        const char *coarse = odd->coarse + i * tile_dist;
        if (!odd->inverse)
            wb_columns_run(&odd->outer, j->reals + start, tile, width, tile, false);
        for (int64_t at = 0; at < width; at += kernels->vector_bytes, coarse += odd->coarse_dist)
            kernels->separate[odd->inverse](&odd->layout, tile + at, coarse,
                                            j->middle + vector_start(odd, i, at) * scale);
        if (odd->inverse)
            wb_columns_run(&odd->outer, tile, j->reals + start, width, tile, true);
    }
}

static void inner_columns(const void *given, int64_t begin, int64_t end, char *tile) {
    const job *j = given;
    const wb_odd *odd = j->odd;
    for (int64_t i = begin; i < end; i++) {
        const int64_t start = wb_piece_start(&odd->inner_tiles, i);
        const int64_t width = wb_piece_start(&odd->inner_tiles, i + 1) - start;
        wb_columns_run(&odd->inner, j->middle + start, j->middle + start, width, tile,
                       odd->inverse);
    }
}

static void mirror_rows(const void *given, int64_t begin, int64_t end, char *tile) {
    const job *j = given;
    (void)tile;
    j->odd->kernels->unfold[j->odd->inverse](&j->odd->layout, j->middle, j->spectrum, begin, end);
}

void wb_odd_run(const wb_odd *odd, char *in, char *out, char *scratch) {
    const job j = {odd, odd->inverse ? out : in, scratch, odd->inverse ? in : out};
    wb_task *const tasks[] = {outer_columns, inner_columns, mirror_rows};
    const int64_t items[] = {odd->outer_tiles.count, odd->inner_tiles.count, odd->n2 / 2 + 1};
    for (int i = 0; i < WB_COUNT(tasks); i++) {
        const int task = odd->inverse ? WB_COUNT(tasks) - 1 - i : i;
        wb_share(odd->sharing, tasks[task], &j, items[task], scratch + odd->middle_bytes);
    }
}
