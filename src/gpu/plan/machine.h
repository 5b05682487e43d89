/* All that the planner knows of a GPU. */
#ifndef WB_GPU_PLAN_MACHINE_H
#define WB_GPU_PLAN_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define WB_WARP 32 /* threads */

typedef struct wb_machine {
    int architecture; /* 10 major + minor: 90 for an H100 */
    int processors;
    int threads_per_processor, blocks_per_processor, registers_per_processor;
    int shared_per_processor, shared_per_block; /* bytes; the latter after opting in */
    int fp64_ratio;                             /* fp32 rate over fp64 rate */
    int largest_cluster;                        /* of blocks; 1 or less if there are none */
    int64_t l2_bytes;
    double clock;      /* cycles a second */
    double bandwidth;  /* peak bytes a second, from the memory's clock and width */
    bool early_launch; /* a launch may start before the one ahead of it has ended */
} wb_machine;

#endif
