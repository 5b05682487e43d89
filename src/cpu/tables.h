/* Tables of roots. Each is made once for all the plans that live, and freed with the last of them.
 */
#ifndef WB_CPU_TABLES_H
#define WB_CPU_TABLES_H

#include "base/roots.h"
#include "cpu/builder.h"

typedef enum wb_cpu_table_kind {
    WB_TABLE_TWIDDLES = 1,
    WB_TABLE_TRANSPOSING,
    WB_TABLE_CODELET,
    WB_TABLE_GENERIC,
    WB_TABLE_FINE,
    WB_TABLE_COARSE,
    WB_TABLE_ODD_FINE,
    WB_TABLE_ODD_COARSE,
    WB_TABLE_PHASES,
    WB_TABLE_MATRIX,
    WB_TABLE_BLUESTEIN
} wb_cpu_table_kind;

/* A table of points in the kernels' precision. Tables with one key are the same. */
typedef struct wb_cpu_table {
    int64_t key[8];         /* its kind, then whatever else decides its contents */
    int64_t count, modulus; /* without a modulus it has no `roots` */
    double size, divisor;   /* every point is scaled by their quotient; 0 means 1 */
    bool with_conjugates;   /* they follow, `count` points on */
    /* Set by wb_table_open. */
    char *data;
    struct wb_kept_table *kept;
    int64_t filled;
    bool doubles;
    wb_circle roots;
} wb_cpu_table;

/* True if the caller must put each point and then close or abandon the table. Either way it is at
 * `data`, which is null if the builder is measuring or has failed. */
bool wb_table_open(wb_cpu_builder *builder, wb_cpu_table *table);
void wb_table_close(wb_cpu_table *table);
void wb_table_abandon(wb_cpu_table *table);

/* Lets go of a plan's tables. */
void wb_tables_release(const wb_table_use *uses);

static inline void wb_table_append(wb_cpu_table *table, double re, double im) {
    const int64_t at = 2 * table->filled++;
    if (table->doubles) {
        ((double *)table->data)[at] = re;
        ((double *)table->data)[at + 1] = im;
    } else {
        ((float *)table->data)[at] = (float)re;
        ((float *)table->data)[at + 1] = (float)im;
    }
}

/* Appends size exp(-2 pi i exponent / modulus), for 0 <= exponent < modulus. */
static inline void wb_table_put(wb_cpu_table *table, int64_t exponent) {
    const wb_point w = wb_circle_at(&table->roots, exponent);
    wb_table_append(table, w.re, w.im);
}

/* Points a stage at both halves of a table with conjugates. */
void wb_use_twiddles(wb_cpu_stage *stage, const wb_cpu_table *table);

#endif
