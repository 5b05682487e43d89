/* Runs a compiled kernel's threads one at a time, each from one barrier to the next.
 *
 * A thread has no stack to keep. To go on, it starts again, and its accesses before the barrier are
 * served from a diary of what they found. So sanitizers need not be told of any switch.
 *
 * Each access is checked for its bounds and its alignment. The tile starts as NaNs, and threads and
 * blocks take their turns now in one order and now in the other, so that a missing barrier shows.
 */
#include "inside.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    _Alignas(16) unsigned char bytes[16];
} entry;

typedef struct diary {
    entry *entries;
    size_t count, capacity;
} diary;

typedef struct runner {
    thread_frame frame;
    const launch *launch;
    unsigned char *tile;
    unsigned tile_bytes;
    diary *diary;
    size_t accesses;
    int barriers, goal; /* that the thread has passed, and may pass */
    entry nowhere;
    char *fault;
    size_t fault_bytes;
} runner;

static void *refuse(runner *r, uint64_t address, const char *why) {
    if (!*r->fault)
        snprintf(r->fault, r->fault_bytes, "block %u, thread %u: address %#" PRIx64 " %s",
                 r->frame.block, r->frame.thread, address, why);
    return &r->nowhere;
}

static void *find_place(runner *r, uint64_t address, unsigned bytes, bool shared) {
    if (address % bytes)
        return refuse(r, address, "is misaligned");
    if (shared)
        return address + bytes <= r->tile_bytes ? r->tile + address
                                                : refuse(r, address, "is outside the tile");
    const allocation *a = find_allocation(address);
    if (!a || address - a->address + bytes > a->bytes)
        return refuse(r, address, "is outside every array");
    if (!can_reach(r->launch->context, a))
        return refuse(r, address, "is on another GPU");
    return a->data + (address - a->address);
}

/* A store that is repeated goes to its own entry, which nothing reads. */
static void *place(thread_frame *frame, uint64_t address, unsigned bytes, int shared) {
    runner *r = (runner *)frame;
    diary *d = r->diary;
    if (r->accesses++ < d->count)
        return &d->entries[r->accesses - 1];
    if (d->count == d->capacity)
        d->entries = realloc(d->entries, (d->capacity = 2 * d->capacity + 64) * sizeof(entry));
    void *found = find_place(r, address, bytes, shared);
    memcpy(&d->entries[d->count++], found, bytes);
    return found;
}

static int must_stop(thread_frame *frame) {
    runner *r = (runner *)frame;
    return ++r->barriers > r->goal;
}

static void declare_tile(thread_frame *frame, unsigned bytes) {
    runner *r = (runner *)frame;
    const device *d = &devices[r->launch->context->device];
    if (bytes > (unsigned)d->model->sheet.block_shared_bytes)
        refuse(r, bytes, "ends a tile that the GPU has no room for");
    if (!r->tile)
        r->tile = memset(malloc(r->tile_bytes = bytes), 0xff, bytes);
}

static unsigned in_turn(unsigned i, unsigned count, unsigned parity) {
    return parity % 2 ? count - 1 - i : i;
}

static void run_block(runner *r, thread_function *function, diary *diaries) {
    const unsigned threads = r->launch->threads;
    unsigned stopped = threads;
    for (r->goal = 0; stopped > 0 && !*r->fault; r->goal++) {
        stopped = 0;
        for (unsigned i = 0; i < threads; i++) {
            r->frame.thread = in_turn(i, threads, r->frame.block + (unsigned)r->goal);
            r->diary = &diaries[r->frame.thread];
            r->diary->count = r->goal ? r->diary->count : 0;
            r->accesses = r->barriers = 0;
            function(&r->frame, r->launch->parameters);
            stopped += r->barriers > r->goal;
        }
        if (stopped % threads)
            snprintf(r->fault, r->fault_bytes, "block %u: only %u threads reach a barrier",
                     r->frame.block, stopped);
    }
    free(r->tile);
    r->tile = NULL;
    r->tile_bytes = 0;
}

bool run_grid(const launch *l, thread_function *function, char *fault, size_t fault_bytes) {
    static unsigned launches;
    runner r = {{.place = place, .must_stop = must_stop, .declare_tile = declare_tile},
                l,
                .fault = fault,
                .fault_bytes = fault_bytes};
    diary *diaries = calloc(l->threads, sizeof *diaries);
    *fault = '\0';
    launches++;
    for (unsigned i = 0; i < l->blocks && !*fault; i++) {
        r.frame.block = in_turn(i, l->blocks, launches);
        run_block(&r, function, diaries);
    }
    for (unsigned i = 0; i < l->threads; i++)
        free(diaries[i].entries);
    free(diaries);
    return !*fault;
}
