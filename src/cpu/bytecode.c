/* Values are compiled on demand from the result, so what it does not use costs nothing. Rooms are
 * then given out by linear scan (Poletto and Sarkar, 1999), which keeps most programs within two.
 */
#include "cpu/bytecode.h"

#include "base/arith.h"

#include <string.h>

typedef struct compiler {
    const wb_program *program;
    wb_bytecode *bytecode;
    int8_t codes[WINGBEAT_MAX_INSTRUCTIONS]; /* of each instruction, or -1 */
} compiler;

static bool is_real(const compiler *c, int code) { return c->bytecode->codes[code].real; }

static int emit(compiler *c, int what, int a, int b, bool real) {
    c->bytecode->codes[c->bytecode->count] =
        (wb_code){(uint8_t)what, (uint8_t)a, (uint8_t)b, .real = real,
                  .by_parts = !real && what <= WB_NEGATIVE};
    return c->bytecode->count++;
}

static int promoted(compiler *c, int code) {
    return is_real(c, code) ? emit(c, WB_PROMOTED, code, code, false) : code;
}

static int compile_binary(compiler *c, wingbeat_operation operation, int a, int b) {
    static const wb_primitive plain[] = {[WINGBEAT_OP_ADD] = WB_SUM,
                                         [WINGBEAT_OP_SUBTRACT] = WB_DIFFERENCE,
                                         [WINGBEAT_OP_MULTIPLY] = WB_PRODUCT,
                                         [WINGBEAT_OP_DIVIDE] = WB_QUOTIENT,
                                         [WINGBEAT_OP_COMPLEX] = WB_JOINED};
    const bool product = operation == WINGBEAT_OP_MULTIPLY;
    const bool quotient = operation == WINGBEAT_OP_DIVIDE;
    if (operation == WINGBEAT_OP_MASK)
        return emit(c, is_real(c, a) ? WB_MASKED : WB_MIXED_MASKED, a, b, is_real(c, a));
    if (is_real(c, a) && is_real(c, b))
        return emit(c, plain[operation], a, b, operation != WINGBEAT_OP_COMPLEX);
    if (product && is_real(c, a))
        return emit(c, WB_MIXED_PRODUCT, b, a, false);
    if ((product || quotient) && is_real(c, b))
        return emit(c, product ? WB_MIXED_PRODUCT : WB_MIXED_QUOTIENT, a, b, false);
    a = promoted(c, a);
    b = promoted(c, b);
    return emit(c,
                product    ? WB_COMPLEX_PRODUCT
                : quotient ? WB_COMPLEX_QUOTIENT
                           : plain[operation],
                a, b, false);
}

static int compile_unary(compiler *c, wingbeat_operation operation, int a) {
    const bool real = is_real(c, a);
    switch (operation) {
    case WINGBEAT_OP_NEGATE: return emit(c, WB_NEGATIVE, a, a, real);
    case WINGBEAT_OP_CONJUGATE: return real ? a : emit(c, WB_CONJUGATE, a, a, false);
    case WINGBEAT_OP_REAL_PART: return real ? a : emit(c, WB_REAL_PART, a, a, true);
    case WINGBEAT_OP_IMAGINARY_PART:
        return emit(c, real ? WB_CODE_ZERO : WB_IMAGINARY_PART, a, a, true);
    case WINGBEAT_OP_MAGNITUDE: return emit(c, real ? WB_ABSOLUTE : WB_MAGNITUDE, a, a, true);
    default: return emit(c, real ? WB_PRODUCT : WB_SQUARED_MAGNITUDE, a, a, true);
    }
}

static int compile(compiler *c, int i) {
    static const int leaves[] = {WB_CODE_ELEMENT, WB_CODE_OPERAND, WB_CODE_SCALAR};
    const wb_instruction *own = &c->program->instructions[i];
    const int arity = wb_arity(own->operation);
    if (c->codes[i] < 0) {
        const int a = arity > 0 ? compile(c, own->a) : own->a,
                  b = arity > 1 ? compile(c, own->b) : 0;
        c->codes[i] = (int8_t)(arity == 0   ? emit(c, leaves[own->operation], a, 0, own->real)
                               : arity == 1 ? compile_unary(c, own->operation, a)
                                            : compile_binary(c, own->operation, a, b));
    }
    return c->codes[i];
}

/* A value never takes the room of one that it is made from, whose elements may be narrower. */
static void give_rooms(wb_bytecode *bytecode) {
    int last_use[WB_MAX_CODES] = {0}, busy_until[WB_MAX_CODES];
    for (int i = 0; i < bytecode->count; i++)
        if (bytecode->codes[i].what < WB_PRIMITIVES)
            last_use[bytecode->codes[i].a] = last_use[bytecode->codes[i].b] = i;
    for (int i = 0; i < bytecode->count; i++) {
        int room = 0;
        while (room < bytecode->rooms && busy_until[room] >= i)
            room++;
        busy_until[room] = last_use[i];
        bytecode->codes[i].room = (uint8_t)room;
        bytecode->rooms = (int)wb_max(bytecode->rooms, room + 1);
    }
}

void wb_compile(const wb_program *program, bool from_real, bool to_real, wb_bytecode *bytecode) {
    compiler c = {.program = program, .bytecode = bytecode};
    memset(c.codes, -1, sizeof c.codes);
    bytecode->count = bytecode->rooms = 0;
    const int result = program->count ? compile(&c, program->count - 1)
                                      : emit(&c, WB_CODE_ELEMENT, 0, 0, from_real);
    if (!to_real)
        promoted(&c, result);
    give_rooms(bytecode);
}
