/* Where data rests between passes: in the caller's arrays if it fits, or else in the work area, a
 * chunk at a time. */
#include "base/arith.h"
#include "gpu/plan/search.h"

wb_state wb_first_state(const wb_problem *problem) {
    wb_state state = {.real = !wb_input_is_complex(problem->kind)};
    for (int i = 0; i < wb_variable_count(problem); i++)
        state.extents[i] = wb_variable(problem, i)->in_count;
    return state;
}

int64_t wb_state_bytes(const wb_problem *problem, const wb_state *state) {
    int64_t bytes = (int64_t)wb_real_bytes(problem->precision) * (state->real ? 1 : 2);
    for (int i = 0; i < wb_variable_count(problem); i++)
        bytes *= state->extents[i];
    return bytes;
}

wb_state wb_union_of_states(const wb_state *states, int count) {
    wb_state all = states[0];
    for (int s = 1; s < count; s++)
        for (int i = 0; i < WB_MAX_VARIABLES; i++)
            all.extents[i] = wb_max(all.extents[i], states[s].extents[i]);
    return all;
}

bool wb_can_rest(const wb_problem *problem, const wb_state *state, const wb_array *array,
                 const wb_state *held) {
    bool fits =
        array->real == state->real && !array->callback && array->precision == problem->precision;
    for (int i = 0; i < wb_variable_count(problem); i++)
        fits = fits && state->extents[i] <= held->extents[i];
    return fits;
}

/* The variables, innermost first, by their smaller stride. */
static void order_variables(const wb_problem *problem, const wb_array *source,
                            const wb_array *target, int8_t *order) {
    uint64_t keys[WB_MAX_VARIABLES];
    for (int i = 0; i < wb_variable_count(problem); i++) {
        const uint64_t in = wb_stride_rank(source->strides[i]);
        const uint64_t out = wb_stride_rank(target->strides[i]);
        wb_insert_sorted(order, keys, i, i, out <= in ? 2 * out : 2 * in + 1);
    }
}

static bool is_innermost(const wb_problem *problem, const wb_array *array, unsigned whole,
                         int variable) {
    bool inside = true;
    for (int i = 0; i < wb_variable_count(problem); i++)
        if (whole >> i & 1)
            inside = inside &&
                     wb_stride_rank(array->strides[variable]) < wb_stride_rank(array->strides[i]);
    return inside;
}

static int64_t evened_out(int64_t n, int64_t most) { return wb_ceil_div(n, wb_ceil_div(n, most)); }

/* A kernel knows whether the batch is cut, and a fused one into what. So both go by the largest
 * batch that shares the kernel. */
static void cut_shared_batch(const wb_problem *problem, int64_t n, int64_t bytes, bool fused,
                             wb_state *state, wb_nest *nest) {
    const int batch = wb_batch_variable(problem);
    const int64_t largest = state->most_batch;
    const int64_t most = wb_min(largest, wb_max(bytes / wb_state_bytes(problem, state), 1));
    const int64_t chunk = fused ? most : evened_out(n, most);
    state->extents[batch] = chunk;
    state->most_batch = most;
    if (most < largest || (fused && largest > 1))
        nest->loops[nest->count++] = (struct wb_chunked){batch, n, chunk};
}

void wb_cut_into_chunks(const wb_problem *problem, const wb_array *source, const wb_array *target,
                        unsigned whole, int64_t bytes, int64_t least_run, wb_state *state,
                        wb_nest *nest) {
    int8_t order[WB_MAX_VARIABLES];
    order_variables(problem, source, target, order);
    const wb_state all = *state;
    for (int i = 0; i < wb_variable_count(problem); i++)
        state->extents[i] = whole >> i & 1 ? all.extents[i] : 1;
    const bool fused = least_run > 1;
    nest->count = 0;
    for (int i = 0; i < wb_variable_count(problem); i++) {
        const int variable = order[i];
        if (whole >> variable & 1)
            continue;
        const int64_t n = all.extents[variable];
        if (all.most_batch && variable == wb_batch_variable(problem)) {
            cut_shared_batch(problem, n, bytes, fused, state, nest);
            continue;
        }
        const bool inner = is_innermost(problem, source, whole, variable) ||
                           is_innermost(problem, target, whole, variable);
        const int64_t most = wb_max(bytes / wb_state_bytes(problem, state), inner ? least_run : 1);
        int64_t chunk = evened_out(n, most);
        if (inner && chunk < n) /* so that every chunk starts on a line of cache */
            for (chunk = 1; 2 * chunk <= most;)
                chunk *= 2;
        least_run = wb_ceil_div(least_run, chunk);
        state->extents[variable] = chunk;
        if (chunk < n)
            nest->loops[nest->count++] = (struct wb_chunked){variable, n, chunk};
    }
}

int64_t wb_padded_row(int64_t n) { return wb_round_up(n, n >= 128 ? 16 : n >= 32 ? 4 : 1); }

int64_t wb_lay_out_scratch(const wb_problem *problem, const wb_array *source,
                           const wb_array *target, const wb_state *state, wb_buffer buffer,
                           wb_array *scratch) {
    int8_t order[WB_MAX_VARIABLES];
    order_variables(problem, source, target, order);
    *scratch = (wb_array){.buffer = buffer, .precision = problem->precision, .real = state->real};
    int64_t stride = 1;
    for (int i = 0; i < wb_variable_count(problem); i++) {
        const int64_t n = state->extents[order[i]];
        scratch->strides[order[i]] = stride;
        stride *= stride == 1 ? wb_padded_row(n) : n;
    }
    return wb_round_up(stride * wb_element_bytes(scratch), WB_WORK_ALIGNMENT);
}
