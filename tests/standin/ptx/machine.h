/* The state of a running grid. */
#ifndef STANDIN_MACHINE_H
#define STANDIN_MACHINE_H

#include "launch.h"

#include <setjmp.h>

typedef uint32_t mask; /* a bit for each lane */

/* NOLINTBEGIN(bugprone-macro-parentheses): `lane` is declared here */
#define FOR_LANES(lane, among)                                                                     \
    for (mask left_##lane = (among), lane;                                                         \
         left_##lane && (lane = (mask)__builtin_ctz(left_##lane), true);                           \
         left_##lane &= left_##lane - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Idle lanes may compute on unset values, as on a GPU. It is a fault once one reaches global
 * memory, an address or a guard. */
typedef struct validity {
    mask set;
    int origin; /* the line that first read what was unset, or 0 if nothing has yet */
} validity;

/* For each block of the grid, how many of its phases are known to be over. Null knows nothing. */
typedef uint32_t *knowledge;

/* One word of local memory, in each lane. */
typedef struct local_word {
    uint32_t u32[WARP];
    validity validity;
} local_word;

typedef struct warp {
    struct block *block;
    lanes *values;
    validity *validity;
    local_word *local;
    unsigned first_thread;
    int pc[WARP];
    mask runnable, waiting;
    mask acquired;  /* lanes that need no barrier to rely on the block's `acquired` */
    mask fenced;    /* lanes that have passed a fence since the last barrier */
    bool polled;    /* it has made a strong access in this turn */
    bool may_touch; /* the launch ahead of this one has ended */
    _Alignas(16) unsigned char slots[WARP][CALL_SLOTS * CALL_SLOT_BYTES];
} warp;

/* Each access is (phase + 1) << 14 | rank << 11 | thread, or 0. */
typedef struct shared_cell {
    uint32_t write, read[2]; /* by the block itself, and by the rest of its cluster */
    int origin;              /* not 0 if an unset value was written */
} shared_cell;

typedef struct block {
    struct grid *grid;
    struct cluster *cluster;
    unsigned index, rank;
    uint32_t number, phase; /* as in a stamp; number is NOBODY for a vacant block */
    int barrier;            /* the instruction at which threads are waiting, or -1 */
    warp *warps;
    unsigned char *shared;
    shared_cell *cells;
    knowledge known;    /* to every thread */
    knowledge acquired; /* to some threads, and to all after the next barrier */
    knowledge seen;     /* by relaxed reads, and acquired at the next fence */
    /* By rank in the cluster: how many of that block's phases every thread here knows to be over,
     * and how many it had begun when it last touched this block's shared memory. */
    uint32_t over[MAX_CLUSTER], visited[MAX_CLUSTER];
    unsigned arrivals, waits; /* at the cluster's barrier */
} block;

/* Blocks that are resident together. In a kernel that asks for no clusters, each has one block. */
typedef struct cluster {
    block blocks[MAX_CLUSTER];
    unsigned running;
    uint32_t released[2]
                     [MAX_CLUSTER]; /* as a block's `over`, by even and odd uses of the barrier */
} cluster;

typedef struct signal_word {
    struct signal_word *next;
    uint64_t address;
    knowledge released;
} signal_word;

typedef struct grid {
    const launch *launch;
    const kernel *kernel;
    uint32_t first_block, first_unsettled;
    unsigned warp_count, shared_bytes;
    int shared_shift;
    signal_word *signals;
    unsigned idle_turns; /* since anything changed that another thread could see */
    standin_counts *counts;
    char *fault;
    size_t fault_bytes;
    jmp_buf faulted;
} grid;

static inline lanes *value_of(const warp *w, operand o) {
    return (o.reg ? w->values : w->block->grid->kernel->constants) + o.slot;
}

/* Marks the `active` lanes of a register as written, of which those in `set` hold a value. */
static inline void note_written(warp *w, operand o, mask active, mask set, int origin) {
    validity *v = &w->validity[o.reg];
    v->set = (v->set & ~active) | (set & active);
    if (active & ~set)
        v->origin = origin;
}

static inline int origin_of(const warp *w, const instruction *in, operand o) {
    return w->validity[o.reg].origin ? w->validity[o.reg].origin : in->line;
}

/* Ends the launch. */
_Noreturn void fault(const warp *w, const instruction *in, unsigned lane, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Faults unless the `active` lanes of the operand, which is the instruction's `role`, are set. */
void require_set(const warp *w, const instruction *in, operand o, mask active, const char *role);

/* The same, and faults unless they agree. */
uint32_t uniform_value(const warp *w, const instruction *in, operand o, mask active,
                       const char *role);

/* Runs a warp until all its lanes wait at a barrier or have ended, or until it seems to spin. */
void run_warp(warp *w);

void access_memory(warp *w, const instruction *in, mask active);
void call_back(warp *w, const instruction *in, mask active);

/* The memory model. The two checks fault on a race. The first returns whether the bytes were set;
 * the second takes the origin of an unset value being stored, and returns that of one loaded. */
bool check_global(warp *w, const instruction *in, unsigned lane, allocation *a, size_t at,
                  size_t bytes);
int check_shared(warp *w, const instruction *in, unsigned lane, const block *owner, size_t at,
                 size_t bytes, int origin);
void synchronize(warp *w, const instruction *in, unsigned lane, uint64_t address);
void pass_fence(warp *w, mask active);
void pass_barrier(block *b);
void forget_block(block *b);
void forget_grid(grid *g);

/* Called once every thread of the block is at its arrive or wait. Returns whether they go on. */
bool pass_cluster_barrier(block *b, const instruction *in);
/* The block whose shared memory a mapped address names, which must be sure to be running. */
block *visit_block(warp *w, const instruction *in, unsigned lane, unsigned rank);
/* Faults if another block may still be using the shared memory of this one, which has ended. */
void check_exit(const block *b);

#endif
