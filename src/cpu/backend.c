#include "cpu/backend.h"

#include "base/environment.h"
#include "cpu/cpu.h"

#include <stdio.h>
#include <string.h>

#define ALIGNMENT 64

/* ---- Plans ----------------------------------------------------------------------------------- */

static wingbeat_status check_callback(const wingbeat_callback *callback, const char *name) {
    if (callback && !callback->function)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s.function is null, and a CPU plan needs it",
                       name);
    return WINGBEAT_OK;
}

static wingbeat_status check_callbacks(const wb_request *request) {
    WB_TRY(check_callback(request->load, "load"));
    return check_callback(request->store, "store");
}

static wingbeat_status create(wb_device *device, const wb_request *request, wb_plan **plan) {
    (void)device;
    wb_cpu_plan *own;
    WB_TRY(check_callbacks(request));
    WB_TRY(wb_cpu_plan_create(request, &own));
    *plan = (wb_plan *)own;
    return WINGBEAT_OK;
}

static void destroy(wb_plan *plan) { wb_cpu_plan_destroy((wb_cpu_plan *)plan); }

static wingbeat_status execute(const wb_plan *plan, const wb_call *call) {
    wb_cpu_execute((const wb_cpu_plan *)plan, call);
    return WINGBEAT_OK;
}

static wb_quick_call *quick_call(const wb_plan *plan, bool in_place) {
    return wb_cpu_quick_call((const wb_cpu_plan *)plan, in_place);
}

static size_t work_size(const wb_plan *plan) {
    return wb_cpu_plan_work_size((const wb_cpu_plan *)plan);
}

static void describe(const wb_plan *plan, wb_text *text) {
    wb_cpu_plan_describe((const wb_cpu_plan *)plan, text);
}

static wingbeat_status measure(wb_device *device, const wb_request *request, size_t *bytes) {
    (void)device;
    WB_TRY(check_callbacks(request));
    return wb_cpu_request_work_size(request, bytes);
}

/* ---- Memory ---------------------------------------------------------------------------------- */

static wingbeat_status allocate(wb_device *device, size_t bytes, void **pointer) {
    (void)device;
    *pointer = wb_allocate_aligned(1, bytes, ALIGNMENT);
    return *pointer ? WINGBEAT_OK
                    : wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for %zu bytes", bytes);
}

static void release(wb_device *device, void *pointer) {
    (void)device;
    wb_free_aligned(pointer);
}

static wingbeat_status copy(wb_device *device, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream) {
    (void)device, (void)stream;
    memmove(to, from, bytes);
    return WINGBEAT_OK;
}

static wingbeat_status upload(wb_device *device, void *to, const void *from, size_t bytes) {
    return copy(device, to, from, bytes, NULL);
}

static char *row_of(wb_pitched memory, size_t plane, size_t row) {
    return (char *)memory.data + (plane * memory.rows + row) * memory.pitch;
}

static wingbeat_status copy_rows(wb_device *device, wb_pitched to, wb_pitched from,
                                 wb_extent extent, wingbeat_stream stream) {
    (void)device, (void)stream;
    for (size_t plane = 0; plane < extent.planes; plane++)
        for (size_t row = 0; row < extent.rows; row++)
            memcpy(row_of(to, plane, row), row_of(from, plane, row), extent.row_bytes);
    return WINGBEAT_OK;
}

/* ---- The device ------------------------------------------------------------------------------ */

static wingbeat_status find(int ordinal, wb_device **device) {
    static wb_device cpu = {&wb_cpu_backend, .reaches_pageable = true,
                            .bound = WINGBEAT_DEVICE_CPU};
    (void)ordinal;
    *device = &cpu;
    return WINGBEAT_OK;
}

/* Plans pass over a bad setting. This is where it is reported. */
static wingbeat_status query(int *ordinal, wingbeat_device_info *info) {
    int64_t threads = 0;
    const char *architecture;
    WB_TRY(wb_environment_count("WINGBEAT_THREADS", &threads));
    WB_TRY(wb_resolve_threads(&threads));
    WB_TRY(wb_cpu_architecture(&architecture));
    *ordinal = 0;
    info->processors = (int)threads;
    info->memory_bytes = wb_physical_memory();
    snprintf(info->name, sizeof info->name, "CPU");
    snprintf(info->architecture, sizeof info->architecture, "%s", architecture);
    return WINGBEAT_OK;
}

static bool is_alive(const wb_device *device) {
    (void)device;
    return true;
}

const wb_backend wb_cpu_backend = {
    .name = "CPU",
    .find = find,
    .query = query,
    .is_alive = is_alive,
    .plans = &(const wb_plan_calls){.create = create,
                                    .destroy = destroy,
                                    .execute = execute,
                                    .work_size = work_size,
                                    .describe = describe,
                                    .measure = measure,
                                    .quick_call = quick_call,
                                    .transposes = true},
    .memory = &(const wb_memory_calls){.location = WINGBEAT_LOCATION_HOST,
                                       .allocate = allocate,
                                       .release = release,
                                       .allocate_pinned = allocate,
                                       .release_pinned = release,
                                       .upload = upload,
                                       .copy = copy,
                                       .copy_rows = copy_rows},
};
