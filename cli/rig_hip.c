/* The rig on an AMD GPU: HIP's events, on the default stream.
 *
 * It has no kernels of its own. Input is made and output is judged on the host, which is slower,
 * but does not depend on the compiler that is under test. */
#include "rig.h"

#include "commands.h"
#include "os/os.h"

/* Long enough for the host to queue a whole transform behind it, so that no launch gap is timed. */
#define HEAD_START_US 150

#define DEVICE WINGBEAT_DEVICE_HIP

static struct {
    int (*set_device)(int ordinal);
    const char *(*error_text)(int error);
    int (*set_bytes)(void *data, int value, size_t count, void *stream);
    int (*call_on_host)(void *stream, void (*function)(void *), void *argument);
    int (*event_create)(void **event, unsigned flags);
    int (*event_record)(void *event, void *stream);
    int (*event_elapsed)(float *milliseconds, void *start, void *stop);
} hip;

static void *events[MAX_MARKS][2];

static void check(int error) {
    if (error)
        errx(EXIT_FAILURE, "the GPU failed with HIP error %d: %s", error, hip.error_text(error));
}

/* The copy that the library has opened. */
static void open_runtime(void) {
    wb_library *runtime = wb_library_like("libamdhip64.so", &(wb_library_watch){0});
    if (!runtime || !WB_BIND(hip.set_device, runtime, "hipSetDevice") ||
        !WB_BIND(hip.error_text, runtime, "hipGetErrorString") ||
        !WB_BIND(hip.set_bytes, runtime, "hipMemsetAsync") ||
        !WB_BIND(hip.call_on_host, runtime, "hipLaunchHostFunc") ||
        !WB_BIND(hip.event_create, runtime, "hipEventCreateWithFlags") ||
        !WB_BIND(hip.event_record, runtime, "hipEventRecord") ||
        !WB_BIND(hip.event_elapsed, runtime, "hipEventElapsedTime"))
        errx(EXIT_FAILURE, "%s", wb_library_error());
}

/* The main thread enters first. */
static void enter(wingbeat_device device) {
    wingbeat_device_info first = {.size = sizeof first};
    require(wingbeat_device_query(WINGBEAT_DEVICE_HIP_GPU(0), &first));
    if (!hip.set_device)
        open_runtime();
    check(hip.set_device(device - first.device));
    for (int i = 0; i < 2 * MAX_MARKS; i++)
        if (!events[i / 2][i % 2])
            check(hip.event_create(&events[i / 2][i % 2], 0));
}

static size_t number_bytes(const array *a) {
    return a->precision == WINGBEAT_F64 ? 8 : a->precision == WINGBEAT_F32 ? 4 : 2;
}

static size_t bytes_of(const array *a) { return (size_t)a->count * number_bytes(a); }

static void copy(void *to, const void *from, size_t bytes) {
    require(wingbeat_copy(DEVICE, to, from, bytes, NULL));
    require(wingbeat_synchronize(DEVICE, NULL));
}

/* A case that destroys its input needs the same again for each turn. */
static void fill(const array *a) {
    static array host;
    if (!host.data || host.precision != a->precision || host.count != a->count ||
        host.pitch != a->pitch || host.head != a->head || host.tail != a->tail) {
        free(host.data);
        host = *a;
        host.data = must(malloc(bytes_of(a)));
        cpu_rig.fill(&host);
    }
    copy(a->data, host.data, bytes_of(a));
}

static void poison(void *data, size_t bytes) { check(hip.set_bytes(data, 0xff, bytes, NULL)); }

static array download(const array *a, const void *data) {
    array host = *a;
    host.data = must(malloc(bytes_of(a)));
    copy(host.data, data, bytes_of(a));
    return host;
}

static void gather(const array *a, int count, const int64_t *places, double *found) {
    const array host = download(a, a->data);
    cpu_rig.gather(&host, count, places, found);
    free(host.data);
}

static double distance(const array *a, const void *other) {
    const array one = download(a, a->data), two = download(a, other);
    const double apart = cpu_rig.distance(&one, two.data);
    free(one.data);
    free(two.data);
    return apart;
}

/* A filter of length 1 is a plain product. The library keeps the plan from one turn to the next. */
static void multiply(const array *a, const void *by, int64_t period) {
    const wingbeat_problem problem = {.size = sizeof problem,
                                      .kind = WINGBEAT_FILTER,
                                      .precision = a->precision,
                                      .device = DEVICE,
                                      .flags = WINGBEAT_ONLY_IN_PLACE,
                                      .rank = 1,
                                      .shape = (int64_t[]){1},
                                      .batch_rank = 2,
                                      .batch_shape = (int64_t[]){a->count / 2 / period, period},
                                      .batch_spectrum_strides = (int64_t[]){0, 1}};
    wingbeat_plan *plan;
    require(wingbeat_plan_create(&problem, &plan));
    require(wingbeat_execute(
        plan, &(wingbeat_call){sizeof(wingbeat_call), a->data, a->data, .spectrum = by}));
    wingbeat_plan_destroy(plan);
}

static void hold_the_stream(void *unused) {
    (void)unused;
    for (const double end = now() + HEAD_START_US; now() < end;)
        continue;
}

static void start(int mark) {
    check(hip.call_on_host(NULL, hold_the_stream, NULL));
    check(hip.event_record(events[mark][0], NULL));
}

static void stop(int mark) { check(hip.event_record(events[mark][1], NULL)); }

static double elapsed(int mark) {
    float milliseconds;
    require(wingbeat_synchronize(DEVICE, NULL));
    check(hip.event_elapsed(&milliseconds, events[mark][0], events[mark][1]));
    return 1e3 * milliseconds;
}

const rig hip_rig = {true, enter, fill, poison, gather, distance, multiply, start, stop, elapsed};
