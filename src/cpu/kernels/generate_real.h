#ifndef WB_CPU_KERNELS_GENERATE_REAL_H
#define WB_CPU_KERNELS_GENERATE_REAL_H

#include <stdbool.h>

/* False without memory. */
bool wb_print_real_butterflies(void);

#endif
