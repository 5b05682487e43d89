/* A small problem is one tile in each pass. Its calls then skip all that finds tiles, which would
 * take longer than the transform. */
#ifndef WB_CPU_SHORTCUT_H
#define WB_CPU_SHORTCUT_H

#include "cpu/schedule.h"

typedef struct wb_shortcut {
    const wb_schedule *schedule; /* null if the problem is not so small */
    const wb_cpu_stage *stage;   /* all of it, if it is one call of one kernel */
    int64_t width;               /* which that kernel takes */
} wb_shortcut;

wb_shortcut wb_shortcut_of(const wb_schedule *schedule);
void wb_shortcut_run(const wb_shortcut *shortcut, char *in, char *out, char *scratch, bool inverse);

#endif
