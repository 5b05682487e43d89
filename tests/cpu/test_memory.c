/* What the CPU back end promises about memory: work areas, shared tables and the stack. */
#include "support/reals.h"
#include "support/rig.h"
#include "support/testing.h"
#include "support/verify.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static size_t work_of(const char *text) {
    trial t;
    size_t bytes;
    assert_true(trial_parse(text, &t));
    const wingbeat_problem problem = trial_problem(&t);
    assert_ok(wingbeat_problem_work_size(&problem, &bytes));
    return bytes;
}

TEST(long_lines_and_transpositions_need_no_second_array) {
    static const char *const cases[] = {
        "c2c f64 16777216 1 threads=1",
        "c2c f64 8388608 1 threads=1",
        "c2c f32 14348907 1 threads=1",
        "c2c f64 9699690 1 threads=1",
        "r2c f64 16777216 1 inplace flags=1 threads=1",
        "c2c f64 1 4096x4096 inplace in=4096,1,1 out=1,4096,1 flags=1 threads=1",
        "c2c f64 1 8192x2048 inplace in=2048,1,1 out=1,8192,1 flags=1 threads=1",
        "dct3 f32 1 3x10000019 inplace in=10000019,1,1 out=1,3,1 flags=1 threads=1"};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_in_range(work_of(cases[i]), 0, 4 * MIB);
}

/* They are too long for the reference, so the other placement is the judge. */
static void expect_placements_agree(const char *text) {
    char own[128];
    rig apart, together;
    (void)snprintf(own, sizeof own, "%s inplace", text);
    assert_ok(rig_open(&apart, text, NULL));
    assert_ok(rig_open(&together, own, apart.plan));
    assert_in_range(wingbeat_plan_work_size(apart.plan), 0, 12 * MIB);
    assert_ok(rig_run(&apart));
    assert_ok(rig_run(&together));
    const view *out = &apart.views[OUTPUT];
    double errors = 0, norm = 0;
    for (int64_t i = 0; i < out->high / out->real_bytes; i++) {
        const double x = real_load(out->precision, apart.output, i);
        const double error = real_load(out->precision, together.output, i) - x;
        errors += error * error;
        norm += x * x;
    }
    const double bound = reference_bound(&apart.trial);
    assert_true(norm > 0 && errors <= bound * bound * norm);
    rig_close(&together);
    rig_close(&apart);
}

TEST(long_lines_in_panels_are_right) {
    expect_placements_agree("c2c f64 524288 1 threads=1");
    expect_placements_agree("c2c f32 1063125 1 threads=3");
    expect_placements_agree("r2c f64 1062882 1 threads=1");
    expect_placements_agree("c2r f64 1100000 1 threads=2");
}

TEST(matrices_of_any_shape_are_transposed_in_place) {
    static const int shapes[][3] = {{2, 3, 1},     {7, 7, 1},     {70, 70, 3},   {300, 300, 1},
                                    {5, 5, 700},   {3, 5, 700},   {90, 1009, 1}, {1009, 90, 1},
                                    {64, 1024, 1}, {3, 30011, 1}, {600, 131, 2}};
    static const char *const kinds[] = {"c2c f64", "dct3 f32", "c2c f16"};
    for (size_t i = 0; i < COUNT(shapes) * COUNT(kinds); i++) {
        const int *shape = shapes[i / COUNT(kinds)], m = shape[0], n = shape[1], v = shape[2];
        assert_true(case_passes(WINGBEAT_DEVICE_CPU,
                                "%s 1 %dx%dx%dx%d inplace in=%d,%d,%d,1,1 out=%d,%d,%d,1,1 "
                                "flags=%d threads=%d scale=%g",
                                kinds[i % COUNT(kinds)], m * n < 9000 ? 2 : 1, m, n, v,
                                m * n * v + 1, n * v, v, m * n * v + 1, v, m * v, i % 6 ? 1 : 25,
                                1 + (int)i % 2, i % 4 ? 0 : 0.5));
    }
    assert_true(case_passes(WINGBEAT_DEVICE_CPU,
                            "c2c f32 1 50x50 inplace in=-160,3,1 out=3,-160,1 flags=1"));
}

TEST(a_copy_keeps_every_bit) {
    static const uint32_t patterns[] = {0x80000000, 0x7f800001, 0xffc12345, 1};
    rig r;
    assert_ok(rig_open(&r, "dct3 f32 1 2x2 in=1,2,1", NULL));
    memcpy(r.input, patterns, sizeof patterns);
    assert_ok(rig_run(&r));
    const uint32_t expected[] = {patterns[0], patterns[2], patterns[1], patterns[3]};
    assert_memory_equal(r.output, expected, sizeof expected);
    rig_close(&r);
}

TEST(a_table_outlives_the_plan_that_made_it) {
    rig first, second;
    assert_ok(rig_open(&first, "r2c f64 2018 1", NULL));
    assert_ok(rig_open(&second, "r2c f64 2018 1", NULL));
    rig_close(&first);
    assert_true(verify_plan(&second.trial, second.plan).passed);
    rig_close(&second);
}

TEST(a_child_of_fork_keeps_and_makes_tables) {
    rig kept, fresh;
    assert_ok(rig_open(&kept, "c2c f64 1000 1", NULL));
    const pid_t child = fork();
    if (child == 0) {
        bool good = rig_open(&fresh, "c2c f64 1000 1", NULL) == WINGBEAT_OK &&
                    verify_plan(&kept.trial, kept.plan).passed;
        rig_close(&kept);
        good = good && verify_plan(&fresh.trial, fresh.plan).passed && trial_passes(&fresh.trial);
        _exit(!good);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    rig_close(&kept);
}

#define MOST_STACK (27 << 10) /* of 32 KiB, which the thread's own records share */

static _Alignas(4096) char stack[MIB];

static void *run_rig(void *r) {
    return rig_run(r) == WINGBEAT_OK ? __builtin_frame_address(0) : NULL;
}

TEST(execution_fits_a_small_stack) {
    static const char *const cases[] = {
        "c2c f32 256 1",
        "c2c f32 127 8 columns",
        "c2c f64 127x40x127 1 threads=1",
        "dct4 f16 254x9 2",
        "r2c f32 16129 1",
        "c2c f32 1 300x300x3 in=1,300,90000,1",
        "rfilter f64 30x508 2 out_type=rf16 frames=zeros,1,0,500,-9,9"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rig r;
        pthread_attr_t attributes;
        pthread_t thread;
        void *top;
        assert_ok(rig_open(&r, cases[i], NULL));
        memset(stack, 0x5a, sizeof stack);
        assert_int_equal(pthread_attr_init(&attributes), 0);
        assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
        assert_int_equal(pthread_create(&thread, &attributes, run_rig, &r), 0);
        assert_int_equal(pthread_join(thread, &top), 0);
        pthread_attr_destroy(&attributes);
        const char *deepest = stack;
        while (*deepest == 0x5a)
            deepest++;
        assert_in_range((char *)top - deepest, 1, MOST_STACK);
        rig_close(&r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_lines_and_transpositions_need_no_second_array),
        cmocka_unit_test(long_lines_in_panels_are_right),
        cmocka_unit_test(matrices_of_any_shape_are_transposed_in_place),
        cmocka_unit_test(a_copy_keeps_every_bit),
        cmocka_unit_test(a_table_outlives_the_plan_that_made_it),
        cmocka_unit_test(a_child_of_fork_keeps_and_makes_tables),
        cmocka_unit_test(execution_fits_a_small_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
