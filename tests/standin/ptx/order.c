/* Races, by the rules of PTX's memory model and so whatever the order in which things happened to
 * run. Barriers cut a block's life into phases. A release publishes the phases that its block has
 * finished and those of others that it knows of; an acquire of the same word learns them. Two
 * accesses, one a write, race unless one thread made both or the later knows the earlier's phase.
 *
 * This is stricter than a GPU in one way: a release does not cover its own thread's accesses since
 * the last barrier. It can miss a race with a read, since a cell remembers only one reader. */
#include "machine.h"

#include <stdio.h>
#include <stdlib.h>

static void learn(const grid *g, knowledge *to, const uint32_t *from) {
    if (!from)
        return;
    if (!*to)
        *to = calloc(g->launch->blocks, sizeof **to);
    for (unsigned i = 0; i < g->launch->blocks; i++)
        (*to)[i] = (*to)[i] > from[i] ? (*to)[i] : from[i];
}

static signal_word *find_signal(grid *g, uint64_t address) {
    signal_word *s = g->signals;
    while (s && s->address != address)
        s = s->next;
    return s;
}

static void release(warp *w, unsigned lane, uint64_t address) {
    const block *b = w->block;
    grid *g = b->grid;
    signal_word *s = find_signal(g, address);
    if (!s) {
        s = malloc(sizeof *s);
        *s = (signal_word){g->signals, address, calloc(g->launch->blocks, sizeof(uint32_t))};
        g->signals = s;
    }
    learn(g, &s->released, b->known);
    if (w->acquired >> lane & 1)
        learn(g, &s->released, b->acquired);
    uint32_t *peers = s->released + b->index - b->rank;
    for (unsigned rank = 0; rank < g->launch->cluster_size; rank++)
        peers[rank] = peers[rank] > b->over[rank] ? peers[rank] : b->over[rank];
}

void synchronize(warp *w, const instruction *in, unsigned lane, uint64_t address) {
    block *b = w->block;
    const signal_word *s = in->op == OP_STORE ? NULL : find_signal(b->grid, address);
    if (s && in->flags & ACQUIRE) {
        learn(b->grid, &b->acquired, s->released);
        w->acquired |= 1u << lane;
    } else if (s && in->operands[0].reg)
        learn(b->grid, &b->seen, s->released);
    if (in->op != OP_LOAD && (in->flags & RELEASE || w->fenced >> lane & 1))
        release(w, lane, address);
}

void pass_fence(warp *w, mask active) {
    learn(w->block->grid, &w->block->acquired, w->block->seen);
    w->acquired |= active;
    w->fenced |= active;
}

void pass_barrier(block *b) {
    learn(b->grid, &b->known, b->acquired);
    free(b->acquired);
    b->acquired = NULL;
    b->over[b->rank] = ++b->phase;
    bool may_touch = false;
    for (unsigned i = 0; i < b->grid->warp_count; i++)
        may_touch |= b->warps[i].may_touch;
    for (warp *w = b->warps; w < b->warps + b->grid->warp_count; w++) {
        w->acquired = w->fenced = 0;
        w->may_touch = may_touch;
    }
}

void forget_block(block *b) {
    free(b->known);
    free(b->acquired);
    free(b->seen);
    b->known = b->acquired = b->seen = NULL;
}

void forget_grid(grid *g) {
    while (g->signals) {
        signal_word *s = g->signals;
        g->signals = s->next;
        free(s->released);
        free(s);
    }
}

/* ---- Global memory --------------------------------------------------------------------------- */

static inline bool precedes(stamp earlier, const warp *w, unsigned lane) {
    const block *b = w->block;
    if (earlier.block < b->grid->first_block)
        return true;
    if (earlier.block == b->number && earlier.thread == w->first_thread + lane)
        return true;
    const uint32_t rank = earlier.block - (b->number - b->rank);
    if (rank < b->grid->launch->cluster_size && earlier.phase < b->over[rank])
        return true;
    const uint32_t other = earlier.block - b->grid->first_block;
    return (b->known && earlier.phase < b->known[other]) ||
           (b->acquired && w->acquired >> lane & 1 && earlier.phase < b->acquired[other]);
}

static _Noreturn void race(const warp *w, const instruction *in, unsigned lane, const allocation *a,
                           size_t at, stamp other, const char *did) {
    fault(w, in, lane,
          "race on byte %zu of a global array of %zu: block %u %s it after %u barriers, and "
          "nothing orders the two",
          at, a->bytes, other.block - w->block->grid->first_block, did, (unsigned)other.phase);
}

bool check_global(warp *w, const instruction *in, unsigned lane, allocation *a, size_t at,
                  size_t bytes) {
    const grid *g = w->block->grid;
    const stamp now = {w->block->number, w->block->phase, w->first_thread + lane};
    bool set = true;
    for (cell *c = a->cells + (at >> a->shift), *end = c + (bytes >> a->shift); c < end; c++) {
        if (!w->may_touch && (in->op != OP_LOAD || c->write.block >= g->first_unsettled))
            fault(w, in, lane, "an early launch touches data before griddepcontrol.wait");
        if (in->flags & READ_ONLY && c->write.block >= g->first_block)
            fault(w, in, lane, "ld.global.nc reads what this launch has written");
        set &= c->write.block != NOBODY;
        if (in->flags & STRONG) {
            if (in->op != OP_LOAD)
                c->write = (stamp){.block = HOST};
            continue;
        }
        if (!precedes(c->write, w, lane))
            race(w, in, lane, a, at, c->write, "wrote");
        const bool after_read = precedes(c->read, w, lane);
        if (in->op == OP_LOAD && after_read)
            c->read = now;
        else if (in->op == OP_LOAD)
            c->read.thread = SEVERAL;
        else if (!after_read)
            race(w, in, lane, a, at, c->read, "read");
        else if (in->op == OP_DISCARD)
            *c = (cell){.read = now}; /* a later write must still come after it */
        else
            c->write = now;
    }
    return set || a->mapped;
}

/* ---- Shared memory --------------------------------------------------------------------------- */

enum { THREAD_BITS = 11, WHO_BITS = 14 };

static inline unsigned rank_of(uint32_t access) { return (access >> THREAD_BITS) % MAX_CLUSTER; }

static inline bool unordered(uint32_t earlier, uint32_t now, const block *b) {
    return earlier >> WHO_BITS > b->over[rank_of(earlier)] && (earlier ^ now) % (1u << WHO_BITS);
}

static _Noreturn void shared_race(const warp *w, const instruction *in, unsigned lane,
                                  const block *owner, size_t at, uint32_t other, const char *did) {
    char who[32] = "more than one thread";
    if ((other & SEVERAL) != SEVERAL)
        snprintf(who, sizeof who, "thread %u", other & SEVERAL);
    fault(w, in, lane,
          "race on byte %zu of the shared memory of block %u: %s of block %u %s it after %u "
          "barriers, and nothing orders the two",
          at, owner->index, who, owner->index - owner->rank + rank_of(other), did,
          (other >> WHO_BITS) - 1);
}

int check_shared(warp *w, const instruction *in, unsigned lane, const block *owner, size_t at,
                 size_t bytes, int origin) {
    const block *b = w->block;
    const int shift = b->grid->shared_shift;
    const uint32_t now =
        (b->phase + 1) << WHO_BITS | b->rank << THREAD_BITS | (w->first_thread + lane);
    for (shared_cell *c = owner->cells + (at >> shift), *end = c + (bytes >> shift); c < end; c++) {
        if (unordered(c->write, now, b))
            shared_race(w, in, lane, owner, at, c->write, "wrote");
        if (in->op == OP_LOAD) {
            uint32_t *read = &c->read[owner != b];
            *read = unordered(*read, now, b) ? now | SEVERAL : now;
            origin = !c->write ? in->line : c->origin ? c->origin : origin;
            continue;
        }
        for (int i = 0; i < 2; i++)
            if (unordered(c->read[i], now, b))
                shared_race(w, in, lane, owner, at, c->read[i], "read");
        c->write = now;
        c->origin = origin;
    }
    return origin;
}
