/* The IR as bytecode, for one kernel that can stand in for any other.
 *
 * Compiling a kernel takes thousands of times as long as running it, and interpreting it some tens
 * of times. Rounding is explicit in the IR, so both give the same bits, but for those of a NaN.
 *
 * Each thread has a file of 32-bit registers in local memory, where a 64-bit value takes an aligned
 * pair. An instruction reads up to three of them as x, y and z, extended with zeros, and keeps the
 * lower half of its result or all of it. So one opcode serves every type of integer.
 *
 * The lanes of a warp never part ways, since each would then decode another instruction. Those that
 * a WB_CODE_IF turns off go on computing, and only leave memory alone. */
#ifndef WB_GPU_INTERPRETER_BYTECODE_H
#define WB_GPU_INTERPRETER_BYTECODE_H

#include "ir/signature.h"

/* Within the 1 KiB of stack that NVIDIA's driver reserves for each thread that a GPU can hold. A
 * kernel that needs more makes it reserve more, and keep that. */
#define WB_BYTECODE_REGISTERS 252

/* The interpreter takes the kernel's arguments, and in this last place the bytecode's address. */
#define WB_BYTECODE_ARGUMENT 255

/* The shapes of an access. */
enum { WB_ONE_16, WB_ONE_32, WB_ONE_64, WB_TWO_16, WB_TWO_32, WB_TWO_64, WB_SHAPES };

typedef enum wb_opcode {
    /* x y + z. Sums and products are this too: x 1 + z and x y - 0 round just as they do. */
    WB_CODE_FMA_32,
    WB_CODE_FMA_64,

    WB_CODE_MOVE, /* y */
    WB_CODE_ADD,
    WB_CODE_SUB,
    WB_CODE_MUL,
    WB_CODE_MUL_HIGH, /* of 32-bit integers */
    WB_CODE_SHIFT,
    WB_CODE_AND,
    WB_CODE_OR,
    WB_CODE_XOR,
    WB_CODE_MIN,
    WB_CODE_LESS,
    WB_CODE_EQUAL,
    WB_CODE_SELECT, /* x ? y : z */

    WB_CODE_LESS_32, /* these take reals */
    WB_CODE_LESS_64,
    WB_CODE_DIVIDE_32,
    WB_CODE_DIVIDE_64,
    WB_CODE_ROOT_32,
    WB_CODE_ROOT_64,
    WB_CODE_FROM_F64, /* and these convert from or to fp32 */
    WB_CODE_FROM_F16,
    WB_CODE_TO_F64,
    WB_CODE_TO_F16,
    WB_CODE_TO_BF16,

    WB_CODE_ARGUMENT, /* the one at byte y */
    WB_CODE_THREAD,
    WB_CODE_BLOCK,
    WB_CODE_CLUSTERED_BLOCK, /* in clusters of y */
    WB_CODE_BARRIER,
    WB_CODE_ARRIVE,
    WB_CODE_DEPART,
    WB_CODE_IF, /* unless some lane has x, goes y bytes past the next instruction, to its END */
    WB_CODE_END,
    WB_CODE_EXIT,

    /* The rest touch memory at x, and may have a guard. An access adds the immediate, of which a
     * cluster's has the block's rank in the upper half. */
    WB_CODE_LOAD, /* plus its shape; a second value goes to register z */
    WB_CODE_STORE = WB_CODE_LOAD + WB_SHAPES, /* y, and z */
    WB_CODE_INCREMENT = WB_CODE_STORE + WB_SHAPES,
    WB_CODE_SIGNAL,
    WB_CODE_AWAIT, /* the count y */
    WB_OPCODES
} wb_opcode;

/* An operand that is neither narrow nor wide is not read: y is then the immediate, and x and z are
 * 0. */
enum {
    WB_X_NARROW = 1 << 0,
    WB_X_WIDE = 1 << 1,
    WB_Y_NARROW = 1 << 2,
    WB_Y_WIDE = 1 << 3,
    WB_Z_NARROW = 1 << 4,
    WB_Z_WIDE = 1 << 5,
    WB_RESULT_WIDE = 1 << 6,
    WB_GUARDED = 1 << 7,
    WB_IN_SHARED = 1 << 8,
    WB_IN_CLUSTER = 1 << 9,
    WB_MINUS_Z = 1 << 14, /* these two are for WB_CODE_FMA_32 and 64 */
    WB_MINUS_X = 1 << 15
};

/* One instruction. */
typedef struct wb_code {
    uint8_t opcode, guard;
    uint16_t flags;
    uint8_t operands[3], result; /* registers, like the guard */
    uint64_t immediate;
} wb_code;

/* That of any number of kernels, one after another. Starts as {0}, and its owner frees the list. */
typedef struct wb_bytecode {
    wb_code *list;
    int64_t count, capacity;
    bool failed; /* some kernel was refused for want of memory */
} wb_bytecode;

/* Appends a swept kernel, with only such opcodes as have their bit in `opcodes`. Returns null, or
 * else why it cannot be interpreted, and then leaves the count as it was. */
const char *wb_encode(const wb_ir *ir, const wb_signature *signature, uint64_t opcodes,
                      wb_bytecode *bytecode);

#endif
