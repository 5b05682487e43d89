/* A cluster's barrier, and the rule that a block's shared memory is there only while it runs.
 *
 * The threads of a block take an arrive or a wait together, but that orders nothing among them. An
 * arrive ends a phase and, unless it is relaxed, releases it; the wait acquires what was released.
 */
#include "machine.h"

static void merge(uint32_t *to, const uint32_t *from) {
    for (int rank = 0; rank < MAX_CLUSTER; rank++)
        to[rank] = to[rank] > from[rank] ? to[rank] : from[rank];
}

static void arrive(block *b, const instruction *in) {
    if (b->arrivals > b->waits)
        fault(b->warps, in, 0, "a block arrives twice at its cluster's barrier, with no wait");
    uint32_t *released = b->cluster->released[b->arrivals++ % 2];
    b->phase++;
    if (in->flags & RELEASE) {
        merge(released, b->over);
        released[b->rank] = b->phase;
    }
}

static bool try_wait(block *b, const instruction *in) {
    if (b->arrivals == b->waits)
        fault(b->warps, in, 0, "deadlock: a block waits for its cluster before it has arrived");
    const block *peers = b->cluster->blocks;
    for (unsigned rank = 0; rank < b->grid->launch->cluster_size; rank++)
        if (peers[rank].number != NOBODY && peers[rank].arrivals < b->arrivals)
            return false;
    merge(b->over, b->cluster->released[b->waits++ % 2]);
    return true;
}

bool pass_cluster_barrier(block *b, const instruction *in) {
    if (in->op == OP_CLUSTER_WAIT)
        return try_wait(b, in);
    arrive(b, in);
    return true;
}

block *visit_block(warp *w, const instruction *in, unsigned lane, unsigned rank) {
    block *b = w->block;
    if (rank >= b->grid->launch->cluster_size)
        fault(w, in, lane, "rank %u is outside a cluster of %u", rank,
              b->grid->launch->cluster_size);
    if (rank == b->rank)
        return b;
    block *owner = &b->cluster->blocks[rank];
    if (b->waits == 0)
        fault(w, in, lane, "the block of rank %u may not have started", rank);
    if (owner->number == NOBODY)
        fault(w, in, lane, "the block of rank %u may have exited", rank);
    owner->visited[b->rank] = b->phase + 1;
    return owner;
}

void check_exit(const block *b) {
    const kernel *k = b->grid->kernel;
    for (unsigned rank = 0; rank < b->grid->launch->cluster_size; rank++)
        if (b->visited[rank] > b->over[rank])
            fault(b->warps, &k->code[k->length - 1], 0,
                  "this block may have exited when rank %u touched its shared memory after %u "
                  "barriers",
                  rank, b->visited[rank] - 1);
}
