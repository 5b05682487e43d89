/* Finite data raises no floating-point exception, so a program that traps them can run. A lane that
 * holds no data is computed like any other, and must not hold what an earlier tile or call left. */
#include "support/testing.h"
#include "support/verify.h"

#include <fenv.h>
#include <stdio.h>

/* Each half is a signalling NaN as a float, and the whole as a double is too large to add to. */
#define TRAP UINT64_C(0x7fefffff7f800001)
#define OTHER_TRAP UINT64_C(0x7ff000017f7fffff)

static void lay_traps(volatile void *start, size_t bytes, uint64_t trap) {
    volatile unsigned char *byte = start;
    for (size_t i = 0; i < bytes; i++)
        byte[i] = (unsigned char)(trap >> (uintptr_t)&byte[i] % 8 * 8);
}

__attribute__((noinline)) static void lay_traps_on_the_stack(uint64_t trap) {
    volatile uint64_t below[4096];
    for (size_t i = 0; i < COUNT(below); i++)
        below[i] = trap;
}

static int raised;

static wingbeat_status execute_among_traps(const void *plan, const wingbeat_call *call) {
    static int calls;
    const uint64_t trap = calls++ % 2 ? TRAP : OTHER_TRAP;
    lay_traps(call->work, wingbeat_plan_work_size(plan), trap);
    lay_traps_on_the_stack(trap);
    assert_int_equal(feclearexcept(FE_ALL_EXCEPT), 0);
    const wingbeat_status status = wingbeat_execute(plan, call);
    raised |= fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    return status;
}

static bool raises(trial t) {
    t.device = WINGBEAT_DEVICE_CPU;
    t.threads = 1;
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    raised = 0;
    assert_true(verify_with(&t, execute_among_traps, plan, wingbeat_plan_work_size(plan)).passed);
    char text[TRIAL_TEXT_BYTES], description[2048];
    trial_print(&t, text);
    wingbeat_plan_describe(plan, description, sizeof description);
    if (raised)
        print_error("%s raises %#x\n%s", text, raised, description);
    wingbeat_plan_destroy(plan);
    return raised;
}

TEST(known_cases_raise_nothing) {
    static const char *const cases[] = {
        "dct2 f64 39x1x1006 -", "dct2 f32 39 1006 in=2,2012 out=2,2012",
        "r2c f32 945 1",        "c2r f64 2187 1",
        "dst1 f32 255x40 1",    "c2c f32 1009 2",
        "c2c f32 131 5 columns"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        trial t;
        assert_true(trial_parse(cases[i], &t));
        assert_false(raises(t));
    }
}

TEST(random_problems_raise_nothing) {
    int failures = 0;
    for (uint64_t i = 0; i < 600 && failures < 5; i++) {
        rng r = {i};
        const wingbeat_kind kind = i % 2 ? WINGBEAT_R2R : rng_range(&r, 0, WINGBEAT_FILTER_REAL);
        const wingbeat_precision precision = rng_range(&r, WINGBEAT_F32, WINGBEAT_F64);
        const trial t = i % 3 ? random_trial(&r, kind, precision, 1500, rng_one_in(&r, 2))
                              : random_fused_trial(&r, kind, precision, 1500);
        /* A half may really overflow. */
        if (type_precision(trial_type(&t, OUTPUT)) != WINGBEAT_F16)
            failures += raises(t);
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_cases_raise_nothing),
        cmocka_unit_test(random_problems_raise_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
