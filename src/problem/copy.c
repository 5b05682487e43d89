#include "problem/copy.h"

bool wb_is_copy(const wb_problem *problem) {
    return (problem->kind == WINGBEAT_C2C || problem->kind == WINGBEAT_R2R) && problem->rank == 1 &&
           problem->axes[0].n == 1 && problem->input.precision == problem->output.precision &&
           problem->input.real == (problem->kind == WINGBEAT_R2R) &&
           problem->output.real == problem->input.real &&
           !problem->programs[WB_LOAD_PROGRAM].count &&
           !problem->programs[WB_STORE_PROGRAM].count && !problem->frames.length &&
           !problem->load_callback && !problem->store_callback;
}

bool wb_find_transposition(const wb_problem *problem, wb_transposition *found) {
    int moved[WINGBEAT_MAX_BATCH_RANK], count = 0;
    for (int i = 0; i < problem->loop_rank; i++)
        if (problem->loops[i].in != problem->loops[i].out)
            moved[count++] = i;
    if (count != 2 || !wb_is_copy(problem))
        return false;
    /* The loops fall in order of output stride, so the input's columns come first. */
    const int last = problem->loop_rank - 1;
    const wb_axis *columns = &problem->loops[moved[0]], *rows = &problem->loops[moved[1]];
    const bool longer = last != moved[1] && problem->loops[last].out == 1;
    const int64_t unit = longer ? problem->loops[last].n : 1;
    *found = (wb_transposition){
        .rows = moved[1],
        .columns = moved[0],
        .inner = longer ? last : -1,
        .packed = columns->in == unit && rows->in == columns->n * unit && rows->out == unit &&
                  columns->out == rows->n * unit,
    };
    return found->packed ||
           (rows->n == columns->n && rows->in == columns->out && columns->in == rows->out);
}
