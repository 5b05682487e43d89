/* Streams and events. As with the real driver, the work of a stream goes on after it is destroyed,
 * and the next stream gets its handle. */
#include "queue.h"

#include <stdlib.h>

enum { PER_THREAD_HANDLE = 2, MAX_STREAMS = 4096 };

stream *streams;
static stream *handles[MAX_STREAMS]; /* a handle is the address of an entry */

/* ---- Streams --------------------------------------------------------------------------------- */

stream *new_stream(context *c) {
    stream *s = malloc(sizeof *s);
    *s = (stream){.next = streams, .context = c};
    return streams = s;
}

static void drop_handle(stream *s) {
    *s->handle = NULL;
    s->handle = NULL;
    live.streams--;
}

void collect_streams(void) {
    for (stream **link = &streams, *s; (s = *link);)
        if (s->handle || s->thread || s->tasks || s->capture) {
            link = &s->next;
        } else {
            *link = s->next;
            free(s);
        }
}

void destroy_streams(const context *c) {
    for (stream *s = streams; s; s = s->next)
        if (s->context == c) {
            s->thread = 0;
            if (s->handle)
                drop_handle(s);
        }
    collect_streams();
}

static stream *stream_of_thread(context *c) {
    static uint64_t threads;
    static _Thread_local uint64_t thread;
    if (!thread)
        thread = ++threads;
    stream *s = streams;
    while (s && (s->thread != thread || s->context != c))
        s = s->next;
    s = s ? s : new_stream(c);
    s->thread = thread;
    s->blocking = true;
    return s;
}

static stream *stream_of_handle(const void *handle) {
    const uintptr_t index = ((uintptr_t)handle - (uintptr_t)handles) / sizeof(void *);
    return index < MAX_STREAMS ? handles[index] : NULL;
}

int find_stream(void *handle, stream **s) {
    if ((uintptr_t)handle <= PER_THREAD_HANDLE && current_green())
        handle = current_green()->green_stream;
    *s = (uintptr_t)handle < PER_THREAD_HANDLE    ? &current_context()->default_stream
         : (uintptr_t)handle == PER_THREAD_HANDLE ? stream_of_thread(current_context())
                                                  : stream_of_handle(handle);
    return *s ? SUCCESS : INVALID_HANDLE;
}

static int add_task(void *handle, task *t) {
    TRY(find_stream(handle, &t->stream));
    if (t->kind == TASK_LAUNCH && t->stream->context != t->launch.context)
        return INVALID_HANDLE;
    if (t->kind == TASK_LAUNCH && t->stream->green && t->launch.cluster_size > 1)
        return INVALID_CLUSTER_SIZE;
    TRY(check_implicit_capture(t->stream));
    if (t->stream->capture)
        return capture_task(t);
    enqueue(t);
    return SUCCESS;
}

int submit(void *handle, task t) {
    const int result = add_task(handle, &t);
    if (result != SUCCESS)
        free(t.owned);
    return result;
}

int cuStreamCreate(void **handle, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    collect_streams();
    stream **entry = handles;
    while (*entry)
        if (++entry == handles + MAX_STREAMS)
            return OUT_OF_MEMORY;
    stream *s = *entry = new_stream(current_context());
    s->blocking = !(flags & WB_CU_STREAM_NON_BLOCKING);
    s->green = current_green();
    s->handle = entry;
    *handle = (void *)entry;
    live.streams++;
    return SUCCESS;
}

int cuStreamDestroy_v2(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    if (!stream_of_handle(handle))
        return complain(INVALID_HANDLE, "%p is destroyed, but is no stream", handle);
    drop_handle(stream_of_handle(handle));
    return SUCCESS;
}

int cuStreamGetCtx(void *handle, void **owner) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    *owner = s->green ? (void *)s->green : s->context;
    return SUCCESS;
}

/* NVIDIA's CCCL notes that asking for this ends a capture, which the manual does not say. */
int cuStreamGetId(void *handle, unsigned long long *id) {
    static unsigned long long last_id;
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    TRY(check_not_captured(s));
    *id = s->id = s->id ? s->id : ++last_id;
    return SUCCESS;
}

int cuStreamSynchronize(void *handle) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    TRY(check_implicit_capture(s));
    TRY(check_not_captured(s));
    TRY(check_unsafe_call());
    return finish(s);
}

int cuCtxSynchronize(void) {
    BEGIN(NEEDS_CONTEXT);
    for (const stream *s = streams; s; s = s->next)
        if (s->context == current_context())
            TRY(check_not_captured(s));
    return finish_context(current_context());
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
    forget_event(handle);
    free(handle);
    live.events--;
    return SUCCESS;
}

int cuEventRecord(void *handle, void *on) {
    BEGIN(NEEDS_CONTEXT);
    event *e = handle;
    stream *s;
    TRY(find_stream(on, &s));
    if (s->capture)
        return capture_record(s, e);
    e->record = new_records(1);
    e->capture = 0;
    return submit(on, (task){.kind = TASK_RECORD, .from = e->record, .event = e});
}

int cuStreamWaitEvent(void *on, void *handle, unsigned flags) {
    (void)flags;
    BEGIN(NEEDS_CONTEXT);
    const event *e = handle;
    stream *s;
    TRY(find_stream(on, &s));
    if (!e->record)
        return SUCCESS;
    if (s->capture || e->capture)
        return capture_wait(s, e);
    return submit(on, (task){.kind = TASK_WAIT, .from = e->record});
}

int cuEventSynchronize(void *handle) {
    BEGIN(NEEDS_INIT);
    return finish_event(handle);
}

int cuEventElapsedTime(float *milliseconds, void *start, void *end) {
    BEGIN(NEEDS_INIT);
    *milliseconds = (float)(((event *)end)->milliseconds - ((event *)start)->milliseconds);
    return SUCCESS;
}
