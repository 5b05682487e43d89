#include "cpu/identity.h"

#include <inttypes.h>

static void plan_copy(wb_cpu_builder *builder, wb_identity *identity, const wb_problem *problem,
                      int threads) {
    const int in = wb_input_bytes(problem), out = wb_output_bytes(problem);
    wb_loop loops[WINGBEAT_MAX_BATCH_RANK];
    for (int i = 0; i < problem->loop_rank; i++) {
        const wb_axis *loop = &problem->loops[i];
        loops[i] =
            (wb_loop){loop->n, .strides = {[WB_FROM] = loop->in * in, [WB_TO] = loop->out * out}};
    }
    if (!(identity->relayout = wb_plan_bytes(builder, sizeof *identity->relayout)))
        return;
    *identity->relayout =
        wb_relayout_plan(loops, problem->loop_rank, (int)wb_min(in, out), threads);
    identity->scratch = wb_total_scratch(identity->relayout->sharing);
}

static void plan_transposition(wb_cpu_builder *builder, wb_identity *identity,
                               const wb_problem *problem, wb_transposition found, int threads) {
    const int bytes = wb_input_bytes(problem);
    const wb_axis *rows = &problem->loops[found.rows], *columns = &problem->loops[found.columns];
    for (int i = 0; i < problem->loop_rank; i++)
        if (i != found.rows && i != found.columns && i != found.inner)
            identity->loops[identity->loop_count++] =
                (struct wb_copy_loop){problem->loops[i].n, .to = problem->loops[i].out * bytes};
    const int64_t element = bytes * (found.inner < 0 ? 1 : problem->loops[found.inner].n);
    if (!(identity->transpose = wb_plan_bytes(builder, sizeof *identity->transpose)))
        return;
    *identity->transpose =
        rows->n == columns->n && (element <= WB_CYCLE_BYTES || !found.packed)
            ? wb_square_plan(rows->n, rows->in * bytes, columns->in * bytes, element, threads)
            : wb_transpose_plan(builder, rows->n, columns->n, element, threads);
    identity->scratch = identity->transpose->scratch;
}

wb_identity *wb_identity_plan(wb_cpu_builder *builder, const wb_problem *problem, int threads) {
    wb_identity *identity = wb_plan_bytes(builder, sizeof *identity);
    if (!identity)
        return NULL;
    identity->split_input = problem->split_input;
    identity->split_output = problem->split_output;
    identity->real_bytes = wb_real_bytes(problem->input.precision);
    wb_transposition found;
    if (!problem->in_place)
        plan_copy(builder, identity, problem, threads);
    else if (wb_find_transposition(problem, &found))
        plan_transposition(builder, identity, problem, found, threads);
    return identity;
}

void wb_identity_describe(const wb_identity *identity, wb_text *text) {
    const wb_transpose *p = identity->transpose;
    if (identity->relayout)
        wb_print(text, "  a copy, in pieces of up to %" PRId64 " elements of %" PRId64 " bytes",
                 identity->relayout->most, identity->relayout->bytes);
    else if (!p)
        wb_print(text, "  nothing to do");
    else if (p->side)
        wb_print(text, "  a transposition, by swapping tiles of side %" PRId64, p->tile);
    else
        wb_print(text,
                 "  a transposition, by cycles and %" PRId64 " panels of %" PRId64 "x%" PRId64,
                 p->q, p->m, p->t);
    const int threads = p                    ? p->sharing.threads
                        : identity->relayout ? identity->relayout->sharing.threads
                                             : 1;
    wb_print(text, threads > 1 ? ", %d threads\n" : "\n", threads);
}

static void transpose_each(const wb_identity *identity, int i, char *data, char *scratch) {
    if (i == identity->loop_count)
        wb_transpose_run(identity->transpose, data, scratch);
    for (int64_t j = 0; i < identity->loop_count && j < identity->loops[i].n; j++)
        transpose_each(identity, i + 1, data + j * identity->loops[i].to, scratch);
}

static char *part_of(void *real, void *imaginary, bool split, int at) {
    return at && split ? imaginary : (char *)real + at;
}

void wb_identity_run(const wb_identity *identity, const wb_call *call, char *scratch) {
    for (int part = 0; part <= (identity->split_input || identity->split_output); part++) {
        const int at = part * identity->real_bytes;
        char *to = part_of(call->out, call->out_imaginary, identity->split_output, at);
        if (identity->relayout)
            wb_relayout_run(identity->relayout,
                            part_of(call->in, call->in_imaginary, identity->split_input, at), to,
                            scratch);
        if (identity->transpose)
            transpose_each(identity, 0, to, scratch);
    }
}
