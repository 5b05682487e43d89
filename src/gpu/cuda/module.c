/* Kernels: printed as PTX, which the driver compiles, and launched. */
#include "gpu/cuda/backend.h"
#include "gpu/cuda/context.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/link.h"
#include "gpu/interpreter/ptx.h"
#include "gpu/print/ptx.h"

#include <stdlib.h>
#include <string.h>

static void print(const wb_machine *machine, const wb_source *source, wb_text *text) {
    const char *const symbols[] = {source->load ? source->load->symbol : NULL,
                                   source->store ? source->store->symbol : NULL};
    wb_print_ptx(&source->ir, &source->signature, machine->architecture, symbols, text);
}

/* The driver rounds the carve-out's percentage up to a size that the GPU has. */
static wingbeat_status allow_shared(const wb_machine *machine, int carveout, void *function) {
    int fixed; /* a callback may declare shared memory of its own */
    WB_TRY(WB_CUDA(cuFuncGetAttribute, &fixed, WB_CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    WB_TRY(WB_CUDA(cuFuncSetAttribute, function, WB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   machine->shared_per_block - fixed));
    return WB_CUDA(cuFuncSetAttribute, function,
                   WB_CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                   100 * carveout / machine->shared_per_processor);
}

/* Where the driver's compiler says why it failed. */
typedef struct complaint {
    char text[512];
    int options[2];
    void *values[2];
} complaint;

static void prepare(complaint *c) {
    *c = (complaint){"",
                     {WB_CU_JIT_ERROR_LOG_BUFFER, WB_CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
                     {c->text, (void *)sizeof c->text}};
}

static wingbeat_status status_of(int result, const complaint *c, const char *call) {
    if (result != WB_CU_SUCCESS && result != WB_CU_ERROR_OUT_OF_MEMORY && c->text[0])
        return wb_fail(WINGBEAT_ERROR_INTERNAL, "the driver refused a kernel: %s", c->text);
    return wb_cuda_status(result, call);
}

static wingbeat_status load_image(const wb_machine *machine, int carveout, const void *image,
                                  wb_module *module) {
    complaint c;
    prepare(&c);
    void *handle;
    WB_TRY(status_of(wb_cuda.cuModuleLoadDataEx(&handle, image, 2, c.options, c.values), &c,
                     "cuModuleLoadDataEx"));
    module->handle = handle;
    WB_TRY(WB_CUDA(cuModuleGetFunction, &module->function, handle, WB_KERNEL_NAME));
    return allow_shared(machine, carveout, module->function);
}

wingbeat_status wb_cuda_load_image(wb_gpu *gpu, int carveout, const void *image,
                                   wb_module *module) {
    wb_visit visit;
    WB_TRY(wb_enter_to_make(&gpu->device, &visit));
    return wb_leave(&visit, load_image(&gpu->machine, carveout, image, module));
}

/* The driver would also take the text as a module, but compiles those one at a time (driver 580).
 * Its linker works on any number of threads, and uses the same cache on disk. */
static wingbeat_status compile(const wb_machine *machine, int carveout, char *ptx,
                               wb_module *module) {
    complaint c;
    prepare(&c);
    void *link, *image;
    size_t bytes;
    WB_TRY(WB_CUDA(cuLinkCreate, 2, c.options, c.values, &link));
    const int added = wb_cuda.cuLinkAddData(link, WB_CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1,
                                            WB_KERNEL_NAME, 0, NULL, NULL);
    wingbeat_status status = status_of(added, &c, "cuLinkAddData");
    if (status == WINGBEAT_OK)
        status = status_of(wb_cuda.cuLinkComplete(link, &image, &bytes), &c, "cuLinkComplete");
    if (status == WINGBEAT_OK)
        status = load_image(machine, carveout, image, module);
    wb_cuda.cuLinkDestroy(link);
    return status;
}

/* Frees the text. */
static wingbeat_status load_text(wb_gpu *gpu, int carveout, wb_text *ptx, wb_module *module) {
    wb_visit visit;
    wingbeat_status status =
        ptx->failed ? wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a kernel's text")
                    : wb_enter_to_make(&gpu->device, &visit);
    if (status == WINGBEAT_OK)
        status = wb_leave(&visit, compile(&gpu->machine, carveout, ptx->data, module));
    wb_text_free(ptx);
    return status;
}

static wingbeat_status load(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    if (!source->load && !source->store) {
        wb_text ptx = {0};
        print(&gpu->machine, source, &ptx);
        return load_text(gpu, source->signature.carveout, &ptx, module);
    }
    void *image;
    wingbeat_status status = wb_link_callbacks(&gpu->machine, wb_cuda.version, source, &image);
    if (status == WINGBEAT_OK)
        status = wb_cuda_load_image(gpu, source->signature.carveout, image, module);
    free(image);
    return status;
}

static uint64_t opcodes(const wb_machine *machine) { return wb_ptx_opcodes(machine->architecture); }

/* Its registers lie in L1, which therefore shares evenly with the tiles. */
static wingbeat_status load_interpreter(wb_gpu *gpu, wb_module *module) {
    wb_text ptx = {0};
    wb_print_ptx_interpreter(gpu->machine.architecture, &ptx);
    return load_text(gpu, gpu->machine.shared_per_processor / 2, &ptx, module);
}

static void unload(wb_gpu *gpu, wb_module module) {
    wb_visit visit;
    if (wb_enter_if_alive(&gpu->device, &visit)) {
        wb_cuda.cuModuleUnload(module.handle);
        wb_leave(&visit, WINGBEAT_OK);
    }
}

/* In a graph an early launch becomes an edge with data, and then the calls that list a graph's
 * edges refuse programs that do not ask for it. */
static bool runs_at_once(wingbeat_stream stream) {
    int capture;
    return wb_cuda.cuStreamIsCapturing(stream, &capture) == WB_CU_SUCCESS &&
           capture == WB_CU_STREAM_CAPTURE_STATUS_NONE;
}

static wingbeat_status launch(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int argument_count, wingbeat_stream stream) {
    (void)argument_count;
    wb_visit visit;
    WB_TRY(wb_enter(&gpu->device, &visit));
    wb_cu_launch_attribute attributes[2];
    unsigned count = 0;
    if (grid.early && runs_at_once(stream))
        attributes[count++] = (wb_cu_launch_attribute){
            WB_CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {.flag = 1}};
    if (grid.cluster > 1)
        attributes[count++] = (wb_cu_launch_attribute){WB_CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                       {.cluster = {grid.cluster, 1, 1}}};
    const wb_cu_launch config = {.grid = {grid.blocks, 1, 1},
                                 .block = {grid.threads, 1, 1},
                                 .shared_bytes = grid.shared_bytes,
                                 .stream = stream,
                                 .attributes = attributes,
                                 .attribute_count = count};
    void *parameters[] = {arguments};
    const int result = wb_cuda.cuLaunchKernelEx(&config, module.function, parameters, NULL);
    wb_leave(&visit, WINGBEAT_OK);
    if (result == WB_CU_ERROR_INVALID_CLUSTER_SIZE)
        return wb_fail(WINGBEAT_ERROR_DRIVER,
                       "the stream's part of the GPU cannot hold this plan's clusters of blocks: "
                       "make the plan while the stream's green context is current");
    return wb_cuda_status(result, "cuLaunchKernelEx");
}

static wingbeat_status clear(wb_gpu *gpu, void *words, size_t count, wingbeat_stream stream) {
    wb_visit visit;
    WB_TRY(wb_enter(&gpu->device, &visit));
    return wb_leave(&visit, WB_CUDA(cuMemsetD32Async, words, 0, count, stream));
}

const wb_kernel_calls wb_cuda_kernels = {.print = print,
                                         .load = load,
                                         .unload = unload,
                                         .launch = launch,
                                         .clear = clear,
                                         .opcodes = opcodes,
                                         .load_interpreter = load_interpreter,
                                         .links_callbacks = true};
