/* The frame of a kernel: how a block finds its tile and, in a fused launch, its turn. */
#include "base/arith.h"
#include "kernel/builder.h"
#include "plan/occupancy.h"

/* Where a block's chunk starts along each variable, beyond what the host has added. */
typedef wb_value chunk_origins[WB_MAX_VARIABLES];

static wb_value wide(wb_builder *b, int64_t value) { return wb_integer(b->ir, WB_I64, value); }

static wb_value smaller(wb_ir *ir, wb_value a, wb_value c) {
    return wb_emit(ir, (wb_node){.op = WB_OP_MIN, .type = WB_I64, .arguments = {a, c}});
}

/* Takes the next digit, of a radix that is an argument, off *rest. The last digit is all of it. */
static wb_value take_digit(wb_builder *b, wb_value *rest, int name, int64_t radix, bool last) {
    wb_ir *ir = b->ir;
    const wb_value whole = *rest;
    if (last)
        return whole;
    const wb_reciprocal r = wb_reciprocal_of(radix);
    const wb_value multiplier = wb_constant(b, WB_I32, -1, name + WB_NAME_NEXT, r.multiplier);
    *rest = wb_quotient(ir, whole, multiplier,
                        wb_constant(b, WB_I32, -1, name + 2 * WB_NAME_NEXT, r.shift));
    return wb_sub(ir, whole, wb_mul(ir, *rest, wb_constant(b, WB_I32, -1, name, radix)));
}

static bool has_port(const wb_pass *pass, int port) {
    return pass->ports[port].array.buffer != WB_BUFFER_NONE;
}

static void move_start(wb_builder *b, int port, wb_value count, int name, int64_t stride) {
    const int unit = wb_address_unit(&b->pass->ports[port].array);
    const wb_value step = wb_wide_constant(b, port, name, stride * unit);
    b->block.starts[port] = wb_add(b->ir, b->block.starts[port], wb_mul(b->ir, count, step));
}

static void begin_pass(wb_builder *b, int number) {
    b->pass_number = number;
    b->pass = &b->order->route->passes[number];
    b->block = (wb_block){0};
    for (int port = 0; port < WB_PORTS; port++)
        if (has_port(b->pass, port))
            b->block.starts[port] = wb_argument(b, WB_I64, WB_SLOT_START, port, 0);
}

/* ---- Tiles ----------------------------------------------------------------------------------- */

static int64_t tiles_along(const wb_pass *pass, int dim) {
    return wb_ceil_div(pass->dims[dim].n, wb_tile_width(pass, &pass->tile, dim));
}

/* Blocks that run together should lie together, in the port that goes to DRAM if only one does. */
static uint64_t distance_along(const wb_pass *pass, int dim) {
    uint64_t distance = UINT64_MAX;
    for (int port = WB_SOURCE; port <= WB_TARGET; port++) {
        const uint64_t step = (uint64_t)wb_abs(wb_digit_step(pass, &(wb_digit){.dim = dim}, port));
        const bool matters = !pass->ports[port].cached || pass->ports[!port].cached;
        distance = matters && step - 1 < distance ? step - 1 : distance;
    }
    return distance;
}

/* Lists the dims that have several tiles, fastest first, and then the others. */
static int order_dims(const wb_pass *pass, int *order) {
    int count = 0;
    for (int dim = pass->rank; dim < pass->dim_count; dim++) {
        if (tiles_along(pass, dim) == 1)
            continue;
        int at = count++;
        for (; at > 0 && distance_along(pass, order[at - 1]) > distance_along(pass, dim); at--)
            order[at] = order[at - 1];
        order[at] = dim;
    }
    for (int dim = pass->rank, at = count; dim < pass->dim_count; dim++)
        if (tiles_along(pass, dim) == 1)
            order[at++] = dim;
    return count;
}

/* Notes how much of a dim is left from `origin` on, and returns whether anything is. */
static wb_value bound_dim(wb_builder *b, int dim, wb_value origin, const chunk_origins chunk) {
    wb_ir *ir = b->ir;
    const wb_dim *d = &b->pass->dims[dim];
    const int64_t width = wb_tile_width(b->pass, &b->pass->tile, dim);
    if (d->variable < 0 && d->n % width == 0)
        return 0;
    wb_value end = wb_wide_constant(b, -1, WB_NAME_EXTENT + dim, d->n);
    if (d->variable >= 0) {
        const wb_value limit = wb_argument(b, WB_I64, WB_SLOT_LIMIT, -1, d->variable);
        end = smaller(ir, end, chunk[d->variable] ? wb_sub(ir, limit, chunk[d->variable]) : limit);
    }
    b->block.remaining[dim] =
        wb_convert(ir, WB_I32, smaller(ir, wb_sub(ir, end, origin), wide(b, width)));
    return d->variable < 0 ? 0 : wb_less(ir, origin, end);
}

/* Does tile number `tile` of the block's chunk, if `inside` holds and the chunk has that tile. */
static void do_tile(wb_builder *b, wb_value tile, const chunk_origins chunk, wb_value inside) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    int order[WB_MAX_DIMS] = {0};
    const int moving = order_dims(pass, order);
    for (int i = 0; i < pass->dim_count - pass->rank; i++) {
        const int dim = order[i];
        const int64_t tiles = tiles_along(pass, dim), width = wb_tile_width(pass, &pass->tile, dim);
        const wb_value at = i < moving
                                ? take_digit(b, &tile, WB_NAME_TILES + dim, tiles, i == moving - 1)
                                : wb_integer(ir, WB_I32, 0);
        b->block.origins[dim] = wb_index_affine(wb_index_of(at, 0, tiles - 1), width, 0);
        const wb_value count = wb_convert(ir, WB_I64, at);
        for (int port = 0; port < WB_PORTS && i < moving; port++) {
            const wb_link *link = &pass->dims[dim].links[port];
            if (has_port(pass, port) && !link->weight)
                move_start(b, port, count, WB_NAME_TILE_STRIDE + dim, link->stride * width);
        }
        inside = wb_both(ir, inside, bound_dim(b, dim, wb_mul(ir, count, wide(b, width)), chunk));
    }
    const wb_value opened = inside ? wb_if(ir, inside) : 0;
    wb_build_tile(b);
    if (!opened)
        return;
    wb_end(ir, opened);
    /* A slot of the ring must be free before it is handed on, even by a chunk that is empty. */
    if (b->block.gate) {
        const wb_value idle = wb_both(ir, b->block.gate_guard, wb_not(ir, inside));
        wb_emit(ir, (wb_node){.op = WB_OP_AWAIT,
                              .arguments = {b->block.gate, idle, b->block.gate_count}});
    }
    if (b->block.receipt) {
        const wb_value idle = wb_both(ir, b->block.receipt_guard, wb_not(ir, inside));
        wb_emit(ir, (wb_node){.op = WB_OP_SIGNAL, .arguments = {b->block.receipt, idle}});
    }
}

static void build_single(wb_builder *b) {
    wb_ir *ir = b->ir;
    begin_pass(b, b->order->pass);
    if (b->order->machine->early_launch) {
        wb_emit(ir, (wb_node){.op = WB_OP_LET_NEXT_START});
        wb_emit(ir, (wb_node){.op = WB_OP_AWAIT_PREVIOUS});
    }
    const wb_value block = wb_emit(ir, (wb_node){.op = WB_OP_BLOCK, .type = WB_I32});
    b->block.member = wb_index_of(block, 0, INT32_MAX);
    const wb_index tile = wb_index_divide(ir, &b->block.member, b->pass->tile.cluster);
    do_tile(b, wb_index_excess(ir, tile), (chunk_origins){0}, 0);
}

/* ---- Fused launches -------------------------------------------------------------------------- */

static int64_t tiles_of(const wb_route *route, const wb_segment *segment, int phase) {
    const wb_pass *pass = &route->passes[segment->first + phase];
    return wb_tile_count(pass, &pass->tile);
}

/* The tickets that the phases before `phase` have in each step. */
static int64_t tickets_before(const wb_route *route, const wb_segment *segment, int phase) {
    int64_t tickets = 0;
    for (int i = 0; i < phase; i++)
        tickets += wb_ceil_div(tiles_of(route, segment, i), segment->slices);
    return tickets;
}

int64_t wb_fused_blocks(const wb_route *route, const wb_segment *segment, int64_t groups) {
    const int64_t steps = groups * segment->slices + (int64_t)(segment->count - 1) * segment->lag;
    return steps * tickets_before(route, segment, segment->count);
}

static wb_value value_of(wb_ir *ir, wb_index index) {
    return wb_add(ir, wb_index_excess(ir, index), wb_integer(ir, WB_I32, index.least));
}

static wb_value is_leader(wb_ir *ir) {
    return wb_equal(ir, wb_thread(ir), wb_integer(ir, WB_I32, 0));
}

static wb_value counter_of(wb_builder *b, wb_value group, int64_t groups_back, int phase) {
    wb_ir *ir = b->ir;
    const wb_value line = wb_mul(ir, wb_convert(ir, WB_I64, group), wide(b, WB_COUNTER_LINE_BYTES));
    const int64_t offset = (WB_HEADER_LINES - groups_back) * WB_COUNTER_LINE_BYTES + 4L * phase;
    return wb_add(ir, wb_add(ir, wb_argument(b, WB_I64, WB_SLOT_COUNTERS, -1, 0), line),
                  wide(b, offset));
}

/* Moves the ports to a group's chunk, and returns whether the launch has that chunk. */
static wb_value enter_group(wb_builder *b, wb_index group, chunk_origins chunk) {
    wb_ir *ir = b->ir;
    const wb_segment *segment = b->order->segment;
    wb_value rest =
        wb_add(ir, value_of(ir, group), wb_argument(b, WB_I32, WB_SLOT_FIRST_GROUP, -1, 0));
    wb_value inside = 0;
    for (int l = 0; l < segment->nest.count; l++) {
        const struct wb_loop *loop = &segment->nest.loops[l];
        const wb_value at =
            wb_convert(ir, WB_I64,
                       take_digit(b, &rest, WB_NAME_CHUNKS + l, wb_ceil_div(loop->n, loop->chunk),
                                  l == segment->nest.count - 1));
        chunk[loop->variable] = wb_mul(ir, at, wide(b, loop->chunk));
        const wb_value limit = wb_argument(b, WB_I64, WB_SLOT_LIMIT, -1, loop->variable);
        inside = wb_both(ir, inside, wb_less(ir, chunk[loop->variable], limit));
        for (int port = 0; port < WB_PORTS; port++) {
            const wb_array *array = &b->pass->ports[port].array;
            if (has_port(b->pass, port) && array->buffer != WB_BUFFER_TEMP)
                move_start(b, port, at, WB_NAME_GROUP_STRIDE + l,
                           array->strides[loop->variable] * loop->chunk);
        }
    }
    if (segment->slots)
        wb_index_divide(ir, &group, segment->slots);
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        if (b->pass->ports[port].array.buffer == WB_BUFFER_TEMP) {
            const wb_value slot = wb_convert(ir, WB_I64, value_of(ir, group));
            b->block.starts[port] =
                wb_add(ir, b->block.starts[port], wb_mul(ir, slot, wide(b, segment->temp_bytes)));
        }
    return inside;
}

static void do_phase(wb_builder *b, int phase, wb_index group, wb_value tile) {
    wb_ir *ir = b->ir;
    const wb_route *route = b->order->route;
    const wb_segment *segment = b->order->segment;
    const int last = segment->count - 1;
    const bool ring = segment->slots && segment->slots < wb_chunk_count(&segment->nest);
    const wb_value number = value_of(ir, group);
    begin_pass(b, segment->first + phase);
    b->block.spaces[WB_SOURCE] = phase > 0 ? WB_SPACE_EXCHANGE : WB_SPACE_STREAM;
    b->block.spaces[WB_TARGET] = phase < last ? WB_SPACE_EXCHANGE : WB_SPACE_STREAM;
    if (phase > 0) {
        const wb_value all = wb_integer(ir, WB_I32, tiles_of(route, segment, phase - 1));
        wb_emit(ir,
                (wb_node){.op = WB_OP_AWAIT,
                          .arguments = {counter_of(b, number, 0, phase - 1), is_leader(ir), all}});
        wb_barrier(ir);
    } else if (ring) {
        b->block.gate = counter_of(b, number, segment->slots, last);
        b->block.gate_guard =
            wb_both(ir, is_leader(ir), wb_not(ir, wb_index_below(ir, group, segment->slots)));
        b->block.gate_count = wb_integer(ir, WB_I32, tiles_of(route, segment, last));
    }
    chunk_origins chunk = {0};
    const wb_value inside = enter_group(b, group, chunk);
    /* A slot is free again once it has been read, which the first barrier of a tile confirms. */
    const bool early = ring && phase == last && b->pass->tile.stage_count > 1;
    if (early) {
        b->block.receipt = counter_of(b, number, 0, phase);
        b->block.receipt_guard = is_leader(ir);
    }
    do_tile(b, tile, chunk, inside);
    if ((phase < last || ring) && !early) {
        wb_barrier(ir);
        wb_emit(ir, (wb_node){.op = WB_OP_SIGNAL,
                              .arguments = {counter_of(b, number, 0, phase), is_leader(ir)}});
    }
}

static wb_index draw_ticket(wb_builder *b) {
    wb_ir *ir = b->ir;
    const wb_value leader = is_leader(ir);
    const wb_value counter = wb_argument(b, WB_I64, WB_SLOT_COUNTERS, -1, 0);
    const wb_value ticket =
        wb_emit(ir, (wb_node){.op = WB_OP_TICKET, .type = WB_I32, .arguments = {counter, leader}});
    wb_node access = {WB_OP_STORE, WB_I32, WB_SPACE_SHARED,
                      .arguments = {wb_integer(ir, WB_I32, 0), leader, ticket},
                      .integer = b->source->shared_bytes - WB_TICKET_BYTES};
    wb_emit(ir, access);
    wb_barrier(ir);
    access.op = WB_OP_LOAD;
    access.arguments[1] = access.arguments[2] = 0;
    return wb_index_of(wb_emit(ir, access), 0, INT32_MAX);
}

static void build_fused(wb_builder *b) {
    wb_ir *ir = b->ir;
    const wb_route *route = b->order->route;
    const wb_segment *segment = b->order->segment;
    wb_index seat = draw_ticket(b);
    const wb_index step =
        wb_index_divide(ir, &seat, tickets_before(route, segment, segment->count));
    const wb_value slices = wb_mul(ir, wb_argument(b, WB_I32, WB_SLOT_GROUPS, -1, 0),
                                   wb_integer(ir, WB_I32, segment->slices));
    for (int phase = 0; phase < segment->count; phase++) {
        /* Each test is unsigned, so what falls below 0 fails it too. */
        const int64_t first = tickets_before(route, segment, phase);
        const int64_t share = tickets_before(route, segment, phase + 1) - first;
        const wb_value own_seat = value_of(ir, wb_index_affine(seat, 1, -first));
        const wb_value own_step =
            value_of(ir, wb_index_affine(step, 1, -(int64_t)phase * segment->lag));
        const wb_value outer =
            wb_if(ir, wb_both(ir, wb_less(ir, own_step, slices),
                              wb_less(ir, own_seat, wb_integer(ir, WB_I32, share))));
        wb_index slice = wb_index_of(own_step, 0, (int64_t)WB_MAX_GROUPS * segment->slices - 1);
        const wb_index group = wb_index_divide(ir, &slice, segment->slices);
        const wb_index tile = wb_index_add(ir, wb_index_of(own_seat, 0, share - 1), share, slice);
        const wb_value exists = wb_index_below(ir, tile, tiles_of(route, segment, phase));
        const wb_value inner = exists ? wb_if(ir, exists) : 0;
        do_phase(b, phase, group, value_of(ir, tile));
        if (inner)
            wb_end(ir, inner);
        wb_end(ir, outer);
    }
}

/* Left alone, a multiprocessor would take all the blocks that fit. That costs it L1, and has more
 * half-written sectors in flight than L2 can hold back.
 *
 * Launches of one wave all take the same carve-out instead. One that starts early with another
 * carve-out can only use idle multiprocessors, and would pile all its blocks on those few. */
static void set_residency(const wb_order *order, wb_source *source) {
    const wb_machine *machine = order->machine;
    const wb_pass *pass = &order->route->passes[order->pass];
    const int blocks = order->segment->blocks_per_processor[order->pass - order->segment->first];
    const bool one_wave = !order->segment->fused &&
                          wb_tile_count(pass, &pass->tile) <= (int64_t)blocks * machine->processors;
    source->carveout = one_wave ? machine->shared_per_processor
                                : wb_carveout(machine, blocks, source->shared_bytes);
    source->least_shared_bytes =
        one_wave ? 0 : wb_crowding_bytes(machine, source->carveout, blocks + 1);
}

wingbeat_status wb_generate(const wb_order *order, wb_source *source) {
    const wb_segment *segment = order->segment;
    const wb_pass *pass = &order->route->passes[order->pass];
    source->ptx = (wb_text){0};
    source->slot_count = source->table_count = source->shared_bytes = 0;
    source->threads = pass->tile.threads;
    for (int i = 0; i < (segment->fused ? segment->count : 1); i++)
        source->shared_bytes =
            (int)wb_max(source->shared_bytes, wb_round_up(pass[i].tile.shared_bytes, 16));
    source->shared_bytes += segment->fused ? WB_TICKET_BYTES : 0;
    set_residency(order, source);

    wb_ir ir = {0};
    wb_builder b = {order, source, &ir, .real = pass->wide ? WB_F64 : WB_F32};
    (segment->fused ? build_fused : build_single)(&b);
    if (!ir.failed) {
        wb_ir_sweep(&ir);
        wb_print_ptx(&ir, order, source);
    }
    const bool failed = ir.failed || source->ptx.failed;
    wb_ir_free(&ir);
    if (failed)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to generate a kernel");
    if (b.out_of_slots)
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "shape and batch_shape have too many strides");
    return WINGBEAT_OK;
}
