/* Old drivers, green contexts, and memory that the driver shares with the host or does not know
 * yet. It runs on a real GPU and on the stand-in. Each row of data is an impulse, whose transform
 * is flat. */
#include "standin/standin.h"
#include "support/testing.h"
#include "wingbeat.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, BITS_OF_ONE = 0x3f800000, ATTACH_GLOBAL = 1 };

static void *driver;

#define DRIVER(name) ((__typeof__(&(name)))dlsym(driver, #name))
#define CUDA(name, ...) expect_success(DRIVER(name)(__VA_ARGS__), #name, __LINE__)
#define OK(call) expect_status(call, WINGBEAT_OK, __LINE__)

static void expect_success(int result, const char *name, int line) {
    const char *text = NULL;
    DRIVER(cuGetErrorName)(result, &text);
    if (result != WB_CU_SUCCESS)
        fail_msg("line %d: %s gave %d, %s", line, name, result, text ? text : "unknown");
}

static void expect_status(wingbeat_status status, wingbeat_status expected, int line) {
    if (status != expected)
        fail_msg("line %d: %s, not %s. The last error: %s", line, wingbeat_status_name(status),
                 wingbeat_status_name(expected), wingbeat_last_error());
}

static bool is_real(void) { return !DRIVER(standin_live); }

/* ---- A plan with its arrays ------------------------------------------------------------------ */

typedef struct job {
    wingbeat_device device;
    wingbeat_plan *plan;
    wingbeat_call call;
    int64_t points, batch;
    size_t bytes;
    float *host;
    char description[2048];
} job;

static wingbeat_status plan_rows(wingbeat_device device, int64_t rows, int64_t columns,
                                 int64_t batch, wingbeat_plan **plan) {
    const wingbeat_problem problem = {.size = sizeof problem,
                                      .device = device,
                                      .flags = WINGBEAT_ONLY_OUT_OF_PLACE,
                                      .rank = 2,
                                      .shape = (int64_t[]){rows, columns},
                                      .batch_rank = 1,
                                      .batch_shape = &batch};
    return wingbeat_plan_create(&problem, plan);
}

static void open_job(job *j, int64_t rows, int64_t columns, int64_t batch) {
    *j = (job){.call.size = sizeof j->call, .points = rows * columns, .batch = batch};
    j->bytes = (size_t)(j->points * batch) * 2 * sizeof(float);
    j->host = calloc(j->bytes, 1);
    for (int64_t b = 0; b < batch; b++)
        j->host[2 * b * j->points] = (float)(b + 1);
    OK(wingbeat_device_bind(WINGBEAT_DEVICE_CUDA, &j->device));
    OK(plan_rows(j->device, rows, columns, batch, &j->plan));
    wingbeat_plan_describe(j->plan, j->description, sizeof j->description);
    OK(wingbeat_malloc(j->device, j->bytes, (void **)&j->call.input));
    OK(wingbeat_malloc(j->device, j->bytes, &j->call.output));
    OK(wingbeat_malloc(j->device, wingbeat_plan_work_size(j->plan), &j->call.work));
    OK(wingbeat_copy(j->device, (void *)j->call.input, j->host, j->bytes, NULL));
    OK(wingbeat_synchronize(j->device, NULL));
}

static void close_job(job *j) {
    OK(wingbeat_free(j->device, (void *)j->call.input));
    OK(wingbeat_free(j->device, j->call.output));
    OK(wingbeat_free(j->device, j->call.work));
    wingbeat_plan_destroy(j->plan);
    free(j->host);
}

/* Opens the first of some jobs whose plan says one thing and not another, and gives its shape. */
static const int64_t *open_job_that(job *j, const char *says, const char *does_not_say) {
    static const int64_t shapes[][3] = {{32, 32, 8},    {32, 48, 8},     {36, 40, 16},
                                        {64, 64, 1},    {1024, 1024, 1}, {256, 256, 128},
                                        {128, 256, 512}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        open_job(j, shapes[i][0], shapes[i][1], shapes[i][2]);
        if (strstr(j->description, says) && !strstr(j->description, does_not_say))
            return shapes[i];
        close_job(j);
    }
    print_message("no plan says \"%s\"; the last:\n%s", says, j->description);
    assert_true(is_real()); /* an older GPU */
    skip();
    return NULL;
}

/* It copies on the caller's stream and not through the library, so the order of the two counts. */
static void expect_flat(const job *j, const void *output, void *stream) {
    float *result = calloc(j->bytes, 1);
    CUDA(cuMemcpyAsync, result, output, j->bytes, stream);
    CUDA(cuStreamSynchronize, stream);
    for (int64_t i = 0; i < j->points * j->batch; i++) {
        const int64_t height = i / j->points + 1;
        if (!(hypotf(result[2 * i] - (float)height, result[2 * i + 1]) < 1e-3))
            fail_msg("point %jd is %g%+gi\n%s", (intmax_t)i, result[2 * i], result[2 * i + 1],
                     j->description);
    }
    free(result);
}

static void run_job(const job *j) {
    CUDA(cuMemsetD32Async, j->call.output, 0, j->bytes / 4, j->call.stream);
    OK(wingbeat_execute(j->plan, &j->call));
    expect_flat(j, j->call.output, j->call.stream);
}

static void *new_stream(void) {
    void *stream;
    CUDA(cuStreamCreate, &stream, WB_CU_STREAM_NON_BLOCKING);
    return stream;
}

/* ---- The CPU beside a GPU -------------------------------------------------------------------- */

/* A long fill keeps a real GPU busy meanwhile. */
static void expect_cpu_to_follow(wingbeat_device device, void *stream) {
    enum { N = 64 };
    const size_t delay_bytes = is_real() ? 1 << 30 : 4;
    float *input, output[2 * N];
    void *delay;
    wingbeat_plan *plan;
    CUDA(cuMemAllocManaged, (void **)&input, sizeof output, ATTACH_GLOBAL);
    CUDA(cuMemAlloc_v2, &delay, delay_bytes);
    memset(input, 0, sizeof output);
    OK(plan_rows(device, 1, N, 1, &plan));
    assert_int_equal(wingbeat_plan_device(plan), WINGBEAT_DEVICE_CPU);
    for (int i = 0; i < 20; i++)
        CUDA(cuMemsetD32Async, delay, 0, delay_bytes / 4, stream);
    CUDA(cuMemsetD32Async, input, BITS_OF_ONE, sizeof output / 4, stream);
    OK(wingbeat_execute(plan,
                        &(wingbeat_call){sizeof(wingbeat_call), input, output, .stream = stream}));
    assert_true(output[0] == N && output[1] == N);
    wingbeat_plan_destroy(plan);
    CUDA(cuMemFree_v2, input);
    CUDA(cuMemFree_v2, delay);
}

TEST(the_cpu_waits_for_a_stream_that_fills_managed_memory) {
    void *stream = new_stream();
    expect_cpu_to_follow(WINGBEAT_DEVICE_CPU, stream);
    setenv("WINGBEAT_DEVICE", "cpu", 1);
    expect_cpu_to_follow(WINGBEAT_DEVICE_DEFAULT, stream);
    expect_cpu_to_follow(WINGBEAT_DEVICE_DEFAULT, NULL);
    unsetenv("WINGBEAT_DEVICE");
    CUDA(cuStreamDestroy_v2, stream);
}

/* FFTW's and NumPy's plans are such, and programs overlap them with the GPU's work. */
TEST(a_cpu_plan_with_no_stream_waits_for_nothing) {
    if (is_real())
        skip();
    float *pinned;
    wingbeat_plan *plan;
    CUDA(cuMemAllocHost_v2, (void **)&pinned, 1024);
    memset(pinned, 0, 1024);
    OK(plan_rows(WINGBEAT_DEVICE_CPU, 1, 64, 1, &plan));
    DRIVER(standin_take_counts)();
    OK(wingbeat_execute(plan,
                        &(wingbeat_call){sizeof(wingbeat_call), pinned, .output = pinned + 128}));
    assert_int_equal(DRIVER(standin_take_counts)().blocking_calls, 0);
    wingbeat_plan_destroy(plan);
    CUDA(cuMemFreeHost, pinned);
}

TEST(an_old_driver_is_named_and_its_memory_is_kept_from_the_cpu) {
    wingbeat_plan *plan;
    expect_status(plan_rows(WINGBEAT_DEVICE_DEFAULT, 1, 64, 1, &plan), WINGBEAT_ERROR_DEVICE,
                  __LINE__);
    assert_non_null(strstr(wingbeat_last_error(), "driver is for CUDA 11."));

    float input[128] = {3}, output[128];
    wingbeat_call call = {sizeof call, input, .output = output};
    OK(plan_rows(WINGBEAT_DEVICE_CPU, 1, 64, 1, &plan));
    OK(wingbeat_execute(plan, &call));
    assert_true(output[126] == 3);
    CUDA(cuMemAlloc_v2, &call.output, sizeof output);
    expect_status(wingbeat_execute(plan, &call), WINGBEAT_ERROR_LOCATION, __LINE__);
    CUDA(cuMemFree_v2, call.output);
    wingbeat_plan_destroy(plan);
}

TEST(pageable_memory_serves_only_a_gpu_that_reaches_it) {
    int reaches;
    job j;
    CUDA(cuDeviceGetAttribute, &reaches, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0);
    print_message("PAGEABLE_MEMORY_ACCESS is %d\n", reaches);
    open_job(&j, 1, 256, 3);
    if (!is_real())
        CUDA(standin_lend_pageable, j.host, j.bytes);
    wingbeat_call call = j.call;
    call.input = j.host;
    expect_status(wingbeat_execute(j.plan, &call), reaches ? WINGBEAT_OK : WINGBEAT_ERROR_LOCATION,
                  __LINE__);
    if (reaches)
        expect_flat(&j, call.output, NULL);
    if (!is_real())
        CUDA(cuMemFree_v2, j.host);
    close_job(&j);
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

static void launch_and_drop(void *graph, void *stream) {
    void *executable;
    CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CUDA(cuGraphLaunch, executable, stream);
    CUDA(cuStreamSynchronize, stream);
    CUDA(cuGraphExecDestroy, executable);
    CUDA(cuGraphDestroy, graph);
}

TEST(a_graph_may_allocate_the_output) {
    job j;
    int reaches;
    void *graph, *stream = new_stream();
    open_job(&j, 1, 256, 3);
    CUDA(cuDeviceGetAttribute, &reaches, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, 0);
    wingbeat_call call = j.call;
    call.stream = stream;
    CUDA(cuStreamBeginCapture_v2, stream, CAPTURE_GLOBAL);
    call.output = j.host;
    const wingbeat_status pageable =
        reaches ? WINGBEAT_ERROR_LOCATION : wingbeat_execute(j.plan, &call);
    CUDA(cuMemAllocAsync, &call.output, j.bytes, stream);
    const wingbeat_location location = wingbeat_locate(call.output);
    const wingbeat_status status = wingbeat_execute(j.plan, &call);
    CUDA(cuStreamEndCapture, stream, &graph);
    expect_status(pageable, WINGBEAT_ERROR_LOCATION, __LINE__);
    OK(status);
    assert_int_equal(location, WINGBEAT_LOCATION_DEVICE);
    launch_and_drop(graph, stream);
    expect_flat(&j, call.output, stream);
    CUDA(cuMemFree_v2, call.output);
    CUDA(cuStreamDestroy_v2, stream);
    close_job(&j);
}

TEST(a_graph_has_only_plain_edges) {
    job j;
    void *graph, *from[16], *to[16];
    size_t edges = COUNT(from);
    open_job_that(&j, "pass 2", "one launch");
    j.call.stream = new_stream();
    CUDA(cuStreamBeginCapture_v2, j.call.stream, CAPTURE_GLOBAL);
    const wingbeat_status status = wingbeat_execute(j.plan, &j.call);
    CUDA(cuStreamEndCapture, j.call.stream, &graph);
    OK(status);
    CUDA(cuGraphGetEdges, graph, from, to, &edges);
    assert_true(edges > 0);
    launch_and_drop(graph, j.call.stream);
    expect_flat(&j, j.call.output, j.call.stream);
    CUDA(cuStreamDestroy_v2, j.call.stream);
    close_job(&j);
}

/* ---- Green contexts -------------------------------------------------------------------------- */

static void *enter_green(void) {
    if (!DRIVER(cuGreenCtxCreate))
        skip();
    standin_resource whole, part;
    unsigned parts = 1;
    void *description, *green, *context;
    CUDA(cuDeviceGetDevResource, 0, &whole, RESOURCE_TYPE_SM);
    CUDA(cuDevSmResourceSplitByCount, &part, &parts, &whole, NULL, IGNORE_SM_COSCHEDULING, 16);
    CUDA(cuDevResourceGenerateDesc, &description, &part, 1);
    CUDA(cuGreenCtxCreate, &green, description, 0, GREEN_CTX_DEFAULT_STREAM);
    CUDA(cuCtxFromGreenCtx, &context, green);
    CUDA(cuCtxPushCurrent_v2, context);
    return green;
}

static void leave_green(void *green) {
    void *context;
    CUDA(cuCtxPopCurrent_v2, &context);
    CUDA(cuGreenCtxDestroy, green);
}

TEST(a_plan_in_a_green_context_has_no_clusters) {
    job j;
    const int64_t *shape = open_job_that(&j, "clusters", "pass 2");
    close_job(&j);
    void *green = enter_green();
    open_job(&j, shape[0], shape[1], shape[2]);
    run_job(&j);
    close_job(&j);
    leave_green(green);
}

TEST(a_plan_outlives_its_green_context) {
    job j;
    void *green = enter_green();
    open_job(&j, 1, 1000, 5);
    run_job(&j);
    j.call.stream = new_stream();
    run_job(&j);
    CUDA(cuStreamDestroy_v2, j.call.stream);
    j.call.stream = NULL;
    leave_green(green);
    run_job(&j);
    close_job(&j);
}

TEST(a_plan_from_outside_follows_a_green_contexts_default_stream) {
    job j;
    open_job(&j, 1, 1000, 5);
    void *green = enter_green();
    run_job(&j);
    leave_green(green);
    close_job(&j);
}

/* ---- All of them, each with the primary context current ---------------------------------------
 */

static int enter_primary(void **state) {
    return DRIVER(cuDevicePrimaryCtxRetain)(state, 0) || DRIVER(cuCtxSetCurrent)(*state);
}

#define CASE(name) cmocka_unit_test_setup(name, enter_primary)

int main(int argc, char **argv) {
    int version;
    driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver || DRIVER(cuInit)(0) || DRIVER(cuDriverGetVersion)(&version))
        return 77;
    alarm(PATIENCE_SECONDS);
    unsetenv("WINGBEAT_DEVICE");
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest old[] = {
        CASE(an_old_driver_is_named_and_its_memory_is_kept_from_the_cpu),
        CASE(the_cpu_waits_for_a_stream_that_fills_managed_memory),
    };
    const struct CMUnitTest recent[] = {
        CASE(the_cpu_waits_for_a_stream_that_fills_managed_memory),
        CASE(a_cpu_plan_with_no_stream_waits_for_nothing),
        CASE(pageable_memory_serves_only_a_gpu_that_reaches_it),
        CASE(a_graph_may_allocate_the_output),
        CASE(a_graph_has_only_plain_edges),
        CASE(a_plan_in_a_green_context_has_no_clusters),
        CASE(a_plan_outlives_its_green_context),
        CASE(a_plan_from_outside_follows_a_green_contexts_default_stream),
    };
    return version < 12000 ? cmocka_run_group_tests(old, NULL, NULL)
                           : cmocka_run_group_tests(recent, NULL, NULL);
}
