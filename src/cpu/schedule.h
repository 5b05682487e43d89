/* The order of a problem's passes. A schedule runs all of its parts on one slab of the data before
 * it goes on to the next, so that later passes find the slab in the cache. */
#ifndef WB_CPU_SCHEDULE_H
#define WB_CPU_SCHEDULE_H

#include "cpu/pass.h"

typedef struct wb_schedule wb_schedule;

/* One or the other. */
typedef struct wb_part {
    wb_cpu_pass *pass;
    wb_schedule *schedule;
} wb_part;

struct wb_schedule {
    int loop_count;
    wb_loop *loops; /* run an iteration at a time */
    wb_loop sliced; /* the innermost loop, run a slab at a time */
    wb_pieces slabs;
    int64_t items;
    int arrays;
    int64_t middle_bytes; /* of the array that its passes hand on, if the schedule owns one */
    wb_sharing sharing;
    int count;
    wb_part parts[2 * WINGBEAT_MAX_RANK];
};

/* Null only if the builder has failed. */
wb_schedule *wb_schedule_plan(wb_cpu_builder *builder, const wb_request *request,
                              const wb_problem *problem);
void wb_schedule_describe(const wb_schedule *schedule, int depth, wb_text *text);
void wb_schedule_run(const wb_schedule *schedule, const wb_position *position, char *scratch);

#endif
