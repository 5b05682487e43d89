/* The shortest transforms, as products with their matrices. */
#ifndef WB_CPU_MATRIX_H
#define WB_CPU_MATRIX_H

#include "cpu/recipe.h"

/* For a single line, or for a vector of real ones side by side. */
double wb_matrix_cost(const wb_kernels *kernels, wb_transform transform, bool single);

/* The strides are between elements, in bytes. The stage's dists are left to the caller. */
wb_cpu_stage wb_matrix_plan(wb_cpu_builder *builder, wb_transform transform, bool single,
                            int64_t in_stride, int64_t out_stride);

#endif
