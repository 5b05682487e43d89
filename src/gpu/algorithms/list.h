/* The algorithms that a GPU's planner tries. */
#ifndef WB_GPU_ALGORITHMS_LIST_H
#define WB_GPU_ALGORITHMS_LIST_H

#include "gpu/plan/algorithm.h"

/* One line for each, in the order in which they are tried. Every one is asked, and may spare itself
 * the work if wb_is_settled. The order also decides which route a seed names. */
#define WB_ALGORITHMS(X)                                                                           \
    X(wb_direct)                                                                                   \
    X(wb_four_step)                                                                                \
    X(wb_rader)                                                                                    \
    X(wb_bluestein)                                                                                \
    X(wb_row_column)                                                                               \
    X(wb_cut_axis)

#define WB_DECLARE_ALGORITHM(name) extern const wb_algorithm name;
WB_ALGORITHMS(WB_DECLARE_ALGORITHM)

/* Ends with a null. */
extern const wb_algorithm *const wb_algorithms[];

#endif
