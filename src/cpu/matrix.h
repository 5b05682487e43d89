/* The shortest transforms, as products with their matrices. */
#ifndef WB_CPU_MATRIX_H
#define WB_CPU_MATRIX_H

#include "cpu/recipe.h"

/* For a single line, or for a vector of real ones side by side. */
double wb_matrix_cost(const wb_kernels *kernels, wb_transform transform, bool single);

/* The stage's steps, or its strides if it is not single, are left to the caller. */
wb_cpu_stage wb_matrix_plan(wb_cpu_builder *builder, wb_transform transform, bool single);

#endif
