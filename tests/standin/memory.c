/* Memory. Device addresses are made up, so the host crashes if it follows one. They are not reused,
 * so a kernel faults on one that has been freed, until a context ends and leaves nothing alive. */
#include "driver.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_ADDRESS (UINT64_C(1) << 45)

enum { ALIGNMENT = 256, GAP = 1 << 20, COARSE = 2, FINE = 1, MEMORY_TYPE_HOST = 1 };
enum { ATTRIBUTE_DEVICE_ORDINAL = 9 };

static allocation *allocations;
static uint64_t next_address = FIRST_ADDRESS;
static size_t memory_limit;

/* What is found moves to the front, as thousands of plans may each hold a table. */
allocation *find_allocation(uint64_t address) {
    for (allocation **link = &allocations, *a; (a = *link); link = &a->next)
        if (address - a->address < a->bytes) {
            *link = a->next;
            a->next = allocations;
            return allocations = a;
        }
    return NULL;
}

static size_t cell_count(size_t bytes, int shift) { return (bytes + (1u << shift) - 1) >> shift; }

void refine(allocation *a) {
    if (a->shift == FINE)
        return;
    cell *coarse = a->cells;
    a->shift = FINE;
    a->cells = calloc(cell_count(a->bytes, FINE), sizeof *a->cells);
    for (size_t i = 0; i < cell_count(a->bytes, FINE); i++)
        if (coarse[i / 2].write.block || coarse[i / 2].read.block)
            a->cells[i] = coarse[i / 2];
    free(coarse);
}

static size_t capacity(const device *d) {
    return memory_limit ? memory_limit : (size_t)d->model->memory_gib << 30;
}

static int allocate(void **pointer, allocation a) {
    BEGIN(NEEDS_CONTEXT);
    if (!a.hidden)
        TRY(check_unsafe_call());
    a.context = current_context();
    device *d = &devices[a.context->device];
    if (a.bytes == 0)
        return INVALID_VALUE;
    if (!a.mapped && (a.bytes > capacity(d) || d->used_bytes > capacity(d) - a.bytes))
        return OUT_OF_MEMORY;
    a.shift = COARSE;
    a.cells = calloc(cell_count(a.bytes, COARSE), sizeof *a.cells);
    if (!a.cells || (!a.pageable && !(a.data = wb_allocate_aligned(1, a.bytes, ALIGNMENT)))) {
        free(a.cells);
        return OUT_OF_MEMORY;
    }
    a.address = a.mapped ? (uintptr_t)a.data : next_address;
    next_address += (a.bytes / GAP + 2) * GAP;
    a.next = allocations;
    allocations = memcpy(malloc(sizeof a), &a, sizeof a);
    d->used_bytes += a.mapped ? 0 : a.bytes;
    live.allocations++;
    live.bytes += (int64_t)a.bytes;
    *pointer = (void *)a.address;
    return SUCCESS;
}

int cuMemAlloc_v2(void **pointer, size_t bytes) {
    return allocate(pointer, (allocation){.bytes = bytes});
}

/* What a graph allocates has its address at once, but is not there until the graph runs. */
int cuMemAllocAsync(void **pointer, size_t bytes, void *handle) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    TRY(find_stream(handle, &s));
    return allocate(pointer, (allocation){.bytes = bytes, .hidden = s->capture != NULL});
}

int cuMemAllocHost_v2(void **pointer, size_t bytes) {
    return allocate(pointer, (allocation){.bytes = bytes, .mapped = true});
}

int cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return cuMemAllocHost_v2(pointer, bytes);
}

int cuMemAllocManaged(void **pointer, size_t bytes, unsigned flags) {
    (void)flags;
    return allocate(pointer, (allocation){.bytes = bytes, .mapped = true, .managed = true});
}

static void destroy(allocation **link) {
    allocation *a = *link;
    *link = a->next;
    devices[a->context->device].used_bytes -= a->mapped ? 0 : a->bytes;
    live.allocations--;
    live.bytes -= (int64_t)a->bytes;
    if (!a->pageable)
        wb_free_aligned(a->data);
    free(a->cells);
    free(a);
}

void destroy_allocations(const context *c) {
    for (allocation **link = &allocations; *link;)
        if ((*link)->context == c)
            destroy(link);
        else
            link = &(*link)->next;
    if (!allocations)
        next_address = FIRST_ADDRESS;
}

int cuMemFree_v2(void *pointer) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    TRY(check_unsafe_call());
    drain(NULL);
    const allocation *a = find_allocation((uintptr_t)pointer);
    if (!a || a->address != (uintptr_t)pointer)
        return complain(INVALID_VALUE, "%p is freed, but is no allocation", pointer);
    destroy(&allocations);
    return SUCCESS;
}

int cuMemFreeHost(void *pointer) { return cuMemFree_v2(pointer); }

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    BEGIN(NEEDS_CONTEXT);
    const device *d = &devices[current_context()->device];
    *total_bytes = capacity(d);
    *free_bytes = d->used_bytes < capacity(d) ? capacity(d) - d->used_bytes : 0;
    return SUCCESS;
}

int cuPointerGetAttributes(unsigned count, int *attributes, void **values, const void *at) {
    BEGIN(NEEDS_INIT | NEVER_FAILED);
    const allocation *a = find_allocation((uintptr_t)at);
    a = a && a->hidden ? NULL : a;
    for (unsigned i = 0; i < count; i++)
        switch (attributes[i]) {
        case WB_CU_POINTER_ATTRIBUTE_CONTEXT: *(void **)values[i] = a ? a->context : NULL; break;
        case ATTRIBUTE_DEVICE_ORDINAL: *(int *)values[i] = a ? a->context->device : -2; break;
        case WB_CU_POINTER_ATTRIBUTE_IS_MANAGED: *(int *)values[i] = a && a->managed; break;
        case WB_CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            *(int *)values[i] = !a                         ? 0
                                : a->mapped && !a->managed ? MEMORY_TYPE_HOST
                                                           : WB_CU_MEMORYTYPE_DEVICE;
            break;
        default: return INVALID_VALUE;
        }
    return SUCCESS;
}

/* ---- Copies and fills ------------------------------------------------------------------------ */

/* One side of a copy. `allocation` is null for pageable memory. */
typedef struct side {
    allocation *allocation;
    size_t at;
    unsigned char *data;
} side;

static side find_side(uint64_t address, size_t bytes) {
    allocation *a = find_allocation(address);
    if (!a)
        return (side){.data = (unsigned char *)address};
    if ((address | bytes) % (1u << COARSE))
        refine(a);
    return (side){a, address - a->address, a->data + (address - a->address)};
}

static cell *cell_at(side s, size_t at) {
    return &s.allocation->cells[(s.at + at) >> s.allocation->shift];
}

/* What is unset stays so, and reaches the host as bytes of 0xff: a NaN in every precision. */
void run_memory_task(const task *t) {
    const side to = find_side(t->to, t->bytes);
    side from = {.data = t->owned};
    if (t->kind == TASK_COPY && !t->owned)
        from = find_side(t->from, t->bytes);
    const bool watched = from.allocation && !from.allocation->mapped;
    if (watched && to.allocation && from.allocation->shift == FINE)
        refine(to.allocation);
    if (t->kind == TASK_COPY)
        memmove(to.data, from.data, t->bytes);
    else
        for (size_t at = 0; at < t->bytes; at++)
            to.data[at] = (unsigned char)(t->from >> at % 4 * 8);
    for (size_t at = 0; at < t->bytes; at += 2) {
        const bool set = !watched || cell_at(from, at)->write.block != NOBODY;
        if (!set)
            memset(to.data + at, 0xff, t->bytes - at > 1 ? 2 : 1);
        if (to.allocation)
            *cell_at(to, at) = (cell){.write.block = set ? HOST : NOBODY};
    }
}

static int check_range(const void *pointer, size_t bytes, bool *pageable) {
    const uint64_t address = (uintptr_t)pointer;
    const allocation *a = find_allocation(address);
    *pageable = !a;
    const bool stale = address >= FIRST_ADDRESS && address < next_address;
    if (a ? bytes > a->bytes - (address - a->address) : stale || !pointer)
        return complain(INVALID_VALUE, "%zu bytes at %p are outside every array", bytes, pointer);
    return SUCCESS;
}

/* Pageable memory is done with on return, as it is with the real driver. */
int cuMemcpyAsync(void *to, const void *from, size_t bytes, void *handle) {
    BEGIN(NEEDS_CONTEXT);
    stream *s;
    bool to_pageable, from_pageable;
    TRY(find_stream(handle, &s));
    if (bytes == 0)
        return SUCCESS;
    TRY(check_range(to, bytes, &to_pageable));
    TRY(check_range(from, bytes, &from_pageable));
    task t = {.kind = TASK_COPY, .to = (uintptr_t)to, .from = (uintptr_t)from, .bytes = bytes};
    if (from_pageable && !s->capture)
        t.owned = memcpy(malloc(bytes), from, bytes);
    TRY(submit(handle, t));
    return to_pageable && !s->capture ? finish(s) : SUCCESS;
}

static char *row_of(const wb_cu_copy_side *s, size_t y, size_t z) {
    return (char *)s->device + ((s->z + z) * s->height + s->y + y) * s->pitch + s->x;
}

static bool holds(const wb_cu_copy_side *s, const wb_cu_copy *copy) {
    return s->memory_type == WB_CU_MEMORYTYPE_UNIFIED && s->pitch <= INT32_MAX &&
           s->x + copy->width <= s->pitch && (copy->depth == 1 || s->y + copy->height <= s->height);
}

int cuMemcpy3DAsync_v2(const wb_cu_copy *copy, void *handle) {
    LOCK();
    if (!holds(&copy->to, copy) || !holds(&copy->from, copy))
        return complain(INVALID_VALUE, "a 3-D copy does not fit its pitch or height");
    for (size_t z = 0; z < copy->depth; z++)
        for (size_t y = 0; y < copy->height; y++)
            TRY(cuMemcpyAsync(row_of(&copy->to, y, z), row_of(&copy->from, y, z), copy->width,
                              handle));
    return SUCCESS;
}

int cuMemcpy(void *to, const void *from, size_t bytes) {
    TRY(cuMemcpyAsync(to, from, bytes, NULL));
    return cuStreamSynchronize(NULL);
}

static int fill(void *to, uint32_t pattern, size_t bytes, void *handle) {
    BEGIN(NEEDS_CONTEXT);
    bool pageable;
    TRY(check_range(to, bytes, &pageable));
    const task t = {.kind = TASK_FILL, .to = (uintptr_t)to, .from = pattern, .bytes = bytes};
    return pageable ? INVALID_VALUE : submit(handle, t);
}

int cuMemsetD32Async(void *words, unsigned value, size_t count, void *handle) {
    return (uintptr_t)words % 4 ? INVALID_VALUE : fill(words, value, 4 * count, handle);
}

int cuMemsetD8_v2(void *to, unsigned char value, size_t bytes) {
    return fill(to, value * 0x01010101u, bytes, NULL);
}

/* ---- For tests ------------------------------------------------------------------------------- */

int standin_lend_pageable(void *pointer, size_t bytes) {
    return allocate(
        &pointer,
        (allocation){
            .bytes = bytes, .data = pointer, .mapped = true, .pageable = true, .hidden = true});
}

void standin_limit_memory(size_t bytes) {
    LOCK();
    memory_limit = bytes;
}

standin_traffic standin_take_traffic(const void *array) {
    LOCK();
    drain(NULL);
    allocation *a = find_allocation((uintptr_t)array);
    const standin_traffic taken = a->traffic;
    a->traffic = (standin_traffic){0};
    return taken;
}

void *standin_expose(const void *pointer) {
    LOCK();
    allocation *a = find_allocation((uintptr_t)pointer);
    if (!a)
        return (void *)pointer;
    for (size_t i = 0; !a->exposed && i < cell_count(a->bytes, a->shift); i++)
        if (a->cells[i].write.block == NOBODY)
            a->cells[i].write.block = HOST;
    a->exposed = true;
    return a->data + ((uintptr_t)pointer - a->address);
}
