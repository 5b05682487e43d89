#include "gpu/run/rows.h"

#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

#define MOST_KEPT_BYTES (8 << 20)

typedef struct computed_row {
    wb_cached cached;
    wb_table table;
    double *values;
} computed_row;

static bool matches(const wb_cached *entry, const void *key) {
    const wb_table *own = &((const computed_row *)entry)->table, *wanted = key;
    return wb_tables_agree(own, wanted) && own->count == wanted->count;
}

static void destroy(wb_cached *entry) {
    wb_free_aligned(((computed_row *)entry)->values);
    free(entry);
}

static wb_cache cache = {matches, destroy, .most_idle = 2, .most_idle_bytes = MOST_KEPT_BYTES};

static wingbeat_status no_room(void) {
    return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room to compute a table");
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

static wingbeat_status compute(computed_row *row) {
    const wb_table *table = &row->table;
    wb_circle roots;
    row->cached.bytes = (size_t)table->count * 2 * sizeof *row->values;
    row->values = wb_allocate_aligned(table->count, 2 * sizeof *row->values, WB_WORK_ALIGNMENT);
    if (!row->values || !wb_circle_init(&roots, table->n))
        return no_room();
    memset(row->values, 0, row->cached.bytes);
    table->fill(table, &roots, row->values);
    wb_circle_free(&roots);
    return table->transformed && table->embedding.padded > 1
               ? transform_on_cpu(row->values, table->embedding.padded)
               : WINGBEAT_OK;
}

static wingbeat_status compute_anew(const wb_table *table, wb_cached **entry) {
    computed_row *fresh = wb_allocate(1, sizeof *fresh);
    if (!fresh)
        return no_room();
    fresh->table = *table;
    const wingbeat_status status = compute(fresh);
    if (status == WINGBEAT_OK)
        *entry = &fresh->cached;
    else
        destroy(&fresh->cached);
    return status;
}

wingbeat_status wb_row_acquire(const wb_table *table, wb_row *row) {
    const wb_embedding *e = &table->embedding;
    const bool kept = table->transformed && e->inputs != e->outputs;
    wb_table key = *table;
    *row = (wb_row){0};
    if (kept && e->inputs < e->outputs) {
        key.embedding.inputs = e->outputs;
        key.embedding.outputs = e->inputs;
        row->reversed = e->padded;
    }
    if (!kept || !(row->owner = wb_cache_find(&cache, &key))) {
        WB_TRY(compute_anew(&key, &row->owner));
        if (kept)
            row->owner = wb_cache_add(&cache, &key, row->owner);
    }
    row->values = ((computed_row *)row->owner)->values;
    return WINGBEAT_OK;
}

void wb_row_release(const wb_row *row) { wb_cache_release(&cache, row->owner); }
