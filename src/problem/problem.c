/* The canonical form of a problem, its sizes and its name. */
#include "problem/problem.h"

#include "base/arith.h"
#include "base/loops.h"
#include "problem/r2r.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int wb_real_bytes(wingbeat_precision precision) {
    return precision == WINGBEAT_F64 ? 8 : precision == WINGBEAT_F32 ? 4 : 2;
}

int wb_input_bytes(const wb_problem *problem) {
    const bool pairs = !problem->input.real && !problem->split_input;
    return wb_real_bytes(problem->input.precision) * (pairs ? 2 : 1);
}

int wb_output_bytes(const wb_problem *problem) {
    const bool pairs = !problem->output.real && !problem->split_output;
    return wb_real_bytes(problem->output.precision) * (pairs ? 2 : 1);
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
    const wb_axis *along = &problem->axes[axis];
    return along->in_first || along->in_count != wb_input_length(problem, axis) ||
           along->out_first || along->out_count != wb_output_length(problem, axis);
}

static bool has_plain_types(const wb_problem *problem) {
    const wingbeat_precision stored = problem->input.precision;
    return problem->input.real != wb_input_is_complex(problem->kind) &&
           problem->output.real != wb_output_is_complex(problem->kind) &&
           problem->output.precision == stored &&
           (stored == WINGBEAT_F64) == (problem->precision == WINGBEAT_F64);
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

    for (int i = 0; i < problem->rank; i++) {
        wb_axis *axis = &problem->axes[i];
        if (axis->in_count == 0)
            axis->in_count = wb_input_length(problem, i) - axis->in_first;
        if (axis->out_count == 0)
            axis->out_count = wb_output_length(problem, i) - axis->out_first;
    }
}

static void take_loops(wb_problem *problem, const wb_problem *given) {
    enum { OUT, IN, SAMPLE, OPERANDS };
    wb_loop loops[WINGBEAT_MAX_BATCH_RANK];
    for (int i = 0; i < given->loop_rank; i++) {
        const wb_axis *axis = &given->loops[i];
        loops[i] = (wb_loop){axis->n, .strides = {axis->out, axis->in, axis->sample}};
        memcpy(loops[i].strides + OPERANDS, axis->operands, sizeof axis->operands);
    }
    problem->loop_rank = wb_merge_loops(loops, given->loop_rank, OUT);
    for (int i = 0; i < problem->loop_rank; i++) {
        const int64_t n = loops[i].n, *strides = loops[i].strides;
        wb_axis *axis = &problem->loops[i];
        *axis = (wb_axis){
            n, strides[IN], strides[OUT], .in_count = n, .out_count = n, .sample = strides[SAMPLE]};
        memcpy(axis->operands, strides + OPERANDS, sizeof axis->operands);
    }
}

double wb_problem_canonicalize(wb_problem *problem) {
    const wb_problem given = *problem;
    memset(problem->axes, 0, sizeof problem->axes);
    memset(problem->loops, 0, sizeof problem->loops);
    take_axes(problem, &given);
    take_loops(problem, &given);

    double gain = 1;
    for (int i = 0; i < given.rank; i++)
        if (given.axes[i].n == 1)
            gain *= wb_r2r_kinds[given.axes[i].r2r].gain;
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
    bool mixed = false;
    for (int i = 1; i < problem->rank; i++)
        mixed |= problem->axes[i].r2r != problem->axes[0].r2r;
    wb_print(text, "%s%s", kinds[problem->kind], wb_r2r_kinds[problem->axes[0].r2r].name);
    for (int i = 1; mixed && i < problem->rank; i++)
        wb_print(text, ",%s", wb_r2r_kinds[problem->axes[i].r2r].name);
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

static const char *const precisions[] = {"f32", "f64", "f16", "bf16"};

static void print_element(const char *title, wb_element element, wb_text *text) {
    wb_print(text, " %s %s %s", title, element.real ? "real" : "complex",
             precisions[element.precision]);
}

static void print_fusion(const wb_problem *problem, wb_text *text) {
    static const char *const titles[WB_PROGRAMS] = {"load", "store", "turn"};
    if (!has_plain_types(problem)) {
        print_element("from", problem->input, text);
        print_element("to", problem->output, text);
    }
    if (problem->frames.length)
        wb_print(text, " frames from %" PRId64 " of %" PRId64 "%s", problem->frames.start,
                 problem->frames.length, problem->frames.reflects ? " reflected" : "");
    for (int i = 0; i < WB_PROGRAMS; i++)
        if (problem->programs[i].count && !(i == WB_TURN_PROGRAM && problem->has_spectrum)) {
            wb_print(text, " %s {", titles[i]);
            wb_program_print(&problem->programs[i], text);
            wb_print(text, "}");
        }
}

void wb_problem_print(const wb_problem *problem, wb_text *text) {
    static const char *const splits[] = {"", " split-input", " split-output", " split"};
    print_kind(problem, text);
    wb_print(text, " %s",
             precisions[has_plain_types(problem) ? problem->input.precision : problem->precision]);
    print_lengths(problem->axes, problem->rank, text);
    print_lengths(problem->loops, problem->loop_rank, text);
    wb_print(text, "%s%s", problem->in_place ? " inplace" : "",
             splits[problem->split_input + 2 * problem->split_output]);
    print_windows(problem, text);
    if (!is_packed(problem)) {
        print_strides(" strides ", problem->axes, problem->rank, text);
        print_strides(" distances ", problem->loops, problem->loop_rank, text);
    }
    for (int i = 0; problem->has_spectrum && i < problem->loop_rank; i++)
        wb_print(text, "%s%" PRId64, i == 0 ? " spectra " : ",",
                 problem->loops[i].operands[problem->operand_count - 1]);
    print_fusion(problem, text);
}
