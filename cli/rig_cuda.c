/* The rig on an NVIDIA GPU: the kernels of rig_kernels.c and CUDA's events, all on the default
 * stream. */
#include "rig.h"

#include "commands.h"
#include "symbols.h"

#include <math.h>

#define THREADS 256
#define MAX_BLOCKS 512
#define MAX_ARGUMENTS 7
#define SCRATCH_BYTES ((size_t)MAX_BLOCKS * THREADS * 2 * sizeof(double))

/* Long enough for the host to queue a whole transform behind it, so that no launch gap is timed. */
#define HEAD_START_NS 150000

static struct {
    int (*init)(unsigned flags);
    int (*device_get)(int *device, int ordinal);
    int (*context_retain)(void **context, int device);
    int (*context_set)(void *context);
    int (*context_wait)(void);
    int (*error_name)(int error, const char **name);
    int (*module_load)(void **module, const void *ptx);
    int (*module_function)(void **function, void *module, const char *name);
    int (*launch)(void *function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  unsigned shared_bytes, void *stream, void **arguments, void **extra);
    int (*set_bytes)(uint64_t address, unsigned char value, size_t count);
    int (*event_create)(void **event, unsigned flags);
    int (*event_record)(void *event, void *stream);
    int (*event_elapsed)(float *milliseconds, void *start, void *stop);
} cu;

static void *context, *modules[4], *events[MAX_MARKS][2], *scratch;

static void check(int error) {
    const char *name = "an unknown error";
    if (error) {
        cu.error_name(error, &name);
        errx(EXIT_FAILURE, "the GPU failed with %s (%d)", name, error);
    }
}

static void open_driver(void) {
    void *driver = wb_library_open(WB_WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
    if (!driver || !WB_BIND(cu.init, driver, "cuInit") ||
        !WB_BIND(cu.device_get, driver, "cuDeviceGet") ||
        !WB_BIND(cu.context_retain, driver, "cuDevicePrimaryCtxRetain") ||
        !WB_BIND(cu.context_set, driver, "cuCtxSetCurrent") ||
        !WB_BIND(cu.context_wait, driver, "cuCtxSynchronize") ||
        !WB_BIND(cu.error_name, driver, "cuGetErrorName") ||
        !WB_BIND(cu.module_load, driver, "cuModuleLoadData") ||
        !WB_BIND(cu.module_function, driver, "cuModuleGetFunction") ||
        !WB_BIND(cu.launch, driver, "cuLaunchKernel") ||
        !WB_BIND(cu.set_bytes, driver, "cuMemsetD8_v2") ||
        !WB_BIND(cu.event_create, driver, "cuEventCreate") ||
        !WB_BIND(cu.event_record, driver, "cuEventRecord") ||
        !WB_BIND(cu.event_elapsed, driver, "cuEventElapsedTime"))
        errx(EXIT_FAILURE, "%s", wb_library_error());
}

/* The main thread enters first. The primary context is the one that cuFFT uses too. */
static void enter(wingbeat_device device) {
    if (context) {
        check(cu.context_set(context));
        return;
    }
    int handle;
    open_driver();
    check(cu.init(0));
    check(cu.device_get(&handle, device - WINGBEAT_DEVICE_GPU(0)));
    check(cu.context_retain(&context, handle));
    check(cu.context_set(context));
    require(wingbeat_malloc(WINGBEAT_DEVICE_CUDA, SCRATCH_BYTES, &scratch));
    for (int i = 0; i < 2 * MAX_MARKS; i++)
        check(cu.event_create(&events[i / 2][i % 2], 0));
}

/* Kernel `name` over `count` items, in at most `most` blocks. Returns the number of threads. */
static int64_t launch(const char *name, wingbeat_precision precision, int64_t count, int64_t most,
                      const uint64_t arguments[MAX_ARGUMENTS - 1]) {
    if (!modules[precision]) {
        char *ptx = rig_kernels(precision);
        check(cu.module_load(&modules[precision], ptx));
        free(ptx);
    }
    void *function, *pointers[MAX_ARGUMENTS] = {&count};
    for (int i = 1; i < MAX_ARGUMENTS; i++)
        pointers[i] = (void *)&arguments[i - 1];
    const int64_t wanted = (count + THREADS - 1) / THREADS, blocks = wanted < most ? wanted : most;
    check(cu.module_function(&function, modules[precision], name));
    check(cu.launch(function, (unsigned)blocks, 1, 1, THREADS, 1, 1, 0, NULL, pointers, NULL));
    return blocks * THREADS;
}

#define ARGUMENTS(...) ((const uint64_t[MAX_ARGUMENTS - 1]){__VA_ARGS__})
#define MASKED(a)                                                                                  \
    (uintptr_t)(a)->data, (uint64_t)(a)->pitch, (uint64_t)(a)->head, (uint64_t)(a)->tail

static void download(void *to, size_t bytes) {
    check(cu.context_wait());
    require(wingbeat_copy(WINGBEAT_DEVICE_CUDA, to, scratch, bytes, NULL));
    check(cu.context_wait());
}

static void fill(const array *a) {
    launch("fill", a->precision, a->count, 8192, ARGUMENTS(MASKED(a)));
}

static void poison(void *data, size_t bytes) { check(cu.set_bytes((uintptr_t)data, 0xff, bytes)); }

static void gather(const array *a, int count, const int64_t *places, double *found) {
    const size_t bytes = (size_t)count * sizeof *places;
    require(wingbeat_copy(WINGBEAT_DEVICE_CUDA, scratch, places, bytes, NULL));
    launch("gather", a->precision, count, MAX_BLOCKS,
           ARGUMENTS((uintptr_t)a->data, (uintptr_t)scratch));
    download(found, bytes);
}

static double distance(const array *a, const void *other) {
    const int64_t threads = launch("distance", a->precision, a->count, MAX_BLOCKS,
                                   ARGUMENTS(MASKED(a), (uintptr_t)other, (uintptr_t)scratch));
    double(*sums)[2] = must(calloc((size_t)threads, sizeof *sums)), apart = 0, size = 0;
    download(sums, (size_t)threads * sizeof *sums);
    for (int64_t i = 0; i < threads; i++)
        apart += sums[i][0], size += sums[i][1];
    free(sums);
    return apart == 0 ? 0 : sqrt(apart / size);
}

static void multiply(const array *a, const void *by, int64_t period) {
    /* Two elements a thread keep enough loads in flight to reach the speed of a copy. */
    const int64_t elements = a->count / 2;
    launch("multiply", a->precision, (elements + 1) / 2, INT32_MAX,
           ARGUMENTS((uintptr_t)a->data, (uintptr_t)by, (uint64_t)period, (uint64_t)elements));
}

static void start(int mark) {
    launch("spin", WINGBEAT_F32, 1, 1, ARGUMENTS(HEAD_START_NS));
    check(cu.event_record(events[mark][0], NULL));
}

static void stop(int mark) { check(cu.event_record(events[mark][1], NULL)); }

static double elapsed(int mark) {
    float milliseconds;
    check(cu.context_wait());
    check(cu.event_elapsed(&milliseconds, events[mark][0], events[mark][1]));
    return 1e3 * milliseconds;
}

const rig cuda_rig = {true, enter, fill, poison, gather, distance, multiply, start, stop, elapsed};
