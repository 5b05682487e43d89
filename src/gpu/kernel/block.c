/* How a block finds its tile. */
#include "gpu/kernel/block.h"

#include "base/arith.h"

wb_value wb_take_digit(wb_builder *b, wb_value *rest, int name, int64_t radix, bool last) {
    wb_ir *ir = b->ir;
    const wb_value whole = *rest;
    if (last)
        return whole;
    /* The radix may be 1, which has no reciprocal in 32 bits. So both sides are doubled. */
    const wb_reciprocal r = wb_reciprocal_of(radix > 1 ? radix : 2);
    const wb_value multiplier = wb_constant(b, WB_I32, -1, name + WB_NAME_NEXT, r.multiplier);
    *rest = wb_quotient(ir, wb_add(ir, whole, whole), multiplier,
                        wb_constant(b, WB_I32, -1, name + 2 * WB_NAME_NEXT, r.shift + (radix > 1)));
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

/* Notes how much of a dim is left from `origin` on, and returns whether anything is. */
static wb_value bound_dim(wb_builder *b, int dim, wb_value origin, const wb_chunk_origins chunk) {
    wb_ir *ir = b->ir;
    const wb_dim *d = &b->pass->dims[dim];
    const int64_t width = wb_tile_width(b->pass, &b->pass->tile, dim);
    if (d->variable < 0 && !(b->pass->tiling.ragged >> dim & 1))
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
    const int moving = pass->tiling.moving;
    for (int i = 0; i < pass->dim_count - pass->rank; i++) {
        const int dim = pass->tiling.order[i];
        const int64_t width = wb_tile_width(pass, &pass->tile, dim);
        const int64_t tiles = wb_ceil_div(pass->dims[dim].n, width);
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

/* The last threads each take a run, as they are the likeliest to have nothing to load. */
wb_node wb_prefetch_of(wb_builder *b, wb_value tile, wb_value exists) {
    wb_ir *ir = b->ir;
    const wb_pass *pass = b->pass;
    wb_value address = b->block.starts[WB_SOURCE];
    for (int i = 0; i < pass->tiling.moving; i++) {
        const int dim = pass->tiling.order[i];
        const wb_dim *d = &pass->dims[dim];
        const int64_t width = wb_tile_width(pass, &pass->tile, dim);
        const wb_value at = wb_take_digit(b, &tile, WB_NAME_TILES + dim, wb_ceil_div(d->n, width),
                                          i == pass->tiling.moving - 1);
        const wb_value whole = wb_constant(b, WB_I32, -1, WB_NAME_WHOLE_TILES + dim, d->n / width);
        const int64_t bytes = d->links[WB_SOURCE].stride * width * wb_address_unit(pass, WB_SOURCE);
        const wb_value step = wb_wide_constant(b, WB_SOURCE, WB_NAME_TILE_STRIDE + dim, bytes);
        exists = wb_both(ir, exists, wb_less(ir, at, whole));
        address = wb_add(ir, address, wb_mul(ir, wb_convert(ir, WB_I64, at), step));
    }
    const wb_runs r = wb_runs_of(pass, &pass->tile);
    const wb_value run = wb_sub(ir, wb_integer(ir, WB_I32, pass->tile.threads - 1), wb_thread(ir));
    const wb_value runs = wb_constant(b, WB_I32, -1, WB_NAME_RUNS, r.count);
    const wb_value bytes = wb_constant(b, WB_I32, -1, WB_NAME_RUNS + 1, r.bytes);
    const wb_value step = wb_wide_constant(b, -1, WB_NAME_RUNS + 2, r.step);
    address = wb_add(ir, address, wb_mul(ir, wb_convert(ir, WB_I64, run), step));
    exists = wb_both(ir, exists, wb_less(ir, run, runs));
    return (wb_node){.op = WB_OP_PREFETCH, .arguments = {address, exists, bytes}};
}
