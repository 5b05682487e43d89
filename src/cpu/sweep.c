/* A program is interpreted a patch at a time: each primitive runs over a few hundred elements, as
 * in a vectorized query engine (Boncz, Zukowski and Nes, 2005). That is enough to hide the cost of
 * interpreting, and few enough that all values stay in the first-level cache. Interpreting each
 * vector would cost more than the arithmetic, and a whole line would not fit.
 *
 * A value is only a pointer to rows. So an array whose rows are contiguous is read where it lies,
 * and the last primitive writes straight to the buffer or the output: x * w is one loop. */
#include "cpu/sweep.h"

#include "cpu/copy.h"

#include <math.h>
#include <string.h>

#define ROOM_BYTES 4096
#define CODE_COST 25 /* to start one */

/* ---- Planning -------------------------------------------------------------------------------- */

void wb_sweep_attach(wb_cpu_builder *builder, const wb_problem *problem, int site,
                     const int64_t strides[WB_ARRAYS], wb_side *side) {
    const wb_program *program = &problem->programs[site];
    const bool framed = site == WB_LOAD_PROGRAM && problem->frames.length;
    if (!program->count && !framed && side->format.real == side->real &&
        !wb_needs_conversion(builder->sets[0], &side->format))
        return;
    wb_sweep *sweep = side->sweep = wb_plan_bytes(builder, sizeof *sweep);
    if (!sweep)
        return;
    sweep->site = site;
    sweep->conjugable = site == WB_TURN_PROGRAM && problem->has_spectrum;
    sweep->frames = framed ? problem->frames : (wb_frames){0};
    memcpy(sweep->strides, strides, sizeof sweep->strides);
    for (int i = 0; i < problem->operand_count; i++)
        sweep->operands[i] = wb_format_of(problem->operands[i], false);
    wb_compile(program, site == WB_LOAD_PROGRAM ? side->format.real : side->real,
               site == WB_STORE_PROGRAM ? side->format.real : side->real, &sweep->bytecode);
}

unsigned wb_side_arrays(const wb_side *side) {
    const wb_sweep *sweep = side->sweep;
    if (!sweep)
        return side->length ? 1U << side->array : 0;
    unsigned arrays = sweep->site == WB_TURN_PROGRAM ? 0 : 1U << side->array;
    for (int i = 0; i < sweep->bytecode.count; i++)
        if (sweep->bytecode.codes[i].what == WB_CODE_OPERAND)
            arrays |= 1U << (WB_ARRAY_OPERANDS + sweep->bytecode.codes[i].a);
    return arrays | (sweep->frames.length ? 1U << WB_ARRAY_SAMPLES : 0);
}

static const wb_format *format_of(const wb_side *side, int array) {
    return array < WB_ARRAY_OPERANDS ? &side->format
                                     : &side->sweep->operands[array - WB_ARRAY_OPERANDS];
}

/* For each element of a patch. */
static double fetching_cost(const wb_kernels *kernels, const wb_format *format, int64_t stride,
                            int64_t row_stride) {
    const double vectors = (format->real ? 0.5 : 1) / kernels->lanes;
    const double converting = wb_needs_conversion(kernels, format) ? 10 * vectors : 0;
    if (format->callback)
        return 20;
    if (stride == 1 && !format->split)
        return converting;
    if (stride == 0)
        return converting + 2 * vectors;
    const bool sparse = wb_abs(stride) > 4 && wb_abs(row_stride) > 4;
    return converting + (sparse ? 12 : 3) * (format->split ? 2 : 1) / kernels->slowness;
}

/* The rooms, as an array that holds the points themselves. */
static wb_side staging_of(const wb_kernels *kernels, const wb_side *side, bool single,
                          bool across) {
    wb_side staging = {
        .format = {.real = side->real, .bytes = kernels->point_bytes >> side->real},
        .real = side->real,
        .length = side->length,
        .first = side->first,
        .count = side->count,
        .stride = across ? 2 : 1,
        .line_stride = across ? 1 : 2,
    };
    const bool in_buffer = single || (across && !side->real);
    staging.access = in_buffer ? WB_ACCESS_DIRECT : wb_choose_access(&staging, false, false);
    return staging;
}

static double sweep_cost(const wb_kernels *kernels, const wb_side *side, bool single, bool across) {
    const wb_sweep *sweep = side->sweep;
    const int64_t *inner = across ? sweep->line_strides : sweep->strides;
    const int64_t *outer = across ? sweep->strides : sweep->line_strides;
    const unsigned arrays = wb_side_arrays(side) & ~(1U << WB_ARRAY_SAMPLES);
    double each = 2.0 * sweep->bytecode.count / kernels->lanes;
    for (int a = 0; a < WB_ARRAYS; a++)
        if (arrays >> a & 1)
            each += fetching_cost(kernels, format_of(side, a), inner[a], outer[a]);
    const wb_side staging = staging_of(kernels, side, single, across);
    return CODE_COST * sweep->bytecode.count + wb_access_cost(kernels, &staging, single) +
           each * (double)side->count * (single ? 1 : kernels->lanes);
}

double wb_sweep_orient(const wb_kernels *kernels, wb_side *side, bool single,
                       const wb_loop *lines) {
    wb_sweep *sweep = side->sweep;
    memcpy(sweep->line_strides, lines->strides, sizeof sweep->line_strides);
    const double along = sweep_cost(kernels, side, single, false);
    const double across = single ? WB_NEVER : sweep_cost(kernels, side, single, true);
    sweep->across = across <= along;
    return fmin(along, across);
}

void wb_sweep_plan(const wb_kernels *kernels, wb_side *side, bool single, int64_t lines,
                   int threads) {
    wb_sweep *sweep = side->sweep;
    const int64_t most = ROOM_BYTES / kernels->point_bytes, lanes = single ? 1 : kernels->lanes;
    /* The buffer's movers take whole vectors of lines, and whole pairs of real points. */
    const int64_t fewest = sweep->across ? wb_min(lines, most / 2) : wb_min(lines, lanes);
    sweep->points = wb_min(most / fewest / 2 * 2, wb_round_up(side->count, 2));
    sweep->lines = most / sweep->points >= lines ? lines : most / sweep->points / lanes * lanes;
    sweep->staging = staging_of(kernels, side, single, sweep->across);
    *(sweep->across ? &sweep->staging.stride : &sweep->staging.line_stride) =
        sweep->across ? sweep->lines : sweep->points;

    const int64_t elements = sweep->lines * sweep->points;
    const unsigned arrays = wb_side_arrays(side);
    sweep->room_bytes = wb_round_up(elements * kernels->point_bytes, WB_CACHE_LINE);
    for (int a = 0; a < WB_ARRAYS; a++)
        if (arrays >> a & 1 && wb_needs_conversion(kernels, format_of(side, a)))
            sweep->raw_bytes = wb_max(sweep->raw_bytes,
                                      2 * elements * wb_real_bytes(format_of(side, a)->precision));
    sweep->raw_bytes = wb_round_up(sweep->raw_bytes, WB_CACHE_LINE);
    sweep->sharing = (wb_sharing){
        wb_threads_for(threads, side->count, side->count / sweep->points),
        sweep->bytecode.rooms * sweep->room_bytes + sweep->raw_bytes +
            (side->format.callback ? WINGBEAT_MAX_CALLBACK_SHARED_BYTES : 0),
    };
}

/* ---- Running --------------------------------------------------------------------------------- */

/* One patch of a transfer, whose lines and buffer are narrowed to it. */
typedef struct visit {
    const wb_side *side;
    const wb_sweep *sweep;
    wb_transfer transfer;
    int64_t element, point, points; /* its first of each along the line, and how many */
    int64_t height, count;
} visit;

static inline wb_patch patch_of(const visit *v, int array) {
    const wb_sweep *sweep = v->sweep;
    const wb_position *position = v->transfer.position;
    const int64_t stride = sweep->strides[array], line_stride = sweep->line_strides[array];
    char *raw = v->transfer.scratch + sweep->bytecode.rooms * sweep->room_bytes;
    return (wb_patch){
        .format = format_of(v->side, array),
        .data = array == WB_ARRAY_SAMPLES ? NULL : wb_array_start(position, array),
        .imaginary = wb_imaginary_start(position, array),
        .offset = position->offsets[array] + v->transfer.line * line_stride + v->element * stride,
        .row_stride = sweep->across ? stride : line_stride,
        .stride = sweep->across ? line_stride : stride,
        .height = v->height,
        .count = v->count,
        .raw = raw,
        .shared = position->call->callback_shared_bytes ? raw + sweep->raw_bytes : NULL,
    };
}

static int element_bytes(const visit *v, const wb_code *code) {
    return v->transfer.kernels->point_bytes >> code->real;
}

static wb_rows room_of(const visit *v, const wb_code *code) {
    const wb_sweep *sweep = v->sweep;
    return (wb_rows){v->transfer.scratch + code->room * sweep->room_bytes,
                     (sweep->across ? sweep->lines : sweep->points) * element_bytes(v, code)};
}

/* The buffer itself if its rows are the patch's, and otherwise `room`. */
static wb_rows buffer_rows(const visit *v, wb_rows room) {
    const wb_transfer *t = &v->transfer;
    if (v->sweep->staging.access != WB_ACCESS_DIRECT)
        return room;
    return (wb_rows){wb_buffer_at(t, v->side->real, 0, v->point),
                     v->sweep->across ? t->pitch : t->dist};
}

static void move_staged(const visit *v, wb_rows room, bool storing) {
    if (v->sweep->staging.access == WB_ACCESS_DIRECT)
        return;
    wb_transfer t = v->transfer;
    t.storing = storing;
    wb_move_points(&v->sweep->staging, &t, v->point, v->points, room.data, NULL);
}

/* ---- Frames that reach past the ends of their signal ----------------------------------------- */

/* The samples of a patch, which never fall along a row or a column. */
static wb_patch samples_of(const visit *v) {
    wb_patch samples = patch_of(v, WB_ARRAY_SAMPLES);
    samples.offset += v->sweep->frames.start;
    return samples;
}

static bool reaches_past_ends(const visit *v) {
    if (!v->sweep->frames.length)
        return false;
    const wb_patch s = samples_of(v);
    return s.offset < 0 || s.offset + (s.height - 1) * s.row_stride + (s.count - 1) * s.stride >=
                               v->sweep->frames.length;
}

/* How many elements of a row, whose first sample is given, come before sample `limit`. */
static int64_t count_before(const wb_patch *samples, int64_t first, int64_t limit) {
    if (first >= limit)
        return 0;
    return samples->stride ? wb_min(wb_ceil_div(limit - first, samples->stride), samples->count)
                           : samples->count;
}

/* Each row has three parts: before the signal, within it, and after it. Where the edge is zeros,
 * the program is given the nearest sample, as harmless as any, and its result is then cleared. */
static void visit_edges(const visit *v, wb_rows rows, int bytes, bool clearing) {
    const wb_frames *frames = &v->sweep->frames;
    const wb_patch samples = samples_of(v), whole = patch_of(v, WB_ARRAY_INPUT);
    for (int64_t i = 0; i < v->height; i++) {
        const int64_t first = samples.offset + i * samples.row_stride;
        const int64_t cuts[] = {0, count_before(&samples, first, 0),
                                count_before(&samples, first, frames->length), v->count};
        for (int part = 0; part < 3; part++) {
            const int64_t j = cuts[part], sample = first + j * samples.stride;
            const int64_t end = part == 0 ? 0 : frames->length - 1;
            const int64_t slope = part == 1 ? 1 : -frames->reflects;
            const wb_rows to = {rows.data + i * rows.stride + j * bytes, 0};
            wb_patch piece = whole;
            piece.height = 1;
            piece.count = cuts[part + 1] - j;
            piece.offset += i * whole.row_stride + j * whole.stride +
                            (frames->start + (slope - 1) * (sample - end)) * frames->stride;
            piece.stride += (slope - 1) * samples.stride * frames->stride;
            if (clearing && part != 1)
                memset(to.data, 0, (size_t)(piece.count * bytes));
            else if (!clearing && piece.count > 0)
                wb_patch_load(v->transfer.kernels, &piece, to);
        }
    }
}

/* ---- Interpreting ---------------------------------------------------------------------------- */

static wb_rows fetch(const visit *v, int array, wb_rows room) {
    wb_patch patch = patch_of(v, array);
    if (array == WB_ARRAY_INPUT)
        patch.offset += v->sweep->frames.start * v->sweep->frames.stride;
    const wb_rows rows = wb_patch_rows(v->transfer.kernels, &patch, room);
    if (rows.data == room.data)
        wb_patch_load(v->transfer.kernels, &patch, room);
    return rows;
}

static wb_rows fetch_element(const visit *v, const wb_code *code, wb_rows room) {
    if (v->sweep->site != WB_LOAD_PROGRAM) {
        room = room_of(v, code);
        move_staged(v, room, true);
        return buffer_rows(v, room);
    }
    if (!reaches_past_ends(v))
        return fetch(v, v->side->array, room);
    visit_edges(v, room, element_bytes(v, code), false);
    return room;
}

/* One row serves for all. */
static wb_rows broadcast(const visit *v, double value, wb_rows room) {
    const int bytes = v->transfer.kernels->point_bytes / 2;
    float narrow = bytes == sizeof narrow ? (float)value : 0;
    const wb_cpu_grid from = {.data = bytes == sizeof narrow ? (char *)&narrow : (char *)&value};
    wb_copy_grid((wb_cpu_grid){room.data, 0, bytes}, from, 1, v->count, bytes);
    return (wb_rows){room.data, 0};
}

/* Leaves the value in `room`, unless it lies elsewhere already. */
static wb_rows evaluate(const visit *v, const wb_code *code, const wb_rows *values, wb_rows room) {
    const wb_call *call = v->transfer.position->call;
    switch (code->what) {
    case WB_CODE_ELEMENT: return fetch_element(v, code, room);
    case WB_CODE_OPERAND: return fetch(v, WB_ARRAY_OPERANDS + code->a, room);
    case WB_CODE_SCALAR: return broadcast(v, call->scalars[code->a], room);
    case WB_CODE_ZERO: return broadcast(v, 0, room);
    default: break;
    }
    const wb_rows rows[3] = {room, values[code->a], values[code->b]};
    const int primitive =
        v->sweep->conjugable && call->conjugate ? WB_CONJUGATE_PRODUCT : code->what;
    v->transfer.kernels->primitives[primitive](rows, v->height, v->count << code->by_parts);
    return room;
}

static void interpret(const visit *v) {
    const wb_bytecode *bytecode = &v->sweep->bytecode;
    const wb_kernels *kernels = v->transfer.kernels;
    const wb_code *last = &bytecode->codes[bytecode->count - 1];
    wb_rows values[WB_MAX_CODES];
    for (const wb_code *code = bytecode->codes; code < last; code++)
        values[code - bytecode->codes] = evaluate(v, code, values, room_of(v, code));
    if (v->sweep->site == WB_STORE_PROGRAM) {
        const wb_patch patch = patch_of(v, v->side->array);
        const wb_rows room = room_of(v, last), target = wb_patch_rows(kernels, &patch, room);
        const wb_rows result = evaluate(v, last, values, target);
        if (target.data == room.data || result.data != target.data ||
            result.stride != target.stride)
            wb_patch_store(kernels, &patch, result);
        return;
    }
    const int bytes = element_bytes(v, last);
    const wb_rows target = buffer_rows(v, room_of(v, last));
    const wb_rows result = evaluate(v, last, values, target);
    /* A result that has the target's first row has all its rows, or else stands for them. */
    const int64_t done = result.data != target.data       ? 0
                         : result.stride == target.stride ? v->height
                                                          : 1;
    if (done < v->height)
        wb_copy_grid((wb_cpu_grid){target.data + done * target.stride, target.stride, bytes},
                     (wb_cpu_grid){result.data, result.stride, bytes}, v->height - done, v->count,
                     bytes);
    if (!v->sweep->frames.reflects && reaches_past_ends(v))
        visit_edges(v, target, bytes, true);
    move_staged(v, target, false);
}

typedef struct job {
    const wb_side *side;
    const wb_transfer *transfer;
    int64_t before, wrap; /* the elements before the window wraps, and their items */
} job;

/* An item is one range of points, in all the lines. */
static void visit_patches(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_side *side = j->side;
    const wb_sweep *sweep = side->sweep;
    const wb_transfer *t = j->transfer;
    visit v = {.side = side, .sweep = sweep, .transfer = *t};
    v.transfer.scratch = scratch;
    for (int64_t line = 0; line < t->lines; line += sweep->lines) {
        v.transfer.line = t->line + line;
        v.transfer.lines = wb_min(t->lines - line, sweep->lines);
        v.transfer.buffer = t->buffer + line * t->dist;
        for (int64_t item = begin; item < end; item++) {
            const bool wrapped = item >= j->wrap;
            const int64_t within = (item - (wrapped ? j->wrap : 0)) * sweep->points;
            v.element = within + (wrapped ? j->before : 0);
            v.point = within + (wrapped ? 0 : side->first);
            v.points = wb_min((wrapped ? side->count : j->before) - v.element, sweep->points);
            v.height = sweep->across ? v.points : v.transfer.lines;
            v.count = sweep->across ? v.transfer.lines : v.points;
            interpret(&v);
        }
    }
}

void wb_sweep_run(const wb_side *side, const wb_transfer *transfer) {
    const int64_t before = wb_min(side->count, side->length - side->first),
                  size = side->sweep->points;
    const job j = {side, transfer, before, wb_ceil_div(before, size)};
    wb_share(side->sweep->sharing, visit_patches, &j,
             j.wrap + wb_ceil_div(side->count - before, size), transfer->scratch);
}
