/* One of AMD's GPUs, as the planner sees it. */
#ifndef WB_GPU_HIP_MACHINE_H
#define WB_GPU_HIP_MACHINE_H

#include "base/status.h"
#include "gpu/plan/machine.h"

/* What the runtime tells of a GPU. */
typedef struct wb_hip_sheet {
    int architecture; /* 0x90a for gfx90a */
    int wave, processors, threads, shared_bytes, l2_bytes;
    int kilohertz, memory_kilohertz, bus_bits;
} wb_hip_sheet;

/* X(name, GiB of memory, the sheet), of one die of an MI250X, an MI300X and an RX 7900 XTX. */
#define WB_HIP_MACHINES(X)                                                                         \
    X(gfx90a, 64, 0x90a, 64, 110, 2048, 64 << 10, 8 << 20, 1700000, 1600000, 4096)                 \
    X(gfx942, 192, 0x942, 64, 304, 2048, 64 << 10, 4 << 20, 2100000, 1300000, 8192)                \
    X(gfx1100, 24, 0x1100, 32, 48, 2048, 64 << 10, 6 << 20, 2300000, 1250000, 384)

/* `target` is the runtime's name for the GPU's instruction set. */
wingbeat_status wb_hip_read_machine(int ordinal, const char *target, wb_machine *machine);

/* By its place in WB_HIP_MACHINES. */
void wb_hip_named_machine(int number, wb_machine *machine);

#endif
