#include "gpu/plan/occupancy.h"

#include "base/arith.h"

#define MOST_REGISTERS 255
#define SHARED_BYTES_OF_SYSTEM 1024 /* for each block */
#define LEAST_L1_BYTES (28 << 10)

int wb_register_budget(const wb_machine *machine, int threads, int blocks) {
    /* A quarter of the registers belongs to each scheduler, and a thread gets them 8 at a time. */
    const int64_t warps = wb_ceil_div(blocks * wb_ceil_div(threads, WB_WARP), 4);
    return (int)wb_min(machine->registers_per_processor / 4 / WB_WARP / warps / 8 * 8,
                       MOST_REGISTERS);
}

static int reserved_bytes(const wb_machine *machine) {
    return machine->architecture >= 80 ? SHARED_BYTES_OF_SYSTEM : 0;
}

int wb_shared_budget(const wb_machine *machine, int carveout, int blocks) {
    const int share = carveout / blocks / 256 * 256 - reserved_bytes(machine);
    return (int)wb_min(share, machine->shared_per_block);
}

int wb_resident_blocks(const wb_machine *machine, int threads, int registers, int shared_bytes) {
    if (shared_bytes > machine->shared_per_block)
        return 0;
    const int64_t warps =
        4 * (machine->registers_per_processor / 4 / WB_WARP / wb_round_up(registers, 8));
    const int64_t by_threads = wb_min(warps * WB_WARP, machine->threads_per_processor) / threads;
    const int64_t by_shared = machine->shared_per_processor /
                              (wb_round_up(shared_bytes + 1, 256) + reserved_bytes(machine));
    return (int)wb_min(wb_min(by_threads, by_shared), machine->blocks_per_processor);
}

int wb_carveout(const wb_machine *machine, int blocks, int shared_bytes) {
    static const int kibibytes[] = {8, 16, 32, 64, 100, 132, 164, 196};
    const int64_t bytes = blocks * (wb_round_up(shared_bytes, 256) + reserved_bytes(machine));
    for (int i = 0; i < WB_COUNT(kibibytes); i++)
        if (bytes <= kibibytes[i] << 10)
            return (int)wb_min(kibibytes[i] << 10, machine->shared_per_processor);
    return machine->shared_per_processor;
}

int wb_l1_bytes(const wb_machine *machine, int carveout) {
    return machine->shared_per_processor + LEAST_L1_BYTES - carveout;
}

int wb_crowding_bytes(const wb_machine *machine, int carveout, int blocks) {
    const int bytes = carveout / blocks + 1 - reserved_bytes(machine);
    return (int)wb_min(bytes, machine->shared_per_block / 2 + 1);
}
