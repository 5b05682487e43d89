/* HIP has no contexts to tell apart, yet hipDeviceReset frees all that was on a GPU, our tables
 * included. So each record holds a small allocation, and the device is alive while the runtime
 * knows that by the same number. */
#include "gpu/hip/device.h"

#include "gpu/hip/backend.h"
#include "gpu/hip/machine.h"
#include "gpu/hip/runtime.h"

#include <stdlib.h>

typedef struct record {
    wb_gpu gpu;
    struct record *next;
    void *witness;
    uint64_t number;
} record;

static wb_mutex lock;
static record *records; /* the latest first */

/* 0 if the runtime does not know it. Some versions write only the low half. */
static uint64_t number_of(void *allocation) {
    uint64_t id = 0;
    int result;
    WB_HIP_ASK(result, hipPointerGetAttribute, &id, WB_HIP_POINTER_ATTRIBUTE_BUFFER_ID, allocation);
    return result == WB_HIP_SUCCESS ? id + 1 : 0;
}

bool wb_hip_is_alive(const wb_device *device) {
    const record *r = (const record *)device;
    return number_of(r->witness) == r->number;
}

/* ---- Visits ---------------------------------------------------------------------------------- */

static wingbeat_status switch_to(int ordinal, wb_hip_visit *visit) {
    *visit = (wb_hip_visit){0};
    WB_TRY(WB_HIP(hipGetDevice, &visit->ordinal));
    if (visit->ordinal == ordinal)
        return WINGBEAT_OK;
    WB_TRY(WB_HIP(hipSetDevice, ordinal));
    visit->switched = true;
    return WINGBEAT_OK;
}

wingbeat_status wb_hip_enter(const wb_device *device, wb_hip_visit *visit) {
    if (!wb_hip_is_alive(device))
        return wb_fail(WINGBEAT_ERROR_DRIVER, "AMD GPU %d has been reset since this was made",
                       device->ordinal);
    return switch_to(device->ordinal, visit);
}

wingbeat_status wb_hip_relax(wb_hip_visit *visit) {
    visit->capture_mode = WB_HIP_STREAM_CAPTURE_MODE_RELAXED;
    const wingbeat_status status = WB_HIP(hipThreadExchangeStreamCaptureMode, &visit->capture_mode);
    visit->relaxed = status == WINGBEAT_OK;
    return visit->relaxed ? WINGBEAT_OK : wb_hip_leave(visit, status);
}

wingbeat_status wb_hip_enter_relaxed(const wb_device *device, wb_hip_visit *visit) {
    WB_TRY(wb_hip_enter(device, visit));
    return wb_hip_relax(visit);
}

wingbeat_status wb_hip_leave(wb_hip_visit *visit, wingbeat_status status) {
    if (visit->relaxed)
        wb_hip.hipThreadExchangeStreamCaptureMode(&visit->capture_mode);
    if (visit->switched)
        wb_hip.hipSetDevice(visit->ordinal);
    return status;
}

/* The runtime finds the thing's GPU by itself. */
void wb_hip_give_back(const wb_device *device, int (*function)(void *), void *thing) {
    wb_hip_visit visit = {0};
    if (!thing || !wb_hip_is_alive(device) || wb_hip_relax(&visit) != WINGBEAT_OK)
        return;
    const int pending = wb_hip.hipPeekAtLastError();
    wb_hip_hush(pending, function(thing));
    wb_hip_leave(&visit, WINGBEAT_OK);
}

/* ---- Records --------------------------------------------------------------------------------- */

static wingbeat_status describe(int ordinal, record *r) {
    wb_hip_properties properties;
    int pageable;
    wb_hip_visit visit;
    WB_TRY(WB_HIP(hipGetDevicePropertiesR0600, &properties, ordinal));
    WB_TRY(wb_hip_read_machine(ordinal, properties.target, &r->gpu.machine));
    WB_TRY(
        WB_HIP(hipDeviceGetAttribute, &pageable, WB_HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, ordinal));
    r->gpu.device = (wb_device){&wb_hip_maker.backend, ordinal, .reaches_pageable = pageable};
    WB_TRY(switch_to(ordinal, &visit));
    WB_TRY(wb_hip_relax(&visit));
    WB_TRY(wb_hip_leave(&visit, WB_HIP(hipMalloc, &r->witness, 1)));
    r->number = number_of(r->witness);
    return WINGBEAT_OK;
}

static wingbeat_status find_record(int ordinal, record **found) {
    for (*found = records; *found && (*found)->gpu.device.ordinal != ordinal;)
        *found = (*found)->next;
    if (*found && wb_hip_is_alive(&(*found)->gpu.device))
        return WINGBEAT_OK;
    record *fresh = wb_allocate(1, sizeof *fresh);
    if (!fresh)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record a GPU");
    const wingbeat_status status = describe(ordinal, fresh);
    if (status != WINGBEAT_OK) {
        free(fresh);
        return status;
    }
    fresh->next = records;
    *found = records = fresh;
    return WINGBEAT_OK;
}

wingbeat_status wb_hip_find(int ordinal, wb_device **device) {
    WB_TRY(wb_hip_choose(&ordinal));
    record *found;
    wb_lock(&lock);
    const wingbeat_status status = find_record(ordinal, &found);
    wb_unlock(&lock);
    *device = (wb_device *)found;
    return status;
}
