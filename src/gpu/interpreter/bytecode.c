/* From the IR to bytecode, in one scan: a value takes the lowest free register, and gives it back
 * at its last use. The IR only jumps forward, so that is all that allocation takes. */
#include "gpu/interpreter/bytecode.h"

#include "base/arith.h"
#include "gpu/interpreter/order.h"
#include "gpu/interpreter/shapes.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define MOST_FOR_A_NODE 5 /* instructions: one for each operand and the guard, and its own */
#define EVEN_BITS UINT64_C(0x5555555555555555)

_Static_assert(sizeof(wb_code) == 16 && WB_OPCODES <= 64, "as the interpreter reads them");

static const char crowded[] = "too many values at once", no_room[] = "no room on the host";

typedef struct value_state {
    int32_t last_use;
    int32_t link; /* a load's WB_OP_SECOND, or a WB_OP_IF's instruction */
    uint8_t home; /* its register */
} value_state;

typedef struct encoder {
    const wb_ir *ir;
    const wb_signature *signature;
    uint64_t opcodes;
    value_state *values;
    wb_code *list;
    int32_t count, at;              /* of instructions, and the node in hand */
    uint64_t taken[4], borrowed[4]; /* registers, and those among them that die with this node */
    const char *refusal;
} encoder;

static void require(encoder *e, bool condition) {
    if (!condition && !e->refusal)
        e->refusal = "an operation that the interpreter lacks";
}

static bool is_wide(wb_type type) { return type == WB_I64 || type == WB_F64; }
static bool is_real(wb_type type) { return type == WB_F32 || type == WB_F64; }
static uint64_t sign_bit(wb_type type) { return (uint64_t)1 << (type == WB_F64 ? 63 : 31); }

static bool is_constant(const encoder *e, wb_value value) {
    return wb_node_of(e->ir, value)->op == WB_OP_CONSTANT;
}

/* As in the printers, the negation of the constant 0 is +0. */
static uint64_t real_bits(wb_type type, double value) {
    const double wide = value + 0.0;
    const float narrow = (float)value + 0.0F;
    uint64_t wide_bits;
    uint32_t narrow_bits;
    memcpy(&wide_bits, &wide, sizeof wide);
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    return type == WB_F64 ? wide_bits : narrow_bits;
}

static uint64_t constant_bits(const encoder *e, wb_value value) {
    const wb_node *node = wb_node_of(e->ir, value);
    return is_real(node->type) ? real_bits(node->type, value < 0 ? -node->real : node->real)
                               : (uint64_t)node->integer;
}

/* ---- Registers ------------------------------------------------------------------------------- */

static void mark(uint64_t *set, int home, wb_type type) {
    set[home / 64] |= (uint64_t)(is_wide(type) ? 3 : 1) << home % 64;
}

static uint8_t take_register(encoder *e, wb_type type) {
    for (int word = 0; word < WB_COUNT(e->taken); word++) {
        const uint64_t vacant = ~e->taken[word];
        const uint64_t fits = is_wide(type) ? vacant & vacant >> 1 & EVEN_BITS : vacant;
        const int home = fits ? 64 * word + __builtin_ctzll(fits) : WB_BYTECODE_REGISTERS;
        if (home < WB_BYTECODE_REGISTERS) {
            mark(e->taken, home, type);
            return (uint8_t)home;
        }
    }
    e->refusal = crowded;
    return 0;
}

static uint8_t borrow_register(encoder *e, wb_type type) {
    const uint8_t home = take_register(e, type);
    mark(e->borrowed, home, type);
    return home;
}

static void give_back(encoder *e) {
    for (int word = 0; word < WB_COUNT(e->taken); word++) {
        e->taken[word] &= ~e->borrowed[word];
        e->borrowed[word] = 0;
    }
}

/* ---- Instructions ---------------------------------------------------------------------------- */

enum { X_OPERAND, Y_OPERAND, Z_OPERAND };

static void emit(encoder *e, wb_code in) {
    require(e, e->opcodes >> in.opcode & 1);
    e->list[e->count++] = in;
}

static void name_register(wb_code *in, int operand, uint8_t home, wb_type type) {
    in->operands[operand] = home;
    in->flags |= (is_wide(type) ? WB_X_WIDE : WB_X_NARROW) << 2 * operand;
}

/* A constant or a negation is put in a register of its own. */
static uint8_t register_of(encoder *e, wb_value value) {
    const wb_type type = wb_type_of(e->ir, value);
    const value_state *state = &e->values[abs(value)];
    require(e, value > 0 || (value < 0 && is_real(type)));
    wb_code in = {WB_CODE_MOVE, .flags = is_wide(type) ? WB_RESULT_WIDE : 0};
    if (is_constant(e, value)) {
        in.immediate = constant_bits(e, value);
    } else {
        if (state->last_use == e->at)
            mark(e->borrowed, state->home, type);
        if (value > 0)
            return state->home;
        in.opcode = WB_CODE_XOR;
        in.immediate = sign_bit(type);
        name_register(&in, X_OPERAND, state->home, type);
    }
    in.result = borrow_register(e, type);
    emit(e, in);
    return in.result;
}

static void read_register(encoder *e, wb_code *in, int operand, wb_value value) {
    name_register(in, operand, register_of(e, value), wb_type_of(e->ir, value));
}

static void read_y(encoder *e, wb_code *in, wb_value value) {
    if (is_constant(e, value))
        in->immediate = constant_bits(e, value);
    else
        read_register(e, in, Y_OPERAND, value);
}

/* One that nothing uses is free again after the next instruction. */
static uint8_t home_for(encoder *e, int32_t number, wb_type type) {
    value_state *state = &e->values[number];
    return state->home = state->last_use ? take_register(e, type) : borrow_register(e, type);
}

/* Operands are read first, so results may take their registers. */
static void emit_with_result(encoder *e, const wb_node *node, wb_code in) {
    give_back(e);
    in.flags |= is_wide(node->type) ? WB_RESULT_WIDE : 0;
    in.result = home_for(e, e->at, node->type);
    if (node->pair)
        in.operands[Z_OPERAND] = home_for(e, e->values[e->at].link, node->type);
    emit(e, in);
}

/* ---- Arithmetic ------------------------------------------------------------------------------ */

/* No y stands for 1, and no z for -0. */
static wb_code multiply_add(encoder *e, wb_type type, wb_value x, wb_value y, wb_value z) {
    wb_code in = {type == WB_F64 ? WB_CODE_FMA_64 : WB_CODE_FMA_32,
                  .immediate = real_bits(type, 1)};
    const wb_value signed_values[] = {x, y, z};
    for (int i = X_OPERAND; i <= Z_OPERAND; i++) {
        wb_value value = signed_values[i];
        if (value < 0 && !is_constant(e, value)) {
            in.flags ^= i == Z_OPERAND ? WB_MINUS_Z : WB_MINUS_X;
            value = -value;
        }
        if (i == Y_OPERAND && value)
            read_y(e, &in, value);
        else if (i == Z_OPERAND && !value)
            in.flags |= WB_MINUS_Z;
        else if (value && !(i == Z_OPERAND && is_constant(e, value) && !constant_bits(e, value)))
            read_register(e, &in, i, value);
    }
    return in;
}

static wb_code binary(encoder *e, wb_opcode opcode, wb_value x, wb_value y) {
    wb_code in = {.opcode = (uint8_t)opcode};
    read_register(e, &in, X_OPERAND, x);
    read_y(e, &in, y);
    return in;
}

static wb_code symmetric(encoder *e, wb_opcode opcode, wb_value x, wb_value y) {
    return is_constant(e, x) ? binary(e, opcode, y, x) : binary(e, opcode, x, y);
}

static wb_code unary(encoder *e, wb_opcode opcode, wb_value x, uint64_t immediate) {
    wb_code in = {(uint8_t)opcode, .immediate = immediate};
    read_register(e, &in, X_OPERAND, x);
    return in;
}

static wb_code conversion(encoder *e, wb_type to, wb_value x) {
    const wb_type from = wb_type_of(e->ir, x);
    if (from == WB_I32 || from == WB_I64) {
        require(e, to == WB_I32 || to == WB_I64);
        return unary(e, WB_CODE_OR, x, 0);
    }
    if (to == WB_F32 && from == WB_BF16)
        return unary(e, WB_CODE_MUL, x, 1 << 16);
    if (to == WB_F32 && (from == WB_F64 || from == WB_F16))
        return unary(e, from == WB_F64 ? WB_CODE_FROM_F64 : WB_CODE_FROM_F16, x, 0);
    require(e, from == WB_F32 && (to == WB_F64 || to == WB_F16 || to == WB_BF16));
    return unary(e,
                 to == WB_F64   ? WB_CODE_TO_F64
                 : to == WB_F16 ? WB_CODE_TO_F16
                                : WB_CODE_TO_BF16,
                 x, 0);
}

static wb_code of_reals(encoder *e, const wb_node *node, wb_type type) {
    const wb_value a = node->arguments[0], b = node->arguments[1];
    const int wide = type == WB_F64;
    switch (node->op) {
    case WB_OP_ADD: return multiply_add(e, type, a, 0, b);
    case WB_OP_MUL:
    case WB_OP_FMA: return multiply_add(e, type, a, b, node->arguments[2]);
    case WB_OP_DIVIDE: return binary(e, WB_CODE_DIVIDE_32 + wide, a, b);
    case WB_OP_SQUARE_ROOT: return unary(e, WB_CODE_ROOT_32 + wide, a, 0);
    case WB_OP_ABSOLUTE: return unary(e, WB_CODE_AND, a, sign_bit(type) - 1);
    default: require(e, node->op == WB_OP_LESS); return binary(e, WB_CODE_LESS_32 + wide, a, b);
    }
}

static wb_code of_integers(encoder *e, const wb_node *node, wb_type type) {
    const wb_value a = node->arguments[0], b = node->arguments[1];
    require(e, type <= WB_I64 && (node->op != WB_OP_MUL_HIGH || type == WB_I32));
    switch (node->op) {
    case WB_OP_ADD: return symmetric(e, WB_CODE_ADD, a, b);
    case WB_OP_SUB: return binary(e, WB_CODE_SUB, a, b);
    case WB_OP_MUL: return symmetric(e, WB_CODE_MUL, a, b);
    case WB_OP_MUL_HIGH: return symmetric(e, WB_CODE_MUL_HIGH, a, b);
    case WB_OP_SHIFT: return binary(e, WB_CODE_SHIFT, a, b);
    case WB_OP_AND: return symmetric(e, WB_CODE_AND, a, b);
    case WB_OP_OR: return symmetric(e, WB_CODE_OR, a, b);
    case WB_OP_MIN: return symmetric(e, WB_CODE_MIN, a, b);
    case WB_OP_LESS: return binary(e, WB_CODE_LESS, a, b);
    case WB_OP_EQUAL: return symmetric(e, WB_CODE_EQUAL, a, b);
    default: require(e, node->op == WB_OP_NOT && type == WB_BOOL);
    }
    return unary(e, WB_CODE_EQUAL, a, 0);
}

static wb_code computation(encoder *e, const wb_node *node) {
    const wb_value *arguments = node->arguments;
    const wb_type type = wb_type_of(e->ir, arguments[0]);
    const int cluster = e->signature->cluster;
    wb_code in;
    switch (node->op) {
    case WB_OP_INPUT: return (wb_code){WB_CODE_ARGUMENT, .immediate = 8 * (uint64_t)node->integer};
    case WB_OP_THREAD: return (wb_code){.opcode = WB_CODE_THREAD};
    case WB_OP_BLOCK:
        return (wb_code){cluster > 1 ? WB_CODE_CLUSTERED_BLOCK : WB_CODE_BLOCK,
                         .immediate = (uint64_t)cluster};
    case WB_OP_CONVERT: return conversion(e, node->type, arguments[0]);
    case WB_OP_SELECT:
        in = binary(e, WB_CODE_SELECT, arguments[0], arguments[1]);
        read_register(e, &in, Z_OPERAND, arguments[2]);
        return in;
    default: return (is_real(type) ? of_reals : of_integers)(e, node, type);
    }
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static wb_code guarded(encoder *e, const wb_node *node, int opcode) {
    wb_code in = unary(e, opcode, node->arguments[0], 0);
    if (node->arguments[1]) {
        in.flags |= WB_GUARDED;
        in.guard = register_of(e, node->arguments[1]);
    }
    return in;
}

static wb_code access(encoder *e, const wb_node *node, wb_opcode first) {
    const int shape = is_wide(node->type)    ? WB_ONE_64
                      : node->type >= WB_F16 ? WB_ONE_16
                                             : WB_ONE_32;
    wb_code in = guarded(e, node, (int)first + shape + (node->pair ? WB_TWO_16 : 0));
    const wb_value rank = node->arguments[4];
    in.immediate = (uint64_t)node->integer;
    require(e, node->type != WB_BOOL && (node->space == WB_SPACE_CLUSTER) == (rank != 0));
    switch (node->space) {
    case WB_SPACE_GLOBAL:
    case WB_SPACE_STREAM:
    case WB_SPACE_EXCHANGE:
    case WB_SPACE_OPERAND:
    case WB_SPACE_TABLE: break;
    case WB_SPACE_SHARED: in.flags |= WB_IN_SHARED; break;
    default:
        require(e, node->space == WB_SPACE_CLUSTER && is_constant(e, rank));
        in.flags |= WB_IN_CLUSTER;
        in.immediate = constant_bits(e, rank) << 32 | (uint32_t)node->integer;
    }
    return in;
}

static void encode_store(encoder *e, const wb_node *node) {
    wb_code in = access(e, node, WB_CODE_STORE);
    read_register(e, &in, Y_OPERAND, node->arguments[2]);
    if (node->pair)
        read_register(e, &in, Z_OPERAND, node->arguments[3]);
    require(e, node->pair || !node->arguments[3]);
    emit(e, in);
}

/* ---- Nodes ----------------------------------------------------------------------------------- */

/* Checks each node's shape, and finds each value's last use. Returns how many nodes are live. */
static int64_t survey(encoder *e) {
    int64_t live = 0;
    for (int32_t i = 1; i < e->ir->count; i++) {
        const wb_node *node = &e->ir->nodes[i];
        if (!node->live)
            continue;
        live++;
        require(e, wb_can_encode(node));
        const bool reads = node->op != WB_OP_SECOND && node->op != WB_OP_LET_NEXT_START &&
                           node->op != WB_OP_PREFETCH;
        for (int a = 0; reads && a < WB_MAX_NODE_ARGUMENTS; a++)
            if (node->arguments[a])
                e->values[abs(node->arguments[a])].last_use = i;
        if (node->op == WB_OP_SECOND) {
            value_state *load = &e->values[abs(node->arguments[0])];
            require(e, node->arguments[0] > 0 && wb_node_of(e->ir, node->arguments[0])->pair &&
                           !load->link);
            load->link = i;
        }
    }
    return live;
}

static void encode_node(encoder *e, const wb_node *node) {
    wb_code in;
    switch (node->op) {
    case WB_OP_CONSTANT:
    case WB_OP_SECOND:
    case WB_OP_PREFETCH:
    case WB_OP_LET_NEXT_START: /* the interpreter neither starts early, nor lets others */
    case WB_OP_AWAIT_PREVIOUS: break;
    case WB_OP_LOAD: emit_with_result(e, node, access(e, node, WB_CODE_LOAD)); break;
    case WB_OP_STORE: encode_store(e, node); break;
    case WB_OP_BARRIER: emit(e, (wb_code){.opcode = WB_CODE_BARRIER}); break;
    case WB_OP_ARRIVE: emit(e, (wb_code){.opcode = WB_CODE_ARRIVE}); break;
    case WB_OP_DEPART: emit(e, (wb_code){.opcode = WB_CODE_DEPART}); break;
    case WB_OP_INCREMENT: emit_with_result(e, node, guarded(e, node, WB_CODE_INCREMENT)); break;
    case WB_OP_SIGNAL: emit(e, guarded(e, node, WB_CODE_SIGNAL)); break;
    case WB_OP_AWAIT:
        in = guarded(e, node, WB_CODE_AWAIT);
        read_y(e, &in, node->arguments[2]);
        emit(e, in);
        break;
    case WB_OP_IF:
        emit(e, unary(e, WB_CODE_IF, node->arguments[0], 0));
        e->values[e->at].link = e->count;
        break;
    case WB_OP_END: {
        const int32_t inside = e->values[node->integer].link;
        e->list[inside - 1].immediate = (uint64_t)(e->count - inside) * sizeof in;
        emit(e, (wb_code){.opcode = WB_CODE_END});
        break;
    }
    default: emit_with_result(e, node, computation(e, node));
    }
    give_back(e);
}

static bool reserve(wb_bytecode *bytecode, int64_t more) {
    if (bytecode->count + more <= bytecode->capacity)
        return true;
    wb_code *list = wb_reallocate(bytecode->list, bytecode->count + more, sizeof *list);
    if (!list)
        return false;
    bytecode->list = list;
    bytecode->capacity = bytecode->count + more;
    return true;
}

static const char *encode(const wb_ir *ir, const wb_signature *signature, uint64_t opcodes,
                          wb_bytecode *bytecode) {
    encoder e = {ir, signature, opcodes, .values = wb_allocate(ir->count, sizeof *e.values)};
    if (!e.values || !reserve(bytecode, MOST_FOR_A_NODE * survey(&e) + 2)) {
        free(e.values);
        return no_room;
    }
    e.list = bytecode->list + bytecode->count;
    for (e.at = 1; e.at < ir->count && !e.refusal; e.at++)
        if (ir->nodes[e.at].live)
            encode_node(&e, &ir->nodes[e.at]);
    for (int i = 0; i < 2; i++) /* the second is only fetched */
        emit(&e, (wb_code){.opcode = WB_CODE_EXIT});
    bytecode->count += e.refusal ? 0 : e.count;
    free(e.values);
    return e.refusal;
}

const char *wb_encode(const wb_ir *ir, const wb_signature *signature, uint64_t opcodes,
                      wb_bytecode *bytecode) {
    if (signature->argument_count > WB_BYTECODE_ARGUMENT)
        return "too many arguments";
    const char *refusal = encode(ir, signature, opcodes, bytecode);
    if (refusal == crowded) {
        wb_ir copy;
        refusal =
            wb_order_by_need(ir, &copy) ? encode(&copy, signature, opcodes, bytecode) : no_room;
        wb_ir_free(&copy);
    }
    bytecode->failed = bytecode->failed || refusal == no_room;
    return refusal;
}
