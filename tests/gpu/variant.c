#include "gpu/variant.h"

#include "api/device.h"
#include "gpu/algorithms/list.h"
#include "gpu/invariants.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_SEEDS 400

static void succeed(wingbeat_status status) {
    assert_string_equal(status == WINGBEAT_OK ? "" : wingbeat_last_error(), "");
}

void *driver_symbol(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name); }

trial gpu_trial(const char *format, ...) {
    trial t;
    va_list arguments;
    va_start(arguments, format);
    const bool parsed = trial_format(&t, WINGBEAT_DEVICE_CUDA, format, arguments);
    va_end(arguments);
    assert_true(parsed);
    if (t.placement != BOTH_PLACEMENTS)
        t.flags |= t.placement == IN_PLACE ? WINGBEAT_ONLY_IN_PLACE : WINGBEAT_ONLY_OUT_OF_PLACE;
    return t;
}

trial random_gpu_trial(uint64_t seed, int64_t points) {
    rng r = {seed};
    const wingbeat_kind kind = (wingbeat_kind)rng_range(&r, 0, WINGBEAT_FILTER_REAL);
    const int64_t precision = rng_range(&r, 0, kind <= WINGBEAT_C2R ? WINGBEAT_BF16 : WINGBEAT_F64);
    trial t = seed % 3 ? random_trial(&r, kind, (wingbeat_precision)precision, points, seed % 2)
                       : random_fused_trial(&r, kind, (wingbeat_precision)precision, points);
    t.device = WINGBEAT_DEVICE_CUDA;
    return t;
}

static wb_gpu *gpu_of(wingbeat_device given) {
    wb_device *device;
    succeed(wb_find_device(given, &device));
    return (wb_gpu *)device;
}

wb_machine *machine_of(wingbeat_device device) { return &gpu_of(device)->machine; }

void keep_a_share(wb_machine *machine, int parts) {
    const int kept = (machine->processors + parts - 1) / parts;
    machine->l2_bytes = machine->l2_bytes * kept / machine->processors;
    machine->bandwidth *= (double)kept / machine->processors;
    machine->processors = kept;
}

void pretend_tiny(wb_machine *machine) {
    machine->processors = 2;
    machine->shared_per_processor = 36 << 10;
    machine->shared_per_block = 8 << 10;
    machine->l2_bytes = 128 << 10;
    machine->bandwidth = 1e10;
    machine->largest_cluster = machine->largest_cluster > 1 ? 2 : 1;
}

static const wb_problem *first_placement(const wb_lowered *lowered) {
    const wb_request *request = &lowered->request;
    return request->out_of_place ? request->out_of_place : request->in_place;
}

wb_problem lowered_problem(const wingbeat_problem *problem) {
    wb_lowered lowered;
    succeed(wb_lower(problem, &lowered));
    return *first_placement(&lowered);
}

wb_route route_of(const wingbeat_problem *problem, uint64_t seed) {
    const wb_problem lowered = lowered_problem(problem);
    const wb_machine *machine = machine_of(problem->device);
    wb_route route;
    succeed(wb_route_plan(&lowered, machine, wb_algorithms, seed, &route));
    const char *broken = broken_invariant(&lowered, machine, &route);
    if (broken) {
        wb_text text = {0};
        wb_route_print(&lowered, &route, &text);
        fail_msg("with seed %ju, this does not hold: %s\n%s", (uintmax_t)seed, broken, text.data);
    }
    return route;
}

/* ---- Traits ---------------------------------------------------------------------------------- */

static unsigned when(bool condition, unsigned traits) { return condition ? traits : 0; }

static unsigned pass_traits(const wb_pass *pass) {
    unsigned traits = when(pass->rank > 1, AXES) | when(pass->done > 1, CUT) |
                      when(pass->embedding.algorithm == &wb_bluestein, CHIRP) |
                      when(pass->embedding.algorithm == &wb_rader, RADER) | when(pass->real, FOLD) |
                      when(pass->flow == WB_ROUND && !pass->embedding.algorithm, TURN) |
                      when(pass->late_turn, LATE_PRODUCT) | when(pass->tile.cluster > 1, CLUSTER) |
                      when(pass->tile.prefetches, PREFETCH);
    int parts_done = 0;
    for (int i = 0; i < pass->dim_count; i++) {
        parts_done += pass->dims[i].done > 0;
        traits |= when(pass->dims[i].links[WB_TARGET].skew, SKEW);
    }
    for (int i = 0; i < pass->tile.digit_count; i++)
        traits |= when(largest_factor(pass->tile.digits[i].radix) > 13, PRIME) |
                  when(wb_is_paired(pass, &pass->tile, i), PAIRED);
    for (int i = 0; i < pass->tile.stage_count; i++)
        traits |= when(pass->tile.stages[i].digit == WB_COPY, STAGED);
    return traits | when(parts_done > 1, CUT_TWICE);
}

static unsigned nest_traits(const wb_nest *nest) {
    unsigned traits = 0;
    for (int i = 0; i < nest->count; i++)
        traits |= when(nest->loops[i].n % nest->loops[i].chunk, RAGGED);
    return traits;
}

static unsigned segment_traits(const wb_segment *s) {
    const int64_t chunks = wb_chunk_count(&s->nest);
    if (!s->fused)
        return when(chunks > 1, TEMP_CHUNKS);
    return FUSED | when(s->count > 2, PHASES) | when(!s->slots, IN_ARRAY) |
           when(s->slots && s->slots < chunks, RING) | when(chunks > WB_MAX_GROUPS, RELAUNCH);
}

int launch_count(const wb_route *route) {
    int count = 0;
    for (int i = 0; i < route->segment_count; i++)
        count += route->segments[i].fused ? 1 : route->segments[i].count;
    return count;
}

unsigned traits_of(const wb_route *route) {
    unsigned traits =
        when(route->pass_count == 1, ONE_PASS) | when(launch_count(route) == 1, ONE_LAUNCH) |
        when(route->segment_count > 1, SEGMENTS) | when(route->between_bytes, HOME) |
        when(wb_chunk_count(&route->nest) > 1, HOME_CHUNKS) | nest_traits(&route->nest);
    for (const wb_segment *s = route->segments; s < route->segments + route->segment_count; s++) {
        unsigned own = segment_traits(s) | nest_traits(&s->nest);
        for (int i = 0; i < s->count; i++)
            own |= pass_traits(&route->passes[s->first + i]);
        traits |= own | when(own & CUT && own & AXES, CUT_AXIS);
    }
    return traits | when(!(traits & (FUSED | ONE_PASS)), APART);
}

static unsigned problem_traits(const wingbeat_problem *problem, uint64_t seed) {
    wb_route route = route_of(problem, seed);
    const unsigned traits = traits_of(&route);
    wb_route_free(&route);
    return traits;
}

unsigned trial_traits(const trial *t, uint64_t seed) {
    const wingbeat_problem problem = trial_problem(t);
    return problem_traits(&problem, seed);
}

uint64_t seed_from(uint64_t first, const wingbeat_problem *problem, unsigned traits) {
    for (uint64_t seed = first; seed < first + MOST_SEEDS; seed++)
        if ((problem_traits(problem, seed) & traits) == traits)
            return seed;
    wb_lowered lowered;
    wb_text text = {0};
    wb_route best = route_of(problem, 0);
    succeed(wb_lower(problem, &lowered));
    wb_route_print(first_placement(&lowered), &best, &text);
    fail_msg("no route has the traits %#x; the best lacks %#x:\n%s", traits,
             traits & ~traits_of(&best), text.data);
    return 0;
}

/* ---- Plans ----------------------------------------------------------------------------------- */

wingbeat_plan *variant_plan_as(wb_kernel_mode mode, const wingbeat_problem *problem,
                               uint64_t seed) {
    wb_route checked = route_of(problem, seed);
    wb_route_free(&checked);
    wb_lowered lowered;
    wb_gpu *gpu = gpu_of(problem->device);
    wb_gpu_plan *own;
    wingbeat_plan *plan;
    succeed(wb_lower(problem, &lowered));
    succeed(wb_gpu_plan_build_as(mode, &lowered.request, gpu, (uint64_t[]){seed, seed}, &own));
    succeed(wb_plan_adopt(&lowered, &gpu->device, (wb_plan *)own, &plan));
    return plan;
}

void expect_of(const trial *t, const wingbeat_plan *plan, bool good, const char *format, ...) {
    if (good)
        return;
    char text[TRIAL_TEXT_BYTES], message[1024], description[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    trial_print(t, text);
    wingbeat_plan_describe(plan, description, sizeof description);
    fprintf(stderr, "%s\n%s", text, description);
    fail_msg("%s", message);
}

void expect_right(const trial *t, const wingbeat_plan *plan) {
    const verdict v = verify_plan(t, plan);
    expect_of(t, plan, v.passed, "%s", v.message);
}

void expect_variant_right(const trial *t, uint64_t seed) {
    const wingbeat_problem problem = trial_problem(t);
    wingbeat_plan *plan = variant_plan(&problem, seed);
    const verdict v = verify_plan(t, plan);
    expect_of(t, plan, v.passed, "seed %ju: %s", (uintmax_t)seed, v.message);
    wingbeat_plan_destroy(plan);
}
