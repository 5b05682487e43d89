/* One way to carry out a problem: for one placement of its arrays, on one device. */
#ifndef WB_COMPAT_FFTW_ROUTE_H
#define WB_COMPAT_FFTW_ROUTE_H

#include "problem.h"

#include <stdio.h>

typedef enum wb_fftw_placement {
    WB_FFTW_APART,
    WB_FFTW_IN_PLACE,
    WB_FFTW_TANGLED, /* some, but not all, of the parts of split arrays are shared */
    WB_FFTW_PLACEMENTS
} wb_fftw_placement;

typedef struct wb_fftw_route wb_fftw_route;

/* The problem must outlive the route. Null on failure; a GPU has only the routes that are one
 * native plan. */
wb_fftw_route *wb_fftw_route_create(const wb_fftw_problem *problem, wb_fftw_placement placement,
                                    wingbeat_device device);
void wb_fftw_route_destroy(wb_fftw_route *route);

/* Returns with the result, or false if the arrays were refused. */
bool wb_fftw_route_run(wb_fftw_route *route, const wb_fftw_arrays *arrays);

void wb_fftw_route_print(const wb_fftw_route *route, FILE *file);

#endif
