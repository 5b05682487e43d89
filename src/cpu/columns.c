/* The mixed-radix algorithm of Cooley and Tukey (1965), decimated in frequency and taken depth
 * first. With n = r m and w(a) = exp(-2 pi i a), a stage of radix r leaves r transforms of m
 * points:
 *
 *     X[k + r q] = sum over j < m of w(j q / m) [w(j k / n) sum over i < r of w(i k / r) x[j + m
 * i]]
 *
 * The first stage reads the input into a tile, where each of those is in one piece and is finished
 * in place, so that it stays in the nearest cache. The last stage writes to the output in natural
 * order. Input and output are thus crossed once, where Stockham's order would cross two arrays in
 * each stage. */
#include "cpu/columns.h"

#include "base/arith.h"
#include "cpu/tables.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_GENERATED_PRIME 13
#define TWIDDLE_COST 3.0
#define CROWDING_COST 9.0

double wb_stage_cost(const wb_kernels *kernels, int radix, bool twiddled) {
    const double memory = 2 + 8.0 / radix,
                 twiddles = twiddled ? TWIDDLE_COST - TWIDDLE_COST / radix : 0;
    if (radix > WB_CPU_MAX_RADIX || !kernels->butterflies[radix].leaf)
        return 2 * memory + twiddles + 3 + 0.6 * (double)wb_round_up(radix - 1, 8);
    const double spills = radix > kernels->registers           ? 3
                          : 4 * radix > 3 * kernels->registers ? 1.5
                                                               : 0;
    return memory + twiddles + spills + (double)kernels->butterflies[radix].operations / radix;
}

/* Chooses the first radix. */
static wb_cpu_choice search(wb_cpu_builder *builder, int64_t n) {
    const wb_kernels *kernels = builder->kernels;
    wb_cpu_choice best = {WB_NEVER, 0};
    if (n > INT32_MAX)
        return best;
    for (int radix = 2; radix <= WB_CPU_MAX_RADIX && radix <= n; radix++) {
        if (!kernels->butterflies[radix].leaf || (int32_t)n % radix)
            continue;
        const double rest = radix < n ? wb_columns_cost(builder, (int32_t)n / radix) : 0;
        const double cost = wb_stage_cost(kernels, radix, radix < n) + rest;
        if (cost < best.cost - 1e-9)
            best = (wb_cpu_choice){cost, radix};
        if (rest >= WB_NEVER)
            return best;
    }
    for (int p = LARGEST_GENERATED_PRIME + 2; !best.factor && p <= WB_CPU_MAX_PRIME; p += 2)
        if ((int32_t)n % p == 0) {
            const double rest = p < n ? wb_columns_cost(builder, n / p) : 0;
            best = (wb_cpu_choice){wb_stage_cost(kernels, p, p < n) + rest, p};
        }
    return best;
}

double wb_columns_cost(wb_cpu_builder *builder, int64_t n) {
    return wb_ask(builder, WB_ASK_COLUMNS, n, search).cost;
}

static int first_radix(wb_cpu_builder *builder, int64_t n) {
    return (int)wb_ask(builder, WB_ASK_COLUMNS, n, search).factor;
}

/* The points of a butterfly may be so far apart that they all fall in a few sets of the first-level
 * cache, and push each other out. Another stage is cheaper than that. */
double wb_crowding_cost(int radix, int64_t stride) {
    const int64_t alignment = wb_min(stride & -stride, WB_L1_BYTES / WB_L1_WAYS);
    return radix * alignment > WB_L1_BYTES ? CROWDING_COST : 0;
}

/* The first and the last radix. Those between them are chosen by length alone. */
typedef struct ends {
    double cost;
    int first, last;
} ends;

static double ends_crowding(int64_t n, ends e, int64_t in_stride, int64_t out_stride) {
    return wb_crowding_cost(e.first, n / e.first * in_stride) +
           wb_crowding_cost(e.last, n / e.last * out_stride);
}

static ends choose_ends(wb_cpu_builder *builder, int64_t n, int64_t in_stride, int64_t out_stride) {
    const wb_kernels *kernels = builder->kernels;
    ends best = {wb_columns_cost(builder, n), first_radix(builder, n), 1};
    if (best.cost >= WB_NEVER)
        return best;
    for (int64_t left = n; left > 1; left /= best.last)
        best.last = first_radix(builder, left);
    const double crowding = ends_crowding(n, best, in_stride, out_stride);
    best.cost += crowding;
    for (ends e = {.first = 2}; crowding > 0 && e.first <= WB_CPU_MAX_RADIX; e.first++) {
        if (!kernels->butterflies[e.first].leaf || n % e.first)
            continue;
        for (e.last = 2; e.last <= WB_CPU_MAX_RADIX; e.last++) {
            if (!kernels->butterflies[e.last].leaf || n / e.first % e.last)
                continue;
            e.cost = wb_stage_cost(kernels, e.first, true) + wb_stage_cost(kernels, e.last, false) +
                     ends_crowding(n, e, in_stride, out_stride);
            if (n > (int64_t)e.first * e.last)
                e.cost += wb_columns_cost(builder, n / e.first / e.last) + TWIDDLE_COST;
            if (e.cost < best.cost)
                best = e;
        }
    }
    return best;
}

double wb_strided_columns_cost(wb_cpu_builder *builder, int64_t n, int64_t in_stride,
                               int64_t out_stride) {
    return choose_ends(builder, n, in_stride, out_stride).cost;
}

/* A tile that cannot stay in the first-level cache, or whose rows come from beyond the second, does
 * best with long rows, which the processor fetches ahead. */
int64_t wb_columns_pitch(const wb_kernels *kernels, int64_t n, int64_t lines, int64_t footprint) {
    const bool near = footprint <= WB_L2_BYTES / 2 && n * 128 < WB_L1_BYTES;
    const int64_t narrowest = near || n > 2048 ? 128 : n > 512 ? 256 : 512;
    const int64_t fitting = WB_L1_BYTES / 2 / n / 128 * 128;
    return wb_min(wb_max(narrowest, wb_min(fitting, 1024)),
                  wb_round_up(lines * kernels->point_bytes, kernels->vector_bytes));
}

/* Past the end of a tile's row, a core fetches about as much again, and takes those lines from the
 * thread that is writing them. With eight tiles for each thread, few of its lines are in reach. */
int64_t wb_columns_shared_pitch(int64_t pitch, int64_t row_bytes, int64_t footprint, int threads) {
    if (threads == 1 || footprint > threads * WB_L2_BYTES)
        return pitch;
    return wb_min(pitch, wb_max(row_bytes / threads / 8 / 128, 1) * 128);
}

static void add_twiddles(wb_cpu_builder *builder, wb_cpu_stage *stage) {
    wb_cpu_table table = {
        .key = {WB_TABLE_TWIDDLES, stage->count, stage->radix},
        .count = stage->count * (stage->radix - 1),
        .modulus = stage->count * stage->radix,
        .with_conjugates = true,
    };
    if (wb_table_open(builder, &table)) {
        wb_pen pen;
        wb_pen_start(&pen, &table, table.data);
        for (int64_t m = 0; m < stage->count; m++)
            for (int k = 1; k < stage->radix; k++)
                wb_pen_put(&pen, m * k);
        wb_pen_finish(&pen);
    }
    wb_use_twiddles(stage, &table);
}

/* Roots j k, in the order in which the generic butterfly meets them. */
static inline void arrange_roots(char *to, const char *roots, int p, size_t point) {
    for (int first = 1; 2 * first < p; first += WB_CPU_PRIME_PAIRS) {
        int jk[WB_CPU_PRIME_PAIRS] = {0};
        for (int j = 1; 2 * j < p; j++) {
            _Pragma("GCC unroll 4") for (int b = 0; b < WB_CPU_PRIME_PAIRS; b++, to += point) {
                const int sum = jk[b] + first + b;
                jk[b] = sum >= p ? sum - p : sum;
                memcpy(to, roots + (size_t)jk[b] * point, point);
            }
        }
    }
}

static const void *generic_roots(wb_cpu_builder *builder, int p) {
    const int half = p / 2;
    wb_cpu_table table = {
        .key = {WB_TABLE_GENERIC, p},
        .count = wb_round_up(half, WB_CPU_PRIME_PAIRS) * half,
        .modulus = p,
    };
    if (wb_table_open(builder, &table)) {
        double roots[2 * (WB_CPU_MAX_PRIME + WB_ROOTS_AT_ONCE)];
        wb_pen pen;
        wb_pen_start(&pen, &table, roots);
        for (int k = 0; k < p; k++)
            wb_pen_put(&pen, k);
        wb_pen_lift(&pen);
        if (table.doubles)
            arrange_roots(table.data, (char *)roots, p, 2 * sizeof(double));
        else
            arrange_roots(table.data, (char *)roots, p, 2 * sizeof(float));
        wb_table_close(&table);
    }
    return table.data;
}

static void choose_kernel(wb_cpu_builder *builder, wb_cpu_stage *stage, bool leaf) {
    const wb_kernels *kernels = builder->kernels;
    if (stage->radix <= WB_CPU_MAX_RADIX && kernels->butterflies[stage->radix].leaf) {
        const wb_butterfly *butterfly = &kernels->butterflies[stage->radix];
        stage->run = leaf ? butterfly->leaf : butterfly->twiddled;
    } else {
        stage->run = kernels->generic;
        stage->roots = generic_roots(builder, stage->radix);
        builder->sums_bytes = wb_max(builder->sums_bytes, WB_CPU_MAX_PRIME * kernels->vector_bytes);
    }
    if (!leaf)
        add_twiddles(builder, stage);
}

void wb_columns_plan(wb_cpu_builder *builder, wb_columns *columns, int64_t n, int64_t pitch,
                     int64_t in_stride, int64_t out_stride) {
    columns->kernels = builder->kernels;
    columns->ends_in_tile = out_stride == WB_IN_TILE;
    int64_t out_dist = columns->ends_in_tile ? 0 : out_stride;
    const ends e = choose_ends(builder, n, in_stride == WB_IN_TILE ? pitch : in_stride, out_dist);
    for (int64_t left = n; left > 1; columns->count++) {
        wb_cpu_stage *stage = &columns->stages[columns->count];
        const bool first = left == n, outside = first && in_stride != WB_IN_TILE;
        const int radix = first            ? e.first
                          : left == e.last ? e.last
                                           : first_radix(builder, left / e.last);
        left /= radix;
        const int64_t dist = outside ? in_stride : pitch;
        /* Pieces that are an odd number of cache lines apart do not crowd into one set. */
        const bool padded = outside && left > 1 && left * pitch % 128 == 0;
        *stage = (wb_cpu_stage){
            .radix = radix,
            .reads_tile = !outside,
            .count = left,
            .in_stride = left * dist,
            .in_dist = dist,
            .out_stride = left * pitch + (padded ? WB_CACHE_LINE : 0),
            .out_dist = pitch,
        };
        choose_kernel(builder, stage, left == 1);
        if (first)
            columns->tile_bytes = wb_round_up(radix * stage->out_stride, WB_CACHE_LINE);
        if (left == 1 && !columns->ends_in_tile)
            stage->out_stride = out_dist;
        if (left == 1 && !first) {
            /* One call finishes all that the stage before it left. */
            stage->count = stage[-1].radix;
            stage->in_dist = stage[-1].out_stride;
            stage->out_dist =
                columns->ends_in_tile ? stage->in_dist : columns->out_dists[columns->count - 1];
        }
        columns->out_dists[columns->count] = out_dist;
        out_dist *= radix;
    }
}

/* A butterfly or two ahead hides the last cache and other cores. From memory, fetching the next
 * tile's part of each row is better (1.7 times at 2^20 points in fp64), since its page is open. */
static int64_t ahead(wb_locality locality, int64_t dist, int64_t pitch, bool alone) {
    if (locality == WB_NEAR)
        return 0;
    return locality == WB_IN_MEMORY || alone ? pitch
           : locality == WB_IN_LAST_CACHE    ? 2 * dist
                                             : dist;
}

void wb_columns_prefetch(wb_columns *columns, int64_t pitch, wb_locality input,
                         wb_locality output) {
    wb_cpu_stage *first = columns->stages, *last = first + columns->count - 1;
    const int64_t out_dist =
        columns->count > 2 ? columns->out_dists[columns->count - 3] : last->out_dist;
    first->in_ahead = ahead(input, first->in_dist, pitch, first == last);
    last->out_ahead = ahead(output, out_dist, pitch, first == last);
    first->owning = input == WB_IN_OTHER_CORES;
    last->owning |= output == WB_IN_OTHER_CORES;
}

int64_t wb_columns_row(const wb_columns *columns, int64_t k) {
    int64_t offset = 0;
    int32_t rest = (int32_t)k;
    for (const wb_cpu_stage *stage = columns->stages; rest > 0; rest /= stage++->radix)
        offset += rest % stage->radix * stage->out_stride;
    return offset;
}

void wb_columns_describe(const wb_columns *columns, wb_text *text) {
    for (int i = 0; i < columns->count; i++)
        wb_print(text, i ? " %d" : "%d", columns->stages[i].radix);
}

typedef struct descent {
    const wb_columns *columns;
    int64_t width, whole_width;
    bool inverse;
} descent;

/* Finishes the transforms that stage `level` has left in the tile. */
static void finish(const descent *d, int level, char *tile, char *out) {
    const wb_columns *columns = d->columns;
    const wb_cpu_stage *done = &columns->stages[level], *next = done + 1;
    if (level + 2 == columns->count) {
        if (columns->ends_in_tile)
            next->run(next, tile, tile, d->whole_width, d->inverse);
        else
            next->run(next, tile, out, d->width, d->inverse);
        return;
    }
    for (int k = 0; k < done->radix; k++) {
        char *piece = tile + k * done->out_stride;
        next->run(next, piece, piece, d->width, d->inverse);
        finish(d, level + 1, piece, out + k * columns->out_dists[level]);
    }
}

/* A lone butterfly on a ragged width. Its last vector overlaps the one before it, so it is
 * transformed first, and into the tile. */
static void run_ragged(const wb_columns *columns, const char *in, char *out, int64_t width,
                       char *tile, bool inverse) {
    const wb_cpu_stage *stage = columns->stages;
    const int64_t vector = columns->kernels->vector_bytes;
    const int64_t last = width - vector, whole = width & -vector;
    if (columns->ends_in_tile) {
        stage->run(stage, in + last, tile + whole, vector, inverse);
        stage->run(stage, in, tile, whole, inverse);
        return;
    }
    wb_cpu_stage aside = *stage;
    aside.out_stride = vector;
    aside.run(&aside, in + last, tile, vector, inverse);
    stage->run(stage, in, out, whole, inverse);
    const wb_move move = {
        .buffer = tile,
        .pitch = vector,
        .lines = columns->kernels->lanes,
        .count = (int64_t)2 * stage->radix,
        .data = out + last,
        .stride = stage->out_stride,
    };
    columns->kernels->copy[true](&move);
}

void wb_columns_run_stages(const wb_columns *columns, const char *in, char *out, int64_t width,
                           char *tile, bool inverse) {
    const wb_cpu_stage *first = columns->stages;
    if (columns->count == 1 && !wb_is_whole(columns, width)) {
        run_ragged(columns, in, out, width, tile, inverse);
        return;
    }
    const int64_t spare = -width & (columns->kernels->vector_bytes - 1);
    const descent d = {columns, width, width + spare, inverse};
    first->run(first, in, tile, width, inverse);
    if (columns->count > 1)
        finish(&d, 0, tile, out);
}
