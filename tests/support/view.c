#include "support/view.h"

#include "support/reals.h"

static view view_at(const trial *t, int site, wingbeat_type type, bool split) {
    view v = {
        .trial = t, .site = site, .precision = type_precision(type), .parts = type_parts(type)};
    v.part_step = v.real_bytes = real_bytes(v.precision);
    v.element_bytes = v.real_bytes * (split ? 1 : v.parts);
    int64_t packed = 1;
    for (int i = trial_axes(t) - 1; i >= 0; packed *= v.count[i--]) {
        v.count[i] = trial_count(t, site, i);
        v.wrap[i] = trial_length(t, site, i) - trial_first(t, site, i);
        v.step[i] = packed;
        v.point_step[i] = trial_points(t, i + 1);
        v.first_point += trial_first(t, site, i) * v.point_step[i];
    }
    return v;
}

/* Takes steps that are still in elements. */
static view measured(view v) {
    v.high = v.element_bytes;
    for (int i = 0; i < trial_axes(v.trial); i++) {
        const int64_t count = v.framed ? trial_stored_count(v.trial, INPUT, i) : v.count[i];
        v.step[i] *= v.element_bytes * (count > 1 || !v.framed);
        *(v.step[i] < 0 ? &v.low : &v.high) += v.step[i] * (count - 1);
    }
    return v;
}

view view_of(const trial *t, int side, bool in_place) {
    view v = view_at(t, side, trial_type(t, side), trial_is_split(t, side));
    v.framed = side == INPUT && t->frames.size;
    trial_strides(t, side, in_place, v.step);
    return measured(v);
}

view view_of_spectra(const trial *t) {
    view v = view_at(t, TURN_SITE, type_of(2, trial_arithmetic(t)), false);
    for (int i = 0; i < t->batch_rank; i++)
        v.step[i] = t->spectrum_stride[i];
    return measured(v);
}

view view_of_operand(const trial *t, int operand) {
    const trial_operand *own = &t->operands[operand];
    view v = view_at(t, trial_reader(t, operand), trial_operand_type(t, operand), false);
    for (int i = 0; i < (own->strided ? trial_axes(t) : t->batch_rank); i++)
        v.step[i] = i >= t->batch_rank || own->batch_strided ? own->stride[i] : 0;
    return measured(v);
}

wingbeat_status view_house(view *views, int count, int64_t offset, arena *a) {
    int64_t low = 0, high = 0, element = 1;
    for (const view *v = views; v < views + count; v++) {
        low = v->low < low ? v->low : low;
        high = v->high > high ? v->high : high;
        element = v->element_bytes > element ? v->element_bytes : element;
    }
    const int64_t before = (offset + (element - 1 - low) / element) * element;
    const bool split = views->element_bytes < views->parts * views->real_bytes;
    for (view *v = views; v < views + count; v++) {
        v->origin = ARENA_GUARD + before;
        v->arena = a;
        if (split)
            v->part_step = before + (high + element - 1) / element * element + ARENA_GUARD;
    }
    return arena_open(a, views->trial->device,
                      (size_t)(before + high + (split ? views->part_step : 0)));
}

static void advance(const view *v, cursor *c) {
    for (int i = trial_axes(v->trial) - 1; i >= 0; i--) {
        const int64_t from = c->index[i], to = from + 1 < v->count[i] ? from + 1 : 0;
        const int wraps = (to >= v->wrap[i]) - (from >= v->wrap[i]);
        c->index[i] = to;
        c->byte += (to - from) * v->step[i];
        c->point += (to - from - (wraps ? wraps * trial_length(v->trial, v->site, i) : 0)) *
                    v->point_step[i];
        if (to > 0)
            return;
    }
    c->done = true;
}

/* Moves a cursor on to an element that is no zero beyond the signal, and to its sample's byte. */
static void find_sample(const view *v, cursor *c) {
    const wingbeat_frames *f = &v->trial->frames;
    const int axis = v->trial->batch_rank + f->axis;
    for (; !c->done; advance(v, c)) {
        int64_t sample =
            f->start + (f->hop ? f->hop * c->index[f->batch_axis] : 0) + c->index[axis];
        if (f->edge == WINGBEAT_EDGE_REFLECT)
            sample = sample < 0           ? -sample
                     : sample < f->length ? sample
                                          : 2 * f->length - 2 - sample;
        if (sample < 0 || sample >= f->length)
            continue;
        const int64_t shift = (sample - c->index[axis]) * v->step[axis];
        c->byte += shift - c->shift;
        c->shift = shift;
        return;
    }
}

cursor view_start(const view *v) {
    cursor c = {.byte = v->origin, .point = v->first_point};
    if (v->framed)
        find_sample(v, &c);
    return c;
}

void view_next(const view *v, cursor *c) {
    c->byte += v->part_step;
    if (++c->part < v->parts)
        return;
    c->byte -= v->parts * v->part_step;
    c->part = 0;
    advance(v, c);
    if (v->framed)
        find_sample(v, c);
}

void view_randomize(const view *v, rng *r) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        real_store(v->precision, v->arena->expected + c.byte, 0, rng_signed(r));
}

void view_randomize_divisors(const view *v, rng *r) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c)) {
        const double x = rng_signed(r);
        real_store(v->precision, v->arena->expected + c.byte, 0, x + (x < 0 ? -0.5 : 0.5));
    }
}

void view_scatter(const view *v, point *points) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        real_store(v->precision, v->arena->expected + c.byte, 0, (double)points[c.point][c.part]);
}

void view_gather(const view *v, point *points) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        points[c.point][c.part] = real_load(v->precision, v->arena->expected + c.byte, 0);
}

void view_excuse(const view *v) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        arena_excuse(v->arena, c.byte, (size_t)v->real_bytes);
}
