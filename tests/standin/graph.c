/* Capture, graphs, and the objects that they own. Each stream that is drawn into a capture becomes
 * a branch, and a launch gives each branch a stream of its own. A graph is its own executable. */
#include "queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CAPTURE_INVALIDATED = 2 };

typedef struct user_object {
    struct user_object *next;
    void *data;
    void (*destroy)(void *data);
    unsigned references;
} user_object;

typedef struct graph {
    uint64_t id;
    task *tasks;
    size_t count;
    int branches, mode, references;
    uint64_t records;     /* how many it holds, numbered from 1 */
    uint64_t last_launch; /* the record at its end */
    user_object *objects;
    pthread_t thread;
    bool ruined;
} graph;

static _Thread_local int capture_mode;

/* ---- What a capture forbids ------------------------------------------------------------------ */

static int ruin(const stream *s, int result) {
    s->capture->ruined = true;
    return result;
}

/* The stream under capture that using the default stream would make a dependency of. */
static stream *implicit_capture(const stream *s) {
    for (stream *other = streams; is_default(s) && other; other = other->next)
        if (other->capture && other->blocking && other->context == s->context)
            return other;
    return NULL;
}

int check_implicit_capture(const stream *s) {
    return implicit_capture(s) ? ruin(implicit_capture(s), STREAM_CAPTURE_IMPLICIT) : SUCCESS;
}

int check_not_captured(const stream *s) {
    return s->capture ? ruin(s, STREAM_CAPTURE_UNSUPPORTED) : SUCCESS;
}

int check_unsafe_call(void) {
    counts.blocking_calls++;
    for (const stream *s = streams; s && capture_mode != CAPTURE_RELAXED; s = s->next) {
        const graph *g = s->capture;
        if (g && (pthread_equal(g->thread, pthread_self())
                      ? g->mode != CAPTURE_RELAXED
                      : g->mode == CAPTURE_GLOBAL && capture_mode == CAPTURE_GLOBAL))
            return ruin(s, STREAM_CAPTURE_UNSUPPORTED);
    }
    return SUCCESS;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    const int previous = capture_mode;
    capture_mode = *mode;
    *mode = previous;
    return SUCCESS;
}

/* ---- Capture --------------------------------------------------------------------------------- */

int capture_task(const task *t) {
    graph *g = t->stream->capture;
    if (g->ruined)
        return STREAM_CAPTURE_INVALIDATED;
    g->tasks = realloc(g->tasks, (g->count + 1) * sizeof *t);
    g->tasks[g->count] = *t;
    g->tasks[g->count++].branch = t->stream->branch;
    return SUCCESS;
}

int capture_record(stream *s, event *e) {
    e->record = ++s->capture->records;
    e->capture = s->capture->id;
    return capture_task(&(task){.kind = TASK_RECORD, .stream = s, .from = e->record});
}

int capture_wait(stream *s, const event *e) {
    for (const stream *other = streams; !s->capture && other; other = other->next)
        if (other->capture && other->capture->id == e->capture && !is_default(s)) {
            s->capture = other->capture;
            s->branch = s->capture->branches++;
        }
    if (!s->capture)
        return complain(INVALID_VALUE, "a stream waits for an event of a capture it cannot join");
    if (s->capture->id != e->capture)
        return ruin(s, STREAM_CAPTURE_ISOLATION);
    return capture_task(&(task){.kind = TASK_WAIT, .stream = s, .from = e->record});
}

int cuStreamGetCaptureInfo_v2(void *handle, int *status, uint64_t *id, void **captured,
                              const void *nodes, size_t *node_count) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    if (nodes || node_count)
        return complain(INVALID_VALUE, "the stand-in's graphs have no nodes to give");
    *status = !s->capture          ? WB_CU_STREAM_CAPTURE_STATUS_NONE
              : s->capture->ruined ? CAPTURE_INVALIDATED
                                   : WB_CU_STREAM_CAPTURE_STATUS_ACTIVE;
    if (id && *status == WB_CU_STREAM_CAPTURE_STATUS_ACTIVE)
        *id = s->capture->id;
    if (captured && *status == WB_CU_STREAM_CAPTURE_STATUS_ACTIVE)
        *captured = s->capture;
    return implicit_capture(s) ? STREAM_CAPTURE_IMPLICIT : SUCCESS;
}

int cuStreamIsCapturing(void *handle, int *status) {
    return cuStreamGetCaptureInfo_v2(handle, status, NULL, NULL, NULL, NULL);
}

int cuStreamBeginCapture_v2(void *handle, int mode) {
    static uint64_t last_id;
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    if (is_default(s) || s->capture)
        return s->capture ? ILLEGAL_STATE : STREAM_CAPTURE_UNSUPPORTED;
    s->branch = 0;
    s->capture = malloc(sizeof *s->capture);
    *s->capture = (graph){
        .id = ++last_id, .branches = 1, .mode = mode, .references = 1, .thread = pthread_self()};
    return SUCCESS;
}

int cuStreamEndCapture(void *handle, void **result) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    graph *g = s->capture;
    if (!g || s->branch != 0)
        return ILLEGAL_STATE;
    for (s = streams; s; s = s->next)
        s->capture = s->capture == g ? NULL : s->capture;
    *result = g->ruined ? NULL : g;
    if (*result)
        return SUCCESS;
    release_graph(g);
    return STREAM_CAPTURE_INVALIDATED;
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

int cuGraphInstantiateWithFlags(void **executable, void *handle, unsigned long long flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    ((graph *)handle)->references++;
    *executable = handle;
    return SUCCESS;
}

/* A launch comes after the one before, and keeps the graph until it is over. */
int cuGraphLaunch(void *executable, void *on) {
    BEGIN(NEEDS_CONTEXT);
    graph *g = executable;
    stream *s;
    TRY(find_stream(on, &s));
    TRY(check_implicit_capture(s));
    TRY(check_not_captured(s));
    collect_streams();
    stream *branches[g->branches];
    for (int i = 0; i < g->branches; i++)
        branches[i] = i ? new_stream(s->context) : s;
    enqueue(&(task){.kind = TASK_WAIT, .stream = s, .from = g->last_launch});
    g->last_launch = new_records(1 + g->records);
    for (size_t i = 0; i < g->count; i++) {
        task t = g->tasks[i];
        t.stream = branches[t.branch];
        if (t.kind == TASK_RECORD || t.kind == TASK_WAIT)
            t.from += g->last_launch;
        if (t.owned)
            t.owned = memcpy(malloc(t.bytes), t.owned, t.bytes);
        enqueue(&t);
    }
    g->references++;
    enqueue(&(task){.kind = TASK_RECORD, .stream = s, .from = g->last_launch, .ends = g});
    return SUCCESS;
}

/* An early launch hangs on an edge with data, which this old call has no way to give. */
int cuGraphGetEdges(void *handle, void **from, void **to, size_t *count) {
    BEGIN(NEEDS_INIT);
    const graph *g = handle;
    for (size_t i = 0; from && to && i < g->count; i++)
        if (g->tasks[i].kind == TASK_LAUNCH && g->tasks[i].launch.early)
            return LOSSY_QUERY;
    *count = g->count > 0 ? g->count - 1 : 0;
    return SUCCESS;
}

void release_graph(graph *g) {
    if (--g->references > 0)
        return;
    for (user_object *object; (object = g->objects);) {
        g->objects = object->next;
        object->destroy(object->data);
        free(object);
    }
    for (size_t i = 0; i < g->count; i++)
        free(g->tasks[i].owned);
    free(g->tasks);
    free(g);
}

int cuGraphDestroy(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    release_graph(handle);
    return SUCCESS;
}

int cuGraphExecDestroy(void *executable) { return cuGraphDestroy(executable); }

/* ---- User objects ---------------------------------------------------------------------------- */

int cuUserObjectCreate(void **handle, void *data, void (*destroy)(void *), unsigned references,
                       unsigned flags) {
    BEGIN(NEEDS_INIT);
    if (flags != WB_CU_USER_OBJECT_NO_DESTRUCTOR_SYNC || references == 0)
        return INVALID_VALUE;
    const user_object object = {.data = data, .destroy = destroy, .references = references};
    *handle = memcpy(malloc(sizeof object), &object, sizeof object);
    return SUCCESS;
}

int cuGraphRetainUserObject(void *handle, void *owned, unsigned count, unsigned flags) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    graph *g = handle;
    user_object *object = owned;
    if (count != 1 || object->references != 1 || flags != WB_CU_GRAPH_USER_OBJECT_MOVE)
        return complain(INVALID_VALUE, "the stand-in only moves an object's one reference");
    object->next = g->objects;
    g->objects = object;
    return SUCCESS;
}
