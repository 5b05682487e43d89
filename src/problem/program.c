#include "problem/program.h"

unsigned wb_program_reads(const wb_program *program, wingbeat_operation what) {
    unsigned mask = 0;
    for (int i = 0; i < program->count; i++)
        if (program->instructions[i].operation == what)
            mask |= 1U << program->instructions[i].a;
    return mask;
}

static bool is_named(const wb_program *program, int value) {
    int uses = 0;
    for (int i = value + 1; i < program->count; i++) {
        const wb_instruction *user = &program->instructions[i];
        const int arity = wb_arity(user->operation);
        uses += (arity > 0 && user->a == value) + (arity > 1 && user->b == value);
    }
    return uses > 1 && wb_arity(program->instructions[value].operation) > 0;
}

static void print_expression(const wb_program *program, int value, wb_text *text);

static void print_argument(const wb_program *program, int value, wb_text *text) {
    if (is_named(program, value))
        wb_print(text, "t%d", value);
    else
        print_expression(program, value, text);
}

static void print_expression(const wb_program *program, int value, wb_text *text) {
    static const struct {
        const char *before, *between;
    } spellings[] = {
        [WINGBEAT_OP_ELEMENT] = {"x", ""},      [WINGBEAT_OP_OPERAND] = {"o", ""},
        [WINGBEAT_OP_SCALAR] = {"s", ""},       [WINGBEAT_OP_ADD] = {"", " + "},
        [WINGBEAT_OP_SUBTRACT] = {"", " - "},   [WINGBEAT_OP_MULTIPLY] = {"", " * "},
        [WINGBEAT_OP_DIVIDE] = {"", " / "},     [WINGBEAT_OP_COMPLEX] = {"complex", ", "},
        [WINGBEAT_OP_NEGATE] = {"-", ""},       [WINGBEAT_OP_CONJUGATE] = {"conj", ""},
        [WINGBEAT_OP_REAL_PART] = {"real", ""}, [WINGBEAT_OP_IMAGINARY_PART] = {"imag", ""},
        [WINGBEAT_OP_MAGNITUDE] = {"abs", ""},  [WINGBEAT_OP_SQUARED_MAGNITUDE] = {"abs2", ""},
        [WINGBEAT_OP_MASK] = {"mask", ", "},
    };
    const wb_instruction *own = &program->instructions[value];
    const int arity = wb_arity(own->operation);
    wb_print(text, "%s", spellings[own->operation].before);
    if (arity == 0) {
        if (own->operation != WINGBEAT_OP_ELEMENT)
            wb_print(text, "%d", own->a);
        return;
    }
    wb_print(text, "(");
    print_argument(program, own->a, text);
    if (arity == 2) {
        wb_print(text, "%s", spellings[own->operation].between);
        print_argument(program, own->b, text);
    }
    wb_print(text, ")");
}

void wb_program_print(const wb_program *program, wb_text *text) {
    for (int i = 0; i < program->count - 1; i++)
        if (is_named(program, i)) {
            wb_print(text, "t%d = ", i);
            print_expression(program, i, text);
            wb_print(text, "; ");
        }
    print_expression(program, program->count - 1, text);
}
