/* Transposes a matrix of long elements in place, by following the cycles of the permutation. */
#ifndef WB_CPU_CYCLES_H
#define WB_CPU_CYCLES_H

#include "cpu/builder.h"
#include "cpu/threads.h"

/* An element should have at least this many bytes, or fetching it takes longer than moving it. */
#define WB_CYCLE_BYTES 512

typedef struct wb_cycles {
    int64_t rows, columns, bytes;
    const uint64_t *leaders; /* a bit for the first element of each cycle */
    wb_sharing sharing;
} wb_cycles;

wb_cycles wb_cycles_plan(wb_cpu_builder *builder, int64_t rows, int64_t columns, int64_t bytes,
                         int threads);
void wb_cycles_run(const wb_cycles *cycles, char *data, char *scratch);

#endif
