/* Gives each stream, and each stream of a capture, a work area of its own.
 *
 * One area with an event after each use would be simpler. But the event costs about as much as a
 * launch, and streams that were meant to overlap would take turns. An area that stays with a stream
 * needs no event, since the stream orders its uses, and it can serve every plan.
 *
 * The driver tells when a graph has ended, and then its area serves again. It does not tell when a
 * stream has. So only the first few streams get an area for good, and the later ones share a few
 * more, by events. */
#include "api/pool.h"

#include "base/arith.h"
#include "base/status.h"

#include <stdlib.h>

/* Sizes are rounded up to a power of two between these, and beyond to a multiple of the larger. */
#define SMALL_BYTES 4096
#define LARGE_BYTES (64 << 20)
/* Limits on the areas that stay with streams, and again on those that the other streams share. */
#define MOST_AREAS 32
#define MOST_BYTES (128 << 20)

typedef struct member {
    wb_area area;
    struct member *next;
    wb_stream_identity owner;
    atomic_bool in_graph;
} member;

struct wb_pool {
    wb_pool *next;
    wb_device *device;
    size_t bytes, users;
    wb_mutex lock;
    member *for_streams; /* the one that was used last comes first */
    member *for_graphs;  /* those that no graph has are idle, and may go to a stream */
};

static wb_mutex pools_lock;
static wb_pool *pools;

static member *push(member **list, member *m) {
    m->next = *list;
    return *list = m;
}

static member *unlink_at(member **link) {
    member *m = *link;
    *link = m->next;
    return m;
}

static void destroy(const wb_pool *pool, member *m) {
    const wb_backend *backend = pool->device->backend;
    backend->streams->destroy_event(pool->device, m->area.last.event);
    backend->memory->release(pool->device, m->area.memory);
    free(m);
}

/* Finds an idle area, or makes one. */
static wingbeat_status find_idle(wb_pool *pool, member ***link) {
    for (*link = &pool->for_graphs; **link; *link = &(**link)->next)
        if (!(**link)->in_graph)
            return WINGBEAT_OK;
    member *m = wb_allocate(1, sizeof *m);
    if (!m)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record a work area");
    const wingbeat_status status =
        pool->device->backend->memory->allocate(pool->device, pool->bytes, &m->area.memory);
    if (status == WINGBEAT_OK)
        **link = m;
    else
        free(m);
    return status;
}

static member *assign(member **idle, bool ordered, member **list) {
    member *m = push(list, unlink_at(idle));
    wb_lock(&m->area.queuing);
    m->area.ordered = ordered;
    m->area.last.recorded = false;
    wb_unlock(&m->area.queuing);
    return m;
}

/* Within a capture a handle may stand for one stream after another, or for one on each thread. So
 * its uses are ordered by events, which there become mere edges of the graph. */
static wingbeat_status find_for_graph(wb_pool *pool, const wb_stream_identity *identity,
                                      member **found) {
    for (*found = pool->for_graphs; *found; *found = (*found)->next)
        if ((*found)->in_graph && (*found)->owner.capture == identity->capture &&
            (*found)->owner.stream == identity->stream)
            return WINGBEAT_OK;
    member **idle;
    WB_TRY(find_idle(pool, &idle));
    WB_TRY(pool->device->backend->streams->watch_graph(pool->device, identity->graph,
                                                       &(*idle)->in_graph));
    *found = assign(idle, true, &pool->for_graphs);
    return WINGBEAT_OK;
}

/* When memory is short, a stream must give up its area. No event says when it has finished with
 * it, but freeing waits for that. */
static wingbeat_status reclaim(wb_pool *pool, member **link, member ***idle) {
    member *m = unlink_at(link);
    wb_lock(&m->area.queuing);
    wb_unlock(&m->area.queuing);
    destroy(pool, m);
    return find_idle(pool, idle);
}

static wingbeat_status find_for_stream(wb_pool *pool, uint64_t stream, member **found) {
    member **stalest[2] = {NULL, NULL}, **idle; /* by whether they are ordered */
    int64_t count = 0;
    for (member **link = &pool->for_streams; *link; link = &(*link)->next, count++) {
        if ((*link)->owner.stream == stream) {
            *found = push(&pool->for_streams, unlink_at(link));
            return WINGBEAT_OK;
        }
        stalest[(*link)->area.ordered] = link;
    }
    const int64_t most = wb_min(MOST_AREAS, MOST_BYTES / (int64_t)pool->bytes);
    const wingbeat_status status =
        count < wb_max(2 * most, 1) ? find_idle(pool, &idle) : WINGBEAT_ERROR_MEMORY;
    if (status == WINGBEAT_OK) {
        *found = assign(idle, count >= most, &pool->for_streams);
    } else if (status == WINGBEAT_ERROR_MEMORY && stalest[true]) {
        *found = push(&pool->for_streams, unlink_at(stalest[true]));
    } else if (status == WINGBEAT_ERROR_MEMORY && stalest[false]) {
        WB_TRY(reclaim(pool, stalest[false], &idle));
        *found = assign(idle, true, &pool->for_streams);
    } else {
        return status;
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_pool_take(wb_pool *pool, const wb_stream_identity *identity, wb_area **area) {
    member *found = NULL;
    wb_lock(&pool->lock);
    const wingbeat_status status = identity->graph
                                       ? find_for_graph(pool, identity, &found)
                                       : find_for_stream(pool, identity->stream, &found);
    if (found) {
        found->owner = *identity;
        *area = &found->area;
        wb_lock(&found->area.queuing);
    }
    wb_unlock(&pool->lock);
    return status;
}

/* ---- The life of a pool ---------------------------------------------------------------------- */

/* Unlists the areas that nobody needs. While there are users, one stays for the next stream. */
static member *take_surplus(wb_pool *pool) {
    member *surplus = NULL;
    bool keep = pool->users > 0;
    for (member **link = &pool->for_graphs; *link;) {
        const bool idle = !(*link)->in_graph;
        if (idle && !keep)
            push(&surplus, unlink_at(link));
        else
            link = &(*link)->next;
        keep &= !idle;
    }
    while (pool->users == 0 && pool->for_streams)
        push(&surplus, unlink_at(&pool->for_streams));
    return surplus;
}

void wb_pool_leave(wb_pool *pool) {
    wb_lock(&pool->lock);
    pool->users--;
    member *surplus = take_surplus(pool);
    wb_unlock(&pool->lock);
    while (surplus)
        destroy(pool, unlink_at(&surplus));
}

/* A pool's record is never freed. There are few for each context, and its own record stays too. */
static wb_pool *find_pool(wb_device *device, size_t bytes) {
    wb_lock(&pools_lock);
    wb_pool *pool = pools;
    while (pool && (pool->device != device || pool->bytes != bytes))
        pool = pool->next;
    if (!pool && (pool = wb_allocate(1, sizeof *pool))) {
        *pool = (wb_pool){.next = pools, .device = device, .bytes = bytes};
        pools = pool;
    }
    wb_unlock(&pools_lock);
    return pool;
}

wingbeat_status wb_pool_join(wb_device *device, size_t bytes, wb_pool **joined) {
    size_t rounded = SMALL_BYTES;
    while (rounded < bytes && rounded < LARGE_BYTES)
        rounded *= 2;
    if (bytes > SIZE_MAX / 2)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "no device has room for %zu bytes", bytes);
    if (rounded < bytes)
        rounded = (bytes + LARGE_BYTES - 1) / LARGE_BYTES * LARGE_BYTES;
    wb_pool *pool = find_pool(device, rounded);
    if (!pool)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a pool of work areas");
    member **idle;
    wb_lock(&pool->lock);
    const wingbeat_status status = pool->for_streams ? WINGBEAT_OK : find_idle(pool, &idle);
    pool->users += status == WINGBEAT_OK;
    wb_unlock(&pool->lock);
    *joined = status == WINGBEAT_OK ? pool : NULL;
    return status;
}
