/* The work areas of all plans on the CPU. FFTW's calls bring none, and any thread may run any plan
 * at any time. */
#ifndef WB_COMPAT_FFTW_SCRATCH_H
#define WB_COMPAT_FFTW_SCRATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct wb_fftw_scratch {
    _Alignas(128) atomic_bool busy; /* whoever sets it may use and replace `data` */
    atomic_size_t bytes;
    char *data;
} wb_fftw_scratch;

/* From one call to the other, some area has at least so many bytes. */
void wb_fftw_scratch_reserve(size_t bytes);
void wb_fftw_scratch_release(size_t bytes);

/* An idle area, a new one, or without memory the next that is given back. */
wb_fftw_scratch *wb_fftw_scratch_take(size_t bytes);

static inline void wb_fftw_scratch_give(wb_fftw_scratch *area) {
    atomic_store_explicit(&area->busy, false, memory_order_release);
}

#endif
