#include "support/view.h"

#include "support/reals.h"

/* Takes the counts, and steps that are still in elements. */
static view measured(view v, const int64_t *first) {
    v.part_step = v.real_bytes;
    v.high = v.element_bytes;
    for (int i = 0; i < trial_axes(v.trial); i++) {
        v.step[i] *= v.element_bytes;
        v.point_step[i] = trial_points(v.trial, i + 1);
        v.first_point += first ? first[i] * v.point_step[i] : 0;
        *(v.step[i] < 0 ? &v.low : &v.high) += v.step[i] * (v.count[i] - 1);
    }
    return v;
}

view view_of(const trial *t, int side, bool in_place) {
    view v = {.trial = t, .parts = trial_parts(t, side), .real_bytes = real_bytes(t->precision)};
    v.element_bytes = v.real_bytes * (trial_is_split(t, side) ? 1 : v.parts);
    trial_strides(t, side, in_place, v.step);
    for (int i = 0; i < trial_axes(t); i++)
        v.count[i] = trial_count(t, side, i);
    return measured(v, t->first[side]);
}

view view_of_spectra(const trial *t) {
    view v = {.trial = t, .parts = 2, .real_bytes = real_bytes(t->precision)};
    v.element_bytes = 2 * v.real_bytes;
    int64_t packed = 1;
    for (int i = trial_axes(t) - 1; i >= 0; packed *= v.count[i--]) {
        const bool halved = t->kind == WINGBEAT_FILTER_REAL && i == trial_axes(t) - 1;
        v.count[i] = halved ? t->length[i] / 2 + 1 : t->length[i];
        v.step[i] = i < t->batch_rank ? t->spectrum_stride[i] : packed;
    }
    return measured(v, NULL);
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
            v->part_step = before + high + ARENA_GUARD;
    }
    return arena_open(a, views->trial->device,
                      (size_t)(before + high + (split ? views->part_step : 0)));
}

cursor view_start(const view *v) { return (cursor){.byte = v->origin, .point = v->first_point}; }

void view_next(const view *v, cursor *c) {
    c->byte += v->part_step;
    if (++c->part < v->parts)
        return;
    c->byte -= v->parts * v->part_step;
    c->part = 0;
    for (int i = trial_axes(v->trial) - 1; i >= 0; i--) {
        const int64_t move = c->index[i] + 1 < v->count[i] ? 1 : -c->index[i];
        c->index[i] += move;
        c->byte += move * v->step[i];
        c->point += move * v->point_step[i];
        if (move > 0)
            return;
    }
    c->done = true;
}

void view_randomize(const view *v, rng *r) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        real_store(v->trial->precision, v->arena->expected + c.byte, 0, rng_signed(r));
}

void view_scatter(const view *v, point *points) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        real_store(v->trial->precision, v->arena->expected + c.byte, 0,
                   (double)points[c.point][c.part]);
}

void view_gather(const view *v, point *points) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        points[c.point][c.part] = real_load(v->trial->precision, v->arena->expected + c.byte, 0);
}

void view_excuse(const view *v) {
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        arena_excuse(v->arena, c.byte, (size_t)v->real_bytes);
}
