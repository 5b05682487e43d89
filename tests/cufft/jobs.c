#include "jobs.h"

#include <string.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120 };

/* The stand-in's `tiny` takes the routes of the large ones at the small ones. */
static const char *const cases[NEEDS][2] = {
    [COUNTERS] = {"c2c f32 64x64 8", "c2c f32 512x512 32"},
    [SCRATCH] = {"c2c f32 1031 1", "c2c f32 65537 64"},
    [UNPADDED_ROWS] = {"r2c f32 16 3", "r2c f32 1024 4096"},
};

bool is_real_gpu(void) { return !driver_symbol("standin_live"); }

bool start_gpu(void) {
    void *context;
    alarm(PATIENCE_SECONDS);
    return wingbeat_gpu_count() > 0 && DRIVER(cuDevicePrimaryCtxRetain)(&context, 0) == 0 &&
           DRIVER(cuCtxSetCurrent)(context) == 0;
}

static void *allocate(size_t bytes) {
    void *pointer;
    assert_ok(wingbeat_malloc(WINGBEAT_DEVICE_CUDA, bytes, &pointer));
    return pointer;
}

subject open_subject(need n, supply supplier) {
    const trial t = trial_of("%s both", cases[n][is_real_gpu()]);
    const wingbeat_problem problem = trial_problem(&t);
    size_t native_size;
    assert_ok(wingbeat_problem_work_size(&problem, &native_size));
    assert_true(native_size > 0 || n == UNPADDED_ROWS || is_real_gpu());

    subject s = {new_handle(), n, .bytes = (size_t)elements_of(&t, OUTPUT) * sizeof(cufftComplex)};
    assert_success(cufftSetAutoAllocation(s.handle, supplier == AUTOMATIC));
    if (n == UNPADDED_ROWS)
        assert_success(cufftSetCompatibilityMode(s.handle, CUFFT_COMPATIBILITY_NATIVE));
    assert_success(plan_packed(s.handle, &t, &s.work_size));
    if (supplier == GIVEN) {
        s.work = allocate(s.work_size);
        assert_success(cufftSetWorkArea(s.handle, s.work));
    }
    return s;
}

void close_subject(const subject *s) {
    cufftDestroy(s->handle); /* unless the test has */
    device_free(s->work);
}

void queue_job(const job *j, void *stream) {
    const subject *s = j->subject;
    void *input = s->need == UNPADDED_ROWS ? j->output : j->input;
    if (input == j->output)
        CUDA(cuMemcpyAsync, input, j->input, s->bytes, stream);
    assert_success(cufftSetStream(s->handle, stream));
    assert_success(cufftXtExec(s->handle, input, j->output, CUFFT_FORWARD));
}

static void *take_output(const job *j) {
    const size_t bytes = j->subject->bytes;
    void *output = malloc(bytes);
    assert_int_equal(DRIVER(cuCtxSynchronize)(), 0);
    CUDA(cuMemcpy, output, j->output, bytes);
    CUDA(cuMemsetD8_v2, j->output, 0xff, bytes);
    assert_int_equal(DRIVER(cuCtxSynchronize)(), 0);
    return output;
}

job open_job(const subject *s, void *stream) {
    static uint32_t state;
    job j = {s, .input = allocate(s->bytes), .output = allocate(s->bytes)};
    float *numbers = malloc(s->bytes);
    for (size_t i = 0; i < s->bytes / sizeof *numbers; i++)
        numbers[i] = (float)((state = state * 1664525 + 1013904223) >> 16) / 32768 - 1;
    CUDA(cuMemcpy, j.input, numbers, s->bytes);
    assert_int_equal(DRIVER(cuCtxSynchronize)(), 0);
    free(numbers);
    queue_job(&j, stream);
    j.expected = take_output(&j);
    for (size_t i = 0; i < s->bytes / sizeof *numbers; i++)
        assert_true(((float *)j.expected)[i] < 1e9F);
    return j;
}

void check_job(const job *j) {
    void *output = take_output(j);
    const bool same = memcmp(output, j->expected, j->subject->bytes) == 0;
    free(output);
    if (!same)
        fail_msg("%s differs from its run alone", cases[j->subject->need][is_real_gpu()]);
}

void close_job(const job *j) {
    device_free(j->input);
    device_free(j->output);
    free(j->expected);
}

void *new_stream(void) {
    void *stream;
    CUDA(cuStreamCreate, &stream, WB_CU_STREAM_NON_BLOCKING);
    return stream;
}

void begin_capture(void *stream) { CUDA(cuStreamBeginCapture_v2, stream, CAPTURE_GLOBAL); }

void *end_capture(void *stream) {
    void *graph, *executable;
    CUDA(cuStreamEndCapture, stream, &graph);
    CUDA(cuGraphInstantiateWithFlags, &executable, graph, 0);
    CUDA(cuGraphDestroy, graph);
    return executable;
}

void *capture_job(const job *j, void *stream) {
    begin_capture(stream);
    queue_job(j, stream);
    return end_capture(stream);
}
