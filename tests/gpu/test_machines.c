/* Plans for each GPU that STANDIN_GPUS lists: within its limits, right, and taken by ptxas. */
#include "api/lower.h"
#include "gpu/variant.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 1024, FEWEST_REGISTERS = 24, RESERVED_SHARED_BYTES = 1024 };

static wingbeat_device device;
static wb_machine *machine;

static trial on_device(trial t) {
    t.device = device;
    return t;
}

static trial random_on_device(uint64_t seed, int64_t points) {
    rng r = {seed + 1000 * (uint64_t)device};
    const wingbeat_kind kind = (wingbeat_kind)rng_range(&r, 0, WINGBEAT_FILTER_REAL);
    const int64_t precision = rng_range(&r, 0, kind <= WINGBEAT_C2R ? WINGBEAT_BF16 : WINGBEAT_F64);
    return on_device(random_trial(&r, kind, (wingbeat_precision)precision, points, seed % 2));
}

/* ---- Limits ---------------------------------------------------------------------------------- */

/* The blocks that the kernel promises ptxas to run side by side must fit too. */
static bool fits(const wb_pass *pass, int resident) {
    const wb_tile *tile = &pass->tile;
    const int reserved = machine->architecture >= 80 ? RESERVED_SHARED_BYTES : 0;
    return tile->threads <= MOST_THREADS && tile->shared_bytes <= machine->shared_per_block &&
           wb_tile_count(pass, tile) <= INT32_MAX && resident >= 1 &&
           resident <= machine->blocks_per_processor &&
           resident * tile->threads <= machine->threads_per_processor &&
           resident * tile->threads * FEWEST_REGISTERS <= machine->registers_per_processor &&
           resident * (tile->shared_bytes + reserved) <= machine->shared_per_processor;
}

TEST(plans_stay_within_the_limits) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const trial t = random_on_device(seed, INT64_C(1) << 33);
        const wingbeat_problem problem = trial_problem(&t);
        wb_route route = route_of(&problem, 0);
        bool good = true;
        for (const wb_segment *s = route.segments; s < route.segments + route.segment_count; s++) {
            for (int i = 0; i < s->count; i++)
                good &= fits(&route.passes[s->first + i], s->blocks_per_processor[i]);
            good &= !s->fused || wb_fused_blocks(&route, s, WB_MAX_GROUPS) <= INT32_MAX;
        }
        wb_route_free(&route);
        expect_of(&t, NULL, good, "a launch passes the limits of sm_%d", machine->architecture);
    }
}

/* ---- Results --------------------------------------------------------------------------------- */

static bool can_be_one_pass(const trial *t) {
    bool can = false;
    for (uint64_t seed = 0; seed < 4; seed++)
        can |= trial_traits(t, seed) & ONE_PASS;
    return can;
}

static int64_t smooth_below(int64_t n) {
    while (largest_factor(--n) > 5)
        continue;
    return n;
}

/* With one processor, a single transform fills the GPU and so is not cut to spread it. */
TEST(the_largest_tile_is_right_and_so_is_the_next_length) {
    keep_a_share(machine, machine->processors);
    machine->l2_bytes = 1;
    for (int wide = 0; wide < 2; wide++) {
        trial above = on_device(gpu_trial("c2c %s 1 1", wide ? "f64" : "f32")), t = above;
        t.length[1] = smooth_below(machine->shared_per_block / (wide ? 16 : 8) * 9 / 8);
        for (; !can_be_one_pass(&t); t.length[1] = smooth_below(t.length[1]))
            above = t;
        assert_true(t.length[1] * (wide ? 16 : 8) > machine->shared_per_block / 4);
        const wingbeat_problem problem = trial_problem(&t);
        expect_variant_right(&t, seed_with(&problem, ONE_PASS));
        expect_variant_right(&above, 0);
    }
}

TEST(random_problems_are_right) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        const trial t = random_on_device(seed, 1 << 15);
        expect_variant_right(&t, 0);
    }
    /* Before sm_80 there is no instruction that rounds to bfloat16. */
    assert_true(case_passes(device, "c2c bf16 100 7"));
}

TEST(a_fused_launch_is_right) {
    keep_a_share(machine, machine->processors / 2);
    machine->l2_bytes = 1 << 20;
    machine->bandwidth /= 4;
    const trial t = on_device(gpu_trial("c2r f32 96x160 9"));
    const wingbeat_problem problem = trial_problem(&t);
    expect_variant_right(&t, seed_with(&problem, FUSED));
}

/* ---- ptxas ----------------------------------------------------------------------------------- */

/* ptxas 13 does not compile for a V100, but still holds PTX to its own `.target`. An A100 takes as
 * many threads and blocks. */
static bool assembles(char *ptxas, const char *ptx) {
    char path[] = "kernel-XXXXXX.ptx", target[32];
    const int file = mkstemps(path, 4);
    assert_true(dprintf(file, "%s", ptx) > 0);
    close(file);
    snprintf(target, sizeof target, "-arch=sm_%d",
             machine->architecture < 75 ? 80 : machine->architecture);
    char *const command[] = {ptxas, target, "-Werror", "-o", "/dev/null", path, NULL};
    pid_t pid;
    int status;
    assert_int_equal(posix_spawn(&pid, command[0], NULL, NULL, command, environ), 0);
    assert_int_equal(waitpid(pid, &status, 0), pid);
    if (status == 0)
        unlink(path);
    return status == 0;
}

TEST(ptxas_takes_the_kernels) {
    static const char *const cases[] = {"c2c bf16 96x256 4000", "c2r f16 100 100000",
                                        "dct2 f64 83 100000", "c2c f32 65536 1000 inplace",
                                        "filter f32 60 9 in_count=7 flags=24"};
    char *ptxas = getenv("PTXAS");
    if (!ptxas) {
        skip();
        return;
    }
    static wb_source source;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const trial t = on_device(gpu_trial("%s", cases[i]));
        const wingbeat_problem problem = trial_problem(&t);
        wingbeat_plan *plan = variant_plan(&problem, 0);
        const wb_placement *p = &plan->gpu->placements[t.placement == IN_PLACE];
        const wb_order order = {&p->problem, machine, &p->route, p->route.segments, .pass = 0};
        assert_ok(wb_generate(&order, &source));
        expect_of(&t, plan, assembles(ptxas, source.ptx.data), "ptxas refuses the first kernel");
        wb_text_free(&source.ptx);
        wingbeat_plan_destroy(plan);
    }
}

static wb_machine whole;

static int restore_machine(void **state) {
    (void)state;
    *machine = whole;
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_stay_within_the_limits),
        cmocka_unit_test(random_problems_are_right),
        cmocka_unit_test_teardown(the_largest_tile_is_right_and_so_is_the_next_length,
                                  restore_machine),
        cmocka_unit_test_teardown(a_fused_launch_is_right, restore_machine),
        cmocka_unit_test(ptxas_takes_the_kernels),
    };
    int failures = wingbeat_gpu_count() == 0;
    for (int i = 0; i < wingbeat_gpu_count(); i++) {
        device = WINGBEAT_DEVICE_GPU(i);
        machine = machine_of(device);
        whole = *machine;
        print_message("sm_%d\n", machine->architecture);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
