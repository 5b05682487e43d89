/* The rows about CUDA graphs. */
#include "answers.h"
#include "standin/standin.h"

#include <string.h>

typedef struct capture {
    int n;
    bool plan_inside;
    cufftHandle handle;
    void *stream, *graph, *executable;
} capture;

static void record(capture *c, const wingbeat_call *call) {
    cufftResult planned = CUFFT_SUCCESS;
    if (!c->plan_inside)
        planned = cufftPlan1d(&c->handle, c->n, CUFFT_R2C, 1);
    assert_int_equal(DRIVER(cuStreamBeginCapture_v2)(c->stream, CAPTURE_GLOBAL), 0);
    if (c->plan_inside)
        planned = cufftPlan1d(&c->handle, c->n, CUFFT_R2C, 1);
    assert_success(cufftSetStream(c->handle, c->stream));
    say("plan %d, exec %d", planned, cufftExecR2C(c->handle, (void *)call->input, call->output));

    /* Pageable memory cannot be captured, and its refusal must not break the capture. */
    cufftComplex *pageable = calloc((size_t)c->n, sizeof *pageable);
    assert_result(cufftExecR2C(c->handle, &pageable->x, pageable), CUFFT_EXEC_FAILED);
    free(pageable);

    assert_int_equal(DRIVER(cuStreamEndCapture)(c->stream, &c->graph), 0);
    assert_int_equal(DRIVER(cuGraphInstantiateWithFlags)(&c->executable, c->graph, 0), 0);
}

/* The harness makes the same call twice, on new input. */
static wingbeat_status replay(const void *subject, const wingbeat_call *call) {
    capture *c = (capture *)subject;
    if (!c->graph)
        record(c, call);
    assert_int_equal(DRIVER(cuGraphLaunch)(c->executable, c->stream), 0);
    return wingbeat_synchronize(WINGBEAT_DEVICE_CUDA, c->stream);
}

static bool graphs(const char *call) {
    if (!strstr(call, "capture"))
        return false;
    if (!on_gpu())
        skip();
    capture c = {.n = affordable((int)strtol(strchr(call, '=') + 1, NULL, 10)),
                 .plan_inside = strstr(call, "during")};
    void *context;
    assert_int_equal(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0), 0);
    assert_int_equal(DRIVER(cuCtxPushCurrent_v2)(context), 0);
    assert_int_equal(DRIVER(cuStreamCreate)(&c.stream, 0), 0);
    const trial t = trial_of("r2c f32 %d 1", c.n);
    const verdict v = verify_with(&t, replay, &c, 0);
    DRIVER(cuGraphExecDestroy)(c.executable);
    DRIVER(cuGraphDestroy)(c.graph);
    cufftDestroy(c.handle);
    DRIVER(cuStreamDestroy_v2)(c.stream);
    DRIVER(cuCtxPopCurrent_v2)(&context);
    DRIVER(cuDevicePrimaryCtxRelease_v2)(0);
    return say(", replay right %s%s", truth(v.passed), v.passed ? "" : v.message);
}

question *const capture_questions[] = {graphs, NULL};
