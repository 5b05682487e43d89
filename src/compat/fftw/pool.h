/* Work areas for a plan. FFTW's calls bring none, and several threads may run one plan at once. */
#ifndef WB_COMPAT_FFTW_POOL_H
#define WB_COMPAT_FFTW_POOL_H

#include "wingbeat.h"

#include <stdatomic.h>
#include <stdbool.h>

#define WB_FFTW_POOL_SLOTS 32

/* It takes no lock, so a fork never finds one held. */
typedef struct wb_fftw_pool {
    wingbeat_device device;
    size_t bytes;
    void *_Atomic idle[WB_FFTW_POOL_SLOTS];
} wb_fftw_pool;

/* Allocates the first area of a zeroed pool, so that an execution never fails for want of one. */
bool wb_fftw_pool_open(wb_fftw_pool *pool, wingbeat_device device, size_t bytes);
void wb_fftw_pool_close(wb_fftw_pool *pool);

/* An idle area, a new one, or without memory the next that is given back. Null for 0 bytes. */
void *wb_fftw_pool_take(wb_fftw_pool *pool);
void wb_fftw_pool_give(wb_fftw_pool *pool, void *area);

#endif
