/* A transform from or to real numbers is linear in n real numbers of its input. For a few points
 * the product with its matrix is one short loop of multiply-adds, where a recipe takes several
 * steps that are mostly shuffles and calls. */
#include "cpu/matrix.h"

#include "base/arith.h"
#include "problem/problem.h"

/* The error of a sum grows with the square root of its terms. */
#define MOST_TERMS 32

static int64_t results(wb_transform t) { return t.kind == WINGBEAT_R2C ? 2 * (t.n / 2 + 1) : t.n; }

static int64_t result_vectors(const wb_kernels *kernels, wb_transform t) {
    return wb_ceil_div(results(t), (int64_t)2 * kernels->lanes);
}

double wb_matrix_cost(const wb_kernels *kernels, wb_transform t, bool single) {
    if (t.kind == WINGBEAT_C2C || wb_is_filter(t.kind) || t.n > MOST_TERMS)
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
    const bool r2r = t.kind == WINGBEAT_R2R;
    return 8 * (t.n + (r2r && t.r2r == WINGBEAT_DST1) - (r2r && t.r2r == WINGBEAT_DCT1));
}

static wb_point root(const wb_cpu_table *table, int64_t angle) {
    return wb_circle_at(&table->roots, angle % table->modulus);
}

/* Of point j, or of i times it, in one part of bin k. */
static double complex_entry(const wb_cpu_table *table, int64_t j, int64_t k, bool inverse) {
    const wb_point w = root(table, 8 * (j / 2) * (k / 2));
    const double im = inverse ? -w.im : w.im;
    return j % 2 == k % 2 ? w.re : k % 2 ? im : -im;
}

/* A bin stands for its mirror image too, unless it is its own. */
static double from_bin(const wb_cpu_table *table, int64_t n, int64_t j, int64_t k) {
    return (j < 2 || j / 2 * 2 == n ? 1 : 2) * complex_entry(table, j, 2 * k, true);
}

static int64_t from_half_complex(int64_t n, int64_t j) {
    return 2 * j <= n ? 2 * j : 2 * (n - j) + 1;
}

static double r2r_entry(const wb_cpu_table *table, wb_transform t, int64_t j, int64_t k) {
    const bool first = j == 0, last = j == t.n - 1;
    switch (t.r2r) {
    case WINGBEAT_DCT1: return (first || last ? 1 : 2) * root(table, 4 * j * k).re;
    case WINGBEAT_DCT2: return 2 * root(table, (4 * j + 2) * k).re;
    case WINGBEAT_DCT3: return (first ? 1 : 2) * root(table, j * (4 * k + 2)).re;
    case WINGBEAT_DCT4: return 2 * root(table, (2 * j + 1) * (2 * k + 1)).re;
    case WINGBEAT_DST1: return -2 * root(table, 4 * (j + 1) * (k + 1)).im;
    case WINGBEAT_DST2: return -2 * root(table, (4 * j + 2) * (k + 1)).im;
    case WINGBEAT_DST3: return (last ? -1 : -2) * root(table, (j + 1) * (4 * k + 2)).im;
    case WINGBEAT_DST4: return -2 * root(table, (2 * j + 1) * (2 * k + 1)).im;
    case WINGBEAT_HARTLEY: return root(table, 8 * j * k).re - root(table, 8 * j * k).im;
    case WINGBEAT_R2HC: return complex_entry(table, 2 * j, from_half_complex(t.n, k), false);
    default: return from_bin(table, t.n, from_half_complex(t.n, j), k);
    }
}

/* The product of two tables may miss a zero by a rounding, and nothing else comes close to one. */
static double entry(const wb_cpu_table *table, wb_transform t, int64_t j, int64_t k) {
    if (j >= t.n || k >= results(t))
        return 0;
    double x;
    switch (t.kind) {

    case WINGBEAT_R2C: x = complex_entry(table, 2 * j, k, false); break;
    case WINGBEAT_C2R: x = from_bin(table, t.n, j + (j > 0), k); break;
    default: x = r2r_entry(table, t, j, k);
    }
    return x * x < 1e-12 ? 0 : x;
}

/* A row for each term if `single`, and otherwise for each result. */
static const char *make_table(wb_cpu_builder *builder, wb_transform t, bool single) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t rows = single ? t.n : wb_round_up(t.n, 4);
    const int64_t points =
        single ? result_vectors(kernels, t) * kernels->lanes : WB_CPU_MATRIX_ROWS / 2;
    wb_cpu_table table = {
        .key = {WB_TABLE_MATRIX, t.kind, t.r2r, t.n, single, points},
        .count = rows * points,
        .modulus = period(t),
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t c = 0; c < 2 * points; c += 2)
            wb_table_append(&table, entry(&table, t, single ? i : c, single ? c : i),
                            entry(&table, t, single ? i : c + 1, single ? c + 1 : i));
    wb_table_close(&table);
    return table.data;
}

wb_cpu_stage wb_matrix_plan(wb_cpu_builder *builder, wb_transform t, bool single) {
    const wb_kernels *kernels = builder->kernels;
    return (wb_cpu_stage){
        .run = single ? kernels->matrix_along[result_vectors(kernels, t) - 1]
                      : kernels->matrix_across[(t.n - 1) / 4],
        .radix = (int)t.n,
        .count = results(t),
        .skipped = t.kind == WINGBEAT_C2R, /* which never reads the imaginary part of bin 0 */
        .roots = make_table(builder, t, single),
    };
}
