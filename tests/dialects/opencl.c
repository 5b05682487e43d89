/* The C printer's kernels on an OpenCL device that is the CPU, such as PoCL's. Only there is an
 * address of the host's good in a kernel. */
#include "dialects/dialects.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static wingbeat_status checked(cl_int result, const char *call) {
    return result == CL_SUCCESS ? WINGBEAT_OK
                                : wb_fail(WINGBEAT_ERROR_DRIVER, "%s gave %d", call, result);
}

static wingbeat_status load(wb_gpu *gpu, const wb_source *source, wb_module *module) {
    (void)gpu;
    wb_text text = {0};
    cl_int result;
    WB_TRY(print_in(&wb_opencl_dialect, source, &text));
    module->handle =
        clCreateProgramWithSource(context, 1, (const char **)&text.data, NULL, &result);
    wb_text_free(&text);
    WB_TRY(checked(result, "clCreateProgramWithSource"));
    if (clBuildProgram(module->handle, 1, &device, wb_opencl_dialect.options[0], NULL, NULL)) {
        static _Thread_local char log[1 << 16];
        clGetProgramBuildInfo(module->handle, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        return wb_fail(WINGBEAT_ERROR_INTERNAL, "a kernel was refused: %s", log);
    }
    module->function = clCreateKernel(module->handle, WB_KERNEL_NAME, &result);
    return checked(result, "clCreateKernel");
}

static void unload(wb_gpu *gpu, wb_module module) {
    (void)gpu;
    if (module.function)
        clReleaseKernel(module.function);
    clReleaseProgram(module.handle);
}

static wingbeat_status launch(wb_gpu *gpu, wb_module module, wb_grid grid, uint64_t *arguments,
                              int argument_count, wingbeat_stream stream) {
    (void)gpu, (void)stream;
    const size_t threads = grid.threads, all = threads * grid.blocks;
    WB_TRY(checked(
        clSetKernelArg(module.function, 0, (size_t)argument_count * sizeof *arguments, arguments),
        "clSetKernelArg"));
    WB_TRY(checked(
        clEnqueueNDRangeKernel(queue, module.function, 1, NULL, &all, &threads, 0, NULL, NULL),
        "clEnqueueNDRangeKernel"));
    return checked(clFinish(queue), "clFinish");
}

static void open_device(void) {
    enum { MOST_PLATFORMS = 8 };
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_int result;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; !device && i < count && i < MOST_PLATFORMS; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    if (!device)
        skip_without("an OpenCL driver for the CPU");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    need(checked(result, "clCreateContext"));
    queue = clCreateCommandQueue(context, device, 0, &result);
    need(checked(result, "clCreateCommandQueue"));
}

verdict verify_in_opencl(const trial *t) {
    static guest g;
    if (!g.host) {
        const wb_machine machine = amd_machine();
        open_device();
        need(guest_open(&g, WINGBEAT_DEVICE_CPU, &machine,
                        (wb_kernel_calls){.load = load, .unload = unload, .launch = launch}));
    }
    return verify_on(&g, t);
}
