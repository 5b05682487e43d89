/* The geometry of a pass, which the planner prices and the generator follows. */
#include "gpu/plan/pass.h"

#include "base/arith.h"
#include "problem/r2r.h"

/* Loading a twiddle is cheaper than deriving it, until the table crowds L1 or the registers. */
#define MOST_BYTES_OF_WHOLE_TABLE 4096
#define LARGEST_RADIX_OF_WHOLE_TABLE 16

int64_t wb_variable_stride(const wb_problem *problem, const wb_pass *pass, int array,
                           int variable) {
    const wb_axis *axis = wb_variable(problem, variable);
    return array < WB_SAMPLES    ? pass->ports[array].array.strides[variable]
           : array == WB_SAMPLES ? axis->sample
                                 : axis->operands[array - WB_FIRST_OPERAND];
}

bool wb_is_shuffled(const wb_pass *pass, int port) {
    const wb_r2r_family family = wb_r2r_kinds[pass->ports[port].map.r2r].family;
    if (family == WB_R2R_TYPE_3)
        return port == WB_TARGET;
    return port == WB_SOURCE && (family == WB_R2R_TYPE_2 || family == WB_R2R_TYPE_4);
}

bool wb_copies_in_order(const wb_pass *pass, int port) {
    const wb_map *map = &pass->ports[port].map;
    const bool folded = port == WB_TARGET && map->half && pass->real;
    return map->permuted ||
           ((folded || wb_is_shuffled(pass, port)) && !map->embedded && map->n == pass->dims[0].n);
}

int wb_digit_range(const wb_pass *pass, const wb_tile *tile, int stage, int digit) {
    const wb_stage *s = &tile->stages[stage];
    const wb_digit *d = &tile->digits[digit];
    if (s->digit == digit)
        return 1;
    const bool copies_reals =
        s->digit == WB_COPY && wb_in_time(pass, s->port) && d->extent < d->radix;
    return copies_reals ? d->radix : wb_held_extent(tile, digit);
}

int wb_butterfly_count(const wb_pass *pass, const wb_tile *tile, int stage) {
    int count = wb_is_paired(pass, tile, tile->stages[stage].digit) ? 2 : 1;
    for (int i = 0; i < tile->digit_count; i++)
        count *= wb_digit_range(pass, tile, stage, i);
    return wb_spans_cluster(tile, tile->stages[stage].digit) ? count / tile->cluster : count;
}

int64_t wb_digit_step(const wb_pass *pass, const wb_digit *digit, int port) {
    const wb_link *link = &pass->dims[digit->dim].links[port];
    if (digit->dim >= pass->rank)
        return link->weight ? link->weight * pass->dims[0].links[port].stride : link->stride;
    return link->stride * link->weight * (wb_in_time(pass, port) ? digit->time : digit->frequency);
}

int64_t wb_tile_width(const wb_pass *pass, const wb_tile *tile, int dim) {
    if (dim < pass->rank)
        return pass->dims[dim].n;
    for (int i = 0; i < tile->digit_count; i++)
        if (tile->digits[i].dim == dim)
            return tile->digits[i].extent;
    return 1;
}

int64_t wb_tile_count(const wb_pass *pass, const wb_tile *tile) {
    int64_t count = tile->cluster;
    for (int i = pass->rank; i < pass->dim_count; i++)
        count *= wb_ceil_div(pass->dims[i].n, wb_tile_width(pass, tile, i));
    return count;
}

int wb_twiddle_split(const wb_pass *pass, const wb_digit *digit) {
    const int64_t bytes = wb_done_before(pass, digit) * digit->radix * wb_complex_bytes(pass);
    if (bytes <= MOST_BYTES_OF_WHOLE_TABLE && digit->radix <= LARGEST_RADIX_OF_WHOLE_TABLE)
        return digit->radix;
    int split = 2;
    while (split * split < digit->radix)
        split++;
    return split;
}
