#include "gpu/guest.h"

#include "api/device.h"
#include "api/plan.h"
#include "gpu/cuda/backend.h"
#include "gpu/run/plan.h"

static wb_device *host_device(wb_device *device) { return ((guest *)device)->host; }

static wingbeat_status allocate(wb_device *device, size_t bytes, void **pointer) {
    return host_device(device)->backend->memory->allocate(host_device(device), bytes, pointer);
}

static void release(wb_device *device, void *pointer) {
    host_device(device)->backend->memory->release(host_device(device), pointer);
}

static wingbeat_status upload(wb_device *device, void *to, const void *from, size_t bytes) {
    return host_device(device)->backend->memory->upload(host_device(device), to, from, bytes);
}

static const wb_memory_calls memory = {
    .location = WINGBEAT_LOCATION_HOST, .allocate = allocate, .release = release, .upload = upload};

static bool is_gpu(const wb_device *device) { return device->backend->plans == &wb_gpu_plans; }

static const wb_kernel_calls *host_kernels(wb_gpu *gpu) {
    return wb_kernels_of(host_of(gpu)->device.backend);
}

static void unload(wb_gpu *gpu, wb_module module) {
    if (is_gpu(host_device(&gpu->device)))
        host_kernels(gpu)->unload(host_of(gpu), module);
}

static wingbeat_status launch(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int count, wingbeat_stream stream) {
    return host_kernels(gpu)->launch(host_of(gpu), module, grid, arguments, count, stream);
}

static wingbeat_status clear(wb_gpu *gpu, void *words, size_t count, wingbeat_stream stream) {
    return host_kernels(gpu)->clear(host_of(gpu), words, count, stream);
}

wingbeat_status guest_open(guest *g, wingbeat_device host, const wb_machine *machine,
                           wb_kernel_calls kernels) {
    WB_TRY(wb_find_device(host, &g->host));
    g->gpu = (wb_gpu){{.backend = &g->maker.backend, .reaches_pageable = true}, *machine};
    g->maker = (wb_maker){*g->host->backend, &g->kernels};
    g->maker.backend.plans = &wb_gpu_plans;
    g->maker.backend.memory = &memory;
    g->kernels = kernels;
    g->kernels.unload = kernels.unload ? kernels.unload : unload;
    g->kernels.launch = kernels.launch ? kernels.launch : launch;
    g->kernels.clear = kernels.clear ? kernels.clear : clear;
    return WINGBEAT_OK;
}

wingbeat_status guest_plan(guest *g, const wingbeat_problem *problem, uint64_t seed,
                           wingbeat_plan **plan) {
    wb_lowered lowered;
    wb_gpu_plan *own;
    WB_TRY(wb_lower(problem, &lowered));
    WB_TRY(wb_gpu_plan_build(&lowered.request, &g->gpu, (uint64_t[]){seed, seed}, &own));
    if (is_gpu(g->host))
        return wb_plan_adopt(&lowered, g->host, (wb_plan *)own, plan);
    /* Only a back end that the library lists can adopt a plan, and the CPU's has other plans. */
    wb_device listed = {.backend = &wb_cuda_maker.backend};
    WB_TRY(wb_plan_adopt(&lowered, &listed, (wb_plan *)own, plan));
    (*plan)->device = &g->gpu.device;
    (*plan)->device_name = WINGBEAT_DEVICE_CPU;
    return WINGBEAT_OK;
}
