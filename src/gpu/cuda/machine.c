#include "gpu/cuda/machine.h"

#include "base/arith.h"
#include "gpu/cuda/driver.h"
#include "gpu/cuda/sheets.h"

#define OLDEST_ARCHITECTURE 70 /* the first with release and acquire */
#define EARLY_LAUNCH_ARCHITECTURE 90
#define CLUSTER_ARCHITECTURE 90
#define PREFETCH_ARCHITECTURE 90
#define TYPICAL_CLOCK 1.5e9
#define TYPICAL_BANDWIDTH 2.5e11

static wb_machine machine_of(const wb_cuda_sheet *sheet) {
    const int architecture = 10 * sheet->major + sheet->minor;
    /* Memory makes two transfers a cycle. Typical rates stand in for any not reported. */
    const double bandwidth = 2 * 1e3 * sheet->memory_kilohertz * sheet->bus_bits / 8;
    /* A cluster of 8 is portable, unless the GPU or its partition has fewer processors. */
    const int cluster = sheet->processors < 8 ? 2 : 8;
    return (wb_machine){
        .architecture = architecture,
        .processors = sheet->processors,
        .warp = sheet->warp,
        .threads_per_processor = sheet->threads,
        .blocks_per_processor = sheet->blocks,
        .fp64_ratio = sheet->fp64_ratio,
        .registers_per_processor = sheet->registers,
        .shared_per_processor = sheet->shared_bytes,
        .shared_per_block = sheet->block_shared_bytes,
        .l2_bytes = sheet->l2_bytes,
        .clock = sheet->kilohertz > 0 ? 1e3 * sheet->kilohertz : TYPICAL_CLOCK,
        .bandwidth = bandwidth > 0 ? bandwidth : TYPICAL_BANDWIDTH,
        .blocks_may_wait = sheet->cooperative,

        /* No attribute tells the rest. */
        .schedulers = 4,
        .registers_per_thread = 255,
        .register_granule = 8,
        .shared_granule = 256,
        .shared_reserved = architecture >= 80 ? 1024 : 0,
        .bank_bytes = 128,
        .carveouts = {8 << 10, 16 << 10, 32 << 10, 64 << 10, 100 << 10, 132 << 10, 164 << 10,
                      196 << 10},
        .least_l1_bytes = 28 << 10,
        .sector_bytes = 32,
        .line_bytes = 128,
        .largest_cluster = architecture >= CLUSTER_ARCHITECTURE ? cluster : 1,
        .early_launch = architecture >= EARLY_LAUNCH_ARCHITECTURE,
        .prefetches = architecture >= PREFETCH_ARCHITECTURE,
        .model = wb_hopper_model,
    };
}

wingbeat_status wb_cuda_read_machine(int ordinal, wb_machine *machine) {
    wb_cuda_sheet sheet;
    const struct {
        int attribute, *value;
    } questions[] = {
        {WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &sheet.major},
        {WB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &sheet.minor},
        {WB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &sheet.processors},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &sheet.threads},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &sheet.blocks},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &sheet.shared_bytes},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &sheet.block_shared_bytes},
        {WB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &sheet.l2_bytes},
        {WB_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &sheet.fp64_ratio},
        {WB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &sheet.kilohertz},
        {WB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &sheet.memory_kilohertz},
        {WB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &sheet.bus_bits},
        {WB_CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &sheet.registers},
        {WB_CU_DEVICE_ATTRIBUTE_WARP_SIZE, &sheet.warp},
        {WB_CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, &sheet.cooperative},
    };
    for (int i = 0; i < WB_COUNT(questions); i++)
        WB_TRY(WB_CUDA(cuDeviceGetAttribute, questions[i].value, questions[i].attribute, ordinal));
    *machine = machine_of(&sheet);
    if (machine->architecture < OLDEST_ARCHITECTURE)
        return wb_fail(WINGBEAT_ERROR_DEVICE, "GPU %d is sm_%d, but Wingbeat needs sm_%d or later",
                       ordinal, machine->architecture, OLDEST_ARCHITECTURE);
    return WINGBEAT_OK;
}

void wb_cuda_named_machine(int number, wb_machine *machine) {
#define SHEET(name, memory, ...) WB_CUDA_SHEET(__VA_ARGS__),
    static const wb_cuda_sheet sheets[] = {WB_CUDA_MACHINES(SHEET)};
    *machine = machine_of(&sheets[number]);
}
