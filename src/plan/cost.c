/* A block asks for DRAM, L2, L1 and issue slots, and has a latency that only other blocks can hide.
 * Whichever of the five is largest sets the pace. A 4-norm stands in for the maximum, since a
 * second resource that is nearly as busy does slow a real kernel. */
#include "plan/cost.h"

#include "base/arith.h"
#include "ir/butterfly.h"

#include <math.h>

#define WARP 32
#define SECTOR 32
#define LINE 128
#define MOST_REGISTERS 255
#define SHARED_BYTES_OF_SYSTEM 1024 /* for each block */

const wb_model wb_default_model = {
    .copy_efficiency = 0.9,
    .read_run = 6,
    .write_run = 8,
    .l2_cycles_per_sector = {0.9, 1.1},
    .l2_cycles_per_line = {0.5, 0.8},
    .l1_cycles_per_line = 1,
    .l1_cycles_per_wavefront = 1.1,
    .issue_cycles = 0.28,
    .index_instructions = 3,
    .access_instructions = 3,
    .block_latency = 2000,
    .stage_latency = 120,
    .batch_latency = 700,
    .instruction_latency = 1.5,
    .serial_share = 0.6,
    .fused_latency = 1800,
    .spill_instructions = 6,
    .l2_fits = 0.36,
    .l2_overflows = 0.7,
    .fused_traffic = 0.1,
    .launch_seconds = 2e-6,
    .clear_seconds = 3e-6,
};

static double norm4(double a, double b) {
    const double a2 = a * a, b2 = b * b;
    return sqrt(sqrt(a2 * a2 + b2 * b2));
}

/* ---- Global memory --------------------------------------------------------------------------- */

/* The bytes that lie side by side in a port, over the whole tile or, with a stage, over its
 * threads. A half digit leaves gaps for its mirror images, which other threads fill. */
static double run_bytes(const wb_pass *pass, const wb_tile *tile, int port, int stage) {
    int64_t run = 1;
    for (int i = 0; i < tile->digit_count; i++) {
        const int index = tile->orders[port][i];
        const wb_digit *digit = &tile->digits[index];
        const bool whole = stage < 0 || wb_in_time(pass, port);
        const int64_t range = whole ? wb_max(digit->radix, digit->extent) : digit->extent;
        if (range == 1)
            continue;
        const int64_t step = wb_abs(wb_digit_step(pass, digit, port));
        if (step > run || (stage >= 0 && tile->stages[stage].digit == index))
            break;
        run = wb_max(run, step * range);
    }
    return (double)run * wb_element_bytes(&pass->ports[port].array);
}

/* The largest power of two, up to a line, that divides the distance between any two runs. */
static double alignment(const wb_pass *pass, int port, double run) {
    const int element = wb_element_bytes(&pass->ports[port].array);
    int64_t bits = LINE | (int64_t)run;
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
    return (run + unit - fmin(aligned, unit)) / unit;
}

/* The share of a tile's points that are really there in a port. */
static double presence(const wb_pass *pass, int port) {
    const wb_map *map = &pass->ports[port].map;
    double share = 1;
    for (int i = 0; i < pass->rank; i++) {
        const wb_link *link = &pass->dims[i].links[port];
        const double span = (double)pass->dims[i].n * (double)link->weight;
        const double count = (double)(link->count ? link->count : i == 0 ? map->reach : 0);
        share *= count > 0 ? fmin(1, count / span) : 1;
    }
    return share;
}

static void add_port(const wb_model *model, const wb_pass *pass, const wb_tile *tile, int port,
                     wb_demand *demand) {
    const wb_array *array = &pass->ports[port].array;
    const int stage = port == WB_SOURCE ? 0 : tile->stage_count - 1;
    double points = presence(pass, port) * (array->split ? 2 : 1);
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        const bool halved = digit->extent < digit->radix && !array->real;
        points *= halved ? digit->radix / 2.0 : (double)wb_max(digit->radix, digit->extent);
    }
    const double bytes = points * wb_element_bytes(array);

    const double run = run_bytes(pass, tile, port, -1), aligned = alignment(pass, port, run);
    const double waste = port == WB_SOURCE ? model->read_run : model->write_run;
    const double sectors = units(run, aligned, SECTOR);
    demand->dram[port] = bytes / run * (fmax(run, 0.5 * (run + sectors * SECTOR)) + waste);

    /* L1 merges the reads of a tile's warps, but every write goes through to L2 as it is. */
    const double dealt = fmin(run_bytes(pass, tile, port, stage), WARP * wb_element_bytes(array));
    const double dealt_aligned = alignment(pass, port, dealt);
    const double lines = bytes / dealt * units(dealt, dealt_aligned, LINE);
    const bool merged = port == WB_SOURCE && !pass->ports[port].cached;
    const double moved =
        merged ? bytes / run * sectors : bytes / dealt * units(dealt, dealt_aligned, SECTOR);
    demand->l1 += lines * model->l1_cycles_per_line;
    demand->l2 += moved * model->l2_cycles_per_sector[port] +
                  fmin(lines, moved) * model->l2_cycles_per_line[port];

    const wb_map *map = &pass->ports[port].map;
    const double rotations = (map->reach != 0) + (map->r2r != 0);
    demand->issue += points / WARP * (model->access_instructions + 6 * rotations);
    demand->l1 += rotations * points * wb_complex_bytes(pass) / LINE;
}

/* ---- Stages ---------------------------------------------------------------------------------- */

static bool is_half(const wb_pass *pass, int digit) { return pass->real && digit == 0; }

/* Besides its values, a butterfly holds twiddles and addresses. */
int wb_tile_registers(const wb_pass *pass, const wb_tile *tile) {
    const int words = pass->wide ? 2 : 1;
    int most = 2 * tile->held;
    for (int i = 0; i < tile->digit_count; i++) {
        const wb_digit *digit = &tile->digits[i];
        const int twiddles = wb_done_before(pass, digit) > 1 ? (int)wb_min(digit->radix, 12) : 4;
        most = (int)wb_max(most, digit->radix * (is_half(pass, i) ? 1 : 2) + twiddles);
    }
    return most * words + 18;
}

typedef struct work {
    double arithmetic, other, wavefronts;
} work;

/* What one warp does for one butterfly of a stage. */
static work butterfly_work(const wb_model *model, const wb_pass *pass, const wb_tile *tile, int s) {
    const wb_stage *stage = &tile->stages[s];
    const double wavefronts = (double)WARP * wb_complex_bytes(pass) / LINE;
    const int exchanges = (s > 0) + (s < tile->stage_count - 1);
    if (stage->digit == WB_COPY)
        return (work){0, 2 + model->index_instructions, wavefronts};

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
    if (stage->flow == WB_ROUND) {
        w.arithmetic += 4 * digit->extent;
        w.other += digit->extent;
        w.wavefronts += digit->extent * wavefronts;
    }
    return w;
}

wb_demand wb_tile_demand(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                         const wb_tile *tile) {
    wb_demand demand = {.registers = wb_tile_registers(pass, tile)};
    add_port(model, pass, tile, WB_SOURCE, &demand);
    add_port(model, pass, tile, WB_TARGET, &demand);
    double arithmetic = 0, serial = demand.issue * WARP / tile->threads;
    demand.latency = model->block_latency + model->stage_latency * tile->stage_count;
    for (int s = 0; s < tile->stage_count; s++) {
        const work w = butterfly_work(model, pass, tile, s);
        const int count = wb_butterfly_count(pass, tile, s), digit = tile->stages[s].digit;
        const double warps = (double)wb_ceil_div(count, WARP);
        const int64_t rounds = wb_ceil_div(count, tile->threads);
        arithmetic += warps * w.arithmetic;
        demand.issue += warps * (w.arithmetic + w.other);
        demand.l1 += warps * w.wavefronts * model->l1_cycles_per_wavefront;
        demand.spilled += digit == WB_COPY ? 0 : warps / tile->stage_count;
        serial += (double)rounds * (w.arithmetic + w.other);
        if (s == 0) {
            const int64_t values = rounds * (digit == WB_COPY ? 1 : tile->digits[digit].extent);
            const int64_t batches = wb_min(rounds, wb_ceil_div(values, tile->held));
            demand.latency += model->batch_latency * (double)(batches - 1);
        }
    }
    if (pass->flow == WB_ROUND && pass->done > 1) /* so long a spectrum comes from L2 */
        demand.l2 += demand.dram[WB_TARGET] / SECTOR * model->l2_cycles_per_sector[WB_SOURCE];
    if (pass->wide)
        demand.issue = norm4(demand.issue, arithmetic * machine->fp64_ratio);
    demand.issue *= model->issue_cycles;
    demand.spilled *= model->spill_instructions * model->issue_cycles;
    demand.latency += serial * model->instruction_latency;
    return demand;
}

/* ---- Launches -------------------------------------------------------------------------------- */

int wb_register_budget(const wb_machine *machine, int threads, int blocks) {
    /* A quarter of the registers belongs to each scheduler, and a thread gets them 8 at a time. */
    const int64_t warps = wb_ceil_div(blocks * wb_ceil_div(threads, WARP), 4);
    return (int)wb_min(machine->registers_per_processor / 4 / WARP / warps / 8 * 8, MOST_REGISTERS);
}

static int reserved_bytes(const wb_machine *machine) {
    return machine->architecture >= 80 ? SHARED_BYTES_OF_SYSTEM : 0;
}

int wb_shared_budget(const wb_machine *machine, int blocks) {
    const int share = machine->shared_per_processor / blocks / 256 * 256 - reserved_bytes(machine);
    return (int)wb_min(share, machine->shared_per_block);
}

int wb_resident_blocks(const wb_machine *machine, int threads, int registers, int shared_bytes) {
    if (shared_bytes > machine->shared_per_block)
        return 0;
    const int64_t warps =
        4 * (machine->registers_per_processor / 4 / WARP / wb_round_up(registers, 8));
    const int64_t by_threads = wb_min(warps * WARP, machine->threads_per_processor) / threads;
    const int64_t by_shared = machine->shared_per_processor /
                              (wb_round_up(shared_bytes + 1, 256) + reserved_bytes(machine));
    return (int)wb_min(wb_min(by_threads, by_shared), machine->blocks_per_processor);
}

/* What a multiprocessor must do for a whole launch, were the blocks dealt out evenly. */
typedef struct load {
    double tiles, dram, l2, l1, issue, latency;
} load;

static void add_tiles(load *total, const wb_demand *demand, double tiles, int budget,
                      const double misses[2]) {
    total->tiles += tiles;
    total->dram += tiles * (demand->dram[0] * misses[0] + demand->dram[1] * misses[1]);
    total->l2 += tiles * demand->l2;
    total->l1 += tiles * demand->l1;
    total->issue += tiles * (demand->issue + demand->spilled * fmax(0, demand->registers - budget));
    total->latency += tiles * demand->latency;
}

static double load_seconds(const wb_model *model, const wb_machine *machine, const load *total,
                           int resident) {
    const double each = ceil(total->tiles / machine->processors), share = each / total->tiles;
    const double dram =
        total->dram * machine->clock / (machine->bandwidth * model->copy_efficiency);
    const double serial = model->serial_share * (total->l2 + total->l1 + total->issue);
    const double life = (total->latency + serial) / total->tiles;
    const double busy = share * norm4(total->l2, norm4(total->l1, total->issue));
    /* The last blocks run alone, with nothing to hide their latency. */
    const double steady = norm4(norm4(dram, busy), life * fmax(0, each / resident - 1));
    return (steady + life) / machine->clock;
}

double wb_tiles_seconds(const wb_model *model, const wb_machine *machine, const wb_pass *pass,
                        const wb_demand *demand, int threads, int resident, double tiles) {
    const double misses[2] = {!pass->ports[WB_SOURCE].cached, !pass->ports[WB_TARGET].cached};
    load total = {0};
    add_tiles(&total, demand, tiles, wb_register_budget(machine, threads, resident), misses);
    return load_seconds(model, machine, &total, resident);
}

/* The share of the data handed from pass to pass that goes by way of DRAM. */
static double miss_share(const wb_model *model, const wb_machine *machine,
                         const wb_segment *segment, double chunk_bytes) {
    const double chunks = !segment->fused ? 1
                          : segment->slots
                              ? segment->slots
                              : (double)segment->lag * (segment->count - 1) / segment->slices;
    const double used = chunks * chunk_bytes / (double)machine->l2_bytes;
    const double share = (used - model->l2_fits) / (model->l2_overflows - model->l2_fits);
    return fmin(1, fmax(0, share) + model->fused_traffic);
}

double wb_segment_seconds(const wb_model *model, const wb_machine *machine,
                          const wb_segment *segment, const wb_pass *passes) {
    const double chunks = (double)wb_chunk_count(&segment->nest);
    double seconds = 0, missed = 1;
    load total = {0};
    for (int i = 0; i < segment->count; i++) {
        const wb_pass *pass = &passes[i];
        const int resident = segment->blocks_per_processor[i];
        const double tiles = (double)wb_tile_count(pass, &pass->tile);
        wb_demand demand = wb_tile_demand(model, machine, pass, &pass->tile);
        if (i == 0 && segment->count > 1)
            missed = miss_share(model, machine, segment, tiles * demand.dram[WB_TARGET]);
        const double misses[2] = {i > 0 ? missed : !pass->ports[WB_SOURCE].cached,
                                  i < segment->count - 1 ? missed : !pass->ports[WB_TARGET].cached};
        demand.latency += segment->fused ? model->fused_latency : 0;
        add_tiles(&total, &demand, segment->fused ? tiles * chunks : tiles,
                  wb_register_budget(machine, pass->tile.threads, resident), misses);
        if (!segment->fused) {
            seconds += model->launch_seconds + load_seconds(model, machine, &total, resident);
            total = (load){0};
        }
    }
    if (!segment->fused)
        return seconds * chunks;
    return model->clear_seconds + model->launch_seconds * segment->count +
           load_seconds(model, machine, &total, segment->blocks_per_processor[0]);
}

double wb_route_seconds(const wb_model *model, const wb_machine *machine, const wb_route *route) {
    double seconds = 0;
    for (int i = 0; i < route->segment_count; i++) {
        const wb_segment *segment = &route->segments[i];
        seconds += wb_segment_seconds(model, machine, segment, route->passes + segment->first);
    }
    return seconds * (double)wb_chunk_count(&route->nest);
}
