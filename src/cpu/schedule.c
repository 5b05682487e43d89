/* The row-column algorithm: a pass for each axis, in the order that order.c gives.
 *
 * Small transforms are taken from the batch a slab at a time. A large one of rank 3 or more takes
 * slabs of axis 0 through the passes over its other axes. */
#include "cpu/schedule.h"

#include "cpu/order.h"
#include "cpu/sweep.h"

#include <inttypes.h>
#include <string.h>

#define SLAB_BYTES (2 * WB_L1_BYTES)
#define LARGE_BYTES (WB_L2_BYTES / 2)
#define MOST_LANES 8

/* What the passes of one problem have in common. */
typedef struct scheme {
    wb_cpu_builder *builder;
    const wb_request *request;
    const wb_problem *problem;
    wb_order order;
    wb_cpu_array middle;
    int middle_bytes;                /* of an element */
    wb_loop axes[WINGBEAT_MAX_RANK]; /* n is the length between passes */
    int64_t points;                  /* of one transform, between passes */
    int64_t bytes;                   /* of the whole batch, likewise */
} scheme;

static int axis_of(const scheme *s, int pass) { return s->order.axes[pass]; }

static wb_window window_of(const scheme *s, int axis, int pass) {
    return wb_window_before(s->problem, &s->order, axis, pass);
}

/* Between passes a line holds only its window, from its start. This is the most that it holds. */
static int64_t middle_count(const scheme *s, int axis) {
    int64_t most = 1;
    for (int pass = 1; pass < s->order.passes; pass++)
        most = wb_max(most, window_of(s, axis, pass).count);
    return most;
}

static bool can_be_middle(const scheme *s, bool output) {
    const wb_problem *p = s->problem;
    const wb_element element = output ? p->output : p->input;
    bool fits = element.precision == p->precision && element.real == (p->kind == WINGBEAT_R2R);
    for (int i = 0; i < p->rank; i++)
        fits &= middle_count(s, i) <= (output ? p->axes[i].out_count : p->axes[i].in_count);
    /* One pass goes from the input's layout to the output's. */
    const int crossing = axis_of(s, output ? 0 : s->order.passes - 1);
    return fits && (!p->in_place || wb_lines_up(p, 1U << crossing));
}

static wb_cpu_array choose_middle(const scheme *s) {
    const wb_problem *p = s->problem;
    if (p->kind == WINGBEAT_C2R)
        return p->input_is_scratch && can_be_middle(s, false) ? WB_ARRAY_INPUT : WB_ARRAY_MIDDLE;
    return p->kind != WINGBEAT_FILTER_REAL && !p->store_callback && can_be_middle(s, true)
               ? WB_ARRAY_OUTPUT
               : WB_ARRAY_MIDDLE;
}

static wb_loop loop_of(const wb_axis *axis) {
    wb_loop loop = {axis->n, .strides = {axis->in, axis->out, [WB_ARRAY_SAMPLES] = axis->sample}};
    memcpy(loop.strides + WB_ARRAY_OPERANDS, axis->operands, sizeof axis->operands);
    return loop;
}

/* Lays out the middle array with `inner` elements inside the last axis, and returns its size. Long
 * rows are padded to an odd number of cache lines, so that columns spread over the cache's sets. */
static int64_t lay_out_middle(scheme *s, int64_t inner) {
    const int64_t line = WB_CACHE_LINE / s->middle_bytes;
    for (int i = s->problem->rank - 1; i >= 0; i--) {
        s->axes[i].strides[WB_ARRAY_MIDDLE] = inner;
        inner *= middle_count(s, i);
        if (inner >= 8 * line)
            inner = (wb_ceil_div(inner, line) | 1) * line;
    }
    return inner;
}

/* ---- Passes ---------------------------------------------------------------------------------- */

static wb_transform transform_of(const scheme *s, int pass) {
    const wb_problem *p = s->problem;
    const int axis = axis_of(s, pass);
    wb_transform t = {p->kind, p->axes[axis].n, WB_AS_CALLED, .r2r = p->axes[axis].r2r};
    const bool real = wb_has_real_axis(p->kind) && axis == p->rank - 1;
    if (p->kind == WINGBEAT_R2R || p->kind == WINGBEAT_C2C || p->rank == 1)
        return t;
    t.sense = p->kind == WINGBEAT_C2R || pass >= p->rank ? WB_ALWAYS_INVERSE : WB_ALWAYS_FORWARD;
    if (real)
        t.kind = t.sense == WB_ALWAYS_INVERSE ? WINGBEAT_C2R : WINGBEAT_R2C;
    else
        t.kind = wb_is_filter(p->kind) && pass == p->rank - 1 ? WINGBEAT_FILTER : WINGBEAT_C2C;
    return t;
}

static wb_format format_of(const scheme *s, wb_cpu_array array, bool real) {
    const wb_problem *p = s->problem;
    if (array == WB_ARRAY_MIDDLE)
        return wb_format_of((wb_element){p->precision, real}, false);
    const bool output = array == WB_ARRAY_OUTPUT;
    const wingbeat_callback *callback = output ? s->request->store : s->request->load;
    wb_format format =
        output ? wb_format_of(p->output, p->split_output) : wb_format_of(p->input, p->split_input);
    format.callback = callback ? callback->function : NULL;
    format.info = callback ? callback->info : NULL;
    return format;
}

static void set_side(const scheme *s, int pass, int which, wb_side *side) {
    const wb_transform t = transform_of(s, pass);
    const bool loading = which == WB_LOAD;
    const bool outermost = pass == (loading ? 0 : s->order.passes - 1);
    const int axis = axis_of(s, pass);
    const wb_window window = window_of(s, axis, pass + !loading);
    side->array = !outermost ? s->middle : loading ? WB_ARRAY_INPUT : WB_ARRAY_OUTPUT;
    side->real = !(loading ? wb_input_is_complex(t.kind) : wb_output_is_complex(t.kind));
    side->format = format_of(s, side->array, side->real);
    side->length = t.kind == (loading ? WINGBEAT_C2R : WINGBEAT_R2C) ? t.n / 2 + 1 : t.n;
    side->first = window.first;
    side->count = window.count;
    side->stride = s->axes[axis].strides[side->array];
    if (outermost)
        wb_sweep_attach(s->builder, s->problem, which, s->axes[axis].strides, side);
}

static void set_turn(const scheme *s, int pass, wb_side *side) {
    const wb_loop *axis = &s->axes[axis_of(s, pass)];
    side->length = side->count = axis->n;
    wb_sweep_attach(s->builder, s->problem, WB_TURN, axis->strides, side);
}

/* A pass over the axes from `outermost` on, and over a slab of the schedule's sliced loop. */
static wb_cpu_pass *start_pass(const scheme *s, const wb_schedule *schedule, int index,
                               int outermost) {
    const wb_problem *p = s->problem;
    const int64_t loops = p->rank == 1 ? p->loop_rank + 1 : p->rank;
    wb_cpu_pass *pass =
        wb_plan_bytes(s->builder, (int64_t)sizeof *pass + loops * (int64_t)sizeof(wb_loop));
    if (!pass)
        return NULL;
    pass->loops = (wb_loop *)(pass + 1);
    pass->transform = transform_of(s, index);
    for (int which = WB_LOAD; which <= WB_STORE; which++)
        set_side(s, index, which, &pass->sides[which]);
    if (wb_is_filter(pass->transform.kind))
        set_turn(s, index, &pass->sides[WB_TURN]);
    const wb_cpu_array from = pass->sides[WB_LOAD].array, to = pass->sides[WB_STORE].array;
    pass->in_place =
        from == to || (p->in_place && from != WB_ARRAY_MIDDLE && to != WB_ARRAY_MIDDLE);
    pass->scales = index == s->order.passes - 1;
    pass->footprint = s->middle_bytes * schedule->slabs.size;
    for (int i = outermost; i < p->rank; i++) {
        pass->footprint *= s->axes[i].n;
        if (i != axis_of(s, index)) {
            pass->loops[pass->loop_count] = s->axes[i];
            pass->loops[pass->loop_count++].n = window_of(s, i, index).count;
        }
    }
    /* A side is fresh unless an earlier pass has met it on this slab. */
    const bool fresh[2] = {schedule->count == 0,
                           from != to && (to != WB_ARRAY_MIDDLE || outermost > 0)};
    for (int i = WB_LOAD; i <= WB_STORE; i++)
        pass->sides[i].locality =
            wb_locality_of(fresh[i] || p->rank == 1 ? s->bytes : pass->footprint);
    wb_loop *slab = &pass->loops[pass->loop_count++];
    *slab = schedule->sliced;
    slab->n = schedule->slabs.size;
    slab->mark = schedule->slabs.count > 1 ? WB_SLAB_MARK : 0;
    pass->shortest_slab = schedule->slabs.least;
    return pass;
}

/* ---- Schedules ----------------------------------------------------------------------------------
 */

static wb_schedule *start_schedule(const scheme *s, int loops) {
    wb_schedule *schedule =
        wb_plan_bytes(s->builder, (int64_t)sizeof *schedule + loops * (int64_t)sizeof(wb_loop));
    if (schedule) {
        schedule->loops = (wb_loop *)(schedule + 1);
        schedule->arrays = s->problem->operand_count || s->problem->frames.length
                               ? WB_ARRAY_OPERANDS + s->problem->operand_count
                               : WB_PLAIN_ARRAYS;
    }
    return schedule;
}

static void add_part(wb_schedule *schedule, wb_part part) {
    if (!part.pass && !part.schedule)
        return;
    const int64_t scratch =
        wb_total_scratch(part.pass ? part.pass->sharing : part.schedule->sharing);
    schedule->sharing.scratch = wb_max(schedule->sharing.scratch, schedule->middle_bytes + scratch);
    schedule->parts[schedule->count++] = part;
}

static void add_pass(const scheme *s, wb_schedule *schedule, wb_cpu_pass *pass, int threads) {
    if (!pass || s->builder->failed)
        return;
    /* Threads that share the passes over several axes hand each other the array between them. */
    const int sharers = s->order.passes > 1
                            ? wb_threads_for(threads, pass->footprint / s->middle_bytes, threads)
                            : 1;
    for (int i = WB_LOAD; i <= (schedule->count == 0 ? WB_STORE : WB_LOAD); i++)
        if (pass->sides[i].array == s->middle)
            pass->sides[i].locality = wb_locality_if_shared(pass->sides[i].locality, sharers);
    const wb_side *load = &pass->sides[WB_LOAD];
    pass->claims_source =
        load->array == s->middle && !pass->in_place && wb_should_claim(load->locality, sharers);
    wb_pass_plan(s->builder, pass, threads);
    add_part(schedule, (wb_part){.pass = pass});
}

/* Cuts a loop whose iterations take `bytes` each into slabs of at least `fewest`. A slab of many
 * iterations may supply a pass with lanes, so none is left with less than a vector. */
static void slice(wb_schedule *schedule, wb_loop loop, int64_t bytes, int64_t fewest) {
    const int64_t size = wb_max(SLAB_BYTES / bytes, fewest), unit = (int64_t)2 * MOST_LANES;
    const bool many = size >= unit;
    schedule->sliced = loop;
    schedule->slabs =
        wb_cut(loop.n, wb_min(many ? size / unit * unit : size, loop.n), many ? MOST_LANES : 1);
    schedule->items = schedule->slabs.count;
    for (int i = 0; i < schedule->loop_count; i++)
        schedule->items *= schedule->loops[i].n;
}

/* Threads take whole slabs if there are enough to go round. Returns those left for the parts. */
static int share(wb_schedule *schedule, int threads, int64_t slab_points) {
    const bool enough =
        schedule->items >= (int64_t)4 * threads && schedule->middle_bytes <= 4 * WB_L2_BYTES;
    const bool small = wb_threads_for(threads, slab_points, threads) == 1;
    schedule->sharing.threads =
        enough || small ? wb_threads_for(threads, slab_points * schedule->items, schedule->items)
                        : 1;
    return schedule->sharing.threads > 1 ? 1 : threads;
}

/* Passes `begin` to `end` - 1, none of them over axis 0, on slabs of that axis. */
static wb_schedule *plan_planes(const scheme *s, int begin, int end, int threads) {
    wb_schedule *schedule = start_schedule(s, 0);
    if (!schedule)
        return NULL;
    wb_loop planes = s->axes[0];
    const int64_t points = s->points / wb_max(planes.n, 1);
    planes.n = window_of(s, 0, begin).count;
    slice(schedule, planes, points * s->middle_bytes, 1);
    threads = share(schedule, threads, points * schedule->slabs.size);
    for (int i = begin; i < end; i++)
        add_pass(s, schedule, start_pass(s, schedule, i, 1), threads);
    return schedule;
}

static void plan_rank_1(const scheme *s, wb_schedule *schedule) {
    slice(schedule, (wb_loop){.n = 1}, 1, 1);
    schedule->sharing.threads = 1;
    wb_cpu_pass *pass = start_pass(s, schedule, 0, 0);
    for (int i = 0; pass && i < s->problem->loop_rank; i++) {
        pass->loops[pass->loop_count++] = loop_of(&s->problem->loops[i]);
        pass->footprint *= s->problem->loops[i].n;
    }
    add_pass(s, schedule, pass, s->request->threads);
}

static void slice_batch(scheme *s, wb_schedule *schedule) {
    const wb_problem *p = s->problem;
    for (; schedule->loop_count < p->loop_rank - 1; schedule->loop_count++)
        schedule->loops[schedule->loop_count] = loop_of(&p->loops[schedule->loop_count]);
    const wb_loop batch = p->loop_rank ? loop_of(&p->loops[p->loop_rank - 1]) : (wb_loop){.n = 1};
    const bool interleaved =
        batch.n > 1 && wb_abs(batch.strides[WB_ARRAY_OUTPUT]) < wb_abs(p->axes[p->rank - 1].out);
    slice(schedule, batch, s->points * s->middle_bytes, interleaved ? 2 * MOST_LANES : 1);
    if (s->middle != WB_ARRAY_MIDDLE)
        return;
    const int64_t size = lay_out_middle(s, interleaved ? schedule->slabs.size : 1);
    schedule->sliced.strides[WB_ARRAY_MIDDLE] = interleaved ? 1 : size;
    schedule->middle_bytes = wb_round_up(
        size * (interleaved ? 1 : schedule->slabs.size) * s->middle_bytes, WB_CACHE_LINE);
}

static void plan_passes(scheme *s, wb_schedule *schedule) {
    slice_batch(s, schedule);
    const int threads = share(schedule, s->request->threads, s->points * schedule->slabs.size);
    const bool large = schedule->slabs.size == 1 && s->points * s->middle_bytes > LARGE_BYTES;
    for (int begin = 0, end; begin < s->order.passes; begin = end) {
        end = begin + 1;
        while (large && axis_of(s, begin) > 0 && end < s->order.passes && axis_of(s, end) > 0)
            end++;
        if (end - begin > 1)
            add_part(schedule, (wb_part){.schedule = plan_planes(s, begin, end, threads)});
        else
            add_pass(s, schedule, start_pass(s, schedule, begin, 0), threads);
    }
}

wb_schedule *wb_schedule_plan(wb_cpu_builder *builder, const wb_request *request,
                              const wb_problem *problem) {
    scheme s = {
        .builder = builder,
        .request = request,
        .problem = problem,
        .order = wb_order_axes(problem),
        .middle_bytes = builder->sets[0]->point_bytes / (problem->kind == WINGBEAT_R2R ? 2 : 1),
        .points = 1,
    };
    for (int i = 0; i < problem->rank; i++) {
        s.axes[i] = loop_of(&problem->axes[i]);
        s.axes[i].n = wb_spectrum_length(problem, i);
        s.points *= s.axes[i].n;
    }
    s.middle = problem->rank > 1 ? choose_middle(&s) : WB_ARRAY_MIDDLE;
    s.bytes = s.points * s.middle_bytes;
    for (int i = 0; i < problem->loop_rank; i++)
        s.bytes *= problem->loops[i].n;
    wb_schedule *schedule = start_schedule(&s, problem->rank > 1 ? problem->loop_rank : 0);
    if (schedule && problem->rank == 1)
        plan_rank_1(&s, schedule);
    else if (schedule)
        plan_passes(&s, schedule);
    return schedule;
}

void wb_schedule_describe(const wb_schedule *schedule, int depth, wb_text *text) {
    if (schedule->items > 1) {
        wb_print(text, "%*s%" PRId64 " slabs of %" PRId64 ", each kept in cache", 2 * depth++, "",
                 schedule->items, schedule->slabs.size);
        wb_print(text, schedule->sharing.threads > 1 ? ", %d threads:\n" : ":\n",
                 schedule->sharing.threads);
    }
    for (const wb_part *part = schedule->parts; part < schedule->parts + schedule->count; part++)
        if (part->pass) {
            wb_print(text, "%*s", 2 * depth, "");
            wb_pass_describe(part->pass, text);
        } else {
            wb_schedule_describe(part->schedule, depth, text);
        }
}

/* ---- Running --------------------------------------------------------------------------------- */

typedef struct job {
    const wb_schedule *schedule;
    const wb_position *position;
} job;

static void run_slabs(const void *given, int64_t begin, int64_t end, char *scratch) {
    const wb_schedule *schedule = ((const job *)given)->schedule;
    for (int64_t item = begin; item < end; item++) {
        wb_position position = *((const job *)given)->position;
        const int64_t outer = schedule->loop_count ? item / schedule->slabs.count : 0;
        const int64_t slab = item - outer * schedule->slabs.count;
        const int64_t first = wb_piece_start(&schedule->slabs, slab);
        position.slab = wb_piece_start(&schedule->slabs, slab + 1) - first;
        wb_locate_iteration(schedule->loops, schedule->loop_count, outer, schedule->arrays,
                            &position);
        wb_locate_iteration(&schedule->sliced, 1, first, schedule->arrays, &position);
        if (schedule->middle_bytes) {
            position.middle = scratch;
            position.offsets[WB_ARRAY_MIDDLE] = 0;
        }
        for (const wb_part *part = schedule->parts; part < schedule->parts + schedule->count;
             part++)
            if (part->pass)
                wb_pass_run(part->pass, &position, scratch + schedule->middle_bytes);
            else
                wb_schedule_run(part->schedule, &position, scratch + schedule->middle_bytes);
    }
}

void wb_schedule_run(const wb_schedule *schedule, const wb_position *position, char *scratch) {
    const job j = {schedule, position};
    wb_share(schedule->sharing, run_slabs, &j, schedule->items, scratch);
}
