/* Random problems. Each layout is valid by construction, so the library must accept them all. */
#include "support/trial.h"

#include "support/reals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From 1 to `most`, with a uniform logarithm. */
static int64_t any_magnitude(rng *r, int64_t most) {
    return (int64_t)pow((double)most + 1, (rng_signed(r) + 1) / 2);
}

int64_t random_length(rng *r, int64_t most) {
    static const int64_t factors[] = {2, 2, 2, 2, 3, 3, 5, 7, 11, 13};
    int64_t n = any_magnitude(r, most), product = 1;
    switch (rng_range(r, 0, 4)) {
    case 0:
        while (largest_factor(n) != n)
            n--;
        return n;
    case 1:
        while (2 * product <= n)
            product *= 2;
        return product;
    case 2:
    case 3:
        while (2 * product <= n) {
            const int64_t factor = factors[rng_range(r, 0, 9)];
            product *= product * factor <= n ? factor : 1;
        }
        return product;
    default: return n;
    }
}

static void shuffle(rng *r, int *order, int count) {
    for (int i = count - 1; i > 0; i--) {
        const int64_t j = rng_range(r, 0, i);
        const int kept = order[i];
        order[i] = order[j];
        order[j] = kept;
    }
}

static void choose_shape(rng *r, trial *t, int64_t points) {
    t->rank = (int)rng_range(r, 1, rng_one_in(r, 6) ? WINGBEAT_MAX_RANK : 3);
    t->batch_rank = (int)rng_range(r, 0, rng_one_in(r, 12) ? WINGBEAT_MAX_BATCH_RANK : 2);
    int order[TRIAL_MAX_AXES] = {0};
    for (int i = 0; i < trial_axes(t); i++)
        order[i] = i;
    shuffle(r, order, trial_axes(t));
    /* An axis may take more than its share of the points, and seldom has length 1. */
    for (int left = trial_axes(t); left > 0; left--) {
        const int64_t most = (int64_t)pow((double)points, fmin(1, 1.5 / left));
        int64_t n = random_length(r, most);
        while (n == 1 && !rng_one_in(r, 6))
            n = random_length(r, most);
        t->length[order[left - 1]] = n;
        points /= n;
    }
}

/* Nests axes first to end - 1 around `inner` elements, in any order and direction and with gaps,
 * and returns the elements that they then cover. */
static int64_t nest(rng *r, const int64_t *count, int first, int end, int64_t inner,
                    int64_t *stride) {
    int order[TRIAL_MAX_AXES] = {0};
    for (int i = first; i < end; i++)
        order[i - first] = i;
    if (rng_one_in(r, 2))
        shuffle(r, order, end - first);
    const bool reverses = rng_one_in(r, 3);
    int gaps = (int)rng_range(r, 0, 2);
    for (int i = end - first - 1; i >= 0; i--) {
        if (gaps > 0 && rng_one_in(r, 2)) {
            inner += rng_range(r, 1, 3);
            gaps--;
        }
        stride[order[i]] = reverses && rng_one_in(r, 2) ? -inner : inner;
        inner *= count[order[i]];
    }
    return inner;
}

static int64_t nest_side(rng *r, trial *t, int side, int first) {
    int64_t count[TRIAL_MAX_AXES] = {0};
    for (int i = 0; i < trial_axes(t); i++)
        count[i] = trial_stored_count(t, side, i);
    t->strided[side] = true;
    return nest(r, count, first, trial_axes(t), 1, t->stride[side]);
}

static void lay_out_apart(rng *r, trial *t) {
    for (int side = INPUT; side < SIDES; side++)
        if (!rng_one_in(r, 4))
            nest_side(r, t, side, 0);
    /* Transforms that share input, as the frames of an STFT do, or a broadcast array. */
    if (t->strided[INPUT] && t->batch_rank > 0 && rng_one_in(r, 6))
        t->stride[INPUT][rng_range(r, 0, t->batch_rank - 1)] /= rng_range(r, 2, 9);
}

static int element_bytes(const trial *t, int side) {
    return real_bytes(type_precision(trial_type(t, side))) *
           (trial_is_split(t, side) ? 1 : trial_parts(t, side));
}

/* Gives both sides the same steps in bytes along the first `axes` axes. */
static void line_up(trial *t, int axes, const int64_t *steps) {
    for (int side = INPUT; side < SIDES; side++) {
        const int own = element_bytes(t, side), other = element_bytes(t, !side);
        const int factor = own < other ? other / own : 1;
        for (int i = 0; i < axes; i++)
            t->stride[side][i] = factor * steps[i];
        t->strided[side] = true;
    }
}

static void lay_out_together(rng *r, trial *t) {
    const int axes = trial_axes(t);
    int64_t steps[TRIAL_MAX_AXES] = {0};
    if (rng_one_in(r, 4)) { /* the sides differ within each transform */
        const int64_t in = nest_side(r, t, INPUT, t->batch_rank);
        const int64_t out = nest_side(r, t, OUTPUT, t->batch_rank);
        nest(r, t->length, 0, t->batch_rank, in + out, steps);
        line_up(t, t->batch_rank, steps);
    } else if (!t->type[INPUT] && !t->type[OUTPUT] &&
               trial_parts(t, INPUT) != trial_parts(t, OUTPUT) && !rng_one_in(r, 3)) {
        nest(r, t->length, 0, axes - 1, t->length[axes - 1] / 2 + 1, steps); /* padded rows */
        line_up(t, axes - 1, steps);
        t->stride[INPUT][axes - 1] = t->stride[OUTPUT][axes - 1] = 1;
    } else {
        nest(r, t->length, 0, axes, 1, steps);
        line_up(t, axes, steps);
    }
}

static void choose_windows(rng *r, trial *t, int side) {
    for (int i = t->batch_rank; i < trial_axes(t); i++) {
        if (rng_one_in(r, 3))
            t->first[side][i] = rng_range(r, 0, trial_count(t, side, i) - 1);
        const int64_t most = trial_count(t, side, i);
        t->count[side][i] = rng_one_in(r, 3) ? most : rng_range(r, 1, most);
    }
}

static void elaborate_on(rng *r, trial *t) {
    for (int side = INPUT; side < SIDES; side++) {
        if (rng_one_in(r, 2))
            choose_windows(r, t, side);
        if (trial_parts(t, side) == 2 && rng_one_in(r, 2))
            t->flags |= side == INPUT ? WINGBEAT_SPLIT_INPUT : WINGBEAT_SPLIT_OUTPUT;
    }
    if (t->placement != OUT_OF_PLACE && trial_is_split(t, INPUT) != trial_is_split(t, OUTPUT))
        t->flags = 0;
}

static void choose_kind_details(rng *r, trial *t) {
    for (int i = t->batch_rank; t->kind == WINGBEAT_R2R && i < trial_axes(t); i++)
        t->r2r[i] = (wingbeat_r2r)rng_range(r, WINGBEAT_DCT1 + (t->length[i] == 1), WINGBEAT_HC2R);
    if (trial_is_filter(t) && rng_one_in(r, 2)) {
        nest(r, t->length, 0, t->batch_rank, trial_spectrum_count(t), t->spectrum_stride);
        for (int i = 0; i < t->batch_rank; i++)
            t->spectrum_stride[i] *= !rng_one_in(r, 3);
    }
}

static void choose_options(rng *r, trial *t) {
    for (int side = INPUT; side < SIDES; side++)
        t->offset[side] = rng_one_in(r, 2) ? rng_range(r, 1, 7) : 0;
    if (t->placement != BOTH_PLACEMENTS && rng_one_in(r, 2))
        t->flags |= t->placement == IN_PLACE ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE;
    if (t->kind == WINGBEAT_C2R && rng_one_in(r, 3))
        t->flags |= WINGBEAT_MAY_DESTROY_INPUT;
    if (rng_one_in(r, 4))
        t->scale = (double)(2 * rng_range(r, -8, 7) + 1) / 16;
    t->threads = rng_one_in(r, 3) ? rng_range(r, 2, 5) : 1;
}

static void keep_within_a_half(trial *t) {
    const int exponent = ilogb((double)trial_points(t, t->batch_rank));
    t->scale = ldexp(0.75, trial_is_filter(t) ? -exponent : -exponent / 2);
}

trial random_trial(rng *r, wingbeat_kind kind, wingbeat_precision precision, int64_t points,
                   bool elaborate) {
    trial t = {.kind = kind, .precision = precision};
    choose_shape(r, &t, points);
    choose_kind_details(r, &t);
    if (rng_one_in(r, 2))
        t.placement = rng_one_in(r, 2) ? IN_PLACE : BOTH_PLACEMENTS;
    if (elaborate)
        elaborate_on(r, &t);
    /* In place, packed windows would not line up. */
    const bool windowed = trial_is_windowed(&t, INPUT) || trial_is_windowed(&t, OUTPUT);
    if (windowed || !rng_one_in(r, 4))
        (t.placement == OUT_OF_PLACE ? lay_out_apart : lay_out_together)(r, &t);
    choose_options(r, &t);
    if (precision == WINGBEAT_F16 && trial_is_filter(&t))
        keep_within_a_half(&t);
    return t;
}

/* ---- Fused problems -------------------------------------------------------------------------- */

/* Shifts, the low modes of both signs, and any other window. */
static void choose_wrapping_windows(rng *r, trial *t, int side) {
    for (int i = t->batch_rank; i < trial_axes(t); i++) {
        const int64_t length = trial_length(t, side, i);
        const int64_t count = rng_one_in(r, 2) ? length : rng_range(r, 1, length);
        t->count[side][i] = count;
        t->first[side][i] = rng_one_in(r, 3)   ? 0
                            : rng_one_in(r, 2) ? -(count / 2)
                                               : rng_range(r, 1 - length, length - 1);
    }
}

static void choose_frames(rng *r, trial *t) {
    wingbeat_frames *f = &t->frames;
    *f = (wingbeat_frames){sizeof *f, .edge = (wingbeat_edge)rng_range(r, 0, 1)};
    f->axis = rng_one_in(r, 2) ? t->rank - 1 : (int)rng_range(r, 0, t->rank - 1);
    int64_t span = trial_count(t, INPUT, t->batch_rank + f->axis);
    if (t->batch_rank > 0 && !rng_one_in(r, 5)) {
        f->batch_axis = (int)rng_range(r, 0, t->batch_rank - 1);
        f->hop = rng_range(r, 1, span + 2);
        span += f->hop * (t->length[f->batch_axis] - 1);
    }
    /* How far the frames reach past each end. A reflection must be shorter than the signal. */
    const int64_t most = f->edge == WINGBEAT_EDGE_REFLECT ? (span - 1) / 3 : (span - 1) / 2;
    const int64_t near = (int64_t)fmin((double)most, 70);
    const int64_t before = rng_range(r, -2, rng_one_in(r, 2) ? near : most);
    const int64_t after = rng_range(r, -2, rng_one_in(r, 2) ? near : most);
    f->start = -before;
    f->length = span - before - after;
}

static void lay_out_operand(rng *r, trial *t, int number) {
    trial_operand *operand = &t->operands[number];
    int64_t count[TRIAL_MAX_AXES] = {0}, packed = 1;
    operand->strided = !rng_one_in(r, 3);
    operand->batch_strided = t->batch_rank > 0 && !rng_one_in(r, 3);
    bool broadcast[TRIAL_MAX_AXES] = {0};
    for (int i = 0; i < trial_axes(t); i++) {
        const bool batch = i < t->batch_rank,
                   given = batch ? operand->batch_strided : operand->strided;
        broadcast[i] = given ? rng_one_in(r, 4) : batch;
        count[i] = broadcast[i] ? 1 : trial_count(t, trial_reader(t, number), i);
        packed *= batch ? 1 : count[i];
    }
    nest(r, count, 0, operand->strided ? trial_axes(t) : t->batch_rank,
         operand->strided ? 1 : packed, operand->stride);
    for (int i = 0; i < trial_axes(t); i++)
        operand->stride[i] *= !broadcast[i];
}

void fuse_at_random(rng *r, trial *t) {
    t->placement = OUT_OF_PLACE;
    t->flags = WINGBEAT_ONLY_OUT_OF_PLACE;
    memset(t->spectrum_stride, 0, sizeof t->spectrum_stride);
    choose_programs(r, t);
    for (int side = INPUT; side < SIDES; side++)
        for (int i = t->batch_rank; i < trial_axes(t); i++) {
            t->count[side][i] = trial_count(t, side, i);
            t->first[side][i] = rng_range(r, 0, trial_length(t, side, i) - 1);
        }
    if (!t->strided[INPUT] && rng_one_in(r, 3))
        choose_frames(r, t);
    for (int i = 0; i < t->operand_count; i++)
        lay_out_operand(r, t, i);
    keep_within_a_half(t);
}

trial random_fused_trial(rng *r, wingbeat_kind kind, wingbeat_precision precision, int64_t points) {
    trial t = {.kind = kind, .precision = precision};
    choose_shape(r, &t, points);
    if (!rng_one_in(r, 8))
        choose_programs(r, &t);
    if (!t.programs[TURN_SITE].count)
        choose_kind_details(r, &t);
    for (int side = INPUT; side < SIDES; side++) {
        if (rng_one_in(r, 2))
            (rng_one_in(r, 4) ? choose_windows : choose_wrapping_windows)(r, &t, side);
        if (trial_parts(&t, side) == 2 && rng_one_in(r, 5))
            t.flags |= side == INPUT ? WINGBEAT_SPLIT_INPUT : WINGBEAT_SPLIT_OUTPUT;
    }
    if (rng_one_in(r, 4))
        choose_frames(r, &t);
    else if (trial_is_split(&t, INPUT) == trial_is_split(&t, OUTPUT) && rng_one_in(r, 2))
        t.placement = rng_one_in(r, 2) ? IN_PLACE : BOTH_PLACEMENTS;
    if (t.placement != OUT_OF_PLACE)
        lay_out_together(r, &t);
    else if (!rng_one_in(r, 3))
        lay_out_apart(r, &t);
    for (int i = 0; i < t.operand_count; i++)
        lay_out_operand(r, &t, i);
    choose_options(r, &t);
    if (type_precision(trial_type(&t, OUTPUT)) == WINGBEAT_F16 || rng_one_in(r, 2))
        keep_within_a_half(&t);
    return t;
}
