/* The cost model: how long a GPU takes over a tile, a launch and a route. */
#ifndef WB_PLAN_COST_H
#define WB_PLAN_COST_H

#include "plan/route.h"

/* Times are in cycles of one multiprocessor unless they say otherwise. */
typedef struct wb_model {
    double copy_efficiency;         /* the share of the peak bandwidth that a copy reaches */
    double read_run, write_run;     /* bytes wasted in DRAM for each run that a tile crosses */
    double l2_cycles_per_sector[2]; /* read and written */
    double l2_cycles_per_line[2];   /* likewise */
    double l1_cycles_per_line;      /* for each 128-byte line that a warp's access touches */
    double l1_cycles_per_wavefront; /* of shared memory */
    double issue_cycles;            /* for each instruction of a warp */
    double index_instructions;      /* for each digit of each butterfly */
    double access_instructions;     /* for each element that crosses a port */
    double block_latency;           /* from a block's start to its first data, and its end */
    double stage_latency;           /* a barrier and a round trip to shared memory */
    double batch_latency;           /* each further wait for global memory */
    double instruction_latency;     /* for each instruction of one thread */
    double serial_share;            /* of a block's use of its multiprocessor that is not hidden */
    double fused_latency;           /* ticket, wait and signal */
    double spill_instructions;      /* for each register that a butterfly lacks */
    double l2_fits, l2_overflows;   /* the shares of L2 between which hits turn into misses */
    double fused_traffic;           /* the share of handed-over data that reaches DRAM anyway */
    double launch_seconds, clear_seconds;
} wb_model;

extern const wb_model wb_default_model;

/* What one block asks of the machine. */
typedef struct wb_demand {
    double dram[2]; /* bytes for the source and the target, were they to miss L2 */
    double l2, l1, issue, latency;
    double spilled; /* the issue cycles that each missing register would add */
    int registers;  /* for each thread */
} wb_demand;

/* The fewest registers a thread with which the tile's largest butterfly runs well. */
int wb_tile_registers(const wb_pass *pass, const wb_tile *tile);

wb_demand wb_tile_demand(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                         const wb_tile *tile);

/* The registers that each thread may have when so many blocks share a multiprocessor. */
int wb_register_budget(const wb_machine *machine, int threads, int blocks);

/* The same for a block's shared memory. */
int wb_shared_budget(const wb_machine *machine, int blocks);

/* How many blocks of a tile fit in a multiprocessor; 0 if none does. */
int wb_resident_blocks(const wb_machine *machine, int threads, int registers, int shared_bytes);

/* The seconds for `tiles` blocks, `resident` to a multiprocessor, apart from the launch itself. */
double wb_tiles_seconds(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                        const wb_demand *demand, int threads, int resident, double tiles);

/* For all the chunks of one segment, whose own passes start at `passes`. */
double wb_segment_seconds(const wb_model *model, const wb_machine *machine,
                          const wb_segment *segment, const wb_pass *passes);

double wb_route_seconds(const wb_model *model, const wb_machine *machine, const wb_route *route);

#endif
