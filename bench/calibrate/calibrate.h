/* Times many routes for each problem, and fits the cost model to those times. */
#ifndef WINGBEAT_CALIBRATE_H
#define WINGBEAT_CALIBRATE_H

#include "case_list.h"
#include "gpu/plan/cost.h"

/* A file of samples is these structs as they are, each followed by its route's passes. It suits
 * only the build that wrote it. The samples of a case stand together, the planner's own first. */
typedef struct sample {
    int number; /* of the case */
    uint64_t seed;
    double seconds;
    wb_problem problem;
    wb_machine machine;
    wb_route route;
} sample;

void measure(const case_list *cases, int routes, FILE *file);

/* Prints the constants that suit the samples best, in the order of wb_model. */
void fit(const sample *samples, int count);

#endif
