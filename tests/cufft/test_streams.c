/* One handle on several streams and in several graphs at once, as cuFFT allows wherever it needs no
 * work area. With MOST_HIDDEN_BYTES as 0, the same transforms stand for those that report one. */
#include "jobs.h"

#include <pthread.h>
#include <unistd.h>

#define PER_THREAD_STREAM ((void *)2)

typedef struct pair {
    subject subject;
    job jobs[2];
    void *streams[2];
} pair;

static void open_pair(pair *p, need n, supply s) {
    p->subject = open_subject(n, s);
    for (int i = 0; i < 2; i++) {
        p->streams[i] = new_stream();
        p->jobs[i] = open_job(&p->subject, p->streams[0]);
    }
}

static void check_pair(const pair *p) {
    check_job(&p->jobs[0]);
    check_job(&p->jobs[1]);
}

static void close_pair(const pair *p) {
    for (int i = 0; i < 2; i++) {
        close_job(&p->jobs[i]);
        CUDA(cuStreamDestroy_v2, p->streams[i]);
    }
    close_subject(&p->subject);
}

/* The stand-in overlaps at once. A real GPU must be given work faster than it finishes it. */
static int rounds(void) { return is_real_gpu() ? 20 : 1; }

static void for_each_need(void (*scenario)(pair *p), supply s) {
    for (need n = 0; n < NEEDS; n++) {
        pair p;
        open_pair(&p, n, s);
        scenario(&p);
        check_pair(&p);
        close_pair(&p);
    }
}

/* ---- Streams --------------------------------------------------------------------------------- */

static void on_two_streams(pair *p) {
    for (int i = 0; i < 2 * rounds(); i++)
        queue_job(&p->jobs[i % 2], p->streams[i % 2]);
}

TEST(two_streams_and_an_automatic_area) { for_each_need(on_two_streams, AUTOMATIC); }

TEST(two_streams_and_one_given_area) { for_each_need(on_two_streams, GIVEN); }

TEST(no_area_is_needed_unless_one_is_reported) {
    if (!REPORTED) {
        for_each_need(on_two_streams, NOBODY_DOES);
        return;
    }
    const subject s = open_subject(SCRATCH, NOBODY_DOES);
    assert_true(s.work_size > 0);
    void *data = device_zeros(s.bytes);
    assert_result(cufftXtExec(s.handle, data, data, CUFFT_FORWARD), CUFFT_NO_WORKSPACE);
    device_free(data);
    close_subject(&s);
}

/* Each stream is likely to get the handle of the one before, which is still at work. */
static void on_streams_that_are_destroyed(pair *p) {
    for (int i = 0; i < 2; i++) {
        void *stream = new_stream();
        for (int round = 0; round < rounds(); round++)
            queue_job(&p->jobs[i], stream);
        CUDA(cuStreamDestroy_v2, stream);
    }
}

TEST(a_stream_may_be_destroyed_at_work) { for_each_need(on_streams_that_are_destroyed, AUTOMATIC); }

static void *context;

static void *queue_on_own_stream(void *j) {
    CUDA(cuCtxSetCurrent, context);
    for (int round = 0; round < rounds(); round++)
        queue_job(j, PER_THREAD_STREAM);
    return NULL;
}

static void on_two_threads(pair *p) {
    pthread_t other;
    CUDA(cuCtxGetCurrent, &context);
    for (int round = 0; round < rounds(); round++)
        queue_job(&p->jobs[0], PER_THREAD_STREAM);
    assert_int_equal(pthread_create(&other, NULL, queue_on_own_stream, &p->jobs[1]), 0);
    pthread_join(other, NULL);
}

TEST(each_thread_has_its_default_stream) { for_each_need(on_two_threads, AUTOMATIC); }

/* As PyTorch calls it. The second stream must not wait for the first. */
TEST(an_area_for_each_call_leaves_streams_apart) {
    if (is_real_gpu())
        skip();
    pair p;
    open_pair(&p, SCRATCH, GIVEN);
    void *second_area = device_zeros(p.subject.work_size + 1);
    DRIVER(standin_take_counts)();
    queue_job(&p.jobs[0], p.streams[0]);
    const int64_t launches = DRIVER(standin_take_counts)().launches;
    queue_job(&p.jobs[0], p.streams[0]);
    assert_success(cufftSetWorkArea(p.subject.handle, second_area));
    queue_job(&p.jobs[1], p.streams[1]);
    CUDA(cuStreamSynchronize, p.streams[1]);
    void *first = DRIVER(standin_expose)(p.jobs[0].output);
    *(float *)first = 12345;
    assert_int_equal(DRIVER(standin_take_counts)().launches, 2 * launches);
    assert_true(*(float *)first != 12345); /* so the first stream ran only now */
    check_pair(&p);
    device_free(second_area);
    close_pair(&p);
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

static void in_two_graphs(pair *p) {
    void *graphs[2];
    for (int i = 0; i < 2; i++)
        graphs[i] = capture_job(&p->jobs[i], p->streams[0]);
    for (int i = 0; i < 2 * rounds(); i++)
        CUDA(cuGraphLaunch, graphs[i % 2], p->streams[i % 2]);
    for (int i = 0; i < 2; i++)
        CUDA(cuGraphExecDestroy, graphs[i]);
}

TEST(two_graphs_side_by_side) {
    if (REPORTED)
        skip();
    for_each_need(in_two_graphs, AUTOMATIC);
    for_each_need(in_two_graphs, GIVEN);
}

static void in_a_graph_and_directly(pair *p) {
    void *graph = capture_job(&p->jobs[0], p->streams[0]);
    for (int round = 0; round < rounds(); round++) {
        CUDA(cuGraphLaunch, graph, p->streams[1]);
        queue_job(&p->jobs[1], p->streams[0]);
    }
    CUDA(cuGraphExecDestroy, graph);
}

static void the_same_with_the_minimal_policy(pair *p) {
    assert_success(cufftXtSetWorkAreaPolicy(p->subject.handle, CUFFT_WORKAREA_MINIMAL, NULL));
    in_a_graph_and_directly(p);
}

TEST(a_graph_beside_a_direct_call) {
    for_each_need(REPORTED ? the_same_with_the_minimal_policy : in_a_graph_and_directly, AUTOMATIC);
}

static void in_two_branches(pair *p, bool same_handle) {
    void *fork, *join, *branch = new_stream();
    CUDA(cuEventCreate, &fork, WB_CU_EVENT_DISABLE_TIMING);
    CUDA(cuEventCreate, &join, WB_CU_EVENT_DISABLE_TIMING);
    begin_capture(p->streams[0]);
    CUDA(cuEventRecord, fork, p->streams[0]);
    for (int i = 0; i < 2; i++) {
        void *stream = i && !same_handle ? p->streams[1] : branch;
        CUDA(cuStreamWaitEvent, stream, fork, 0);
        queue_job(&p->jobs[i], stream);
        CUDA(cuEventRecord, join, stream);
        CUDA(cuStreamWaitEvent, p->streams[0], join, 0);
        if (!i && same_handle) {
            CUDA(cuStreamDestroy_v2, branch);
            branch = new_stream();
        }
    }
    void *graph = end_capture(p->streams[0]);
    for (int round = 0; round < rounds(); round++)
        CUDA(cuGraphLaunch, graph, p->streams[0]);
    CUDA(cuGraphExecDestroy, graph);
    CUDA(cuStreamDestroy_v2, branch);
    CUDA(cuEventDestroy_v2, fork);
    CUDA(cuEventDestroy_v2, join);
}

static void in_branches_of_two_streams(pair *p) { in_two_branches(p, false); }

static void in_branches_of_one_handle(pair *p) { in_two_branches(p, true); }

TEST(two_branches_of_one_graph) {
    for_each_need(in_branches_of_two_streams, AUTOMATIC);
    if (!is_real_gpu()) /* the manual does not say that a stream may end during its capture */
        for_each_need(in_branches_of_one_handle, AUTOMATIC);
}

/* The plan caches of PyTorch and CuPy destroy handles without regard to graphs. Enough other plans
 * follow to push this one out of our own caches. */
TEST(a_graph_outlives_its_handle) {
    pair p;
    open_pair(&p, SCRATCH, AUTOMATIC);
    void *graph = capture_job(&p.jobs[0], p.streams[0]);
    assert_success(cufftDestroy(p.subject.handle));
    for (int batch = 1; batch <= 70; batch++) {
        cufftHandle other;
        assert_success(cufftPlan1d(&other, 2, CUFFT_C2C, batch));
        assert_success(cufftDestroy(other));
    }
    CUDA(cuGraphLaunch, graph, p.streams[0]);
    check_job(&p.jobs[0]);
    CUDA(cuGraphExecDestroy, graph);
    close_pair(&p);
}

/* ---- What it costs --------------------------------------------------------------------------- */

static standin_resources live(void) { return DRIVER(standin_live)(); }

TEST(a_known_stream_costs_no_allocation_wait_or_event) {
    if (is_real_gpu() || REPORTED)
        skip();
    const subject s = open_subject(COUNTERS, AUTOMATIC);
    void *data = device_zeros(s.bytes);
    const standin_resources before = live();
    DRIVER(standin_take_counts)();
    assert_success(cufftXtExec(s.handle, data, data, CUFFT_FORWARD));
    assert_int_equal(DRIVER(standin_take_counts)().blocking_calls, 0);
    assert_int_equal(live().events, before.events);
    device_free(data);
    close_subject(&s);
}

TEST(memory_is_bounded_however_many_graphs_and_streams) {
    enum { MANY = 200, MOST_AREAS = 64 };
    if (is_real_gpu())
        skip();
    pair p;
    open_pair(&p, UNPADDED_ROWS, AUTOMATIC);
    const standin_resources before = live();
    for (int i = 0; i < MANY; i++)
        CUDA(cuGraphExecDestroy, capture_job(&p.jobs[0], p.streams[0]));
    begin_capture(p.streams[0]);
    for (int i = 0; i < MANY; i++)
        queue_job(&p.jobs[0], p.streams[0]);
    CUDA(cuGraphExecDestroy, end_capture(p.streams[0]));
    assert_int_equal(live().allocations, before.allocations + 1);

    static job jobs[MANY];
    for (int i = 0; i < MANY; i++)
        jobs[i] = open_job(&p.subject, p.streams[0]);
    for (int i = 0; i < MANY; i++) {
        void *stream = new_stream();
        queue_job(&jobs[i], stream);
        CUDA(cuStreamDestroy_v2, stream);
    }
    for (int i = 0; i < MANY; i++) {
        check_job(&jobs[i]);
        close_job(&jobs[i]);
    }
    assert_true(live().allocations < before.allocations + MOST_AREAS);
    close_pair(&p);
    assert_int_equal(live().allocations, before.allocations - 5); /* four arrays and one area */
    assert_int_equal(live().events, before.events);
}

/* A real driver tells of a graph's end on a thread of its own, a little later. */
TEST(the_area_of_a_destroyed_graph_serves_again) {
    enum { GRAPHS = 100 };
    wingbeat_workspace *workspace;
    void *areas[GRAPHS], *stream = new_stream();
    assert_ok(wingbeat_workspace_create(WINGBEAT_DEVICE_CUDA, 1 << 16, 0, NULL, &workspace));
    int distinct = 0;
    for (int i = 0; i < GRAPHS; i++) {
        begin_capture(stream);
        assert_ok(wingbeat_workspace_acquire(workspace, stream, NULL, &areas[i]));
        CUDA(cuMemsetD32Async, areas[i], 0, 1, stream);
        assert_ok(wingbeat_workspace_release(workspace));
        void *graph = end_capture(stream);
        CUDA(cuGraphLaunch, graph, stream);
        CUDA(cuGraphExecDestroy, graph);
        CUDA(cuStreamSynchronize, stream);
        usleep(is_real_gpu() ? 2000 : 0);
        int first = 0;
        while (areas[first] != areas[i])
            first++;
        distinct += first == i;
    }
    assert_in_range(distinct, 1, GRAPHS / 4);
    wingbeat_workspace_destroy(workspace);
    CUDA(cuStreamDestroy_v2, stream);
}

TEST(streams_share_an_area_when_memory_is_short) {
    if (is_real_gpu())
        skip();
    pair p;
    open_pair(&p, SCRATCH, AUTOMATIC);
    DRIVER(standin_limit_memory)((size_t)live().bytes);
    on_two_streams(&p);
    check_pair(&p);
    on_two_streams(&p);
    check_pair(&p);
    DRIVER(standin_limit_memory)(0);
    close_pair(&p);
}

TEST(each_driver_call_may_fail) {
    enum { UNKNOWN_ERROR = 999 };
    if (is_real_gpu())
        skip();
    const need n = REPORTED ? SCRATCH : UNPADDED_ROWS;
    const subject kept = open_subject(n, AUTOMATIC); /* so that the plan stays in the cache */
    void *data = device_zeros(kept.bytes), *stream = new_stream();
    const standin_resources before = live();
    bool failed = true;
    for (int64_t call = 1; failed; call++) {
        const subject s = open_subject(n, AUTOMATIC);
        assert_success(cufftSetStream(s.handle, stream));
        begin_capture(stream);
        DRIVER(standin_fail_call)(call, UNKNOWN_ERROR);
        const cufftResult result = cufftXtExec(s.handle, data, data, CUFFT_FORWARD);
        failed = DRIVER(standin_fail_call)(0, 0);
        assert_true(result == CUFFT_SUCCESS || (failed && result == CUFFT_EXEC_FAILED));
        assert_success(cufftXtExec(s.handle, data, data, CUFFT_FORWARD));
        CUDA(cuGraphExecDestroy, end_capture(stream));
        close_subject(&s);
        assert_int_equal(live().allocations, before.allocations);
    }
    CUDA(cuStreamDestroy_v2, stream);
    device_free(data);
    close_subject(&kept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_streams_and_an_automatic_area),
        cmocka_unit_test(two_streams_and_one_given_area),
        cmocka_unit_test(no_area_is_needed_unless_one_is_reported),
        cmocka_unit_test(a_stream_may_be_destroyed_at_work),
        cmocka_unit_test(each_thread_has_its_default_stream),
        cmocka_unit_test(an_area_for_each_call_leaves_streams_apart),
        cmocka_unit_test(two_graphs_side_by_side),
        cmocka_unit_test(a_graph_beside_a_direct_call),
        cmocka_unit_test(two_branches_of_one_graph),
        cmocka_unit_test(a_graph_outlives_its_handle),
        cmocka_unit_test(a_known_stream_costs_no_allocation_wait_or_event),
        cmocka_unit_test(memory_is_bounded_however_many_graphs_and_streams),
        cmocka_unit_test(the_area_of_a_destroyed_graph_serves_again),
        cmocka_unit_test(streams_share_an_area_when_memory_is_short),
        cmocka_unit_test(each_driver_call_may_fail),
    };
    return start_gpu() ? cmocka_run_group_tests(tests, NULL, NULL) : 77;
}
