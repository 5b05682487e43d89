#include "gpu/invariants.h"

#include "gpu/kernel/kernel.h"

enum { MOST_THREADS = 1024, FEWEST_REGISTERS = 24 };

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return #condition;                                                                     \
    } while (0)

/* The radices of a dim multiply to its length, and weigh as pass.h says. */
static const char *check_digits(const wb_pass *pass) {
    for (int dim = 0; dim < pass->rank; dim++) {
        int64_t done = 1;
        for (const wb_digit *d = pass->tile.digits; d < pass->tile.digits + pass->tile.digit_count;
             d++) {
            if (d->dim != dim)
                continue;
            REQUIRE(d->frequency == done);
            done *= d->radix;
            REQUIRE(d->time * done == pass->dims[dim].n);
            REQUIRE(d->extent ==
                    (pass->real && d == pass->tile.digits ? d->radix / 2 + 1 : d->radix));
        }
        REQUIRE(done == pass->dims[dim].n);
    }
    return NULL;
}

/* Each digit changes sides once in each direction, after those that it depends on. */
static const char *check_stages(const wb_pass *pass) {
    const wb_tile *tile = &pass->tile;
    bool in_frequency[WB_MAX_DIGITS];
    for (int i = 0; i < tile->digit_count; i++)
        in_frequency[i] = pass->flow == WB_BACKWARD;
    int turns = 0;
    for (const wb_stage *s = tile->stages; s < tile->stages + tile->stage_count; s++) {
        if (s->digit == WB_COPY)
            continue;
        const int dim = tile->digits[s->digit].dim;
        REQUIRE(dim < pass->rank && in_frequency[s->digit] == (s->flow == WB_BACKWARD));
        for (int i = 0; i < tile->digit_count; i++) {
            const bool other = i != s->digit && tile->digits[i].dim < pass->rank;
            REQUIRE(!other || tile->digits[i].dim != dim || in_frequency[i] == (i < s->digit));
            REQUIRE(!other || s->flow != WB_ROUND || in_frequency[i]);
        }
        in_frequency[s->digit] = s->flow == WB_FORWARD;
        turns += s->flow == WB_ROUND;
    }
    REQUIRE(turns == (pass->flow == WB_ROUND));
    for (int i = 0; i < tile->digit_count; i++)
        REQUIRE(tile->digits[i].dim >= pass->rank || in_frequency[i] == (pass->flow == WB_FORWARD));
    return NULL;
}

/* No two points share a place in shared memory, and all lie within it. */
static const char *check_layout(const wb_pass *pass) {
    const wb_tile *tile = &pass->tile;
    for (int i = 0; i < tile->digit_count && tile->stage_count > 1; i++) {
        int64_t below = 0;
        for (int j = 0; j < tile->digit_count; j++)
            if (j != i && tile->digits[j].stride <= tile->digits[i].stride)
                below += (int64_t)tile->digits[j].stride * (wb_held_extent(tile, j) - 1);
        const int64_t last =
            below + (int64_t)tile->digits[i].stride * (wb_held_extent(tile, i) - 1);
        REQUIRE(wb_held_extent(tile, i) == 1 || below < tile->digits[i].stride);
        REQUIRE(last * wb_complex_bytes(pass) < tile->shared_bytes);
    }
    return NULL;
}

/* The blocks reach every tile, and know of each that overhangs its dim. */
static const char *check_tiling(const wb_pass *pass) {
    unsigned dims = (1U << pass->rank) - 1;
    for (int i = 0; i < pass->dim_count - pass->rank; i++) {
        const int dim = pass->tiling.order[i];
        const int64_t n = pass->dims[dim].n, width = wb_tile_width(pass, &pass->tile, dim);
        REQUIRE(i < pass->tiling.moving || n <= width);
        REQUIRE(pass->tiling.ragged >> dim & 1 || n % width == 0);
        dims |= 1U << dim;
    }
    REQUIRE(dims == (1U << pass->dim_count) - 1);
    return NULL;
}

/* The blocks that a kernel promises its compiler to run side by side must fit too. */
static const char *check_limits(const wb_machine *machine, const wb_pass *pass, int resident) {
    const wb_tile *tile = &pass->tile;
    REQUIRE(tile->threads <= MOST_THREADS && tile->threads % machine->warp == 0);
    REQUIRE(tile->shared_bytes <= machine->shared_per_block);
    REQUIRE(tile->cluster == 1 || tile->cluster <= machine->largest_cluster);
    REQUIRE(wb_tile_count(pass, tile) <= INT32_MAX);
    REQUIRE(resident >= 1 && resident <= machine->blocks_per_processor);
    REQUIRE(resident * tile->threads <= machine->threads_per_processor);
    REQUIRE(resident * tile->threads * FEWEST_REGISTERS <= machine->registers_per_processor);
    REQUIRE(resident * (tile->shared_bytes + machine->shared_reserved) <=
            machine->shared_per_processor);
    return NULL;
}

/* Whatever a block waits for must have a lower number than it has. */
static const char *check_schedule(const wb_machine *machine, const wb_route *route,
                                  const wb_segment *s) {
    const wb_pass *passes = route->passes + s->first;
    REQUIRE(machine->blocks_may_wait && s->count > 1 && route->counter_bytes > 0);
    for (int i = 0; i < s->count; i++)
        REQUIRE(passes[i].tile.threads == passes->tile.threads && passes[i].tile.cluster == 1);
    REQUIRE(s->lag >= s->slices - 1);
    REQUIRE(!s->scratch_bytes || s->slots == s->ring || s->slots == wb_chunk_count(&s->nest));
    REQUIRE(!s->ring || (s->ring - 1) * s->slices >= (s->count - 1) * s->lag);
    REQUIRE(wb_fused_blocks(route, s, WB_MAX_GROUPS) <= INT32_MAX);
    return NULL;
}

/* Each pass reads what the one before wrote, and only the ends touch the caller's data as such. */
static const char *check_flow(const wb_problem *problem, const wb_route *route, int i) {
    const wb_array *source = &route->passes[i].ports[WB_SOURCE].array;
    const wb_array *target = &route->passes[i].ports[WB_TARGET].array;
    const bool first = i == 0, last = i == route->pass_count - 1;
    REQUIRE(source->of_caller == first && target->of_caller == last);
    REQUIRE(source->buffer ==
            (first ? WB_BUFFER_INPUT : route->passes[i - 1].ports[WB_TARGET].array.buffer));
    REQUIRE(!last || target->buffer == WB_BUFFER_OUTPUT);
    REQUIRE(last || (target->precision == problem->precision && !target->callback));
    REQUIRE(target->buffer != WB_BUFFER_INPUT || problem->in_place || problem->input_is_scratch);
    REQUIRE(target->buffer != WB_BUFFER_WORK || route->between_bytes > 0);
    return NULL;
}

static const char *check_segment(const wb_problem *problem, const wb_machine *machine,
                                 const wb_route *route, const wb_segment *s) {
    REQUIRE(s->scratch_bytes * (s->slots ? s->slots : 1) <= route->scratch_bytes);
    const char *broken = s->fused ? check_schedule(machine, route, s) : NULL;
    for (int i = 0; i < s->count && !broken; i++) {
        const wb_pass *pass = &route->passes[s->first + i];
        const char *const findings[] = {check_flow(problem, route, s->first + i),
                                        check_digits(pass),
                                        check_stages(pass),
                                        check_layout(pass),
                                        check_tiling(pass),
                                        check_limits(machine, pass, s->blocks_per_processor[i])};
        for (size_t k = 0; k < sizeof findings / sizeof *findings && !broken; k++)
            broken = findings[k];
    }
    return broken;
}

const char *broken_invariant(const wb_problem *problem, const wb_machine *machine,
                             const wb_route *route) {
    int passes = 0;
    for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++) {
        REQUIRE(s->first == passes && s->count > 0);
        const char *broken = check_segment(problem, machine, route, s);
        if (broken)
            return broken;
        passes += s->count;
    }
    REQUIRE(passes == route->pass_count && passes > 0);
    return NULL;
}
