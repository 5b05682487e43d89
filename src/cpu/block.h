/* The order of a problem's passes. A block runs all of its parts on one slab of the data before it
 * goes on to the next, so that later passes find the slab in the cache. */
#ifndef WB_CPU_BLOCK_H
#define WB_CPU_BLOCK_H

#include "cpu/pass.h"

typedef struct wb_cpu_block wb_cpu_block;

/* One or the other. */
typedef struct wb_part {
    wb_cpu_pass *pass;
    wb_cpu_block *block;
} wb_part;

struct wb_cpu_block {
    int loop_count;
    wb_cpu_loop loops[WINGBEAT_MAX_BATCH_RANK]; /* run a step at a time */
    wb_cpu_loop sliced;                         /* the innermost loop, run a slab at a time */
    wb_pieces slabs;
    int64_t items;
    int64_t middle_bytes; /* of the array that its passes hand on, if the block owns one */
    wb_sharing sharing;
    int count;
    wb_part parts[2 * WINGBEAT_MAX_RANK];
};

/* Null only if the builder has failed. */
wb_cpu_block *wb_block_plan(wb_cpu_builder *builder, const wb_request *request,
                            const wb_problem *problem);
void wb_block_describe(const wb_cpu_block *block, int depth, wb_text *text);
void wb_block_run(const wb_cpu_block *block, const wb_frame *frame, char *scratch);

#endif
