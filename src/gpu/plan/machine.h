/* All that the planner and the generator know of a GPU. */
#ifndef WB_GPU_PLAN_MACHINE_H
#define WB_GPU_PLAN_MACHINE_H

#include "gpu/plan/model.h"

#include <stdbool.h>
#include <stdint.h>

#define WB_MAX_CARVEOUTS 8
#define WB_MAX_BANK_BYTES 256

typedef struct wb_machine {
    int architecture; /* the maker's number for it, which only the printers read: 90 for an H100 */
    int processors;   /* NVIDIA's multiprocessors, AMD's compute units */
    int warp;         /* threads that issue together */
    int threads_per_processor, blocks_per_processor;
    int fp64_ratio; /* fp32 rate over fp64 rate */

    /* Each of a processor's schedulers has an equal share of its 32-bit registers. */
    int registers_per_processor, schedulers;
    int registers_per_thread, register_granule; /* the most, and how many are given at a time */
    /* Where spills are to be avoided: a block must fit with this many times its estimated
     * registers, and the estimate itself must fit a thread. */
    double register_margin;

    /* Shared memory, in bytes. Carved out of L1, it takes the least size that will do. */
    int shared_per_processor, shared_per_block;
    int shared_granule;              /* given at a time */
    int shared_reserved;             /* kept by the system for each block */
    int bank_bytes;                  /* that all its banks deliver at once: a power of two */
    int carveouts[WB_MAX_CARVEOUTS]; /* below shared_per_processor, rising; then zeros */
    int least_l1_bytes;

    int sector_bytes, line_bytes; /* the least that L2 moves, and what it has a tag for */
    int64_t l2_bytes;
    double clock;     /* cycles a second */
    double bandwidth; /* peak bytes a second, from the memory's clock and width */

    int largest_cluster;  /* of blocks; 1 or less if there are none */
    bool blocks_may_wait; /* for others that have started, as fused launches need */
    bool early_launch;    /* a launch may start before the one ahead of it has ended */
    bool prefetches;      /* one instruction can have L2 fetch a run of bytes */

    wb_model model;
} wb_machine;

#endif
