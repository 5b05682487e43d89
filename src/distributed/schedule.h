/* The schedule of a spread transform: which axes are transformed in which boxes and buffers, and
 * the reshapes between them. It is a pure function of the boxes, so every process finds the same.
 */
#ifndef WB_DISTRIBUTED_SCHEDULE_H
#define WB_DISTRIBUTED_SCHEDULE_H

#include "distributed/box.h"

/* A member is a share of any process. Sets of axes are bit masks. */
typedef struct wb_decomposition {
    wingbeat_kind kind;
    int axes, members;
    unsigned transformed;
    wb_box whole;                 /* for real transforms, of the real side */
    const wb_box *input, *output; /* one for each member */
    bool folded;
    bool padded;     /* the real side has room for its complex rows */
    bool transposed; /* the output is not row-major */
    bool direct;     /* a member's transform can store into the memory of any other */
} wb_decomposition;

typedef enum wb_share_buffer {
    WB_INPUT,
    WB_OUTPUT,
    WB_WORK_A,
    WB_WORK_B,
    WB_BUFFERS
} wb_share_buffer;

typedef enum wb_arrangement {
    WB_AS_INPUT, /* the strides that the caller gave for that side */
    WB_AS_OUTPUT,
    WB_OVER_REAL, /* complex rows that lie over the caller's padded real ones */
    WB_PACKED     /* row-major; real rows are padded */
} wb_arrangement;

/* Where the whole array is between two tasks. */
typedef struct wb_spread_place {
    const wb_box *boxes;
    wb_share_buffer buffer;
    wb_arrangement arrangement;
    bool real;
} wb_spread_place;

typedef enum wb_task_kind {
    WB_TRANSFORM, /* each member transforms `axes` of its own box */
    WB_TWIDDLE,   /* each member multiplies point (i, j) by the root of unity of i j */
    WB_RESHAPE    /* points go to their new owners, with `axes` transformed on the way */
} wb_task_kind;

typedef struct wb_task {
    wb_task_kind kind;
    unsigned axes;
    wb_spread_place from, to;
} wb_task;

/* One for each axis, and the two ends. */
#define WB_MAX_STOPS (WB_AXES + 2)

typedef struct wb_spread_schedule {
    int count;
    wb_task tasks[2 * WB_MAX_STOPS];
    wb_box *boxes; /* those of the places on the way */
} wb_spread_schedule;

/* False without memory. The schedule refers to the decomposition's boxes. */
bool wb_spread_schedule_find(const wb_decomposition *decomposition, wb_spread_schedule *schedule);
void wb_spread_schedule_free(wb_spread_schedule *schedule);

#endif
