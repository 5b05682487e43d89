/* The cost model: how long a GPU takes over a tile, a launch and a route. */
#ifndef WB_GPU_PLAN_COST_H
#define WB_GPU_PLAN_COST_H

#include "gpu/plan/occupancy.h"
#include "gpu/plan/route.h"

#include <math.h>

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
    double table_share;      /* of L1: tables of this size miss it half the time */
    double table_cycles;     /* of L2, for each sector that they miss */
    double table_latency;    /* for a block whose tables always miss */
    double issue_cycles;     /* for each instruction of a warp */
    double long_code;        /* their growth for each instruction of a thread, from fetching it */
    double index_instructions;     /* for each digit of each butterfly */
    double order_instructions;     /* and for each digit of a copy that is in order */
    double spill_instructions;     /* for each register that a butterfly lacks */
    double dispatch_cycles;        /* for each block, of the one unit that hands them all out */
    double block_latency;          /* from a block's start to its first data, and its end */
    double stage_latency;          /* a barrier and a round trip to shared memory */
    double batch_latency;          /* each further wait for global memory */
    double instruction_latency[2]; /* for each instruction of one thread, in fp32 and fp64 */
    double serial_share;           /* of a block's use of its multiprocessor that is not hidden */
    double fused_latency;          /* ticket, wait and signal */
    double cluster_latency;        /* of a stage across a cluster */
    double remote_cycles[2];       /* of the path to L2 and of L1, for a sector of another block */
    double cluster_idle; /* the loss to placing clusters, for each doubling of their size */
    double l2_fits, l2_overflows; /* the shares of L2 between which hits turn into misses */
    double fused_traffic;         /* the share of handed-over data that reaches DRAM anyway */
    double ring_traffic;          /* L2's further work when that data is not in the target */
    double stall;                 /* the loss when a phase follows another with no slack */
    double fused_seconds;         /* to clear the counters, and to fill and drain the phases */
} wb_model;

extern const wb_model wb_default_model;

/* fmin and fmax are calls into the library, which the search cannot afford. */
static inline double wb_smaller(double a, double b) { return a < b ? a : b; }
static inline double wb_larger(double a, double b) { return a > b ? a : b; }

static inline double wb_norm4(double a, double b) {
    const double a2 = a * a, b2 = b * b;
    return sqrt(sqrt(a2 * a2 + b2 * b2));
}

/* What one block asks of the machine. */
typedef struct wb_demand {
    double dram[2];   /* bytes for the source and the target, were they to miss L2 */
    double ragged[2]; /* the share of their sectors that are touched twice */
    double bytes;     /* in flight */
    double table_bytes, table_sectors; /* the tables' size, and what the block reads of them */
    double l2, l1, issue, latency;
    double spilled; /* the issue cycles that each missing register would add */
    int registers;  /* for each thread */
    int shared_bytes;
} wb_demand;

wb_demand wb_tile_demand(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                         const wb_tile *tile);

/* The seconds for `tiles` blocks, `resident` to a multiprocessor, apart from the launch itself. */
double wb_tiles_seconds(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                        const wb_demand *demand, int threads, int resident, double tiles);

/* For all the chunks of one segment, whose own passes start at `passes`. */
double wb_segment_seconds(const wb_model *model, const wb_machine *machine,
                          const wb_segment *segment, const wb_pass *passes);

double wb_route_seconds(const wb_model *model, const wb_machine *machine, const wb_route *route);

#endif
