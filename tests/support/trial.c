#include "support/trial.h"

int64_t trial_points(const trial *t, int first) {
    int64_t points = 1;
    for (int i = first; i < trial_axes(t); i++)
        points *= t->length[i];
    return points;
}

int trial_parts(const trial *t, int side) {
    if (t->kind == WINGBEAT_R2R || t->kind == WINGBEAT_FILTER_REAL)
        return 1;
    return t->kind == (side == INPUT ? WINGBEAT_R2C : WINGBEAT_C2R) ? 1 : 2;
}

static int64_t whole_count(const trial *t, int side, int axis) {
    const bool halved = trial_parts(t, side) > trial_parts(t, !side) && axis == trial_axes(t) - 1;
    return halved ? t->length[axis] / 2 + 1 : t->length[axis];
}

int64_t trial_count(const trial *t, int side, int axis) {
    const int64_t count = t->count[side][axis];
    return count ? count : whole_count(t, side, axis) - t->first[side][axis];
}

bool trial_is_windowed(const trial *t, int side) {
    for (int i = t->batch_rank; i < trial_axes(t); i++)
        if (trial_count(t, side, i) != whole_count(t, side, i))
            return true;
    return false;
}

int64_t trial_spectrum_count(const trial *t) {
    const int64_t n = t->length[trial_axes(t) - 1];
    return trial_points(t, t->batch_rank) / n * (t->kind == WINGBEAT_FILTER_REAL ? n / 2 + 1 : n);
}

void trial_strides(const trial *t, int side, bool in_place, int64_t strides[TRIAL_MAX_AXES]) {
    const int last = trial_axes(t) - 1;
    const bool padded = in_place && trial_parts(t, side) < trial_parts(t, !side);
    int64_t packed = 1;
    for (int i = last; i >= 0; i--) {
        strides[i] = t->strided[side] ? t->stride[side][i] : packed;
        packed *= padded && i == last ? 2 * whole_count(t, !side, i) : trial_count(t, side, i);
    }
}

/* Null unless one of the values is set. */
static const int64_t *unless_zero(const int64_t *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i])
            return values;
    return NULL;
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
