/* Times many routes for each problem, and fits the cost model to those times.
 *
 * A file of samples is text, with tabs between its fields:
 *
 *     machine  h100
 *     model    the constants with which the routes were drawn, in the order of wb_model
 *     case     seed  microseconds  checksum of the route
 *
 * Files may be joined, also those of different machines. All samples of a case on one machine are
 * compared, whichever model drew them. A route is found again from its seed. The checksum tells if
 * the planner has changed since, and such a sample is left out. */
#ifndef WINGBEAT_CALIBRATE_H
#define WINGBEAT_CALIBRATE_H

#include "api/lower.h"
#include "case_list.h"
#include "gpu/plan/cost.h"

#define CONSTANTS ((int)(sizeof(wb_model) / sizeof(double)))

typedef struct sample {
    uint64_t group; /* the same for one case on one machine */
    uint64_t seed;
    double seconds;
    wb_problem problem;
    wb_route route;
    wb_machine machine; /* with today's model */
} sample;

typedef struct samples {
    sample *list; /* by group, the fastest first */
    int count;
} samples;

/* A sample's seed 0 stands for the best route of its own batch, and not that of an anchor. */
static inline uint64_t planner_seed(uint64_t seed) { return seed ? seed : WB_UNDISTURBED; }

/* Ends the program, with the library's message, unless all is well. */
void need(wingbeat_status status);

/* A case's one placement, as cuFFT's interface would ask for it. */
const wb_problem *lower_case(const fft_case *c, wb_lowered *lowered);

void write_heading(const char *name, const wb_machine *machine);
void write_sample(const fft_case *c, const sample *s);
samples read_samples(FILE *file);

/* On the current GPU, planned for as the machine of that name. */
void measure(const char *name, const case_list *cases, int routes);

/* Prints the constants that suit the samples best, in the order of wb_model. */
void fit(const samples *all);

#endif
