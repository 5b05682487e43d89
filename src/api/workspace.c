/* Work areas that the library keeps, for callers that cannot bring one for each execution.
 *
 * An area comes from a pool (pool.c), or is the workspace's own. Streams take turns with that one
 * by an event, which is cheap beside a transform whose area is too large to have several of. A
 * graph holds a reference to each workspace that was used in its capture. */
#include "api/argument.h"
#include "api/device.h"
#include "api/plan.h"
#include "api/pool.h"

#include <stdlib.h>

struct wingbeat_workspace {
    atomic_size_t references;
    wb_device *device;
    const wb_stream_calls *streams; /* its back end's, if it has any */
    wingbeat_plan *plan;
    wb_pool *pool;
    void *memory; /* if there is no pool */

    wb_mutex acquired;   /* it guards the rest */
    wb_last_use last[2]; /* of `memory` and `given`: directly, and in a capture */
    const void *last_given[2];
    bool was_captured;
    uint64_t last_capture;

    /* From acquiring to releasing. */
    wingbeat_stream stream;
    wb_stream_identity identity;
    wb_area *area;
    bool takes_turn;
};

/* ---- References ------------------------------------------------------------------------------ */

typedef struct graph_reference {
    struct graph_reference *next;
    wingbeat_workspace *workspace;
    atomic_bool alive;
} graph_reference;

static wb_mutex graphs_lock;
static graph_reference *graphs;

static void drop(wingbeat_workspace *w) {
    if (--w->references > 0)
        return;
    if (w->pool)
        wb_pool_leave(w->pool);
    for (int i = 0; i < 2; i++)
        if (w->last[i].event)
            w->streams->destroy_event(w->device, w->last[i].event);
    if (w->memory)
        w->device->backend->memory->release(w->device, w->memory);
    wingbeat_plan_destroy(w->plan);
    free(w);
}

/* The driver lets nothing be freed at the moment when a graph ends, so that is done here, later.
 * Freeing may wait, so an execution drops only references to its own workspace. */
static void drop_ended_graphs(const wingbeat_workspace *only) {
    graph_reference *ended = NULL;
    wb_lock(&graphs_lock);
    for (graph_reference **link = &graphs, *r; (r = *link);)
        if (r->alive || (only && r->workspace != only)) {
            link = &r->next;
        } else {
            *link = r->next;
            r->next = ended;
            ended = r;
        }
    wb_unlock(&graphs_lock);
    for (graph_reference *r; (r = ended);) {
        ended = r->next;
        drop(r->workspace);
        free(r);
    }
}

static wingbeat_status refer_from_graph(wingbeat_workspace *w) {
    if (w->was_captured && w->last_capture == w->identity.capture)
        return WINGBEAT_OK;
    drop_ended_graphs(w);
    graph_reference *r = wb_allocate(1, sizeof *r);
    if (!r)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to record a graph");
    const wingbeat_status status = w->streams->watch_graph(w->device, w->identity.graph, &r->alive);
    if (status != WINGBEAT_OK) {
        free(r);
        return status;
    }
    w->references++;
    w->was_captured = true;
    w->last_capture = w->identity.capture;
    r->workspace = w;
    wb_lock(&graphs_lock);
    r->next = graphs;
    graphs = r;
    wb_unlock(&graphs_lock);
    return WINGBEAT_OK;
}

static wingbeat_status prepare(wingbeat_workspace *w, wingbeat_device device, size_t bytes,
                               unsigned flags) {
    WB_TRY(wb_check_flags(flags, WINGBEAT_ONE_AREA));
    WB_TRY(wb_find_device(device, &w->device));
    w->streams = w->device->backend->streams;
    if (w->streams)
        drop_ended_graphs(NULL);
    if (bytes == 0)
        return WINGBEAT_OK;
    return w->streams && !(flags & WINGBEAT_ONE_AREA)
               ? wb_pool_join(w->device, bytes, &w->pool)
               : w->device->backend->memory->allocate(w->device, bytes, &w->memory);
}

wingbeat_status wingbeat_workspace_create(wingbeat_device device, size_t bytes, unsigned flags,
                                          wingbeat_plan *plan, wingbeat_workspace **workspace) {
    WB_TRY(wb_check_not_null(workspace, "workspace"));
    wingbeat_workspace *w = *workspace = wb_allocate(1, sizeof *w);
    if (!w)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a workspace");
    w->references = 1;
    const wingbeat_status status = prepare(w, device, bytes, flags);
    if (status != WINGBEAT_OK) {
        free(w);
        *workspace = NULL;
    } else if (plan) {
        w->plan = plan;
        plan->sharers++;
    }
    return status;
}

void wingbeat_workspace_destroy(wingbeat_workspace *workspace) {
    if (!workspace)
        return;
    if (workspace->streams)
        drop_ended_graphs(NULL);
    drop(workspace);
}

/* ---- Uses ------------------------------------------------------------------------------------ */

/* An event orders two streams, or two parts of one capture, but nothing across a capture's edge. */
static wingbeat_status follow(const wingbeat_workspace *w, wb_last_use *last) {
    if (!last->event)
        return w->streams->create_event(w->device, &last->event);
    const bool wait = w->identity.graph ? last->by.capture == w->identity.capture
                                        : last->by.stream != w->identity.stream;
    return last->recorded && wait ? w->streams->await_event(w->device, last->event, w->stream)
                                  : WINGBEAT_OK;
}

static wingbeat_status record(const wingbeat_workspace *w, wb_last_use *last) {
    WB_TRY(w->streams->record_event(w->device, last->event, w->stream));
    last->recorded = true;
    last->by = w->identity;
    return WINGBEAT_OK;
}

static wingbeat_status begin_use(wingbeat_workspace *w, const void *given) {
    w->takes_turn = w->memory || given;
    WB_TRY(w->streams->identify(w->device, w->stream, w->pool || w->takes_turn, &w->identity));
    const bool captured = w->identity.graph != NULL;
    if (captured)
        WB_TRY(refer_from_graph(w));
    if (w->takes_turn) {
        w->last[captured].recorded &= w->memory || given == w->last_given[captured];
        w->last_given[captured] = given;
        WB_TRY(follow(w, &w->last[captured]));
    }
    if (!w->pool)
        return WINGBEAT_OK;
    WB_TRY(wb_pool_take(w->pool, &w->identity, &w->area));
    return w->area->ordered ? follow(w, &w->area->last) : WINGBEAT_OK;
}

static wingbeat_status end_use(wingbeat_workspace *w) {
    if (w->area && w->area->ordered)
        WB_TRY(record(w, &w->area->last));
    return w->takes_turn ? record(w, &w->last[w->identity.graph != NULL]) : WINGBEAT_OK;
}

static wingbeat_status unlock(wingbeat_workspace *w, wingbeat_status status) {
    if (w->area)
        wb_unlock(&w->area->queuing);
    w->area = NULL;
    wb_unlock(&w->acquired);
    return status;
}

wingbeat_status wingbeat_workspace_acquire(wingbeat_workspace *workspace, wingbeat_stream stream,
                                           const void *given, void **area) {
    if (!workspace || !area)
        return wb_check_not_null(NULL, workspace ? "area" : "workspace");
    wb_lock(&workspace->acquired);
    workspace->stream = stream;
    const wingbeat_status status = workspace->streams ? begin_use(workspace, given) : WINGBEAT_OK;
    *area = workspace->area ? workspace->area->memory : workspace->memory;
    return status == WINGBEAT_OK ? status : unlock(workspace, status);
}

wingbeat_status wingbeat_workspace_release(wingbeat_workspace *workspace) {
    return workspace ? unlock(workspace, end_use(workspace))
                     : wb_check_not_null(workspace, "workspace");
}
