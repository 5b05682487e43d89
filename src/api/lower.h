/* From a caller's problem to what a back end plans. */
#ifndef WB_API_LOWER_H
#define WB_API_LOWER_H

#include "problem/problem.h"

/* `request` points into this struct, which therefore must not be copied. */
typedef struct wb_lowered {
    wingbeat_device device; /* as the caller gave it */
    unsigned flags;
    double gain;     /* what the result must be multiplied by, for the axes that were dropped */
    bool transposes; /* in place, which not every back end can */
    wb_request request;
    wb_problem out_of_place, in_place;
    wingbeat_callback load, store;
} wb_lowered;

/* Checks all that can be checked without asking a back end. */
wingbeat_status wb_lower(const wingbeat_problem *given, wb_lowered *lowered);

/* Why a plan with these flags cannot run in place. */
wingbeat_status wb_refuse_in_place(unsigned flags);

#endif
