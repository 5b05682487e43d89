/* The canonical form of a problem, its sizes and its name. */
#include "plan/problem.h"

#include "base/arith.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int wb_real_bytes(wingbeat_precision precision) {
    return precision == WINGBEAT_F64 ? 8 : precision == WINGBEAT_F32 ? 4 : 2;
}

int wb_input_bytes(const wb_problem *problem) {
    return wb_real_bytes(problem->precision) * (problem->kind == WINGBEAT_R2C ? 1 : 2);
}

int wb_output_bytes(const wb_problem *problem) {
    return wb_real_bytes(problem->precision) * (problem->kind == WINGBEAT_C2R ? 1 : 2);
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

/* Copies the axes that are longer than 1, in order, and returns their count. */
static int copy_sorted(wb_axis *to, const wb_axis *from, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (from[i].n > 1)
            to[kept++] = from[i];
    qsort(to, (size_t)kept, sizeof *to, outermost_first);
    return kept;
}

static void add_loop(wb_problem *problem, wb_axis loop) {
    if (problem->loop_rank > 0) {
        wb_axis *outer = &problem->loops[problem->loop_rank - 1];
        if (outer->in == loop.n * loop.in && outer->out == loop.n * loop.out) {
            *outer = (wb_axis){outer->n * loop.n, loop.in, loop.out};
            return;
        }
    }
    problem->loops[problem->loop_rank++] = loop;
}

void wb_problem_canonicalize(wb_problem *problem) {
    const wb_problem given = *problem;
    memset(problem, 0, sizeof *problem);
    problem->kind = given.kind;
    problem->precision = given.precision;
    problem->in_place = given.in_place;
    problem->input_is_scratch = given.input_is_scratch;
    problem->load_callback = given.load_callback;
    problem->store_callback = given.store_callback;

    const bool real = given.kind != WINGBEAT_C2C;
    const wb_axis last = given.axes[given.rank - 1];
    problem->rank = copy_sorted(problem->axes, given.axes, given.rank - real);
    if (real || problem->rank == 0)
        problem->axes[problem->rank++] = last.n > 1 ? last : (wb_axis){1, 1, 1};

    wb_axis loops[WINGBEAT_MAX_BATCH_RANK];
    const int count = copy_sorted(loops, given.loops, given.loop_rank);
    for (int i = 0; i < count; i++)
        add_loop(problem, loops[i]);
}

/* ---- Printing -------------------------------------------------------------------------------- */

static bool is_packed(const wb_problem *problem) {
    int64_t in = 1, out = 1;
    for (int i = problem->rank - 1; i >= 0; i--) {
        if (problem->axes[i].in != in || problem->axes[i].out != out)
            return false;
        in *= wb_input_length(problem, i);
        out *= wb_output_length(problem, i);
        if (problem->in_place && i == problem->rank - 1) {
            in = problem->kind == WINGBEAT_R2C ? 2 * out : in;
            out = problem->kind == WINGBEAT_C2R ? 2 * in : out;
        }
    }
    return problem->loop_rank == 0 ||
           (problem->loop_rank == 1 && problem->loops[0].in == in && problem->loops[0].out == out);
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

void wb_problem_print(const wb_problem *problem, wb_text *text) {
    static const char *const kinds[] = {"c2c", "r2c", "c2r"};
    static const char *const precisions[] = {"f32", "f64", "f16", "bf16"};
    wb_print(text, "%s %s", kinds[problem->kind], precisions[problem->precision]);
    print_lengths(problem->axes, problem->rank, text);
    print_lengths(problem->loops, problem->loop_rank, text);
    if (problem->in_place)
        wb_print(text, " inplace");
    if (!is_packed(problem)) {
        print_strides(" strides ", problem->axes, problem->rank, text);
        print_strides(" distances ", problem->loops, problem->loop_rank, text);
    }
}
