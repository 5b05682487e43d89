/* The constant tables that kernels read. */
#include "base/arith.h"
#include "base/roots.h"
#include "gpu/run/parallel.h"
#include "gpu/run/plan.h"
#include "gpu/run/rows.h"

#include <stdlib.h>
#include <string.h>

#define TABLE_ALIGNMENT 128
#define BYTES_FOR_A_THREAD (1 << 17) /* take several times as long to fill as one to start */

static wingbeat_status no_room(void) {
    return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for the plan's tables");
}

static size_t bytes_of(const wb_table *table) {
    const int64_t entries = wb_table_rows(table) * table->count;
    return (size_t)wb_round_up(entries * wb_entry_bytes(table), TABLE_ALIGNMENT);
}

wingbeat_status wb_tables_add(wb_tables *tables, const wb_table *table, int64_t *offset) {
    *offset = 0;
    for (int i = 0; i < tables->count; i++) {
        const wb_table *old = &tables->list[i];
        if (wb_tables_agree(old, table) && old->count >= table->count)
            return WINGBEAT_OK;
        *offset += (int64_t)bytes_of(old);
    }
    wb_table *list = wb_reallocate(tables->list, tables->count + 1, sizeof *list);
    if (!list)
        return no_room();
    tables->list = list;
    list[tables->count++] = *table;
    tables->bytes += bytes_of(table);
    return WINGBEAT_OK;
}

static inline void put(const wb_table *table, void *entries, int64_t i, double re, double im) {
    if (table->indices) {
        ((uint32_t *)entries)[i] = (uint32_t)re;
    } else if (table->fp64) {
        ((double *)entries)[2 * i] = re;
        ((double *)entries)[2 * i + 1] = im;
    } else {
        ((float *)entries)[2 * i] = (float)re;
        ((float *)entries)[2 * i + 1] = (float)im;
    }
}

static void fill_roots(const wb_table *table, void *entries) {
    const int64_t n = table->n;
    for (int row = 0; row < wb_table_rows(table); row++) {
        const int power = wb_twiddle_power(row, table->split);
        const int64_t step = power * table->step % n;
        int64_t k = power * table->first % n;
        for (int64_t i = 0; i < table->count; i++) {
            const wb_dd_complex w = wb_root_of_unity(k, n);
            put(table, entries, row * table->count + i, w.re.high, w.im.high);
            k += step - (k + step >= n ? n : 0);
        }
    }
}

static void put_row(const wb_table *table, void *entries, const wb_row *row) {
    const int64_t count = table->count;
    const double divisor = table->transformed ? (double)table->embedding.padded : 1;
    const double factor = 1 / divisor; /* whose rounding a float does not see */
    const bool narrow = !table->indices && !table->fp64;
    for (int64_t i = 0; i < count; i++) {
        const double *z = row->values + 2 * (i > 0 && i < row->reversed ? row->reversed - i : i);
        if (narrow) {
            ((float *)entries)[2 * i] = (float)(z[0] * factor);
            ((float *)entries)[2 * i + 1] = (float)(z[1] * factor);
        } else {
            put(table, entries, i, z[0] / divisor, z[1] / divisor);
        }
    }
}

static wingbeat_status fill_row(const wb_table *table, void *entries) {
    wb_row row;
    WB_TRY(wb_row_acquire(table, &row));
    put_row(table, entries, &row);
    wb_row_release(&row);
    return WINGBEAT_OK;
}

typedef struct filling {
    const wb_tables *tables;
    char *host;
    int first; /* a spectrum takes longest, and so is for the thread that is already running */
} filling;

static wingbeat_status fill(void *job, int number) {
    const filling *f = job;
    const wb_table *table = &f->tables->list[(f->first + number) % f->tables->count];
    char *entries = f->host;
    for (const wb_table *earlier = f->tables->list; earlier < table; earlier++)
        entries += bytes_of(earlier);
    memset(entries + bytes_of(table) - TABLE_ALIGNMENT, 0, TABLE_ALIGNMENT); /* any padding */
    if (table->fill)
        return fill_row(table, entries);
    fill_roots(table, entries);
    return WINGBEAT_OK;
}

/* The device's memory is claimed first, so that a plan too large for it fails at once. */
wingbeat_status wb_tables_upload(const wb_tables *tables, wb_device *device, int threads,
                                 void **memory) {
    const size_t bytes = wb_tables_size(tables);
    WB_TRY(device->backend->memory->allocate(device, bytes, memory));
    char *host = wb_reallocate(NULL, 1, bytes);
    if (!host)
        return no_room();
    if (tables->bytecode.count)
        memcpy(host + tables->bytes, tables->bytecode.list, bytes - tables->bytes);
    filling job = {tables, host, .first = 0};
    for (int i = 0; i < tables->count; i++)
        if (tables->list[i].transformed && !tables->list[job.first].transformed)
            job.first = i;
    wingbeat_status status =
        wb_in_parallel(fill, &job, tables->count,
                       (int)wb_min(threads, 1 + (int64_t)tables->bytes / BYTES_FOR_A_THREAD));
    if (status == WINGBEAT_OK)
        status = device->backend->memory->upload(device, *memory, host, bytes);
    free(host);
    return status;
}
