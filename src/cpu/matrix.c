/* A transform from or to real numbers is linear in n real numbers of its input. For a few points
 * the product with its matrix is one short loop of multiply-adds, where a recipe takes several
 * actions that are mostly shuffles and calls.
 *
 * But a running sum of cosines does not cancel exactly, and people expect a constant of 2^e points
 * to give one coefficient, as butterflies do. So where that should hold, terms come in pairs whose
 * entries are equal in even bins and opposite in odd ones, which is the first butterfly. The pairs
 * then come in twos, in an order in which each sum cancels before it can be rounded. */
#include "cpu/matrix.h"

#include "base/arith.h"
#include "cpu/tables.h"
#include "problem/problem.h"
#include "problem/r2r.h"

/* The error of a sum grows with the square root of its terms. */
#define MOST_TERMS 32

static int64_t results(wb_transform t) { return t.kind == WINGBEAT_R2C ? 2 * (t.n / 2 + 1) : t.n; }

static int64_t result_vectors(const wb_kernels *kernels, wb_transform t) {
    return wb_ceil_div(results(t), (int64_t)2 * kernels->lanes);
}

#define MOST_PAIRED 16

static bool is_cosine(wb_transform t) { return t.kind == WINGBEAT_R2R && t.r2r == WINGBEAT_DCT2; }

/* Up to 4 points, the other kinds have only 0 and 1 for entries. */
static bool is_paired(wb_transform t) {
    const bool periodic =
        t.kind == WINGBEAT_R2C ||
        (t.kind == WINGBEAT_R2R && (t.r2r == WINGBEAT_R2HC || t.r2r == WINGBEAT_HARTLEY));
    return (t.n & (t.n - 1)) == 0 && (is_cosine(t) ? t.n > 1 : periodic && t.n > 4);
}

/* Four terms at a time. Two points serve twice, the second time with entries of 0. */
static void order_terms(wb_transform t, uint8_t order[MOST_PAIRED]) {
    static const int outside_in[] = {0, 3, 1, 2};
    const int n = (int)t.n;
    for (int i = 0; 4 * i < n; i++) {
        const int j = is_cosine(t) && n == MOST_PAIRED ? outside_in[i] : i;
        const int terms[2][4] = {{j, j + n / 2, j + n / 4, j + 3 * n / 4},
                                 {j, n - 1 - j, n / 2 - 1 - j, n / 2 + j}};
        for (int k = 0; k < 4; k++)
            order[4 * i + k] = (uint8_t)terms[is_cosine(t)][k];
    }
}

double wb_matrix_cost(const wb_kernels *kernels, wb_transform t, bool single) {
    if (t.kind == WINGBEAT_C2C || wb_is_filter(t.kind) ||
        t.n > (is_paired(t) ? MOST_PAIRED : MOST_TERMS))
        return WB_NEVER;
    if (!single)
        return t.kind == WINGBEAT_R2R && t.n <= WB_CPU_MATRIX_ROWS
                   ? 1.5 * (double)(t.n * (wb_round_up(t.n, 4) + 2))
                   : WB_NEVER;
    const int64_t vectors = result_vectors(kernels, t);
    const bool ragged = results(t) != 2 * vectors * kernels->lanes;
    return vectors <= WB_CPU_MATRIX_VECTORS ? 1.8 * (double)((t.n + 2) * vectors) + (ragged ? 6 : 0)
                                            : WB_NEVER;
}

/* ---- Entries: what real number j of the input adds to real number k of the output ------------ */

/* Angles count 1/8n of a turn, where n is the length or, for types I, half of the period. */
static int64_t period(wb_transform t) {
    const wb_r2r_kind *kind = &wb_r2r_kinds[t.r2r];
    return (kind->family == WB_R2R_TYPE_1 ? 4 : 8) * wb_r2r_length(kind, t.n);
}

/* The cosine of every angle. Those beyond the first quadrant are copies, so that equal and opposite
 * entries are exactly so. */
typedef struct circle {
    uint32_t period;
    double cosines[8 * (MOST_TERMS + 1) + 1];
} circle;

static void fill_circle(circle *c, const wb_cpu_table *table) {
    const int64_t half = table->modulus / 2;
    c->period = (uint32_t)table->modulus;
    for (int64_t a = 0; 2 * a <= half; a++) {
        const double x = wb_circle_at(&table->roots, a).re;
        c->cosines[half - a] = c->cosines[half + a] = -x;
        c->cosines[a] = c->cosines[2 * half - a] = x;
    }
}

static wb_point root(const circle *c, int64_t angle) {
    const uint32_t a = (uint32_t)angle % c->period, later = a + c->period / 4;
    return (wb_point){c->cosines[a], c->cosines[later - (later > c->period ? c->period : 0)]};
}

/* Of point j, or of i times it, in one part of bin k. */
static double complex_entry(const circle *c, int64_t j, int64_t k, bool inverse) {
    const wb_point w = root(c, 8 * (j / 2) * (k / 2));
    const double im = inverse ? -w.im : w.im;
    return j % 2 == k % 2 ? w.re : k % 2 ? im : -im;
}

/* A bin stands for its mirror image too, unless it is its own. */
static double from_bin(const circle *c, int64_t n, int64_t j, int64_t k) {
    return (j < 2 || j / 2 * 2 == n ? 1 : 2) * complex_entry(c, j, 2 * k, true);
}

static int64_t from_half_complex(int64_t n, int64_t j) {
    return 2 * j <= n ? 2 * j : 2 * (n - j) + 1;
}

static double r2r_entry(const circle *c, wb_transform t, int64_t j, int64_t k) {
    const bool first = j == 0, last = j == t.n - 1;
    switch (t.r2r) {
    case WINGBEAT_DCT1: return (first || last ? 1 : 2) * root(c, 4 * j * k).re;
    case WINGBEAT_DCT2: return 2 * root(c, (4 * j + 2) * k).re;
    case WINGBEAT_DCT3: return (first ? 1 : 2) * root(c, j * (4 * k + 2)).re;
    case WINGBEAT_DCT4: return 2 * root(c, (2 * j + 1) * (2 * k + 1)).re;
    case WINGBEAT_DST1: return -2 * root(c, 4 * (j + 1) * (k + 1)).im;
    case WINGBEAT_DST2: return -2 * root(c, (4 * j + 2) * (k + 1)).im;
    case WINGBEAT_DST3: return (last ? -1 : -2) * root(c, (j + 1) * (4 * k + 2)).im;
    case WINGBEAT_DST4: return -2 * root(c, (2 * j + 1) * (2 * k + 1)).im;
    case WINGBEAT_HARTLEY: return root(c, 8 * j * k).re - root(c, 8 * j * k).im;
    case WINGBEAT_R2HC: return complex_entry(c, 2 * j, from_half_complex(t.n, k), false);
    default: return from_bin(c, t.n, from_half_complex(t.n, j), k);
    }
}

static double entry(const circle *c, wb_transform t, int64_t j, int64_t k) {
    if (j >= t.n || k >= results(t))
        return 0;
    switch (t.kind) {
    case WINGBEAT_R2C: return complex_entry(c, 2 * j, k, false);
    case WINGBEAT_C2R: return from_bin(c, t.n, j + (j > 0), k);
    default: return r2r_entry(c, t, j, k);
    }
}

/* Along lines, term -1 has the signs of the pairs' second halves. */
static double paired_entry(const circle *c, wb_transform t, const uint8_t *order, int64_t term,
                           int64_t k) {
    if (term < 0)
        return (t.kind == WINGBEAT_R2C ? k / 2 : k) % 2 ? -1 : 1;
    return 2 * term < t.n ? entry(c, t, order[2 * term], k) : 0;
}

/* A row for each term if `single`, and otherwise for each result. */
static const char *make_table(wb_cpu_builder *builder, wb_transform t, bool single,
                              const uint8_t *order) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t fours = wb_round_up(t.n, 4), rows = !single ? fours : order ? fours / 2 + 1 : t.n;
    const int64_t points =
        single ? result_vectors(kernels, t) * kernels->lanes : WB_CPU_MATRIX_ROWS / 2;
    wb_cpu_table table = {
        .key = {WB_TABLE_MATRIX, t.kind, t.r2r, t.n, single, points},
        .count = rows * points,
        .modulus = period(t),
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    circle roots;
    fill_circle(&roots, &table);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t c = 0; c < 2 * points; c += 2) {
            double x[2];
            for (int part = 0; part < 2; part++) {
                const int64_t term = single ? i : c + part, k = single ? c + part : i;
                x[part] = order ? paired_entry(&roots, t, order, term - single, k)
                                : entry(&roots, t, term, k);
            }
            wb_table_append(&table, x[0], x[1]);
        }
    wb_table_close(&table);
    return table.data;
}

wb_cpu_stage wb_matrix_plan(wb_cpu_builder *builder, wb_transform t, bool single, int64_t in_stride,
                            int64_t out_stride) {
    const wb_kernels *kernels = builder->kernels;
    const bool paired = is_paired(t);
    const int64_t count = paired ? wb_round_up(t.n, 4) : t.n, real_bytes = kernels->point_bytes / 2;
    uint8_t order[MOST_PAIRED] = {0};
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
