/* There is a pass for each axis, from the last to the first. C2R goes the other way, and a filter
 * goes there and back, turning within the pass over axis 0.
 *
 * Small transforms are taken from the batch a slab at a time. A large one of rank 3 or more takes
 * slabs of axis 0 through the passes over its other axes. */
#include "cpu/block.h"

#include <inttypes.h>

#define SLAB_BYTES (2 * WB_L1_BYTES)
#define LARGE_BYTES (WB_L2_BYTES / 2)
#define MOST_LANES 8

/* What the passes of one problem have in common. */
typedef struct scheme {
    wb_cpu_builder *builder;
    const wb_request *request;
    const wb_problem *problem;
    int passes;
    wb_cpu_array middle;
    int middle_bytes;                    /* of an element */
    wb_cpu_loop axes[WINGBEAT_MAX_RANK]; /* n is the length between passes */
    int64_t points;                      /* of one transform, between passes */
    int64_t bytes;                       /* of the whole batch, likewise */
} scheme;

static int axis_of(const scheme *s, int pass) {
    const int last = s->problem->rank - 1;
    return s->problem->kind == WINGBEAT_C2R ? pass : (int)wb_abs(last - pass);
}

/* Which of its windows an axis has when a pass begins: the input's, none, or the output's. */
typedef struct window {
    int64_t first, count;
} window;

static window window_of(const scheme *s, int axis, int pass) {
    const wb_axis *a = &s->problem->axes[axis];
    int before = 0, in_all = 0;
    for (int i = 0; i < s->passes; i++) {
        in_all += axis_of(s, i) == axis;
        before += axis_of(s, i) == axis && i < pass;
    }
    if (before == 0)
        return (window){a->in_first, a->in_count};
    return before == in_all ? (window){a->out_first, a->out_count} : (window){0, s->axes[axis].n};
}

static wb_cpu_array choose_middle(const wb_problem *p) {
    const int last = p->rank - 1;
    bool crops = false, pads = false;
    for (int i = 0; i < p->rank; i++) {
        crops |= p->axes[i].out_count < wb_output_length(p, i);
        pads |= p->axes[i].in_count < wb_input_length(p, i);
    }
    if (p->input.precision != p->precision || p->kind == WINGBEAT_FILTER_REAL ||
        (p->in_place && !wb_lines_up(p, 1U << last)))
        return WB_ARRAY_MIDDLE;
    if (p->kind == WINGBEAT_C2R)
        return p->input_is_scratch && !pads ? WB_ARRAY_INPUT : WB_ARRAY_MIDDLE;
    return crops || p->store_callback ? WB_ARRAY_MIDDLE : WB_ARRAY_OUTPUT;
}

static wb_cpu_loop loop_of(const wb_axis *axis) {
    return (wb_cpu_loop){.n = axis->n, .strides = {axis->in, axis->out, 0, axis->spectrum}};
}

/* Lays out the middle array with `inner` elements inside the last axis, and returns its size. Long
 * rows are padded to an odd number of cache lines, so that columns spread over the cache's sets. */
static int64_t lay_out_middle(scheme *s, int64_t inner) {
    const int64_t line = WB_CACHE_LINE / s->middle_bytes;
    for (int i = s->problem->rank - 1; i >= 0; i--) {
        s->axes[i].strides[WB_ARRAY_MIDDLE] = inner;
        inner *= s->axes[i].n;
        if (inner >= 8 * line)
            inner = (wb_ceil_div(inner, line) | 1) * line;
    }
    return inner;
}

/* ---- Passes ---------------------------------------------------------------------------------- */

static wb_transform transform_of(const scheme *s, int pass) {
    const wb_problem *p = s->problem;
    const int axis = axis_of(s, pass);
    wb_transform t = {p->kind, p->axes[axis].n, WB_AS_CALLED, p->axes[axis].r2r};
    const bool real = wb_has_real_axis(p->kind) && axis == p->rank - 1;
    if (p->kind == WINGBEAT_R2R || p->kind == WINGBEAT_C2C || p->rank == 1)
        return t;
    t.sense = p->kind == WINGBEAT_C2R || pass >= p->rank ? WB_ALWAYS_INVERSE : WB_ALWAYS_FORWARD;
    if (real)
        t.kind = t.sense == WB_ALWAYS_INVERSE ? WINGBEAT_C2R : WINGBEAT_R2C;
    else
        t.kind = wb_is_filter(p->kind) && axis == 0 ? WINGBEAT_FILTER : WINGBEAT_C2C;
    return t;
}

/* The array as it stands before pass `moment`, seen along the axis of pass `pass`. */
static wb_side side_of(const scheme *s, int pass, int moment) {
    const wb_problem *p = s->problem;
    const wb_transform t = transform_of(s, pass);
    const int axis = axis_of(s, pass);
    const bool first = moment == 0, last = moment == s->passes, loading = moment == pass;
    const wb_cpu_array array = first ? WB_ARRAY_INPUT : last ? WB_ARRAY_OUTPUT : s->middle;
    const wingbeat_callback *callback = first ? s->request->load : last ? s->request->store : NULL;
    const bool halved = t.kind == (loading ? WINGBEAT_C2R : WINGBEAT_R2C);
    wb_side side = {
        .array = array,
        .precision = array == WB_ARRAY_MIDDLE ? p->precision : p->input.precision,
        .real = !(loading ? wb_input_is_complex(t.kind) : wb_output_is_complex(t.kind)),
        .split =
            array == WB_ARRAY_INPUT ? p->split_input : array == WB_ARRAY_OUTPUT && p->split_output,
        .callback = callback ? callback->function : NULL,
        .info = callback ? callback->info : NULL,
        .length = halved ? t.n / 2 + 1 : t.n,
        .first = window_of(s, axis, moment).first,
        .count = window_of(s, axis, moment).count,
        .stride = s->axes[axis].strides[array],
    };
    side.element_bytes = wb_real_bytes(side.precision) * (side.real || side.split ? 1 : 2);
    /* Between passes a point lies at its own index, where the caller's windows start at 0. */
    for (int i = 0; i < p->rank && !first && !last; i++)
        side.offset += window_of(s, i, moment).first * s->axes[i].strides[array];
    return side;
}

static wb_side spectrum_side(const scheme *s) {
    return (wb_side){
        .array = WB_ARRAY_SPECTRUM,
        .precision = s->problem->precision,
        .element_bytes = 2 * wb_real_bytes(s->problem->precision),
        .length = s->axes[0].n,
        .count = s->axes[0].n,
        .stride = s->axes[0].strides[WB_ARRAY_SPECTRUM],
    };
}

/* A pass over the axes from `outermost` on, and over a slab of the block's sliced loop. */
static wb_cpu_pass *start_pass(const scheme *s, const wb_cpu_block *block, int index,
                               int outermost) {
    wb_cpu_pass *pass = wb_plan_bytes(s->builder, sizeof *pass);
    if (!pass)
        return NULL;
    const wb_problem *p = s->problem;
    pass->transform = transform_of(s, index);
    pass->sides[WB_LOAD] = side_of(s, index, index);
    pass->sides[WB_STORE] = side_of(s, index, index + 1);
    if (wb_is_filter(pass->transform.kind))
        pass->sides[WB_LOAD_SPECTRUM] = spectrum_side(s);
    pass->in_place = p->in_place || pass->sides[WB_LOAD].array == pass->sides[WB_STORE].array;
    pass->scales = index == s->passes - 1;
    pass->footprint = s->middle_bytes * block->slabs.size;
    for (int i = outermost; i < p->rank; i++) {
        pass->footprint *= s->axes[i].n;
        if (i != axis_of(s, index)) {
            pass->loops[pass->loop_count] = s->axes[i];
            pass->loops[pass->loop_count++].n = window_of(s, i, index).count;
        }
    }
    /* A side is fresh unless an earlier pass has met it on this slab. */
    const wb_cpu_array from = pass->sides[WB_LOAD].array, to = pass->sides[WB_STORE].array;
    const bool fresh[2] = {block->count == 0,
                           from != to && (to != WB_ARRAY_MIDDLE || outermost > 0)};
    for (int i = WB_LOAD; i <= WB_STORE; i++)
        pass->sides[i].distance =
            wb_distance_of(fresh[i] || p->rank == 1 ? s->bytes : pass->footprint);
    wb_cpu_loop *slab = &pass->loops[pass->loop_count++];
    *slab = block->sliced;
    slab->n = block->slabs.size;
    slab->is_slab = block->slabs.count > 1;
    pass->shortest_slab = block->slabs.least;
    return pass;
}

/* ---- Blocks ---------------------------------------------------------------------------------- */

static void add_part(wb_cpu_block *block, wb_part part) {
    if (!part.pass && !part.block)
        return;
    const int64_t scratch = wb_total_scratch(part.pass ? part.pass->sharing : part.block->sharing);
    block->sharing.scratch = wb_max(block->sharing.scratch, block->middle_bytes + scratch);
    block->parts[block->count++] = part;
}

static void add_pass(const scheme *s, wb_cpu_block *block, wb_cpu_pass *pass, int threads) {
    if (!pass)
        return;
    /* Threads that share the passes over several axes hand each other the array between them. */
    const int sharers =
        s->passes > 1 ? wb_threads_for(threads, pass->footprint / s->middle_bytes, threads) : 1;
    for (int i = WB_LOAD; i <= (block->count == 0 ? WB_STORE : WB_LOAD); i++)
        if (pass->sides[i].array == s->middle)
            pass->sides[i].distance = wb_distance_if_shared(pass->sides[i].distance, sharers);
    const wb_side *load = &pass->sides[WB_LOAD];
    pass->claims_source =
        load->array == s->middle && !pass->in_place && wb_should_claim(load->distance, sharers);
    wb_pass_plan(s->builder, pass, threads);
    add_part(block, (wb_part){.pass = pass});
}

/* Cuts a loop whose steps take `bytes` each into slabs of at least `fewest`. A slab of many steps
 * may supply a pass with lanes, so none is left with less than a vector. */
static void slice(wb_cpu_block *block, wb_cpu_loop loop, int64_t bytes, int64_t fewest) {
    const int64_t size = wb_max(SLAB_BYTES / bytes, fewest), unit = (int64_t)2 * MOST_LANES;
    const bool many = size >= unit;
    block->sliced = loop;
    block->slabs =
        wb_cut(loop.n, wb_min(many ? size / unit * unit : size, loop.n), many ? MOST_LANES : 1);
    block->items = block->slabs.count;
    for (int i = 0; i < block->loop_count; i++)
        block->items *= block->loops[i].n;
}

/* Threads take whole slabs if there are enough to go round. Returns those left for the parts. */
static int share(wb_cpu_block *block, int threads, int64_t slab_points) {
    const bool enough =
        block->items >= (int64_t)4 * threads && block->middle_bytes <= 4 * WB_L2_BYTES;
    const bool small = wb_threads_for(threads, slab_points, threads) == 1;
    block->sharing.threads =
        enough || small ? wb_threads_for(threads, slab_points * block->items, block->items) : 1;
    return block->sharing.threads > 1 ? 1 : threads;
}

/* Passes `begin` to `end` - 1, none of them over axis 0, on slabs of that axis. */
static wb_cpu_block *plan_planes(const scheme *s, int begin, int end, int threads) {
    wb_cpu_block *block = wb_plan_bytes(s->builder, sizeof *block);
    if (!block)
        return NULL;
    wb_cpu_loop planes = s->axes[0];
    const int64_t points = s->points / planes.n;
    planes.n = window_of(s, 0, begin).count;
    slice(block, planes, points * s->middle_bytes, 1);
    threads = share(block, threads, points * block->slabs.size);
    for (int i = begin; i < end; i++)
        add_pass(s, block, start_pass(s, block, i, 1), threads);
    return block;
}

static void plan_rank_1(const scheme *s, wb_cpu_block *block) {
    slice(block, (wb_cpu_loop){.n = 1}, 1, 1);
    block->sharing.threads = 1;
    wb_cpu_pass *pass = start_pass(s, block, 0, 0);
    for (int i = 0; pass && i < s->problem->loop_rank; i++) {
        pass->loops[pass->loop_count++] = loop_of(&s->problem->loops[i]);
        pass->footprint *= s->problem->loops[i].n;
    }
    add_pass(s, block, pass, s->request->threads);
}

static void slice_batch(scheme *s, wb_cpu_block *block) {
    const wb_problem *p = s->problem;
    for (; block->loop_count < p->loop_rank - 1; block->loop_count++)
        block->loops[block->loop_count] = loop_of(&p->loops[block->loop_count]);
    const wb_cpu_loop batch =
        p->loop_rank ? loop_of(&p->loops[p->loop_rank - 1]) : (wb_cpu_loop){.n = 1};
    const bool interleaved =
        batch.n > 1 && wb_abs(batch.strides[WB_ARRAY_OUTPUT]) < wb_abs(p->axes[p->rank - 1].out);
    slice(block, batch, s->points * s->middle_bytes, interleaved ? 2 * MOST_LANES : 1);
    if (s->middle != WB_ARRAY_MIDDLE)
        return;
    const int64_t size = lay_out_middle(s, interleaved ? block->slabs.size : 1);
    block->sliced.strides[WB_ARRAY_MIDDLE] = interleaved ? 1 : size;
    block->middle_bytes =
        wb_round_up(size * (interleaved ? 1 : block->slabs.size) * s->middle_bytes, WB_CACHE_LINE);
}

static void plan_passes(scheme *s, wb_cpu_block *block) {
    slice_batch(s, block);
    const int threads = share(block, s->request->threads, s->points * block->slabs.size);
    const bool large = block->slabs.size == 1 && s->points * s->middle_bytes > LARGE_BYTES;
    for (int begin = 0, end; begin < s->passes; begin = end) {
        end = begin + 1;
        while (large && axis_of(s, begin) > 0 && end < s->passes && axis_of(s, end) > 0)
            end++;
        if (end - begin > 1)
            add_part(block, (wb_part){.block = plan_planes(s, begin, end, threads)});
        else
            add_pass(s, block, start_pass(s, block, begin, 0), threads);
    }
}

wb_cpu_block *wb_block_plan(wb_cpu_builder *builder, const wb_request *request,
                            const wb_problem *problem) {
    scheme s = {
        .builder = builder,
        .request = request,
        .problem = problem,
        .passes = wb_is_filter(problem->kind) ? 2 * problem->rank - 1 : problem->rank,
        .middle = choose_middle(problem),
        .middle_bytes = builder->sets[0]->point_bytes / (problem->kind == WINGBEAT_R2R ? 2 : 1),
        .points = 1,
    };
    for (int i = 0; i < problem->rank; i++) {
        s.axes[i] = loop_of(&problem->axes[i]);
        if (wb_has_real_axis(problem->kind) && i == problem->rank - 1)
            s.axes[i].n = s.axes[i].n / 2 + 1;
        s.points *= s.axes[i].n;
    }
    s.bytes = s.points * s.middle_bytes;
    for (int i = 0; i < problem->loop_rank; i++)
        s.bytes *= problem->loops[i].n;
    wb_cpu_block *block = wb_plan_bytes(builder, sizeof *block);
    if (block && problem->rank == 1)
        plan_rank_1(&s, block);
    else if (block)
        plan_passes(&s, block);
    return block;
}

void wb_block_describe(const wb_cpu_block *block, int depth, wb_text *text) {
    if (block->items > 1) {
        wb_print(text, "%*s%" PRId64 " slabs of %" PRId64 ", each kept in cache", 2 * depth++, "",
                 block->items, block->slabs.size);
        wb_print(text, block->sharing.threads > 1 ? ", %d threads:\n" : ":\n",
                 block->sharing.threads);
    }
    for (const wb_part *part = block->parts; part < block->parts + block->count; part++)
        if (part->pass) {
            wb_print(text, "%*s", 2 * depth, "");
            wb_pass_describe(part->pass, text);
        } else {
            wb_block_describe(part->block, depth, text);
        }
}

/* ---- Running --------------------------------------------------------------------------------- */

typedef struct job {
    const wb_cpu_block *block;
    const wb_frame *frame;
} job;

static void run_slabs(const void *given, int64_t begin, int64_t end, char *scratch) {
    const wb_cpu_block *block = ((const job *)given)->block;
    for (int64_t item = begin; item < end; item++) {
        wb_frame frame = *((const job *)given)->frame;
        const int64_t step = block->loop_count ? item / block->slabs.count : 0;
        const int64_t slab = item - step * block->slabs.count;
        const int64_t first = wb_piece_start(&block->slabs, slab);
        frame.slab = wb_piece_start(&block->slabs, slab + 1) - first;
        wb_locate_step(block->loops, block->loop_count, step, frame.offsets);
        wb_locate_step(&block->sliced, 1, first, frame.offsets);
        if (block->middle_bytes) {
            frame.middle = scratch;
            frame.offsets[WB_ARRAY_MIDDLE] = 0;
        }
        for (const wb_part *part = block->parts; part < block->parts + block->count; part++)
            if (part->pass)
                wb_pass_run(part->pass, &frame, scratch + block->middle_bytes);
            else
                wb_block_run(part->block, &frame, scratch + block->middle_bytes);
    }
}

void wb_block_run(const wb_cpu_block *block, const wb_frame *frame, char *scratch) {
    const job j = {block, frame};
    wb_share(block->sharing, run_slabs, &j, block->items, scratch);
}
