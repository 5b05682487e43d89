/* What a kernel is told of the dims that its pass loops over: in which order its blocks walk them,
 * and which of them a tile may overhang. Their extents are arguments, so a kernel that is told
 * nothing that holds for one batch alone serves the others too. */
#include "base/arith.h"
#include "gpu/plan/search.h"

/* Elements in a row, from which DRAM no longer cares what is read beside them. */
#define LONG_RUN 511

/* Blocks that run together should lie together, in the port that goes to DRAM if only one does. */
static uint64_t distance_along(const wb_pass *pass, int dim) {
    uint64_t distance = UINT64_MAX;
    for (int port = WB_SOURCE; port <= WB_TARGET; port++) {
        const uint64_t rank = wb_stride_rank(wb_digit_step(pass, &(wb_digit){.dim = dim}, port));
        const bool matters = !pass->ports[port].cached || pass->ports[!port].cached;
        distance = matters && rank < distance ? rank : distance;
    }
    /* Blocks that read the same part of a large operand should run while L2 has it. */
    for (int array = WB_FIRST_OPERAND; pass->large >> array; array++)
        if (pass->large >> array & 1 && pass->dims[dim].strides[array] == 0 && distance > LONG_RUN)
            return LONG_RUN;
    return distance;
}

/* Whether a looped dim is the batch, or a variable that has merged with it: no other reaches from
 * one transform to the next. */
static bool holds_batch(const wb_problem *problem, const wb_pass *pass, int dim) {
    const int batch = wb_batch_variable(problem);
    const wb_dim *d = &pass->dims[dim];
    const wb_link *link = &d->links[WB_TARGET];
    if (d->variable >= 0)
        return d->variable == batch;
    return !link->weight &&
           wb_abs(link->stride) * d->n > wb_abs(pass->ports[WB_TARGET].array.strides[batch]);
}

static bool has_several_tiles(const wb_pass *pass, int dim) {
    return pass->dims[dim].n > wb_tile_width(pass, &pass->tile, dim);
}

static bool is_overhung(const wb_pass *pass, int dim, int64_t n) {
    return n % wb_tile_width(pass, &pass->tile, dim) != 0;
}

static void find_ragged_dims(wb_pass *pass) {
    pass->tiling.ragged = 0;
    for (int dim = pass->rank; dim < pass->dim_count; dim++)
        pass->tiling.ragged |= (unsigned)is_overhung(pass, dim, pass->dims[dim].n) << dim;
}

void wb_choose_tiling(const wb_search *search, const wb_segment *segment, int phase, bool shared,
                      wb_pass *pass) {
    wb_tiling *tiling = &pass->tiling;
    uint64_t keys[WB_MAX_DIMS];
    *tiling = (wb_tiling){.cached = pass->ports[WB_SOURCE].cached};
    for (int dim = pass->rank, still = pass->dim_count - pass->rank; dim < pass->dim_count; dim++) {
        const bool grows = shared && !segment->fused && holds_batch(search->problem, pass, dim);
        if (grows || has_several_tiles(pass, dim))
            wb_insert_sorted(tiling->order, keys, tiling->moving++, dim, distance_along(pass, dim));
        else
            tiling->order[--still] = (int8_t)dim;
    }
    find_ragged_dims(pass);
    tiling->one_wave =
        wb_is_one_wave(search->machine, segment, pass, segment->blocks_per_processor[phase]);
}

bool wb_refit_tiling(const wb_problem *problem, bool shared, wb_pass *pass) {
    wb_tiling *tiling = &pass->tiling;
    for (int i = tiling->moving; i < pass->dim_count - pass->rank; i++)
        if (has_several_tiles(pass, tiling->order[i]))
            return false;
    find_ragged_dims(pass);
    const int64_t batch = problem->loops[0].n;
    if (!shared || batch > WB_MOST_SHARING_BATCH)
        return true;
    for (int dim = pass->rank; dim < pass->dim_count; dim++)
        if (holds_batch(problem, pass, dim) && is_overhung(pass, dim, pass->dims[dim].n / batch))
            tiling->ragged |= 1U << dim;
    return true;
}
