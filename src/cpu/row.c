/* The four-step algorithm (Gentleman and Sande, 1966; Bailey, 1990). A line of n1 n2 points is a
 * matrix of n1 rows. Transform its columns, multiply point k of column m by exp(-2 pi i k m / n),
 * transpose, and transform the columns again: that leaves the spectrum in natural order, and every
 * vector holds neighbouring columns.
 *
 * For a short line n1 is one butterfly, which twiddles and transposes in registers, and the whole
 * matrix is the tile. A long line is nearly square, and both halves go through it tile by tile. Its
 * twiddles are products of two small tables, since one of n points would be a third array to read
 * and would take longer to compute than the transform.
 *
 * In place, the transposition would overwrite columns that are still to be read. So a very long
 * line first gathers the columns of each tile into one panel, as transpose.c does, and each panel
 * is then transposed onto itself. That costs one more pass, and saves a second array. */
#include "cpu/row.h"

#include "cpu/tables.h"

#include <inttypes.h>
#include <math.h>

#define LONGEST_SHORT_BYTES (WB_L2_BYTES / 4)
#define SPLITS_TO_TRY 6
#define HALVES_COST 40 /* to start two kernels in place of one */
#define LONG_COST 200

static double vectors(const wb_kernels *kernels, int64_t lines) {
    return (double)wb_ceil_div(lines, kernels->lanes);
}

static double transpose_cost(const wb_kernels *kernels) {
    return __builtin_ctz((unsigned)kernels->lanes);
}

/* A short line that would fill the first-level cache takes its second half in strips. */
static int64_t short_pitch(const wb_kernels *kernels, int64_t n1, int64_t n2) {
    const int64_t row = wb_round_up(n1, kernels->lanes) * kernels->point_bytes;
    return n2 * row > WB_L1_BYTES / 2 ? wb_min(row, WB_STRIP) : row;
}

/* Of `lines` columns of n points. */
static double columns_cost(wb_cpu_builder *builder, int64_t n, int64_t lines, int64_t in_stride,
                           int64_t out_stride, double more) {
    const double each = wb_strided_columns_cost(builder, n, in_stride, out_stride) + more;
    return vectors(builder->kernels, lines) * (double)n * each;
}

static double short_cost(wb_cpu_builder *builder, int n1, int64_t n2) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t point = kernels->point_bytes, pitch = short_pitch(kernels, n1, n2);
    const double rows = (double)wb_round_up(n1, kernels->lanes);
    const double each = wb_stage_cost(kernels, n1, true) + wb_crowding_cost(n1, n2 * point);
    const double strip = (double)(n2 * wb_max(pitch, WB_STRIP)) / (double)WB_L1_BYTES;
    const double far = strip > 1 ? 1.5 * strip : 0;
    return vectors(kernels, n2) * (n1 * each + rows * transpose_cost(kernels)) +
           columns_cost(builder, n2, n1, pitch, n1 * point, far);
}

static double twiddling_cost(const wb_kernels *kernels) { return 9 + transpose_cost(kernels); }

static double long_cost(wb_cpu_builder *builder, int64_t n1, int64_t n2) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t point = kernels->point_bytes;
    const double lopsided = 1 + 0.02 * fabs(log2((double)n1 / (double)n2));
    return LONG_COST +
           lopsided * (columns_cost(builder, n1, n2, n2 * point, 0, twiddling_cost(kernels)) +
                       columns_cost(builder, n2, n1, n1 * point, n1 * point, 0));
}

/* A bound for either order of the two, which is quickly known. */
static double least_long_cost(wb_cpu_builder *builder, int64_t n1, int64_t n2) {
    const double each = wb_columns_cost(builder, n1) + wb_columns_cost(builder, n2) +
                        twiddling_cost(builder->kernels);
    return LONG_COST + each * (double)(n1 * n2) / builder->kernels->lanes;
}

static const wb_codelet *codelet_of(const wb_kernels *kernels, int64_t n) {
    if (n % 4 != 0 || n > WB_CPU_LONGEST_CODELET)
        return NULL;
    for (const wb_codelet *c = kernels->codelets; c < kernels->codelets + WB_CPU_CODELETS; c++)
        if (c->run && (int64_t)c->n1 * c->n2 == n)
            return c;
    return NULL;
}

/* Chooses n1, which is given negated for a long line. */
static wb_cpu_choice search(wb_cpu_builder *builder, int64_t n) {
    const wb_kernels *kernels = builder->kernels;
    const int64_t least = wb_max(kernels->lanes, 2);
    wb_cpu_choice best = {WB_NEVER, 0};
    const wb_codelet *codelet = codelet_of(kernels, n);
    if (codelet)
        return (wb_cpu_choice){0.7 * short_cost(builder, codelet->n1, codelet->n2), codelet->n1};
    if (wb_largest_factor(n) > WB_CPU_MAX_PRIME)
        return best;

    if (n * kernels->point_bytes < LONGEST_SHORT_BYTES)
        for (int n1 = 2; n1 <= WB_CPU_MAX_RADIX && n1 * least <= n; n1++)
            if (kernels->butterflies[n1].transposing && n % n1 == 0)
                wb_consider(&best, short_cost(builder, n1, n / n1), n1);
    if (best.factor && n * kernels->point_bytes <= WB_L1_BYTES / 8)
        return best;
    int tried = 0;
    for (int64_t d = (int64_t)sqrt((double)n); d >= least && tried < SPLITS_TO_TRY; d--)
        if (n % d == 0) {
            tried++;
            if (least_long_cost(builder, d, n / d) >= best.cost)
                continue;
            wb_consider(&best, long_cost(builder, d, n / d), -d);
            wb_consider(&best, long_cost(builder, n / d, d), -n / d);
        }
    return best;
}

/* As search, but n1 is n for lines that are transformed across the lanes. */
static wb_cpu_choice choose(wb_cpu_builder *builder, int64_t n, int64_t lines) {
    const wb_kernels *kernels = builder->kernels;
    wb_cpu_choice best = wb_ask(builder, WB_ASK_ROW, n, search);
    if (!codelet_of(kernels, n))
        best.cost += HALVES_COST / (double)lines;
    if (n <= WB_CPU_MAX_RADIX && kernels->butterflies[n].across) {
        const double moves =
            vectors(kernels, n) * kernels->lanes * (2 + 2 * transpose_cost(kernels));
        const double cost = moves + kernels->butterflies[n].operations;
        wb_consider(&best, cost * vectors(kernels, lines) / (double)lines, n);
    }
    return best;
}

double wb_row_cost(wb_cpu_builder *builder, int64_t n, int64_t lines) {
    return choose(builder, n, lines).cost;
}

bool wb_row_is_long(wb_cpu_builder *builder, int64_t n, int64_t lines) {
    return choose(builder, n, lines).factor < 0;
}

/* Short lines fetch the next group while they work on this one. */
static int64_t in_ahead(const wb_group *group) {
    return group->in_locality == WB_NEAR ? 0 : group->lines * group->in_dist;
}

static int64_t out_ahead(const wb_group *group) {
    return group->out_locality == WB_NEAR ? 0 : group->lines * group->out_dist;
}

static void plan_one_kernel(wb_row *row, wb_stage_kernel *kernel) {
    row->transposing = (wb_cpu_stage){
        .run = kernel,
        .in_dist = row->group.in_dist,
        .out_dist = row->group.out_dist,
        .in_ahead = in_ahead(&row->group),
        .out_ahead = out_ahead(&row->group),
        .owning = row->group.out_locality == WB_IN_OTHER_CORES,
    };
    row->sharing = (wb_sharing){1, 0};
}

static void plan_across(wb_row *row, const wb_butterfly *butterfly) {
    plan_one_kernel(row,
                    row->group.lines == 1 && butterfly->lone ? butterfly->lone : butterfly->across);
}

static void plan_codelet(wb_cpu_builder *builder, wb_row *row) {
    const int64_t n1 = row->n1, n2 = row->n2, lanes = row->kernels->lanes;
    plan_one_kernel(row, codelet_of(row->kernels, n1 * n2)->run);
    wb_cpu_table table = {
        .key = {WB_TABLE_CODELET, n1, n2, lanes},
        .count = 4 * n2 * (n1 - 1),
        .modulus = n1 * n2,
    };
    if (wb_table_open(builder, &table)) {
        wb_pen pen;
        wb_pen_start(&pen, &table, table.data);
        for (int64_t m = 0; m < n2; m += lanes)
            for (int64_t k = 1; k < n1; k++)
                for (int64_t l = 0; l < lanes; l++)
                    wb_pen_put(&pen, (m + l) * k);
        wb_pen_lift(&pen);
        row->kernels->spread_twiddles(table.data, n2 / lanes * (n1 - 1));
        wb_table_close(&table);
    }
    table.count /= 2;
    wb_use_twiddles(&row->transposing, &table);
}

static void plan_short(wb_cpu_builder *builder, wb_row *row) {
    const int64_t n1 = row->n1, n2 = row->n2;
    const int64_t lanes = row->kernels->lanes, point = row->kernels->point_bytes;
    row->transposing = (wb_cpu_stage){
        .run = row->kernels->butterflies[n1].transposing,
        .radix = (int)n1,
        .count = n2,
        .in_stride = n2 * point,
        .in_dist = row->group.in_dist,
        .in_ahead = in_ahead(&row->group),
    };
    wb_cpu_table table = {
        .key = {WB_TABLE_TRANSPOSING, n1, n2, lanes},
        .count = wb_round_up(n2, lanes) * (n1 - 1),
        .modulus = n1 * n2,
        .with_conjugates = true,
    };
    if (wb_table_open(builder, &table)) {
        wb_pen pen;
        wb_pen_start(&pen, &table, table.data);
        for (int64_t m = 0; m < n2; m += lanes)
            for (int64_t k = 1; k < n1; k++)
                for (int64_t l = 0; l < lanes; l++)
                    wb_pen_put(&pen, (wb_min(m, n2 - lanes) + l) * k);
        wb_pen_finish(&pen);
    }
    wb_use_twiddles(&row->transposing, &table);
    const int64_t pitch = short_pitch(row->kernels, n1, n2);
    const bool in_strips = pitch < n1 * point;
    wb_columns_plan(builder, &row->second, n2, pitch, WB_IN_TILE, n1 * point);
    row->tiles[1] = wb_cut(n1 * point, pitch, 1);
    row->transposing.pitch = pitch;
    row->transposing.out_stride = in_strips ? row->second.tile_bytes | WB_CACHE_LINE : WB_STRIP;
    row->transposing.out_dist =
        in_strips ? row->tiles[1].count * row->transposing.out_stride : row->second.tile_bytes;
    wb_cpu_stage *last = &row->second.stages[row->second.count - 1];
    last->out_ahead = out_ahead(&row->group);
    last->owning = row->group.out_locality == WB_IN_OTHER_CORES;
    row->sharing = (wb_sharing){1, row->group.lines * row->transposing.out_dist};
}

static void plan_twiddling(wb_cpu_builder *builder, wb_row *row) {
    const int64_t n1 = row->n1, n = n1 * row->n2, point = row->kernels->point_bytes;
    const int64_t columns = WB_FINE_COLUMNS(row->kernels->lanes);
    wb_cpu_table fine = {
        .key = {WB_TABLE_FINE, n1, n, columns}, .count = n1 * columns, .modulus = n};
    if (wb_table_open(builder, &fine)) {
        wb_pen pen;
        wb_pen_start(&pen, &fine, fine.data);
        for (int64_t k = 0; k < n1; k++)
            for (int64_t b = 0; b < columns; b++)
                wb_pen_put(&pen, b < row->n2 ? k * b : 0);
        wb_pen_finish(&pen);
    }
    wb_cpu_table coarse = {
        .key = {WB_TABLE_COARSE, n1, n},
        .count = n1 * wb_ceil_div(row->n2, WB_FINE_PERIOD),
        .modulus = n,
    };
    if (wb_table_open(builder, &coarse)) {
        wb_pen pen;
        wb_pen_start(&pen, &coarse, coarse.data);
        for (int64_t m = 0; m < row->n2; m += WB_FINE_PERIOD)
            for (int64_t k = 0; k < n1; k++)
                wb_pen_put(&pen, k * m);
        wb_pen_finish(&pen);
    }
    int64_t *rows = builder->measuring ? NULL : wb_plan_bytes(builder, n1 * (int64_t)sizeof *rows);
    for (int64_t k = 0; rows && k < n1; k++)
        rows[k] = wb_columns_row(&row->first, k);
    row->twiddling = (wb_twiddling){n1, n1 * point, .rows = rows, fine.data, coarse.data};
}

/* Every tile starts at a whole vector, so that the twiddling rounds alike however wide they are. */
static wb_pieces cut_columns(const wb_kernels *kernels, int64_t n, int64_t lines, int threads) {
    const int64_t width = lines * kernels->point_bytes;
    const int64_t pitch = wb_columns_pitch(kernels, n, lines, n * width);
    return wb_cut(width, wb_columns_shared_pitch(pitch, width, n * width, threads),
                  kernels->vector_bytes + width % kernels->vector_bytes);
}

/* The narrowest divisor of the row that is worth a place in a cycle. */
static wb_pieces cut_panels(const wb_kernels *kernels, int64_t n2) {
    int64_t t = wb_min(WB_CYCLE_BYTES / kernels->point_bytes, n2);
    while (n2 % t != 0)
        t++;
    return wb_cut(n2 * kernels->point_bytes, t * kernels->point_bytes, 1);
}

static void plan_long(wb_cpu_builder *builder, wb_row *row, int threads) {
    const int64_t n1 = row->n1, n2 = row->n2, point = row->kernels->point_bytes;
    threads = wb_threads_for(threads, n1 * n2, threads);
    const bool in_panels = row->group.in_panels;
    row->tiles[0] =
        in_panels ? cut_panels(row->kernels, n2) : cut_columns(row->kernels, n1, n2, threads);
    row->tiles[1] = cut_columns(row->kernels, n2, n1, threads);
    const int64_t width = row->tiles[0].size,
                  pitch = wb_round_up(width, row->kernels->vector_bytes);
    wb_columns_plan(builder, &row->first, n1, pitch, in_panels ? width : n2 * point, WB_IN_TILE);
    wb_columns_plan(builder, &row->second, n2, row->tiles[1].size, n1 * point, n1 * point);
    const wb_locality own = wb_locality_of(n1 * n2 * point);
    wb_columns_prefetch(&row->first, pitch,
                        in_panels ? WB_IN_LAST_CACHE : wb_max(own, row->group.in_locality),
                        WB_NEAR);

    plan_twiddling(builder, row);
    row->sharing = (wb_sharing){
        wb_threads_for(threads, n1 * n2, wb_max(row->tiles[0].count, row->tiles[1].count)),
        wb_max(row->first.tile_bytes, row->second.tile_bytes),
    };
    if (in_panels)
        row->cycles = wb_cycles_plan(builder, n1, row->tiles[0].count, width, row->sharing.threads);
    const wb_locality middle = wb_locality_if_shared(own, row->sharing.threads);
    wb_columns_prefetch(&row->second, row->tiles[1].size, middle, own);
    row->claims_input =
        row->group.may_spoil_input && !in_panels && wb_should_claim(own, row->sharing.threads);
    row->twiddling.ahead = middle == WB_NEAR ? 0 : 4 * WB_CACHE_LINE;
}

void wb_row_plan(wb_cpu_builder *builder, wb_row *row, int64_t n, wb_group group, int threads) {
    const int64_t factor = choose(builder, n, group.lines).factor;
    row->kernels = builder->kernels;
    row->n1 = wb_abs(factor);
    row->n2 = n / row->n1;
    row->group = group;
    row->form = factor < 0                    ? WB_ROW_LONG
                : factor == n                 ? WB_ROW_ACROSS
                : codelet_of(row->kernels, n) ? WB_ROW_CODELET
                                              : WB_ROW_SHORT;
    switch (row->form) {
    case WB_ROW_ACROSS: plan_across(row, &row->kernels->butterflies[n]); break;
    case WB_ROW_CODELET: plan_codelet(builder, row); break;
    case WB_ROW_SHORT: plan_short(builder, row); break;
    case WB_ROW_LONG: plan_long(builder, row, threads); break;
    }
}

void wb_row_describe(const wb_row *row, wb_text *text) {
    if (row->form == WB_ROW_ACROSS) {
        wb_print(text, "%" PRId64 " across lines", row->n1);
        return;
    }
    if (row->form == WB_ROW_CODELET) {
        wb_print(text, "%" PRId64 " | %" PRId64 " in registers", row->n1, row->n2);
        return;
    }
    if (row->form == WB_ROW_LONG)
        wb_columns_describe(&row->first, text);
    else
        wb_print(text, "%" PRId64, row->n1);
    wb_print(text, row->form == WB_ROW_LONG ? " || " : " | ");
    wb_columns_describe(&row->second, text);
    if (row->group.in_panels)
        wb_print(text, ", in %" PRId64 " panels", row->tiles[0].count);
    if (row->sharing.threads > 1)
        wb_print(text, ", %d threads", row->sharing.threads);
}

typedef struct job {
    const wb_row *row;
    const char *in;
    char *middle, *out;
    bool inverse;
} job;

static void first_half(const void *given, int64_t begin, int64_t end, char *tile) {
    const job *j = given;
    const wb_row *row = j->row;
    for (int64_t i = begin; i < end; i++) {
        const int64_t at = wb_piece_start(&row->tiles[0], i);
        const int64_t width = wb_piece_start(&row->tiles[0], i + 1) - at;
        wb_columns_run(&row->first, j->in + at * (row->group.in_panels ? row->n1 : 1), tile, width,
                       tile, j->inverse);
        if (row->claims_input)
            wb_claim((char *)j->in + at, row->tiles[0].total, row->n1, width);
        row->kernels->twiddle_transpose(&row->twiddling, tile, at / row->kernels->point_bytes,
                                        j->middle, width, j->inverse);
    }
}

static void second_half(const void *given, int64_t begin, int64_t end, char *tile) {
    const job *j = given;
    const wb_row *row = j->row;
    for (int64_t i = begin; i < end; i++) {
        const int64_t at = wb_piece_start(&row->tiles[1], i);
        const int64_t width = wb_piece_start(&row->tiles[1], i + 1) - at;
        wb_columns_run(&row->second, j->middle + at, j->out + at, width, tile, j->inverse);
    }
}

/* Each half takes all the lines, so the processor always has butterflies that need not wait. */
static void run_short(const wb_row *row, const char *in, char *out, int64_t lines, char *scratch,
                      bool inverse) {
    const int64_t width = row->tiles[1].total;
    row->transposing.run(&row->transposing, in, scratch, lines, inverse);
    if (row->second.count == 1 && row->tiles[1].count == 1) {
        wb_cpu_stage leaf = row->second.stages[0];
        leaf.count = lines;
        leaf.in_dist = row->transposing.out_dist;
        leaf.out_dist = row->group.out_dist;
        leaf.run(&leaf, scratch, out, width, inverse);
        return;
    }
    for (; lines > 0; lines--, scratch += row->transposing.out_dist, out += row->group.out_dist)
        for (int64_t i = 0, at = 0; at < width; i++, at += row->tiles[1].size) {
            char *strip = scratch + i * row->transposing.out_stride;
            wb_columns_run(&row->second, strip, out + at, wb_min(width - at, row->tiles[1].size),
                           strip, inverse);
        }
}

void wb_row_run_group(const wb_row *row, const char *in, char *middle, char *out, int64_t lines,
                      char *scratch, bool inverse) {
    if (row->form == WB_ROW_SHORT) {
        run_short(row, in, out, lines, scratch, inverse);
        return;
    }
    /* Long lines share the middle array, unless it is their output. */
    for (job j = {row, in, middle, out, inverse}; lines > 0; lines--) {
        if (row->group.in_panels)
            wb_cycles_run(&row->cycles, j.out, scratch);
        wb_share(row->sharing, first_half, &j, row->tiles[0].count, scratch);
        wb_share(row->sharing, second_half, &j, row->tiles[1].count, scratch);
        j.in += row->group.in_dist;
        j.out += row->group.out_dist;
        j.middle = middle == out ? j.out : middle;
    }
}
