/* Each host allocation of planning fails in turn, on the CPU.
 *
 * Every attempt has a process of its own, since the library keeps some of what it has made, and
 * would not allocate that again. This process therefore never calls the library. */
#include "faults/heap.h"
#include "support/testing.h"
#include "support/verify.h"

#include <cufft.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* In memory that the attempts share with this process. */
static struct outcome {
    long calls;  /* the allocations that planning made */
    long blocks; /* what is still held once all is destroyed */
} * outcome;

static void arm(long failing) {
    heap.calls = 0;
    heap.failing = failing;
}

static void disarm(void) {
    outcome->calls = heap.calls;
    heap.failing = 0;
}

/* A plan that was made in spite of the failure must be right. After a refusal, the next must be. */
static bool plan_natively(const char *text, long failing) {
    trial t;
    trial_parse(text, &t);
    const wingbeat_problem problem = trial_problem(&t);
    wingbeat_plan *plan;
    arm(failing);
    const wingbeat_status status = wingbeat_plan_create(&problem, &plan);
    disarm();
    if (status != WINGBEAT_OK && (status != WINGBEAT_ERROR_MEMORY || plan ||
                                  wingbeat_plan_create(&problem, &plan) != WINGBEAT_OK))
        return false;
    const bool passed = verify_plan(&t, plan).passed;
    wingbeat_plan_destroy(plan);
    return passed;
}

/* A long signal is cut into blocks, which takes several plans. */
static bool plan_a_convolution(const char *length, long failing) {
    const wingbeat_convolution_problem problem = {
        .size = sizeof problem,
        .rank = 1,
        .shape = &(int64_t){strtol(length, NULL, 10)},
        .filter_shape = &(int64_t){9},
    };
    wingbeat_convolution *convolution;
    arm(failing);
    wingbeat_status status = wingbeat_convolution_create(&problem, &convolution);
    disarm();
    if (status == WINGBEAT_ERROR_MEMORY && !convolution)
        status = wingbeat_convolution_create(&problem, &convolution);
    wingbeat_convolution_destroy(convolution);
    return status == WINGBEAT_OK;
}

static bool transforms_an_impulse(cufftHandle handle, size_t n) {
    cufftComplex x[256] = {{3, 0}};
    void *data;
    const wingbeat_device device = WINGBEAT_DEVICE_DEFAULT;
    const bool ran = wingbeat_malloc(device, sizeof x, &data) == WINGBEAT_OK &&
                     wingbeat_copy(device, data, x, sizeof x, NULL) == WINGBEAT_OK &&
                     cufftExecC2C(handle, data, data, CUFFT_FORWARD) == CUFFT_SUCCESS &&
                     wingbeat_copy(device, x, data, sizeof x, NULL) == WINGBEAT_OK &&
                     wingbeat_synchronize(device, NULL) == WINGBEAT_OK;
    wingbeat_free(device, data);
    return ran && x[n - 1].x > 2.999 && x[n - 1].x < 3.001;
}

static bool plan_through_cufft(const char *length, long failing) {
    const int n = (int)strtol(length, NULL, 10);
    cufftHandle handle;
    size_t bytes;
    arm(failing);
    cufftResult result = cufftCreate(&handle);
    if (result == CUFFT_ALLOC_FAILED)
        result = cufftCreate(&handle);
    if (result == CUFFT_SUCCESS)
        result = cufftMakePlan1d(handle, n, CUFFT_C2C, 1, &bytes);
    disarm();
    if (result == CUFFT_ALLOC_FAILED)
        result = cufftMakePlan1d(handle, n, CUFFT_C2C, 1, &bytes);
    return result == CUFFT_SUCCESS && transforms_an_impulse(handle, (size_t)n) &&
           cufftDestroy(handle) == CUFFT_SUCCESS;
}

typedef bool attempt(const char *text, long failing);

static struct outcome try_in_a_child(attempt *function, const char *text, long failing) {
    const pid_t pid = fork();
    if (pid == 0) {
        signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the next test */
        const bool good = function(text, failing);
        outcome->blocks = heap.blocks;
        if (!good)
            fprintf(stderr, "the last error was: %s\n", wingbeat_last_error());
        _exit(!good);
    }
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    if (status != 0)
        fail_msg("%s: wait status %#x when allocation %ld fails", text, status, failing);
    return *outcome;
}

static void fail_each_allocation(attempt *function, const char *text) {
    const struct outcome clean = try_in_a_child(function, text, 0);
    assert_true(clean.calls > 0);
    for (long failing = 1; failing <= clean.calls; failing++)
        if (try_in_a_child(function, text, failing).blocks > clean.blocks)
            fail_msg("%s: memory leaks when allocation %ld fails", text, failing);
}

TEST(a_failed_allocation_is_reported_and_costs_nothing_else) {
    static const char *const cases[] = {
        "c2c f32 60 2 both",        "r2c f64 167 1",       "c2r f32 6x10 2 both",
        "c2c f16 8 1024 threads=3", "dct2,dst4 f32 6x5 1", "rfilter f32 24 2",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        fail_each_allocation(plan_natively, cases[i]);
    fail_each_allocation(plan_a_convolution, "20000");
}

TEST(a_cufft_handle_plans_once_memory_is_free_again) {
    fail_each_allocation(plan_through_cufft, "167");
}

int main(void) {
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_allocation_is_reported_and_costs_nothing_else),
        cmocka_unit_test(a_cufft_handle_plans_once_memory_is_free_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
