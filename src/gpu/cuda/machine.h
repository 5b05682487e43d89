/* One of NVIDIA's GPUs, as the planner sees it. */
#ifndef WB_GPU_CUDA_MACHINE_H
#define WB_GPU_CUDA_MACHINE_H

#include "base/status.h"
#include "gpu/plan/machine.h"

wingbeat_status wb_cuda_read_machine(int ordinal, wb_machine *machine);

/* By its place in WB_CUDA_MACHINES, with a recent driver. */
void wb_cuda_named_machine(int number, wb_machine *machine);

#endif
