/* Where the generator starts: the signature of one launch, and its one pass or its fused ones. */
#include "base/arith.h"
#include "gpu/kernel/block.h"
#include "gpu/plan/occupancy.h"

/* A block prefetches this share of a wave ahead. A whole wave would crowd L2. */
#define PREFETCH_LEAD 0.35

static wb_value last_number(wb_builder *b) {
    const wb_tile *tile = &b->pass->tile;
    return wb_constant(b, WB_I32, -1, WB_NAME_LAST_TILE,
                       wb_tile_count(b->pass, tile) / tile->cluster - 1);
}

/* Every second pass takes its tiles last first, and so starts on the data that L2 still has. */
static wb_value tile_at(wb_builder *b, wb_value number) {
    const bool reversed = b->pass_number % 2 && !b->pass->tiling.cached;
    return reversed ? wb_sub(b->ir, last_number(b), number) : number;
}

static void build_single(wb_builder *b) {
    wb_ir *ir = b->ir;
    wb_begin_pass(b, b->spec->pass);
    if (b->spec->machine->early_launch) {
        /* Only our own kernels are sure to wait, so the caller's next one is not let in early. */
        const wb_value followed = wb_read_argument(b, WB_I32, WB_ARGUMENT_FOLLOWED, -1, 0);
        const wb_value lets = wb_less(ir, wb_integer(ir, WB_I32, 0), followed);
        wb_emit(ir, (wb_node){.op = WB_OP_LET_NEXT_START, .arguments = {0, lets}});
        wb_emit(ir, (wb_node){.op = WB_OP_AWAIT_PREVIOUS});
    }
    const wb_value block = wb_emit(ir, (wb_node){.op = WB_OP_BLOCK, .type = WB_I32});
    b->block.member = wb_index_of(block, 0, INT32_MAX);
    const wb_value number =
        wb_index_excess(ir, wb_index_divide(ir, &b->block.member, b->pass->tile.cluster));
    if (b->pass->tile.prefetches) {
        const int running = b->spec->machine->processors * b->code->signature.blocks_per_processor;
        const wb_value later =
            wb_add(ir, number, wb_integer(ir, WB_I32, 1 + (int)(PREFETCH_LEAD * running)));
        const wb_value exists = wb_not(ir, wb_less(ir, last_number(b), later));
        b->block.prefetch = wb_prefetch_of(b, tile_at(b, later), exists);
    }
    wb_do_tile(b, tile_at(b, number), (wb_chunk_origins){0}, 0);
}

/* Left alone, a multiprocessor would take all the blocks that fit. That costs it L1, and has more
 * half-written sectors in flight than L2 can hold back.
 *
 * Launches of one wave all take the same carve-out instead. One that starts early with another
 * carve-out can only use idle multiprocessors, and would pile all its blocks on those few. A kernel
 * has one carve-out, so that goes by its anchor. The blocks are held back launch by launch. */
static void set_residency(const wb_kernel_spec *spec, wb_kernel_code *code) {
    const wb_machine *machine = spec->machine;
    const wb_pass *pass = &spec->route->passes[spec->pass];
    wb_signature *signature = &code->signature;
    const int blocks = signature->blocks_per_processor;
    const bool one_wave = wb_is_one_wave(machine, spec->segment, pass, blocks);
    signature->carveout = pass->tiling.one_wave
                              ? machine->shared_per_processor
                              : wb_carveout(machine, blocks, signature->shared_bytes);
    code->least_shared_bytes =
        one_wave ? 0 : wb_crowding_bytes(machine, signature->carveout, blocks + 1);
}

wingbeat_status wb_generate(const wb_kernel_spec *spec, wb_kernel_code *code) {
    const wb_segment *segment = spec->segment;
    const wb_pass *pass = &spec->route->passes[spec->pass];
    int64_t tile_bytes = 0;
    for (int i = 0; i < (segment->fused ? segment->count : 1); i++)
        tile_bytes = wb_max(tile_bytes, wb_round_up(pass[i].tile.shared_bytes, 16));
    code->ir = (wb_ir){0};
    code->table_count = 0;
    code->signature = (wb_signature){
        .threads = pass->tile.threads,
        .cluster = pass->tile.cluster,
        .blocks_per_processor = segment->blocks_per_processor[spec->pass - segment->first],
        .shared_bytes = (int)tile_bytes + (segment->fused ? WB_BROADCAST_BYTES : 0),
    };
    set_residency(spec, code);

    wb_builder b = {spec, code, &code->ir, .real = pass->fp64 ? WB_F64 : WB_F32};
    (segment->fused ? wb_build_fused : build_single)(&b);
    if (code->ir.failed)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to generate a kernel");
    if (b.out_of_arguments)
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "shape and batch_shape have too many strides");
    wb_ir_sweep(&code->ir);
    return WINGBEAT_OK;
}
