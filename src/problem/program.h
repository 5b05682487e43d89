/* Pointwise programs, checked and typed. wingbeat.h defines their operations. */
#ifndef WB_PROBLEM_PROGRAM_H
#define WB_PROBLEM_PROGRAM_H

#include "base/text.h"

/* What an array holds. */
typedef struct wb_element {
    wingbeat_precision precision;
    int real; /* a truth value, as wide as leaves no padding */
} wb_element;

enum { WB_LOAD_PROGRAM, WB_STORE_PROGRAM, WB_TURN_PROGRAM, WB_PROGRAMS };

typedef struct wb_instruction {
    uint8_t operation; /* a wingbeat_operation */
    uint8_t a, b;      /* 0 if unused */
    bool real;         /* its value is */
} wb_instruction;

/* With a count of 0, the element stays as it is. */
typedef struct wb_program {
    int count;
    wb_instruction instructions[WINGBEAT_MAX_INSTRUCTIONS];
} wb_program;

/* How many earlier values an operation takes. */
static inline int wb_arity(wingbeat_operation operation) {
    return operation <= WINGBEAT_OP_SCALAR ? 0 : operation <= WINGBEAT_OP_MASK ? 2 : 1;
}

/* The operands, or the scalars, that a program reads, as a bit mask. */
unsigned wb_program_reads(const wb_program *program, wingbeat_operation what);

/* As in "abs2((x * o0))", with o for an operand and s for a scalar. A value that is used twice is
 * named first, as in "t2 = (x + s0); (t2 * t2)". */
void wb_program_print(const wb_program *program, wb_text *text);

#endif
