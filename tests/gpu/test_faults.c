/* Each call to the driver fails in turn, and so does each allocation on the host. The failure must
 * be reported, a second try must give the right result, and no more may be held at the end than
 * after a run without failures.
 *
 * Every attempt has a process of its own, since the library keeps contexts, kernels and plans, and
 * would not make those calls again. This process therefore never starts the driver. */
#include "faults/heap.h"
#include "gpu/variant.h"

#include <cufft.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOST_MEMORY = 0, CUDA_ERROR_UNKNOWN = 999, MOST_POINTS = 1 << 15 };

/* In memory that the attempts share with this process. */
static struct outcome {
    bool happened; /* the failure */
    int reports;
    long blocks;
    standin_resources live;
} * outcome;

static int failure; /* the driver's result, or HOST_MEMORY */

static void require(bool condition, const char *text) {
    if (condition)
        return;
    fprintf(stderr, "%s is false. The last error was: %s\n", text, wingbeat_last_error());
    _exit(1);
}

#define REQUIRE(condition) require(condition, #condition)

/* Whether a call is to be tried again. Without a driver that starts, there is no device. */
static bool failed(wingbeat_status status) {
    if (status == WINGBEAT_OK)
        return false;
    REQUIRE(++outcome->reports == 1);
    REQUIRE(status ==
                (failure == CUDA_ERROR_UNKNOWN ? WINGBEAT_ERROR_DRIVER : WINGBEAT_ERROR_MEMORY) ||
            strstr(wingbeat_last_error(), "cuInit"));
    return true;
}

static bool cufft_failed(cufftResult result) {
    REQUIRE(result == CUFFT_SUCCESS || ++outcome->reports == 1);
    return result != CUFFT_SUCCESS;
}

#define PERSIST(test, call)                                                                        \
    while (test(call))                                                                             \
    continue

/* ---- Jobs: each transforms an impulse in every row ------------------------------------------- */

static float host[MOST_POINTS][2];

static void *upload_impulses(const trial *t) {
    void *data;
    REQUIRE(trial_points(t, 0) <= MOST_POINTS);
    for (int64_t i = 0; i < trial_points(t, 0); i += trial_points(t, 1))
        host[i][0] = 3;
    PERSIST(failed, wingbeat_malloc(t->device, sizeof host, &data));
    PERSIST(failed, wingbeat_copy(t->device, data, host, sizeof host, NULL));
    return data;
}

static void expect_flat(const trial *t, const void *data) {
    PERSIST(failed, wingbeat_copy(t->device, host, data, sizeof host, NULL));
    PERSIST(failed, wingbeat_synchronize(t->device, NULL));
    for (int64_t i = 0; i < trial_points(t, 0); i++)
        REQUIRE(hypotf(host[i][0] - 3, host[i][1]) < 1e-4);
}

static void load(void *data, size_t offset, void *value, void *info, void *shared) {
    (void)info, (void)shared;
    memcpy(value, (char *)data + offset * sizeof *host, sizeof *host);
}

typedef void job(const trial *t, void *input, void *output);

static void run_problem(const wingbeat_problem *problem, void *input, void *output) {
    wingbeat_plan *plan;
    wingbeat_call call = {.size = sizeof call, .input = input, .output = output};
    size_t bytes;
    PERSIST(failed, wingbeat_problem_work_size(problem, &bytes));
    PERSIST(failed, wingbeat_plan_create(problem, &plan));
    PERSIST(failed, wingbeat_malloc(problem->device, bytes, &call.work));
    PERSIST(failed, wingbeat_execute(plan, &call));
    wingbeat_plan_destroy(plan);
    PERSIST(failed, wingbeat_free(problem->device, call.work));
}

static void natively(const trial *t, void *input, void *output) {
    const wingbeat_problem problem = trial_problem(t);
    run_problem(&problem, input, output);
}

static void interpreted(const trial *t, void *input, void *output) {
    setenv("WINGBEAT_KERNELS", "interpreted", 1);
    natively(t, input, output);
}

static void with_a_callback(const trial *t, void *input, void *output) {
    wingbeat_problem problem = trial_problem(t);
    problem.load = &(wingbeat_callback){.size = sizeof(wingbeat_callback),
                                        .image = STANDIN_IMAGE,
                                        .image_bytes = sizeof STANDIN_IMAGE,
                                        .symbol = "load"};
    DRIVER(standin_define)("load", load);
    run_problem(&problem, input, output);
}

static void through_cufft(const trial *t, void *input, void *output) {
    cufftHandle handle;
    size_t bytes;
    PERSIST(cufft_failed, cufftCreate(&handle));
    PERSIST(cufft_failed,
            cufftMakePlan1d(handle, (int)t->length[1], CUFFT_C2C, (int)t->length[0], &bytes));
    PERSIST(cufft_failed, cufftExecC2C(handle, input, output, CUFFT_FORWARD));
    REQUIRE(cufftDestroy(handle) == CUFFT_SUCCESS);
}

/* ---- Attempts -------------------------------------------------------------------------------- */

static void attempt(job *run, const trial *t, long failing) {
    signal(SIGSEGV, SIG_DFL); /* cmocka's handler would go on with the next test */
    heap.calls = 0;
    heap.failing = failure == HOST_MEMORY ? failing : 0;
    DRIVER(standin_fail_call)(failure == HOST_MEMORY ? 0 : failing, failure);

    void *input = upload_impulses(t), *output, *current;
    PERSIST(failed, wingbeat_malloc(t->device, sizeof host, &output));
    run(t, input, output);
    expect_flat(t, output);
    PERSIST(failed, wingbeat_free(t->device, input));
    PERSIST(failed, wingbeat_free(t->device, output));

    outcome->happened |=
        DRIVER(standin_fail_call)(0, 0) || (heap.failing && heap.calls >= heap.failing);
    outcome->blocks = heap.blocks;
    outcome->live = DRIVER(standin_live)();
    int mode = CAPTURE_GLOBAL;
    REQUIRE(DRIVER(cuCtxGetCurrent)(&current) == WB_CU_SUCCESS && !current);
    REQUIRE(DRIVER(cuThreadExchangeStreamCaptureMode)(&mode) == WB_CU_SUCCESS &&
            mode == CAPTURE_GLOBAL);
    REQUIRE(*DRIVER(standin_take_fault)() == '\0');
}

static struct outcome attempt_in_a_child(job *run, const trial *t, long failing) {
    *outcome = (struct outcome){0};
    const pid_t pid = fork();
    if (pid == 0) {
        attempt(run, t, failing);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    if (status != 0)
        fail_msg("wait status %#x when call %ld fails with %d", status, failing, failure);
    return *outcome;
}

static void fail_each_call(job *run, const char *text, int result) {
    const trial t = gpu_trial("%s", text);
    failure = result;
    const struct outcome clean = attempt_in_a_child(run, &t, 0);
    assert_int_equal(clean.reports, 0);
    long failing = 1, reports = 0;
    for (struct outcome o; (o = attempt_in_a_child(run, &t, failing)).happened; failing++) {
        if (o.blocks > clean.blocks || memcmp(&o.live, &clean.live, sizeof o.live) != 0)
            fail_msg("%s: something leaks when call %ld fails with %d", text, failing, result);
        reports += o.reports;
    }
    /* The library may get past a failure by itself, as when it frees idle plans and tries again. */
    assert_true(reports > 0 && 2 * reports > failing);
}

static void fail_in_each_way(job *run, const char *text) {
    fail_each_call(run, text, CUDA_ERROR_UNKNOWN);
    fail_each_call(run, text, WB_CU_ERROR_OUT_OF_MEMORY);
    fail_each_call(run, text, HOST_MEMORY);
}

TEST(a_plan_of_several_launches) { fail_in_each_way(natively, "c2c f32 2003 1"); }

TEST(a_fused_plan) { fail_each_call(natively, "c2c f32 4096 8", CUDA_ERROR_UNKNOWN); }

TEST(an_interpreted_plan) { fail_in_each_way(interpreted, "c2c f32 60 2"); }

TEST(a_plan_with_a_callback) { fail_in_each_way(with_a_callback, "c2c f32 60 2"); }

TEST(a_cufft_handle) { fail_in_each_way(through_cufft, "c2c f32 4096 1"); }

/* It starts the driver in this process, and so comes last. */
TEST(idle_plans_give_way_when_the_gpu_is_full) {
    const trial first = gpu_trial("c2c f32 2003 1"), second = gpu_trial("c2c f32 1999 1");
    wingbeat_problem problem = trial_problem(&first);
    wingbeat_plan *plan, *other;
    assert_ok(wingbeat_plan_create(&problem, &plan));
    DRIVER(standin_limit_memory)((size_t)DRIVER(standin_live)().bytes * 3 / 2);
    problem = trial_problem(&second);
    assert_int_equal(wingbeat_plan_create(&problem, &other), WINGBEAT_ERROR_MEMORY);
    wingbeat_plan_destroy(plan);
    assert_ok(wingbeat_plan_create(&problem, &other));
    DRIVER(standin_limit_memory)(0);
    expect_right(&second, other);
    wingbeat_plan_destroy(other);
}

int main(void) {
    if (on_real_gpu())
        return 77;
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_of_several_launches),
        cmocka_unit_test(a_fused_plan),
        cmocka_unit_test(an_interpreted_plan),
        cmocka_unit_test(a_plan_with_a_callback),
        cmocka_unit_test(a_cufft_handle),
        cmocka_unit_test(idle_plans_give_way_when_the_gpu_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
