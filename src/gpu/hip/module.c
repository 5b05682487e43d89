/* Kernels: printed as HIP C++, compiled by hipRTC, and launched. */
#include "gpu/hip/backend.h"
#include "gpu/hip/compiler.h"
#include "gpu/hip/device.h"
#include "gpu/hip/runtime.h"
#include "gpu/print/c.h"

#include <stdlib.h>

/* The machine has none of the traits that C cannot express, so nothing is unprintable. */
static void print(const wb_machine *machine, const wb_source *source, wb_text *text) {
    (void)machine;
    if (!wb_print_c(&source->ir, &source->signature, &wb_hip_dialect, text))
        wb_print(text, "#error the kernel has an operation that HIP C++ lacks\n");
}

static wingbeat_status load_code(const void *code, wb_module *module) {
    void *handle;
    WB_TRY(WB_HIP(hipModuleLoadData, &handle, code));
    module->handle = handle;
    return WB_HIP(hipModuleGetFunction, &module->function, handle, WB_KERNEL_NAME);
}

static wingbeat_status load(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    wb_text text = {0};
    wb_hip_visit visit;
    print(&gpu->machine, source, &text);
    wingbeat_status status =
        text.failed ? wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel's text")
                    : wb_hip_compile(gpu->machine.architecture, text.data, &module->code);
    wb_text_free(&text);
    if (status == WINGBEAT_OK)
        status = wb_hip_enter_relaxed(&gpu->device, &visit);
    return status == WINGBEAT_OK ? wb_hip_leave(&visit, load_code(module->code, module)) : status;
}

static void unload(wb_gpu *gpu, wb_module module) {
    wb_hip_give_back(&gpu->device, wb_hip.hipModuleUnload, module.handle);
}

/* The tile is declared in the kernel, so a launch asks for no shared memory. */
static wingbeat_status launch(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int argument_count, wingbeat_stream stream) {
    (void)argument_count;
    void *parameters[] = {arguments};
    wb_hip_visit visit;
    WB_TRY(wb_hip_enter(&gpu->device, &visit));
    return wb_hip_leave(&visit, WB_HIP(hipModuleLaunchKernel, module.function, grid.blocks, 1, 1,
                                       grid.threads, 1, 1, 0, stream, parameters, NULL));
}

const wb_kernel_calls wb_hip_kernels = {
    .print = print, .load = load, .unload = unload, .launch = launch, .most_threads = UINT32_MAX};
