#include "problem/footprint.h"

#include "base/arith.h"

void wb_footprint_start(wb_footprint *footprint, int element_bytes) {
    footprint->low = footprint->count = 0;
    footprint->high = footprint->element_bytes = element_bytes;
}

void wb_footprint_repeat(wb_footprint *footprint, int64_t n, int64_t stride) {
    const int64_t bytes = stride * footprint->element_bytes;
    if (n < 2 || bytes == 0)
        return;
    *(bytes < 0 ? &footprint->low : &footprint->high) += (n - 1) * bytes;
    int at = footprint->count++;
    for (; at > 0 && footprint->repeats[at - 1].bytes < wb_abs(bytes); at--)
        footprint->repeats[at] = footprint->repeats[at - 1];
    footprint->repeats[at] = (struct wb_repeat){n, wb_abs(bytes)};
}

/* The program whose indices an array has, or -1. */
static int place_of(const wb_problem *problem, int array) {
    if (array == WB_INPUT_FOOTPRINT)
        return problem->load_callback ? -1 : WB_LOAD_PROGRAM;
    if (array == WB_OUTPUT_FOOTPRINT)
        return problem->store_callback ? -1 : WB_STORE_PROGRAM;
    for (int program = 0; program < WB_PROGRAMS; program++) {
        const unsigned read = wb_program_reads(&problem->programs[program], WINGBEAT_OP_OPERAND);
        if (read >> (array - WB_OPERAND_FOOTPRINTS) & 1)
            return program;
    }
    return -1;
}

static int64_t length_at(const wb_problem *problem, int program, int i) {
    if (i >= problem->rank)
        return problem->loops[i - problem->rank].n;
    const wb_axis *axis = &problem->axes[i];
    const bool halved = problem->kind == WINGBEAT_FILTER_REAL && i == problem->rank - 1;
    return program == WB_LOAD_PROGRAM    ? axis->in_count
           : program == WB_STORE_PROGRAM ? axis->out_count
           : halved                      ? axis->n / 2 + 1
                                         : axis->n;
}

static int element_bytes(const wb_problem *problem, int array) {
    if (array < WB_OPERAND_FOOTPRINTS)
        return array == WB_INPUT_FOOTPRINT ? wb_input_bytes(problem) : wb_output_bytes(problem);
    const wb_element *element = &problem->operands[array - WB_OPERAND_FOOTPRINTS];
    return wb_real_bytes(element->precision) * (element->real ? 1 : 2);
}

void wb_footprint_of(const wb_problem *problem, int array, wb_footprint *footprint) {
    const int program = place_of(problem, array);
    wb_footprint_start(footprint, program < 0 ? 0 : element_bytes(problem, array));
    const bool framed = array == WB_INPUT_FOOTPRINT && problem->frames.length;
    for (int i = 0; i < problem->rank + problem->loop_rank; i++) {
        const wb_axis *axis =
            i < problem->rank ? &problem->axes[i] : &problem->loops[i - problem->rank];
        const int64_t stride = array == WB_INPUT_FOOTPRINT ? axis->in
                               : array == WB_OUTPUT_FOOTPRINT
                                   ? axis->out
                                   : axis->operands[array - WB_OPERAND_FOOTPRINTS];
        if (!(framed && axis->sample))
            wb_footprint_repeat(footprint, length_at(problem, program, i), stride);
    }
    if (framed && footprint->count < WB_COUNT(footprint->repeats))
        wb_footprint_repeat(footprint, problem->frames.length, problem->frames.stride);
}

/* Takes as much of each stride as fits, from the longest. Where axes nest, that cannot miss. */
static bool holds(const wb_footprint *footprint, int64_t byte) {
    if (byte < footprint->low || byte >= footprint->high)
        return false;
    int64_t left = byte - footprint->low;
    for (int i = 0; i < footprint->count; i++) {
        const struct wb_repeat *repeat = &footprint->repeats[i];
        left -= wb_min(left / repeat->bytes, repeat->n - 1) * repeat->bytes;
    }
    return left < footprint->element_bytes;
}

bool wb_surely_overlap(const wb_footprint *a, const void *at_a, const wb_footprint *b,
                       const void *at_b) {
    const int64_t shift = (int64_t)((uint64_t)(uintptr_t)at_b - (uint64_t)(uintptr_t)at_a);
    if (!a->element_bytes || !b->element_bytes || shift <= a->low - b->high ||
        shift >= a->high - b->low)
        return false;
    return holds(a, shift + b->low) || holds(a, shift + b->high - 1) || holds(b, a->low - shift) ||
           holds(b, a->high - 1 - shift);
}
