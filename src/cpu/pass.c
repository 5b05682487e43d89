/* A pass runs either one line at a time, with vectors along the line, or a tile of lines at a time,
 * with one in each lane. The cost model picks the way, the loop that supplies the lanes, and the
 * instruction set: a narrower one wins where a wide vector cannot be filled. */
#include "cpu/pass.h"

#include "cpu/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Beyond these, a tile of lines would not stay in the second-level cache, and a line's buffers are
 * too large for each thread to have its own. */
#define LONGEST_IN_LANES 16384
#define LONGEST_FOR_ONE_THREAD (1 << 17)
/* Two threads took 1.3 times one's time over Bluestein's 33,000 points, on a Xeon. */
#define SHORTEST_SHARED_LINE 49152

/* Short single lines are taken in groups of about this size. */
#define GROUP_BYTES 4096

/* From this length on, only the widest instruction set is considered. */
#define FILLS_ANY_VECTOR 1024
/* Likewise for a lone line of so many vectors, unless they have forced it into a convolution. */
#define ENOUGH_VECTORS 16

#define TILE_COST 30      /* to start one */
#define TRANSFER_COST 120 /* to have any in a pass, which then has no shortcut */

/* ---- Planning -------------------------------------------------------------------------------- */

typedef struct way {
    double cost;
    const wb_kernels *kernels;
    bool single, whole;
    int loop;
    const wb_recipe *recipe;
} way;

/* Arrays that the pass never touches must not keep its loops from merging. */
static void merge_loops(wb_cpu_pass *pass) {
    unsigned arrays = 0;
    for (const wb_side *side = pass->sides; side < pass->sides + WB_SIDES; side++)
        arrays |= wb_side_arrays(side);
    for (int a = 0; a < WB_ARRAYS; a++) {
        pass->arrays = arrays >> a & 1 ? a + 1 : pass->arrays;
        for (int i = 0; i < pass->loop_count; i++)
            pass->loops[i].strides[a] *= arrays >> a & 1;
    }
    pass->loop_count = wb_merge_loops(pass->loops, pass->loop_count, pass->sides[WB_STORE].array);
    if (pass->loop_count == 0)
        pass->loops[pass->loop_count++] = (wb_loop){.n = 1};
    pass->all_lines = 1;
    for (int i = 0; i < pass->loop_count; i++)
        pass->all_lines *= pass->loops[i].n;
}

static int64_t group_size(const wb_cpu_pass *pass, const wb_kernels *kernels,
                          const wb_loop *lines) {
    const int64_t size = GROUP_BYTES / (pass->transform.n * kernels->point_bytes);
    const int64_t n = pass->transform.n;
    const bool is_real = wb_has_real_axis(pass->transform.kind) && n <= WB_CPU_MAX_REAL;
    const int64_t crossed = n <= 2 * WB_CPU_MAX_RADIX ? kernels->lanes << is_real : 1;
    return wb_min(wb_round_up(wb_max(size, 1), crossed), lines->n);
}

/* Real lines side by side, a number of each in every row. */
static bool is_unpaired(const wb_recipe *recipe) {
    return !recipe->single && recipe->actions[0].kind == WB_ACTION_MATRIX;
}

/* They have no buffers, so both arrays must hold them just so. */
static double access_unpaired(wb_cpu_pass *pass, const wb_recipe *recipe, const wb_loop *lines) {
    for (wb_side *side = &pass->sides[WB_LOAD]; side <= &pass->sides[WB_STORE]; side++) {
        side->line_stride = lines->strides[side->array];
        side->access = WB_ACCESS_DIRECT;
        if (side->line_stride != 1 || side->sweep || side->first || side->count < side->length)
            return WB_NEVER;
    }
    const int64_t vectors = wb_ceil_div(lines->n, (int64_t)2 * recipe->builder->kernels->lanes);
    return (recipe->cost * (double)vectors + TILE_COST) / (double)lines->n;
}

/* A matrix meets the elements of a line one by one anyway, and a real butterfly can. */
static bool needs_no_gathering(const wb_recipe *recipe, const wb_side *side) {
    return wb_does_all(recipe->actions) && side->access == WB_ACCESS_SCALAR &&
           !side->format.split && side->first == 0 && side->count == side->length;
}

/* Chooses each side's access for tiles cut from `lines`, and returns the cost of one line. */
static double choose_accesses(wb_cpu_pass *pass, const wb_recipe *recipe, const wb_loop *lines) {
    if (is_unpaired(recipe))
        return access_unpaired(pass, recipe, lines);
    const wb_kernels *kernels = recipe->builder->kernels;
    const int64_t fewest = lines->mark ? pass->shortest_slab : lines->n;
    double cost = recipe->cost, starts = 0;
    for (int i = 0; i < WB_SIDES && pass->sides[i].length; i++) {
        wb_side *side = &pass->sides[i];
        const bool may_be_direct =
            wb_can_be_direct(recipe, i == WB_STORE) && (recipe->single || fewest >= kernels->lanes);
        side->line_stride = lines->strides[side->array];
        side->access = wb_choose_access(side, recipe->single, may_be_direct);
        /* So few lines move in parts of vectors, which takes about twice as long. */
        const bool ragged = !recipe->single && lines->n < kernels->lanes * (side->real ? 2 : 1);
        const double moving = side->sweep ? wb_sweep_orient(kernels, side, recipe->single, lines)
                                          : wb_access_cost(kernels, side, recipe->single);
        if (needs_no_gathering(recipe, side)) {
            side->access = WB_ACCESS_DIRECT;
            cost += moving - WB_ACCESS_COST;
        } else {
            cost += moving * (ragged ? 2 : 1);
        }
        starts += side->access == WB_ACCESS_DIRECT ? 0 : TRANSFER_COST / (double)pass->all_lines;
    }
    if (recipe->single)
        return starts + cost + 100.0 / (double)recipe->group;
    if (recipe->points > LONGEST_IN_LANES)
        return WB_NEVER;
    if (2 * recipe->points * kernels->vector_bytes > WB_L1_BYTES)
        cost += (wb_is_filter(pass->transform.kind) ? 12 : 6) * (double)recipe->points;
    return starts +
           (cost * (double)wb_ceil_div(lines->n, kernels->lanes) + TILE_COST) / (double)lines->n;
}

static void write_recipe(wb_cpu_builder *builder, wb_recipe *recipe, const wb_cpu_pass *pass,
                         way w) {
    builder->kernels = w.kernels;
    const int64_t group = group_size(pass, w.kernels, &pass->loops[w.loop]);
    (w.whole ? wb_recipe_write_whole : wb_recipe_write)(builder, recipe, pass->transform, w.single,
                                                        group);
}

/* Whether no other way is worth the time that it takes to weigh it. */
static bool settles(const wb_cpu_pass *pass, const wb_recipe *recipe) {
    const int64_t n = pass->transform.n;
    if (pass->all_lines > 1 || n <= (int64_t)ENOUGH_VECTORS * recipe->builder->kernels->lanes)
        return false;
    for (int i = 0; i < recipe->count; i++)
        if (recipe->actions[i].kind == WB_ACTION_CONVOLVE)
            return wb_largest_factor(recipe->actions[i].phases.count) > WB_CPU_MAX_PRIME;
    return true;
}

/* One of the two recipes ends as that of the best way. */
static way choose_way(wb_cpu_builder *builder, wb_cpu_pass *pass, wb_recipe recipes[2]) {
    const int last = pass->loop_count - 1;
    pass->costs[false] = pass->costs[true] = WB_NEVER;
    way best = {2 * WB_NEVER, builder->sets[0], .single = true};
    const int sets = pass->transform.n < FILLS_ANY_VECTOR ? builder->set_count : 1;
    for (int i = 0; i < 4 * sets; i++) {
        way w = {
            .kernels = builder->sets[i / 4], .single = !(i & 2), .whole = !(i & 1), .loop = last};
        /* One line in a vector's lanes needs two transfers, so a short one is planned sooner. */
        if (!w.single && pass->all_lines == 1 && w.kernels->lanes > 1 &&
            best.cost < 2 * TRANSFER_COST)
            continue;
        wb_recipe *recipe = &recipes[best.recipe == recipes];
        w.recipe = recipe;
        write_recipe(builder, recipe, pass, w);
        for (; recipe->cost < WB_NEVER && w.loop >= (w.single ? last : 0); w.loop--) {
            w.cost = choose_accesses(pass, recipe, &pass->loops[w.loop]) * w.kernels->slowness;
            pass->costs[w.single] = fmin(pass->costs[w.single], w.cost);
            if (w.cost < best.cost)
                best = w;
        }
        if (i == 1 && best.cost < WB_NEVER && settles(pass, recipe))
            break;
    }
    if (!best.recipe) { /* a line so long that nothing has a cost, and memory will run out */
        write_recipe(builder, recipes, pass, best);
        best.recipe = recipes;
    }
    return best;
}

static bool is_direct(const wb_cpu_pass *pass, int side) {
    return pass->sides[side].access == WB_ACCESS_DIRECT;
}

static int64_t line_dist(const wb_side *side) { return side->line_stride * side->format.bytes; }

static bool moves_by_rows(const wb_side *side) {
    return side->sweep ? side->sweep->across : side->access <= WB_ACCESS_ZIP;
}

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
    /* With a buffer on both sides, a narrower tile was a tenth faster at 320 to 512 points. */
    if (pass->sides[WB_STORE].sweep && !is_direct(pass, WB_LOAD) &&
        recipe->points * pitch > WB_L2_BYTES / 8)
        return wb_min(pitch, 256);
    if (moves_by_rows(&pass->sides[WB_LOAD]) || moves_by_rows(&pass->sides[WB_STORE]))
        return pitch;
    /* Lines that are read one by one gain nothing from a wide tile but fewer calls. */
    const int64_t vectors = WB_L1_BYTES / 8 / recipe->points / kernels->vector_bytes;
    return wb_min(pitch, wb_max(vectors, 1) * kernels->vector_bytes);
}

static wb_pieces cut_tiles(const wb_cpu_pass *pass, int64_t lines) {
    return wb_cut(lines, pass->tiles.size, pass->tiles.least);
}

void wb_pass_plan(wb_cpu_builder *builder, wb_cpu_pass *pass, int threads) {
    merge_loops(pass);
    wb_recipe recipes[2];
    const way best = choose_way(builder, pass, recipes);
    const wb_kernels *kernels = builder->kernels = best.kernels;
    const wb_recipe *recipe = best.recipe;
    pass->single = best.single;
    pass->lines = pass->loops[best.loop];
    memmove(&pass->loops[best.loop], &pass->loops[best.loop + 1],
            (size_t)(--pass->loop_count - best.loop) * sizeof(wb_loop));
    choose_accesses(pass, recipe, &pass->lines);
    pass->outer = pass->all_lines / pass->lines.n;

    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    const wb_ends ends = {
        .pitch = choose_pitch(pass, recipe, threads),
        .direct_source = is_direct(pass, WB_LOAD),
        .direct_target = is_direct(pass, WB_STORE),
        .source_stride = load->stride * load->format.bytes,
        .target_stride = store->stride * store->format.bytes,
        .dists = {[WB_AT_SOURCE] = line_dist(load), [WB_AT_TARGET] = line_dist(store)},
        .source_locality = load->locality,
        .target_locality = store->locality,
        .in_place = pass->in_place,
    };
    const bool needs_vector =
        !pass->single && !best.whole && (ends.direct_source || ends.direct_target);
    pass->lane_bytes = is_unpaired(recipe) ? kernels->point_bytes / 2 : kernels->point_bytes;
    pass->tiles = wb_cut(pass->lines.n, recipe->group * ends.pitch / pass->lane_bytes,
                         needs_vector ? kernels->lanes : 1);

    const int64_t items = pass->outer * pass->tiles.count;
    const bool within_lines =
        pass->single &&
        recipe->points >= (items >= threads ? LONGEST_FOR_ONE_THREAD : SHORTEST_SHARED_LINE);
    wb_line_plan(&pass->line, recipe, ends, within_lines ? threads : 1);
    for (wb_side *side = pass->sides; side < pass->sides + WB_SIDES; side++)
        if (side->sweep) {
            wb_sweep_plan(kernels, side, pass->single, wb_min(pass->tiles.size, pass->lines.n),
                          within_lines ? threads : 1);
            pass->line.scratch = wb_max(pass->line.scratch, wb_total_scratch(side->sweep->sharing));
        }
    const int64_t points = recipe->points * pass->outer * pass->lines.n;
    pass->sharing = (wb_sharing){
        within_lines ? 1 : wb_threads_for(threads, points, items),
        pass->line.scratch + pass->line.buffers * pass->line.buffer_bytes,
    };
}

static bool is_plain(const wb_cpu_pass *pass) {
    return is_direct(pass, WB_LOAD) && is_direct(pass, WB_STORE) && !pass->sides[WB_TURN].length;
}

bool wb_pass_is_bare(const wb_cpu_pass *pass) {
    return pass->outer == 1 && pass->tiles.count == 1 && is_plain(pass);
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
    wb_print(text, ": %s (%s) > ", arrays[load->array], wb_access_name(load->access));
    wb_line_describe(&pass->line, text);
    wb_print(text, " > %s (%s); about %" PRId64 " vector operations a line", arrays[store->array],
             wb_access_name(store->access), (int64_t)pass->costs[pass->single]);
    if (pass->costs[!pass->single] < (double)INT64_MAX)
        wb_print(text, ", against %" PRId64 " %s", (int64_t)pass->costs[!pass->single],
                 pass->single ? "side by side" : "along each");
    wb_print(text, "\n");
}

/* ---- Running --------------------------------------------------------------------------------- */

void wb_locate_iteration(const wb_loop *loops, int count, int64_t index, int arrays,
                         wb_position *position) {
    for (int i = count - 1; index > 0; i--) {
        const int64_t n = loops[i].mark ? position->slab : loops[i].n;
        const int64_t rest = i > 0 ? index / n : 0, own = index - rest * n;
        for (int a = 0; a < arrays; a++)
            position->offsets[a] += own * loops[i].strides[a];
        index = rest;
    }
}

typedef struct job {
    const wb_cpu_pass *pass;
    const wb_position *position;
    wb_pieces tiles;
} job;

static void transfer(const wb_side *side, wb_transfer *t, char *buffer, bool storing) {
    t->buffer = buffer;
    t->storing = storing;
    if (!storing)
        wb_clear_padding(side, t);
    (side->sweep ? wb_sweep_run : wb_move_lines)(side, t);
    t->storing = false;
}

static bool must_scale(const job *j) { return j->pass->scales && j->position->call->scale != 1; }

static void scale(const wb_cpu_pass *pass, const wb_line_call *call, double factor) {
    const wb_line *line = &pass->line;
    const wb_side *side = &pass->sides[WB_STORE];
    const int64_t reals = side->real ? side->length : 2 * side->length;
    char *data = call->places[line->end];
    if (pass->single && line->end == WB_AT_TARGET && side->stride != 1)
        for (int64_t i = 0; i < call->group; i++)
            line->kernels->scale(data + i * line_dist(side), side->stride * side->format.bytes,
                                 side->length, side->format.bytes, factor);
    else if (pass->single)
        line->kernels->scale(data, line->dists[line->end], call->group, reals * line->pitch / 2,
                             factor);
    else if (line->end == WB_AT_TARGET)
        line->kernels->scale(data, side->stride * side->format.bytes, side->length, call->width,
                             factor);
    else
        line->kernels->scale(data, 0, 1, (reals + 1) / 2 * line->pitch, factor);
}

static char *line_start(const wb_side *side, const wb_transfer *t) {
    return wb_array_start(t->position, side->array) +
           (t->position->offsets[side->array] + t->line * side->line_stride) * side->format.bytes;
}

static inline void run_tile(const job *j, wb_transfer *t, wb_line_call *call) {
    const wb_cpu_pass *pass = j->pass;
    const wb_line *line = &pass->line;
    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    wb_pass_begin_tile(pass, call, t->lines);
    if (is_direct(pass, WB_LOAD))
        call->places[WB_AT_SOURCE] = line_start(load, t);
    else
        transfer(load, t, call->places[WB_AT_FIRST], false);
    if (is_direct(pass, WB_STORE))
        call->places[WB_AT_TARGET] = line_start(store, t);
    wb_line_run(line, call);
    if (pass->claims_source && pass->single && is_direct(pass, WB_LOAD) && load->stride == 1)
        wb_claim(call->places[WB_AT_SOURCE], line->dists[WB_AT_SOURCE], t->lines,
                 load->length * load->format.bytes);
    if (must_scale(j))
        scale(pass, call, j->position->call->scale);
    if (line->end != WB_AT_TARGET)
        transfer(store, t, call->places[line->end], true);
}

/* Many small transforms: each iteration of the innermost loop is one tile, from array to array.
 * After one of them, does up to `most` of those that follow, and returns how many. */
static int64_t run_plain(const job *j, int64_t done, int64_t most, wb_line_call *call) {
    const wb_cpu_pass *pass = j->pass;
    const wb_loop *loop = &pass->loops[pass->loop_count - 1];
    const wb_side *load = &pass->sides[WB_LOAD], *store = &pass->sides[WB_STORE];
    const int64_t n = loop->mark ? j->position->slab : loop->n;
    const int64_t count = wb_min(most, n - 1 - done % n);
    const int64_t in_dist = loop->strides[load->array] * load->format.bytes;
    const int64_t out_dist = loop->strides[store->array] * store->format.bytes;
    for (int64_t i = 0; i < count; i++) {
        call->places[WB_AT_SOURCE] += in_dist;
        call->places[WB_AT_TARGET] += out_dist;
        wb_line_run(&pass->line, call);
    }
    return count;
}

static void run_tiles(const void *given, int64_t begin, int64_t end, char *scratch) {
    const job *j = given;
    const wb_cpu_pass *pass = j->pass;
    const wb_line *line = &pass->line;
    wb_position position;
    wb_transfer t = {
        .kernels = line->kernels,
        .position = &position,
        .scratch = scratch,
        .pitch = line->pitch,
        .dist = pass->single ? line->dists[WB_AT_FIRST] : line->kernels->point_bytes,
        .single = pass->single,
    };
    wb_line_call call = {
        .inverse = j->position->call->inverse, .turn = &pass->sides[WB_TURN], .transfer = &t};
    wb_pass_lay_out(pass, &call, scratch);
    int64_t outer = begin ? begin / j->tiles.count : 0, tile = begin - outer * j->tiles.count;
    const bool plain =
        pass->loop_count > 0 && j->tiles.count == 1 && is_plain(pass) && !must_scale(j);
    for (int64_t left = end - begin; left > 0; outer++, tile = 0) {
        position = *j->position;
        wb_locate_iteration(pass->loops, pass->loop_count, outer, pass->arrays, &position);
        for (; tile < j->tiles.count && left > 0; tile++, left--) {
            t.line = wb_piece_start(&j->tiles, tile);
            t.lines = wb_piece_start(&j->tiles, tile + 1) - t.line;
            run_tile(j, &t, &call);
        }
        const int64_t more = plain ? run_plain(j, outer, left, &call) : 0;
        left -= more;
        outer += more;
    }
}

void wb_pass_run(const wb_cpu_pass *pass, const wb_position *position, char *scratch) {
    const job j = {pass, position,
                   pass->lines.mark ? cut_tiles(pass, position->slab) : pass->tiles};
    int64_t items = j.tiles.count;
    for (const wb_loop *loop = pass->loops; loop < pass->loops + pass->loop_count; loop++)
        items *= loop->mark ? position->slab : loop->n;
    wb_share(pass->sharing, run_tiles, &j, items, scratch);
}
