#include "cpu/line.h"

#include "cpu/copy.h"
#include "cpu/matrix.h"
#include "cpu/real.h"
#include "cpu/sweep.h"
#include "cpu/tables.h"
#include "os/os.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The points in a thread's piece of an action. */
#define PIECE 4096

#define LONGEST_BUFFER_BYTES (8 * WB_L2_BYTES)

/* ---- Running --------------------------------------------------------------------------------- */

typedef struct job {
    const wb_line *line;
    const wb_ready_action *action;
    const wb_line_call *call;
    wb_pieces pieces;
} job;

static bool is_cosine(const wb_action *what) {
    return what->kind == WB_ACTION_COSINE_ORDER || what->kind == WB_ACTION_COSINE_FOLD;
}

/* The things that an action can be cut into. */
static int64_t extent(const wb_action *what) {
    return what->kind == WB_ACTION_FOLD || is_cosine(what) ? what->n / 2 : what->n;
}

static inline void run_part(const wb_line *line, const wb_ready_action *action,
                            const wb_line_call *call, int64_t member, int64_t begin, int64_t end) {
    const wb_kernels *kernels = line->kernels;
    const wb_action *what = &action->what;
    char *in = call->places[action->from] + member * line->dists[action->from];
    char *out = call->places[action->to] + member * line->dists[action->to];
    const int64_t pitch = line->pitch, at = begin * pitch, point = kernels->point_bytes;
    const int mode = what->mode[call->inverse];
    switch (what->kind) {
    case WB_ACTION_DFT:
    case WB_ACTION_REAL_BUTTERFLY:
    case WB_ACTION_MATRIX:
    case WB_ACTION_TURN: break; /* which take a whole group at once */
    case WB_ACTION_ODD: wb_odd_run(action->odd, in, out, call->scratch); break;
    case WB_ACTION_FOLD:
        kernels->fold(in, out, action->table, what->n, begin, end, pitch, mode);
        break;
    case WB_ACTION_COSINE_ORDER:
        kernels->cosine_order[mode](action->cosine, in, out, begin, end);
        break;
    case WB_ACTION_COSINE_FOLD:
        kernels->cosine_fold[mode](action->cosine, in, out, begin, end);
        break;
    case WB_ACTION_MULTIPLY:
    case WB_ACTION_CONVOLVE:
        kernels->multiply(in + at, out + at, action->table + begin * point, end - begin, pitch,
                          mode);
        break;
    case WB_ACTION_REORDER:
    case WB_ACTION_CLEAR:
        wb_runs_run(kernels, action->runs, in, out, pitch, begin, end, what->n);
        break;
    }
}

static void run_pieces(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    (void)scratch;
    run_part(j->line, j->action, j->call, 0, wb_piece_start(&j->pieces, begin),
             wb_piece_start(&j->pieces, end));
}

void wb_run_action(const wb_line *line, const wb_ready_action *action, const wb_line_call *call) {
    if (action->what.kind == WB_ACTION_TURN && call->transfer) {
        wb_transfer transfer = *call->transfer;
        transfer.buffer = call->places[action->from];
        wb_sweep_run(call->turn, &transfer);
        return;
    }
    if (action->threads == 1) {
        for (int64_t member = 0; member < call->group; member++)
            run_part(line, action, call, member, 0, extent(&action->what));
        return;
    }
    const int64_t least = (int64_t)2 * line->kernels->lanes; /* as a cosine sweep needs */
    const job j = {line, action, call, wb_cut(extent(&action->what), PIECE, least)};
    wb_share((wb_sharing){action->threads, 0}, run_pieces, &j, j.pieces.count, call->scratch);
}

/* ---- Tables ---------------------------------------------------------------------------------- */

static int64_t reduced(int64_t a, int64_t modulus) { return (a % modulus + modulus) % modulus; }

/* c[n - k] = (-1)^n c[k] gives those from `first` on. */
static void mirror_chirp(const wb_cpu_table *table, int64_t n, int64_t first) {
    const int point = table->kernels->point_bytes;
    char *rest = table->data + first * point;
    wb_copy_grid((wb_cpu_grid){rest, 0, point},
                 (wb_cpu_grid){table->data + (n - first) * point, 0, -point}, 1, n - first, point);
    if (n % 2)
        table->kernels->scale(rest, 0, 1, (n - first) * point, -1);
}

static void put_phases(const wb_cpu_table *table, const wb_phases *p) {
    wb_pen pen;
    wb_pen_start(&pen, table, table->data);
    const int64_t m = p->modulus, bend = reduced(2 * p->square, m);
    int64_t exponent = reduced(p->start, m), rise = reduced(p->square + p->slope, m);
    const bool is_chirp = p->square && !p->slope && m == 2 * p->count;
    const int64_t computed = is_chirp ? p->count / 2 + 1 : p->count;
    for (int64_t k = 0; k < computed; k++) {
        wb_pen_put(&pen, exponent);
        exponent += rise - (exponent + rise >= m ? m : 0);
        rise += bend - (rise + bend >= m ? m : 0);
    }
    wb_pen_lift(&pen);
    if (is_chirp)
        mirror_chirp(table, p->count, computed);
}

static const char *phase_table(wb_cpu_builder *builder, const wb_phases *p) {
    wb_cpu_table table = {
        .key = {WB_TABLE_PHASES, p->count, p->modulus, p->square, p->slope, p->start,
                (int64_t)(1024 * p->size)},
        .count = p->count,
        .modulus = p->modulus,
        .size = p->size,
    };
    if (wb_table_open(builder, &table)) {
        put_phases(&table, p);
        wb_table_close(&table);
    }
    return table.data;
}

/* Transforms the chirp's conjugate with `dft`, the action before the convolution, in lane 0. */
static const char *chirp_spectrum(wb_cpu_builder *builder, const wb_line *line,
                                  const wb_ready_action *dft, wb_phases chirp) {
    const int64_t n = dft->what.n, pitch = line->pitch;
    const int point = line->kernels->point_bytes;
    wb_cpu_table table = {
        /* Its last bits depend on how it was transformed. */
        .key = {WB_TABLE_BLUESTEIN, chirp.count, n, (intptr_t)line->kernels, line->group, pitch,
                line->single},
        .count = n,
        .modulus = chirp.modulus,
        .divisor = (double)n,
    };
    if (!wb_table_open(builder, &table))
        return table.data;
    chirp.square = -chirp.square;
    put_phases(&table, &chirp);

    char *memory = wb_allocate(2 * line->buffer_bytes + line->scratch + WB_CACHE_LINE, 1);
    builder->failed = !memory;
    if (!memory)
        return NULL;
    char *first = memory + -(uintptr_t)memory % WB_CACHE_LINE, *second = first + line->buffer_bytes;
    wb_line_call call = {
        .places = {[WB_AT_FIRST] = first, [WB_AT_SECOND] = second},
        .scratch = second + line->buffer_bytes,
        .group = 1,
        .width = line->kernels->vector_bytes,
    };
    /* Fresh pages cost more than the transform, so the table stands in for a buffer if it can. */
    const bool into_table = line->single && dft->from != dft->to;
    if (into_table)
        call.places[dft->to] = table.data;
    char *in = call.places[dft->from];
    const wb_cpu_grid points = {table.data, 0, point};
    wb_copy_grid((wb_cpu_grid){in, 0, pitch}, points, 1, chirp.count, point);
    wb_copy_grid((wb_cpu_grid){in + (n - 1) * pitch, 0, -pitch}, wb_grid_at(points, 0, 1), 1,
                 chirp.count - 1, point);
    wb_line alone = *line;
    alone.actions = (wb_ready_action *)dft;
    alone.count = 1;
    wb_line_run(&alone, &call);
    if (!into_table)
        wb_copy_grid(points, (wb_cpu_grid){call.places[dft->to], 0, pitch}, 1, n, point);
    free(memory);
    wb_table_close(&table);
    return table.data;
}

/* ---- Planning -------------------------------------------------------------------------------- */

bool wb_can_be_direct(const wb_recipe *recipe, bool target) {
    const wb_action_kind kind = recipe->actions[target ? recipe->count - 1 : 0].kind;
    return recipe->single ? kind != WB_ACTION_CLEAR && kind != WB_ACTION_TURN
                          : kind == WB_ACTION_DFT || kind == WB_ACTION_MATRIX;
}

static wb_cpu_place other_than(wb_cpu_place place) {
    return place == WB_AT_FIRST ? WB_AT_SECOND : WB_AT_FIRST;
}

/* Whether a line that is transformed in place is too long to be given a buffer, and needs none. */
static bool stays_in_array(const wb_recipe *recipe, const wb_ends *ends) {
    bool stays = recipe->single && ends->in_place && ends->direct_source && ends->direct_target &&
                 recipe->points * ends->pitch >= LONGEST_BUFFER_BYTES;
    for (int i = 0; stays && i < recipe->count; i++)
        stays =
            recipe->actions[i].kind == WB_ACTION_DFT || recipe->actions[i].kind == WB_ACTION_FOLD;
    return stays;
}

/* Actions work in place where they can, which keeps their data in the nearest cache. */
static void choose_places(wb_ready_action *action, const wb_recipe *recipe, int i,
                          const wb_ends *ends) {
    const wb_action *what = &action->what;
    const wb_cpu_place from = action->from;
    action->in_panels = stays_in_array(recipe, ends);
    if (action->in_panels) {
        action->to = action->middle = WB_AT_TARGET;
        return;
    }
    const bool is_long = what->kind == WB_ACTION_DFT && recipe->single &&
                         wb_row_is_long(recipe->builder, what->n, recipe->group);
    const bool aliased = from == WB_AT_SOURCE && ends->in_place;
    const bool before_last_fold = i == recipe->count - 2 &&
                                  recipe->actions[i + 1].kind == WB_ACTION_FOLD &&
                                  !recipe->actions[i + 1].mode[0];
    if (ends->direct_target &&
        (i == recipe->count - 1 || (is_long && before_last_fold && !aliased)))
        action->to = WB_AT_TARGET;
    else if (from == WB_AT_SOURCE || is_long || what->kind == WB_ACTION_REORDER || is_cosine(what))
        action->to = other_than(from);
    else
        action->to = from;
    action->middle = is_long && aliased ? WB_AT_FIRST : action->to;
}

static void prepare_dft(wb_cpu_builder *builder, wb_line *line, wb_ready_action *action,
                        const wb_ends *ends, bool single, int threads) {
    const int64_t n = action->what.n;
    const wb_locality from = action->from == WB_AT_SOURCE ? ends->source_locality : WB_NEAR;
    const wb_locality to = action->to == WB_AT_TARGET ? ends->target_locality : WB_NEAR;
    if (single && (action->row = wb_plan_bytes(builder, sizeof *action->row))) {
        const wb_group group = {
            .lines = line->group,
            .in_dist = line->dists[action->from],
            .out_dist = line->dists[action->to],
            .in_locality = from,
            .out_locality = to,
            .may_spoil_input = action->from != WB_AT_SOURCE,
            .in_panels = action->in_panels,
        };
        wb_row_plan(builder, action->row, n, group, threads);
        line->scratch = wb_max(line->scratch, wb_total_scratch(action->row->sharing));
    }
    if (!single && (action->columns = wb_plan_bytes(builder, sizeof *action->columns))) {
        wb_columns_plan(builder, action->columns, n, line->pitch,
                        action->from == WB_AT_SOURCE ? ends->source_stride : line->pitch,
                        action->to == WB_AT_TARGET ? ends->target_stride : line->pitch);
        wb_columns_prefetch(action->columns, line->pitch, from, to);
        line->scratch = wb_max(line->scratch, action->columns->tile_bytes);
    }
}

static void prepare_odd(wb_cpu_builder *builder, wb_line *line, wb_ready_action *action,
                        int threads) {
    wb_odd *odd = action->odd = wb_plan_bytes(builder, sizeof *odd);
    if (!odd)
        return;
    wb_odd_plan(builder, odd, 2 * action->what.n - 1, action->what.mode[0], threads);
    line->scratch = wb_max(line->scratch, odd->middle_bytes + wb_total_scratch(odd->sharing));
}

static void prepare_whole(wb_cpu_builder *builder, const wb_line *line, wb_ready_action *action,
                          const wb_ends *ends, bool single) {
    wb_cpu_stage *stage = action->whole = wb_plan_bytes(builder, sizeof *stage);
    if (!stage)
        return;
    const wb_transform t = action->what.transform;
    const int64_t point = line->kernels->point_bytes;
    const int64_t in_stride =
        action->from == WB_AT_SOURCE ? ends->source_stride : point >> (t.kind != WINGBEAT_C2R);
    const int64_t out_stride =
        action->to == WB_AT_TARGET ? ends->target_stride : point >> (t.kind != WINGBEAT_R2C);
    *stage = action->what.kind == WB_ACTION_MATRIX
                 ? wb_matrix_plan(builder, t, single, in_stride, out_stride)
                 : wb_real_plan(line->kernels, t, line->group, in_stride, out_stride);
    stage->in_dist = line->dists[action->from];
    stage->out_dist = line->dists[action->to];
}

static void prepare_cosine(wb_cpu_builder *builder, const wb_line *line, wb_ready_action *action) {
    const wb_action *what = &action->what;
    action->cosine = wb_plan_bytes(builder, sizeof *action->cosine);
    if (action->cosine)
        *action->cosine =
            (wb_cosine){what->n, line->pitch, what->sine, phase_table(builder, &what->folds),
                        phase_table(builder, &what->rotations)};
}

void wb_line_plan(wb_line *line, const wb_recipe *recipe, wb_ends ends, int threads) {
    wb_cpu_builder *builder = recipe->builder;
    const int64_t bytes = wb_round_up(recipe->points * ends.pitch, WB_CACHE_LINE);
    *line = (wb_line){
        .dists = {ends.dists[WB_AT_SOURCE], ends.dists[WB_AT_TARGET], bytes, bytes},
        .kernels = builder->kernels,
        .single = recipe->single,
        .pitch = ends.pitch,
        .group = recipe->group,
        .buffers = !ends.direct_source,
        .buffer_bytes = recipe->group * bytes,
        .start = ends.direct_source ? WB_AT_SOURCE : WB_AT_FIRST,
        .actions = wb_plan_bytes(builder, recipe->count * (int64_t)sizeof(wb_ready_action)),
    };
    line->end = line->start;
    for (; line->count < recipe->count && !builder->failed; line->count++) {
        wb_ready_action *action = &line->actions[line->count];
        const wb_action *what = &recipe->actions[line->count];
        action->what = *what;
        action->from = line->end;
        action->threads = 1;
        choose_places(action, recipe, line->count, &ends);
        line->end = action->to;
        line->buffers = (int)wb_max(line->buffers, (int)action->middle - WB_AT_TARGET);
        if (what->kind == WB_ACTION_DFT)
            prepare_dft(builder, line, action, &ends, recipe->single, threads);
        else if (what->kind == WB_ACTION_ODD)
            prepare_odd(builder, line, action, threads);
        else if (wb_does_all(what))
            prepare_whole(builder, line, action, &ends, recipe->single);
        else if (recipe->single)
            action->threads = wb_threads_for(threads, what->n, extent(what) / PIECE);
        if (what->kind == WB_ACTION_FOLD || what->kind == WB_ACTION_MULTIPLY)
            action->table = phase_table(builder, &what->phases);
        if ((what->kind == WB_ACTION_REORDER || what->kind == WB_ACTION_CLEAR) &&
            (action->runs = wb_plan_bytes(builder, sizeof *action->runs)))
            wb_runs_plan(action->runs, what->runs);
        if (is_cosine(what))
            prepare_cosine(builder, line, action);
        if (what->kind == WB_ACTION_CONVOLVE)
            action->table = chirp_spectrum(builder, line, action - 1, what->phases);
    }
}

void wb_line_describe(const wb_line *line, wb_text *text) {
    static const char *const names[] = {
        "transform", "real fold", "real transform", "phases",      "chirp's spectrum", "turn",
        "reorder",   "zeros",     "cosine order",   "cosine fold", "real butterfly",   "matrix"};
    for (const wb_ready_action *a = line->actions; a < line->actions + line->count; a++) {
        wb_print(text, "%s%s", a == line->actions ? "" : ", ", names[a->what.kind]);
        if (a->what.kind != WB_ACTION_DFT && !a->odd)
            continue;
        wb_print(text, " %" PRId64 " (", a->odd ? a->odd->n1 * a->odd->n2 : a->what.n);
        if (a->odd)
            wb_odd_describe(a->odd, text);
        else if (a->row)
            wb_row_describe(a->row, text);
        else
            wb_columns_describe(a->columns, text);
        wb_print(text, ")");
    }
}
