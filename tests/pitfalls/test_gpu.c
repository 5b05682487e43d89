/* The pitfalls that take the stand-in to see: what stays on a GPU, and GPUs that do not exist. */
#include "gpu/variant.h"

static wingbeat_plan *plan_rows(int length, int batch) {
    const trial t = gpu_trial("c2c f32 %d %d", length, batch);
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    return plan;
}

/* Smooth lengths, since the others share their kernels. */
static standin_resources after_more_lengths(int count) {
    static int n = 1;
    for (int i = 0; i < count; i++) {
        while (largest_factor(++n) > 13)
            continue;
        wingbeat_plan_destroy(plan_rows(n, 1));
    }
    return standin_live();
}

/* The library keeps a few idle plans and kernels, fewer than either half of this makes. */
TEST(plans_of_ever_new_lengths_leave_the_gpu_flat) {
    const standin_resources early = after_more_lengths(250), late = after_more_lengths(250);
    assert_in_range(late.modules, 1, early.modules + early.modules / 4);
    assert_in_range(late.allocations, 1, early.allocations + early.allocations / 4);
    assert_in_range(late.bytes, 1, 16 << 20);
    assert_int_equal(late.streams + late.events, 0);
    assert_int_equal(late.context_references, early.context_references);
}

TEST(thousands_of_live_plans_of_one_problem_hold_no_more_than_one) {
    static wingbeat_plan *plans[4096];
    plans[0] = plan_rows(1009, 8);
    const standin_resources one = standin_live();
    for (size_t i = 1; i < COUNT(plans); i++)
        plans[i] = plan_rows(1009, 8);
    const standin_resources all = standin_live();
    assert_memory_equal(&all, &one, sizeof one);
    for (size_t i = 0; i < COUNT(plans); i++)
        wingbeat_plan_destroy(plans[i]);
}

/* The stand-in refuses PTX for a target later than its H100, as a GPU's driver would. */
TEST(a_gpu_that_was_never_seen_works_through_ptx) {
    static const int architectures[] = {72, 87, 88, 121, 250};
    static const char *const cases[] = {"c2c f32 4096 3", "r2c bf16 100 7", "c2r f64 131x20 2"};
    wb_machine *machine = machine_of(WINGBEAT_DEVICE_CUDA);
    const wb_machine real = *machine;
    for (size_t i = 0; i < COUNT(architectures); i++) {
        machine->architecture = architectures[i];
        machine->early_launch = machine->prefetches = architectures[i] >= 90;
        for (size_t j = 0; j < COUNT(cases); j++) {
            const trial t = gpu_trial("%s", cases[j]);
            expect_variant_right(&t, 0);
        }
    }
    *machine = real;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_of_ever_new_lengths_leave_the_gpu_flat),
        cmocka_unit_test(thousands_of_live_plans_of_one_problem_hold_no_more_than_one),
        cmocka_unit_test(a_gpu_that_was_never_seen_works_through_ptx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
