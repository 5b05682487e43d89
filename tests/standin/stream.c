/* Streams, events and graphs. Work runs as late as it may, when the host waits for it or for
 * something that depends on it, so a wait that is missing shows as a wrong result. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_QUEUED = 1 << 15, PER_THREAD_HANDLE = 2 };
enum { CAPTURE_ACTIVE = 1, CAPTURE_INVALIDATED };

typedef struct graph {
    task *tasks;
    size_t count;
    int mode, references;
    pthread_t thread;
    bool ruined;
} graph;

typedef struct event {
    uint64_t record; /* the number of its latest record, or 0 */
    double milliseconds;
} event;

static stream *streams;
static task queue[MAX_QUEUED];
static size_t queued;
static bool faulted;
static _Thread_local int capture_mode;

/* ---- The queue ------------------------------------------------------------------------------- */

static bool is_default(const stream *s) { return s == &s->context->default_stream; }

/* Marks the streams whose earlier work comes before a task on `s`. */
static void need_stream(stream *s) {
    s->needed = true;
    s->context->default_stream.needed |= s->blocking;
    for (stream *other = streams; is_default(s) && other; other = other->next)
        other->needed |= other->blocking && other->context == s->context;
}

static void mark_needed(stream *s) {
    for (size_t i = 0; i < queued; i++)
        queue[i].stream->needed = false;
    if (s)
        need_stream(s);
    for (size_t i = queued; i-- > 0;) {
        task *t = &queue[i];
        t->needed |= t->stream->needed;
        if (t->needed)
            need_stream(t->stream);
        for (size_t j = 0; t->needed && t->kind == TASK_WAIT && j < i; j++)
            queue[j].needed |= queue[j].kind == TASK_RECORD && queue[j].from == t->from;
    }
}

static void run(const task *t) {
    struct timespec now;
    if (t->kind == TASK_LAUNCH)
        faulted |= !run_launch_task(t);
    else if (t->kind == TASK_COPY || t->kind == TASK_FILL)
        run_memory_task(t);
    else if (t->event && clock_gettime(CLOCK_MONOTONIC, &now) == 0)
        t->event->milliseconds = 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
    free(t->owned);
}

static void run_needed(bool all) {
    size_t kept = 0;
    for (size_t i = 0; i < queued; i++)
        if (all || queue[i].needed)
            run(&queue[i]);
        else
            queue[kept++] = queue[i];
    queued = kept;
    settle_launches();
}

void drain(stream *s) {
    if (s)
        mark_needed(s);
    run_needed(!s);
}

static int report_fault(void) {
    const int result = faulted ? LAUNCH_FAILED : SUCCESS;
    faulted = false;
    return result;
}

int finish(stream *s) {
    drain(s);
    return report_fault();
}

int find_stream(void *handle, stream **s) {
    *s = &current_context()->default_stream;
    if ((uintptr_t)handle <= PER_THREAD_HANDLE)
        return SUCCESS;
    for (*s = streams; *s; *s = (*s)->next)
        if (*s == handle)
            return SUCCESS;
    return INVALID_HANDLE;
}

/* The stream under capture that using the default stream would make a dependency of. */
static stream *implicit_capture(const stream *s) {
    for (stream *other = streams; is_default(s) && other; other = other->next)
        if (other->capture && other->blocking && other->context == s->context)
            return other;
    return NULL;
}

static int ruin(const stream *s, int result) {
    s->capture->ruined = true;
    return result;
}

static int enqueue(void *handle, task *t) {
    TRY(find_stream(handle, &t->stream));
    if (t->kind == TASK_LAUNCH && t->stream->context != t->launch.context)
        return INVALID_HANDLE;
    if (implicit_capture(t->stream))
        return ruin(implicit_capture(t->stream), STREAM_CAPTURE_IMPLICIT);
    graph *g = t->stream->capture;
    if (g && g->ruined)
        return STREAM_CAPTURE_INVALIDATED;
    if (g) {
        g->tasks = realloc(g->tasks, (g->count + 1) * sizeof *t);
        g->tasks[g->count++] = *t;
        return SUCCESS;
    }
    if (queued == MAX_QUEUED)
        drain(NULL);
    queue[queued++] = *t;
    return SUCCESS;
}

int submit(void *handle, task t) {
    const int result = enqueue(handle, &t);
    if (result != SUCCESS)
        free(t.owned);
    return result;
}

/* ---- Streams --------------------------------------------------------------------------------- */

int cuStreamCreate(void **handle, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    stream *s = *handle = malloc(sizeof *s);
    *s = (stream){.next = streams,
                  .context = current_context(),
                  .blocking = !(flags & WB_CU_STREAM_NON_BLOCKING)};
    streams = s;
    live.streams++;
    return SUCCESS;
}

static void destroy(stream **link) {
    stream *s = *link;
    drain(s);
    *link = s->next;
    free(s);
    live.streams--;
}

int cuStreamDestroy_v2(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    for (stream **link = &streams; *link; link = &(*link)->next)
        if (*link == handle) {
            destroy(link);
            return SUCCESS;
        }
    return complain(INVALID_HANDLE, "%p is destroyed, but is no stream", handle);
}

void destroy_streams(const context *c) {
    for (stream **link = &streams; *link;)
        if ((*link)->context == c)
            destroy(link);
        else
            link = &(*link)->next;
}

int cuStreamGetCtx(void *handle, void **owner) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    *owner = s->context;
    return SUCCESS;
}

int cuStreamSynchronize(void *handle) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    if (implicit_capture(s))
        return ruin(implicit_capture(s), STREAM_CAPTURE_IMPLICIT);
    if (s->capture)
        return ruin(s, STREAM_CAPTURE_UNSUPPORTED);
    TRY(check_unsafe_call());
    return finish(s);
}

int cuCtxSynchronize(void) {
    BEGIN(NEEDS_CONTEXT);
    for (const stream *s = streams; s; s = s->next)
        if (s->capture && s->context == current_context())
            return ruin(s, STREAM_CAPTURE_UNSUPPORTED);
    for (size_t i = 0; i < queued; i++)
        queue[i].needed = queue[i].stream->context == current_context();
    return finish(&current_context()->default_stream);
}

/* ---- Events ---------------------------------------------------------------------------------- */

int cuEventCreate(void **handle, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    *handle = calloc(1, sizeof(event));
    live.events++;
    return SUCCESS;
}

int cuEventDestroy_v2(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    for (size_t i = 0; i < queued; i++)
        if (queue[i].event == handle)
            queue[i].event = NULL;
    free(handle);
    live.events--;
    return SUCCESS;
}

int cuEventRecord(void *handle, void *on) {
    static uint64_t last_record;
    BEGIN(NEEDS_CONTEXT);
    event *e = handle;
    e->record = ++last_record;
    return submit(on, (task){.kind = TASK_RECORD, .from = e->record, .event = e});
}

int cuStreamWaitEvent(void *on, void *handle, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    return submit(on, (task){.kind = TASK_WAIT, .from = ((event *)handle)->record});
}

int cuEventSynchronize(void *handle) {
    BEGIN(NEEDS_INIT);
    for (size_t i = 0; i < queued; i++)
        queue[i].needed = queue[i].event == handle;
    mark_needed(NULL);
    run_needed(false);
    return report_fault();
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
    BEGIN(NEEDS_INIT);
    *milliseconds = (float)(((event *)end)->milliseconds - ((event *)start)->milliseconds);
    return SUCCESS;
}

/* ---- Capture --------------------------------------------------------------------------------- */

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

int cuStreamIsCapturing(void *handle, int *status) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    *status = !s->capture ? 0 : s->capture->ruined ? CAPTURE_INVALIDATED : CAPTURE_ACTIVE;
    return implicit_capture(s) ? STREAM_CAPTURE_IMPLICIT : SUCCESS;
}

int cuStreamBeginCapture_v2(void *handle, int mode) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    if (is_default(s) || s->capture)
        return s->capture ? ILLEGAL_STATE : STREAM_CAPTURE_UNSUPPORTED;
    s->capture = malloc(sizeof *s->capture);
    *s->capture = (graph){.mode = mode, .references = 1, .thread = pthread_self()};
    return SUCCESS;
}

int cuStreamEndCapture(void *handle, void **result) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    graph *g = s->capture;
    if (!g)
        return ILLEGAL_STATE;
    s->capture = NULL;
    *result = g->ruined ? NULL : g;
    if (*result)
        return SUCCESS;
    cuGraphDestroy(g);
    return STREAM_CAPTURE_INVALIDATED;
}

int cuGraphInstantiateWithFlags(void **executable, void *handle, unsigned long long flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    ((graph *)handle)->references++;
    *executable = handle;
    return SUCCESS;
}

int cuGraphLaunch(void *executable, void *on) {
    BEGIN(NEEDS_CONTEXT);
    const graph *g = executable;
    for (size_t i = 0; i < g->count; i++) {
        task t = g->tasks[i];
        if (t.owned)
            t.owned = memcpy(malloc(t.bytes), t.owned, t.bytes);
        TRY(submit(on, t));
    }
    return SUCCESS;
}

int cuGraphDestroy(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    graph *g = handle;
    if (--g->references > 0)
        return SUCCESS;
    for (size_t i = 0; i < g->count; i++)
        free(g->tasks[i].owned);
    free(g->tasks);
    free(g);
    return SUCCESS;
}

int cuGraphExecDestroy(void *executable) { return cuGraphDestroy(executable); }
