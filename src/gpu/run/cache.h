/* Things that are dear to make, shared among their users. Frameworks make and destroy the same plan
 * over and over, so a few stay for a while after their last user.
 *
 * No lock is held while one is made or destroyed. Of two threads that race to make the same, the
 * loser drops its copy. */
#ifndef WB_GPU_RUN_CACHE_H
#define WB_GPU_RUN_CACHE_H

#include "os/os.h"

/* The first member of what is kept. It starts as zeros, but for `bytes`. */
typedef struct wb_cached {
    struct wb_cached *next;
    size_t users; /* 0 also if it was never added */
    size_t bytes;
} wb_cached;

typedef struct wb_cache {
    bool (*matches)(const wb_cached *entry, const void *key);
    void (*destroy)(wb_cached *entry);
    size_t most_idle, most_idle_bytes;

    wb_mutex lock;
    wb_cached *entries; /* among the idle ones, the longest idle comes last */
} wb_cache;

/* Each gives the entry for `key`, with one more user. Adding takes `fresh` over. */
wb_cached *wb_cache_find(wb_cache *cache, const void *key);
wb_cached *wb_cache_add(wb_cache *cache, const void *key, wb_cached *fresh);

/* An entry that was never added is destroyed. */
void wb_cache_release(wb_cache *cache, wb_cached *entry);

/* Returns whether there were any. */
bool wb_cache_drop_idle(wb_cache *cache);

#endif
