/* Work areas for a plan. */
#include "pool.h"

#include <sched.h>

bool wb_fftw_pool_open(wb_fftw_pool *pool, wingbeat_device device, size_t bytes) {
    pool->device = device;
    pool->bytes = bytes;
    void *area = NULL;
    const bool opened = bytes == 0 || wingbeat_malloc(device, bytes, &area) == WINGBEAT_OK;
    atomic_init(&pool->idle[0], area);
    return opened;
}

void wb_fftw_pool_close(wb_fftw_pool *pool) {
    for (int i = 0; i < WB_FFTW_POOL_SLOTS; i++)
        if (pool->idle[i])
            wingbeat_free(pool->device, pool->idle[i]);
}

void *wb_fftw_pool_take(wb_fftw_pool *pool) {
    if (pool->bytes == 0)
        return NULL;
    for (;;) {
        void *area = NULL;
        for (int i = 0; i < WB_FFTW_POOL_SLOTS && !area; i++)
            area = atomic_exchange(&pool->idle[i], NULL);
        if (area || wingbeat_malloc(pool->device, pool->bytes, &area) == WINGBEAT_OK)
            return area;
        sched_yield();
    }
}

void wb_fftw_pool_give(wb_fftw_pool *pool, void *area) {
    if (!area)
        return;
    for (int i = 0; i < WB_FFTW_POOL_SLOTS; i++) {
        void *empty = NULL;
        if (atomic_compare_exchange_strong(&pool->idle[i], &empty, area))
            return;
    }
    wingbeat_free(pool->device, area);
}
