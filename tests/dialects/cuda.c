/* The C printer's kernels on an NVIDIA GPU. NVRTC gives PTX, so the driver compiles these as it
 * does the PTX printer's. */
#include "dialects/dialects.h"

#include "gpu/cuda/backend.h"

#include <stdio.h>
#include <stdlib.h>

static runtime_compiler nvrtc = {.prefix = "nvrtc", .product = "PTX"};

void open_amd_like(guest *g, wb_kernel_calls kernels) {
    if (wb_cuda_maker.backend.count() == 0)
        skip_without("an NVIDIA GPU");
    if (!(nvrtc.library = wb_library_open("libnvrtc.so.13")))
        skip_without("NVRTC 13");
    const wb_machine amd = amd_machine();
    need(guest_open(g, WINGBEAT_DEVICE_CUDA, &amd, kernels));

    /* Blocks must still fit the processors that run them, and fill all of these. */
    const wb_machine *real = &host_of(&g->gpu)->machine;
    wb_machine *m = &g->gpu.machine;
    m->architecture = real->architecture;
    m->processors = real->processors;
    m->threads_per_processor = real->threads_per_processor;
    m->blocks_per_processor = real->blocks_per_processor;
    m->registers_per_processor = real->registers_per_processor;
    m->registers_per_thread = real->registers_per_thread;
    m->register_granule = real->register_granule;
    m->schedulers = real->schedulers;
    m->l2_bytes = real->l2_bytes;
    m->clock = real->clock;
    m->bandwidth = real->bandwidth;
}

wingbeat_status load_as_cuda(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    char target[32], *ptx = NULL;
    size_t bytes;
    wb_text text = {0};
    snprintf(target, sizeof target, "-arch=compute_%d", gpu->machine.architecture);
    wb_dialect dialect = wb_cuda_dialect; /* the cache calls what the stand-in driver lacks */
    dialect.options[dialect.option_count++] = "--no-cache";
    wingbeat_status status = print_in(&wb_cuda_dialect, source, &text);
    if (status == WINGBEAT_OK)
        status = compile_with(&nvrtc, &dialect, target, text.data, &ptx, &bytes);
    if (status == WINGBEAT_OK)
        status = wb_cuda_load_image(host_of(gpu), source->signature.carveout, ptx, module);
    wb_text_free(&text);
    free(ptx);
    return status;
}

verdict verify_in_cuda(const trial *t) {
    static guest g;
    if (!g.host)
        open_amd_like(&g, (wb_kernel_calls){.load = load_as_cuda});
    return verify_on(&g, t);
}
