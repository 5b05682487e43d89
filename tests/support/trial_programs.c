/* Random types and programs. They are well conditioned by construction: no divisor comes near 0,
 * and no value is more than quadratic in the element, so nothing overflows a float. */
#include "support/trial.h"

#define MOST_DEGREE 2
#define POSITIVE_SCALAR 0
/* What one more choice, and the program's ending, may take. */
#define RESERVE 14

typedef struct fact {
    bool real;
    int degree;
} fact;

typedef struct draft {
    rng *rng;
    trial *trial;
    trial_program *program;
    int first_operand, most_operands;
    fact facts[WINGBEAT_MAX_INSTRUCTIONS];
} draft;

static int emit_leaf(draft *d, wingbeat_operation operation, int a, bool real) {
    d->program->instructions[d->program->count] = (wingbeat_instruction){operation, a, 0};
    d->facts[d->program->count] = (fact){real, operation == WINGBEAT_OP_ELEMENT};
    return d->program->count++;
}

static int emit(draft *d, wingbeat_operation operation, int a, int b) {
    const bool unary = operation_arity(operation) == 1;
    const fact x = d->facts[a], y = d->facts[unary ? a : b];
    const bool product =
        operation == WINGBEAT_OP_MULTIPLY || operation == WINGBEAT_OP_SQUARED_MAGNITUDE;
    const bool real = operation >= WINGBEAT_OP_REAL_PART ||
                      (x.real && y.real && operation != WINGBEAT_OP_COMPLEX);
    d->program->instructions[d->program->count] =
        (wingbeat_instruction){operation, a, unary ? 0 : b};
    d->facts[d->program->count] = (fact){real, product               ? x.degree + y.degree
                                               : x.degree > y.degree ? x.degree
                                                                     : y.degree};
    return d->program->count++;
}

static wingbeat_type random_type(rng *r, const trial *t, int parts) {
    return type_of(parts, rng_one_in(r, 2) ? (wingbeat_precision)rng_range(r, 0, WINGBEAT_BF16)
                                           : trial_arithmetic(t));
}

/* An operand, or else a scalar. Neither is near 0 if it is to be a divisor. */
static int emit_parameter(draft *d, bool divisor) {
    trial *t = d->trial;
    rng *r = d->rng;
    int number = t->operand_count;
    if (number > d->first_operand && (number == d->most_operands || rng_one_in(r, 6)))
        number = (int)rng_range(r, d->first_operand, number - 1);
    if (number == d->most_operands || rng_one_in(r, 4)) {
        const int any = (int)rng_range(r, 0, rng_one_in(r, 8) ? WINGBEAT_MAX_SCALARS - 1 : 2);
        const int scalar = divisor ? POSITIVE_SCALAR : any;
        if (scalar != POSITIVE_SCALAR)
            t->scalars[scalar] = (double)rng_range(r, -6, 6) / 4;
        return emit_leaf(d, WINGBEAT_OP_SCALAR, scalar, true);
    }
    if (number == t->operand_count)
        t->operands[t->operand_count++].type =
            rng_one_in(r, 6) ? WINGBEAT_TYPE_DEFAULT : random_type(r, t, (int)rng_range(r, 1, 2));
    return emit_leaf(d, WINGBEAT_OP_OPERAND, number,
                     type_parts(trial_operand_type(t, number)) == 1);
}

static int any_value(draft *d) {
    return rng_one_in(d->rng, 2) ? emit_parameter(d, false)
                                 : (int)rng_range(d->rng, 0, d->program->count - 1);
}

static int made_real(draft *d, int value) {
    if (d->facts[value].real)
        return value;
    const bool may_square = 2 * d->facts[value].degree <= MOST_DEGREE;
    return emit(d, rng_range(d->rng, WINGBEAT_OP_REAL_PART, WINGBEAT_OP_MAGNITUDE + may_square),
                value, 0);
}

/* A parameter, or |v| + s, which may be given an imaginary part. */
static int emit_divisor(draft *d) {
    if (rng_one_in(d->rng, 2))
        return emit_parameter(d, true);
    const int size = emit(d, WINGBEAT_OP_MAGNITUDE, any_value(d), 0);
    const int sum =
        emit(d, WINGBEAT_OP_ADD, size, emit_leaf(d, WINGBEAT_OP_SCALAR, POSITIVE_SCALAR, true));
    return rng_one_in(d->rng, 2) ? sum
                                 : emit(d, WINGBEAT_OP_COMPLEX, sum, made_real(d, any_value(d)));
}

/* Each operation takes the value before it, so the result depends on the element. */
static int extend(draft *d, int value) {
    wingbeat_operation operation =
        rng_one_in(d->rng, 3) ? WINGBEAT_OP_MULTIPLY
                              : rng_range(d->rng, WINGBEAT_OP_ADD, WINGBEAT_OP_SQUARED_MAGNITUDE);
    if (operation == WINGBEAT_OP_DIVIDE)
        return emit(d, operation, value, emit_divisor(d));
    if (operation == WINGBEAT_OP_MASK)
        return emit(d, operation, value, made_real(d, emit_parameter(d, false)));
    int other = operation_arity(operation) == 2 ? any_value(d) : value;
    if (operation == WINGBEAT_OP_COMPLEX) {
        value = made_real(d, value);
        other = made_real(d, other);
    }
    if (d->facts[value].degree + d->facts[other].degree > MOST_DEGREE)
        operation = operation == WINGBEAT_OP_MULTIPLY            ? WINGBEAT_OP_SUBTRACT
                    : operation == WINGBEAT_OP_SQUARED_MAGNITUDE ? WINGBEAT_OP_MAGNITUDE
                                                                 : operation;
    return rng_one_in(d->rng, 2) ? emit(d, operation, value, other)
                                 : emit(d, operation, other, value);
}

static void choose_program(rng *r, trial *t, int site, bool from_real, bool to_real) {
    if ((from_real || !to_real) && rng_one_in(r, 3))
        return;
    draft d = {
        .rng = r,
        .trial = t,
        .program = &t->programs[site],
        .first_operand = t->operand_count,
        .most_operands = WINGBEAT_MAX_OPERANDS - trial_has_spectrum(t) + (site == TURN_SITE),
    };
    if (rng_one_in(r, 8)) /* the element need not come first, and a value need not be used */
        emit_parameter(&d, false);
    int value = emit_leaf(&d, WINGBEAT_OP_ELEMENT, 0, from_real);
    for (int64_t left = rng_range(r, 1, rng_one_in(r, 4) ? 12 : 3);
         left > 0 && d.program->count + RESERVE <= WINGBEAT_MAX_INSTRUCTIONS; left--)
        value = extend(&d, value);
    if (rng_one_in(r, 40)) /* nor need the element */
        value = emit_parameter(&d, false);
    if (to_real)
        made_real(&d, value);
}

void choose_programs(rng *r, trial *t) {
    t->scalars[POSITIVE_SCALAR] = (double)rng_range(r, 2, 6) / 4;
    for (int side = INPUT; side < SIDES; side++)
        if (rng_one_in(r, 3))
            t->type[side] = random_type(r, t, (int)rng_range(r, 1, 2));
    if (trial_is_filter(t))
        choose_program(r, t, TURN_SITE, false, false);
    choose_program(r, t, INPUT, trial_parts(t, INPUT) == 1, trial_point_parts(t, INPUT) == 1);
    choose_program(r, t, OUTPUT, trial_point_parts(t, OUTPUT) == 1, trial_parts(t, OUTPUT) == 1);
}
