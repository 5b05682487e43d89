/* On each route, a callback is called exactly once for each element, with its own pointers. */
#include "gpu/variant.h"
#include "support/view.h"

#include <stdlib.h>
#include <string.h>

enum { SHARED_BYTES = WINGBEAT_MAX_CALLBACK_SHARED_BYTES };

/* A callback's info. */
typedef struct tally {
    size_t element_bytes, count;
    unsigned char *calls; /* by offset */
    int64_t strays;       /* calls with an offset outside the array, or without shared memory */
} tally;

static bool note(tally *t, size_t offset, char *shared) {
    const bool good = offset < t->count && shared;
    t->strays += !good;
    if (good) {
        t->calls[offset]++;
        shared[0] = shared[SHARED_BYTES - 1] = 0x7f; /* which spoils the tile, if they overlap */
    }
    return good;
}

static void load(void *data, size_t offset, void *value, void *info, void *shared) {
    const size_t bytes = ((tally *)info)->element_bytes;
    if (note(info, offset, shared))
        memcpy(value, (char *)data + offset * bytes, bytes);
}

static void store(void *data, size_t offset, void *value, void *info, void *shared) {
    const size_t bytes = ((tally *)info)->element_bytes;
    if (note(info, offset, shared))
        memcpy((char *)data + offset * bytes, value, bytes);
}

static wingbeat_status execute_with_shared(const void *plan, const wingbeat_call *call) {
    wingbeat_call with_shared = *call;
    with_shared.callback_shared_bytes = SHARED_BYTES;
    return wingbeat_execute(plan, &with_shared);
}

/* The harness runs a plan twice. */
static bool was_called_once_a_run(const view *v, tally *t) {
    bool good = t->strays == 0;
    for (cursor c = view_start(v); !c.done; view_next(v, &c))
        if (c.part == 0)
            t->calls[(c.byte - v->origin) / v->element_bytes] -= 2;
    for (size_t i = 0; i < t->count; i++)
        good &= t->calls[i] == 0;
    return good;
}

static void check(const char *text, unsigned traits, unsigned sides) {
    const trial t = gpu_trial("%s", text);
    view views[SIDES];
    tally tallies[SIDES];
    wingbeat_callback callbacks[SIDES];
    for (int side = INPUT; side < SIDES; side++) {
        views[side] = view_of(&t, side, t.placement == IN_PLACE);
        const view *v = &views[side];
        const size_t count = (size_t)(v->high / v->element_bytes);
        tallies[side] = (tally){(size_t)v->element_bytes, count, calloc(count, 1), 0};
        callbacks[side] = (wingbeat_callback){.size = sizeof *callbacks,
                                              .image = STANDIN_IMAGE,
                                              .image_bytes = sizeof STANDIN_IMAGE,
                                              .symbol = side == INPUT ? "load" : "store",
                                              .info = &tallies[side]};
    }
    wingbeat_problem problem = trial_problem(&t);
    problem.load = sides >> INPUT & 1 ? &callbacks[INPUT] : NULL;
    problem.store = sides >> OUTPUT & 1 ? &callbacks[OUTPUT] : NULL;
    wingbeat_plan *plan = variant_plan(&problem, seed_with(&problem, traits));
    const verdict v = verify_with(&t, execute_with_shared, plan, plan->work_size);
    expect_of(&t, plan, v.passed, "%s", v.message);
    for (int side = INPUT; side < SIDES; side++) {
        expect_of(&t, plan,
                  !(sides >> side & 1) || was_called_once_a_run(&views[side], &tallies[side]),
                  "%s is not called once for each element", callbacks[side].symbol);
        free(tallies[side].calls);
    }
    wingbeat_plan_destroy(plan);
}

TEST(each_element_meets_its_callback_once) {
    static const struct {
        const char *text;
        unsigned traits;
    } rows[] = {
        {"c2c f32 120 7", ONE_PASS},
        {"c2c f64 8x12 5 inplace", ONE_PASS | AXES},
        {"c2c f16 60 13 columns", ONE_PASS},
        {"r2c f32 256 5", ONE_PASS | FOLD},
        {"c2r f32 256 5", ONE_PASS | FOLD},
        {"c2r f64 105 5 inplace", ONE_PASS | FOLD},
        {"c2c f32 127 3", ONE_PASS | CHIRP},
        {"r2c f32 127 3", ONE_PASS | CHIRP},
        {"c2r f64 166 3", ONE_PASS | CHIRP},
        {"c2c f32 4096 1", APART | CUT},
        {"r2c f32 9000 1", APART | CUT | FOLD},
        {"c2r f32 9000 1", APART | CUT | FOLD},
        {"c2c f32 2003 1", CUT | CHIRP},
        {"c2c f32 50x70 1", SEGMENTS},
        {"c2c f32 4096 12", FUSED | CUT},
        {"c2r f32 80x90 12", FUSED | FOLD},
        {"filter f32 200 3 in_count=90 out_first=5 out_count=70", TURN},
    };
    standin_define("load", load);
    standin_define("store", store);
    for (size_t i = 0; i < COUNT(rows); i++)
        for (unsigned sides = 1; sides < 1U << SIDES; sides++)
            check(rows[i].text, rows[i].traits, sides);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_element_meets_its_callback_once)};
    return on_standin() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
