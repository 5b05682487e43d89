/* The public calls on devices and their memory. */
#include "api/device.h"

#include "api/argument.h"
#include "base/arith.h"
#include "base/environment.h"
#include "base/log.h"
#include "base/word.h"
#include "cpu/cpu.h"
#include "gpu/cuda/context.h"
#include "gpu/cuda/driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOST_ALIGNMENT 64

#define QUOTE(token) #token
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *wingbeat_version(void) {
    return DOTTED(WINGBEAT_VERSION_MAJOR, WINGBEAT_VERSION_MINOR, WINGBEAT_VERSION_PATCH);
}

int wingbeat_gpu_count(void) { return wb_gpu_count(); }

wingbeat_location wingbeat_locate(const void *pointer) { return wb_locate(pointer); }

wingbeat_status wb_resolve_device(wingbeat_device *device) {
    if (*device == WINGBEAT_DEVICE_DEFAULT) {
        enum { AUTO, CPU };
        int choice = AUTO;
        WB_TRY(wb_environment_choice("WINGBEAT_DEVICE", "auto|cpu|cuda|gpu", &choice));
        const bool cpu = choice == CPU || (choice == AUTO && wb_gpu_count() == 0);
        *device = cpu ? WINGBEAT_DEVICE_CPU : WINGBEAT_DEVICE_CUDA;
    }
    if (*device != WINGBEAT_DEVICE_CPU && *device != WINGBEAT_DEVICE_CUDA &&
        *device < WINGBEAT_DEVICE_GPU(0))
        return wb_fail(WINGBEAT_ERROR_DEVICE, "device is %d, which is no WINGBEAT_DEVICE_ value",
                       *device);
    return WINGBEAT_OK;
}

/* OMP_NUM_THREADS is how a cluster's jobs are told their share. It may list one for each level. */
static int64_t default_threads(void) {
    wb_word list = wb_variable("OMP_NUM_THREADS");
    list.text[strcspn(list.text, ", ")] = '\0';
    const int64_t outermost = wb_count_of(list.text), cores = wb_usable_cores();
    return outermost > 0 ? wb_min(outermost, cores) : cores;
}

wingbeat_status wb_resolve_threads(int64_t *threads) {
    if (*threads < 0)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "threads is %" PRId64 ", but must not be negative",
                       *threads);
    /* A bad value is only logged: a program that never checks its plan must still be right. */
    int64_t limit = 0;
    if (*threads != 1)
        wb_environment_count("WINGBEAT_THREADS", &limit);
    if (*threads == 0)
        *threads = limit > 0 ? limit : default_threads();
    *threads = wb_min(wb_min(*threads, limit > 0 ? limit : *threads), WINGBEAT_MAX_THREADS);
    return WINGBEAT_OK;
}

wingbeat_status wb_check_location(wingbeat_device device, const void *pointer, const char *name) {
    const wingbeat_location location = wb_locate(pointer);
    if (device == WINGBEAT_DEVICE_CPU && location == WINGBEAT_LOCATION_DEVICE)
        return wb_fail(WINGBEAT_ERROR_LOCATION, "%s is GPU memory, which the CPU cannot reach",
                       name);
    if (device != WINGBEAT_DEVICE_CPU && location == WINGBEAT_LOCATION_HOST)
        return wb_fail(WINGBEAT_ERROR_LOCATION,
                       "%s is pageable host memory, which a GPU cannot reach", name);
    return WINGBEAT_OK;
}

static wingbeat_status query_cpu(wingbeat_device_info *info) {
    int64_t threads = 0;
    WB_TRY(wb_environment_count("WINGBEAT_THREADS", &threads));
    WB_TRY(wb_resolve_threads(&threads));
    const char *architecture;
    WB_TRY(wb_cpu_architecture(&architecture));
    info->device = WINGBEAT_DEVICE_CPU;
    info->processors = (int)threads;
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    snprintf(info->name, sizeof info->name, "CPU");
    snprintf(info->architecture, sizeof info->architecture, "%s", architecture);
    return WINGBEAT_OK;
}

static wingbeat_status query(wingbeat_device device, wingbeat_device_info *info) {
    WB_TRY(wb_check_struct(info, "info"));
    WB_TRY(wb_resolve_device(&device));
    if (device >= WB_FIRST_BOUND_DEVICE) {
        wb_context *context;
        WB_TRY(wb_context_find(device, &context));
        device = WINGBEAT_DEVICE_GPU(wb_context_ordinal(context));
    }
    wingbeat_device_info found = {.size = sizeof found};
    WB_TRY(device == WINGBEAT_DEVICE_CPU ? query_cpu(&found) : wb_gpu_query(device, &found));
    found.size = info->size;
    memset(info, 0, found.size);
    memcpy(info, &found, found.size < sizeof found ? found.size : sizeof found);
    return WINGBEAT_OK;
}

/* The CPU has a null context. */
static wingbeat_status find_context(wingbeat_device device, wb_context **context) {
    *context = NULL;
    WB_TRY(wb_resolve_device(&device));
    return device == WINGBEAT_DEVICE_CPU ? WINGBEAT_OK : wb_context_find(device, context);
}

static wingbeat_status bind_device(wingbeat_device device, wingbeat_device *bound) {
    WB_TRY(wb_check_not_null(bound, "bound"));
    wb_context *context;
    WB_TRY(find_context(device, &context));
    *bound = context ? wb_context_device(context) : WINGBEAT_DEVICE_CPU;
    return WINGBEAT_OK;
}

static wingbeat_status allocate(wingbeat_device device, size_t bytes, void **pointer) {
    WB_TRY(wb_check_not_null(pointer, "pointer"));
    *pointer = NULL;
    wb_context *context;
    WB_TRY(find_context(device, &context));
    if (bytes == 0)
        return WINGBEAT_OK;
    if (context)
        return wb_device_alloc(context, bytes, pointer);
    if (posix_memalign(pointer, HOST_ALIGNMENT, bytes) != 0)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for %zu bytes", bytes);
    return WINGBEAT_OK;
}

static wingbeat_status release(wingbeat_device device, void *pointer) {
    if (!pointer)
        return WINGBEAT_OK;
    wb_context *context;
    WB_TRY(find_context(device, &context));
    if (context && !wb_context_is_alive(context))
        return WINGBEAT_OK;
    WB_TRY(wb_check_location(context ? WINGBEAT_DEVICE_CUDA : WINGBEAT_DEVICE_CPU, pointer,
                             "pointer"));
    if (context)
        wb_device_free(context, pointer);
    else
        free(pointer);
    return WINGBEAT_OK;
}

static wingbeat_status copy(wingbeat_device device, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream) {
    wb_context *context;
    WB_TRY(find_context(device, &context));
    if (bytes == 0)
        return WINGBEAT_OK;
    WB_TRY(wb_check_not_null(to, "to"));
    WB_TRY(wb_check_not_null(from, "from"));
    if (context)
        return wb_stream_copy(context, to, from, bytes, stream);
    WB_TRY(wb_check_location(WINGBEAT_DEVICE_CPU, to, "to"));
    WB_TRY(wb_check_location(WINGBEAT_DEVICE_CPU, from, "from"));
    memmove(to, from, bytes);
    return WINGBEAT_OK;
}

static wingbeat_status synchronize(wingbeat_device device, wingbeat_stream stream) {
    wb_context *context;
    WB_TRY(find_context(device, &context));
    return context ? wb_stream_wait(context, stream) : WINGBEAT_OK;
}

wingbeat_status wingbeat_device_query(wingbeat_device device, wingbeat_device_info *info) {
    const wingbeat_status status = query(device, info);
    WB_TRACE("wingbeat_device_query(device %d) = %s", device, wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_device_bind(wingbeat_device device, wingbeat_device *bound) {
    const wingbeat_status status = bind_device(device, bound);
    WB_TRACE("wingbeat_device_bind(device %d) = %s, device %d", device,
             wingbeat_status_name(status), status == WINGBEAT_OK ? *bound : 0);
    return status;
}

wingbeat_status wingbeat_malloc(wingbeat_device device, size_t bytes, void **pointer) {
    const wingbeat_status status = allocate(device, bytes, pointer);
    WB_TRACE("wingbeat_malloc(device %d, bytes %zu) = %s, %p", device, bytes,
             wingbeat_status_name(status), pointer ? *pointer : NULL);
    return status;
}

wingbeat_status wingbeat_free(wingbeat_device device, void *pointer) {
    const uintptr_t address = (uintptr_t)pointer;
    const wingbeat_status status = release(device, pointer);
    WB_TRACE("wingbeat_free(device %d, pointer %#" PRIxPTR ") = %s", device, address,
             wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_copy(wingbeat_device device, void *to, const void *from, size_t bytes,
                              wingbeat_stream stream) {
    const wingbeat_status status = copy(device, to, from, bytes, stream);
    WB_TRACE("wingbeat_copy(device %d, to %p, from %p, bytes %zu, stream %p) = %s", device, to,
             from, bytes, stream, wingbeat_status_name(status));
    return status;
}

wingbeat_status wingbeat_synchronize(wingbeat_device device, wingbeat_stream stream) {
    const wingbeat_status status = synchronize(device, stream);
    WB_TRACE("wingbeat_synchronize(device %d, stream %p) = %s", device, stream,
             wingbeat_status_name(status));
    return status;
}
