/* A problem as one native plan, within loops over the batch axes that it has no room for. */
#ifndef WB_COMPAT_FFTW_NATIVE_H
#define WB_COMPAT_FFTW_NATIVE_H

#include "problem.h"

typedef struct wb_fftw_native {
    wingbeat_plan *plan;
    wingbeat_direction direction;
    int loop_count;
    wb_fftw_dim *loops; /* with strides in bytes */
} wb_fftw_native;

/* The rank is at most WINGBEAT_MAX_RANK, and 0 copies. WINGBEAT_ERROR_PLACEMENT means that these
 * layouts cannot be transformed in place. */
wingbeat_status wb_fftw_native_create(const wb_fftw_problem *problem, bool in_place,
                                      wingbeat_device device, wb_fftw_native *native);
void wb_fftw_native_destroy(wb_fftw_native *native);

wingbeat_status wb_fftw_native_run(const wb_fftw_native *native, const wb_fftw_arrays *arrays,
                                   void *work);

static inline wingbeat_call wb_fftw_native_call(const wb_fftw_native *native,
                                                const wb_fftw_arrays *arrays, void *work) {
    return (wingbeat_call){
        .size = sizeof(wingbeat_call),
        .input = arrays->data[IN],
        .output = arrays->data[OUT],
        .input_imaginary = arrays->imaginary[IN],
        .output_imaginary = arrays->imaginary[OUT],
        .work = work,
        .direction = native->direction,
    };
}

#endif
