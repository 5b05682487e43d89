#include "gpu/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define LIBRARY "libcuda.so.1"
#define OLDEST_DRIVER 12000
#define OLDEST_ARCHITECTURE 70 /* the first with release and acquire */
/* Earlier drivers cannot capture an early launch in a graph. */
#define EARLY_LAUNCH_DRIVER 12030
#define EARLY_LAUNCH_ARCHITECTURE 90
#define CLUSTER_ARCHITECTURE 90
#define TYPICAL_CLOCK 1.5e9
#define TYPICAL_BANDWIDTH 2.5e11

wb_driver wb_cuda;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static char why_not_open[256];

/* The library is never closed: the driver does not survive that. */
static void load(void) {
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why_not_open, sizeof why_not_open, "%s", dlerror());
        return;
    }
    bool whole = true;
#define FIND(name, suffix, parameters)                                                             \
    whole &= (*(void **)&wb_cuda.name = dlsym(library, #name #suffix)) != NULL;
    WB_CUDA_FUNCTIONS(FIND)
#undef FIND
    if (whole && wb_cuda.cuDriverGetVersion(&wb_cuda.version) == WB_CU_SUCCESS &&
        wb_cuda.version >= OLDEST_DRIVER)
        atomic_store_explicit(&wb_cuda.open, true, memory_order_release);
    else
        snprintf(why_not_open, sizeof why_not_open,
                 LIBRARY " is not a driver for CUDA 12 or later");
}

static bool open_driver(void) {
    pthread_once(&load_once, load);
    return wb_driver_is_open();
}

static bool open_driver_if_loaded(void) {
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    const bool open = open_driver();
    dlclose(library);
    return open;
}

wingbeat_status wb_driver_fail(int result, const char *name) {
    const char *text = NULL;
    wb_cuda.cuGetErrorString(result, &text);
    return wb_fail(result == WB_CU_ERROR_OUT_OF_MEMORY ? WINGBEAT_ERROR_MEMORY
                                                       : WINGBEAT_ERROR_DRIVER,
                   "%s failed with CUDA error %d: %s", name, result, text ? text : "unknown");
}

/* The answer is not kept, since the driver stops working in a forked child and at exit. */
int wb_gpu_count(void) {
    int count = 0;
    const bool works = open_driver() && wb_cuda.cuInit(0) == WB_CU_SUCCESS &&
                       wb_cuda.cuDeviceGetCount(&count) == WB_CU_SUCCESS;
    return works ? count : 0;
}

wingbeat_location wb_locate(const void *pointer) {
    if (!wb_driver_is_open() && !open_driver_if_loaded())
        return WINGBEAT_LOCATION_HOST;
    unsigned type = 0, managed = 0;
    int attributes[] = {WB_CU_POINTER_ATTRIBUTE_MEMORY_TYPE, WB_CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void *values[] = {&type, &managed};
    if (wb_cuda.cuPointerGetAttributes(2, attributes, values, pointer) != WB_CU_SUCCESS || !type)
        return WINGBEAT_LOCATION_HOST;
    return type == WB_CU_MEMORYTYPE_DEVICE && !managed ? WINGBEAT_LOCATION_DEVICE
                                                       : WINGBEAT_LOCATION_SHARED;
}

/* cudaDeviceReset leaves a primary context current but stopped. The runtime starts it again at its
 * next call, and so do we. Only its handle still tells whose it is. */
static void restart_if_reset(void *current, int count) {
    unsigned long long id;
    if (wb_cuda.cuCtxGetId(current, &id) == WB_CU_SUCCESS)
        return;
    for (int ordinal = 0; ordinal < count; ordinal++) {
        void *primary;
        if (wb_cuda.cuDevicePrimaryCtxRetain(&primary, ordinal) != WB_CU_SUCCESS)
            continue;
        if (primary == current)
            return;
        wb_cuda.cuDevicePrimaryCtxRelease(ordinal);
    }
}

/* A device's handle is its ordinal, as the CUDA runtime also takes it to be. */
wingbeat_status wb_gpu_find(wingbeat_device device, int *ordinal, void **current) {
    if (!open_driver())
        return wb_fail(WINGBEAT_ERROR_DEVICE, "there is no GPU: %s", why_not_open);
    int count = 0, current_ordinal = 0;
    if (WB_CUDA(cuInit, 0) != WINGBEAT_OK)
        return WINGBEAT_ERROR_DEVICE;
    WB_TRY(WB_CUDA(cuDeviceGetCount, &count));
    WB_TRY(WB_CUDA(cuCtxGetCurrent, current));
    if (*current) {
        restart_if_reset(*current, count);
        WB_TRY(WB_CUDA(cuCtxGetDevice, &current_ordinal));
    }
    *ordinal = device == WINGBEAT_DEVICE_CUDA ? current_ordinal : device - WINGBEAT_DEVICE_GPU(0);
    if (*ordinal >= count)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "device is GPU %d, but the driver shows %d", *ordinal,
                       count);
    if (*ordinal != current_ordinal)
        *current = NULL;
    return WINGBEAT_OK;
}

/* What no attribute tells. */
static void add_fixed_traits(wb_machine *machine) {
    static const int kibibytes[WB_MAX_CARVEOUTS] = {8, 16, 32, 64, 100, 132, 164, 196};
    for (int i = 0; i < WB_MAX_CARVEOUTS; i++)
        machine->carveouts[i] = kibibytes[i] << 10;
    machine->warp = 32;
    machine->schedulers = 4;
    machine->registers_per_thread = 255;
    machine->register_granule = 8;
    machine->shared_granule = 256;
    machine->shared_reserved = machine->architecture >= 80 ? 1024 : 0;
    machine->bank_bytes = 128;
    machine->least_l1_bytes = 28 << 10;
    machine->sector_bytes = 32;
    machine->line_bytes = 128;
    machine->blocks_may_wait = true;
    machine->model = wb_h100_model;
}

wingbeat_status wb_gpu_machine(int ordinal, wb_machine *machine) {
    int major, minor, l2_bytes, kilohertz, memory_kilohertz, bus_bits;
    const struct {
        int attribute, *value;
    } questions[] = {
        {WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
        {WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
        {WB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &machine->processors},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &machine->threads_per_processor},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &machine->blocks_per_processor},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
         &machine->registers_per_processor},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
         &machine->shared_per_processor},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &machine->shared_per_block},
        {WB_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &machine->fp64_ratio},
        {WB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2_bytes},
        {WB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &kilohertz},
        {WB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &memory_kilohertz},
        {WB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &bus_bits},
    };
    for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
        WB_TRY(WB_CUDA(cuDeviceGetAttribute, questions[i].value, questions[i].attribute, ordinal));
    machine->architecture = 10 * major + minor;
    add_fixed_traits(machine);
    /* Memory makes two transfers a cycle. Typical rates stand in for any not reported. */
    machine->l2_bytes = l2_bytes;
    machine->clock = kilohertz > 0 ? 1e3 * kilohertz : TYPICAL_CLOCK;
    machine->bandwidth = 2 * 1e3 * memory_kilohertz * bus_bits / 8;
    if (machine->bandwidth <= 0)
        machine->bandwidth = TYPICAL_BANDWIDTH;
    machine->early_launch = machine->architecture >= EARLY_LAUNCH_ARCHITECTURE &&
                            wb_cuda.version >= EARLY_LAUNCH_DRIVER;
    /* A cluster of 8 is portable, unless the GPU or its partition has fewer processors. */
    const int cluster = machine->processors < 8 ? 2 : 8;
    machine->largest_cluster = machine->architecture >= CLUSTER_ARCHITECTURE ? cluster : 1;
    if (machine->architecture < OLDEST_ARCHITECTURE)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "GPU %d is sm_%d, but Wingbeat needs sm_%d or later",
                       ordinal, machine->architecture, OLDEST_ARCHITECTURE);
    return WINGBEAT_OK;
}

wingbeat_status wb_gpu_query(wingbeat_device device, wingbeat_device_info *info) {
    int ordinal = 0;
    void *current;
    size_t bytes;
    wb_machine machine;
    WB_TRY(wb_gpu_find(device, &ordinal, &current));
    WB_TRY(wb_gpu_machine(ordinal, &machine));
    WB_TRY(WB_CUDA(cuDeviceTotalMem, &bytes, ordinal));
    WB_TRY(WB_CUDA(cuDeviceGetName, info->name, (int)sizeof info->name, ordinal));
    info->device = WINGBEAT_DEVICE_GPU(ordinal);
    info->processors = machine.processors;
    info->driver_version = wb_cuda.version;
    info->memory_bytes = bytes;
    snprintf(info->architecture, sizeof info->architecture, "sm_%d", machine.architecture);
    return WINGBEAT_OK;
}
