#include "gpu/cuda/backend.h"

#include "gpu/cuda/context.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/machine.h"
#include "gpu/cuda/sheets.h"

#include <stdio.h>

static wingbeat_status query(int *ordinal, wingbeat_device_info *info) {
    void *current;
    size_t bytes;
    int pageable;
    wb_machine machine;
    WB_TRY(wb_cuda_choose(ordinal, &current));
    WB_TRY(wb_cuda_read_machine(*ordinal, &machine));
    WB_TRY(WB_CUDA(cuDeviceTotalMem, &bytes, *ordinal));
    WB_TRY(WB_CUDA(cuDeviceGetName, info->name, (int)sizeof info->name, *ordinal));
    WB_TRY(WB_CUDA(cuDeviceGetAttribute, &pageable, WB_CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                   *ordinal));
    info->reaches_pageable = pageable;
    info->processors = machine.processors;
    info->driver_version = wb_cuda.version;
    info->memory_bytes = bytes;
    snprintf(info->architecture, sizeof info->architecture, "sm_%d", machine.architecture);
    return WINGBEAT_OK;
}

#define CHOICE(name, ...) "|" #name

const wb_maker wb_cuda_maker = {
    .backend = {.name = "NVIDIA GPU",
                .find = wb_context_find,
                .query = query,
                .is_alive = wb_context_is_alive,
                .plans = &wb_gpu_plans,
                .memory = &wb_cuda_memory,
                .streams = &wb_cuda_streams,
                .count = wb_cuda_count,
                .is_loaded = wb_cuda_is_loaded,
                .locate = wb_cuda_locate,
                .await_access = wb_cuda_await_access,
                .machines = &WB_CUDA_MACHINES(CHOICE)[1],
                .describe_machine = wb_cuda_named_machine},
    .kernels = &wb_cuda_kernels,
};
