/* One handle of libhipfft on two streams and in two graphs, on the stand-in for HIP. */
#include "standin_hip/standin_hip.h"
#include "support/testing.h"

#include <hipfft.h>
#include <math.h>

#define assert_zero(call) assert_int_equal(call, 0)

enum { N = 8209, ANY_DIRECTION = 4, NON_BLOCKING = 1 }; /* a prime that needs scratch */

static hipfftHandle plan;
static void *streams[2], *inputs[2], *outputs[2];
static hipfftDoubleComplex host[N];

/* Input i is an impulse of height i + 1. */
static int open_all(void **state) {
    (void)state;
    assert_zero(hipfftPlan1d(&plan, N, HIPFFT_Z2Z, 1));
    for (int i = 0; i < 2; i++) {
        host[0].x = i + 1;
        assert_zero(hipStreamCreateWithFlags(&streams[i], NON_BLOCKING));
        assert_zero(hipMalloc(&inputs[i], sizeof host));
        assert_zero(hipMalloc(&outputs[i], sizeof host));
        assert_zero(hipMemcpy(inputs[i], host, sizeof host, ANY_DIRECTION));
    }
    return 0;
}

static void queue(int i, void *stream) {
    assert_zero(hipMemsetAsync(outputs[i], 0, sizeof host, stream));
    assert_zero(hipfftSetStream(plan, stream));
    assert_zero(hipfftExecZ2Z(plan, inputs[i], outputs[i], HIPFFT_FORWARD));
}

static void check(void) {
    assert_zero(hipDeviceSynchronize());
    for (int i = 0; i < 2; i++) {
        assert_zero(hipMemcpy(host, outputs[i], sizeof host, ANY_DIRECTION));
        for (int k = 0; k < N; k++)
            assert_true(hypot(host[k].x - (i + 1), host[k].y) < 1e-12);
    }
}

TEST(two_streams) {
    const int64_t before = standin_live().allocations;
    for (int i = 0; i < 2; i++)
        queue(i, streams[i]);
    assert_int_equal(standin_live().allocations, before + 1); /* the second stream's area */
    check();
}

TEST(two_graphs_that_outlive_the_handle) {
    void *graphs[2], *executables[2];
    for (int i = 0; i < 2; i++) {
        assert_zero(hipStreamBeginCapture(streams[0], CAPTURE_GLOBAL));
        queue(i, streams[0]);
        assert_zero(hipStreamEndCapture(streams[0], &graphs[i]));
        assert_zero(hipGraphInstantiateWithFlags(&executables[i], graphs[i], 0));
    }
    assert_zero(hipfftDestroy(plan));
    for (int i = 0; i < 2; i++)
        assert_zero(hipGraphLaunch(executables[i], streams[i]));
    check();
    for (int i = 0; i < 2; i++) {
        assert_zero(hipGraphExecDestroy(executables[i]));
        assert_zero(hipGraphDestroy(graphs[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_streams),
        cmocka_unit_test(two_graphs_that_outlive_the_handle),
    };
    return cmocka_run_group_tests(tests, open_all, NULL);
}
