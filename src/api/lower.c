/* Checks a caller's problem, fills in its defaults, and makes it canonical for each placement. */
#include "api/lower.h"

#include "api/argument.h"
#include "api/layout.h"
#include "api/pointwise.h"
#include "backend/backend.h"
#include "problem/copy.h"
#include "problem/r2r.h"

#include <inttypes.h>
#include <string.h>

#define ONLY_ONE_PLACEMENT (WINGBEAT_ONLY_IN_PLACE | WINGBEAT_ONLY_OUT_OF_PLACE)
#define SPLIT (WINGBEAT_SPLIT_INPUT | WINGBEAT_SPLIT_OUTPUT)
#define KNOWN_FLAGS (ONLY_ONE_PLACEMENT | WINGBEAT_MAY_DESTROY_INPUT | SPLIT | WINGBEAT_PATIENT)

static wingbeat_status check_fields(const wingbeat_problem *problem) {
    WB_TRY(wb_check_range((int)problem->kind, WINGBEAT_C2C, WINGBEAT_FILTER_REAL, "kind"));
    WB_TRY(wb_check_range((int)problem->precision, WINGBEAT_F32, WINGBEAT_BF16, "precision"));
    WB_TRY(wb_check_flags(problem->flags, KNOWN_FLAGS));
    if ((problem->flags & ONLY_ONE_PLACEMENT) == ONLY_ONE_PLACEMENT)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags rules out both placements");
    WB_TRY(wb_check_range(problem->rank, 1, WINGBEAT_MAX_RANK, "rank"));
    WB_TRY(wb_check_range(problem->batch_rank, 0, WINGBEAT_MAX_BATCH_RANK, "batch_rank"));
    int64_t points = 1;
    WB_TRY(wb_check_lengths(problem->shape, problem->rank, "shape", &points));
    return wb_check_lengths(problem->batch_shape, problem->batch_rank, "batch_shape", &points);
}

static wingbeat_status check_r2r(const wingbeat_problem *problem) {
    if (problem->kind != WINGBEAT_R2R)
        return problem->r2r ? wb_fail(WINGBEAT_ERROR_ARGUMENT, "r2r is set, but kind is not R2R")
                            : WINGBEAT_OK;
    WB_TRY(wb_check_not_null(problem->r2r, "r2r"));
    for (int i = 0; i < problem->rank; i++) {
        if (problem->r2r[i] < WB_FIRST_R2R || problem->r2r[i] > WB_LAST_R2R)
            return wb_fail(WINGBEAT_ERROR_ARGUMENT, "r2r[%d] is %d, which is no wingbeat_r2r", i,
                           (int)problem->r2r[i]);
        if (problem->r2r[i] == WINGBEAT_DCT1 && problem->shape[i] == 1)
            return wb_fail(WINGBEAT_ERROR_SIZE, "shape[%d] is 1, but a DCT1 needs 2 points", i);
    }
    return WINGBEAT_OK;
}

/* `common` has the types and the programs. */
static wingbeat_status check_combination(const wingbeat_problem *problem,
                                         const wb_problem *common) {
    if (problem->flags & WINGBEAT_SPLIT_INPUT && common->input.real)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags splits the input, which is real");
    if (problem->flags & WINGBEAT_SPLIT_OUTPUT && common->output.real)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags splits the output, which is real");
    if ((problem->load || problem->store) &&
        (problem->flags & SPLIT || problem->kind == WINGBEAT_R2R))
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "split arrays and R2R cannot have callbacks");
    if ((problem->load || problem->store) &&
        (problem->input_type || problem->output_type || problem->frames ||
         problem->load_program.count || problem->turn_program.count ||
         problem->store_program.count))
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED,
                       "callbacks do not go with programs, frames, input_type or output_type");
    if (!common->has_spectrum && problem->batch_spectrum_strides)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "batch_spectrum_strides is set, but %s",
                       wb_is_filter(problem->kind) ? "turn_program replaces the spectrum"
                                                   : "kind is not a filter");
    return check_r2r(problem);
}

static wingbeat_status read_window(const int64_t *firsts, const int64_t *counts, int i,
                                   int64_t length, const char *name, int64_t *first,
                                   int64_t *count) {
    *first = firsts ? firsts[i] : 0;
    if (*first <= -length || *first >= length)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "%s_first[%d] is %" PRId64 ", but must be from %" PRId64 " to %" PRId64,
                       name, i, *first, 1 - length, length - 1);
    *first += *first < 0 ? length : 0;
    *count = counts ? counts[i] : length - *first;
    if (*count < 1 || *count > length)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "%s_count[%d] is %" PRId64 ", but must be from 1 to %" PRId64, name, i,
                       *count, length);
    return WINGBEAT_OK;
}

static wingbeat_status read_axes(const wingbeat_problem *given, wb_problem *problem) {
    for (int i = 0; i < given->rank; i++) {
        wb_axis *axis = &problem->axes[i];
        axis->n = given->shape[i];
        axis->r2r = given->r2r ? given->r2r[i] : 0;
        WB_TRY(read_window(given->input_first, given->input_count, i, wb_input_length(problem, i),
                           "input", &axis->in_first, &axis->in_count));
        WB_TRY(read_window(given->output_first, given->output_count, i,
                           wb_output_length(problem, i), "output", &axis->out_first,
                           &axis->out_count));
    }
    for (int i = 0; i < given->batch_rank; i++)
        problem->loops[i].n = given->batch_shape[i];
    return WINGBEAT_OK;
}

/* The shape of the array that a program meets: the input, the output or the spectrum. */
static void shape_at(const wb_problem *problem, int program, int64_t *shape) {
    for (int i = 0; i < problem->rank; i++) {
        const wb_axis *axis = &problem->axes[i];
        const bool halved = problem->kind == WINGBEAT_FILTER_REAL && i == problem->rank - 1;
        shape[i] = program == WB_LOAD_PROGRAM    ? axis->in_count
                   : program == WB_STORE_PROGRAM ? axis->out_count
                   : halved                      ? axis->n / 2 + 1
                                                 : axis->n;
    }
}

/* With frames, what lies in memory is the signal. */
static wingbeat_status lay_out_side(const wingbeat_problem *given, const wingbeat_frames *frames,
                                    bool output, wb_problem *problem) {
    int64_t shape[WINGBEAT_MAX_RANK], batch_shape[WINGBEAT_MAX_BATCH_RANK];
    shape_at(problem, output ? WB_STORE_PROGRAM : WB_LOAD_PROGRAM, shape);
    for (int i = 0; i < given->batch_rank; i++)
        batch_shape[i] =
            frames && frames->hop && i == frames->batch_axis ? 1 : given->batch_shape[i];
    if (frames)
        shape[frames->axis] = frames->length;
    const bool padded = problem->in_place &&
                        given->kind == (output ? WINGBEAT_C2R : WINGBEAT_R2C) &&
                        (output ? problem->output : problem->input).real;
    const wb_given_array array = {
        .name = output ? "output" : "input",
        .written = output,
        .rank = given->rank,
        .batch_rank = given->batch_rank,
        .shape = shape,
        .batch_shape = batch_shape,
        .strides = output ? given->output_strides : given->input_strides,
        .batch_strides = output ? given->batch_output_strides : given->batch_input_strides,
        .padded_row = padded ? 2 * (given->shape[given->rank - 1] / 2 + 1) : 0,
    };
    wb_layout layout;
    WB_TRY(wb_lay_out(&array, &layout));
    for (int i = 0; i < given->rank; i++)
        *(output ? &problem->axes[i].out : &problem->axes[i].in) = layout.strides[i];
    for (int i = 0; i < given->batch_rank; i++)
        *(output ? &problem->loops[i].out : &problem->loops[i].in) = layout.batch_strides[i];
    return frames ? wb_cut_frames(frames, problem) : WINGBEAT_OK;
}

static wingbeat_status lay_out_operand(const wingbeat_problem *given, int program, int number,
                                       wb_problem *problem) {
    const bool spectrum = number == given->operand_count;
    const wingbeat_operand operand =
        spectrum ? (wingbeat_operand){.batch_strides = given->batch_spectrum_strides}
                 : given->operands[number];
    int64_t shape[WINGBEAT_MAX_RANK];
    shape_at(problem, program, shape);
    const wb_given_array array = {
        .name = spectrum ? "spectrum" : "operand",
        .rank = given->rank,
        .batch_rank = operand.batch_strides ? given->batch_rank : 0,
        .shape = shape,
        .batch_shape = given->batch_shape,
        .strides = operand.strides,
        .batch_strides = operand.batch_strides,
    };
    wb_layout layout;
    WB_TRY(wb_lay_out(&array, &layout));
    for (int i = 0; i < array.rank; i++)
        problem->axes[i].operands[number] = layout.strides[i];
    for (int i = 0; i < array.batch_rank; i++)
        problem->loops[i].operands[number] = layout.batch_strides[i];
    return WINGBEAT_OK;
}

/* All that the two placements have in common. */
static wingbeat_status read_common(const wingbeat_problem *given, wb_problem *problem) {
    memset(problem, 0, sizeof *problem);
    problem->kind = given->kind;
    problem->precision = given->precision == WINGBEAT_F64 ? WINGBEAT_F64 : WINGBEAT_F32;
    problem->rank = given->rank;
    problem->loop_rank = given->batch_rank;
    problem->load_callback = given->load != NULL;
    problem->store_callback = given->store != NULL;
    problem->split_input = given->flags & WINGBEAT_SPLIT_INPUT;
    problem->split_output = given->flags & WINGBEAT_SPLIT_OUTPUT;
    WB_TRY(wb_read_programs(given, problem));
    WB_TRY(check_combination(given, problem));
    WB_TRY(read_axes(given, problem));
    for (int program = 0; program < WB_PROGRAMS; program++) {
        const unsigned read = wb_program_reads(&problem->programs[program], WINGBEAT_OP_OPERAND);
        for (int i = 0; i < problem->operand_count; i++)
            if (read >> i & 1)
                WB_TRY(lay_out_operand(given, program, i, problem));
    }
    return WINGBEAT_OK;
}

static wingbeat_status place(const wingbeat_problem *given, bool in_place, wb_problem *problem,
                             double *gain) {
    wingbeat_frames frames;
    if (given->frames)
        WB_TRY(wb_read_frames(given, &frames));
    problem->in_place = in_place;
    WB_TRY(lay_out_side(given, given->frames ? &frames : NULL, false, problem));
    WB_TRY(lay_out_side(given, NULL, true, problem));
    *gain = wb_problem_canonicalize(problem);

    const bool offered = given->kind == WINGBEAT_C2R && given->flags & WINGBEAT_MAY_DESTROY_INPUT;
    problem->input_is_scratch =
        (in_place || offered) && !given->load && !wb_input_may_overlap(problem);
    return WINGBEAT_OK;
}

static bool splits_one_side(unsigned flags) { return flags & SPLIT && (flags & SPLIT) != SPLIT; }

wingbeat_status wb_refuse_in_place(unsigned flags) {
    if (flags & WINGBEAT_ONLY_OUT_OF_PLACE)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                       "input equals output, but the problem has frames, or flags has "
                       "WINGBEAT_ONLY_OUT_OF_PLACE");
    if (splits_one_side(flags))
        return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                       "in place, flags must split both sides or neither");
    return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                   "in place, one transform's output could overwrite another's input: "
                   "batch_input_strides and batch_output_strides must be equal in bytes, and leave "
                   "room for both sides");
}

static wingbeat_status place_both_ways(const wingbeat_problem *problem, wb_lowered *lowered) {
    WB_TRY(read_common(problem, &lowered->out_of_place));
    memcpy(&lowered->in_place, &lowered->out_of_place, sizeof lowered->in_place);
    if (!(problem->flags & WINGBEAT_ONLY_IN_PLACE)) {
        WB_TRY(place(problem, false, &lowered->out_of_place, &lowered->gain));
        lowered->request.out_of_place = &lowered->out_of_place;
    }
    if (!(problem->flags & WINGBEAT_ONLY_OUT_OF_PLACE)) {
        WB_TRY(place(problem, true, &lowered->in_place, &lowered->gain));
        wb_transposition found;
        lowered->transposes = problem->flags & WINGBEAT_ONLY_IN_PLACE &&
                              wb_find_transposition(&lowered->in_place, &found);
        if (!splits_one_side(problem->flags) &&
            (lowered->transposes ||
             wb_lines_up(&lowered->in_place, (1U << lowered->in_place.rank) - 1)))
            lowered->request.in_place = &lowered->in_place;
        else if (!lowered->request.out_of_place)
            return wb_refuse_in_place(problem->flags);
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_lower(const wingbeat_problem *given, wb_lowered *lowered) {
    wingbeat_problem problem;
    WB_TRY(wb_read_struct(&problem, sizeof problem, given, "problem"));
    WB_TRY(check_fields(&problem));
    if (problem.frames && problem.flags & WINGBEAT_ONLY_IN_PLACE)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "frames cannot be transformed in place");
    if (problem.frames)
        problem.flags |= WINGBEAT_ONLY_OUT_OF_PLACE;
    lowered->request = (wb_request){0};
    lowered->transposes = false;
    WB_TRY(place_both_ways(&problem, lowered));
    WB_TRY(wb_resolve_threads(&problem.threads));
    lowered->device = problem.device;
    lowered->flags = problem.flags;
    lowered->request.patient = problem.flags & WINGBEAT_PATIENT;
    lowered->request.threads = (int)problem.threads;
    if (problem.load) {
        WB_TRY(wb_read_struct(&lowered->load, sizeof lowered->load, problem.load, "load"));
        lowered->request.load = &lowered->load;
    }
    if (problem.store) {
        WB_TRY(wb_read_struct(&lowered->store, sizeof lowered->store, problem.store, "store"));
        lowered->request.store = &lowered->store;
    }
    return WINGBEAT_OK;
}
