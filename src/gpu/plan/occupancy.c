#include "gpu/plan/occupancy.h"

#include "base/arith.h"

/* What a scheduler has for one lane of all its warps. */
static int registers_per_lane(const wb_machine *machine) {
    return machine->registers_per_processor / machine->schedulers / machine->warp;
}

int wb_register_budget(const wb_machine *machine, int threads, int blocks) {
    const int64_t warps =
        wb_ceil_div(blocks * wb_ceil_div(threads, machine->warp), machine->schedulers);
    const int64_t granules = registers_per_lane(machine) / warps / machine->register_granule;
    return (int)wb_min(granules * machine->register_granule, machine->registers_per_thread);
}

static int64_t shared_taken(const wb_machine *machine, int bytes) {
    return wb_round_up(bytes, machine->shared_granule) + machine->shared_reserved;
}

int wb_shared_budget(const wb_machine *machine, int carveout, int blocks) {
    const int share = carveout / blocks / machine->shared_granule * machine->shared_granule;
    return (int)wb_min(share - machine->shared_reserved, machine->shared_per_block);
}

int wb_resident_blocks(const wb_machine *machine, int threads, int registers, int shared_bytes) {
    if (shared_bytes > machine->shared_per_block)
        return 0;
    const int64_t warps = machine->schedulers * (registers_per_lane(machine) /
                                                 wb_round_up(registers, machine->register_granule));
    const int64_t by_threads =
        wb_min(warps * machine->warp, machine->threads_per_processor) / threads;
    const int64_t by_shared =
        machine->shared_per_processor / shared_taken(machine, shared_bytes + 1);
    return (int)wb_min(wb_min(by_threads, by_shared), machine->blocks_per_processor);
}

int wb_carveout(const wb_machine *machine, int blocks, int shared_bytes) {
    const int64_t bytes = blocks * shared_taken(machine, shared_bytes);
    for (int i = 0; i < WB_MAX_CARVEOUTS && machine->carveouts[i]; i++)
        if (bytes <= machine->carveouts[i])
            return (int)wb_min(machine->carveouts[i], machine->shared_per_processor);
    return machine->shared_per_processor;
}

int wb_l1_bytes(const wb_machine *machine, int carveout) {
    return machine->shared_per_processor + machine->least_l1_bytes - carveout;
}

int wb_crowding_bytes(const wb_machine *machine, int carveout, int blocks) {
    const int bytes = carveout / blocks + 1 - machine->shared_reserved;
    return (int)wb_min(bytes, machine->shared_per_block / 2 + 1);
}
