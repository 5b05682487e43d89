#include "support/trial.h"

int64_t trial_points(const trial *t, int first) {
    int64_t points = 1;
    for (int i = first; i < trial_axes(t); i++)
        points *= t->length[i];
    return points;
}

int trial_point_parts(const trial *t, int site) {
    if (site != TURN_SITE && (t->kind == WINGBEAT_R2R || t->kind == WINGBEAT_FILTER_REAL))
        return 1;
    return t->kind == (site == INPUT ? WINGBEAT_R2C : WINGBEAT_C2R) ? 1 : 2;
}

wingbeat_type trial_type(const trial *t, int side) {
    return t->type[side] ? t->type[side] : type_of(trial_point_parts(t, side), t->precision);
}

int trial_parts(const trial *t, int side) { return type_parts(trial_type(t, side)); }

wingbeat_type trial_operand_type(const trial *t, int operand) {
    return t->operands[operand].type ? t->operands[operand].type : type_of(2, t->precision);
}

int trial_reader(const trial *t, int operand) {
    for (int site = 0; site < SITES; site++)
        for (int i = 0; i < t->programs[site].count; i++) {
            const wingbeat_instruction *own = &t->programs[site].instructions[i];
            if (own->operation == WINGBEAT_OP_OPERAND && own->a == operand)
                return site;
        }
    return INPUT;
}

int64_t trial_length(const trial *t, int site, int axis) {
    static const wingbeat_kind halving[SITES] = {WINGBEAT_C2R, WINGBEAT_R2C, WINGBEAT_FILTER_REAL};
    const bool halved = t->kind == halving[site] && axis == trial_axes(t) - 1;
    return halved ? t->length[axis] / 2 + 1 : t->length[axis];
}

int64_t trial_first(const trial *t, int site, int axis) {
    const int64_t first = site == TURN_SITE ? 0 : t->first[site][axis];
    return first < 0 ? first + trial_length(t, site, axis) : first;
}

int64_t trial_count(const trial *t, int site, int axis) {
    const int64_t count = site == TURN_SITE ? 0 : t->count[site][axis];
    return count ? count : trial_length(t, site, axis) - trial_first(t, site, axis);
}

int64_t trial_stored_count(const trial *t, int side, int axis) {
    const wingbeat_frames *frames = &t->frames;
    if (side == INPUT && frames->size && axis == t->batch_rank + frames->axis)
        return frames->length;
    if (side == INPUT && frames->hop && axis == frames->batch_axis)
        return 1;
    return trial_count(t, side, axis);
}

bool trial_is_windowed(const trial *t, int side) {
    for (int i = t->batch_rank; i < trial_axes(t); i++)
        if (trial_count(t, side, i) != trial_length(t, side, i))
            return true;
    return false;
}

int64_t trial_spectrum_count(const trial *t) {
    const int64_t n = t->length[trial_axes(t) - 1];
    return trial_points(t, t->batch_rank) / n * (t->kind == WINGBEAT_FILTER_REAL ? n / 2 + 1 : n);
}

void trial_strides(const trial *t, int side, bool in_place, int64_t strides[TRIAL_MAX_AXES]) {
    const int last = trial_axes(t) - 1;
    const bool padded = in_place && trial_parts(t, side) == 1 &&
                        trial_point_parts(t, side) < trial_point_parts(t, !side);
    int64_t packed = 1;
    for (int i = last; i >= 0; i--) {
        strides[i] = t->strided[side] ? t->stride[side][i] : packed;
        packed *=
            padded && i == last ? 2 * trial_length(t, !side, i) : trial_stored_count(t, side, i);
    }
}

/* Null unless one of the values is set. */
static const int64_t *unless_zero(const int64_t *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i])
            return values;
    return NULL;
}

static wingbeat_program program_at(const trial *t, int site) {
    return (wingbeat_program){t->programs[site].count, t->programs[site].instructions};
}

static const wingbeat_operand *list_operands(const trial *t) {
    static _Thread_local wingbeat_operand list[WINGBEAT_MAX_OPERANDS];
    for (int i = 0; i < t->operand_count; i++) {
        const trial_operand *own = &t->operands[i];
        list[i] = (wingbeat_operand){own->type, own->strided ? own->stride + t->batch_rank : NULL,
                                     own->batch_strided ? own->stride : NULL};
    }
    return list;
}

wingbeat_problem trial_problem(const trial *t) {
    wingbeat_problem problem = {
        .size = sizeof problem,
        .kind = t->kind,
        .precision = t->precision,
        .device = t->device,
        .flags = (unsigned)t->flags,
        .rank = t->rank,
        .batch_rank = t->batch_rank,
        .shape = t->length + t->batch_rank,
        .batch_shape = t->length,
        .threads = t->threads,
        .input_first = unless_zero(t->first[INPUT] + t->batch_rank, t->rank),
        .input_count = unless_zero(t->count[INPUT] + t->batch_rank, t->rank),
        .output_first = unless_zero(t->first[OUTPUT] + t->batch_rank, t->rank),
        .output_count = unless_zero(t->count[OUTPUT] + t->batch_rank, t->rank),
        .r2r = t->kind == WINGBEAT_R2R ? t->r2r + t->batch_rank : NULL,
        .batch_spectrum_strides = unless_zero(t->spectrum_stride, t->batch_rank),
        .input_type = t->type[INPUT],
        .output_type = t->type[OUTPUT],
        .load_program = program_at(t, INPUT),
        .turn_program = program_at(t, TURN_SITE),
        .store_program = program_at(t, OUTPUT),
        .operand_count = t->operand_count,
        .operands = list_operands(t),
        .frames = t->frames.size ? &t->frames : NULL,
    };
    if (t->strided[INPUT]) {
        problem.batch_input_strides = t->stride[INPUT];
        problem.input_strides = t->stride[INPUT] + t->batch_rank;
    }
    if (t->strided[OUTPUT]) {
        problem.batch_output_strides = t->stride[OUTPUT];
        problem.output_strides = t->stride[OUTPUT] + t->batch_rank;
    }
    return problem;
}

int64_t largest_factor(int64_t n) {
    for (int64_t p = 2; p * p <= n; p++)
        while (n % p == 0 && n > p)
            n /= p;
    return n;
}
