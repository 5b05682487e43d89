/* What the HIP back end does around its transforms. Its GPUs are a gfx942, a gfx1100, and one that
 * the compiler does not know. */
#include "hip/impulses.h"
#include "wingbeat_spread.h"

#include <glob.h>
#include <sys/stat.h>

enum { N = 8 };

#define CASE(name)                                                                                 \
    static void name##_body(void);                                                                 \
    TEST(name) { assert_int_equal(in_a_child(name##_body), 0); }                                   \
    static void name##_body(void)

static wingbeat_status try_to_plan(wingbeat_device device, int64_t length, wingbeat_plan **plan) {
    const wingbeat_problem problem = rows_of(device, &length);
    return wingbeat_plan_create(&problem, plan);
}

static wingbeat_plan *plan_on(wingbeat_device device, int64_t length) {
    wingbeat_plan *plan;
    OK(try_to_plan(device, length, &plan));
    return plan;
}

static void expect_refusal(wingbeat_status status, wingbeat_status expected, const char *words) {
    REQUIRE(status == expected && strstr(wingbeat_last_error(), words));
    OK(hipGetLastError());
}

static wingbeat_status execute(const wingbeat_plan *plan, void *data, void *stream) {
    return wingbeat_execute(plan,
                            &(wingbeat_call){sizeof(wingbeat_call), data, data, .stream = stream});
}

static void *upload(wingbeat_device device, int64_t length) {
    rows host;
    void *data;
    put_impulses(host, length);
    OK(wingbeat_malloc(device, sizeof host, &data));
    OK(wingbeat_copy(device, data, host, sizeof host, NULL));
    OK(wingbeat_synchronize(device, NULL));
    return data;
}

static void expect_flat(wingbeat_device device, void *data, int64_t length, void *stream) {
    rows host;
    OK(wingbeat_copy(device, host, data, sizeof host, stream));
    OK(wingbeat_synchronize(device, stream));
    REQUIRE(is_flat(host, length));
    OK(wingbeat_free(device, data));
    OK(hipGetLastError());
}

static void transform_on(wingbeat_device device, int64_t length) {
    wingbeat_plan *plan = plan_on(device, length);
    void *data = upload(device, length);
    OK(execute(plan, data, NULL));
    expect_flat(device, data, length, NULL);
    wingbeat_plan_destroy(plan);
}

static void transform_on_the_cpu(void) {
    rows host;
    wingbeat_plan *plan = plan_on(WINGBEAT_DEVICE_CPU, N);
    put_impulses(host, N);
    OK(execute(plan, host, NULL));
    REQUIRE(is_flat(host, N));
    wingbeat_plan_destroy(plan);
}

/* ---- Devices --------------------------------------------------------------------------------- */

CASE(each_gpu_is_read_and_used_and_the_current_one_stays) {
    const int first = wingbeat_gpu_count() - 3; /* any of NVIDIA's come before */
    wingbeat_device_info info = {.size = sizeof info};
    OK(wingbeat_device_query(WINGBEAT_DEVICE_DEFAULT, &info));
    REQUIRE(info.device == WINGBEAT_DEVICE_GPU(first) && !strcmp(info.architecture, "gfx942"));
    REQUIRE(info.processors == 304 && info.driver_version == 7010 &&
            info.memory_bytes >> 30 == 192);
    OK(wingbeat_device_query(WINGBEAT_DEVICE_GPU(first + 1), &info));
    REQUIRE(!strcmp(info.architecture, "gfx1100") && info.processors == 96);

    int current;
    transform_on(WINGBEAT_DEVICE_HIP_GPU(1), N);
    OK(hipGetDevice(&current));
    REQUIRE(current == 0);
    OK(hipSetDevice(1));
    REQUIRE(wingbeat_plan_device(plan_on(WINGBEAT_DEVICE_HIP, N)) ==
            WINGBEAT_DEVICE_GPU(first + 1));
    expect_refusal(wingbeat_device_query(WINGBEAT_DEVICE_HIP_GPU(3), &info), WINGBEAT_ERROR_DEVICE,
                   "shows 3");
}

CASE(a_gpu_that_hiprtc_does_not_know_is_refused) {
    wingbeat_plan *plan;
    expect_refusal(try_to_plan(WINGBEAT_DEVICE_HIP_GPU(2), N, &plan), WINGBEAT_ERROR_DEVICE,
                   "gfx1250");
}

CASE(rocm_5_is_named_and_its_memory_is_kept_from_the_cpu) {
    wingbeat_plan *plan;
    void *data;
    setenv("STANDIN_HIP_VERSION", "50731921", 1);
    expect_refusal(try_to_plan(WINGBEAT_DEVICE_DEFAULT, N, &plan), WINGBEAT_ERROR_DEVICE,
                   "ROCm 5.7");
    transform_on_the_cpu();
    OK(hipMalloc(&data, sizeof(rows)));
    expect_refusal(execute(plan_on(WINGBEAT_DEVICE_CPU, N), data, NULL), WINGBEAT_ERROR_LOCATION,
                   "AMD GPU");
    OK(hipHostMalloc(&data, sizeof(rows), 0));
    REQUIRE(wingbeat_locate(data) == WINGBEAT_LOCATION_SHARED);
}

CASE(a_hiprtc_that_lacks_an_option_still_compiles) {
    setenv("STANDIN_HIP_VERSION", "60032830", 1);
    transform_on(WINGBEAT_DEVICE_HIP, N);
}

CASE(a_runtime_with_no_gpu_is_left_with_no_error) {
    wingbeat_plan *plan;
    setenv("STANDIN_HIP_GPUS", "none", 1);
    expect_refusal(try_to_plan(WINGBEAT_DEVICE_HIP, N, &plan), WINGBEAT_ERROR_DEVICE, "no AMD GPU");
    transform_on_the_cpu();
}

CASE(a_reset_ends_old_plans_and_lets_the_same_problem_be_planned_again) {
    wingbeat_plan *old = plan_on(WINGBEAT_DEVICE_HIP, 64);
    OK(hipDeviceReset());
    void *data = upload(WINGBEAT_DEVICE_HIP, 64);
    expect_refusal(execute(old, data, NULL), WINGBEAT_ERROR_DRIVER, "reset");
    transform_on(WINGBEAT_DEVICE_HIP, 64);
    wingbeat_plan_destroy(old);
}

CASE(callbacks_are_refused) {
    wingbeat_plan *plan;
    wingbeat_problem problem = rows_of(WINGBEAT_DEVICE_HIP, &(int64_t){N});
    problem.load = &(wingbeat_callback){
        .size = sizeof(wingbeat_callback), .image = "", .image_bytes = 1, .symbol = "f"};
    expect_refusal(wingbeat_plan_create(&problem, &plan), WINGBEAT_ERROR_UNSUPPORTED, "callback");
}

CASE(a_pass_with_more_threads_than_a_launch_is_refused) {
    wingbeat_plan *plan;
    wingbeat_problem problem = rows_of(WINGBEAT_DEVICE_HIP, &(int64_t){256});
    problem.batch_shape = &(int64_t){INT64_C(1) << 30};
    expect_refusal(wingbeat_plan_create(&problem, &plan), WINGBEAT_ERROR_SIZE, "threads");
}

/* ---- The CPU beside them --------------------------------------------------------------------- */

/* The program may yet fork children that use a GPU. */
CASE(work_on_the_cpu_does_not_start_the_runtime) {
    uint16_t major;
    transform_on_the_cpu();
    REQUIRE(hsa_system_get_info(0, &major) == WB_HSA_ERROR_NOT_INITIALIZED);
}

CASE(work_on_the_cpu_leaves_no_error_and_takes_none) {
    OK(hipSetDevice(0));
    transform_on_the_cpu();
    OK(hipGetLastError());
    REQUIRE(hipSetDevice(9) != 0);
    transform_on_the_cpu();
    REQUIRE(hipGetLastError() != 0);
}

CASE(the_cpu_waits_for_a_stream_that_fills_managed_memory) {
    void *stream, *managed, *data = upload(WINGBEAT_DEVICE_HIP, N);
    OK(hipMallocManaged(&managed, sizeof(rows), 1));
    OK(hipStreamCreateWithFlags(&stream, WB_HIP_STREAM_NON_BLOCKING));
    OK(hipMemcpyAsync(managed, data, sizeof(rows), WB_HIP_MEMCPY_DEFAULT, stream));
    OK(execute(plan_on(WINGBEAT_DEVICE_CPU, N), managed, stream));
    REQUIRE(is_flat(managed, N));
}

/* ---- Streams and graphs ---------------------------------------------------------------------- */

CASE(execution_only_queues_and_a_capture_survives_planning) {
    void *stream, *graph, *executable, *data = upload(WINGBEAT_DEVICE_HIP, N);
    wingbeat_plan *plan = plan_on(WINGBEAT_DEVICE_HIP, N);
    OK(hipStreamCreateWithFlags(&stream, 0));
    OK(hipStreamBeginCapture(stream, CAPTURE_GLOBAL));
    standin_take_counts();
    OK(execute(plan, data, stream));
    REQUIRE(standin_take_counts().blocking_calls == 0);
    wingbeat_plan_destroy(plan_on(WINGBEAT_DEVICE_HIP, 64));
    expect_refusal(wingbeat_synchronize(WINGBEAT_DEVICE_HIP, stream), WINGBEAT_ERROR_UNSUPPORTED,
                   "captured");
    expect_refusal(wingbeat_synchronize(WINGBEAT_DEVICE_HIP, NULL), WINGBEAT_ERROR_UNSUPPORTED,
                   "captured");
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
    OK(hipGraphLaunch(executable, stream));
    expect_flat(WINGBEAT_DEVICE_HIP, data, N, stream);
}

CASE(each_stream_and_graph_gets_a_work_area_apart) {
    wingbeat_workspace *workspace;
    void *streams[] = {NULL, WB_HIP_STREAM_PER_THREAD, NULL, NULL}, *areas[COUNT(streams)], *graph;
    OK(wingbeat_workspace_create(WINGBEAT_DEVICE_HIP, 1000, 0, NULL, &workspace));
    OK(hipStreamCreateWithFlags(&streams[2], WB_HIP_STREAM_NON_BLOCKING));
    streams[3] = streams[2];
    for (size_t i = 0; i < COUNT(streams); i++) {
        if (i == 3)
            OK(hipStreamBeginCapture(streams[i], CAPTURE_GLOBAL));
        OK(wingbeat_workspace_acquire(workspace, streams[i], NULL, &areas[i]));
        OK(wingbeat_workspace_release(workspace));
        for (size_t j = 0; j < i; j++)
            REQUIRE(areas[i] != areas[j]);
    }
    OK(hipStreamEndCapture(streams[3], &graph));
    wingbeat_workspace_destroy(workspace);
    REQUIRE(wingbeat_locate(areas[3]) == WINGBEAT_LOCATION_DEVICE);
    OK(hipGraphDestroy(graph));
    OK(wingbeat_workspace_create(WINGBEAT_DEVICE_HIP, 0, 0, NULL, &workspace));
    REQUIRE(standin_live().allocations == 1); /* the device's own */
}

CASE(forked_streams_of_a_capture_take_turns_with_one_area) {
    static const int turns[] = {1, 1, 2, 1, 0, 2};
    enum { WORD = sizeof(uint32_t) };
    wingbeat_workspace *workspace;
    void *streams[3], *event, *area, *results, *graph, *executable;
    uint32_t host[COUNT(turns)];
    OK(wingbeat_workspace_create(WINGBEAT_DEVICE_HIP, WORD, WINGBEAT_ONE_AREA, NULL, &workspace));
    OK(hipMalloc(&results, sizeof host));
    OK(hipEventCreateWithFlags(&event, WB_HIP_EVENT_DISABLE_TIMING));
    for (int s = 0; s < 3; s++)
        OK(hipStreamCreateWithFlags(&streams[s], WB_HIP_STREAM_NON_BLOCKING));
    OK(hipStreamBeginCapture(streams[0], CAPTURE_GLOBAL));
    OK(hipEventRecord(event, streams[0]));
    for (int s = 1; s < 3; s++)
        OK(hipStreamWaitEvent(streams[s], event, 0));
    for (size_t i = 0; i < COUNT(turns); i++) {
        void *stream = streams[turns[i]];
        OK(wingbeat_workspace_acquire(workspace, stream, NULL, &area));
        OK(hipMemsetAsync(area, (int)i, WORD, stream));
        OK(hipMemcpyAsync((uint32_t *)results + i, area, WORD, WB_HIP_MEMCPY_DEFAULT, stream));
        OK(wingbeat_workspace_release(workspace));
    }
    for (int s = 1; s < 3; s++) {
        OK(hipEventRecord(event, streams[s]));
        OK(hipStreamWaitEvent(streams[0], event, 0));
    }
    OK(hipStreamEndCapture(streams[0], &graph));
    OK(hipGraphInstantiateWithFlags(&executable, graph, 0));
    OK(hipGraphLaunch(executable, streams[0]));
    OK(hipStreamSynchronize(streams[0]));
    OK(hipMemcpy(host, results, sizeof host, WB_HIP_MEMCPY_DEFAULT));
    for (size_t i = 0; i < COUNT(turns); i++)
        REQUIRE(host[i] == i * 0x01010101U);
}

/* There a graph that has been destroyed may still be running. */
CASE(before_rocm_6_3_a_graph_keeps_its_work_area) {
    wingbeat_workspace *workspace;
    void *stream, *graph, *captured, *direct;
    setenv("STANDIN_HIP_VERSION", "60241134", 1);
    OK(wingbeat_workspace_create(WINGBEAT_DEVICE_HIP, 1000, 0, NULL, &workspace));
    OK(hipStreamCreateWithFlags(&stream, WB_HIP_STREAM_NON_BLOCKING));
    OK(hipStreamBeginCapture(stream, CAPTURE_GLOBAL));
    OK(wingbeat_workspace_acquire(workspace, stream, NULL, &captured));
    OK(wingbeat_workspace_release(workspace));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipGraphDestroy(graph));
    OK(wingbeat_workspace_acquire(workspace, NULL, NULL, &direct));
    REQUIRE(direct != captured);
}

/* Rows go from two unlike GPUs to columns, so copies and events carry them. */
CASE(an_array_is_spread_over_two_gpus) {
    static const int64_t origin[] = {0, 0}, top[] = {4, N}, middle[] = {4, 0}, end[] = {N, N},
                         left[] = {N, 4}, right[] = {0, 4};
    const wingbeat_share shares[] = {
        {sizeof *shares, WINGBEAT_DEVICE_HIP_GPU(0), origin, top, NULL, origin, left, NULL},
        {sizeof *shares, WINGBEAT_DEVICE_HIP_GPU(1), middle, end, NULL, right, end, NULL}};
    const wingbeat_spread_problem problem = {sizeof problem, .rank = 2, .share_count = 2,
                                             .shape = end, .shares = shares};
    wingbeat_spread *plan;
    void *data[2], *works[2];
    rows host = {{0}};
    OK(wingbeat_spread_create(&problem, &plan));
    for (int s = 0; s < 2; s++) {
        host[0][0] = s == 0 ? 3 : 0;
        const wingbeat_device device = WINGBEAT_DEVICE_HIP_GPU(s);
        OK(wingbeat_malloc(device, sizeof host, &data[s]));
        OK(wingbeat_malloc(device, wingbeat_spread_work_size(plan, s), &works[s]));
        OK(wingbeat_copy(device, data[s], host, sizeof host, NULL));
    }
    OK(wingbeat_spread_execute(
        plan, &(wingbeat_spread_call){sizeof(wingbeat_spread_call), data, data, .works = works}));
    for (int s = 0; s < 2; s++)
        expect_flat(WINGBEAT_DEVICE_HIP_GPU(s), data[s], N, NULL);
}

/* ---- The cache on disk ----------------------------------------------------------------------- */

static int expected_compilations;

static void transform_and_count(void) {
    transform_on(WINGBEAT_DEVICE_HIP, N);
    REQUIRE(standin_hip_compiled() == expected_compilations);
}

static void expect_to_compile(int count) {
    expected_compilations = count;
    assert_int_equal(in_a_child(transform_and_count), 0);
}

static glob_t list_files(const char *folder) {
    char pattern[256];
    glob_t files;
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    return files;
}

TEST(a_kernel_is_compiled_once_unless_its_file_or_its_compiler_changes) {
    char home[] = "hip-cache-XXXXXX", folder[64];
    assert_non_null(mkdtemp(home));
    snprintf(folder, sizeof folder, "%s/wingbeat", home);
    unsetenv("WINGBEAT_CACHE");
    setenv("XDG_CACHE_HOME", home, 1);
    expect_to_compile(1);
    expect_to_compile(0);

    glob_t files = list_files(folder);
    assert_int_equal(files.gl_pathc, 1);
    FILE *file = fopen(files.gl_pathv[0], "r+b");
    fseek(file, -9, SEEK_END);
    fputs("damaged", file);
    fclose(file);
    expect_to_compile(1);
    assert_int_equal(truncate(files.gl_pathv[0], 100), 0);
    expect_to_compile(1);
    expect_to_compile(0);

    setenv("STANDIN_HIP_VERSION", "70200000", 1);
    expect_to_compile(1);
    unsetenv("STANDIN_HIP_VERSION");
    setenv("WINGBEAT_CACHE", files.gl_pathv[0], 1); /* no folder can be made there */
    expect_to_compile(1);
    setenv("WINGBEAT_CACHE", "Off", 1);
    expect_to_compile(1);

    globfree(&files);
    files = list_files(folder);
    for (size_t i = 0; i < files.gl_pathc; i++)
        unlink(files.gl_pathv[i]);
    globfree(&files);
    assert_true(rmdir(folder) == 0 && rmdir(home) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gpu_is_read_and_used_and_the_current_one_stays),
        cmocka_unit_test(a_gpu_that_hiprtc_does_not_know_is_refused),
        cmocka_unit_test(rocm_5_is_named_and_its_memory_is_kept_from_the_cpu),
        cmocka_unit_test(a_hiprtc_that_lacks_an_option_still_compiles),
        cmocka_unit_test(a_runtime_with_no_gpu_is_left_with_no_error),
        cmocka_unit_test(a_reset_ends_old_plans_and_lets_the_same_problem_be_planned_again),
        cmocka_unit_test(callbacks_are_refused),
        cmocka_unit_test(a_pass_with_more_threads_than_a_launch_is_refused),
        cmocka_unit_test(work_on_the_cpu_does_not_start_the_runtime),
        cmocka_unit_test(work_on_the_cpu_leaves_no_error_and_takes_none),
        cmocka_unit_test(the_cpu_waits_for_a_stream_that_fills_managed_memory),
        cmocka_unit_test(execution_only_queues_and_a_capture_survives_planning),
        cmocka_unit_test(each_stream_and_graph_gets_a_work_area_apart),
        cmocka_unit_test(forked_streams_of_a_capture_take_turns_with_one_area),
        cmocka_unit_test(before_rocm_6_3_a_graph_keeps_its_work_area),
        cmocka_unit_test(an_array_is_spread_over_two_gpus),
        cmocka_unit_test(a_kernel_is_compiled_once_unless_its_file_or_its_compiler_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
