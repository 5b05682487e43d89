/* A block asks for DRAM, L2, L1 and issue slots, and has a latency that only other blocks can hide.
 * Whichever of the five is largest sets the pace. A 4-norm stands in for the maximum, since a
 * second resource that is nearly as busy does slow a real kernel. */
#include "gpu/plan/cost.h"

#include "base/arith.h"

/* What a multiprocessor must do for a whole launch, were the blocks dealt out evenly. */
typedef struct load {
    double tiles, dram, l2, l1, issue, latency;
} load;

static void add_tiles(const wb_machine *machine, load *total, const wb_tile *tile,
                      const wb_demand *demand, double tiles, int resident, const double misses[2]) {
    const wb_model *model = &machine->model;
    const int budget = wb_register_budget(machine, tile->threads, resident);
    const double l1 = wb_l1_bytes(machine, wb_carveout(machine, resident, demand->shared_bytes));
    const double flight = wb_smaller(resident, 1 + tiles / machine->processors) * demand->bytes;
    const double tables = demand->table_bytes / (model->table_share * l1);
    const double missed = tables * tables / (1 + tables * tables);
    total->tiles += tiles;
    /* The share of the tiles that others have fetched: all but the first wave. */
    const double fetched =
        tile->prefetches ? wb_larger(0, 1 - resident * machine->processors / tiles) : 0;
    const double exposed = 1 - fetched / (1 + model->prefetch_exposed);
    const double loss =
        1 + fetched * model->prefetch_loss +
        exposed * (model->crowded_l1 * flight / l1 + model->lone_block * (resident == 1));
    const double ragged[2] = {exposed * model->ragged_reads * flight / l1,
                              model->ragged_writes * flight / 0x1p20 *
                                  (1 + fetched * model->prefetch_ragged)};
    for (int port = WB_SOURCE; port <= WB_TARGET; port++)
        total->dram += tiles * demand->dram[port] * misses[port] *
                       (loss + demand->ragged[port] * ragged[port]);
    total->l2 += tiles * (demand->l2 + missed * demand->table_sectors * model->table_cycles);
    total->l1 += tiles * (demand->l1 + fetched * demand->runs * model->prefetch_run_cycles);
    total->issue +=
        tiles * (demand->issue + demand->spilled * wb_larger(0, demand->registers - budget));
    const double saved =
        model->prefetch_latency + model->prefetch_byte_cycles * demand->dram[WB_SOURCE];
    if (tile->cluster > 1 && resident > 1)
        total->latency += tiles * model->crowded_cluster * tile->cluster;
    total->latency +=
        tiles * (demand->latency - fetched * wb_smaller(saved, 0.75 * demand->latency) +
                 missed * model->table_latency);
}

static double fourth(double x) { return x * x * (x * x); }

static double load_seconds(const wb_machine *machine, const load *total, int resident) {
    const wb_model *model = &machine->model;
    const double each = ceil(total->tiles / machine->processors), share = each / total->tiles;
    const double dram =
        total->dram * machine->clock / (machine->bandwidth * model->copy_efficiency);
    const double serial = model->serial_share * (total->l2 + total->l1 + total->issue);
    const double life = (total->latency + serial) / total->tiles;
    const double busy =
        fourth(share) * (fourth(total->l2) + fourth(total->l1) + fourth(total->issue));
    const double dispatch = model->dispatch_cycles * total->tiles;
    /* The last blocks run alone, with nothing to hide their latency. */
    const double steady = sqrt(sqrt(fourth(dram) + busy + fourth(dispatch) +
                                    fourth(life * wb_larger(0, each / resident - 1))));
    return (steady + life) / machine->clock;
}

double wb_tiles_seconds(const wb_machine *machine, const wb_pass *pass, const wb_tile *tile,
                        const wb_demand *demand, int resident, double tiles) {
    const double misses[2] = {!pass->ports[WB_SOURCE].cached, !pass->ports[WB_TARGET].cached};
    load total = {0};
    add_tiles(machine, &total, tile, demand, tiles, resident, misses);
    return load_seconds(machine, &total, resident);
}

/* The share of the data handed from pass to pass that goes by way of DRAM. */
static double miss_share(const wb_machine *machine, const wb_segment *segment,
                         const wb_pass *passes, double chunk_bytes) {
    const wb_model *model = &machine->model;
    const double chunks = !segment->fused ? 1
                          : segment->slots
                              ? segment->slots
                              : (double)segment->lag * (segment->count - 1) / segment->slices;
    double bytes = chunks * chunk_bytes;
    for (int i = 0; i < segment->count; i++)
        bytes += model->operand_copies * wb_smaller(passes[i].turn_bytes, chunk_bytes);
    const double used = bytes / (double)machine->l2_bytes;
    const double share = (used - model->l2_fits) / (model->l2_overflows - model->l2_fits);
    return wb_smaller(1, wb_larger(0, share) + model->fused_traffic);
}

/* Each phase has about the same data, so the blocks of one with fewer tiles live longer. */
double wb_blocks_meanwhile(const wb_machine *machine, const wb_segment *segment,
                           const wb_pass *passes) {
    double all = 0, fewest = INFINITY;
    for (int i = 0; i < segment->count; i++) {
        const double tiles = (double)wb_tile_count(&passes[i], &passes[i].tile);
        all += tiles;
        fewest = i < segment->count - 1 ? wb_smaller(fewest, tiles) : fewest;
    }
    return machine->processors * segment->blocks_per_processor[0] * all / segment->count / fewest;
}

/* A block waits if it starts before those that it depends on have ended. If it starts much later,
 * L2 has held its data for nothing. */
static double stall_factor(const wb_machine *machine, const wb_segment *segment,
                           const wb_pass *passes, double tiles_in_group) {
    const wb_model *model = &machine->model;
    const double slack = tiles_in_group * (segment->lag - segment->slices) / segment->slices;
    const double needed = model->slack_needed * wb_blocks_meanwhile(machine, segment, passes);
    const double lack = wb_larger(0, 1 - slack / needed);
    return 1 + (segment->slots ? model->ring_stall : model->stall) * lack * lack +
           model->long_lag * wb_larger(0, slack / needed - 1);
}

double wb_segment_seconds(const wb_machine *machine, const wb_segment *segment,
                          const wb_pass *passes) {
    const wb_model *model = &machine->model;
    const double chunks = (double)wb_chunk_count(&segment->nest);
    double seconds = 0, missed = 1;
    load total = {0};
    for (int i = 0; i < segment->count; i++) {
        const wb_pass *pass = &passes[i];
        const int resident = segment->blocks_per_processor[i];
        const double tiles = (double)wb_tile_count(pass, &pass->tile);
        wb_demand demand = wb_tile_demand(machine, pass, &pass->tile);
        if (i == 0 && segment->count > 1)
            missed = miss_share(machine, segment, passes, tiles * demand.dram[WB_TARGET]);
        const double misses[2] = {i > 0 ? missed : !pass->ports[WB_SOURCE].cached,
                                  i < segment->count - 1 ? missed : !pass->ports[WB_TARGET].cached};
        if (segment->fused) {
            demand.latency += model->fused_latency;
            demand.l2 *= 1 + (segment->slots ? model->ring_traffic : 0);
            for (int k = 0; k < segment->count; k++)
                demand.shared_bytes = (int)wb_max(demand.shared_bytes, passes[k].tile.shared_bytes);
        }
        add_tiles(machine, &total, &pass->tile, &demand, segment->fused ? tiles * chunks : tiles,
                  resident, misses);
        if (!segment->fused) {
            seconds += model->launch_seconds + load_seconds(machine, &total, resident);
            total = (load){0};
        }
    }
    if (!segment->fused)
        return seconds * chunks;
    const int resident = segment->blocks_per_processor[0];
    const double crowding =
        segment->count > 2 ? model->crowded_phases * wb_larger(0, resident - 3) : 0;
    return model->fused_seconds + (1 + crowding) *
                                      stall_factor(machine, segment, passes, total.tiles / chunks) *
                                      load_seconds(machine, &total, resident);
}

double wb_route_seconds(const wb_machine *machine, const wb_route *route) {
    double seconds = 0;
    for (int i = 0; i < route->segment_count; i++) {
        const wb_segment *segment = &route->segments[i];
        seconds += wb_segment_seconds(machine, segment, route->passes + segment->first);
    }
    return seconds * (double)wb_chunk_count(&route->nest);
}
