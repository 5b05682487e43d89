/* How a spread plan treats the driver. The stand-in has four GPUs here, and runs queued work as
 * late as it may, so a missing fence shows as a wrong result. */
#include "grid.h"
#include "standin/standin.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wingbeat_spread.h>

#include <cmocka.h>

enum { SHARES = 2, BYTES = 6 * 5 * 4 * 8 };

static grid array = {3, .shape = {6, 5, 4}};
static part planes[SHARES], columns[SHARES];
static wingbeat_share shares[SHARES];
static void *inputs[SHARES], *outputs[SHARES], *works[SHARES];

static int set_up(void **state) {
    (void)state;
    grid_fill(&array);
    for (int s = 0; s < SHARES; s++) {
        planes[s] = grid_slab(&array, SIGNAL, 0, s, SHARES);
        columns[s] = grid_slab(&array, SIGNAL, 1, s, SHARES);
        shares[s] = (wingbeat_share){sizeof shares[s],
                                     WINGBEAT_DEVICE_GPU(s),
                                     planes[s].lower,
                                     planes[s].upper,
                                     NULL,
                                     columns[s].lower,
                                     columns[s].upper,
                                     NULL};
        wingbeat_malloc(WINGBEAT_DEVICE_GPU(s), BYTES, &inputs[s]);
        wingbeat_malloc(WINGBEAT_DEVICE_GPU(s), BYTES, &outputs[s]);
        wingbeat_malloc(WINGBEAT_DEVICE_GPU(s), 1 << 16, &works[s]);
    }
    return 0;
}

static wingbeat_spread_problem problem_of(bool transform) {
    return (wingbeat_spread_problem){sizeof(wingbeat_spread_problem),
                                     .batch_rank = transform ? 0 : 3,
                                     .rank = transform ? 3 : 0,
                                     .share_count = SHARES,
                                     .shape = array.shape,
                                     .shares = shares,
                                     .element_bytes = 8};
}

/* The data come and go on one stream, and the host waits for that alone. */
static void run_on_stream(bool transform, int gpu) {
    void *context, *stream, *pinned[SHARES];
    cuDevicePrimaryCtxRetain(&context, gpu);
    cuCtxSetCurrent(context);
    cuStreamCreate(&stream, WB_CU_STREAM_NON_BLOCKING);
    wingbeat_spread *plan;
    const wingbeat_spread_problem problem = problem_of(transform);
    assert_int_equal(wingbeat_spread_create(&problem, &plan), WINGBEAT_OK);
    for (int s = 0; s < SHARES; s++) {
        part_store(&array, SPECTRUM, &planes[s], inputs[s]);
        part_store(&array, SCALED_SIGNAL, &columns[s], outputs[s]);
        cuMemAllocHost_v2(&pinned[s], BYTES);
        part_store(&array, SIGNAL, &planes[s], pinned[s]);
    }
    for (int s = 0; s < SHARES; s++)
        cuMemcpyAsync(inputs[s], pinned[s], BYTES, stream);
    const wingbeat_spread_call call = {sizeof call, inputs, outputs, works, .stream = stream};
    assert_int_equal(wingbeat_spread_execute(plan, &call), WINGBEAT_OK);
    for (int s = 0; s < SHARES; s++) {
        char host[BYTES];
        assert_int_equal(cuMemcpyAsync(host, outputs[s], BYTES, stream), 0);
        assert_true(part_holds(&array, transform ? SPECTRUM : SIGNAL, &columns[s], host));
    }
    void *current;
    cuCtxGetCurrent(&current);
    assert_ptr_equal(current, context);
    wingbeat_spread_destroy(plan);
    for (int s = 0; s < SHARES; s++)
        cuMemFreeHost(pinned[s]);
    cuStreamDestroy_v2(stream);
    cuCtxSetCurrent(NULL);
}

static void a_reshape_follows_a_stream_of_any_gpu(void **state) {
    (void)state;
    for (int gpu = 0; gpu <= SHARES; gpu++)
        run_on_stream(false, gpu);
}

static void a_transform_follows_a_stream_of_any_gpu(void **state) {
    (void)state;
    for (int gpu = 0; gpu <= SHARES; gpu++)
        run_on_stream(true, gpu);
}

static void a_failure_of_any_driver_call_leaks_nothing(void **state) {
    (void)state;
    const wingbeat_spread_problem problem = problem_of(false);
    const wingbeat_spread_call call = {sizeof call, inputs, outputs, .works = NULL};
    const standin_resources before = standin_live();
    int refusals = 0;
    for (int n = 1;; n++) {
        standin_fail_call(n, WB_CU_ERROR_OUT_OF_MEMORY);
        wingbeat_spread *plan;
        refusals += wingbeat_spread_create(&problem, &plan) || wingbeat_spread_execute(plan, &call);
        const bool failed = standin_fail_call(0, 0);
        wingbeat_spread_destroy(plan);
        assert_int_equal(standin_live().events, before.events);
        if (!failed)
            break;
    }
    assert_true(refusals > 10);
}

/* ---- Two threads as the processes of a network that takes GPU memory ------------------------- */

static pthread_barrier_t barrier;
static const void *offers[SHARES];
static int ids[SHARES] = {0, 1};

/* Copies what the other thread offers. */
static int swap(const int *me, const void *offer, void *to, size_t bytes) {
    const wingbeat_device gpu = WINGBEAT_DEVICE_GPU(2 + *me); /* the network's, not a share's */
    offers[*me] = offer;
    pthread_barrier_wait(&barrier);
    const int failed =
        wingbeat_copy(gpu, to, offers[!*me], bytes, NULL) || wingbeat_synchronize(gpu, NULL);
    pthread_barrier_wait(&barrier);
    return failed;
}

static int gather(void *me, const void *mine, void *all, int bytes) {
    return swap(me, mine, (char *)all + (size_t)bytes * !*(int *)me, (size_t)bytes);
}

static int maximum(void *me, int64_t *value) {
    int64_t other;
    const int failed = swap(me, value, &other, sizeof other);
    *value = other > *value ? other : *value;
    return failed;
}

static int exchange(void *me, const wingbeat_message *sends, int send_count,
                    const wingbeat_message *receives, int receive_count) {
    void *own, *current;
    cuDevicePrimaryCtxRetain(&own, *(int *)me);
    cuCtxGetCurrent(&current);
    const int failed =
        swap(me, send_count ? sends->data : NULL, receive_count ? receives->data : NULL,
             receive_count ? (size_t)receives->bytes : 0);
    return failed || current != own ||
           (send_count && wingbeat_locate(sends->data) != WINGBEAT_LOCATION_DEVICE);
}

static void *process(void *id) {
    const int me = *(int *)id;
    const wingbeat_network network = {sizeof network, me,     SHARES,  true, id,
                                      maximum,        gather, exchange};
    wingbeat_spread_problem problem = problem_of(false);
    problem.share_count = 1;
    problem.shares = &shares[me];
    problem.network = &network;
    const wingbeat_spread_call call = {sizeof call, &inputs[me], &outputs[me], .works = NULL};
    wingbeat_spread *plan;
    const bool failed =
        wingbeat_spread_create(&problem, &plan) || wingbeat_spread_execute(plan, &call);
    wingbeat_spread_destroy(plan);
    return failed ? NULL : id;
}

static void a_cuda_aware_network_gets_gpu_memory_and_its_context(void **state) {
    (void)state;
    for (int s = 0; s < SHARES; s++) {
        part_store(&array, SIGNAL, &planes[s], inputs[s]);
        part_store(&array, SPECTRUM, &columns[s], outputs[s]);
    }
    setenv("WINGBEAT_MESSAGE_BYTES", "200", 1);
    pthread_barrier_init(&barrier, NULL, SHARES);
    pthread_t other;
    pthread_create(&other, NULL, process, &ids[1]);
    void *succeeded = process(&ids[0]);
    pthread_join(other, NULL);
    assert_non_null(succeeded);
    for (int s = 0; s < SHARES; s++)
        assert_true(part_holds(&array, SIGNAL, &columns[s], outputs[s]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reshape_follows_a_stream_of_any_gpu),
        cmocka_unit_test(a_transform_follows_a_stream_of_any_gpu),
        cmocka_unit_test(a_failure_of_any_driver_call_leaks_nothing),
        cmocka_unit_test(a_cuda_aware_network_gets_gpu_memory_and_its_context),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
