/* An FFTW plan of either precision: a problem, its arrays, and the methods made for it so far. */
#ifndef WB_COMPAT_FFTW_PLAN_H
#define WB_COMPAT_FFTW_PLAN_H

#include "method.h"

#include <stdatomic.h>

typedef struct wb_fftw_plan wb_fftw_plan;

/* Each library that makes plans has its own, since one library's calls may get another's plans. */
typedef struct wb_fftw_plan_type {
    void (*execute)(wb_fftw_plan *plan, const wb_fftw_arrays *arrays);
    void (*describe)(const wb_fftw_plan *plan, wb_text *text);
    void (*destroy)(wb_fftw_plan *plan);
} wb_fftw_plan_type;

struct wb_fftw_plan {
    const wb_fftw_plan_type *type;

    /* A short transform takes a few nanoseconds. Unless this is null, it is all that there is to do
     * for arrays with the planned placement, and `call` is ready for the planned arrays. */
    const wb_fftw_native *shortcut;
    wingbeat_call call;

    wb_fftw_arrays arrays;
    wb_fftw_placement placement;
    atomic_int copies; /* from fftw_copy_plan */
    wb_fftw_problem problem;
    wb_fftw_method *_Atomic methods[2][WB_FFTW_PLACEMENTS]; /* the CPU's, and the GPU's */
};

static inline wb_fftw_placement wb_fftw_placement_of(const wb_fftw_arrays *arrays) {
    void *const *data = arrays->data, *const *imaginary = arrays->imaginary;
    if (data[IN] == data[OUT])
        return imaginary[IN] == imaginary[OUT] ? WB_FFTW_IN_PLACE : WB_FFTW_OVERLAPPING;
    const bool shared =
        (imaginary[IN] && (imaginary[IN] == data[OUT] || imaginary[IN] == imaginary[OUT])) ||
        (imaginary[OUT] && imaginary[OUT] == data[IN]);
    return shared ? WB_FFTW_OVERLAPPING : WB_FFTW_APART;
}

/* Null if the problem is malformed. It reads and writes neither array. */
wb_fftw_plan *wb_fftw_plan_create(wb_fftw_problem *problem, const wb_fftw_arrays *arrays,
                                  unsigned flags);
void wb_fftw_plan_describe(const wb_fftw_plan *plan, wb_text *text);
void wb_fftw_plan_destroy(wb_fftw_plan *plan);

/* libfftw3 and libcufftw each define it. It sets the new plan's type, gives its problem the
 * options, and makes its first method. False if the problem is malformed. */
bool wb_fftw_prepare(wb_fftw_plan *plan, unsigned flags);

/* A method is made on first use. FFTW wants new arrays placed as the planned ones were, but
 * programs get away with less, above all those that plan with two null pointers. */
wingbeat_status wb_fftw_plan_method(wb_fftw_plan *plan, wb_fftw_placement placement, bool gpu,
                                    wb_fftw_method **method);

/* Null if the problem is malformed. It aborts on any other failure, and the next on all. */
wb_fftw_method *wb_fftw_cpu_method(wb_fftw_plan *plan, wb_fftw_placement placement);
void wb_fftw_run_on_cpu(wb_fftw_plan *plan, const wb_fftw_arrays *arrays);

#endif
