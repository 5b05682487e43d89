/* Handles, results and versions: all that holds whatever the device. */
#include "harness.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_HANDLES = 1 << 18, THREADS = 8 };

TEST(made_up_handles_are_refused) {
    const cufftHandle live = new_handle();
    const cufftHandle made_up[] = {0,        -2, INT_MIN, INT_MAX, live + 1, live + MOST_HANDLES,
                                   -live - 1};
    for (size_t i = 0; i < COUNT(made_up); i++) {
        assert_result(cufftSetStream(made_up[i], NULL), CUFFT_INVALID_PLAN);
        assert_result(cufftXtExec(made_up[i], NULL, NULL, 1), CUFFT_INVALID_PLAN);
        assert_result(cufftDestroy(made_up[i]), CUFFT_INVALID_PLAN);
    }
    assert_result(cufftSetStream(CUFFT_PLAN_NULL, NULL), CUFFT_INVALID_PLAN);
    assert_success(cufftDestroy(live));
}

TEST(a_stale_handle_stays_stale_in_a_full_table) {
    static cufftHandle handles[MOST_HANDLES];
    cufftHandle stale = new_handle(), extra = 77;
    assert_success(cufftDestroy(stale));
    for (int i = 0; i < MOST_HANDLES; i++)
        handles[i] = new_handle();
    assert_result(cufftDestroy(stale), CUFFT_INVALID_PLAN);
    assert_result(cufftCreate(&extra), CUFFT_ALLOC_FAILED);
    assert_int_equal(extra, 0);
    assert_success(cufftDestroy(handles[5]));
    handles[5] = new_handle();
    for (int i = 0; i < MOST_HANDLES; i++)
        assert_success(cufftDestroy(handles[i]));
}

typedef struct race {
    cufftHandle doomed[1000], shared;
    atomic_int destroyed, wrong;
} race;

/* All threads destroy the same handles, and execute one plan that has a work area. */
static void *take_part(void *argument) {
    race *r = argument;
    for (size_t i = 0; i < COUNT(r->doomed); i++) {
        r->destroyed += cufftDestroy(r->doomed[i]) == CUFFT_SUCCESS;
        cufftHandle own;
        r->wrong += cufftCreate(&own) != CUFFT_SUCCESS || cufftDestroy(own) != CUFFT_SUCCESS;
    }
    for (int i = 1; i < 100; i++) {
        cufftComplex x[1009] = {{(float)i, 0}};
        r->wrong += cufftExecC2C(r->shared, x, x, CUFFT_FORWARD) != CUFFT_SUCCESS;
        for (int k = 0; k < 1009; k++)
            r->wrong += !(x[k].x > (float)i - 0.01F && x[k].x < (float)i + 0.01F);
    }
    return NULL;
}

TEST(threads_may_race) {
    static race r;
    pthread_t threads[THREADS];
    for (int i = 0; i < 1000; i++)
        r.doomed[i] = new_handle();
    assert_success(cufftPlan1d(&r.shared, 1009, CUFFT_C2C, 1));
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_part, &r), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(r.destroyed, 1000);
    assert_int_equal(r.wrong, 0);
    assert_success(cufftDestroy(r.shared));
}

TEST(properties_keep_their_values) {
    const cufftProperty threads = NVFFT_PLAN_PROPERTY_INT64_MAX_NUM_HOST_THREADS;
    const cufftHandle handle = new_handle();
    long long value;
    assert_success(cufftSetPlanPropertyInt64(handle, threads, 3));
    assert_result(cufftSetPlanPropertyInt64(handle, threads, -1), CUFFT_INVALID_VALUE);
    assert_result(cufftGetPlanPropertyInt64(handle, threads, NULL), CUFFT_INVALID_VALUE);
    assert_success(cufftGetPlanPropertyInt64(handle, threads, &value));
    assert_int_equal(value, 3);
    assert_success(cufftResetPlanProperty(handle, threads));
    assert_success(cufftGetPlanPropertyInt64(handle, threads, &value));
    assert_int_equal(value, 0);
    assert_success(cufftDestroy(handle));
}

TEST(what_cufft_12_5_adds_is_refused_by_name) {
    const cufftHandle handle = new_handle();
    for (cufftProperty p = 3; p <= 4; p++) {
        long long value = -1;
        assert_result(cufftSetPlanPropertyInt64(handle, p, 1), CUFFT_NOT_SUPPORTED);
        assert_non_null(strstr(wingbeat_cufft_last_error(), p == 3 ? "BLUESTEIN_ONLY" : "FMA"));
        assert_success(cufftSetPlanPropertyInt64(handle, p, 0));
        assert_success(cufftResetPlanProperty(handle, p));
        assert_success(cufftGetPlanPropertyInt64(handle, p, &value));
        assert_int_equal(value, 0);
    }
    assert_success(cufftDestroy(handle));

    cufftResult (*create)(void);
    *(void **)&create = dlsym(open_release("libcufft.so.12"), "cufftDescriptionCreate");
    assert_non_null(create);
    assert_result(create(), CUFFT_NOT_IMPLEMENTED);
    assert_non_null(strstr(wingbeat_cufft_last_error(), "cufft_device.h"));
}

TEST(every_result_has_words) {
    assert_string_equal(wingbeat_cufft_result_name(CUFFT_NO_WORKSPACE), "CUFFT_NO_WORKSPACE");
    for (int result = -1; result <= MAX_CUFFT_ERROR; result++) {
        const bool known = result >= 0 && result < MAX_CUFFT_ERROR;
        assert_int_equal(strncmp(wingbeat_cufft_result_name(result), "CUFFT_", 6) == 0, known);
        assert_non_null(strchr(wingbeat_cufft_result_description(result), '.'));
    }
}

TEST(each_release_has_its_version) {
    static const struct {
        const char *soname;
        int version;
        cufftResult destroying_null;
    } releases[] = {{"libcufft.so.10", 10900, CUFFT_INVALID_PLAN},
                    {"libcufft.so.11", 11401, CUFFT_INVALID_PLAN},
                    {"libcufft.so.12", 12500, CUFFT_SUCCESS}};
    for (int i = 0; i < 3; i++) {
        void *library = open_release(releases[i].soname);
#define CALL(name) ((__typeof__(&(name)))dlvsym(library, #name, releases[i].soname))
        int version, parts[3];
        assert_success(CALL(cufftGetVersion)(NULL));
        assert_success(CALL(cufftGetVersion)(&version));
        for (int part = 0; part < 3; part++)
            assert_success(CALL(cufftGetProperty)(part, &parts[part]));
        assert_int_equal(version, releases[i].version);
        assert_int_equal(version, 1000 * parts[0] + 100 * parts[1] + parts[2]);
        assert_result(CALL(cufftGetProperty)(3, &version), CUFFT_INVALID_TYPE);
        assert_result(CALL(cufftGetProperty)(0, NULL), CUFFT_INVALID_VALUE);
        assert_result(CALL(cufftDestroy)(CUFFT_PLAN_NULL), releases[i].destroying_null);
        assert_success(CALL(cufftDestroy)(new_handle())); /* they share their handles */
        assert_result(CALL(cufftDestroy)(-2 - i), CUFFT_INVALID_PLAN); /* and their errors */
        char named[16];
        snprintf(named, sizeof named, "plan is %d,", -2 - i);
        assert_non_null(strstr(wingbeat_cufft_last_error(), named));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(made_up_handles_are_refused),
        cmocka_unit_test(a_stale_handle_stays_stale_in_a_full_table),
        cmocka_unit_test(threads_may_race),
        cmocka_unit_test(properties_keep_their_values),
        cmocka_unit_test(what_cufft_12_5_adds_is_refused_by_name),
        cmocka_unit_test(every_result_has_words),
        cmocka_unit_test(each_release_has_its_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
