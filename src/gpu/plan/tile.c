/* The search for a pass's tile: its radices, its width, its stages and its threads. */
#include "base/arith.h"
#include "gpu/plan/search.h"

#include <math.h>
#include <string.h>

#define MOST_THREADS 1024
#define MOST_POINTS_A_THREAD 80 /* more only makes the kernel slow to compile */
#define FEWEST_POINTS 128       /* in a tile that could be wider */
#define SHORTEST_RUN 64         /* bytes in a row, below which memory slows to half its speed */

/* Threads, and blocks to a multiprocessor of 64 K registers. */
static const struct {
    int threads, resident;
} classes[WB_CLASSES] = {{128, 8}, {128, 5}, {128, 3}, {256, 4}, {256, 3},
                         {256, 2}, {512, 2}, {512, 1}, {1024, 1}};

typedef struct tile_search {
    wb_search *search;
    const wb_pass *pass;
    int64_t fused_chunks;
    int largest_cluster;
    wb_choice *best;
    wb_tile tile;
    int transformed_digits;
    int neighbours[2]; /* the looped dim with the smallest step in each port, or -1 */
} tile_search;

int wb_most_shared_bytes(const wb_search *search) {
    const bool callbacks = search->problem->load_callback || search->problem->store_callback;
    return search->machine->shared_per_block - (callbacks ? WINGBEAT_MAX_CALLBACK_SHARED_BYTES : 0);
}

double wb_disturbance(wb_search *search, double range) {
    if (!search->random)
        return 1;
    search->random = (search->random * 6364136223846793005U + 1442695040888963407U) | 1;
    return pow(range, (double)(search->random >> 11) / 0x1p52 - 1);
}

/* ---- Threads --------------------------------------------------------------------------------- */

static void offer(tile_search *t, const wb_demand *demand, int resident, wb_choice *best) {
    const double tiles = (double)(wb_tile_count(t->pass, &t->tile) * wb_max(t->fused_chunks, 1));
    const wb_machine *machine = t->search->machine;
    const bool may_prefetch = machine->prefetches && !t->fused_chunks &&
                              !t->pass->ports[WB_SOURCE].cached &&
                              tiles > resident * machine->processors && demand->runs > 0;
    for (int prefetches = 0; prefetches <= may_prefetch; prefetches++) {
        t->tile.prefetches = prefetches;
        const double seconds =
            wb_tiles_seconds(machine, t->pass, &t->tile, demand, resident, tiles) *
            wb_disturbance(t->search, 1.2);
        if (seconds < best->seconds)
            *best = (wb_choice){seconds, resident, t->tile};
    }
}

static void try_threads(tile_search *t, int threads, int points) {
    const wb_machine *machine = t->search->machine;
    wb_tile *tile = &t->tile;
    if (threads > MOST_THREADS || points > threads * MOST_POINTS_A_THREAD)
        return;
    tile->threads = threads;
    tile->held = (int)wb_min(wb_ceil_div(points, threads), t->pass->fp64 ? 10 : 20);
    wb_demand demand = wb_tile_demand(machine, t->pass, tile);
    demand.latency += t->fused_chunks ? machine->model.fused_latency : 0;
    const int shared = tile->shared_bytes + WB_BROADCAST_BYTES;
    const int safe = (int)(demand.registers * machine->register_margin);
    if (safe && (demand.registers > machine->registers_per_thread ||
                 !wb_resident_blocks(machine, threads, safe, shared)))
        return;
    /* A kernel that is a few registers short spills little, which may be worth another block. */
    const int fit = wb_resident_blocks(machine, threads, demand.registers, shared);
    const int squeezed = wb_resident_blocks(machine, threads, demand.registers * 7 / 8, shared);
    if (!t->fused_chunks) {
        for (int resident = fit; resident > 0 && 3 * resident >= fit; resident = resident * 3 / 4)
            offer(t, &demand, resident, t->best);
        if (squeezed > fit)
            offer(t, &demand, fit + 1, t->best);
        return;
    }
    for (int i = 0; i < WB_CLASSES; i++)
        if (classes[i].threads == threads && squeezed >= classes[i].resident)
            offer(t, &demand, classes[i].resident, &t->best[i]);
}

/* A block of its own has as many threads as some stage has butterflies, or half as many. */
static void try_all_threads(tile_search *t, int points) {
    int tried[2 * WB_MAX_STAGES + WB_CLASSES], count = 0;
    for (int i = 0; i < (t->fused_chunks ? WB_CLASSES : 2 * t->tile.stage_count); i++) {
        int threads = t->fused_chunks ? classes[i].threads : 0;
        if (!threads && t->tile.stages[i / 2].digit != WB_COPY) {
            const int butterflies = wb_butterfly_count(t->pass, &t->tile, i / 2);
            const int64_t rounds = wb_ceil_div(butterflies, MOST_THREADS) + i % 2;
            threads = (int)wb_round_up(wb_ceil_div(butterflies, rounds), t->search->machine->warp);
        }
        bool fresh = threads > 0 && (!t->fused_chunks || points >= 2 * threads || threads <= 128);
        for (int j = 0; j < count; j++)
            fresh = fresh && tried[j] != threads;
        if (fresh)
            try_threads(t, tried[count++] = threads, points);
    }
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static void order_digits(const wb_pass *pass, wb_tile *tile, int port) {
    const bool absent = port == WB_TURN && (pass->embedding.algorithm || !pass->ports[port].arrays);
    uint64_t keys[WB_MAX_DIGITS];
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        /* A turn with no operand has at most an embedding's table, in order of frequency. */
        const int64_t step = !absent                   ? wb_digit_step(pass, digit, port)
                             : digit->dim < pass->rank ? wb_done_before(pass, digit)
                                                       : pass->dims[digit->dim].done;
        wb_insert_sorted(tile->orders[port], keys, i, i, wb_stride_rank(step));
    }
}

/* What a tile has of a port for each value of a digit, before that digit changes. */
static int64_t bytes_below(const wb_pass *pass, const wb_tile *tile, int digit, int port) {
    int64_t bytes = wb_element_bytes(&pass->ports[port].array);
    for (int i = 0; tile->orders[port][i] != digit; i++)
        bytes *= tile->digits[tile->orders[port][i]].extent;
    return bytes;
}

/* Whether a stage on this digit would leave its threads too little of a port in a row. */
static bool scatters(const tile_search *t, int digit, int port) {
    const wb_pass *pass = t->pass;
    const wb_tile *tile = &t->tile;
    const int64_t bytes = bytes_below(pass, tile, digit, port);
    const bool along = tile->digits[tile->orders[port][0]].dim == 0;
    const bool ragged = port == WB_TARGET && bytes % t->search->machine->sector_bytes != 0 &&
                        !pass->ports[port].map.half;
    return bytes < (ragged && along ? 256 : SHORTEST_RUN) ||
           (along && wb_copies_in_order(pass, port));
}

static void add_stage(wb_tile *tile, int digit, wb_flow flow, int port) {
    tile->stages[tile->stage_count++] = (wb_stage){(int8_t)digit, (int8_t)flow, (int8_t)port};
}

/* The digits go forward dim by dim, so that the last stage crosses the outermost. So does the
 * first, if that dim has a digit to spare and no half digit must lead. */
static int forward_sequence(const tile_search *t, int *sequence) {
    const int count = t->transformed_digits;
    int lead = count - 1;
    while (lead > 0 && t->tile.digits[lead - 1].dim == t->pass->rank - 1)
        lead--;
    if (t->pass->real || (lead == count - 1 && t->pass->flow != WB_ROUND))
        lead = 0;
    sequence[0] = lead;
    for (int i = 1; i < count; i++)
        sequence[i] = i <= lead ? i - 1 : i;
    return count;
}

/* A cluster can pay only for a tile that would have a multiprocessor to itself. */
static bool suits_cluster(const tile_search *t, int points) {
    const wb_pass *pass = t->pass;
    const wb_tile *tile = &t->tile;
    const int bytes = points * wb_complex_bytes(pass), room = wb_most_shared_bytes(t->search);
    const int radix = tile->digits[tile->cluster_digit].radix;
    const int port = wb_divided_port(pass);
    const int64_t run =
        bytes_below(pass, tile, tile->cluster_digit, port) * (radix / tile->cluster);
    return radix % tile->cluster == 0 && points / radix % tile->cluster == 0 && bytes >= room / 2 &&
           bytes / tile->cluster >= room / 8 && run >= SHORTEST_RUN;
}

static void try_cluster(tile_search *t, int points) {
    wb_tile *tile = &t->tile;
    const int entry = wb_complex_bytes(t->pass), room = wb_most_shared_bytes(t->search);
    const int share = points / tile->cluster;
    if (tile->cluster > 1 && !suits_cluster(t, points))
        return;
    /* Reals that are copied take a complex place each. Padding adds about a part in 16. */
    int entries = share;
    for (int s = 0; s < tile->stage_count; s++)
        if (tile->stages[s].digit == WB_COPY)
            entries = (int)wb_max(entries, wb_butterfly_count(t->pass, tile, s));
    tile->shared_bytes = tile->stage_count > 1 ? entries * entry + entries * entry / 16 : 0;
    if (tile->shared_bytes + WB_BROADCAST_BYTES <= room)
        try_all_threads(t, share);
}

/* Each thread of a pair loads every input, and has only one part of each output. So it can neither
 * store to a port, nor apply twiddles on the way back; and a callback must not be asked twice. */
static bool suits_pairs(const wb_pass *pass, const wb_tile *tile) {
    for (int s = 0; s < tile->stage_count; s++) {
        const wb_stage *stage = &tile->stages[s];
        if (wb_is_paired(pass, tile, stage->digit) &&
            (s == tile->stage_count - 1 || (s == 0 && pass->ports[WB_SOURCE].array.callback) ||
             (stage->flow != WB_FORWARD && wb_done_before(pass, &tile->digits[stage->digit]) > 1) ||
             stage->flow == WB_ROUND))
            return false;
    }
    return true;
}

static void try_stages(tile_search *t, int points) {
    const wb_pass *pass = t->pass;
    wb_tile *tile = &t->tile;
    int sequence[WB_MAX_DIGITS] = {0};
    const int count = forward_sequence(t, sequence), turn = sequence[count - 1];
    const int first = pass->flow == WB_BACKWARD ? turn : sequence[0];
    const int last = pass->flow == WB_FORWARD ? turn : sequence[0];
    const bool copies[2] = {scatters(t, first, WB_SOURCE) || wb_is_paired(pass, tile, first),
                            scatters(t, last, WB_TARGET) || wb_is_paired(pass, tile, last)};
    for (int variant = 0; variant < 4; variant++) {
        const bool copy_in = variant & 1, copy_out = variant & 2;
        if ((copy_in && !copies[0]) || (copy_out && !copies[1]))
            continue;
        tile->stage_count = 0;
        if (copy_in)
            add_stage(tile, WB_COPY, pass->flow, WB_SOURCE);
        for (int i = 0; pass->flow != WB_BACKWARD && i < count - 1; i++)
            add_stage(tile, sequence[i], WB_FORWARD, WB_SOURCE);
        add_stage(tile, turn, pass->flow, pass->flow == WB_ROUND ? WB_TURN : WB_SOURCE);
        for (int i = count - 2; pass->flow != WB_FORWARD && i >= 0; i--)
            add_stage(tile, sequence[i], WB_BACKWARD, WB_SOURCE);
        if (copy_out)
            add_stage(tile, WB_COPY, pass->flow, WB_TARGET);
        tile->stages[0].port = WB_SOURCE;
        if (tile->stage_count > 1)
            tile->stages[tile->stage_count - 1].port = WB_TARGET;
        if (!suits_pairs(pass, tile))
            continue;

        tile->cluster_digit = pass->real ? turn : sequence[0];
        const bool direct = wb_divided_port(pass) == WB_TARGET ? !copy_in : !copy_out;
        for (tile->cluster = 1; tile->cluster <= (direct && count > 1 ? t->largest_cluster : 1);
             tile->cluster *= 2)
            try_cluster(t, points);
    }
}

/* ---- Widths ---------------------------------------------------------------------------------- */

static int64_t step_of_dim(const wb_pass *pass, int dim, int port) {
    return wb_abs(wb_digit_step(pass, &(wb_digit){.dim = dim}, port));
}

/* The looped dim with the smallest step in a port, among those that the tile lacks. */
static int nearest_dim(const wb_pass *pass, const wb_tile *tile, int port) {
    int nearest = -1;
    for (int i = pass->rank; i < pass->dim_count; i++)
        if (wb_tile_width(pass, tile, i) == 1 &&
            (nearest < 0 || wb_stride_rank(step_of_dim(pass, i, port)) <
                                wb_stride_rank(step_of_dim(pass, nearest, port))))
            nearest = i;
    return nearest;
}

/* Takes up to `width` of a dim into the tile, and returns how much. A width that does not divide
 * the dim is evened out, unless that would cost the runs their alignment. */
static int widen(tile_search *t, int dim, int width) {
    const int64_t n = t->pass->dims[dim].n, tiles = wb_ceil_div(n, width);
    const bool even_out = tiles <= 2 || (tiles <= 8 && n % 4 != 0);
    const int extent = even_out ? (int)wb_ceil_div(n, tiles) : width;
    if (extent > 1 && t->tile.digit_count < WB_MAX_DIGITS)
        t->tile.digits[t->tile.digit_count++] =
            (wb_digit){.dim = dim, .radix = 1, .extent = extent};
    return extent;
}

/* Whether a port has its neighbours in memory along a looped dim rather than a transformed one. */
static bool wants_width(const tile_search *t, int port) {
    const int dim = t->neighbours[port];
    const wb_link *link = &t->pass->dims[0].links[port];
    return dim >= 0 && step_of_dim(t->pass, dim, port) < wb_abs(link->stride * link->weight);
}

/* Returns the width that the dims could supply. */
static int try_width(tile_search *t, int width, int line_points) {
    wb_tile *tile = &t->tile;
    tile->digit_count = t->transformed_digits;
    const int port = wants_width(t, WB_TARGET) ? WB_TARGET : WB_SOURCE;
    int taken = 1;
    if (port == WB_TARGET && wants_width(t, WB_SOURCE) && t->neighbours[0] != t->neighbours[1]) {
        int side = 1;
        while (4 * side * side <= width)
            side *= 2;
        taken = widen(t, t->neighbours[WB_SOURCE], side);
    }
    while (2 * taken <= width && tile->digit_count < WB_MAX_DIGITS) {
        const int dim = nearest_dim(t->pass, tile, port);
        if (dim < 0)
            break;
        taken *= widen(t, dim, width / taken);
    }
    for (int i = 0; i < (t->pass->flow == WB_ROUND ? WB_PORTS : WB_TURN); i++)
        order_digits(t->pass, tile, i);
    try_stages(t, taken * line_points);
    return taken;
}

static void try_widths(tile_search *t) {
    const wb_pass *pass = t->pass;
    int64_t line = 1, all = 1;
    for (int i = 0; i < t->transformed_digits; i++)
        line *= t->tile.digits[i].extent;
    for (int i = pass->rank; i < pass->dim_count; i++)
        all *= pass->dims[i].n;
    const int64_t own = t->search->machine->shared_per_block / wb_complex_bytes(pass);
    const int64_t room = own * t->largest_cluster;
    /* Rows need only enough width to keep a block busy, and any number will do. */
    const bool columns = wants_width(t, WB_SOURCE) || wants_width(t, WB_TARGET);
    const int64_t most_points = columns ? wb_max(4096, 32 * line) : wb_max(4096, line);
    const bool thirds = !columns && (line & (line - 1)) != 0;
    for (int width = 1; width * line <= wb_min(room, most_points); width *= 2) {
        const bool last = width >= all || 2 * line * width > room;
        if (last || 2 * line * width > own ||
            (width * line >= FEWEST_POINTS && (!columns || width > 1)))
            try_width(t, width, (int)line);
        if (last)
            break;
        if (thirds && width > 1 && width <= 8 && width * line >= FEWEST_POINTS)
            try_width(t, width / 2 * 3, (int)line);
    }
}

/* ---- Radices --------------------------------------------------------------------------------- */

static bool add_digits(tile_search *t, int dim, const wb_radices *radices, bool rising) {
    wb_tile *tile = &t->tile;
    if (tile->digit_count + radices->count > WB_MAX_DIGITS - 2)
        return false;
    int time = (int)t->pass->dims[dim].n, frequency = 1;
    for (int i = 0; i < radices->count; i++) {
        const int radix = radices->radix[rising ? radices->count - 1 - i : i];
        const bool half = t->pass->real && tile->digit_count == 0;
        time /= radix;
        tile->digits[tile->digit_count++] =
            (wb_digit){dim, radix, half ? radix / 2 + 1 : radix, time, frequency, 0};
        frequency *= radix;
    }
    return true;
}

/* A half digit has the registers of half its radix, and wastes less the larger it is. With `lead`,
 * it takes the largest factor up to twice the limit. */
static bool choose_digits(tile_search *t, int most, bool lead, bool rising) {
    t->tile.digit_count = 0;
    for (int dim = 0; dim < t->pass->rank; dim++) {
        const int64_t n = t->pass->dims[dim].n;
        int first = lead && dim == 0 ? 2 * most : 1;
        while (n % first != 0)
            first--;
        wb_radices radices;
        if (!wb_choose_radices(n / first, most, &radices))
            return false;
        if (first > 1) {
            radices.count -= n == first;
            memmove(radices.radix + 1, radices.radix, (size_t)radices.count++ * sizeof(int));
            radices.radix[0] = first;
        }
        if (!add_digits(t, dim, &radices, rising))
            return false;
    }
    t->transformed_digits = t->tile.digit_count;
    return true;
}

/* A cluster's barriers empty L1, on whose tables a round trip depends. The blocks of a real forward
 * pass would write mirror images into each other's sectors, which took up to twice the time on an
 * H100. A cosine transform's copy would reach into other blocks. */
static bool may_take_cluster(const wb_pass *pass) {
    return pass->real ? pass->flow == WB_BACKWARD && !pass->ports[WB_TARGET].map.r2r
                      : pass->flow != WB_ROUND;
}

void wb_choose_tile(wb_search *search, const wb_pass *pass, int64_t fused_chunks, wb_choice *best) {
    /* The first is for complex fp32 alone, and does not rule out lists with more stages. */
    static const int limits[] = {48, 32, 25, 20, 16, 12, 8, 5};
    for (int i = 0; i < (fused_chunks ? WB_CLASSES : 1); i++)
        best[i].seconds = INFINITY;
    double points = pass->real ? 0.5 : 1;
    for (int i = 0; i < pass->rank; i++)
        points *= (double)pass->dims[i].n;
    const bool alone = fused_chunks || !may_take_cluster(pass);
    const int cluster = alone ? 1 : (int)wb_max(search->machine->largest_cluster, 1);
    if (points * wb_complex_bytes(pass) > cluster * search->machine->shared_per_block)
        return;

    tile_search t = {search, pass, fused_chunks, cluster, .best = best};
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        t.neighbours[port] = nearest_dim(pass, &t.tile, port);
    wb_digit tried[2 * WB_COUNT(limits)][WB_MAX_DIGITS];
    int count = 0, fewest = WB_MAX_DIGITS;
    for (int i = pass->fp64 || pass->real ? 2 : 0; i < 2 * WB_COUNT(limits); i++) {
        const bool other = i % 2;
        if (!choose_digits(&t, limits[i / 2], other && pass->real, other && !pass->real))
            continue;
        const size_t bytes = (size_t)t.transformed_digits * sizeof(wb_digit);
        fewest = i < 2 ? fewest : (int)wb_min(fewest, t.transformed_digits);
        bool fresh = t.transformed_digits <= fewest + pass->rank;
        for (int j = 0; j < count; j++)
            fresh = fresh && memcmp(tried[j], t.tile.digits, bytes) != 0;
        if (fresh) {
            memcpy(tried[count++], t.tile.digits, sizeof tried[0]);
            try_widths(&t);
        }
    }
}
