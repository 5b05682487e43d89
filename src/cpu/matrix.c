/* A transform from or to real numbers is linear in n real numbers of its input. For a few points
 * the product with its matrix is one short loop of multiply-adds, where a recipe takes several
 * actions that are mostly shuffles and calls.
 *
 * But a running sum of cosines does not cancel exactly, and people expect a constant of 2^e points
 * to give one coefficient, as butterflies do. So where that should hold, terms come in pairs whose
 * entries are equal in even bins and opposite in odd ones, which is the first butterfly. The pairs
 * then come in twos, in an order in which each sum cancels before it can be rounded. No order does
 * that for 32 points, which are left to a recipe. */
#include "cpu/matrix.h"

#include "base/arith.h"
#include "base/roots.h"
#include "cpu/tables.h"
#include "problem/problem.h"
#include "problem/r2r.h"

#include <string.h>

/* The error of a sum grows with the square root of its terms. */
#define MOST_TERMS 32

static int64_t results(wb_transform t) { return t.kind == WINGBEAT_R2C ? 2 * (t.n / 2 + 1) : t.n; }

static int64_t result_vectors(const wb_kernels *kernels, wb_transform t) {
    return wb_ceil_div(results(t), (int64_t)2 * kernels->lanes);
}

static bool is_cosine(wb_transform t) { return t.kind == WINGBEAT_R2R && t.r2r == WINGBEAT_DCT2; }

/* Up to 4 points, the other kinds have only 0 and 1 for entries. A lone R2C waits for its
 * sums, so it also gains by pairs, where a batch would lose by their extra operations. */
static bool is_paired(wb_transform t) {
    const bool periodic =
        t.kind == WINGBEAT_R2C ||
        (t.kind == WINGBEAT_R2R && (t.r2r == WINGBEAT_R2HC || t.r2r == WINGBEAT_HARTLEY));
    const bool suits = t.kind == WINGBEAT_R2C && t.alone ? t.n % 4 == 0 : (t.n & (t.n - 1)) == 0;
    return suits && (is_cosine(t) ? t.n > 1 : periodic && t.n > 4);
}

/* Four terms at a time. Two points serve twice, the second time with entries of 0. */
static void order_terms(wb_transform t, uint8_t order[MOST_TERMS]) {
    static const int outside_in[] = {0, 3, 1, 2};
    const int n = (int)t.n;
    for (int i = 0; 4 * i < n; i++) {
        const int j = is_cosine(t) && n == 16 ? outside_in[i] : i;
        const int terms[2][4] = {{j, j + n / 2, j + n / 4, j + 3 * n / 4},
                                 {j, n - 1 - j, n / 2 - 1 - j, n / 2 + j}};
        for (int k = 0; k < 4; k++)
            order[4 * i + k] = (uint8_t)terms[is_cosine(t)][k];
    }
}

double wb_matrix_cost(const wb_kernels *kernels, wb_transform t, bool single) {
    if (t.kind == WINGBEAT_C2C || wb_is_filter(t.kind) || t.n > MOST_TERMS - is_paired(t))
        return WB_NEVER;
    if (!single)
        return t.kind == WINGBEAT_R2R && t.n <= WB_CPU_MATRIX_ROWS
                   ? 1.5 * (double)(t.n * (wb_round_up(t.n, 4) + 2))
                   : WB_NEVER;
    const int64_t vectors = result_vectors(kernels, t);
    const bool ragged = results(t) != 2 * vectors * kernels->lanes;
    return vectors <= WB_CPU_MATRIX_VECTORS
               ? (is_paired(t) && t.n > 16 ? 1.4 : 1.8) * (double)((t.n + 2) * vectors) +
                     (ragged ? 6 : 0)
               : WB_NEVER;
}

/* ---- Entries: what real number j of the input adds to real number k of the output ------------ */

/* Angles count 1/8n of the circle, where n is the length or, for types I, half of the period. */
static int period(wb_transform t) {
    const wb_r2r_kind *kind = &wb_r2r_kinds[t.r2r];
    return (kind->family == WB_R2R_TYPE_1 ? 4 : 8) * (int)wb_r2r_length(kind, t.n);
}

typedef struct circle {
    int period;
    double cosines[8 * (MOST_TERMS + 1) + 1];
} circle;

/* Only the angles that occur. Beyond the first octant they are copies, so that equal and opposite
 * entries are exactly so. */
static void fill_circle(circle *c, wb_transform t) {
    const int quarter = (c->period = period(t)) / 4;
    const wb_r2r_family family = wb_r2r_kinds[t.r2r].family;
    const bool periodic = t.kind != WINGBEAT_R2R || family >= WB_R2R_HARTLEY;
    const int unit = periodic ? (int)wb_gcd(8, quarter) : family == WB_R2R_TYPE_4 ? 1 : 2;
    for (int a = 0; 2 * a <= quarter; a += unit) {
        const wb_dd_complex w = wb_root_of_unity(a, c->period);
        for (int steep = 0; steep < 2; steep++) {
            const int angle = steep ? quarter - a : a;
            const double x = steep ? -w.im.high : w.re.high;
            c->cosines[2 * quarter - angle] = c->cosines[2 * quarter + angle] = -x;
            c->cosines[angle] = c->cosines[c->period - angle] = x;
        }
    }
}

typedef enum wave_shape { COSINE = 0, MINUS_SINE = 1, SINE = 3 } wave_shape; /* in right angles */

/* Entry k is weight times that function of start + k slope. */
typedef struct wave {
    int weight;
    wave_shape shape;
    int start, slope;
} wave;

static void add_wave(const circle *c, wave w, double *entries, int64_t stride, int count) {
    const int slope = w.slope % c->period;
    for (int a = (w.start + (int)w.shape * c->period / 4) % c->period; count > 0;
         count--, entries += stride) {
        *entries += w.weight * c->cosines[a];
        a += slope - (a + slope >= c->period ? c->period : 0);
    }
}

/* A bin stands for its mirror image too, unless it is its own. */
static wave from_bin(int n, int bin, bool imaginary) {
    return (wave){bin == 0 || 2 * bin == n ? 1 : 2, imaginary ? MINUS_SINE : COSINE, 0, 8 * bin};
}

static wave r2r_wave(wingbeat_r2r kind, int n, int j) {
    const bool first = j == 0, last = j == n - 1;
    switch (kind) {
    case WINGBEAT_DCT1: return (wave){first || last ? 1 : 2, COSINE, 0, 4 * j};
    case WINGBEAT_DCT2: return (wave){2, COSINE, 0, 4 * j + 2};
    case WINGBEAT_DCT3: return (wave){first ? 1 : 2, COSINE, 2 * j, 4 * j};
    case WINGBEAT_DCT4: return (wave){2, COSINE, 2 * j + 1, 4 * j + 2};
    case WINGBEAT_DST1: return (wave){2, SINE, 4 * j + 4, 4 * j + 4};
    case WINGBEAT_DST2: return (wave){2, SINE, 4 * j + 2, 4 * j + 2};
    case WINGBEAT_DST3: return (wave){last ? 1 : 2, SINE, 2 * j + 2, 4 * j + 4};
    case WINGBEAT_DST4: return (wave){2, SINE, 2 * j + 1, 4 * j + 2};
    default: return from_bin(n, 2 * j <= n ? j : n - j, 2 * j > n);
    }
}

/* Adds those of term j to `entries`, which are `stride` apart. */
static void add_entries(const circle *c, wb_transform t, int j, double *entries, int64_t stride) {
    const int n = (int)t.n, bins = n / 2 + 1;
    const wave cosine = {1, COSINE, 0, 8 * j};
    if (t.kind == WINGBEAT_R2C) {
        add_wave(c, cosine, entries, 2 * stride, bins);
        add_wave(c, (wave){1, MINUS_SINE, 0, 8 * j}, entries + stride, 2 * stride, bins);
    } else if (t.kind == WINGBEAT_C2R) {
        add_wave(c, from_bin(n, (j + 1) / 2, j > 0 && j % 2 == 0), entries, stride, n);
    } else if (t.r2r == WINGBEAT_HARTLEY || t.r2r == WINGBEAT_R2HC) {
        const int first_sine = t.r2r == WINGBEAT_R2HC ? bins : 0;
        add_wave(c, cosine, entries, stride, first_sine ? bins : n);
        add_wave(c, (wave){1, SINE, 8 * j * first_sine, 8 * j}, entries + first_sine * stride,
                 stride, n - first_sine);
    } else {
        add_wave(c, r2r_wave(t.r2r, n, j), entries, stride, n);
    }
}

/* A row for each term if `single`, and otherwise for each result. Along lines, pairs come after a
 * row with the signs of their second halves. */
static const char *make_table(wb_cpu_builder *builder, wb_transform t, bool single,
                              const uint8_t *order) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t fours = wb_round_up(t.n, 4), rows = !single ? fours : order ? fours / 2 + 1 : t.n;
    const int64_t width =
        single ? 2 * result_vectors(kernels, t) * kernels->lanes : WB_CPU_MATRIX_ROWS;
    wb_cpu_table table = {
        .key = {WB_TABLE_MATRIX, t.kind, t.r2r, t.n, single, width, order != NULL},
        .count = rows * width / 2,
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    circle roots = {0};
    double entries[MOST_TERMS * MOST_TERMS * 2];
    fill_circle(&roots, t);
    memset(entries, 0, (size_t)(rows * width) * sizeof *entries);
    const bool signs = single && order;
    for (int64_t k = 0; signs && k < width; k++)
        entries[k] = (t.kind == WINGBEAT_R2C ? k / 2 : k) % 2 ? -1 : 1;
    for (int64_t i = 0; i < (order ? t.n / 2 : t.n); i++)
        add_entries(&roots, t, order ? order[2 * i] : (int)i,
                    entries + (single ? (i + signs) * width : i), single ? 1 : width);
    for (int64_t i = 0; i < rows * width; i++)
        if (table.doubles)
            ((double *)table.data)[i] = entries[i];
        else
            ((float *)table.data)[i] = (float)entries[i];
    wb_table_close(&table);
    return table.data;
}

wb_cpu_stage wb_matrix_plan(wb_cpu_builder *builder, wb_transform t, bool single, int64_t in_stride,
                            int64_t out_stride) {
    const wb_kernels *kernels = builder->kernels;
    const bool paired = is_paired(t);
    const int64_t count = paired ? wb_round_up(t.n, 4) : t.n, real_bytes = kernels->point_bytes / 2;
    uint8_t order[MOST_TERMS] = {0};
    if (paired)
        order_terms(t, order);
    int64_t *terms = wb_plan_bytes(builder, count * (int64_t)sizeof *terms);
    for (int64_t j = 0; terms && j < count; j++) {
        const int64_t part = j + (j > 0); /* C2R never reads the imaginary part of bin 0 */
        terms[j] = t.kind == WINGBEAT_C2R ? part / 2 * in_stride + part % 2 * real_bytes
                                          : (paired ? order[j] : j) * in_stride;
    }
    return (wb_cpu_stage){
        .run = single ? kernels->matrix_along[paired][result_vectors(kernels, t) - 1]
                      : kernels->matrix_across[paired][(t.n - 1) / 4],
        .radix = (int)t.n,
        .count = results(t),
        .out_stride = out_stride,
        .pitch = t.kind == WINGBEAT_R2C ? 2 * real_bytes : real_bytes,
        .terms = terms,
        .roots = make_table(builder, t, single, paired ? order : NULL),
    };
}
