/* The cost model: how long a GPU takes over a tile, a launch and a route. */
#ifndef WB_GPU_PLAN_COST_H
#define WB_GPU_PLAN_COST_H

#include "gpu/plan/occupancy.h"
#include "gpu/plan/route.h"

#include <math.h>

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
    double runs;      /* that a prefetch would ask for, or 0 if there can be none */
    double table_bytes, table_sectors; /* the tables' size, and what the block reads of them */
    double l2, l1, issue, latency;
    double spilled; /* the issue cycles that each missing register would add */
    int registers;  /* for each thread */
    int shared_bytes;
} wb_demand;

wb_demand wb_tile_demand(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile);

/* The seconds for `tiles` blocks, `resident` to a multiprocessor, apart from the launch itself. */
double wb_tiles_seconds(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile,
                        const wb_demand *demand, int resident, double tiles);

/* How many blocks of a fused launch start while one block of its slowest producer runs. */
double wb_blocks_meanwhile(const wb_machine *machine, const wb_segment *segment,
                           const wb_pass *passes);

/* For all the chunks of one segment, whose own passes start at `passes`. */
double wb_segment_seconds(const wb_machine *machine, const wb_segment *segment,
                          const wb_pass *passes);

double wb_route_seconds(const wb_machine *machine, const wb_route *route);

#endif
