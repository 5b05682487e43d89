/* The order in which a problem's axes are transformed. */
#ifndef WB_CPU_ORDER_H
#define WB_CPU_ORDER_H

#include "problem/problem.h"

#define WB_MAX_CPU_PASSES (2 * WINGBEAT_MAX_RANK - 1)

/* The axis of each pass. A filter goes there and back, and turns within pass rank - 1. */
typedef struct wb_order {
    int passes;
    int8_t axes[WB_MAX_CPU_PASSES];
} wb_order;

typedef struct wb_window {
    int64_t first, count;
} wb_window;

wb_order wb_order_axes(const wb_problem *problem);

/* An axis's points between its forward and its inverse transform: n, or n/2 + 1. */
int64_t wb_spectrum_length(const wb_problem *problem, int axis);

/* The window that an axis has when a pass begins: the input's, none, or the output's. */
wb_window wb_window_before(const wb_problem *problem, const wb_order *order, int axis, int pass);

#endif
