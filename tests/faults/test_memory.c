/* How much host memory the library takes, and when, on the CPU. */
#include "faults/heap.h"
#include "support/rig.h"
#include "support/testing.h"

#include <stdlib.h>

static wingbeat_status plan_row(wingbeat_kind kind, int64_t n, int64_t batch,
                                wingbeat_plan **plan) {
    const trial t = {.kind = kind, .batch_rank = 1, .rank = 1, .length = {batch, n}, .threads = 1};
    const wingbeat_problem problem = trial_problem(&t);
    return wingbeat_plan_create(&problem, plan);
}

/* The most host memory that planning takes, plus the work area. */
static long bytes_for(int64_t n, int64_t batch) {
    const long before = heap.bytes;
    heap.peak_bytes = before;
    wingbeat_plan *plan;
    assert_ok(plan_row(WINGBEAT_C2C, n, batch, &plan));
    const long bytes = heap.peak_bytes - before + (long)wingbeat_plan_work_size(plan);
    wingbeat_plan_destroy(plan);
    return bytes;
}

TEST(execution_allocates_nothing) {
    static const char *const cases[] = {"c2c f32 1009 3", "c2r f64 20x30 2",
                                        "dct4 f32 50 2 inplace", "r2c f32 256 256 threads=3"};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rig r;
        assert_ok(rig_open(&r, cases[i], NULL));
        const long before = heap.calls;
        assert_ok(rig_run(&r));
        assert_int_equal(heap.calls, before);
        rig_close(&r);
    }
}

TEST(plans_of_ever_new_lengths_leave_memory_flat) {
    const int count = 10000;
    long early = 0;
    for (int n = 1; n <= count; n++) {
        wingbeat_plan *plan;
        assert_ok(plan_row(n % 3, n, 1, &plan));
        wingbeat_plan_destroy(plan);
        if (n <= count / 2 && heap.bytes > early)
            early = heap.bytes;
    }
    assert_in_range(heap.bytes, 0, early + early / 2);
}

TEST(thousands_of_live_plans_are_small) {
    static wingbeat_plan *plans[4096];
    const long before = heap.bytes;
    for (size_t i = 0; i < COUNT(plans); i++)
        assert_ok(plan_row(WINGBEAT_C2C, 256, 1 + (int64_t)i, &plans[i]));
    assert_in_range((heap.bytes - before) / (long)COUNT(plans), 1, 32 << 10);
    for (size_t i = 0; i < COUNT(plans); i++)
        wingbeat_plan_destroy(plans[i]);
}

TEST(a_problem_past_the_limits_is_refused_before_anything_is_allocated) {
    wingbeat_plan *plan;
    const long before = heap.calls;
    assert_int_equal(plan_row(WINGBEAT_C2C, WINGBEAT_MAX_POINTS + 1, 1, &plan),
                     WINGBEAT_ERROR_SIZE);
    assert_int_equal(plan_row(WINGBEAT_R2C, 2, WINGBEAT_MAX_POINTS, &plan), WINGBEAT_ERROR_SIZE);
    assert_int_equal(plan_row(WINGBEAT_C2R, INT64_MAX, INT64_MAX, &plan), WINGBEAT_ERROR_SIZE);
    assert_int_equal(heap.calls, before);
}

TEST(the_largest_problems_plan_or_run_out_of_memory_cleanly) {
    static const int64_t lengths[] = {WINGBEAT_MAX_POINTS, WINGBEAT_MAX_POINTS - 87 /* a prime */,
                                      INT64_C(847288609443) /* 3^25 */, INT64_C(1048573) * 1048571};
    heap.cap = heap.bytes + (16 << 20);
    for (size_t i = 0; i < COUNT(lengths); i++)
        for (int kind = WINGBEAT_C2C; kind <= WINGBEAT_C2R; kind++) {
            wingbeat_plan *plan;
            const wingbeat_status status = plan_row(kind, lengths[i], 1, &plan);
            if (status != WINGBEAT_OK && status != WINGBEAT_ERROR_MEMORY)
                fail_msg("%s", wingbeat_last_error());
            wingbeat_plan_destroy(plan);
        }
    heap.cap = 0;
}

TEST(memory_grows_no_faster_than_the_length_and_not_with_the_batch) {
    static const int64_t lengths[] = {100000, 1000000, 10000000, 100003, 1000003};
    for (size_t i = 0; i < COUNT(lengths); i++)
        assert_in_range(bytes_for(lengths[i], 1), 0, 16 * 8 * lengths[i] + (4 << 20));
    assert_in_range(bytes_for(1024, WINGBEAT_MAX_POINTS / 1024), 0, 4 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(execution_allocates_nothing),
        cmocka_unit_test(plans_of_ever_new_lengths_leave_memory_flat),
        cmocka_unit_test(thousands_of_live_plans_are_small),
        cmocka_unit_test(a_problem_past_the_limits_is_refused_before_anything_is_allocated),
        cmocka_unit_test(the_largest_problems_plan_or_run_out_of_memory_cleanly),
        cmocka_unit_test(memory_grows_no_faster_than_the_length_and_not_with_the_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
