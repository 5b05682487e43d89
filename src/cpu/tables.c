/* A table is filled outside the lock and published when it is whole, so planners never wait for
 * each other. Two that race to make the same table both keep theirs, and the contents are equal. */
#include "cpu/tables.h"

#include "base/arith.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 1024

typedef struct wb_kept_table {
    struct wb_kept_table *next, **link; /* in its bucket, once it is published */
    int64_t users, forks;
    int64_t key[8];
    bool doubles;
    char *data; /* at the first cache line after this */
} kept_table;

struct wb_table_use {
    const wb_table_use *next;
    kept_table *table;
};

static wb_mutex mutex;
static kept_table *buckets[BUCKETS];
static int64_t forks; /* that lie behind this process */

/* The buckets may have been half changed, so the child starts with none. Holding the lock across
 * the fork could deadlock with a front end that holds its own while it plans. */
static void start_afresh(void) {
    mutex = (wb_mutex){0};
    memset(buckets, 0, sizeof buckets);
    forks++;
}

static void watch_forks(void) { wb_on_fork(NULL, NULL, start_afresh); }

static kept_table **bucket_of(const wb_cpu_table *table) {
    uint64_t hash = 0;
    for (int i = 0; i < WB_COUNT(table->key); i++)
        hash = (hash + (uint64_t)table->key[i]) * 0x9e3779b97f4a7c15U;
    return &buckets[(hash >> 48) % BUCKETS];
}

static kept_table *find(const wb_cpu_table *table) {
    static wb_once once;
    wb_call_once(&once, watch_forks);
    wb_lock(&mutex);
    kept_table *kept = *bucket_of(table);
    while (kept && (kept->doubles != table->doubles ||
                    memcmp(kept->key, table->key, sizeof kept->key) != 0))
        kept = kept->next;
    if (kept)
        kept->users++;
    wb_unlock(&mutex);
    return kept;
}

/* A spare line at the end lets kernels read a little past a table, and a pen write there. The C
 * library takes several times as long to find aligned memory. */
static kept_table *make(const wb_cpu_table *table, int64_t bytes) {
    kept_table *kept =
        wb_reallocate(NULL, (int64_t)sizeof *kept + bytes + (int64_t)2 * WB_CACHE_LINE, 1);
    if (!kept)
        return NULL;
    char *end = (char *)(kept + 1);
    *kept = (kept_table){
        .users = 1, .doubles = table->doubles, .data = end + -(uintptr_t)end % WB_CACHE_LINE};
    memcpy(kept->key, table->key, sizeof kept->key);
    memset(kept->data + bytes, 0, WB_CACHE_LINE);
    return kept;
}

bool wb_table_open(wb_cpu_builder *builder, wb_cpu_table *table) {
    const int point = builder->kernels->point_bytes;
    table->doubles = point == 2 * sizeof(double);
    wb_table_use *use = builder->measuring ? NULL : wb_plan_bytes(builder, sizeof *use);
    if (!use)
        return false;
    use->table = find(table);
    const bool fresh = !use->table;
    if (fresh)
        use->table = make(table, table->count * point * (table->with_conjugates ? 2 : 1));
    builder->failed = !use->table;
    if (builder->failed)
        return false;
    use->next = builder->tables;
    builder->tables = use;
    table->kept = use->table;
    table->data = use->table->data;
    if (!fresh || table->modulus == 0)
        return fresh;
    const wb_dd size = wb_dd_of(table->size == 0 ? 1 : table->size);
    table->kernels = builder->kernels;
    table->dial = wb_dial_of(table->modulus,
                             table->divisor ? wb_dd_divide(size, wb_dd_of(table->divisor)) : size);
    return true;
}

void wb_table_close(const wb_cpu_table *table) {
    const int64_t bytes = table->count * (table->doubles ? 16 : 8);
    if (table->with_conjugates)
        table->kernels->primitives[WB_CONJUGATE](
            (wb_rows[3]){{table->data + bytes, 0}, {table->data, 0}}, 1, table->count);
    kept_table *kept = table->kept;
    wb_lock(&mutex);
    kept->forks = forks;
    kept->link = bucket_of(table);
    kept->next = *kept->link;
    if (kept->next)
        kept->next->link = &kept->next;
    *kept->link = kept;
    wb_unlock(&mutex);
}

void wb_tables_release(const wb_table_use *uses) {
    for (; uses; uses = uses->next) {
        kept_table *kept = uses->table;
        wb_lock(&mutex);
        const bool last = --kept->users == 0;
        const bool listed = kept->link && kept->forks == forks;
        if (last && listed)
            *kept->link = kept->next;
        if (last && listed && kept->next)
            kept->next->link = kept->link;
        wb_unlock(&mutex);
        if (last)
            free(kept);
    }
}

void wb_use_twiddles(wb_cpu_stage *stage, const wb_cpu_table *table) {
    const int64_t bytes = table->count * (table->doubles ? 16 : 8);
    stage->twiddles[0] = table->data;
    stage->twiddles[1] = table->data ? table->data + bytes : NULL;
}
