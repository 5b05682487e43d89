/* A pass runs either one line at a time, with vectors along the line, or a tile of lines at a time,
 * with one in each lane. The cost model picks the way, the loop that supplies the lanes, and the
 * instruction set: a narrower one wins where a wide vector cannot be filled. */
#include "cpu/pass.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Beyond these, a tile of lines would not stay in the second-level cache, and a line's buffers are
 * too large for each thread to have its own. */
#define LONGEST_IN_LANES 16384
#define LONGEST_FOR_ONE_THREAD (1 << 17)

/* Short single lines are taken in groups of about this size. */
#define GROUP_BYTES 4096

/* From this length on, only the widest instruction set is considered. */
#define FILLS_ANY_VECTOR 1024

#define TILE_COST 30 /* to start one */

/* ---- Planning -------------------------------------------------------------------------------- */

typedef struct way {
    double cost;
    const wb_kernels *kernels;
    bool single, matrix;
    int loop;
} way;

static bool continues(const wb_cpu_pass *pass, const wb_cpu_loop *outer, const wb_cpu_loop *inner) {
    for (const wb_side *side = pass->sides; side < pass->sides + WB_SIDES; side++)
        if (side->length && outer->strides[side->array] != inner->n * inner->strides[side->array])
            return false;
    return !outer->is_slab && !inner->is_slab;
}

/* Sorts the loops by falling stride in the target, and merges those that continue one another. */
static void tidy_loops(wb_cpu_pass *pass) {
    const wb_cpu_array target = pass->sides[WB_STORE].array;
    wb_cpu_loop *loops = pass->loops;
    for (int i = 1; i < pass->loop_count; i++)
        for (int j = i;
             j > 0 && wb_abs(loops[j - 1].strides[target]) < wb_abs(loops[j].strides[target]);
             j--) {
            const wb_cpu_loop moved = loops[j];
            loops[j] = loops[j - 1];
            loops[j - 1] = moved;
        }
    int kept = 0;
    for (int i = 0; i < pass->loop_count; i++) {
        wb_cpu_loop loop = loops[i];
        if (loop.n == 1)
            continue;
        if (kept > 0 && continues(pass, &loops[kept - 1], &loop))
            loop.n *= loops[--kept].n;
        loops[kept++] = loop;
    }
    if (kept == 0)
        loops[kept++] = (wb_cpu_loop){.n = 1};
    pass->loop_count = kept;
}

static int64_t group_size(const wb_cpu_pass *pass, const wb_kernels *kernels,
                          const wb_cpu_loop *lines) {
    const int64_t size = GROUP_BYTES / (pass->transform.n * kernels->point_bytes);
    return wb_min(pass->transform.n <= 2 * WB_CPU_MAX_RADIX ? wb_round_up(size, kernels->lanes)
                                                            : wb_max(size, 1),
                  lines->n);
}

/* Real lines side by side, a number of each in every row. */
static bool is_unpaired(const wb_recipe *recipe) {
    return !recipe->single && recipe->steps[0].kind == WB_STEP_MATRIX;
}

/* They have no buffers, so both arrays must hold them just so. */
static double route_unpaired(wb_cpu_pass *pass, const wb_recipe *recipe, const wb_cpu_loop *lines) {
    for (wb_side *side = &pass->sides[WB_LOAD]; side <= &pass->sides[WB_STORE]; side++) {
        side->line_stride = lines->strides[side->array];
        side->route = WB_ROUTE_DIRECT;
        if (side->line_stride != 1 || wb_needs_conversion(side) || side->count < side->length)
            return WB_NEVER;
    }
    const int64_t vectors = wb_ceil_div(lines->n, (int64_t)2 * recipe->builder->kernels->lanes);
    return (recipe->cost * (double)vectors + TILE_COST) / (double)lines->n;
}

/* Routes the sides for tiles cut from `lines`, and returns the cost of one line. */
static double route(wb_cpu_pass *pass, const wb_recipe *recipe, const wb_cpu_loop *lines) {
    if (is_unpaired(recipe))
        return route_unpaired(pass, recipe, lines);
    const wb_kernels *kernels = recipe->builder->kernels;
    const int64_t fewest = lines->is_slab ? pass->shortest_slab : lines->n;
    double cost = recipe->cost;
    for (int i = 0; i < WB_SIDES && pass->sides[i].length; i++) {
        wb_side *side = &pass->sides[i];
        const bool may_be_direct = i == WB_LOAD_SPECTRUM
                                       ? recipe->single
                                       : wb_can_be_direct(recipe, i == WB_STORE) &&
                                             (recipe->single || fewest >= kernels->lanes);
        side->line_stride = lines->strides[side->array];
        side->route = wb_choose_route(side, recipe->single, may_be_direct);
        /* So few lines move in parts of vectors, which takes about twice as long. */
        const bool ragged = !recipe->single && lines->n < kernels->lanes * (side->real ? 2 : 1);
        cost += wb_route_cost(kernels, side, recipe->single) * (ragged ? 2 : 1);
    }
    if (recipe->single)
        return cost + 100.0 / (double)recipe->group;
    if (recipe->points > LONGEST_IN_LANES)
        return WB_NEVER;
    if (2 * recipe->points * kernels->vector_bytes > WB_L1_BYTES)
        cost += 6 * (double)recipe->points;
    return (cost * (double)wb_ceil_div(lines->n, kernels->lanes) + TILE_COST) / (double)lines->n;
}

static void write_recipe(wb_cpu_builder *builder, wb_recipe *recipe, const wb_cpu_pass *pass,
                         way w) {
    builder->kernels = w.kernels;
    const int64_t group = group_size(pass, w.kernels, &pass->loops[w.loop]);
    (w.matrix ? wb_recipe_write_matrix : wb_recipe_write)(builder, recipe, pass->transform,
                                                          w.single, group);
}

static way choose_way(wb_cpu_builder *builder, wb_cpu_pass *pass) {
    const int last = pass->loop_count - 1;
    pass->costs[false] = pass->costs[true] = WB_NEVER;
    way best = {2 * WB_NEVER, builder->sets[0], .single = true};
    const int sets = pass->transform.n < FILLS_ANY_VECTOR ? builder->set_count : 1;
    for (int i = 0; i < 4 * sets; i++) {
        way w = {.kernels = builder->sets[i / 4], .single = i & 1, .matrix = i & 2, .loop = last};
        wb_recipe recipe;
        write_recipe(builder, &recipe, pass, w);
        for (; recipe.cost < WB_NEVER && w.loop >= (w.single ? last : 0); w.loop--) {
            w.cost = route(pass, &recipe, &pass->loops[w.loop]) * w.kernels->slowness;
            pass->costs[w.single] = fmin(pass->costs[w.single], w.cost);
            if (w.cost < best.cost)
                best = w;
        }
    }
    return best;
}

static bool is_direct(const wb_cpu_pass *pass, int side) {
    return pass->sides[side].route == WB_ROUTE_DIRECT;
}

static int64_t line_step(const wb_side *side) { return side->line_stride * side->element_bytes; }

static int64_t choose_pitch(const wb_cpu_pass *pass, const wb_recipe *recipe, int threads) {
    const wb_kernels *kernels = recipe->builder->kernels;
    if (pass->single)
        return kernels->point_bytes;
    const int64_t pitch = wb_columns_pitch(kernels, recipe->points, pass->lines.n, pass->footprint);
    /* A buffer's pitch bears on the radices, which must not depend on the threads. */
    if (recipe->count == 1 && is_direct(pass, WB_LOAD) && is_direct(pass, WB_STORE) &&
        pass->outer < threads)
        return wb_columns_shared_pitch(
            pitch, pass->outer * pass->lines.n * kernels->point_bytes, pass->footprint,
            wb_threads_for(threads, recipe->points * pass->outer * pass->lines.n, threads));
    if (pass->sides[WB_LOAD].route <= WB_ROUTE_ZIP || pass->sides[WB_STORE].route <= WB_ROUTE_ZIP)
        return pitch;
    /* Lines that are read one by one gain nothing from a wide tile but fewer calls. */
    const int64_t vectors = WB_L1_BYTES / 8 / recipe->points / kernels->vector_bytes;
    return wb_min(pitch, wb_max(vectors, 1) * kernels->vector_bytes);
}

static wb_pieces cut_tiles(const wb_cpu_pass *pass, int64_t lines) {
    return wb_cut(lines, pass->tiles.size, pass->tiles.least);
}

void wb_pass_plan(wb_cpu_builder *builder, wb_cpu_pass *pass, int threads) {
    tidy_loops(pass);
    const way best = choose_way(builder, pass);
    const wb_kernels *kernels = best.kernels;
    wb_recipe recipe;
    write_recipe(builder, &recipe, pass, best);
    pass->single = best.single;
    pass->lines = pass->loops[best.loop];
    memmove(&pass->loops[best.loop], &pass->loops[best.loop + 1],
            (size_t)(--pass->loop_count - best.loop) * sizeof(wb_cpu_loop));
    route(pass, &recipe, &pass->lines);
    pass->outer = 1;
    for (int i = 0; i < pass->loop_count; i++)
        pass->outer *= pass->loops[i].n;

    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    const wb_ends ends = {
        .pitch = choose_pitch(pass, &recipe, threads),
        .direct_source = is_direct(pass, WB_LOAD),
        .direct_target = is_direct(pass, WB_STORE),
        .source_stride = load->stride * load->element_bytes,
        .target_stride = store->stride * store->element_bytes,
        .steps = {[WB_AT_SOURCE] = line_step(load),
                  [WB_AT_TARGET] = line_step(store),
                  [WB_AT_SPECTRUM] = line_step(&pass->sides[WB_LOAD_SPECTRUM])},
        .direct_spectrum = is_direct(pass, WB_LOAD_SPECTRUM),
        .source_distance = load->distance,
        .target_distance = store->distance,
        .in_place = pass->in_place,
    };
    const bool needs_vector =
        !pass->single && !best.matrix && (ends.direct_source || ends.direct_target);
    pass->lane_bytes = is_unpaired(&recipe) ? kernels->point_bytes / 2 : kernels->point_bytes;
    pass->tiles = wb_cut(pass->lines.n, recipe.group * ends.pitch / pass->lane_bytes,
                         needs_vector ? kernels->lanes : 1);

    const int64_t items = pass->outer * pass->tiles.count;
    const bool within_lines =
        pass->single && recipe.points >= LONGEST_FOR_ONE_THREAD / (items >= threads ? 1 : 4);
    wb_line_plan(&pass->line, &recipe, ends, within_lines ? threads : 1);
    if (pass->sides[WB_LOAD_SPECTRUM].length && !is_direct(pass, WB_LOAD_SPECTRUM))
        pass->spectrum_bytes = pass->line.buffer_bytes;
    const int64_t points = recipe.points * pass->outer * pass->lines.n;
    pass->sharing = (wb_sharing){
        within_lines ? 1 : wb_threads_for(threads, points, items),
        pass->line.scratch + pass->line.buffers * pass->line.buffer_bytes + pass->spectrum_bytes,
    };
}

static bool is_plain(const wb_cpu_pass *pass) {
    return is_direct(pass, WB_LOAD) && is_direct(pass, WB_STORE) &&
           !pass->sides[WB_LOAD_SPECTRUM].length;
}

bool wb_pass_is_bare(const wb_cpu_pass *pass) {
    return pass->single && pass->lines.n == 1 && is_plain(pass);
}

void wb_pass_describe(const wb_cpu_pass *pass, wb_text *text) {
    static const char *const arrays[] = {"input", "output", "work area"};
    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    wb_print(text, "length %" PRId64 ", %s, ", pass->transform.n, pass->line.kernels->name);
    if (pass->single)
        wb_print(text, "vectors along each line");
    else
        wb_print(text, "%" PRId64 " lines side by side", wb_min(pass->tiles.size, pass->lines.n));
    if (pass->sharing.threads > 1)
        wb_print(text, ", %d threads", pass->sharing.threads);
    wb_print(text, ": %s (%s) > ", arrays[load->array], wb_route_name(load->route));
    wb_line_describe(&pass->line, text);
    wb_print(text, " > %s (%s); about %" PRId64 " vector operations a line", arrays[store->array],
             wb_route_name(store->route), (int64_t)pass->costs[pass->single]);
    if (pass->costs[!pass->single] < (double)INT64_MAX)
        wb_print(text, ", against %" PRId64 " %s", (int64_t)pass->costs[!pass->single],
                 pass->single ? "side by side" : "along each");
    wb_print(text, "\n");
}

/* ---- Running --------------------------------------------------------------------------------- */

void wb_locate_step(const wb_cpu_loop *loops, int count, int64_t index,
                    int64_t offsets[WB_ARRAYS]) {
    for (int i = count - 1; index > 0; i--) {
        const int64_t rest = i > 0 ? index / loops[i].n : 0, step = index - rest * loops[i].n;
        for (int a = 0; a < WB_ARRAYS; a++)
            offsets[a] += step * loops[i].strides[a];
        index = rest;
    }
}

typedef struct job {
    const wb_cpu_pass *pass;
    const wb_frame *frame;
    const wb_cpu_loop *loops;
    wb_pieces tiles;
    char *data[WB_ARRAYS], *imaginary[WB_ARRAYS];
} job;

static void transfer(const job *j, int which, int64_t offset, int64_t lines, char *buffer) {
    const wb_cpu_pass *pass = j->pass;
    const wb_side *side = &pass->sides[which];
    wb_transfer t = {
        .data = j->data[side->array],
        .imaginary = j->imaginary[side->array],
        .offset = offset,
        .lines = pass->single ? 1 : lines,
        .buffer = buffer,
        .pitch = pass->line.pitch,
        .single = pass->single,
        .storing = which == WB_STORE,
        .shares = j->frame->call->callback_shared_bytes > 0,
    };
    for (; lines > 0; lines -= t.lines) {
        wb_transfer_lines(pass->line.kernels, side, &t);
        t.offset += side->line_stride;
        t.buffer += pass->line.steps[WB_AT_FIRST];
    }
}

static bool must_scale(const job *j) { return j->pass->scales && j->frame->call->scale != 1; }

static void scale(const wb_cpu_pass *pass, const wb_line_call *call, double factor) {
    const wb_line *line = &pass->line;
    const wb_side *side = &pass->sides[WB_STORE];
    const int64_t reals = side->real ? side->length : 2 * side->length;
    char *data = call->places[line->end];
    if (pass->single)
        line->kernels->scale(data, line->steps[line->end], call->group, reals * line->pitch / 2,
                             factor);
    else if (line->end == WB_AT_TARGET)
        line->kernels->scale(data, side->stride * side->element_bytes, side->length, call->width,
                             factor);
    else
        line->kernels->scale(data, 0, 1, (reals + 1) / 2 * line->pitch, factor);
}

static inline void run_tile(const job *j, const int64_t offsets[WB_ARRAYS], int64_t first,
                            int64_t lines, wb_line_call *call) {
    static const wb_cpu_place direct_places[WB_SIDES] = {WB_AT_SOURCE, WB_AT_TARGET,
                                                         WB_AT_SPECTRUM};
    const wb_cpu_pass *pass = j->pass;
    const wb_line *line = &pass->line;
    call->group = pass->single ? lines : 1;
    call->width = lines * pass->lane_bytes;
    /* Idle lanes are computed too, and must not hold subnormal numbers, which are slow. */
    if (call->width < line->pitch && (line->buffers || pass->spectrum_bytes))
        memset(call->places[WB_AT_FIRST], 0,
               (size_t)(line->buffers * line->buffer_bytes + pass->spectrum_bytes));
    int64_t at[WB_SIDES] = {0};
    for (int i = 0; i < WB_SIDES && pass->sides[i].length; i++) {
        const wb_side *side = &pass->sides[i];
        at[i] = offsets[side->array] + side->offset + first * side->line_stride;
        if (side->route == WB_ROUTE_DIRECT)
            call->places[direct_places[i]] = j->data[side->array] + at[i] * side->element_bytes;
        else if (i != WB_STORE)
            transfer(j, i, at[i], lines, call->places[i == WB_LOAD ? WB_AT_FIRST : WB_AT_SPECTRUM]);
    }
    wb_line_run(line, call);
    if (pass->claims_source && pass->single && is_direct(pass, WB_LOAD))
        wb_claim(call->places[WB_AT_SOURCE], line->steps[WB_AT_SOURCE], lines,
                 pass->sides[WB_LOAD].length * pass->sides[WB_LOAD].element_bytes);
    if (must_scale(j))
        scale(pass, call, j->frame->call->scale);
    if (line->end != WB_AT_TARGET)
        transfer(j, WB_STORE, at[WB_STORE], lines, call->places[line->end]);
}

/* Many small transforms: each step of the innermost loop is one tile, from array to array. Returns
 * how many steps it has done, which are at most `most`. */
static int64_t run_plain(const job *j, const int64_t offsets[WB_ARRAYS], int64_t step, int64_t most,
                         wb_line_call *call) {
    const wb_cpu_pass *pass = j->pass;
    const wb_cpu_loop *loop = &j->loops[pass->loop_count - 1];
    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    const int64_t count = wb_min(most, loop->n - step % loop->n);
    const int64_t in_step = loop->strides[load->array] * load->element_bytes;
    const int64_t out_step = loop->strides[store->array] * store->element_bytes;
    run_tile(j, offsets, 0, j->tiles.total, call);
    for (int64_t i = 1; i < count; i++) {
        call->places[WB_AT_SOURCE] += in_step;
        call->places[WB_AT_TARGET] += out_step;
        wb_line_run(&pass->line, call);
    }
    return count;
}

static void run_tiles(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_cpu_pass *pass = j->pass;
    wb_line_call call = {.inverse = j->frame->call->inverse,
                         .conjugate = j->frame->call->conjugate};
    wb_pass_lay_out(pass, &call, scratch);
    int64_t step = begin ? begin / j->tiles.count : 0, tile = begin - step * j->tiles.count;
    const bool plain =
        pass->loop_count > 0 && j->tiles.count == 1 && is_plain(pass) && !must_scale(j);
    for (int64_t left = end - begin; left > 0; step++, tile = 0) {
        int64_t offsets[WB_ARRAYS];
        memcpy(offsets, j->frame->offsets, sizeof offsets);
        wb_locate_step(j->loops, pass->loop_count, step, offsets);
        if (plain) {
            const int64_t done = run_plain(j, offsets, step, left, &call);
            left -= done;
            step += done - 1;
            continue;
        }
        for (; tile < j->tiles.count && left > 0; tile++, left--) {
            const int64_t first = wb_piece_start(&j->tiles, tile);
            run_tile(j, offsets, first, wb_piece_start(&j->tiles, tile + 1) - first, &call);
        }
    }
}

void wb_pass_run(const wb_cpu_pass *pass, const wb_frame *frame, char *scratch) {
    const wb_call *call = frame->call;
    wb_cpu_loop loops[WB_MAX_LOOPS];
    int64_t outer = 1;
    for (int i = 0; i < pass->loop_count; i++) {
        loops[i] = pass->loops[i];
        if (loops[i].is_slab)
            loops[i].n = frame->slab;
        outer *= loops[i].n;
    }
    /* With every member named, the compiler does not clear it first. */
    const job j = {
        .pass = pass,
        .frame = frame,
        .loops = loops,
        .tiles = pass->lines.is_slab ? cut_tiles(pass, frame->slab) : pass->tiles,
        .data = {call->in, call->out, frame->middle, (char *)call->spectrum},
        .imaginary = {call->in_imaginary, call->out_imaginary, NULL, NULL},
    };
    wb_share(pass->sharing, run_tiles, &j, outer * j.tiles.count, scratch);
}
