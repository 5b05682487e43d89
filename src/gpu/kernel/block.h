/* How a block finds its tile, in a launch of one pass (kernel.c) or of several (fused.c). */
#ifndef WB_GPU_KERNEL_BLOCK_H
#define WB_GPU_KERNEL_BLOCK_H

#include "gpu/kernel/builder.h"

/* Where a block's chunk starts along each variable, beyond what the host has added. */
typedef wb_value wb_chunk_origins[WB_MAX_VARIABLES];

static inline wb_value wb_long(wb_builder *b, int64_t value) {
    return wb_integer(b->ir, WB_I64, value);
}

/* Takes the next digit, of a radix that is an argument, off *rest. The last digit is all of it. */
wb_value wb_take_digit(wb_builder *b, wb_value *rest, int name, int64_t radix, bool last);

/* Makes the route's pass of this number the current one, with its arrays at their starts. */
void wb_begin_pass(wb_builder *b, int number);

/* Moves an array on by `count` strides. The stride becomes the constant of this name. */
void wb_move_start(wb_builder *b, int array, wb_value count, int name, int64_t stride);

/* Does tile number `tile` of the block's chunk, if `inside` holds and the chunk has that tile. */
void wb_do_tile(wb_builder *b, wb_value tile, const wb_chunk_origins chunk, wb_value inside);

/* The node that prefetches tile number `tile`, if `exists` holds and that tile is whole. */
wb_node wb_prefetch_of(wb_builder *b, wb_value tile, wb_value exists);

/* In fused.c. */
void wb_build_fused(wb_builder *b);

#endif
