/* Tables of roots. Each is made once for all the plans that live, and freed with the last of them.
 */
#ifndef WB_CPU_TABLES_H
#define WB_CPU_TABLES_H

#include "base/arith.h"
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
    int64_t count, modulus; /* without a modulus it has no roots */
    double size, divisor;   /* every point is scaled by their quotient; 0 means 1 */
    bool with_conjugates;   /* they follow, `count` points on */
    /* Set by wb_table_open. */
    char *data;
    struct wb_kept_table *kept;
    bool doubles;
    const wb_kernels *kernels;
    wb_dial dial;
} wb_cpu_table;

/* True if the caller must write each point and then close the table, unless it fails. Either way it
 * is at `data`, which is null if the builder is measuring or has failed. */
bool wb_table_open(wb_cpu_builder *builder, wb_cpu_table *table);
void wb_table_close(const wb_cpu_table *table);

/* Lets go of a plan's tables. */
void wb_tables_release(const wb_table_use *uses);

/* Writes a table's roots one after another. The kernels want many at a time, so their exponents
 * wait here until wb_pen_lift, which may write up to WB_ROOTS_AT_ONCE - 1 points too many. */
typedef struct wb_pen {
    const wb_cpu_table *table;
    char *at;
    int count;
    double exponents[64];
} wb_pen;

static inline void wb_pen_start(wb_pen *pen, const wb_cpu_table *table, void *at) {
    pen->table = table;
    pen->at = at;
    pen->count = 0;
}

static inline void wb_pen_lift(wb_pen *pen) {
    const wb_kernels *kernels = pen->table->kernels;
    for (int i = pen->count; i % WB_ROOTS_AT_ONCE; i++)
        pen->exponents[i] = 0;
    kernels->roots(&pen->table->dial, pen->exponents, pen->count, pen->at);
    pen->at += (int64_t)pen->count * kernels->point_bytes;
    pen->count = 0;
}

/* size exp(-2 pi i exponent / modulus), for 0 <= exponent < modulus. */
static inline void wb_pen_put(wb_pen *pen, int64_t exponent) {
    pen->exponents[pen->count++] = (double)exponent;
    if (pen->count == WB_COUNT(pen->exponents))
        wb_pen_lift(pen);
}

/* Lifts the pen and closes its table. */
static inline void wb_pen_finish(wb_pen *pen) {
    wb_pen_lift(pen);
    wb_table_close(pen->table);
}

/* Points a stage at both halves of a table with conjugates. */
void wb_use_twiddles(wb_cpu_stage *stage, const wb_cpu_table *table);

#endif
