/* What the CPU back end promises about threads, ignored input and instruction sets. */
#include "support/reals.h"
#include "support/rig.h"
#include "support/testing.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void open_with(rig *r, const char *text, int threads) {
    char whole[128];
    (void)snprintf(whole, sizeof whole, "%s threads=%d", text, threads);
    assert_ok(rig_open(r, whole, NULL));
}

static bool plan_says(const wingbeat_plan *plan, const char *words) {
    char text[4096];
    wingbeat_plan_describe(plan, text, sizeof text);
    return strstr(text, words) != NULL;
}

static void expect_same_bits(const char *text, int threads) {
    rig alone, shared;
    open_with(&alone, text, 1);
    open_with(&shared, text, threads);
    assert_ok(rig_run(&alone));
    assert_ok(rig_run(&shared));
    if (!rig_agrees(&alone, &shared))
        fail_msg("%s differs on %d threads", text, threads);
    rig_close(&alone);
    rig_close(&shared);
}

TEST(any_number_of_threads_gives_the_same_bits) {
    static const char *const cases[] = {
        "c2c f32 100 1001",  "c2c f64 65536 1",    "c2c f32 32771 1",
        "r2c f32 140000 1",  "c2r f64 59049 1",    "dct3 f32 100000 1",
        "c2c f32 300x250 1", "r2c f64 40x50x60 1", "c2c f32 210 333 columns",
        "dct2 f32 8x8 1001", "c2c f16 64x48 30",   "c2c f64 50000 2 inplace",
        "c2c f32 78125 1",   "c2c f32 117649 1",   "r2c f32 98415 1",
        "c2r f32 131072 1",  "c2r f32 300x500 1",  "c2r f64 250x301 1 inplace",
        "r2c f64 12 9001",   "c2r f32 15x9 701"};
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_same_bits(cases[i], 2 + (int)i % 3 * 3);
}

TEST(threads_round_as_the_caller_does) {
    assert_int_equal(fesetround(FE_UPWARD), 0);
    expect_same_bits("c2c f32 256 1024", 4);
    assert_int_equal(fesetround(FE_TONEAREST), 0);
}

static bool takes_threads(const char *text) {
    rig r;
    open_with(&r, text, 4);
    const bool shared = plan_says(r.plan, "threads");
    rig_close(&r);
    return shared;
}

TEST(only_large_problems_take_threads) {
    assert_false(takes_threads("c2c f32 4096 1"));
    assert_false(takes_threads("r2c f64 64x64 2"));
    assert_true(takes_threads("c2c f32 65536 1"));
    assert_true(takes_threads("c2c f32 256x256 1"));
    assert_true(takes_threads("c2c f32 64 1024"));
}

TEST(the_environment_limits_the_instruction_set) {
    rig r;
    assert_int_equal(setenv("WINGBEAT_CPU_ISA", "portable", true), 0);
    open_with(&r, "c2c f32 1024 1", 1);
    assert_true(plan_says(r.plan, "portable"));
    rig_close(&r);

    assert_int_equal(setenv("WINGBEAT_CPU_ISA", "mmx", true), 0);
    assert_ok(rig_open(&r, "c2c f32 1024 1", NULL));
    rig_close(&r);
    wingbeat_device_info info = {.size = sizeof info};
    assert_int_not_equal(wingbeat_device_query(WINGBEAT_DEVICE_CPU, &info), WINGBEAT_OK);
    assert_non_null(strstr(wingbeat_last_error(), "WINGBEAT_CPU_ISA"));
    assert_int_equal(unsetenv("WINGBEAT_CPU_ISA"), 0);
}

TEST(c2r_never_reads_the_imaginary_parts_of_its_real_bins) {
    static const int lengths[] = {2, 8, 15, 16, 31, 64, 105, 1009, 2025};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        const int n = lengths[i];
        char text[64];
        (void)snprintf(text, sizeof text, "c2r f32 %d 1", n);
        rig r;
        open_with(&r, text, 1);
        real_store(WINGBEAT_F32, r.input, 1, NAN);
        real_store(WINGBEAT_F32, r.input, n % 2 ? 1 : n + 1, NAN);
        assert_ok(rig_run(&r));
        for (int j = 0; j < n; j++)
            assert_true(isfinite(real_load(WINGBEAT_F32, r.output, j)));
        rig_close(&r);
    }
}

static void expect_lengths_in_order(const char *text, const char *first, const char *last) {
    char description[4096];
    trial t;
    wingbeat_plan *plan;
    assert_true(trial_parse(text, &t));
    t.flags = WINGBEAT_ONLY_OUT_OF_PLACE;
    const wingbeat_problem problem = trial_problem(&t);
    assert_ok(wingbeat_plan_create(&problem, &plan));
    wingbeat_plan_describe(plan, description, sizeof description);
    wingbeat_plan_destroy(plan);
    const char *earlier = strstr(description, first), *later = strstr(description, last);
    if (!earlier || !later || earlier > later)
        fail_msg("%s does not come before %s:\n%s", first, last, description);
}

TEST(windows_shrink_the_data_early_and_grow_it_late) {
    expect_lengths_in_order("c2c f32 96x80 1", "length 80", "length 96");
    expect_lengths_in_order("c2c f32 96x80 1 out_first=-4,0 out_count=8,80", "length 96",
                            "length 80");
    expect_lengths_in_order("c2c f32 96x80 1 in_count=96,8", "length 96", "length 80");
    expect_lengths_in_order("c2r f32 96x80x6 1 in_count=8,80,4", "length 80", "length 96");
    expect_lengths_in_order("filter f32 96x80 1 in_count=96,8 out_count=96,8", "length 96", "turn");
    expect_lengths_in_order("filter f32 96x80 1 in_count=96,8 out_count=96,8", "length 96",
                            "length 80");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
        cmocka_unit_test(threads_round_as_the_caller_does),
        cmocka_unit_test(only_large_problems_take_threads),
        cmocka_unit_test(the_environment_limits_the_instruction_set),
        cmocka_unit_test(c2r_never_reads_the_imaginary_parts_of_its_real_bins),
        cmocka_unit_test(windows_shrink_the_data_early_and_grow_it_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
