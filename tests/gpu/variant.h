/* Plans by other routes than the best, and the traits that tell routes apart.
 *
 * Tests ask for a route by its traits and let a search of seeds find it, so they reach each part of
 * the generator whatever the cost model happens to prefer. */
#ifndef TESTS_GPU_VARIANT_H
#define TESTS_GPU_VARIANT_H

#include "api/plan.h"
#include "gpu/run/plan.h"
#include "standin/standin.h"
#include "support/testing.h"
#include "support/verify.h"

enum {
    ONE_PASS = 1 << 0,
    ONE_LAUNCH = 1 << 1, /* for each chunk */
    AXES = 1 << 2,       /* several in one block */
    CUT = 1 << 3,        /* a length, between passes */
    CUT_TWICE = 1 << 4,
    FUSED = 1 << 5,
    PHASES = 1 << 6,    /* three or more passes in a fused launch */
    IN_ARRAY = 1 << 7,  /* fused passes meet without scratch */
    RING = 1 << 8,      /* or in slots that are used again */
    RAGGED = 1 << 9,    /* the last chunk is short */
    RELAUNCH = 1 << 10, /* more groups than one fused launch takes */
    APART = 1 << 11,    /* several launches, none of them fused */
    SEGMENTS = 1 << 12,
    HOME = 1 << 13,        /* segments meet in the work area */
    HOME_CHUNKS = 1 << 14, /* which holds only a part of the batch */
    TEMP_CHUNKS = 1 << 15, /* as does the scratch between the launches of a segment */
    CHIRP = 1 << 16,
    PRIME = 1 << 17, /* a butterfly above 13 */
    FOLD = 1 << 18,  /* a half digit */
    TURN = 1 << 19,  /* a filter's product, between forward and backward stages */
    LATE_PRODUCT = 1 << 20,
    STAGED = 1 << 21, /* a copy through shared memory */
    CLUSTER = 1 << 22,
    RADER = 1 << 23,
    CUT_AXIS = 1 << 24, /* between passes that also take whole axes */
    SKEW = 1 << 25,     /* so that both work in place */
    PAIRED = 1 << 26,   /* a butterfly in two threads */
    PREFETCH = 1 << 27
};

/* A function of the driver that the library opens, or null. standin/standin.h has its type. */
void *driver_symbol(const char *name);
#define DRIVER(name) ((__typeof__(&(name)))driver_symbol(#name))

static inline bool on_real_gpu(void) { return !DRIVER(standin_live); }

/* A trial on the current GPU, for its own placements only. support/trial.h describes the text. */
trial gpu_trial(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Of any kind and precision, with at most so many points. One in three has programs. */
trial random_gpu_trial(uint64_t seed, int64_t points);

static inline const wb_gpu_plan *inside_of(const wingbeat_plan *plan) {
    return (const wb_gpu_plan *)plan->own;
}

/* The description that planning goes by, for tests to shrink. Plans that the cache holds stay. */
wb_machine *machine_of(wingbeat_device device);

/* Keeps one part in so many of a GPU's processors, cache and bandwidth. */
void keep_a_share(wb_machine *machine, int parts);

/* Makes it like the stand-in's `tiny`. */
void pretend_tiny(wb_machine *machine);

/* A problem's first placement, and its route, whose invariants are checked. Nothing is compiled. */
wb_problem lowered_problem(const wingbeat_problem *problem);
wb_route route_of(const wingbeat_problem *problem, uint64_t seed);

unsigned traits_of(const wb_route *route);
unsigned trial_traits(const trial *t, uint64_t seed);
int launch_count(const wb_route *route); /* for each chunk */

/* The first seed whose route has all these traits. The test fails if none has. */
uint64_t seed_from(uint64_t first, const wingbeat_problem *problem, unsigned traits);

static inline uint64_t seed_with(const wingbeat_problem *problem, unsigned traits) {
    return seed_from(0, problem, traits);
}

/* A plan that the cache does not know, for the public calls to execute and destroy. */
wingbeat_plan *variant_plan_as(wb_kernel_mode mode, const wingbeat_problem *problem, uint64_t seed);

static inline wingbeat_plan *variant_plan(const wingbeat_problem *problem, uint64_t seed) {
    return variant_plan_as(WB_KERNELS_COMPILED, problem, seed);
}

/* Fails the test, with all that is needed to repeat it, unless `good`. */
void expect_of(const trial *t, const wingbeat_plan *plan, bool good, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

void expect_right(const trial *t, const wingbeat_plan *plan);
void expect_variant_right(const trial *t, uint64_t seed);

#endif
