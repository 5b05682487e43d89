/* How blocks share a multiprocessor's registers, shared memory and L1. */
#ifndef WB_GPU_PLAN_OCCUPANCY_H
#define WB_GPU_PLAN_OCCUPANCY_H

#include "gpu/plan/machine.h"

/* The registers that each thread may have when so many blocks share a multiprocessor. */
int wb_register_budget(const wb_machine *machine, int threads, int blocks);

/* The same for a block's shared memory, out of a carve-out. */
int wb_shared_budget(const wb_machine *machine, int carveout, int blocks);

/* How many blocks of a tile fit in a multiprocessor; 0 if none does. */
int wb_resident_blocks(const wb_machine *machine, int threads, int registers, int shared_bytes);

/* Shared memory is carved out of L1, in one of a few sizes. This is the smallest that will do. */
int wb_carveout(const wb_machine *machine, int blocks, int shared_bytes);
int wb_l1_bytes(const wb_machine *machine, int carveout);

/* The least shared memory for each block with which so many do not fit in a carve-out. */
int wb_crowding_bytes(const wb_machine *machine, int carveout, int blocks);

#endif
