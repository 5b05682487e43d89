/* The printer of C, for the compilers that take it with a GPU's extensions. */
#ifndef WB_GPU_PRINT_C_H
#define WB_GPU_PRINT_C_H

#include "base/text.h"
#include "ir/signature.h"

/* A kernel is its dialect's prelude, and then C99 that is the same in every dialect. The prelude
 * defines:
 *
 *     bool, u16, u32, u64, f32, f64   and the pairs u16x2, f32x2 and f64x2, with members x and y
 *     PAIR(T, x, y)                   a pair of type T
 *     KERNEL(threads, blocks)         the words before `void`; `blocks` should fit on a processor
 *     TILE(bytes)                     declares the block's shared memory
 *     THREAD, BLOCK, BARRIER()
 *     GLOBAL(T, address)              the T there, to be read or written
 *     CONSTANT(T, address)            the same, where nothing writes during the launch
 *     SHARED(T, offset)               the same, in the tile
 *     FMA(T, a, b, c), SQUARE_ROOT(T, a), ABSOLUTE(T, a)
 *     MUL_HIGH(a, b)                  the upper half of the product of two u64
 *     F32_OF_BITS(u32), F64_OF_BITS(u64), BITS_OF_F32(f32)
 *     F32_OF_F16(u16), F16_OF_F32(f32) */
typedef struct wb_dialect {
    const char *prelude;
    const char *options[4]; /* that the compiler needs, besides its target */
    int option_count;
} wb_dialect;

/* The tile of HIP and OpenCL has a fixed size. CUDA's is the launch's dynamic shared memory. */
extern const wb_dialect wb_hip_dialect, wb_cuda_dialect, wb_opencl_dialect;

/* Prints a swept IR as the kernel WB_KERNEL_NAME, whose one parameter is a struct of all the
 * arguments. False if the IR has callbacks, clusters, early launches or waits between blocks. */
bool wb_print_c(const wb_ir *ir, const wb_signature *signature, const wb_dialect *dialect,
                wb_text *text);

#endif
