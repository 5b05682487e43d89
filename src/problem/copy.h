/* Problems that only move their elements. */
#ifndef WB_PROBLEM_COPY_H
#define WB_PROBLEM_COPY_H

#include "problem/problem.h"

/* Whether it has one point, with the same type on both sides and no program. */
bool wb_is_copy(const wb_problem *problem);

/* The loops of a copy in place that swaps two of them: a square with any strides, or a packed
 * matrix. `inner` is a loop that makes each element longer, or -1. The other loops line up. This is
 * the one problem in place whose batch does not. */
typedef struct wb_transposition {
    int rows, columns, inner;
    bool packed;
} wb_transposition;

bool wb_find_transposition(const wb_problem *problem, wb_transposition *found);

#endif
