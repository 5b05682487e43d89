/* The IR as C: node i is the variable vi, and a constant stands where it is used.
 *
 * Nodes keep their order, with one exception. C has no guard but a branch, and a compiler
 * schedules within a branch, not across it. Printed where they stand, guarded loads would each be
 * awaited before the next is issued. So neighbouring guarded accesses are printed side by side,
 * after all that they need, and those with one guard share a branch. */
#include "gpu/print/c.h"

#include "base/arith.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* All the values of a group are in registers at once. */
#define LARGEST_GROUP 16

static const char *const types[] = {
    [WB_BOOL] = "bool", [WB_I32] = "u32", [WB_I64] = "u64", [WB_F32] = "f32",
    [WB_F64] = "f64",   [WB_F16] = "u16", [WB_BF16] = "u16"};

/* A bfloat16 is rounded to nearest even, and a NaN is kept one. */
static const char bfloat_conversions[] =
    "#define F32_OF_BF16(a) F32_OF_BITS((u32)(a) << 16)\n"
    "#define BF16_OF_BITS(a) "
    "(u16)((a & 0x7fffffffU) > 0x7f800000U ? 0x7fffU : (a + 0x7fffU + (a >> 16 & 1)) >> 16)\n"
    "#define BF16_OF_F32(a) BF16_OF_BITS(BITS_OF_F32(a))\n";

typedef struct printer {
    const wb_ir *ir;
    wb_text *text;
    bool *printed;
    int depth; /* of braces */
} printer;

typedef struct word {
    char text[48];
} word;

static word real_literal(wb_type type, double value) {
    word w;
    const double rounded = (type == WB_F32 ? (float)value : value) + 0.0;
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    /* The decimal point of %a would be the locale's. */
    int exponent;
    const int digits = type == WB_F32 ? 24 : 53;
    const double mantissa = ldexp(frexp(fabs(rounded), &exponent), digits);
    if (!isfinite(rounded))
        snprintf(w.text, sizeof w.text, "(%s)F64_OF_BITS((u64)%#" PRIx64 "U)", types[type], bits);
    else
        snprintf(w.text, sizeof w.text, "%s0x%" PRIx64 "p%d%s", rounded < 0 ? "-" : "",
                 (uint64_t)mantissa, exponent - digits, type == WB_F32 ? "F" : "");
    return w;
}

static word operand(const printer *p, wb_value value) {
    const wb_node *node = wb_node_of(p->ir, value);
    const char *sign = value < 0 ? "-" : "";
    word w;
    if (node->op == WB_OP_CONSTANT && node->type >= WB_F32)
        return real_literal(node->type, value < 0 ? -node->real : node->real);
    if (node->op == WB_OP_CONSTANT)
        snprintf(w.text, sizeof w.text, "%s%" PRIu64 "U", node->type == WB_I64 ? "(u64)" : "",
                 (uint64_t)node->integer);
    else if (node->op == WB_OP_SECOND)
        snprintf(w.text, sizeof w.text, "%sv%d.y", sign, node->arguments[0]);
    else
        snprintf(w.text, sizeof w.text, "%sv%d%s", sign, abs(value), node->pair ? ".x" : "");
    return w;
}

#define ARGUMENT(i) operand(p, node->arguments[i]).text

static void indent(const printer *p) { wb_print(p->text, "%*s", 4 * p->depth, ""); }

static void open_branch(printer *p, wb_value condition) {
    indent(p);
    wb_print(p->text, "if (%s) {\n", operand(p, condition).text);
    p->depth++;
}

static void close_branch(printer *p) {
    p->depth--;
    indent(p);
    wb_print(p->text, "}\n");
}

/* ---- Arithmetic ------------------------------------------------------------------------------ */

/* How a pure node is written: @T is its type, @i its integer, and @a to @c are its arguments. */
static const char *pattern_of(const wb_ir *ir, const wb_node *node) {
    static const char *const patterns[WB_OP_LOAD] = {[WB_OP_INPUT] = "(@T)arguments.words[@i]",
                                                     [WB_OP_THREAD] = "THREAD",
                                                     [WB_OP_BLOCK] = "BLOCK",
                                                     [WB_OP_ADD] = "@a + @b",
                                                     [WB_OP_SUB] = "@a - @b",
                                                     [WB_OP_MUL] = "@a * @b",
                                                     [WB_OP_FMA] = "FMA(@T, @a, @b, @c)",
                                                     [WB_OP_DIVIDE] = "@a / @b",
                                                     [WB_OP_SQUARE_ROOT] = "SQUARE_ROOT(@T, @a)",
                                                     [WB_OP_ABSOLUTE] = "ABSOLUTE(@T, @a)",
                                                     [WB_OP_MUL_HIGH] = "MUL_HIGH(@a, @b)",
                                                     [WB_OP_SHIFT] = "@a >> @b",
                                                     [WB_OP_AND] = "@a & @b",
                                                     [WB_OP_OR] = "@a | @b",
                                                     [WB_OP_MIN] = "@a < @b ? @a : @b",
                                                     [WB_OP_LESS] = "@a < @b",
                                                     [WB_OP_EQUAL] = "@a == @b",
                                                     [WB_OP_NOT] = "!@a",
                                                     [WB_OP_SELECT] = "@a ? @b : @c",
                                                     [WB_OP_CONVERT] = "(@T)@a"};
    const wb_type from = wb_type_of(ir, node->arguments[0]);
    if (node->op == WB_OP_INPUT && node->type >= WB_F32)
        return node->type == WB_F32 ? "F32_OF_BITS((u32)arguments.words[@i])"
                                    : "F64_OF_BITS(arguments.words[@i])";
    if (node->op == WB_OP_MUL_HIGH && node->type == WB_I32)
        return "(u32)((u64)@a * @b >> 32)";
    if (node->op == WB_OP_CONVERT && node->type >= WB_F16)
        return node->type == WB_F16 ? "F16_OF_F32(@a)" : "BF16_OF_F32(@a)";
    if (node->op == WB_OP_CONVERT && from >= WB_F16)
        return from == WB_F16 ? "F32_OF_F16(@a)" : "F32_OF_BF16(@a)";
    return patterns[node->op];
}

static void print_pure(const printer *p, int32_t i) {
    const wb_node *node = &p->ir->nodes[i];
    const char *rest = pattern_of(p->ir, node);
    indent(p);
    wb_print(p->text, "const %s v%d = ", types[node->type], i);
    for (const char *at; (at = strchr(rest, '@')); rest = at + 2) {
        wb_print(p->text, "%.*s", (int)(at - rest), rest);
        if (at[1] == 'i')
            wb_print(p->text, "%d", (int)node->integer);
        else
            wb_print(p->text, "%s", at[1] == 'T' ? types[node->type] : ARGUMENT(at[1] - 'a'));
    }
    wb_print(p->text, "%s;\n", rest);
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static word element_type(const wb_node *node) {
    word w;
    snprintf(w.text, sizeof w.text, "%s%s", types[node->type], node->pair ? "x2" : "");
    return w;
}

static bool is_constant_space(wb_space space) {
    return space == WB_SPACE_TABLE || space == WB_SPACE_OPERAND;
}

static void print_place(const printer *p, const wb_node *node) {
    const char *space = node->space == WB_SPACE_SHARED   ? "SHARED"
                        : is_constant_space(node->space) ? "CONSTANT"
                                                         : "GLOBAL";
    wb_print(p->text, "%s(%s, %s", space, element_type(node).text, ARGUMENT(0));
    if (node->integer)
        wb_print(p->text, " %c %" PRId64, node->integer < 0 ? '-' : '+', wb_abs(node->integer));
    wb_print(p->text, ")");
}

/* Leaves its guard, and the declaration of a guarded load, to the caller. */
static void print_access(const printer *p, int32_t i) {
    const wb_node *node = &p->ir->nodes[i];
    indent(p);
    if (node->op == WB_OP_LOAD && !node->arguments[1])
        wb_print(p->text, "const %s ", element_type(node).text);
    if (node->op == WB_OP_LOAD)
        wb_print(p->text, "v%d = ", i);
    print_place(p, node);
    if (node->op == WB_OP_STORE && node->pair)
        wb_print(p->text, " = PAIR(%s, %s, %s)", element_type(node).text, ARGUMENT(2), ARGUMENT(3));
    else if (node->op == WB_OP_STORE)
        wb_print(p->text, " = %s", ARGUMENT(2));
    wb_print(p->text, ";\n");
}

/* Prints guarded accesses whose arguments have been printed. */
static void print_guarded(printer *p, const int32_t *group, int count) {
    const wb_node *nodes = p->ir->nodes;
    for (int k = 0; k < count; k++) {
        const wb_node *node = &nodes[group[k]];
        const word type = element_type(node);
        p->printed[group[k]] = true;
        if (node->op == WB_OP_STORE)
            continue;
        indent(p);
        wb_print(p->text, node->pair ? "%s v%d = PAIR(%s, 0, 0);\n" : "%s v%d = (%s)0;\n",
                 type.text, group[k], type.text);
    }
    for (int k = 0; k < count;) {
        const wb_value guard = nodes[group[k]].arguments[1];
        open_branch(p, guard);
        for (; k < count && nodes[group[k]].arguments[1] == guard; k++)
            print_access(p, group[k]);
        close_branch(p);
    }
}

/* ---- Order ----------------------------------------------------------------------------------- */

static void print_value(printer *p, wb_value value);

static void print_arguments(printer *p, int32_t i) {
    for (int a = 0; a < WB_MAX_NODE_ARGUMENTS; a++)
        print_value(p, p->ir->nodes[i].arguments[a]);
}

/* Prints a pure node or a load, after what it needs, unless that has been done. */
static void print_value(printer *p, wb_value value) {
    const int32_t i = abs(value);
    const wb_node *node = &p->ir->nodes[i];
    if (!i || p->printed[i])
        return;
    p->printed[i] = true;
    print_arguments(p, i);
    if (node->op == WB_OP_LOAD && node->arguments[1])
        print_guarded(p, &i, 1);
    else if (node->op == WB_OP_LOAD)
        print_access(p, i);
    else if (node->op != WB_OP_CONSTANT && node->op != WB_OP_SECOND)
        print_pure(p, i);
}

/* Whether two nodes may change places, of which the first is a load or a store. */
static bool commutes(const wb_node *access, const wb_node *other) {
    if (other->op != WB_OP_LOAD)
        return other->op < WB_OP_OUTPUT;
    return access->op == WB_OP_LOAD || is_constant_space(other->space) ||
           (access->space == WB_SPACE_SHARED) != (other->space == WB_SPACE_SHARED);
}

/* Prints the guarded access `first`, and the like ones that follow with nothing in their way. */
static void print_group(printer *p, int32_t first) {
    const wb_node *nodes = p->ir->nodes, *leader = &nodes[first];
    int32_t group[LARGEST_GROUP] = {first};
    int count = 1, left = 0;
    for (int32_t i = first + 1; i < p->ir->count && count < LARGEST_GROUP; i++) {
        if (!nodes[i].live || p->printed[i])
            continue;
        if (nodes[i].op == leader->op && nodes[i].space == leader->space && nodes[i].arguments[1])
            group[count++] = i;
        else if (!commutes(leader, &nodes[i]))
            break;
    }
    if (leader->op == WB_OP_STORE) /* arithmetic keeps its order, which holds few values at once */
        for (int32_t i = first; i < group[count - 1]; i++)
            if (nodes[i].live && nodes[i].op != WB_OP_STORE)
                print_value(p, i);
    for (int k = 0; k < count; k++)
        print_arguments(p, group[k]);
    for (int k = 0; k < count; k++) /* one load may have been needed for another's address */
        if (!p->printed[group[k]])
            group[left++] = group[k];
    print_guarded(p, group, left);
}

/* ---- Kernels --------------------------------------------------------------------------------- */

static void print_node(printer *p, int32_t i) {
    const wb_node *node = &p->ir->nodes[i];
    if ((node->op == WB_OP_LOAD || node->op == WB_OP_STORE) && node->arguments[1]) {
        print_group(p, i);
    } else if (node->op == WB_OP_STORE) {
        print_access(p, i);
    } else if (node->op == WB_OP_BARRIER) {
        indent(p);
        wb_print(p->text, "BARRIER();\n");
    } else if (node->op == WB_OP_IF) {
        open_branch(p, node->arguments[0]);
    } else if (node->op == WB_OP_END) {
        close_branch(p);
    } else {
        print_value(p, i);
    }
}

static bool is_printable(const wb_ir *ir, const wb_node *node) {
    switch (node->op) {
    case WB_OP_LOAD:
    case WB_OP_STORE: return node->space != WB_SPACE_CLUSTER && node->space != WB_SPACE_EXCHANGE;
    case WB_OP_CONSTANT:
    case WB_OP_SECOND:
    case WB_OP_BARRIER:
    case WB_OP_IF:
    case WB_OP_END: return true;
    default: return node->op < WB_OP_LOAD && pattern_of(ir, node);
    }
}

bool wb_print_c(const wb_ir *ir, const wb_signature *signature, const wb_dialect *dialect,
                wb_text *text) {
    for (int32_t i = 1; i < ir->count; i++)
        if (ir->nodes[i].live && !is_printable(ir, &ir->nodes[i]))
            return false;
    printer p = {ir, text, wb_allocate(ir->count, sizeof(bool)), 1};
    if (!p.printed) {
        text->failed = true;
        return true;
    }
    wb_print(text,
             "%s%stypedef struct {\n    u64 words[%d];\n} argument_list;\n\n"
             "KERNEL(%d, %d) void " WB_KERNEL_NAME "(const argument_list arguments) {\n",
             dialect->prelude, bfloat_conversions, signature->argument_count, signature->threads,
             signature->blocks_per_processor);
    if (signature->shared_bytes)
        wb_print(text, "    TILE(%d);\n", signature->shared_bytes);
    for (int32_t i = 1; i < ir->count; i++)
        if (ir->nodes[i].live && !p.printed[i])
            print_node(&p, i);
    wb_print(text, "}\n");
    free(p.printed);
    return true;
}
