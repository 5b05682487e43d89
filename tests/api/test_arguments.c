/* The native API refuses bad arguments by name, and its structs can grow. */
#include "api/refusal.h"

#include <stdlib.h>
#include <string.h>

static wingbeat_plan *plan_for(wingbeat_problem problem) {
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    return plan;
}

TEST(every_status_has_a_name_and_a_description_of_its_own) {
    for (int a = WINGBEAT_OK; a <= WINGBEAT_ERROR_INTERNAL; a++) {
        assert_memory_equal(wingbeat_status_name(a), "WINGBEAT_", 9);
        for (int b = -1; b < a; b++) {
            assert_string_not_equal(wingbeat_status_name(a), wingbeat_status_name(b));
            assert_string_not_equal(wingbeat_status_description(a), wingbeat_status_description(b));
        }
    }
    assert_non_null(wingbeat_status_name(1000));
    assert_non_null(wingbeat_status_description(1000));
}

TEST(a_bad_problem_is_refused_by_the_name_of_its_field) {
    const wingbeat_status argument = WINGBEAT_ERROR_ARGUMENT, size = WINGBEAT_ERROR_SIZE;
    const wingbeat_callback empty = {.size = sizeof empty};
    const bad_problem rows[] = {
        {argument, "problem.size", {.rank = 1, .shape = LIST(8)}},
        {argument, "kind", {EIGHT, .kind = 99}},
        {argument, "precision", {EIGHT, .precision = 99}},
        {argument, "flags", {EIGHT, .flags = 1U << 31}},
        {argument, "flags", {EIGHT, .flags = WINGBEAT_ONLY_IN_PLACE | WINGBEAT_ONLY_OUT_OF_PLACE}},
        {argument, "rank", {ON_CPU, .shape = LIST(8)}},
        {argument, "rank", {ON_CPU, .rank = WINGBEAT_MAX_RANK + 1, .shape = LIST(8)}},
        {argument, "batch_rank", {EIGHT, .batch_rank = -1}},
        {argument, "batch_rank", {EIGHT, .batch_rank = WINGBEAT_MAX_BATCH_RANK + 1}},
        {argument, "shape", {ON_CPU, .rank = 1}},
        {argument, "batch_shape", {EIGHT, .batch_rank = 1}},
        {argument, "output_strides[0]", {EIGHT, .output_strides = LIST(0)}},
        {argument, "threads", {EIGHT, .threads = -1}},
        {argument, "load.function", {EIGHT, .load = &empty}},
        {argument, "store.function", {EIGHT, .store = &empty}},
        {size, "shape[1]", {ON_CPU, .rank = 2, .shape = LIST(8, 0)}},
        {size, "shape[0]", {ON_CPU, .rank = 1, .shape = LIST(INT64_MIN)}},
        {size, "shape[0]", {ON_CPU, .rank = 1, .shape = LIST(WINGBEAT_MAX_POINTS + 1)}},
        {size, "shape[1]", {ON_CPU, .rank = 2, .shape = LIST(1LL << 32, 1LL << 32)}},
        {size, "batch_shape[0]", {EIGHT, .batch_rank = 1, .batch_shape = LIST(0)}},
        {size, "batch_shape[0]", {EIGHT, .batch_rank = 1, .batch_shape = LIST(INT64_MAX)}},
        {size, "input_strides[0]", {EIGHT, .input_strides = LIST(INT64_MIN)}},
        {size, "output_strides[0]", {EIGHT, .output_strides = LIST(WINGBEAT_MAX_SPAN / 4)}},
        {WINGBEAT_ERROR_DEVICE,
         "device",
         {.size = sizeof(wingbeat_problem), .device = -1, .rank = 1, .shape = LIST(8)}},
        {WINGBEAT_ERROR_PLACEMENT,
         "batch_output_strides",
         {EIGHT, .flags = WINGBEAT_ONLY_IN_PLACE, .batch_rank = 1, .batch_shape = LIST(2),
          .batch_output_strides = LIST(9)}},
    };
    expect_refusals(rows, COUNT(rows));
}

TEST(a_bad_call_is_refused_by_the_name_of_its_field_and_writes_nothing) {
    float x[32] = {1}, y[32] = {0};
    char work[1 << 16];
    wingbeat_plan *plan = plan_for(
        (wingbeat_problem){EIGHT, .kind = WINGBEAT_R2C, .flags = WINGBEAT_ONLY_OUT_OF_PLACE});
    assert_in_range(wingbeat_plan_work_size(plan), 0, sizeof work);
    const struct {
        wingbeat_status status;
        const char *name;
        wingbeat_call call;
    } rows[] = {
        {WINGBEAT_ERROR_ARGUMENT, "input", {.output = y}},
        {WINGBEAT_ERROR_ARGUMENT, "output", {.input = x}},
        {WINGBEAT_ERROR_ARGUMENT, "direction", {.input = x, .output = y, .direction = 2}},
        {WINGBEAT_ERROR_ARGUMENT, "direction", {.input = x, .output = y, .direction = 1}},
        {WINGBEAT_ERROR_ARGUMENT, "flags", {.input = x, .output = y, .flags = 1ULL << 63}},
        {WINGBEAT_ERROR_ALIGNMENT, "input", {.input = (char *)x + 2, .output = y}},
        {WINGBEAT_ERROR_ALIGNMENT, "output", {.input = x, .output = (char *)y + 1}},
        {WINGBEAT_ERROR_PLACEMENT, "output", {.input = y, .output = y}},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        wingbeat_call call = rows[i].call;
        call.size = sizeof call;
        call.work = work;
        expect_refusal(wingbeat_execute(plan, &call), rows[i].status, rows[i].name);
    }
    assert_memory_equal(y, (float[32]){0}, sizeof y);
    wingbeat_plan_destroy(plan);
}

TEST(a_missing_work_area_is_refused) {
    static float x[2 * 10007];
    const wingbeat_problem problem = {ON_CPU, .rank = 1, .shape = LIST(10007)};
    wingbeat_plan *plan = plan_for(problem);
    size_t bytes;
    assert_ok(wingbeat_problem_work_size(&problem, &bytes));
    assert_int_equal(bytes, wingbeat_plan_work_size(plan));
    const wingbeat_call call = {.size = sizeof call, .input = x, .output = x};
    expect_refusal(wingbeat_execute(plan, &call), WINGBEAT_ERROR_WORK_AREA, "work");
    wingbeat_plan_destroy(plan);
}

TEST(null_is_refused_or_harmless) {
    const wingbeat_problem problem = {EIGHT};
    const wingbeat_call call = {.size = sizeof call};
    const wingbeat_status argument = WINGBEAT_ERROR_ARGUMENT;
    wingbeat_plan *plan;
    expect_refusal(wingbeat_plan_create(NULL, &plan), argument, "problem");
    expect_refusal(wingbeat_plan_create(&problem, NULL), argument, "plan");
    expect_refusal(wingbeat_problem_work_size(&problem, NULL), argument, "bytes");
    expect_refusal(wingbeat_execute(NULL, &call), argument, "plan");
    expect_refusal(wingbeat_execute(NULL, NULL), argument, "call");
    expect_refusal(wingbeat_device_query(WINGBEAT_DEVICE_CPU, NULL), argument, "info");
    expect_refusal(wingbeat_malloc(WINGBEAT_DEVICE_CPU, 8, NULL), argument, "pointer");
    expect_refusal(wingbeat_copy(WINGBEAT_DEVICE_CPU, &plan, NULL, 8, NULL), argument, "from");
    assert_ok(wingbeat_free(WINGBEAT_DEVICE_CPU, NULL));
    assert_int_equal(wingbeat_plan_work_size(NULL), 0);
    assert_int_equal(wingbeat_plan_describe(NULL, NULL, 0), 0);
    wingbeat_plan_destroy(NULL);
}

/* An old program's struct ends early, and what lies behind it is none of the library's business. */
TEST(a_shorter_struct_gets_the_defaults) {
    const wingbeat_problem problem = {.size = offsetof(wingbeat_problem, batch_shape),
                                      .device = WINGBEAT_DEVICE_CPU,
                                      .rank = 1,
                                      .shape = LIST(2),
                                      .threads = -1};
    wingbeat_plan *plan = plan_for(problem);
    float x[4] = {1, 2, 3, 5}, y[4];
    const wingbeat_call call = {.size = offsetof(wingbeat_call, scale),
                                .input = x,
                                .output = y,
                                .work = test_malloc(wingbeat_plan_work_size(plan)),
                                .scale = 100,
                                .direction = 7};
    assert_ok(wingbeat_execute(plan, &call));
    assert_memory_equal(y, ((float[]){4, 7, -2, -3}), sizeof y);
    test_free(call.work);
    wingbeat_plan_destroy(plan);

    wingbeat_device_info info = {.size = offsetof(wingbeat_device_info, name), .name = "mine"};
    assert_ok(wingbeat_device_query(WINGBEAT_DEVICE_CPU, &info));
    assert_int_equal(info.device, WINGBEAT_DEVICE_CPU);
    assert_string_equal(info.name, "mine");
}

TEST(a_longer_struct_serves_until_it_uses_a_new_field) {
    struct {
        wingbeat_problem known;
        int64_t newer;
    } problem = {{EIGHT}, 0};
    problem.known.size = sizeof problem;
    wingbeat_plan *plan;
    assert_ok(wingbeat_plan_create(&problem.known, &plan));
    wingbeat_plan_destroy(plan);
    problem.newer = 1;
    expect_refusal(wingbeat_plan_create(&problem.known, &plan), WINGBEAT_ERROR_UNSUPPORTED,
                   "newer");
}

TEST(a_description_is_cut_as_snprintf_cuts) {
    wingbeat_plan *plan = plan_for((wingbeat_problem){EIGHT});
    char whole[4096], part[8] = "1234567";
    const size_t length = wingbeat_plan_describe(plan, whole, sizeof whole);
    assert_int_equal(length, strlen(whole));
    assert_int_equal(wingbeat_plan_describe(plan, NULL, 0), length);
    assert_int_equal(wingbeat_plan_describe(plan, part, 5), length);
    assert_memory_equal(part, whole, 4);
    assert_memory_equal(part + 4, "\00067", 4);
    wingbeat_plan_destroy(plan);
}

TEST(the_environment_is_read_as_people_type_it) {
    wingbeat_device_info info = {.size = sizeof info};
    setenv("WINGBEAT_DEVICE", " \"Cpu\"\r", 1);
    setenv("WINGBEAT_THREADS", "3 ", 1);
    assert_ok(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info));
    assert_int_equal(info.device, WINGBEAT_DEVICE_CPU);
    assert_int_equal(info.processors, 3);
    setenv("WINGBEAT_THREADS", "3,5", 1);
    expect_refusal(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info), WINGBEAT_ERROR_ARGUMENT,
                   "WINGBEAT_THREADS");
    setenv("WINGBEAT_DEVICE", "tpu", 1);
    expect_refusal(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info), WINGBEAT_ERROR_ARGUMENT,
                   "WINGBEAT_DEVICE");
    unsetenv("WINGBEAT_DEVICE");
    unsetenv("WINGBEAT_THREADS");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_status_has_a_name_and_a_description_of_its_own),
        cmocka_unit_test(a_bad_problem_is_refused_by_the_name_of_its_field),
        cmocka_unit_test(a_bad_call_is_refused_by_the_name_of_its_field_and_writes_nothing),
        cmocka_unit_test(a_missing_work_area_is_refused),
        cmocka_unit_test(null_is_refused_or_harmless),
        cmocka_unit_test(a_shorter_struct_gets_the_defaults),
        cmocka_unit_test(a_longer_struct_serves_until_it_uses_a_new_field),
        cmocka_unit_test(a_description_is_cut_as_snprintf_cuts),
        cmocka_unit_test(the_environment_is_read_as_people_type_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
