/* Contexts, and each thread's stack of them. */
#include "driver.h"

#include <stdlib.h>

enum { MAX_DEPTH = 16 };

static _Thread_local context *stack[MAX_DEPTH];
static _Thread_local int depth;
static context *created;

static context *top(void) { return depth ? stack[depth - 1] : NULL; }

const context *current_green(void) { return top() && top()->primary ? top() : NULL; }

context *current_context(void) { return current_green() ? top()->primary : top(); }

static unsigned long long last_id;

static void start(context *c) {
    c->id = ++last_id;
    c->peers = 0;
    c->default_stream = (stream){.context = c, .blocking = true};
}

static void stop(context *c) {
    drain(NULL);
    destroy_streams(c);
    destroy_allocations(c);
    destroy_modules(c);
    c->id = 0;
}

int cuDevicePrimaryCtxRetain(void **handle, int ordinal) {
    LOCK();
    TRY(cuDeviceGet(&ordinal, ordinal));
    context *c = *handle = &devices[ordinal].primary;
    if (!c->id)
        start(c);
    c->references++;
    live.context_references++;
    return SUCCESS;
}

int cuDevicePrimaryCtxRelease_v2(int ordinal) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    context *c = &devices[ordinal].primary;
    if (c->references == 0)
        return complain(INVALID_CONTEXT, "a primary context is released once too often");
    live.context_references--;
    if (--c->references == 0)
        stop(c);
    return SUCCESS;
}

int cuDevicePrimaryCtxReset_v2(int ordinal) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    stop(&devices[ordinal].primary);
    return SUCCESS;
}

int cuCtxCreate_v2(void **handle, unsigned flags, int ordinal) {
    (void)flags;
    LOCK();
    TRY(cuDeviceGet(&ordinal, ordinal));
    context *c = *handle = malloc(sizeof *c);
    *c = (context){.next = created, .device = ordinal};
    created = c;
    start(c);
    return cuCtxPushCurrent_v2(c);
}

int cuCtxDestroy_v2(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    stop(handle);
    depth -= current_context() == handle;
    return SUCCESS;
}

int cuCtxPushCurrent_v2(void *handle) {
    BEGIN(NEEDS_INIT);
    if (!handle || depth == MAX_DEPTH)
        return INVALID_VALUE;
    stack[depth++] = handle;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(void **handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    if (depth == 0)
        return INVALID_CONTEXT;
    depth--;
    if (handle)
        *handle = stack[depth];
    return SUCCESS;
}

int cuCtxSetCurrent(void *handle) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    depth -= depth > 0;
    if (handle)
        stack[depth++] = handle;
    return SUCCESS;
}

int cuCtxGetCurrent(void **handle) {
    BEGIN(NEEDS_INIT);
    *handle = top();
    return SUCCESS;
}

int cuCtxGetDevice(int *ordinal) {
    BEGIN(NEEDS_CONTEXT);
    *ordinal = current_context()->device;
    return SUCCESS;
}

/* It fails only for a context that is gone, and what is in such a context need not be freed. */
int cuCtxGetId(void *handle, unsigned long long *id) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    const context *c = handle ? handle : top();
    if (!c)
        return INVALID_CONTEXT;
    *id = c->id;
    return c->id ? SUCCESS : CONTEXT_IS_DESTROYED;
}

int cuCtxEnablePeerAccess(void *peer, unsigned flags) {
    BEGIN(NEEDS_CONTEXT);
    context *c = current_context();
    const int other = ((context *)peer)->device;
    if (flags || other == c->device)
        return INVALID_VALUE;
    if (c->peers >> other & 1)
        return PEER_ACCESS_ALREADY_ENABLED;
    c->peers |= 1u << other;
    return SUCCESS;
}

bool can_reach(const context *c, const allocation *a) {
    if (a->pageable)
        return devices[c->device].model->oddities & PAGEABLE;
    return a->mapped || a->context->device == c->device || c->peers >> a->context->device & 1;
}

/* ---- Green contexts: each is split with no regard to clusters, and so can launch none -------- */

int cuDeviceGetDevResource(int ordinal, standin_resource *resource, int type) {
    *resource = (standin_resource){.type = type};
    return cuDeviceGet(&ordinal, ordinal);
}

int cuDevSmResourceSplitByCount(standin_resource *parts, unsigned *count,
                                const standin_resource *whole, standin_resource *rest,
                                unsigned flags, unsigned least) {
    (void)least;
    if (*count != 1 || rest || flags != IGNORE_SM_COSCHEDULING)
        return complain(INVALID_VALUE, "the stand-in splits off one part, without co-scheduling");
    *parts = *whole;
    return SUCCESS;
}

int cuDevResourceGenerateDesc(void **description, standin_resource *resources, unsigned count) {
    *description = resources;
    return count == 1 ? SUCCESS : INVALID_VALUE;
}

int cuGreenCtxCreate(void **handle, void *description, int ordinal, unsigned flags) {
    LOCK();
    void *primary;
    if (!description || flags != GREEN_CTX_DEFAULT_STREAM)
        return INVALID_VALUE;
    TRY(cuDevicePrimaryCtxRetain(&primary, ordinal));
    context *c = *handle = malloc(sizeof *c);
    *c = (context){.next = created, .id = ++last_id, .device = ordinal, .primary = primary};
    created = c;
    TRY(cuCtxPushCurrent_v2(c));
    TRY(cuStreamCreate(&c->green_stream, WB_CU_STREAM_NON_BLOCKING));
    return cuCtxPopCurrent_v2(NULL);
}

int cuCtxFromGreenCtx(void **handle, void *green) {
    *handle = green;
    return SUCCESS;
}

int cuGreenCtxDestroy(void *green) {
    LOCK();
    context *c = green;
    drain(NULL);
    c->id = 0;
    TRY(cuStreamDestroy_v2(c->green_stream));
    return cuDevicePrimaryCtxRelease_v2(c->device);
}

int cuStreamGetGreenCtx(void *handle, void **green) {
    BEGIN(NEEDS_CONTEXT | NEVER_FAILED);
    stream *s;
    TRY(find_stream(handle, &s));
    *green = (void *)s->green;
    return SUCCESS;
}
