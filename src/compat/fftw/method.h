/* One way to carry out a problem: for one placement of its arrays, on one device. */
#ifndef WB_COMPAT_FFTW_METHOD_H
#define WB_COMPAT_FFTW_METHOD_H

#include "base/text.h"
#include "native.h"

typedef enum wb_fftw_placement {
    WB_FFTW_APART,
    WB_FFTW_IN_PLACE,
    WB_FFTW_OVERLAPPING, /* in any other way, as when split arrays share only some parts */
    WB_FFTW_PLACEMENTS
} wb_fftw_placement;

typedef struct wb_fftw_method wb_fftw_method;

/* On failure *method is null, and wingbeat_last_error says why. */
wingbeat_status wb_fftw_method_create(const wb_fftw_problem *problem, wb_fftw_placement placement,
                                      wingbeat_device device, wb_fftw_method **method);
void wb_fftw_method_destroy(wb_fftw_method *method);

/* Returns with the result. */
wingbeat_status wb_fftw_method_run(wb_fftw_method *method, const wb_fftw_arrays *arrays);

/* Null unless all that the method does is one call of a CPU's plan that needs no work area. */
const wb_fftw_native *wb_fftw_method_sole_call(const wb_fftw_method *method);

void wb_fftw_method_describe(const wb_fftw_method *method, wb_text *text);

#endif
