/* A small problem is one tile in each pass. Its calls then skip all that finds tiles, which would
 * take longer than the transform. */
#ifndef WB_CPU_SHORTCUT_H
#define WB_CPU_SHORTCUT_H

#include "cpu/schedule.h"

#define WB_MAX_KERNEL_CALLS 3

typedef struct wb_shortcut {
    const wb_schedule *schedule; /* null if the problem is not so small */
    /* All of it, if it is so many calls of one kernel each, which all write the output. */
    int count;
    struct wb_kernel_call {
        const wb_cpu_stage *stage;
        int64_t width;
    } calls[WB_MAX_KERNEL_CALLS];
} wb_shortcut;

wb_shortcut wb_shortcut_of(const wb_schedule *schedule);
void wb_shortcut_run(const wb_shortcut *shortcut, char *in, char *out, char *scratch, bool inverse);

#endif
