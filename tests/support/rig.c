#include "support/rig.h"

#include "support/reals.h"

#include <string.h>

static wingbeat_status open_arrays(rig *r) {
    const bool in_place = r->trial.placement == IN_PLACE;
    for (int side = INPUT; side < SIDES; side++)
        r->views[side] = view_of(&r->trial, side, in_place);
    wingbeat_status status = view_house(r->views, in_place ? 2 : 1, 0, r->arenas);
    if (status == WINGBEAT_OK && !in_place)
        status = view_house(&r->views[OUTPUT], 1, 0, &r->arenas[OUTPUT]);
    return status == WINGBEAT_OK
               ? arena_open(&r->work, r->trial.device, wingbeat_plan_work_size(r->plan))
               : status;
}

static wingbeat_status open_spectrum(rig *r) {
    r->spectra = view_of_spectra(&r->trial);
    const wingbeat_status status = view_house(&r->spectra, 1, 0, &r->spectrum);
    if (status != WINGBEAT_OK)
        return status;
    arena_poison(&r->spectrum, 3);
    view_randomize(&r->spectra, &(rng){2});
    return arena_upload(&r->spectrum);
}

wingbeat_status rig_open(rig *r, const char *text, const wingbeat_plan *plan) {
    *r = (rig){0};
    if (!trial_parse(text, &r->trial))
        return WINGBEAT_ERROR_ARGUMENT;
    const wingbeat_problem problem = trial_problem(&r->trial);
    wingbeat_status status = plan ? WINGBEAT_OK : wingbeat_plan_create(&problem, &r->owned);
    r->plan = plan ? plan : r->owned;
    if (status == WINGBEAT_OK)
        status = open_arrays(r);
    if (status == WINGBEAT_OK && trial_has_spectrum(&r->trial))
        status = open_spectrum(r);
    if (status != WINGBEAT_OK)
        return status;

    const view *in = &r->views[INPUT], *out = &r->views[OUTPUT];
    r->input = in->arena->expected + in->origin;
    r->output = out->arena->found + out->origin;
    arena_poison(out->arena, 0);
    arena_poison(in->arena, 1);
    view_randomize(in, &(rng){1});
    return WINGBEAT_OK;
}

void rig_close(rig *r) {
    for (int side = INPUT; side < SIDES; side++)
        arena_close(&r->arenas[side]);
    arena_close(&r->work);
    arena_close(&r->spectrum);
    wingbeat_plan_destroy(r->owned);
}

wingbeat_status rig_run(const rig *r) {
    const view *in = &r->views[INPUT], *out = &r->views[OUTPUT];
    const wingbeat_call call = {
        .size = sizeof call,
        .input = view_pointer(in, 0),
        .output = view_pointer(out, 0),
        .work = r->work.memory,
        .scale = r->trial.scale,
        .direction = r->direction,
        .scalars = r->trial.scalars,
        .spectrum = r->spectrum.memory ? view_pointer(&r->spectra, 0) : NULL,
    };
    wingbeat_status status = arena_upload(out->arena);
    if (status == WINGBEAT_OK)
        status = arena_upload(in->arena);
    if (status == WINGBEAT_OK)
        status = wingbeat_execute(r->plan, &call);
    return status == WINGBEAT_OK ? arena_download(out->arena) : status;
}

bool rig_agrees(const rig *a, const rig *b) {
    const view *v = &a->views[OUTPUT];
    const char *other = b->views[OUTPUT].arena->found;
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        if (memcmp(v->arena->found + c.byte, other + c.byte, (size_t)v->real_bytes) != 0)
            return false;
    return true;
}
