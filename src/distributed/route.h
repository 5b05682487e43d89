/* The route of a spread transform: which axes are transformed in which boxes and buffers, and the
 * reshapes between them. It is a pure function of the boxes, so every process finds the same. */
#ifndef WB_DISTRIBUTED_ROUTE_H
#define WB_DISTRIBUTED_ROUTE_H

#include "distributed/box.h"

/* A member is a share of any process. Sets of axes are bit masks. */
typedef struct wb_journey {
    wingbeat_kind kind;
    int axes, members;
    unsigned transformed;
    wb_box whole;                 /* for real transforms, of the real side */
    const wb_box *input, *output; /* one for each member */
    bool folded;
    bool padded;     /* the real side has room for its complex rows */
    bool transposed; /* the output is not row-major */
    bool direct;     /* a member's transform can store into the memory of any other */
} wb_journey;

typedef enum wb_spread_buffer {
    WB_INPUT,
    WB_OUTPUT,
    WB_WORK_A,
    WB_WORK_B,
    WB_BUFFERS
} wb_spread_buffer;

typedef enum wb_spread_order {
    WB_AS_INPUT, /* the strides that the caller gave for that side */
    WB_AS_OUTPUT,
    WB_OVER_REAL, /* complex rows that lie over the caller's padded real ones */
    WB_PACKED     /* row-major; real rows are padded */
} wb_spread_order;

/* Where the whole array is between two steps. */
typedef struct wb_spread_place {
    const wb_box *boxes;
    wb_spread_buffer buffer;
    wb_spread_order order;
    bool real;
} wb_spread_place;

typedef enum wb_spread_action {
    WB_TRANSFORM, /* each member transforms `axes` of its own box */
    WB_TWIDDLE,   /* each member multiplies point (i, j) by the root of unity of i j */
    WB_RESHAPE    /* points go to their new owners, with `axes` transformed on the way */
} wb_spread_action;

typedef struct wb_spread_step {
    wb_spread_action action;
    unsigned axes;
    wb_spread_place from, to;
} wb_spread_step;

/* One for each axis, and the two ends. */
#define WB_MAX_STOPS (WB_AXES + 2)

typedef struct wb_spread_route {
    int count;
    wb_spread_step steps[2 * WB_MAX_STOPS];
    wb_box *boxes; /* those of the places on the way */
} wb_spread_route;

/* False without memory. The route refers to the journey's boxes. */
bool wb_spread_route_find(const wb_journey *journey, wb_spread_route *route);
void wb_spread_route_free(wb_spread_route *route);

#endif
