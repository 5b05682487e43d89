/* The table of handles.
 *
 * Numbers count up and come round only after 2^31 handles, so a stale one finds nothing. Handle k
 * lives in slot k mod SLOTS, and numbers whose slot is taken are skipped. Finding a handle is
 * therefore one load and one comparison, with no lock to contend for or to inherit in a fork. */
#include "handle.h"

#include "release.h"

#include <limits.h>
#include <stdatomic.h>

#define SLOTS (1 << 18)
#define FREE 0
#define CHANGING (-1)

typedef struct slot {
    atomic_int id;
    wb_cufft_handle *handle;
} slot;

/* Exported, so that the dynamic linker gives one table to all our libraries in a process. Under
 * `wingbeat run`, a program linked with libcufftMp makes its handles through libcufft. */
WINGBEAT_API struct {
    atomic_uint issued;
    slot slots[SLOTS];
} wingbeat_cufft_handles;

static slot *slot_of(cufftHandle id) { return &wingbeat_cufft_handles.slots[(unsigned)id % SLOTS]; }

static bool claim(slot *place, int holder) {
    return atomic_compare_exchange_strong(&place->id, &holder, CHANGING);
}

/* Never 0 or -1, which programs use for "no plan". */
static cufftResult enter(wb_cufft_handle *handle, cufftHandle *id) {
    for (int tries = 0; tries < SLOTS; tries++) {
        const int next = (int)(++wingbeat_cufft_handles.issued & INT_MAX);
        if (next > 0 && claim(slot_of(next), FREE)) {
            slot_of(next)->handle = handle;
            slot_of(next)->id = *id = next;
            return CUFFT_SUCCESS;
        }
    }
    return wb_cufft_fail(CUFFT_ALLOC_FAILED, "%d handles exist, which is the most", SLOTS);
}

static void release(wb_cufft_handle *handle) {
    if (handle->spread)
        handle->spread->destroy(handle->spread);
    if (handle->staged)
        handle->staged->destroy(handle->staged);
    wb_cufft_runner_free(&handle->main);
    wb_cufft_runner_free(&handle->host);
    free((void *)handle->load.native.image);
    free((void *)handle->load.native.symbol);
    free((void *)handle->store.native.image);
    free((void *)handle->store.native.symbol);
    free(handle);
}

cufftResult wb_cufft_create(cufftHandle *id) {
    if (!id)
        return wb_cufft_null("plan");
    *id = 0;
    wb_cufft_handle *handle = wb_allocate(1, sizeof *handle);
    if (!handle)
        return wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a handle");
    handle->auto_allocate = true;
    const cufftResult result = enter(handle, id);
    if (result != CUFFT_SUCCESS)
        release(handle);
    return result;
}

static cufftResult no_such_handle(cufftHandle id) {
    wb_cufft_fail(CUFFT_INVALID_PLAN, "plan is %d, which was never created or is destroyed", id);
    return CUFFT_INVALID_PLAN;
}

cufftResult wb_cufft_destroy(cufftHandle id) {
    if (id == CUFFT_PLAN_NULL && wb_cufft_release.has_null_plan)
        return CUFFT_SUCCESS;
    if (id < 1 || !claim(slot_of(id), id))
        return no_such_handle(id);
    wb_cufft_handle *handle = slot_of(id)->handle;
    slot_of(id)->handle = NULL;
    slot_of(id)->id = FREE;
    release(handle);
    return CUFFT_SUCCESS;
}

wb_cufft_handle *wb_cufft_peek(cufftHandle id) {
    return id > 0 && slot_of(id)->id == id ? slot_of(id)->handle : NULL;
}

cufftResult wb_cufft_find(cufftHandle id, wb_cufft_handle **handle) {
    *handle = wb_cufft_peek(id);
    return *handle ? CUFFT_SUCCESS : no_such_handle(id);
}

cufftResult wb_cufft_find_planned(cufftHandle id, wb_cufft_handle **handle) {
    TRY(wb_cufft_find(id, handle));
    if (!(*handle)->planned)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "plan %d has not been planned yet", id);
    return CUFFT_SUCCESS;
}

cufftResult wb_cufft_find_unplanned(cufftHandle id, wb_cufft_handle **handle) {
    TRY(wb_cufft_find(id, handle));
    if ((*handle)->planned)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "plan %d has been planned already", id);
    return CUFFT_SUCCESS;
}

cufftResult CUFFTAPI cufftCreate(cufftHandle *plan) {
    const cufftResult result = wb_cufft_create(plan);
    return TRACED(result, "plan %d", plan ? *plan : 0);
}

cufftResult CUFFTAPI cufftDestroy(cufftHandle plan) {
    return TRACED(wb_cufft_destroy(plan), "plan %d", plan);
}
