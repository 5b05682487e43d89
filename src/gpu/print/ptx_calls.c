/* Callbacks in PTX: as copies of their bodies, or else as calls. */
#include "gpu/print/ptx_printer.h"

#include "base/arith.h"

/* A branch keeps later loads from being issued early, so only this many callbacks are worth one. */
#define SHORTEST_RUN 16

/* The parameters that every callback has, and the node's arguments that they take. */
static const struct {
    const char *name;
    int argument;
} words[] = {{"data", 2}, {"offset", 0}, {"info", 3}, {"shared", 4}};

static const char part_names[] = "xy";

static const wb_ptx_function *function_of(const wb_ptx_printer *p, const wb_node *node) {
    return &p->callbacks->functions[node->op == WB_OP_CALL_STORE];
}

void wb_find_callbacks(const wb_ir *ir, const char *const symbols[WB_CALLBACKS],
                       wb_ptx_callbacks *callbacks) {
    *callbacks = (wb_ptx_callbacks){0};
    for (int32_t i = 1; i < ir->count; i++) {
        const wb_node *node = &ir->nodes[i];
        if (!node->live || !wb_is_callback(node))
            continue;
        const bool stores = node->op == WB_OP_CALL_STORE;
        wb_ptx_function *f = &callbacks->functions[stores];
        *f = (wb_ptx_function){symbols[stores], stores, wb_bytes_of(node->type),
                               .parts = 1 + node->pair};
        wb_assume_convention(f, WB_AS_CPP);
    }
}

/* ---- Calls ----------------------------------------------------------------------------------- */

static void print_variable(wb_text *text, wb_ptx_variable v, const char *name) {
    if (v.alignment)
        wb_print(text, ".param .align %d .b8 $%s[%d]", v.alignment, name, v.bytes);
    else
        wb_print(text, ".param .b%d $%s", 8 * v.bytes, name);
}

static void print_parameters(wb_text *text, const wb_ptx_function *f, const char *separator) {
    for (int k = 0; k < WB_COUNT(words); k++) {
        for (int part = 0; k == 2 && f->stores && part <= f->split; part++) {
            wb_print(text, "%s", separator);
            print_variable(text, f->element, (char[]){part_names[part], '\0'});
        }
        wb_print(text, "%s.param .b64 $%s", k ? separator : "", words[k].name);
    }
}

void wb_ptx_declare_callbacks(const wb_ptx_printer *p) {
    for (int side = 0; side < WB_CALLBACKS; side++) {
        const wb_ptx_function *f = &p->callbacks->functions[side];
        if (!f->symbol)
            continue;
        wb_print(p->text, ".extern .func ");
        if (f->result.bytes) {
            wb_print(p->text, "(");
            print_variable(p->text, f->result, "result");
            wb_print(p->text, ") ");
        }
        wb_print(p->text, "%s(", f->symbol);
        print_parameters(p->text, f, ", ");
        wb_print(p->text, ");\n");
    }
}

static void print_call(const wb_ptx_printer *p, const wb_node *node, const wb_ptx_word parts[2]) {
    const wb_ptx_function *f = function_of(p, node);
    const int bits = 8 * f->real_bytes;
    wb_text *text = p->text;
    print_parameters(text, f, ";\n");
    if (f->result.bytes) {
        wb_print(text, ";\n");
        print_variable(text, f->result, "result");
    }
    wb_print(text, ";\n");
    for (int k = 0; k < WB_COUNT(words); k++)
        wb_print(text, "st.param.b64 [$%s], %s;\n", words[k].name,
                 wb_ptx_operand(p, node->arguments[words[k].argument]).text);
    for (int k = 0; f->stores && k < f->parts; k++)
        wb_print(text, "st.param.b%d [$%c+%d], %s;\n", bits, part_names[f->split ? k : 0],
                 f->split ? 0 : k * f->real_bytes, parts[k].text);
    const char *elements = !f->stores ? "" : f->split ? "$x, $y, " : "$x, ";
    wb_print(text, "call %s%s, ($data, $offset, %s$info, $shared);\n",
             f->result.bytes ? "($result), " : "", f->symbol, elements);
    for (int k = 0; !f->stores && k < f->parts; k++)
        wb_print(text, "ld.param.b%d %s, [$result+%d];\n", bits, parts[k].text, k * f->real_bytes);
}

/* ---- Copies ---------------------------------------------------------------------------------- */

static void print_copy(const wb_ptx_printer *p, const wb_node *node, const wb_ptx_word parts[2]) {
    const wb_ptx_function *f = function_of(p, node);
    const int bits = 8 * f->real_bytes;
    wb_text *text = p->text;
    wb_print(text, ".reg .b64 %%data, %%offset, %%info, %%shared;\n.reg .b%d %%x, %%y;\n", bits);
    for (int k = 0; k < WB_COUNT(words); k++)
        wb_print(text, "mov.b64 %%%s, %s;\n", words[k].name,
                 wb_ptx_operand(p, node->arguments[words[k].argument]).text);
    for (int k = 0; f->stores && k < f->parts; k++)
        wb_print(text, "mov.b%d %%%c, %s;\n", bits, part_names[k], parts[k].text);
    wb_print(text, "%s\n$done:\n", f->body.data);
    for (int k = 0; !f->stores && k < f->parts; k++)
        wb_print(text, "mov.b%d %s, %%%c;\n", bits, parts[k].text, part_names[k]);
}

/* What is known of a callback's guard where it is printed. */
typedef enum guard_state { UNKNOWN, HOLDS, FAILS } guard_state;

static void print_callback(const wb_ptx_printer *p, int32_t i, guard_state state) {
    const wb_node *node = &p->ir->nodes[i];
    wb_ptx_word parts[2];
    if (node->op == WB_OP_CALL_LOAD)
        wb_ptx_results(p, i, parts);
    for (int k = 0; node->op == WB_OP_CALL_STORE && k <= node->pair; k++)
        parts[k] = wb_ptx_operand(p, node->arguments[5 + k]);
    const bool guarded = state == UNKNOWN && node->arguments[1];
    if (guarded)
        wb_print(p->text, "@!%s bra $past%d;\n", wb_ptx_operand(p, node->arguments[1]).text, i);
    if (state != FAILS) {
        wb_print(p->text, "{\n");
        (function_of(p, node)->body.data ? print_copy : print_call)(p, node, parts);
        wb_print(p->text, "}\n");
    }
    if (guarded)
        wb_print(p->text, "$past%d:\n", i);
}

/* ---- Runs of copies under one guard ---------------------------------------------------------- */

/* The last of the like callbacks that follow `first` with only arithmetic, loads and stores between
 * them, if they are enough. Otherwise `first`. */
static int32_t end_of_run(const wb_ptx_printer *p, int32_t first) {
    const wb_node *nodes = p->ir->nodes, *leader = &nodes[first];
    if (!leader->arguments[1] || !function_of(p, leader)->body.data)
        return first;
    int32_t last = first, count = 1;
    for (int32_t i = first + 1; i < p->ir->count; i++) {
        if (!nodes[i].live)
            continue;
        if (nodes[i].op == leader->op && nodes[i].arguments[1] == leader->arguments[1]) {
            last = i;
            count++;
        } else if (wb_is_callback(&nodes[i]) || nodes[i].op > WB_OP_STORE) {
            break;
        }
    }
    return count >= SHORTEST_RUN ? last : first;
}

static void print_range(const wb_ptx_printer *p, int32_t first, int32_t last, guard_state state) {
    for (int32_t i = first; i <= last; i++) {
        if (!p->ir->nodes[i].live)
            continue;
        if (wb_is_callback(&p->ir->nodes[i]))
            print_callback(p, i, state);
        wb_ptx_print_node(p, i);
    }
}

/* Given a guard at each copy, ptxas predicates every instruction. Idle warps then issue them all,
 * and what the copies have in common, such as a load from `info`, is done again in each. So a run
 * stands twice behind one branch: with its callbacks, and without them. */
int32_t wb_ptx_print_callbacks(const wb_ptx_printer *p, int32_t first) {
    const int32_t last = end_of_run(p, first);
    if (last == first) {
        print_range(p, first, last, UNKNOWN);
        return last;
    }
    wb_print(p->text, "@!%s bra $idle%d;\n",
             wb_ptx_operand(p, p->ir->nodes[first].arguments[1]).text, first);
    print_range(p, first, last, HOLDS);
    wb_print(p->text, "bra $past%d;\n$idle%d:\n", last, first);
    print_range(p, first, last, FAILS);
    wb_print(p->text, "$past%d:\n", last);
    return last;
}
