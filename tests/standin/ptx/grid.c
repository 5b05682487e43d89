/* Runs a grid as unkindly as a GPU may: clusters start in shuffled order, only a few are resident
 * at once, and their blocks take turns at random. */
#include "machine.h"
#include "os/os.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RESIDENT = 3, MAX_IDLE_TURNS = 20000 };

static uint32_t next_block = FIRST_BLOCK, first_unsettled = FIRST_BLOCK;

void settle_launches(void) { first_unsettled = next_block; }

static unsigned setting(const char *name, unsigned usual) {
    const char *text = getenv(name);
    return text && *text ? (unsigned)strtoul(text, NULL, 10) : usual;
}

static unsigned random_below(unsigned bound) {
    static uint64_t state;
    if (!state)
        state = setting("STANDIN_SEED", 0) + UINT64_C(1);
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)((state >> 32) * bound >> 32);
}

static size_t cell_bytes(const grid *g) {
    return ((g->shared_bytes >> g->shared_shift) + 1) * sizeof(shared_cell);
}

static void make_block(grid *g, cluster *c, unsigned rank) {
    block *b = &c->blocks[rank];
    *b = (block){.grid = g,
                 .cluster = c,
                 .rank = rank,
                 .warps = calloc(g->warp_count, sizeof *b->warps),
                 .shared = calloc(g->shared_bytes + 1, 1),
                 .cells = malloc(cell_bytes(g))};
    for (warp *w = b->warps; w < b->warps + g->warp_count; w++) {
        const size_t bytes = (size_t)g->kernel->slot_count * sizeof *w->values;
        w->block = b;
        w->values = memset(wb_allocate_aligned(1, bytes, 64), 0, bytes);
        w->validity = malloc((size_t)g->kernel->register_count * sizeof *w->validity);
        w->local = calloc((size_t)g->kernel->local_bytes / 4 + 1, sizeof *w->local);
        w->first_thread = (unsigned)(w - b->warps) * WARP;
    }
}

static void free_block(block *b) {
    for (unsigned i = 0; i < b->grid->warp_count; i++) {
        wb_free_aligned(b->warps[i].values);
        free(b->warps[i].validity);
        free(b->warps[i].local);
    }
    forget_block(b);
    free(b->warps);
    free(b->shared);
    free(b->cells);
}

static void start_warp(warp *w) {
    const grid *g = w->block->grid;
    const unsigned threads = g->launch->threads - w->first_thread;
    w->runnable = threads < WARP ? (1u << threads) - 1 : ~0u;
    w->waiting = w->acquired = w->fenced = 0;
    w->may_touch = !g->launch->early;
    memset(w->pc, 0, sizeof w->pc);
    memset(w->validity, 0, (size_t)g->kernel->register_count * sizeof *w->validity);
    for (int word = 0; word < g->kernel->local_bytes / 4; word++)
        w->local[word].validity = (validity){0};
    for (int reg = 0; reg < FIRST_DECLARED; reg++)
        w->validity[reg].set = ~0u;
    /* PTX does not say that ranks rise with %ctaid, so here they fall. */
    const unsigned size = g->launch->cluster_size;
    const unsigned cluster_index = w->block->index / size, rank = w->block->index % size;
    for (unsigned lane = 0; lane < WARP; lane++) {
        w->values[THREAD_INDEX].u32[lane] = w->first_thread + lane;
        w->values[LANE_INDEX].u32[lane] = lane;
        w->values[THREAD_COUNT].u32[lane] = g->launch->threads;
        w->values[BLOCK_INDEX].u32[lane] = (cluster_index + 1) * size - 1 - rank;
        w->values[BLOCK_COUNT].u32[lane] = g->launch->blocks;
        w->values[CLUSTER_INDEX].u32[lane] = cluster_index;
        w->values[BLOCK_RANK].u32[lane] = rank;
    }
}

static void start_block(block *b, unsigned index) {
    forget_block(b);
    b->index = index;
    b->number = b->grid->first_block + index;
    b->phase = b->arrivals = b->waits = 0;
    memset(b->over, 0, sizeof b->over);
    memset(b->visited, 0, sizeof b->visited);
    b->barrier = -1;
    memset(b->cells, 0, cell_bytes(b->grid));
    for (unsigned i = 0; i < b->grid->warp_count; i++)
        start_warp(&b->warps[i]);
}

static void start_cluster(const grid *g, cluster *c, unsigned index) {
    c->running = g->launch->cluster_size;
    memset(c->released, 0, sizeof c->released);
    for (unsigned rank = 0; rank < c->running; rank++)
        start_block(&c->blocks[rank], index * c->running + rank);
}

/* Runs each warp once, and opens the barrier if all have reached it. Returns false at the end. */
static bool take_turn(block *b) {
    grid *g = b->grid;
    const unsigned first = random_below(g->warp_count);
    const warp *spinning = NULL;
    for (unsigned i = 0; i < g->warp_count; i++) {
        warp *w = &b->warps[(first + i) % g->warp_count];
        run_warp(w);
        spinning = w->runnable ? w : spinning;
    }
    if (spinning) {
        unsigned lane = (unsigned)__builtin_ctz(spinning->runnable);
        if (++g->idle_turns > MAX_IDLE_TURNS)
            fault(spinning, &g->kernel->code[spinning->pc[lane]], lane,
                  "deadlock: every resident block is waiting for one that has not started");
        return true;
    }
    if (b->barrier < 0) {
        g->idle_turns = 0;
        return false;
    }
    const instruction *barrier = &g->kernel->code[b->barrier];
    if (barrier->op == OP_BARRIER)
        pass_barrier(b);
    else if (!pass_cluster_barrier(b, barrier))
        return true;
    g->idle_turns = 0;
    b->barrier = -1;
    for (warp *w = b->warps; w < b->warps + g->warp_count; w++) {
        w->runnable = w->waiting;
        w->waiting = 0;
    }
    return true;
}

static void run_blocks(grid *g, cluster *resident, unsigned resident_count, unsigned *unstarted) {
    const unsigned size = g->launch->cluster_size;
    unsigned left = g->launch->blocks / size;
    for (unsigned i = 0; i < left; i++)
        unstarted[i] = i;
    for (unsigned unfinished = g->launch->blocks; unfinished > 0;) {
        const unsigned turn = random_below(resident_count * size);
        cluster *c = &resident[turn / size];
        if (c->running == 0 && left > 0) {
            unsigned *chosen = &unstarted[random_below(left)];
            start_cluster(g, c, *chosen);
            *chosen = unstarted[--left];
        }
        block *b = &c->blocks[turn % size];
        if (b->number != NOBODY && !take_turn(b)) {
            check_exit(b);
            b->number = NOBODY;
            c->running--;
            unfinished--;
        }
    }
}

static bool try_blocks(grid *g, cluster *resident, unsigned resident_count, unsigned *unstarted) {
    if (setjmp(g->faulted))
        return false;
    run_blocks(g, resident, resident_count, unstarted);
    return true;
}

bool run_launch(const launch *l, standin_counts *counts, char *message, size_t message_bytes) {
    const unsigned fixed = ((unsigned)l->kernel->fixed_shared_bytes + 15) / 16 * 16;
    grid g = {.launch = l,
              .kernel = l->kernel,
              .first_block = next_block,
              .first_unsettled = first_unsettled,
              .warp_count = (l->threads + WARP - 1) / WARP,
              .shared_bytes = fixed + l->shared_bytes,
              .shared_shift = l->kernel->narrow_shared ? 1 : 2,
              .counts = counts,
              .fault = message,
              .fault_bytes = message_bytes};
    next_block += l->blocks;
    unsigned resident_count = setting("STANDIN_RESIDENT", DEFAULT_RESIDENT);
    const unsigned size = l->cluster_size, clusters = l->blocks / size;
    if (resident_count == 0 || resident_count > clusters)
        resident_count = clusters;
    cluster *resident = calloc(resident_count, sizeof *resident);
    unsigned *unstarted = malloc(clusters * sizeof *unstarted);
    for (unsigned i = 0; i < resident_count * size; i++)
        make_block(&g, &resident[i / size], i % size);

    fenv_t host; /* a GPU neither traps nor raises the host's flags */
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    const bool ran = try_blocks(&g, resident, resident_count, unstarted);
    fesetenv(&host);

    for (unsigned i = 0; i < resident_count * size; i++)
        free_block(&resident[i / size].blocks[i % size]);
    forget_grid(&g);
    free(resident);
    free(unstarted);
    return ran;
}
