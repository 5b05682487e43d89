/* The constant tables that kernels read. */
#include "base/arith.h"
#include "base/roots.h"
#include "cpu/cpu.h"
#include "gpu/run/parallel.h"
#include "gpu/run/plan.h"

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

static wingbeat_status transform_on_cpu(double *data, int64_t n) {
    wb_problem problem = {WINGBEAT_C2C,
                          WINGBEAT_F64,
                          .rank = 1,
                          .axes = {{.n = n, .in = 1, .out = 1}},
                          .input = {.precision = WINGBEAT_F64},
                          .output = {.precision = WINGBEAT_F64},
                          .in_place = true};
    wb_problem_canonicalize(&problem);
    wb_cpu_plan *plan;
    WB_TRY(wb_cpu_plan_create(&(wb_request){.in_place = &problem, .threads = 1}, &plan));
    void *work = wb_allocate_aligned((int64_t)wb_cpu_plan_work_size(plan), 1, WB_WORK_ALIGNMENT);
    if (work)
        wb_cpu_execute(plan, &(wb_call){data, data, work, .scale = 1});
    const wingbeat_status status = work ? WINGBEAT_OK : no_room();
    wb_free_aligned(work);
    wb_cpu_plan_destroy(plan);
    return status;
}

static void put_row(const wb_table *table, void *entries, const double *values, double divisor) {
    const int64_t count = table->count;
    if (table->indices || table->fp64) {
        for (int64_t i = 0; i < count; i++)
            put(table, entries, i, values[2 * i] / divisor, values[2 * i + 1] / divisor);
        return;
    }
    /* The product is off by a double's rounding at most, which a float does not see. */
    float *reals = entries;
    const double factor = 1 / divisor;
    for (int64_t i = 0; i < count; i++) {
        reals[2 * i] = (float)(values[2 * i] * factor);
        reals[2 * i + 1] = (float)(values[2 * i + 1] * factor);
    }
}

static wingbeat_status fill_row(const wb_table *table, void *entries) {
    double *values = wb_allocate_aligned(table->count, 2 * sizeof *values, WB_WORK_ALIGNMENT);
    wb_circle roots;
    if (!values || !wb_circle_init(&roots, table->n, wb_dd_of(1))) {
        wb_free_aligned(values);
        return no_room();
    }
    memset(values, 0, (size_t)table->count * 2 * sizeof *values);
    table->fill(table, &roots, values);
    wb_circle_free(&roots);
    const int64_t n = table->transformed ? table->embedding.padded : 1;
    const wingbeat_status status = n > 1 ? transform_on_cpu(values, n) : WINGBEAT_OK;
    put_row(table, entries, values, (double)n);
    wb_free_aligned(values);
    return status;
}

typedef struct filling {
    const wb_tables *tables;
    char *host;
} filling;

static wingbeat_status fill(void *job, int number) {
    const filling *f = job;
    const wb_table *table = &f->tables->list[number];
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
    wingbeat_status status =
        wb_in_parallel(fill, &(filling){tables, host}, tables->count,
                       (int)wb_min(threads, 1 + (int64_t)tables->bytes / BYTES_FOR_A_THREAD));
    if (status == WINGBEAT_OK)
        status = device->backend->memory->upload(device, *memory, host, bytes);
    free(host);
    return status;
}
