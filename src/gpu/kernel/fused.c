/* A fused launch: how a block finds its phase and its group, and waits for its input.
 *
 * Virtual blocks are numbered through a schedule, row by row. Row r has slice r of the first phase,
 * then slice r - lag of the second, and so on: see wb_segment. */
#include "base/arith.h"
#include "gpu/kernel/block.h"

static int64_t tiles_of(const wb_route *route, const wb_segment *segment, int phase) {
    const wb_pass *pass = &route->passes[segment->first + phase];
    return wb_tile_count(pass, &pass->tile);
}

/* The blocks that the phases before `phase` have in each row. */
static int64_t blocks_before(const wb_route *route, const wb_segment *segment, int phase) {
    int64_t blocks = 0;
    for (int i = 0; i < phase; i++)
        blocks += wb_ceil_div(tiles_of(route, segment, i), segment->slices);
    return blocks;
}

int64_t wb_fused_blocks(const wb_route *route, const wb_segment *segment, int64_t groups) {
    const int64_t rows = groups * segment->slices + (int64_t)(segment->count - 1) * segment->lag;
    return rows * blocks_before(route, segment, segment->count);
}

static wb_value is_leader(wb_ir *ir) {
    return wb_equal(ir, wb_thread(ir), wb_integer(ir, WB_I32, 0));
}

static wb_value counter_of(wb_builder *b, wb_value group, int64_t groups_back, int phase) {
    wb_ir *ir = b->ir;
    const wb_value line =
        wb_mul(ir, wb_convert(ir, WB_I64, group), wb_long(b, WB_COUNTER_LINE_BYTES));
    const int64_t offset = (WB_HEADER_LINES - groups_back) * WB_COUNTER_LINE_BYTES + 4L * phase;
    return wb_add(ir, wb_add(ir, wb_read_argument(b, WB_I64, WB_ARGUMENT_COUNTERS, -1, 0), line),
                  wb_long(b, offset));
}

/* Moves the arrays to a group's chunk, and returns whether the launch has that chunk. */
static wb_value enter_group(wb_builder *b, wb_index group, wb_chunk_origins chunk) {
    wb_ir *ir = b->ir;
    const wb_segment *segment = b->spec->segment;
    wb_value rest = wb_add(ir, wb_index_value(ir, group),
                           wb_read_argument(b, WB_I32, WB_ARGUMENT_FIRST_GROUP, -1, 0));
    wb_value inside = 0;
    for (int l = 0; l < segment->nest.count; l++) {
        const struct wb_chunked *loop = &segment->nest.loops[l];
        const wb_value at = wb_convert(ir, WB_I64,
                                       wb_take_digit(b, &rest, WB_NAME_CHUNKS + l,
                                                     wb_ceil_div(loop->n, loop->chunk),
                                                     l == segment->nest.count - 1));
        chunk[loop->variable] = wb_mul(ir, at, wb_long(b, loop->chunk));
        const wb_value limit = wb_read_argument(b, WB_I64, WB_ARGUMENT_LIMIT, -1, loop->variable);
        inside = wb_both(ir, inside, wb_less(ir, chunk[loop->variable], limit));
        for (int array = 0; array < WB_PASS_ARRAYS; array++)
            if (wb_has_array(b->pass, array) && !wb_is_scratch(b->pass, array))
                wb_move_start(b, array, at, WB_NAME_GROUP_STRIDE + l,
                              wb_variable_stride(b->spec->problem, b->pass, array, loop->variable) *
                                  loop->chunk);
    }
    if (segment->ring)
        wb_index_divide(ir, &group, segment->ring);
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        if (wb_is_scratch(b->pass, port)) {
            const wb_value slot = wb_convert(ir, WB_I64, wb_index_value(ir, group));
            b->block.starts[port] = wb_add(ir, b->block.starts[port],
                                           wb_mul(ir, slot, wb_long(b, segment->scratch_bytes)));
        }
    return inside;
}

static void do_phase(wb_builder *b, int phase, wb_index group, wb_value tile) {
    wb_ir *ir = b->ir;
    const wb_route *route = b->spec->route;
    const wb_segment *segment = b->spec->segment;
    const int last = segment->count - 1;
    const bool ring = segment->ring > 0;
    const wb_value number = wb_index_value(ir, group);
    wb_begin_pass(b, segment->first + phase);
    b->block.spaces[WB_SOURCE] = phase > 0 ? WB_SPACE_EXCHANGE : WB_SPACE_STREAM;
    b->block.spaces[WB_TARGET] = phase < last ? WB_SPACE_EXCHANGE : WB_SPACE_STREAM;
    if (phase > 0) {
        const wb_value all = wb_integer(ir, WB_I32, tiles_of(route, segment, phase - 1));
        wb_emit(ir,
                (wb_node){.op = WB_OP_AWAIT,
                          .arguments = {counter_of(b, number, 0, phase - 1), is_leader(ir), all}});
        wb_barrier(ir);
    } else if (ring) {
        b->block.slot_free = counter_of(b, number, segment->ring, last);
        b->block.slot_waiter =
            wb_both(ir, is_leader(ir), wb_not(ir, wb_index_below(ir, group, segment->ring)));
        b->block.slot_readers = wb_integer(ir, WB_I32, tiles_of(route, segment, last));
    }
    wb_chunk_origins chunk = {0};
    const wb_value inside = enter_group(b, group, chunk);
    /* A slot is free again once it has been read, which the first barrier of a tile confirms,
     * unless the turn reads more. */
    const bool early = ring && phase == last && b->pass->tile.stage_count > 1 &&
                       !b->pass->ports[WB_SOURCE].map.permuted;
    if (early) {
        b->block.slot_read = counter_of(b, number, 0, phase);
        b->block.slot_signaller = is_leader(ir);
    }
    wb_do_tile(b, tile, chunk, inside);
    if ((phase < last || ring) && !early) {
        wb_barrier(ir);
        wb_emit(ir, (wb_node){.op = WB_OP_SIGNAL,
                              .arguments = {counter_of(b, number, 0, phase), is_leader(ir)}});
    }
}

/* The hardware promises no order of blocks, so they number themselves as they start. */
static wb_index virtual_block(wb_builder *b) {
    wb_ir *ir = b->ir;
    const wb_value leader = is_leader(ir);
    const wb_value counter = wb_read_argument(b, WB_I64, WB_ARGUMENT_COUNTERS, -1, 0);
    const wb_value number = wb_emit(
        ir, (wb_node){.op = WB_OP_INCREMENT, .type = WB_I32, .arguments = {counter, leader}});
    wb_node access = {WB_OP_STORE, WB_I32, WB_SPACE_SHARED,
                      .arguments = {wb_integer(ir, WB_I32, 0), leader, number},
                      .integer = b->code->signature.shared_bytes - WB_BROADCAST_BYTES};
    wb_emit(ir, access);
    wb_barrier(ir);
    access.op = WB_OP_LOAD;
    access.arguments[1] = access.arguments[2] = 0;
    return wb_index_of(wb_emit(ir, access), 0, INT32_MAX);
}

void wb_build_fused(wb_builder *b) {
    wb_ir *ir = b->ir;
    const wb_route *route = b->spec->route;
    const wb_segment *segment = b->spec->segment;
    wb_index column = virtual_block(b);
    const wb_index row =
        wb_index_divide(ir, &column, blocks_before(route, segment, segment->count));
    const wb_value slices = wb_mul(ir, wb_read_argument(b, WB_I32, WB_ARGUMENT_GROUPS, -1, 0),
                                   wb_integer(ir, WB_I32, segment->slices));
    for (int phase = 0; phase < segment->count; phase++) {
        /* Each test is unsigned, so what falls below 0 fails it too. */
        const int64_t first = blocks_before(route, segment, phase);
        const int64_t share = blocks_before(route, segment, phase + 1) - first;
        const wb_value own_column = wb_index_value(ir, wb_index_affine(column, 1, -first));
        const wb_value own_row =
            wb_index_value(ir, wb_index_affine(row, 1, -(int64_t)phase * segment->lag));
        const wb_value outer =
            wb_if(ir, wb_both(ir, wb_less(ir, own_row, slices),
                              wb_less(ir, own_column, wb_integer(ir, WB_I32, share))));
        wb_index slice = wb_index_of(own_row, 0, (int64_t)WB_MAX_GROUPS * segment->slices - 1);
        const wb_index group = wb_index_divide(ir, &slice, segment->slices);
        const wb_index tile = wb_index_add(ir, wb_index_of(own_column, 0, share - 1), share, slice);
        const wb_value exists = wb_index_below(ir, tile, tiles_of(route, segment, phase));
        const wb_value inner = exists ? wb_if(ir, exists) : 0;
        do_phase(b, phase, group, wb_index_value(ir, tile));
        if (inner)
            wb_end(ir, inner);
        wb_end(ir, outer);
    }
}
