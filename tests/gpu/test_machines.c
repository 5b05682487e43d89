/* Plans for each GPU that STANDIN_GPUS lists: within its limits, right, and taken by ptxas. */
#include "api/lower.h"
#include "gpu/variant.h"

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

/* route_of checks the invariants, and the machine's limits are among them. */
TEST(plans_stay_within_the_limits) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        const trial t = random_on_device(seed, INT64_C(1) << 33);
        const wingbeat_problem problem = trial_problem(&t);
        wb_route route = route_of(&problem, 0);
        assert_true(route.seconds > 0);
        wb_route_free(&route);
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

TEST(passes_are_fused_only_where_blocks_may_wait) {
    keep_a_share(machine, machine->processors / 2);
    machine->l2_bytes = 1 << 20;
    machine->bandwidth /= 4;
    machine->largest_cluster = 1;
    const trial t =
        on_device(gpu_trial("c2r f32 %s", machine->blocks_may_wait ? "96x160 9" : "384x160 2"));
    const wingbeat_problem problem = trial_problem(&t);
    expect_variant_right(&t, seed_with(&problem, machine->blocks_may_wait ? FUSED : APART));
}

/* The tiny GPU has no room for the three digits that this takes. */
TEST(a_cluster_shares_one_real_line) {
    if (machine->largest_cluster < 2 || machine->shared_per_block < 200 << 10)
        return;
    keep_a_share(machine, machine->processors / 2);
    machine->l2_bytes = 1;
    const trial t = on_device(gpu_trial("c2r f64 32768 1"));
    const wingbeat_problem problem = trial_problem(&t);
    expect_variant_right(&t, seed_with(&problem, ONE_PASS | CLUSTER));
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
        cmocka_unit_test_teardown(a_cluster_shares_one_real_line, restore_machine),
        cmocka_unit_test_teardown(the_largest_tile_is_right_and_so_is_the_next_length,
                                  restore_machine),
        cmocka_unit_test_teardown(passes_are_fused_only_where_blocks_may_wait, restore_machine),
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
