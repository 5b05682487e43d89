#include "api/pointwise.h"

#include "api/argument.h"
#include "base/arith.h"

#include <inttypes.h>

static wingbeat_status read_type(wingbeat_type type, wb_element fallback, const char *name,
                                 wb_element *element) {
    WB_TRY(wb_check_range((int)type, WINGBEAT_TYPE_DEFAULT, WINGBEAT_COMPLEX_BF16, name));
    const bool real = type < WINGBEAT_COMPLEX_F32;
    const int precision = (int)type - (real ? WINGBEAT_REAL_F32 : WINGBEAT_COMPLEX_F32);
    *element = type ? (wb_element){(wingbeat_precision)precision, real} : fallback;
    return WINGBEAT_OK;
}

static wingbeat_status read_types(const wingbeat_problem *given, wb_problem *problem) {
    const wingbeat_precision stored = given->precision;
    WB_TRY(read_type(given->input_type, (wb_element){stored, !wb_input_is_complex(given->kind)},
                     "input_type", &problem->input));
    WB_TRY(read_type(given->output_type, (wb_element){stored, !wb_output_is_complex(given->kind)},
                     "output_type", &problem->output));
    problem->has_spectrum = wb_is_filter(given->kind) && given->turn_program.count == 0;
    const int most = WINGBEAT_MAX_OPERANDS - problem->has_spectrum;
    if (given->operand_count < 0 || given->operand_count > most)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "operand_count is %" PRId64 ", but must be from 0 to %d",
                       given->operand_count, most);
    if (given->operand_count > 0)
        WB_TRY(wb_check_not_null(given->operands, "operands"));
    for (int i = 0; i < given->operand_count; i++)
        WB_TRY(read_type(given->operands[i].type, (wb_element){stored, false}, "an operand's type",
                         &problem->operands[problem->operand_count++]));
    return WINGBEAT_OK;
}

/* ---- Programs -------------------------------------------------------------------------------- */

/* Where a program stands: whether it gets a real element, and whether it must give one. */
typedef struct position {
    const char *name;
    bool from_real, to_real;
} position;

static wingbeat_status refuse(const position *at, int i, const char *why) {
    return wb_fail(WINGBEAT_ERROR_ARGUMENT, "instruction %d of %s %s", i, at->name, why);
}

static wingbeat_status add_instruction(const wb_problem *problem, const position *at,
                                       wingbeat_instruction given, wb_program *program) {
    const int i = program->count;
    if ((unsigned)given.operation > WINGBEAT_OP_SQUARED_MAGNITUDE)
        return refuse(at, i, "has no wingbeat_operation");
    const int arity = wb_arity(given.operation);
    const int a = given.operation == WINGBEAT_OP_ELEMENT ? 0 : given.a, b = arity > 1 ? given.b : 0;
    if (arity > 0 && (a < 0 || a >= i || b < 0 || b >= i))
        return refuse(at, i, "uses a value that does not come before it");
    if (given.operation == WINGBEAT_OP_OPERAND && (a < 0 || a >= problem->operand_count))
        return refuse(at, i, "reads an operand that is not below operand_count");
    if (given.operation == WINGBEAT_OP_SCALAR && (a < 0 || a >= WINGBEAT_MAX_SCALARS))
        return refuse(at, i, "reads a scalar that is not below WINGBEAT_MAX_SCALARS");
    const wb_instruction *earlier = program->instructions;
    bool real = arity == 0 || (earlier[a].real && (arity == 1 || earlier[b].real));
    if (given.operation == WINGBEAT_OP_COMPLEX && !real)
        return refuse(at, i, "makes a complex number of parts that are not real");
    if (given.operation == WINGBEAT_OP_MASK && !earlier[b].real)
        return refuse(at, i, "has a mask that is not real");
    switch (given.operation) {
    case WINGBEAT_OP_ELEMENT: real = at->from_real; break;
    case WINGBEAT_OP_OPERAND: real = problem->operands[a].real; break;
    case WINGBEAT_OP_COMPLEX: real = false; break;
    default: real = real || given.operation >= WINGBEAT_OP_REAL_PART; break;
    }
    program->instructions[program->count++] =
        (wb_instruction){(uint8_t)given.operation, (uint8_t)a, (uint8_t)b, real};
    return WINGBEAT_OK;
}

static wingbeat_status read_program(const wb_problem *problem, const wingbeat_program *given,
                                    position at, wb_program *program) {
    if (given->count < 0 || given->count > WINGBEAT_MAX_INSTRUCTIONS)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s.count is %" PRId64 ", but must be from 0 to %d",
                       at.name, given->count, WINGBEAT_MAX_INSTRUCTIONS);
    if (given->count > 0 && !given->instructions)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s.instructions is null", at.name);
    for (int i = 0; i < given->count; i++)
        WB_TRY(add_instruction(problem, &at, given->instructions[i], program));
    const bool real = given->count ? program->instructions[given->count - 1].real : at.from_real;
    if (at.to_real && !real)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "a complex value would have to become real, so %s must say how: by its real "
                       "part or its magnitude, for example",
                       at.name);
    return WINGBEAT_OK;
}

/* An operand's shape is that of the program that reads it. */
static wingbeat_status check_readers(const wb_problem *problem) {
    for (int i = 0; i < problem->operand_count; i++) {
        unsigned readers = 0;
        for (int p = 0; p < WB_PROGRAMS; p++)
            readers += wb_program_reads(&problem->programs[p], WINGBEAT_OP_OPERAND) >> i & 1;
        if (readers != 1)
            return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                           "operands[%d] is read by %u programs, but must be by exactly one", i,
                           readers);
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_read_programs(const wingbeat_problem *given, wb_problem *problem) {
    WB_TRY(read_types(given, problem));
    if (given->turn_program.count && !wb_is_filter(given->kind))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "turn_program is set, but kind is not a filter");
    const position load = {"load_program", problem->input.real, !wb_input_is_complex(given->kind)};
    const position store = {"store_program", !wb_output_is_complex(given->kind),
                            problem->output.real};
    const position turn = {.name = "turn_program"};
    wb_program *programs = problem->programs;
    WB_TRY(read_program(problem, &given->load_program, load, &programs[WB_LOAD_PROGRAM]));
    WB_TRY(read_program(problem, &given->store_program, store, &programs[WB_STORE_PROGRAM]));
    wingbeat_program turning = given->turn_program;
    const wingbeat_instruction product[] = {{.operation = WINGBEAT_OP_ELEMENT},
                                            {WINGBEAT_OP_OPERAND, .a = problem->operand_count},
                                            {WINGBEAT_OP_MULTIPLY, 0, 1}};
    if (problem->has_spectrum) {
        problem->operands[problem->operand_count++] = (wb_element){problem->precision, false};
        turning = (wingbeat_program){WB_COUNT(product), product};
    }
    WB_TRY(read_program(problem, &turning, turn, &programs[WB_TURN_PROGRAM]));
    return check_readers(problem);
}

/* ---- Frames ---------------------------------------------------------------------------------- */

static wingbeat_status check_samples(int64_t value, int64_t least, const char *name) {
    if (value < least || value > WINGBEAT_MAX_POINTS)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "frames.%s is %" PRId64 ", but must be from %" PRId64 " to %" PRId64, name,
                       value, least, WINGBEAT_MAX_POINTS);
    return WINGBEAT_OK;
}

wingbeat_status wb_read_frames(const wingbeat_problem *given, wingbeat_frames *frames) {
    WB_TRY(wb_read_struct(frames, sizeof *frames, given->frames, "frames"));
    WB_TRY(wb_check_range((int)frames->edge, WINGBEAT_EDGE_ZEROS, WINGBEAT_EDGE_REFLECT,
                          "frames.edge"));
    WB_TRY(wb_check_range(frames->axis, 0, given->rank - 1, "frames.axis"));
    WB_TRY(check_samples(frames->length, 1, "length"));
    WB_TRY(check_samples(frames->start, -WINGBEAT_MAX_POINTS, "start"));
    WB_TRY(check_samples(frames->hop, 0, "hop"));
    if (frames->hop)
        WB_TRY(wb_check_range(frames->batch_axis, 0, given->batch_rank - 1, "frames.batch_axis"));
    return WINGBEAT_OK;
}

wingbeat_status wb_cut_frames(const wingbeat_frames *frames, wb_problem *problem) {
    wb_axis *axis = &problem->axes[frames->axis];
    const int64_t hops = frames->hop ? problem->loops[frames->batch_axis].n - 1 : 0;
    const int64_t most = WINGBEAT_MAX_SPAN / wb_max(wb_abs(axis->in), 1);
    if (wb_abs(frames->start) + axis->in_count > most || (hops && frames->hop > most / hops))
        return wb_fail(WINGBEAT_ERROR_SIZE, "the frames spread over more than %" PRId64 " elements",
                       WINGBEAT_MAX_SPAN);
    const int64_t last = frames->start + hops * frames->hop + axis->in_count - 1;
    const bool reflects = frames->edge == WINGBEAT_EDGE_REFLECT;
    if (reflects && (frames->start <= -frames->length || last > 2 * (frames->length - 1)))
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "the frames reach from sample %" PRId64 " to %" PRId64
                       ", which is past the reflections of a signal of %" PRId64,
                       frames->start, last, frames->length);
    problem->frames = (wb_frames){frames->length, frames->start, axis->in, reflects};
    axis->sample = 1;
    if (hops) {
        problem->loops[frames->batch_axis].sample = frames->hop;
        problem->loops[frames->batch_axis].in = frames->hop * axis->in;
    }
    return WINGBEAT_OK;
}
