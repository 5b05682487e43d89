/* An FFTW plan of either precision: a problem, its arrays, and the routes made for it so far. */
#ifndef WB_COMPAT_FFTW_PLAN_H
#define WB_COMPAT_FFTW_PLAN_H

#include "route.h"

typedef struct wb_fftw_plan {
    wb_fftw_problem problem;
    wb_fftw_arrays arrays;
    wb_fftw_route *planned;                               /* the one for `arrays` */
    wb_fftw_route *_Atomic routes[2][WB_FFTW_PLACEMENTS]; /* the CPU's, and the GPU's */
    wb_fftw_dim dims[];
} wb_fftw_plan;

/* Null if the problem is malformed or there is no memory. It reads and writes neither array. */
wb_fftw_plan *wb_fftw_plan_create(wb_fftw_problem *problem, const wb_fftw_arrays *arrays,
                                  unsigned flags);
void wb_fftw_plan_destroy(wb_fftw_plan *plan);

/* The route for these arrays, made on first use. FFTW wants new arrays placed as the planned ones
 * were, but programs get away with less, above all those that plan with two null pointers. */
wb_fftw_route *wb_fftw_plan_route(wb_fftw_plan *plan, const wb_fftw_arrays *arrays, bool gpu);

/* The customary count: 5 N log2 N for complex data, and half of that for real data. */
double wb_fftw_plan_flops(const wb_fftw_plan *plan);

/* What WINGBEAT_THREADS says, or else the usable cores. A malformed value is logged and gives 1,
 * since few FFTW programs would notice a null plan. */
int wb_fftw_offered_threads(void);

/* ---- What differs between libfftw3 and libcufftw, each of which links its own ---------------- */

/* Sets the problem's threads and may_destroy_input. */
void wb_fftw_apply_options(wb_fftw_problem *problem, unsigned flags);

wb_fftw_route *wb_fftw_first_route(wb_fftw_plan *plan);
void wb_fftw_execute(wb_fftw_plan *plan, const wb_fftw_arrays *arrays);

#endif
