/* A tile, stage by stage: deal the butterflies to threads, load, twiddle, transform and store. */
#include "base/arith.h"
#include "gpu/kernel/builder.h"

#include <stdlib.h>

#define MOST_IN_BATCH 24

/* One butterfly of one thread. */
typedef struct task {
    wb_site site;
    wb_value busy; /* false in the threads that the last round has nothing for */
    wb_index part; /* of each output, if the thread is one of a pair; else 0 */
    wb_complex x[WB_MAX_RADIX], twiddles[WB_MAX_RADIX];
} task;

typedef struct stage {
    wb_builder *b;
    const wb_stage *plan;
    const wb_digit *digit; /* null for a copy */
    bool first, last;
    bool spans_cluster; /* its butterflies reach across a cluster */
    bool paired;
    int count; /* of butterflies */
    int inputs, outputs;
    bool real_inputs, real_outputs;
} stage;

static stage stage_of(wb_builder *b, int number) {
    const wb_pass *pass = b->pass;
    const wb_tile *tile = &pass->tile;
    stage s = {b, &tile->stages[number], .first = number == 0,
               .last = number == tile->stage_count - 1,
               .count = wb_butterfly_count(pass, tile, number)};
    if (s.plan->digit == WB_COPY) {
        s.inputs = s.outputs = 1;
        s.real_inputs = s.real_outputs = pass->real && wb_in_time(pass, s.plan->port);
        return s;
    }
    s.digit = &tile->digits[s.plan->digit];
    s.spans_cluster = wb_spans_cluster(tile, s.plan->digit);
    s.paired = wb_is_paired(pass, tile, s.plan->digit);
    const bool half = pass->real && s.plan->digit == 0;
    s.real_inputs = half && s.plan->flow != WB_BACKWARD;
    s.real_outputs = half && s.plan->flow != WB_FORWARD;
    s.inputs = s.real_inputs ? s.digit->radix : s.digit->extent;
    s.outputs = s.real_outputs ? s.digit->radix : s.digit->extent;
    return s;
}

/* ---- Sites ----------------------------------------------------------------------------------- */

static wb_value is_present(wb_builder *b, const wb_site *site) {
    wb_ir *ir = b->ir;
    wb_value present = 0;
    for (int i = 0; i < b->pass->tile.digit_count; i++) {
        const wb_value remaining = b->block.remaining[b->pass->tile.digits[i].dim];
        if (remaining)
            present =
                wb_both(ir, present, wb_less(ir, wb_index_value(ir, site->digits[i]), remaining));
    }
    return present;
}

static void deal(const stage *s, int round, task *t) {
    wb_ir *ir = s->b->ir;
    const wb_pass *pass = s->b->pass;
    const wb_tile *tile = &pass->tile;
    wb_index rest = wb_index_of(wb_thread(ir), 0, tile->threads - 1);
    rest = wb_index_affine(rest, 1, (int64_t)round * tile->threads);
    t->busy = wb_index_below(ir, rest, s->count);
    rest = wb_index_at_most(ir, rest, s->count - 1);
    t->part = rest;
    rest = wb_index_divide(ir, &t->part, s->paired ? 2 : 1);
    if (s->spans_cluster)
        rest = wb_index_add(ir, rest, s->count, s->b->block.member);
    for (int i = 0; i < tile->digit_count; i++) {
        const int digit = tile->orders[s->plan->port][i];
        wb_index *at = &t->site.digits[digit];
        *at = rest;
        rest = wb_index_divide(ir, at,
                               wb_digit_range(pass, tile, (int)(s->plan - tile->stages), digit));
    }
    if (tile->cluster > 1) {
        wb_index *at = &t->site.digits[tile->cluster_digit];
        t->site.held = *at;
        *at = wb_index_add(ir, *at, wb_held_extent(tile, tile->cluster_digit), s->b->block.member);
    }
    t->site.present = is_present(s->b, &t->site);
    t->site.located = false;
    if (!s->digit && wb_copies_in_order(pass, s->plan->port))
        wb_follow_memory(s->b, &t->site, s->plan->port);
}

static const wb_site *element(const stage *s, task *t, int j) {
    if (s->digit)
        t->site.digits[s->plan->digit] = wb_index_constant(j);
    if (s->spans_cluster)
        t->site.held = wb_index_constant(j % wb_held_extent(&s->b->pass->tile, s->plan->digit));
    return &t->site;
}

/* ---- Shared memory --------------------------------------------------------------------------- */

static wb_node shared_access(const stage *s, wb_op op, const wb_site *site, bool real) {
    wb_builder *b = s->b;
    const wb_tile *tile = &b->pass->tile;
    wb_index byte = wb_index_constant(0);
    for (int i = 0; i < tile->digit_count; i++)
        byte =
            wb_index_add(b->ir, byte, (int64_t)tile->digits[i].stride * wb_complex_bytes(b->pass),
                         wb_spans_cluster(tile, i) ? site->held : site->digits[i]);
    wb_node node = {.op = op,
                    .type = b->real,
                    .space = s->spans_cluster ? WB_SPACE_CLUSTER : WB_SPACE_SHARED,
                    .pair = !real,
                    .arguments = {wb_index_excess(b->ir, byte)},
                    .integer = byte.least};
    if (s->spans_cluster) {
        const int64_t holder =
            site->digits[tile->cluster_digit].least / wb_held_extent(tile, tile->cluster_digit);
        node.arguments[4] = wb_integer(b->ir, WB_I32, holder);
    }
    return node;
}

static void load_inputs(const stage *s, task *t) {
    for (int j = 0; j < s->inputs; j++) {
        const wb_site *site = element(s, t, j);
        t->x[j] = s->first
                      ? (s->paired ? wb_load_for_pair : wb_load)(s->b, site)
                      : wb_emit_load(s->b->ir, shared_access(s, WB_OP_LOAD, site, s->real_inputs));
    }
}

static void narrow_to_part(const stage *s, const task *t, wb_node *access) {
    const wb_index byte = wb_index_affine(t->part, wb_complex_bytes(s->b->pass) / 2, 0);
    access->arguments[0] = wb_add(s->b->ir, access->arguments[0], wb_index_value(s->b->ir, byte));
    access->pair = false;
}

static void drain(const stage *s, task *t) {
    for (int j = 0; j < s->outputs; j++) {
        if (s->last) {
            wb_store(s->b, element(s, t, j), t->x[j]);
            continue;
        }
        wb_node node = shared_access(s, WB_OP_STORE, element(s, t, j), s->real_outputs);
        if (s->paired)
            narrow_to_part(s, t, &node);
        node.arguments[2] = t->x[j].re;
        node.arguments[3] = node.pair ? t->x[j].im : 0;
        wb_emit(s->b->ir, node);
    }
}

/* ---- Butterflies ----------------------------------------------------------------------------- */

static bool has_twiddles(const stage *s) {
    return s->digit && wb_done_before(s->b->pass, s->digit) > 1;
}

/* The frequency that is spelt so far has a part from earlier passes and a part from this tile. A
 * table for each keeps both in L1, where one for their sum would be as large as the data. */
static void load_twiddles(const stage *s, task *t) {
    wb_builder *b = s->b;
    const wb_pass *pass = b->pass;
    const wb_digit *digit = s->digit;
    const int64_t done = digit->dim == 0 ? pass->done : 1;
    wb_index outer = wb_index_constant(0), inner = outer;
    for (int dim = pass->rank; done > 1 && dim < pass->dim_count; dim++)
        if (pass->dims[dim].done)
            outer =
                wb_index_add(b->ir, outer, pass->dims[dim].done, wb_coordinate(b, &t->site, dim));
    for (int i = 0; i < s->plan->digit; i++)
        if (pass->tile.digits[i].dim == digit->dim)
            inner = wb_index_add(b->ir, inner, pass->tile.digits[i].frequency, t->site.digits[i]);

    const int split = wb_twiddle_split(pass, digit);
    const wb_table near = {.radix = digit->radix,
                           .split = split,
                           .count = digit->frequency,
                           .n = (int64_t)digit->frequency * digit->radix,
                           .step = 1};
    wb_table far = near;
    far.count = done;
    far.n *= done;
    for (int row = 0; row < wb_twiddle_rows(digit->radix, split); row++) {
        wb_complex w = {wb_real(b->ir, b->real, 1), wb_real(b->ir, b->real, 0)};
        if (outer.most > 0)
            w = wb_look_up_root(b, far, row, outer);
        if (inner.most > 0)
            w = wb_complex_mul(b->ir, w, wb_look_up(b, near, row, inner));
        t->twiddles[wb_twiddle_power(row, split)] = w;
    }
}

static void twiddle(const stage *s, task *t) {
    if (!has_twiddles(s))
        return;
    wb_ir *ir = s->b->ir;
    const int split = wb_twiddle_split(s->b->pass, s->digit);
    for (int j = 1; j < s->digit->radix; j++) {
        const int low = j % split, high = j - low;
        const wb_complex w =
            low && high ? wb_complex_mul(ir, t->twiddles[low], t->twiddles[high]) : t->twiddles[j];
        t->x[j] = wb_complex_mul(ir, t->x[j], w);
    }
}

static void conjugate(wb_complex *x, int count) {
    for (int j = 0; j < count; j++)
        x[j] = wb_conjugate(x[j]);
}

static void transform(const stage *s, task *t) {
    wb_ir *ir = s->b->ir;
    const int radix = s->digit->radix;
    if (s->plan->flow != WB_BACKWARD) {
        twiddle(s, t);
        (s->real_inputs ? wb_dft_of_real : wb_dft)(ir, t->x, radix);
    }
    for (int k = 0; s->plan->flow == WB_ROUND && k < s->digit->extent; k++)
        t->x[k] = wb_turn(s->b, element(s, t, k), t->x[k]);
    if (s->plan->flow == WB_ROUND) {
        s->b->returning = true;
        if (has_twiddles(s))
            load_twiddles(s, t);
    }
    if (s->plan->flow != WB_FORWARD) {
        conjugate(t->x, s->digit->extent);
        (s->real_outputs ? wb_dft_to_real : wb_dft)(ir, t->x, radix);
        twiddle(s, t);
        conjugate(t->x, radix);
    }
}

/* ---- Stages ---------------------------------------------------------------------------------- */

/* One thread waits while the first loads are under way. A barrier tells the others. */
static void await_slot(const stage *s) {
    const wb_block *block = &s->b->block;
    wb_emit(s->b->ir,
            (wb_node){.op = WB_OP_AWAIT,
                      .arguments = {block->slot_free, block->slot_waiter, block->slot_readers}});
    if (s->last)
        wb_barrier(s->b->ir);
}

static void arrive(wb_ir *ir, bool publish) {
    wb_emit(ir, (wb_node){.op = WB_OP_ARRIVE, .integer = publish});
}

static void depart(wb_ir *ir) { wb_emit(ir, (wb_node){.op = WB_OP_DEPART}); }

static void await_stage_before(const stage *s) {
    wb_ir *ir = s->b->ir;
    const wb_block *block = &s->b->block;
    const wb_tile *tile = &s->b->pass->tile;
    if (s->spans_cluster || wb_spans_cluster(tile, s->plan[-1].digit)) {
        arrive(ir, true);
        depart(ir);
    } else {
        wb_barrier(ir);
    }
    if (s->plan == &tile->stages[1] && block->slot_read)
        wb_emit(ir, (wb_node){.op = WB_OP_SIGNAL,
                              .arguments = {block->slot_read, block->slot_signaller}});
}

/* ---- Batches of rounds ----------------------------------------------------------------------- */

/* In a round each thread has one butterfly. A batch of rounds has all its loads ahead of any
 * arithmetic, so that their latencies overlap. */
typedef struct batch {
    const stage *stage;
    task *tasks, *end;
    bool opens, closes; /* it is the stage's first, or its last */
} batch;

/* The first twiddles of a later stage are loaded while its barrier is awaited. */
static bool has_early_twiddles(const batch *c, const task *t) {
    return c->opens && t == c->tasks && !c->stage->first && has_twiddles(c->stage);
}

/* A round that only some threads take loads from its own block's shared memory inside its branch.
 */
static bool loads_late(const stage *s, const task *t) {
    return t->busy && !s->first && !s->spans_cluster && !s->paired;
}

static void fetch(const batch *c) {
    const stage *s = c->stage;
    s->b->returning = s->plan->flow == WB_BACKWARD;
    if (has_early_twiddles(c, c->tasks))
        load_twiddles(s, c->tasks);
    if (c->opens && !s->first)
        await_stage_before(s);
    for (task *t = c->tasks; t < c->end; t++) {
        const wb_value present = t->site.present;
        t->site.present = wb_both(s->b->ir, present, t->busy);
        if (!loads_late(s, t))
            load_inputs(s, t);
        t->site.present = present;
    }
}

/* Between the loads and the stores: waits until these may be made, and says that those have been.
 */
static void synchronize(const batch *c) {
    const stage *s = c->stage;
    if (c->opens && s->first && s->b->block.slot_free)
        await_slot(s);
    if (c->opens && s->first && s->spans_cluster)
        depart(s->b->ir);
    if (c->closes && s->last && s->spans_cluster)
        arrive(s->b->ir, true);
}

static void compute(const batch *c, task *t) {
    const stage *s = c->stage;
    s->b->returning = s->plan->flow == WB_BACKWARD;
    if (s->paired) {
        wb_finish_part(s->b->ir, t->x, s->digit->radix, s->plan->flow);
        return;
    }
    if (loads_late(s, t))
        load_inputs(s, t);
    if (has_twiddles(s) && !has_early_twiddles(c, t))
        load_twiddles(s, t);
    if (s->digit)
        transform(s, t);
}

/* Each thread of a pair overwrites what the other reads. They wait for each other when they hold
 * least, which is after the inputs have been reduced. */
static void begin_pairs(const batch *c) {
    const stage *s = c->stage;
    for (task *t = c->tasks; t < c->end; t++) {
        if (has_twiddles(s) && !has_early_twiddles(c, t))
            load_twiddles(s, t);
        twiddle(s, t);
        wb_begin_part(s->b->ir, t->x, s->digit->radix, t->part);
    }
    if (!s->first)
        wb_barrier(s->b->ir);
}

static void run_batch(const batch *c) {
    wb_ir *ir = c->stage->b->ir;
    fetch(c);
    if (c->stage->paired)
        begin_pairs(c);
    if (c->closes && c->stage->first && c->stage->b->pass->tile.prefetches)
        wb_emit(ir, c->stage->b->block.prefetch);
    synchronize(c);
    for (task *t = c->tasks; t < c->end; t++) {
        const wb_value opened = t->busy ? wb_if(ir, t->busy) : 0;
        compute(c, t);
        drain(c->stage, t);
        if (opened)
            wb_end(ir, opened);
    }
}

static void run_stage(const stage *s, task *tasks) {
    const wb_tile *tile = &s->b->pass->tile;
    const int rounds = (int)wb_ceil_div(s->count, tile->threads);
    const int held = s->real_inputs ? 2 * tile->held : tile->held;
    const int most = (int)wb_min(wb_max(1, (held + s->inputs / 2) / s->inputs), MOST_IN_BATCH);
    const int size = (int)wb_ceil_div(rounds, wb_ceil_div(rounds, most));
    /* A block's shared memory may be touched only after it has started and before it ends. */
    if (s->spans_cluster && s->first)
        arrive(s->b->ir, false);
    for (int round = 0; round < rounds; round += size) {
        const int count = (int)wb_min(size, rounds - round);
        for (int i = 0; i < count; i++)
            deal(s, round + i, &tasks[i]);
        run_batch(&(batch){s, tasks, tasks + count, round == 0, round + count == rounds});
    }
    if (s->spans_cluster && s->last)
        depart(s->b->ir);
}

void wb_build_tile(wb_builder *b) {
    const wb_tile *tile = &b->pass->tile;
    task *tasks = wb_allocate(MOST_IN_BATCH, sizeof *tasks);
    b->ir->failed = b->ir->failed || !tasks;
    for (int number = 0; number < tile->stage_count && !b->ir->failed; number++) {
        const stage s = stage_of(b, number);
        run_stage(&s, tasks);
    }
    free(tasks);
}
