/* The constants of the cost model. cost.c and demand.c have its formulas. */
#ifndef WB_GPU_PLAN_MODEL_H
#define WB_GPU_PLAN_MODEL_H

/* Times are in cycles of one multiprocessor unless they say otherwise. Pairs are for reading and
 * for writing. bench/calibrate fits these constants to measurements. */
typedef struct wb_model {
    double copy_efficiency;  /* the share of the peak bandwidth that DRAM can give */
    double run_bytes[2];     /* wasted in DRAM for each run that a tile crosses */
    double partial_lines;    /* the price of a line's unwritten bytes, as a share of written ones */
    double crowded_l1;       /* DRAM's loss when the tiles in flight are as large as L1 */
    double ragged_reads;     /* its further loss then, for sectors that several loads share */
    double ragged_writes;    /* its loss for sectors that several stores share, by MiB in flight */
    double lone_block;       /* its loss when a multiprocessor holds one block */
    double sector_cycles[2]; /* of L2 */
    double line_cycles[2];   /* likewise */
    double l1_line_cycles;   /* for each 128-byte line that a warp's access touches */
    double wavefront_cycles; /* of shared memory */
    double scattered_wavefronts; /* their growth when lanes meet in banks at random */
    double table_share;          /* of L1: tables of this size miss it half the time */
    double table_cycles;         /* of L2, for each sector that they miss */
    double table_latency;        /* for a block whose tables always miss */
    double issue_cycles;         /* for each instruction of a warp */
    double long_code;          /* their growth for each instruction of a thread, from fetching it */
    double index_instructions; /* for each digit of each butterfly */
    double order_instructions; /* and for each digit of a copy that is in order */
    double spill_instructions; /* for each register that a butterfly lacks */
    double dispatch_cycles;    /* for each block, of the one unit that hands them all out */
    double block_latency;      /* from a block's start to its first data, and its end */
    double stage_latency;      /* a barrier and a round trip to shared memory */
    double batch_latency;      /* each further wait for global memory */
    double instruction_latency[2]; /* for each instruction of one thread, in fp32 and fp64 */
    double serial_share;           /* of a block's use of its multiprocessor that is not hidden */
    double fused_latency;          /* a virtual block's number, its wait and its signal */
    double cluster_latency;        /* of a stage across a cluster */
    double remote_cycles[2];       /* of the path to L2 and of L1, for a sector of another block */
    double cluster_idle; /* the loss to placing clusters, for each doubling of their size */
    double l2_fits, l2_overflows; /* the shares of L2 between which hits turn into misses */
    double fused_traffic;         /* the share of handed-over data that reaches DRAM anyway */
    double ring_traffic;          /* L2's further work when that data is not in the target */
    double stall;                 /* the loss when a phase follows another with no slack */
    double fused_seconds;         /* to clear the counters, and to fill and drain the phases */
    double real_cluster_idle;     /* the further loss of a cluster with real data */
    double operand_copies;        /* that L2 holds of what every block reads at the turn */
    double crowded_phases;        /* the loss to three phases, for each resident block above 3 */
    double ring_stall;            /* `stall`, where the first phase also waits for a slot */
    double slack_needed;          /* as a multiple of the blocks that start during a producer */
    double prefetch_latency;      /* saved by a block whose source is in L2 */
    double prefetch_byte_cycles;  /* and further, for each byte of it */
    double prefetch_run_cycles;   /* of L1, to ask for one run */
    double prefetch_loss;         /* of DRAM */
    double prefetch_exposed;      /* the odds of its other losses in reading that remain */
    double axis_idle;             /* the loss to each further axis in a tile */
    double mirror_idle;           /* and to mirror images */
    double wide_idle;             /* and to 64 complex values in a thread, by the square */
    double warp_latency;          /* of a barrier, for each warp that must reach it */
    double crowded_cluster;       /* the latency of placing a cluster among others, a block */
    double long_lag;              /* the loss to each further multiple of the needed slack */
    double prefetch_ragged;       /* the growth of `ragged_writes` while L2 also prefetches */
    double mirror_traffic;        /* L2's further work for mirror images along several axes */
    double odd_traffic;           /* and for columns of a width that is no multiple of 4 */
    double wide_radix;            /* the loss to a composite radix above 32, taken one way */
    double launch_seconds;        /* the host's time for a launch; the last, as it is not fitted */
} wb_model;

/* Fitted to an H100 and an H200. Other machines start from it. */
extern const wb_model wb_hopper_model;

#endif
