/* What one block asks of DRAM, L2, L1 and the issue slots, counted from its tile. */
#include "base/arith.h"
#include "base/number.h"
#include "gpu/plan/cost.h"
#include "ir/butterfly.h"

#define MOST_RAGGED 0.3 /* past this, more shared sectors cost DRAM no more */

/* ---- Global memory --------------------------------------------------------------------------- */

static bool is_in_order(const wb_pass *pass, const wb_tile *tile, int port, int stage) {
    return tile->stages[stage].digit == WB_COPY && wb_copies_in_order(pass, port);
}

/* The bytes that lie side by side in a port, over the whole tile or, with a stage, over its
 * threads. A half digit leaves gaps for its mirror images, which other threads fill. */
static double run_bytes(const wb_pass *pass, const wb_tile *tile, int port, int stage) {
    int64_t run = 1;
    for (int i = 0; i < tile->digit_count; i++) {
        const int index = tile->orders[port][i];
        const wb_digit *digit = &tile->digits[index];
        const bool whole =
            stage < 0 || wb_in_time(pass, port) || is_in_order(pass, tile, port, stage);
        const bool divided = wb_spans_cluster(tile, index) && port == wb_divided_port(pass);
        const int64_t range = divided ? wb_held_extent(tile, index)
                              : whole ? wb_max(digit->radix, digit->extent)
                                      : digit->extent;
        if (range == 1)
            continue;
        const int64_t step = wb_abs(wb_digit_step(pass, digit, port));
        const bool scattered = stage >= 0 && digit->dim == 0 && pass->ports[port].map.permuted &&
                               !is_in_order(pass, tile, port, stage);
        if (step > run || scattered || (stage >= 0 && tile->stages[stage].digit == index))
            break;
        run = wb_max(run, step * range);
    }
    return (double)run * wb_element_bytes(&pass->ports[port].array);
}

/* The largest power of two, up to a line, that divides the distance between any two runs. */
static double alignment(const wb_machine *machine, const wb_pass *pass, int port, double run) {
    const int element = wb_element_bytes(&pass->ports[port].array);
    int64_t bits = machine->line_bytes | (int64_t)run;
    for (int i = 0; i < pass->dim_count; i++) {
        const wb_link *link = &pass->dims[i].links[port];
        const int64_t stride =
            i >= pass->rank && link->weight ? pass->dims[0].links[port].stride : link->stride;
        const int64_t bytes = wb_abs(stride) * wb_max(link->weight, 1) * element;
        bits |= (double)bytes >= run ? bytes : 0;
    }
    return (double)(bits & -bits);
}

/* How many aligned units a run touches, on average. */
static double units(double run, double aligned, double unit) {
    return (run + unit - wb_smaller(aligned, unit)) / unit;
}

/* The share of a tile's points that are really there in a port. */
static double presence(const wb_pass *pass, int port) {
    const wb_map *map = &pass->ports[port].map;
    double share = 1;
    for (int i = 0; i < pass->rank; i++) {
        const wb_link *link = &pass->dims[i].links[port];
        const double span = (double)pass->dims[i].n * (double)link->weight;
        const double count = (double)(link->count ? link->most : i == 0 ? map->bound : 0);
        share *= count > 0 ? wb_smaller(1, count / span) : 1;
    }
    return share;
}

/* A shuffled port has a warp touch every second element, unless a copy takes them in order. */
static bool skips_elements(const wb_pass *pass, const wb_tile *tile, int port, int stage) {
    const int dim = tile->digits[tile->orders[port][0]].dim;
    return wb_is_shuffled(pass, port) && pass->dims[dim].links[port].weight &&
           !is_in_order(pass, tile, port, stage);
}

static double port_points(const wb_pass *pass, const wb_tile *tile, int port) {
    const wb_array *array = &pass->ports[port].array;
    double points = presence(pass, port) * (array->split ? 2 : 1) / tile->cluster;
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        const bool halved =
            digit->extent < digit->radix && !wb_in_time(pass, port) && !pass->ports[port].map.r2r;
        points *= halved ? digit->radix / 2.0 : (double)wb_max(digit->radix, digit->extent);
    }
    return points;
}

static void add_port(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile, int port,
                     wb_demand *demand) {
    const wb_model *model = &machine->model;
    const double sector = machine->sector_bytes, line = machine->line_bytes;
    const int stage = port == WB_SOURCE ? 0 : tile->stage_count - 1;
    const int element = wb_element_bytes(&pass->ports[port].array);
    const double points = port_points(pass, tile, port), bytes = points * element;
    demand->bytes = wb_larger(demand->bytes, bytes);

    const double run = run_bytes(pass, tile, port, -1),
                 aligned = alignment(machine, pass, port, run);
    const double sectors = units(run, aligned, sector);
    double each = wb_larger(run, 0.5 * (run + sectors * sector)) + model->run_bytes[port];
    if (port == WB_TARGET)
        each += model->partial_lines * (units(run, aligned, line) * line - run);
    demand->dram[port] = bytes / run * each;

    /* L1 merges the reads of a tile's warps, but every write goes through to L2 as it is. */
    const double dealt = wb_smaller(run_bytes(pass, tile, port, stage), machine->warp * element);
    const double dealt_aligned = alignment(machine, pass, port, dealt);
    const double span = dealt * (skips_elements(pass, tile, port, stage) ? 2 : 1);
    const double lines = bytes / dealt * units(span, dealt_aligned, line);
    const double touched = bytes / dealt * units(span, dealt_aligned, sector);
    const bool merged = port == WB_SOURCE && !pass->ports[port].cached;
    const double moved = merged ? bytes / run * sectors : touched;
    demand->ragged[port] = wb_smaller(touched * sector / bytes - 1, MOST_RAGGED);
    demand->l1 += lines * model->l1_line_cycles;
    demand->l2 +=
        moved * model->sector_cycles[port] + wb_smaller(lines, moved) * model->line_cycles[port];

    const wb_map *map = &pass->ports[port].map;
    const double rotations = map->embedded + (map->r2r != 0);
    const double table_bytes = rotations * points * wb_complex_bytes(pass);
    demand->issue +=
        points / machine->warp * (1 + 6 * rotations + 8 * pass->ports[port].array.callback);
    for (int i = 0; i < pass->rank; i++)
        demand->issue += pass->dims[i].links[port].skew ? 3 * points / machine->warp : 0;
    demand->l1 += table_bytes / line;
    demand->table_sectors += table_bytes / sector;
    demand->table_bytes += rotations * (double)map->n * wb_complex_bytes(pass) / 2;
}

/* A warp reads an operand in whole lines if its neighbouring lanes are neighbours there too, and
 * otherwise a sector for each lane. DRAM's share is left out, as every tile asks the same of it. */
static void add_program(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile,
                        int port, wb_demand *demand) {
    const wb_port *own = &pass->ports[port];
    if (!own->arrays && !own->arithmetic)
        return;
    const double points = port_points(pass, tile, port);
    const wb_dim *along = &pass->dims[tile->digits[tile->orders[port][0]].dim];
    demand->issue += points / machine->warp * own->arithmetic;
    for (int array = WB_FIRST_OPERAND; own->arrays >> array; array++) {
        if (!(own->arrays >> array & 1))
            continue;
        const double step = (double)wb_abs(along->strides[array]) * pass->bytes[array];
        const double bytes = points * wb_smaller(step, machine->sector_bytes);
        demand->issue += points / machine->warp;
        demand->l1 += wb_larger(points / machine->warp, bytes / machine->line_bytes) *
                      machine->model.l1_line_cycles;
        if (pass->large >> array & 1)
            demand->l2 += bytes / machine->sector_bytes * machine->model.sector_cycles[WB_SOURCE];
    }
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static bool is_half(const wb_pass *pass, int digit) { return pass->real && digit == 0; }

/* The fewest with which the largest butterfly runs well: its values, twiddles and addresses. */
static int tile_registers(const wb_pass *pass, const wb_tile *tile) {
    const int words = pass->fp64 ? 2 : 1;
    int most = 2 * tile->held;
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        const int twiddles = wb_done_before(pass, digit) > 1 ? (int)wb_min(digit->radix, 12) : 4;
        /* A pair's twiddles are still needed when its values have filled the registers. */
        const bool paired = wb_is_paired(pass, tile, i);
        const int kept = paired && wb_done_before(pass, digit) > 1
                             ? 8 * wb_twiddle_split(pass, digit)
                             : twiddles;
        most = (int)wb_max(most, digit->radix * (is_half(pass, i) || paired ? 1 : 2) + kept);
    }
    return most * words + 18;
}

typedef struct work {
    double arithmetic, other, wavefronts;
} work;

/* Whether a copy's neighbouring lanes reach unrelated places in shared memory. */
static bool is_scattered(const wb_pass *pass, const wb_tile *tile, int port) {
    return pass->ports[port].map.permuted && tile->digits[tile->orders[port][0]].dim == 0;
}

/* What one warp does for one butterfly of a stage. */
static work butterfly_work(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile,
                           int s) {
    const wb_model *model = &machine->model;
    const wb_stage *stage = &tile->stages[s];
    const double wavefronts = (double)machine->warp * wb_complex_bytes(pass) / machine->bank_bytes;
    const int exchanges = (s > 0) + (s < tile->stage_count - 1);
    if (stage->digit == WB_COPY)
        return (work){
            0,
            2 + model->index_instructions +
                (is_in_order(pass, tile, stage->port, s)
                     ? model->order_instructions * tile->digit_count
                     : 0),
            wavefronts * (is_scattered(pass, tile, stage->port) ? model->scattered_wavefronts : 1)};

    const wb_digit *digit = &tile->digits[stage->digit];
    const int ways = stage->flow == WB_ROUND ? 2 : 1;
    work w = {.arithmetic =
                  ways * wb_dft_cost(digit->radix) * (is_half(pass, stage->digit) ? 0.5 : 1),
              .other = 2 * digit->extent + model->index_instructions * tile->digit_count,
              .wavefronts = exchanges * digit->extent * wavefronts};
    if (wb_done_before(pass, digit) > 1) {
        const int rows = wb_twiddle_rows(digit->radix, wb_twiddle_split(pass, digit));
        w.arithmetic += (3 * ways + 4) * (digit->radix - 1) - (pass->done > 1 ? 2 : 4) * rows;
        w.other += rows;
        w.wavefronts += rows * wavefronts * (digit->time > 1 ? 0.5 : 1);
    }
    if (wb_is_paired(pass, tile,
                     stage->digit)) { /* all the loads and twiddles, and half the rest */
        w.arithmetic += 2 * digit->radix - 0.5 * wb_dft_cost(digit->radix);
        w.wavefronts /= 2;
    }
    if (stage->flow == WB_ROUND) {
        w.arithmetic +=
            (pass->embedding.algorithm ? 4 : pass->ports[WB_TURN].arithmetic) * digit->extent;
        w.other += digit->extent;
        w.wavefronts += digit->extent * wavefronts;
    }
    return w;
}

static void add_tables(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile, int s,
                       wb_demand *demand) {
    const wb_digit *digit = &tile->digits[tile->stages[s].digit];
    const wb_flow flow = tile->stages[s].flow;
    const double entry = wb_complex_bytes(pass), done = (double)pass->done;
    if (flow == WB_ROUND) {
        double points = pass->real ? 0.5 : 1;
        for (int i = 0; i < pass->rank; i++)
            points *= (double)pass->dims[i].n;
        demand->table_bytes += points * done * entry;
        demand->table_sectors +=
            wb_butterfly_count(pass, tile, s) * digit->extent * entry / machine->sector_bytes;
    }
    if (wb_done_before(pass, digit) > 1) {
        const double column = wb_twiddle_rows(digit->radix, wb_twiddle_split(pass, digit)) * entry;
        const bool divided = tile->stages[s].digit > tile->cluster_digit &&
                             tile->digits[tile->cluster_digit].dim == digit->dim;
        const double read = (double)digit->frequency / (divided ? tile->cluster : 1);
        const bool again = flow == WB_BACKWARD && pass->flow == WB_ROUND;
        demand->table_bytes += again ? 0 : column * (digit->frequency + done);
        demand->table_sectors += column * (read + (done > 1 ? 8 : 0)) / machine->sector_bytes;
    }
}

static void add_remote(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile, int s,
                       wb_demand *demand) {
    const wb_model *model = &machine->model;
    const double points =
        wb_butterfly_count(pass, tile, s) * tile->digits[tile->cluster_digit].extent;
    const double sectors =
        points * (1 - 1.0 / tile->cluster) * wb_complex_bytes(pass) / machine->sector_bytes;
    demand->l2 += sectors * model->remote_cycles[0];
    demand->l1 += sectors * model->remote_cycles[1];
    demand->latency += model->cluster_latency;
}

/* What measurements show beyond the counts. */
static double idle_factor(const wb_model *model, const wb_pass *pass, const wb_tile *tile,
                          int registers) {
    const double width = registers / (pass->fp64 ? 256.0 : 128.0);
    const double own = 1 + model->axis_idle * (pass->rank - 1) + model->mirror_idle * pass->real +
                       model->wide_idle * width * width;
    if (tile->cluster == 1)
        return own;
    return own *
           (1 + model->cluster_idle * log2(tile->cluster) + model->real_cluster_idle * pass->real);
}

static double traffic_factor(const wb_model *model, const wb_pass *pass, const wb_tile *tile) {
    const wb_digit *across = &tile->digits[tile->orders[WB_SOURCE][0]];
    const bool odd = across->dim >= pass->rank && across->extent % 4 != 0;
    return 1 + model->mirror_traffic * (pass->real && pass->rank > 1) + model->odd_traffic * odd;
}

/* A round trip gains more than that, since it saves two stages. */
static bool has_wide_radix(const wb_pass *pass, const wb_tile *tile) {
    bool wide = false;
    for (int i = 0; i < tile->digit_count && pass->flow != WB_ROUND; i++) {
        const int radix = tile->digits[i].radix;
        wide = wide || (radix > 32 && !is_half(pass, i) && wb_largest_factor(radix) < radix);
    }
    return wide;
}

wb_demand wb_tile_demand(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile) {
    const wb_model *model = &machine->model;
    wb_demand demand = {
        .registers = tile_registers(pass, tile),
        .shared_bytes = tile->shared_bytes,
        .runs = pass->ports[WB_SOURCE].cached ? 0 : (double)wb_runs_of(pass, tile).count};
    for (int port = WB_SOURCE; port <= WB_TARGET; port++) {
        add_port(machine, pass, tile, port, &demand);
        add_program(machine, pass, tile, port, &demand);
    }
    double arithmetic = 0, serial = demand.issue * machine->warp / tile->threads;
    demand.latency = model->block_latency +
                     tile->stage_count * (model->stage_latency +
                                          model->warp_latency * tile->threads / machine->warp);
    for (int s = 0; s < tile->stage_count; s++) {
        const work w = butterfly_work(machine, pass, tile, s);
        const int count = wb_butterfly_count(pass, tile, s), digit = tile->stages[s].digit;
        const double warps = (double)wb_ceil_div(count, machine->warp);
        const int64_t rounds = wb_ceil_div(count, tile->threads);
        arithmetic += warps * w.arithmetic;
        demand.issue += warps * (w.arithmetic + w.other);
        demand.l1 += warps * w.wavefronts * model->wavefront_cycles;
        demand.spilled += digit == WB_COPY ? 0 : warps / tile->stage_count;
        serial += (double)rounds * (w.arithmetic + w.other);
        if (digit != WB_COPY)
            add_tables(machine, pass, tile, s, &demand);
        if (wb_spans_cluster(tile, digit))
            add_remote(machine, pass, tile, s, &demand);
        if (s == 0) {
            const int64_t values = rounds * (digit == WB_COPY ? 1 : tile->digits[digit].extent);
            const int64_t batches = wb_min(rounds, wb_ceil_div(values, tile->held));
            demand.latency += model->batch_latency * (double)(batches - 1);
        }
    }
    if (pass->fp64)
        demand.issue = wb_norm4(demand.issue, arithmetic * machine->fp64_ratio);
    demand.issue *= model->issue_cycles * (1 + model->long_code * serial);
    demand.spilled *= model->spill_instructions * model->issue_cycles;
    demand.latency += serial * model->instruction_latency[pass->fp64];
    const double wide = 1 + model->wide_radix * has_wide_radix(pass, tile);
    const double idle = wide * idle_factor(model, pass, tile, demand.registers);
    demand.l2 *= wide * traffic_factor(model, pass, tile);
    demand.l1 *= idle;
    demand.issue *= idle;
    demand.latency *= idle;
    return demand;
}
