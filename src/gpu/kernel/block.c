/* How a block finds its tile. */
#include "gpu/kernel/block.h"

#include "base/arith.h"

/* Elements in a row, from which DRAM no longer cares what is read beside them. */
#define LONG_RUN 511

wb_value wb_take_digit(wb_builder *b, wb_value *rest, int name, int64_t radix, bool last) {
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

void wb_move_start(wb_builder *b, int array, wb_value count, int name, int64_t stride) {
    if (stride == 0 && array >= WB_SAMPLES)
        return;
    const wb_value step =
        wb_wide_constant(b, array, name, stride * wb_address_unit(b->pass, array));
    b->block.starts[array] = wb_add(b->ir, b->block.starts[array], wb_mul(b->ir, count, step));
}

void wb_begin_pass(wb_builder *b, int number) {
    b->pass_number = number;
    b->pass = &b->spec->route->passes[number];
    b->block = (wb_block){0};
    for (int array = 0; array < WB_PASS_ARRAYS; array++)
        if (wb_has_array(b->pass, array))
            b->block.starts[array] = wb_read_argument(b, WB_I64, WB_ARGUMENT_START, array, 0);
}

/* ---- Tiles ----------------------------------------------------------------------------------- */

static int64_t tiles_along(const wb_pass *pass, int dim) {
    return wb_ceil_div(pass->dims[dim].n, wb_tile_width(pass, &pass->tile, dim));
}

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

/* Lists the dims that have several tiles, fastest first, and then the others. */
static int order_dims(const wb_pass *pass, int8_t *order) {
    uint64_t keys[WB_MAX_DIMS];
    int count = 0;
    for (int dim = pass->rank; dim < pass->dim_count; dim++)
        if (tiles_along(pass, dim) > 1)
            wb_insert_sorted(order, keys, count++, dim, distance_along(pass, dim));
    for (int dim = pass->rank, at = count; dim < pass->dim_count; dim++)
        if (tiles_along(pass, dim) == 1)
            order[at++] = (int8_t)dim;
    return count;
}

/* Notes how much of a dim is left from `origin` on, and returns whether anything is. */
static wb_value bound_dim(wb_builder *b, int dim, wb_value origin, const wb_chunk_origins chunk) {
    wb_ir *ir = b->ir;
    const wb_dim *d = &b->pass->dims[dim];
    const int64_t width = wb_tile_width(b->pass, &b->pass->tile, dim);
    if (d->variable < 0 && d->n % width == 0)
        return 0;
    wb_value end = wb_wide_constant(b, -1, WB_NAME_EXTENT + dim, d->n);
    if (d->variable >= 0) {
        const wb_value limit = wb_read_argument(b, WB_I64, WB_ARGUMENT_LIMIT, -1, d->variable);
        end = wb_smallest(ir, end,
                          chunk[d->variable] ? wb_sub(ir, limit, chunk[d->variable]) : limit);
    }
    b->block.remaining[dim] =
        wb_convert(ir, WB_I32, wb_smallest(ir, wb_sub(ir, end, origin), wb_long(b, width)));
    return d->variable < 0 ? 0 : wb_less(ir, origin, end);
}

void wb_do_tile(wb_builder *b, wb_value tile, const wb_chunk_origins chunk, wb_value inside) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    int8_t order[WB_MAX_DIMS] = {0};
    const int moving = order_dims(pass, order);
    for (int i = 0; i < pass->dim_count - pass->rank; i++) {
        const int dim = order[i];
        const int64_t tiles = tiles_along(pass, dim), width = wb_tile_width(pass, &pass->tile, dim);
        const wb_value at =
            i < moving ? wb_take_digit(b, &tile, WB_NAME_TILES + dim, tiles, i == moving - 1)
                       : wb_integer(ir, WB_I32, 0);
        b->block.origins[dim] = wb_index_affine(wb_index_of(at, 0, tiles - 1), width, 0);
        const wb_value count = wb_convert(ir, WB_I64, at);
        for (int array = 0; array < WB_PASS_ARRAYS && i < moving; array++)
            if (wb_has_array(pass, array) && !pass->dims[dim].links[wb_port_of(pass, array)].weight)
                wb_move_start(b, array, count, WB_NAME_TILE_STRIDE + dim,
                              wb_dim_stride(&pass->dims[dim], array) * width);
        inside =
            wb_both(ir, inside, bound_dim(b, dim, wb_mul(ir, count, wb_long(b, width)), chunk));
    }
    const wb_value opened = inside ? wb_if(ir, inside) : 0;
    wb_build_tile(b);
    if (!opened)
        return;
    wb_end(ir, opened);
    /* A slot of the ring must be free before it is handed on, even by a chunk that is empty. */
    if (b->block.slot_free) {
        const wb_value idle = wb_both(ir, b->block.slot_waiter, wb_not(ir, inside));
        wb_emit(ir, (wb_node){.op = WB_OP_AWAIT,
                              .arguments = {b->block.slot_free, idle, b->block.slot_readers}});
    }
    if (b->block.slot_read) {
        const wb_value idle = wb_both(ir, b->block.slot_signaller, wb_not(ir, inside));
        wb_emit(ir, (wb_node){.op = WB_OP_SIGNAL, .arguments = {b->block.slot_read, idle}});
    }
}
