/* A pointwise program as the kernels' primitives, on numbered rooms that each hold one patch. */
#ifndef WB_CPU_BYTECODE_H
#define WB_CPU_BYTECODE_H

#include "cpu/kernels.h"
#include "problem/problem.h"

/* An instruction takes at most a promotion and a primitive, and the result one more promotion. */
#define WB_MAX_CODES (2 * WINGBEAT_MAX_INSTRUCTIONS + 1)

/* The codes that come after the primitives. Their `a` is the number of the operand or scalar. */
enum { WB_CODE_ELEMENT = WB_PRIMITIVES, WB_CODE_OPERAND, WB_CODE_SCALAR, WB_CODE_ZERO };

typedef struct wb_code {
    uint8_t what;
    uint8_t a, b; /* the codes whose values a primitive takes */
    uint8_t room;
    bool real;
    bool by_parts; /* a real primitive that is applied to both parts of complex values */
} wb_code;

/* The last code gives the result. */
typedef struct wb_bytecode {
    int count, rooms;
    wb_code codes[WB_MAX_CODES];
} wb_bytecode;

void wb_compile(const wb_program *program, bool from_real, bool to_real, wb_bytecode *bytecode);

#endif
