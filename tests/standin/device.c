/* The pretend devices, the driver's life, and what tests may ask of it. */
#include "driver.h"
#include "os/os.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_VERSION = 13000 };

device devices[MAX_DEVICES];
int device_count;
standin_counts counts;
standin_resources live;

static const pthread_mutex_t unlocked = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static int state = NOT_INITIALIZED;
static bool started;
static int64_t calls_to_failure;
static int failure;
static char last_fault[2048];

int lock_driver(void) { return pthread_mutex_lock(&lock); }

void unlock_driver(const int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

int admit_call(int needs) {
    counts.calls++;
    if (needs & NEEDS_INIT)
        TRY(state);
    if (!(needs & NEVER_FAILED) && calls_to_failure > 0 && --calls_to_failure == 0)
        return failure;
    if ((needs & NEEDS_CONTEXT) != NEEDS_CONTEXT)
        return SUCCESS;
    const context *c = current_context();
    return !c ? INVALID_CONTEXT : !c->id ? CONTEXT_IS_DESTROYED : SUCCESS;
}

int complain(int result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_fault, sizeof last_fault, format, arguments);
    va_end(arguments);
    fprintf(stderr, "stand-in: %s\n", last_fault);
    return result;
}

/* ---- The driver's life ----------------------------------------------------------------------- */

static int add_devices(void) {
    const char *names = getenv(models_variable);
    for (names = names && *names ? names : default_model; *names; names += strspn(names, ", ")) {
        const size_t length = strcspn(names, ", ");
        const model *m = models;
        while (m->key && (strlen(m->key) != length || strncasecmp(m->key, names, length) != 0))
            m++;
        if (!m->key || device_count == MAX_DEVICES)
            return strcmp(names, "none")
                       ? complain(NO_DEVICE, "%s has '%s'", models_variable, names)
                       : NO_DEVICE;
        devices[device_count].model = m;
        devices[device_count].primary.device = device_count;
        device_count++;
        names += length;
    }
    return SUCCESS;
}

/* As the real driver does, it stops before exit handlers that were set up before it started. */
static void stop_at_exit(void) {
    LOCK();
    state = DEINITIALIZED;
}

static void stop_in_child(void) {
    memcpy(&lock, &unlocked, sizeof lock);
    state = NOT_INITIALIZED;
}

int cuInit(unsigned flags) {
    BEGIN(0);
    if (!started) {
        started = true;
        state = add_devices();
        atexit(stop_at_exit);
        wb_on_fork(NULL, NULL, stop_in_child);
    }
    return flags ? INVALID_VALUE : state;
}

int cuDriverGetVersion(int *version) {
    const char *text = getenv("STANDIN_VERSION");
    *version = text ? (int)strtol(text, NULL, 10) : DEFAULT_VERSION;
    return SUCCESS;
}

int cuGetErrorName(int result, const char **name) {
#define NAME(error, value)                                                                         \
    case error: *name = "CUDA_ERROR_" #error; return SUCCESS;
    switch (result) {
        RESULTS(NAME)
    case SUCCESS: *name = "CUDA_SUCCESS"; return SUCCESS;
    default: *name = NULL; return INVALID_VALUE;
    }
}

int cuGetErrorString(int result, const char **text) { return cuGetErrorName(result, text); }

/* ---- Devices --------------------------------------------------------------------------------- */

int cuDeviceGetCount(int *count) {
    BEGIN(NEEDS_INIT);
    *count = device_count;
    return SUCCESS;
}

int cuDeviceGet(int *handle, int ordinal) {
    BEGIN(NEEDS_INIT);
    *handle = ordinal;
    return ordinal >= 0 && ordinal < device_count ? SUCCESS : INVALID_DEVICE;
}

int cuDeviceGetName(char *name, int size, int ordinal) {
    TRY(cuDeviceGet(&ordinal, ordinal));
    snprintf(name, (size_t)size, "Stand-in %s", devices[ordinal].model->key);
    return SUCCESS;
}

int cuDeviceTotalMem_v2(size_t *bytes, int ordinal) {
    TRY(cuDeviceGet(&ordinal, ordinal));
    *bytes = (size_t)devices[ordinal].model->memory_gib << 30;
    return SUCCESS;
}

int cuDeviceCanAccessPeer(int *can, int ordinal, int peer) {
    TRY(cuDeviceGet(&ordinal, ordinal));
    *can = peer != ordinal && devices[ordinal].model == devices[peer].model;
    return SUCCESS;
}

static int describe(const model *m, int attribute) {
    const wb_cuda_sheet *s = &m->sheet;
    switch (attribute) {
    case WB_CU_DEVICE_ATTRIBUTE_WARP_SIZE: return m->oddities & WARP_64 ? 64 : s->warp;
    case WB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return s->kilohertz;
    case WB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return s->processors;
    case WB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return s->memory_kilohertz;
    case WB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return s->bus_bits;
    case WB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return s->l2_bytes;
    case WB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return s->threads;
    case WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return s->major;
    case WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return s->minor;
    case WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return s->shared_bytes;
    case WB_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return s->registers;
    case WB_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO: return s->fp64_ratio;
    case WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS: return (m->oddities & PAGEABLE) != 0;
    case WB_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH: return !(m->oddities & NO_WAIT);
    case WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return s->block_shared_bytes;
    case WB_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return s->blocks;
    default: return -1;
    }
}

int cuDeviceGetAttribute(int *value, int attribute, int ordinal) {
    TRY(cuDeviceGet(&ordinal, ordinal));
    *value = describe(devices[ordinal].model, attribute);
    return *value < 0 ? INVALID_VALUE : SUCCESS;
}

/* ---- For tests ------------------------------------------------------------------------------- */

standin_counts standin_take_counts(void) {
    LOCK();
    drain(NULL);
    const standin_counts taken = counts;
    counts = (standin_counts){0};
    return taken;
}

standin_resources standin_live(void) {
    LOCK();
    return live;
}

const char *standin_take_fault(void) {
    static char taken[sizeof last_fault];
    LOCK();
    memcpy(taken, last_fault, sizeof taken);
    last_fault[0] = '\0';
    return taken;
}

bool standin_fail_call(int64_t n, int result) {
    LOCK();
    const bool happened = failure != SUCCESS && calls_to_failure == 0;
    calls_to_failure = n;
    failure = n ? result : SUCCESS;
    return happened;
}
