/* AMD has two families. Those of waves of 64 (GCN and CDNA) have compute units of four schedulers.
 * Those of waves of 32 (RDNA) have units of two, which the runtime counts in pairs. Our kernels are
 * compiled to keep each block within one unit, so a unit is the planner's processor.
 *
 * No cost model has been fitted to either: they take the H100's. */
#include "gpu/hip/machine.h"

#include "base/arith.h"
#include "gpu/hip/runtime.h"

#include <stdlib.h>
#include <string.h>

#define OLDEST_ARCHITECTURE 0x900
#define TYPICAL_CLOCK 1.7e9
#define TYPICAL_BANDWIDTH 5e11
#define TYPICAL_L2_BYTES (4 << 20)

static bool is_cdna3(int architecture) { return architecture >= 0x940 && architecture < 0x1000; }

/* As LLVM's table of targets has it. */
static bool has_large_register_file(int architecture) {
    return architecture == 0x1100 || architecture == 0x1101 || architecture == 0x1151 ||
           architecture == 0x1200 || architecture == 0x1201;
}

/* The runtime gives the memory's clock, and not its rate. */
static int transfers_per_cycle(int architecture) {
    return architecture >= 0x1000 ? 16 : is_cdna3(architecture) ? 4 : 2;
}

static wb_machine machine_of(const wb_hip_sheet *sheet) {
    const int architecture = sheet->architecture, units = sheet->wave == 32 ? 2 : 1;
    const bool rdna = units == 2,
               cdna2 = architecture == 0x90a || is_cdna3(architecture); /* or later */
    const int schedulers = 4 / units;
    const bool large = rdna && has_large_register_file(architecture);
    const int lane_registers = large ? 1536 : rdna ? 1024 : cdna2 ? 512 : 256;
    const double bandwidth =
        1e3 * sheet->memory_kilohertz * transfers_per_cycle(architecture) * sheet->bus_bits / 8;
    return (wb_machine){
        .architecture = architecture,
        .processors = sheet->processors * units,
        .warp = sheet->wave,
        .threads_per_processor = (int)wb_max(sheet->threads / units, 1024),
        .shared_per_processor = sheet->shared_bytes,
        .shared_per_block = sheet->shared_bytes,
        .l2_bytes = sheet->l2_bytes > 0 ? sheet->l2_bytes : TYPICAL_L2_BYTES,
        .clock = sheet->kilohertz > 0 ? 1e3 * sheet->kilohertz : TYPICAL_CLOCK,
        .bandwidth = bandwidth > 0 ? bandwidth : TYPICAL_BANDWIDTH,

        /* No attribute tells the rest. */
        .blocks_per_processor = 16, /* for its barriers */
        .fp64_ratio = rdna    ? 16
                      : cdna2 ? 1
                              : 2,
        .registers_per_processor = schedulers * sheet->wave * lane_registers,
        .schedulers = schedulers,
        .registers_per_thread = cdna2 ? 512 : 256, /* with the accumulators */
        .register_granule = large  ? 24
                            : rdna ? 16
                                   : 8,
        .register_margin = 1.5, /* wingbeat_compile_hip finds spills with none */
        .shared_granule = rdna ? 1024 : 512,
        .bank_bytes = 128,
        .least_l1_bytes = rdna || is_cdna3(architecture) ? 32 << 10 : 16 << 10,
        .sector_bytes = 64,
        .line_bytes = 128,
        .largest_cluster = 1,
        /* No order of dispatch is promised, and each die of an MI300 has an L2 of its own. */
        .blocks_may_wait = false,
        .model = wb_hopper_model,
    };
}

wingbeat_status wb_hip_read_machine(int ordinal, const char *target, wb_machine *machine) {
    wb_hip_sheet sheet = {.architecture =
                              strncmp(target, "gfx", 3) ? 0 : (int)strtol(target + 3, NULL, 16)};
    if (sheet.architecture < OLDEST_ARCHITECTURE)
        return wb_fail(WINGBEAT_ERROR_DEVICE,
                       "AMD GPU %d is a \"%.32s\", but Wingbeat needs gfx%x or later", ordinal,
                       target, OLDEST_ARCHITECTURE);
    const struct {
        int attribute, *value;
    } questions[] = {
        {WB_HIP_ATTRIBUTE_WARP_SIZE, &sheet.wave},
        {WB_HIP_ATTRIBUTE_MULTIPROCESSOR_COUNT, &sheet.processors},
        {WB_HIP_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &sheet.threads},
        {WB_HIP_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &sheet.shared_bytes},
        {WB_HIP_ATTRIBUTE_L2_CACHE_SIZE, &sheet.l2_bytes},
        {WB_HIP_ATTRIBUTE_CLOCK_RATE, &sheet.kilohertz},
        {WB_HIP_ATTRIBUTE_MEMORY_CLOCK_RATE, &sheet.memory_kilohertz},
        {WB_HIP_ATTRIBUTE_MEMORY_BUS_WIDTH, &sheet.bus_bits},
    };
    for (int i = 0; i < WB_COUNT(questions); i++)
        WB_TRY(WB_HIP(hipDeviceGetAttribute, questions[i].value, questions[i].attribute, ordinal));
    *machine = machine_of(&sheet);
    return WINGBEAT_OK;
}

void wb_hip_named_machine(int number, wb_machine *machine) {
#define SHEET(name, memory, ...) {__VA_ARGS__},
    static const wb_hip_sheet sheets[] = {WB_HIP_MACHINES(SHEET)};
    *machine = machine_of(&sheets[number]);
}
