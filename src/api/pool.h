/* Work areas of one size in one context, which all workspaces of about that size share. */
#ifndef WB_API_POOL_H
#define WB_API_POOL_H

#include "backend/backend.h"

/* The latest use of an area, for the next to wait for. */
typedef struct wb_last_use {
    void *event; /* made when first needed */
    bool recorded;
    wb_stream_identity by;
} wb_last_use;

typedef struct wb_area {
    void *memory;
    wb_mutex queuing; /* held while one use is queued, since two threads may share a stream */
    bool ordered;     /* the order of one stream is not enough, so events order its uses */
    wb_last_use last;
} wb_area;

typedef struct wb_pool wb_pool;

/* The pool for a device and at least this size. It has an area by the time this returns. */
wingbeat_status wb_pool_join(wb_device *device, size_t bytes, wb_pool **joined);
void wb_pool_leave(wb_pool *pool);

/* The area for work on this stream, with `queuing` held. */
wingbeat_status wb_pool_take(wb_pool *pool, const wb_stream_identity *identity, wb_area **area);

#endif
