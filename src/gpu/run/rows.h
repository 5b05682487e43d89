/* The one row of a table that has `fill`, in fp64, and transformed if the table says so.
 *
 * A long spectrum takes more of a plan's time than all else, and a real transform is mostly
 * followed by its inverse. Its embedding has the inputs for outputs, which only reverses the
 * filter, and so the spectrum. So one of the two is always computed for both, and the latest is
 * kept. */
#ifndef WB_GPU_RUN_ROWS_H
#define WB_GPU_RUN_ROWS_H

#include "gpu/kernel/kernel.h"
#include "gpu/run/cache.h"

typedef struct wb_row {
    wb_cached *owner;
    const double *values; /* `count` complex numbers */
    int64_t reversed;     /* each entry i from 1 to below this is value number `reversed` - i */
} wb_row;

wingbeat_status wb_row_acquire(const wb_table *table, wb_row *row);
void wb_row_release(const wb_row *row);

#endif
