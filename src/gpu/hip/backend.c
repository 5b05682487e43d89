#include "gpu/hip/backend.h"

#include "gpu/hip/device.h"
#include "gpu/hip/machine.h"
#include "gpu/hip/runtime.h"

#include <stdio.h>

static wingbeat_status query(int *ordinal, wingbeat_device_info *info) {
    wb_hip_properties properties;
    wb_machine machine;
    int pageable;
    WB_TRY(wb_hip_choose(ordinal));
    WB_TRY(WB_HIP(hipGetDevicePropertiesR0600, &properties, *ordinal));
    WB_TRY(wb_hip_read_machine(*ordinal, properties.target, &machine));
    WB_TRY(WB_HIP(hipDeviceGetAttribute, &pageable, WB_HIP_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                  *ordinal));
    info->reaches_pageable = pageable;
    info->processors = machine.processors;
    info->driver_version = 1000 * wb_hip_major() + 10 * (wb_hip_version() / 100000 % 100);
    info->memory_bytes = properties.memory_bytes;
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    snprintf(info->architecture, sizeof info->architecture, "gfx%x", machine.architecture);
    return WINGBEAT_OK;
}

#define CHOICE(name, ...) "|" #name

const wb_maker wb_hip_maker = {
    .backend = {.name = "AMD GPU",
                .find = wb_hip_find,
                .query = query,
                .is_alive = wb_hip_is_alive,
                .plans = &wb_gpu_plans,
                .memory = &wb_hip_memory,
                .streams = &wb_hip_streams,
                .count = wb_hip_count,
                .is_loaded = wb_hip_is_loaded,
                .locate = wb_hip_locate,
                .await_access = wb_hip_await_access,
                .machines = &WB_HIP_MACHINES(CHOICE)[1],
                .describe_machine = wb_hip_named_machine},
    .kernels = &wb_hip_kernels,
};
