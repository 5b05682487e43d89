/* How a thread rounds, and whether it flushes subnormal numbers, in a form that another can adopt.
 */
#ifndef WB_OS_ROUNDING_H
#define WB_OS_ROUNDING_H

#ifdef _WIN32 /* MinGW's fesetenv sets only the x87's mode, which no kernel uses */
#include <xmmintrin.h>

typedef unsigned wb_rounding;

static inline void wb_get_rounding(wb_rounding *rounding) { *rounding = _mm_getcsr(); }
static inline void wb_set_rounding(const wb_rounding *rounding) { _mm_setcsr(*rounding); }
#else
#include <fenv.h>

typedef fenv_t wb_rounding;

static inline void wb_get_rounding(wb_rounding *rounding) { fegetenv(rounding); }
static inline void wb_set_rounding(const wb_rounding *rounding) { fesetenv(rounding); }
#endif

#endif
