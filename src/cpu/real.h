/* The shortest R2C and C2R transforms, as butterflies in real arithmetic. */
#ifndef WB_CPU_REAL_H
#define WB_CPU_REAL_H

#include "cpu/recipe.h"

/* For each of so many lines. */
double wb_real_cost(const wb_kernels *kernels, wb_transform transform, int64_t lines);

/* Of calls with up to so many lines. The strides are between elements, in bytes. The stage's dists
 * are left to the caller. */
wb_cpu_stage wb_real_plan(const wb_kernels *kernels, wb_transform transform, int64_t lines,
                          int64_t in_stride, int64_t out_stride);

#endif
