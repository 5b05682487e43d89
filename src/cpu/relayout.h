/* Copies an array of any size into another layout, bit for bit. */
#ifndef WB_CPU_RELAYOUT_H
#define WB_CPU_RELAYOUT_H

#include "base/loops.h"
#include "cpu/builder.h"
#include "cpu/threads.h"

/* A loop's strides, which count bytes. */
enum { WB_FROM, WB_TO };

typedef struct wb_relayout {
    int count;
    struct wb_copy_loop {
        int64_t n, from, to;
    } loops[WINGBEAT_MAX_BATCH_RANK + 2];
    int across;    /* with the last loop, it spans the grids that are copied */
    int64_t bytes; /* of an element */
    int64_t most;  /* elements that are copied without another cut */
    wb_sharing sharing;
} wb_relayout;

/* Reorders the loops. */
wb_relayout wb_relayout_plan(wb_loop *loops, int count, int bytes, int threads);
void wb_relayout_run(const wb_relayout *relayout, const char *from, char *to, char *scratch);

#endif
