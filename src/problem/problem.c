/* The canonical form of a problem, its sizes and its name. */
#include "problem/problem.h"

#include "base/arith.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int wb_real_bytes(wingbeat_precision precision) {
    return precision == WINGBEAT_F64 ? 8 : precision == WINGBEAT_F32 ? 4 : 2;
}

int wb_input_bytes(const wb_problem *problem) {
    const bool pairs = wb_input_is_complex(problem->kind) && !problem->split_input;
    return wb_real_bytes(problem->precision) * (pairs ? 2 : 1);
}

int wb_output_bytes(const wb_problem *problem) {
    const bool pairs = wb_output_is_complex(problem->kind) && !problem->split_output;
    return wb_real_bytes(problem->precision) * (pairs ? 2 : 1);
}

static int64_t side_length(const wb_problem *problem, int axis, wingbeat_kind halved) {
    const int64_t n = problem->axes[axis].n;
    return problem->kind == halved && axis == problem->rank - 1 ? n / 2 + 1 : n;
}

int64_t wb_input_length(const wb_problem *problem, int axis) {
    return side_length(problem, axis, WINGBEAT_C2R);
}

int64_t wb_output_length(const wb_problem *problem, int axis) {
    return side_length(problem, axis, WINGBEAT_R2C);
}

bool wb_is_windowed(const wb_problem *problem, int axis) {
    return problem->axes[axis].in_count != wb_input_length(problem, axis) ||
           problem->axes[axis].out_count != wb_output_length(problem, axis);
}

/* ---- Canonical form -------------------------------------------------------------------------- */

static int outermost_first(const void *left, const void *right) {
    const wb_axis *a = left, *b = right;
    const int64_t rises[] = {wb_abs(b->out) - wb_abs(a->out), wb_abs(b->in) - wb_abs(a->in),
                             b->n - a->n, b->out - a->out, b->in - a->in};
    for (int i = 0; i < WB_COUNT(rises); i++)
        if (rises[i] != 0)
            return rises[i] > 0 ? 1 : -1;
    return 0;
}

/* Copies the axes that are longer than 1, and returns their count. */
static int copy_longer(wb_axis *to, const wb_axis *from, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (from[i].n > 1)
            to[kept++] = from[i];
    return kept;
}

static double gain_at_length_1(wingbeat_r2r kind) {
    if (kind == WINGBEAT_DCT4 || kind == WINGBEAT_DST4)
        return M_SQRT2;
    return kind == WINGBEAT_DCT2 || kind == WINGBEAT_DST1 || kind == WINGBEAT_DST2 ? 2 : 1;
}

static void take_axes(wb_problem *problem, const wb_problem *given) {
    const bool real = wb_has_real_axis(given->kind);
    const wb_axis last = given->axes[given->rank - 1];
    const wb_axis single = {
        .n = 1, .in = 1, .out = 1, .r2r = given->kind == WINGBEAT_R2R ? WINGBEAT_HARTLEY : 0};
    problem->rank = copy_longer(problem->axes, given->axes, given->rank - real);
    if (!wb_is_filter(given->kind))
        qsort(problem->axes, (size_t)problem->rank, sizeof(wb_axis), outermost_first);
    if (real || problem->rank == 0)
        problem->axes[problem->rank++] = last.n > 1 ? last : single;

    int64_t spectrum = wb_is_filter(given->kind);
    for (int i = problem->rank - 1; i >= 0; i--) {
        wb_axis *axis = &problem->axes[i];
        if (axis->in_count == 0)
            axis->in_count = wb_input_length(problem, i) - axis->in_first;
        if (axis->out_count == 0)
            axis->out_count = wb_output_length(problem, i) - axis->out_first;
        axis->spectrum = spectrum;
        spectrum *= side_length(problem, i, WINGBEAT_FILTER_REAL);
    }
}

static bool continues(const wb_axis *outer, const wb_axis *inner) {
    return outer->in == inner->n * inner->in && outer->out == inner->n * inner->out &&
           outer->spectrum == inner->n * inner->spectrum;
}

static void take_loops(wb_problem *problem, const wb_problem *given) {
    wb_axis loops[WINGBEAT_MAX_BATCH_RANK];
    const int count = copy_longer(loops, given->loops, given->loop_rank);
    qsort(loops, (size_t)count, sizeof *loops, outermost_first);
    for (int i = 0; i < count; i++) {
        wb_axis loop = loops[i];
        if (i > 0 && continues(&problem->loops[problem->loop_rank - 1], &loop))
            loop.n *= problem->loops[--problem->loop_rank].n;
        loop.in_count = loop.out_count = loop.n;
        problem->loops[problem->loop_rank++] = loop;
    }
}

double wb_problem_canonicalize(wb_problem *problem) {
    const wb_problem given = *problem;
    memset(problem, 0, sizeof *problem);
    problem->kind = given.kind;
    problem->precision = given.precision;
    problem->in_place = given.in_place;
    problem->input_is_scratch = given.input_is_scratch;
    problem->load_callback = given.load_callback;
    problem->store_callback = given.store_callback;
    problem->split_input = given.split_input;
    problem->split_output = given.split_output;
    take_axes(problem, &given);
    take_loops(problem, &given);

    double gain = 1;
    for (int i = 0; i < given.rank; i++)
        if (given.axes[i].n == 1)
            gain *= gain_at_length_1(given.axes[i].r2r);
    return gain;
}

/* ---- Printing -------------------------------------------------------------------------------- */

static bool is_packed(const wb_problem *problem) {
    int64_t in = 1, out = 1;
    for (int i = problem->rank - 1; i >= 0; i--) {
        if (problem->axes[i].in != in || problem->axes[i].out != out)
            return false;
        in *= problem->axes[i].in_count;
        out *= problem->axes[i].out_count;
        if (problem->in_place && i == problem->rank - 1) {
            in = problem->kind == WINGBEAT_R2C ? 2 * out : in;
            out = problem->kind == WINGBEAT_C2R ? 2 * in : out;
        }
    }
    return problem->loop_rank == 0 ||
           (problem->loop_rank == 1 && problem->loops[0].in == in && problem->loops[0].out == out);
}

/* An R2R goes by the kind of its axes: one name if they agree, else as in "dct2,dst1". */
static void print_kind(const wb_problem *problem, wb_text *text) {
    static const char *const kinds[] = {"c2c", "r2c", "c2r", "", "filter", "rfilter"};
    static const char *const r2r[] = {"",     "dct1", "dct2", "dct3", "dct4", "dst1",
                                      "dst2", "dst3", "dst4", "dht",  "r2hc", "hc2r"};
    bool mixed = false;
    for (int i = 1; i < problem->rank; i++)
        mixed |= problem->axes[i].r2r != problem->axes[0].r2r;
    wb_print(text, "%s%s", kinds[problem->kind], r2r[problem->axes[0].r2r]);
    for (int i = 1; mixed && i < problem->rank; i++)
        wb_print(text, ",%s", r2r[problem->axes[i].r2r]);
}

static void print_lengths(const wb_axis *axes, int count, wb_text *text) {
    wb_print(text, " %" PRId64, count > 0 ? axes[0].n : 1);
    for (int i = 1; i < count; i++)
        wb_print(text, "x%" PRId64, axes[i].n);
}

static void print_strides(const char *title, const wb_axis *axes, int count, wb_text *text) {
    for (int i = 0; i < count; i++)
        wb_print(text, "%s%" PRId64 ":%" PRId64, i == 0 ? title : ",", axes[i].in, axes[i].out);
}

/* Each as first+count, the input's and then the output's. */
static void print_windows(const wb_problem *problem, wb_text *text) {
    bool any = false;
    for (int i = 0; i < problem->rank; i++)
        any |= wb_is_windowed(problem, i);
    for (int i = 0; any && i < problem->rank; i++) {
        const wb_axis *axis = &problem->axes[i];
        wb_print(text, "%s%" PRId64 "+%" PRId64 ":%" PRId64 "+%" PRId64, i == 0 ? " windows " : ",",
                 axis->in_first, axis->in_count, axis->out_first, axis->out_count);
    }
}

void wb_problem_print(const wb_problem *problem, wb_text *text) {
    static const char *const precisions[] = {"f32", "f64", "f16", "bf16"};
    static const char *const splits[] = {"", " split-input", " split-output", " split"};
    print_kind(problem, text);
    wb_print(text, " %s", precisions[problem->precision]);
    print_lengths(problem->axes, problem->rank, text);
    print_lengths(problem->loops, problem->loop_rank, text);
    wb_print(text, "%s%s", problem->in_place ? " inplace" : "",
             splits[problem->split_input + 2 * problem->split_output]);
    print_windows(problem, text);
    if (!is_packed(problem)) {
        print_strides(" strides ", problem->axes, problem->rank, text);
        print_strides(" distances ", problem->loops, problem->loop_rank, text);
    }
    for (int i = 0; wb_is_filter(problem->kind) && i < problem->loop_rank; i++)
        wb_print(text, "%s%" PRId64, i == 0 ? " spectra " : ",", problem->loops[i].spectrum);
}
