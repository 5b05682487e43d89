/* What planning carries along: the plan's memory, its tables of roots, and remembered choices. */
#ifndef WB_CPU_BUILDER_H
#define WB_CPU_BUILDER_H

#include "base/number.h"
#include "base/roots.h"
#include "cpu/kernels.h"

/* The smallest first- and second-level data caches of the processors that we tune for. */
#define WB_L1_BYTES ((int64_t)32 << 10)
#define WB_L1_WAYS 8
#define WB_L2_BYTES ((int64_t)1 << 20)

/* Where data is likely to be, if so many bytes have passed since it was last used. */
typedef enum wb_locality { WB_NEAR, WB_IN_OTHER_CORES, WB_IN_LAST_CACHE, WB_IN_MEMORY } wb_locality;

static inline wb_locality wb_locality_of(int64_t bytes) {
    return bytes <= 3 * WB_L2_BYTES   ? WB_NEAR
           : bytes < 15 * WB_L2_BYTES ? WB_IN_LAST_CACHE
                                      : WB_IN_MEMORY;
}

/* Of data that so many threads hand on to each other. */
static inline wb_locality wb_locality_if_shared(wb_locality locality, int threads) {
    return threads > 1 && locality == WB_NEAR ? WB_IN_OTHER_CORES : locality;
}

/* Whether they gain by wb_claim. Beyond the caches, it would only add to the traffic. */
static inline bool wb_should_claim(wb_locality locality, int threads) {
    return threads > 1 && locality != WB_IN_MEMORY;
}

/* Costs count vector operations. This is the cost of what cannot be done. */
#define WB_NEVER 1e30

typedef struct wb_cpu_choice {
    double cost;
    int64_t factor;
} wb_cpu_choice;

static inline void wb_consider(wb_cpu_choice *best, double cost, int64_t factor) {
    if (cost < best->cost)
        *best = (wb_cpu_choice){cost, factor};
}

typedef enum wb_question { WB_ASK_COLUMNS, WB_ASK_ROW, WB_ASK_ODD, WB_QUESTIONS } wb_question;

typedef struct wb_memory wb_memory;

/* Starts as {0}, but for the sets. It remembers running out of memory: check `failed` once. */
typedef struct wb_cpu_builder {
    const wb_kernels *sets[WB_CPU_MAX_SETS];
    int set_count;
    const wb_kernels *kernels; /* those of the pass being planned */
    bool measuring;            /* only sizes are wanted, so tables are left out */
    bool failed;
    wb_memory *memory;
    struct wb_answer {
        const wb_kernels *kernels;
        int64_t key;
        wb_cpu_choice choice;
    } answers[256];
} wb_cpu_builder;

/* Zeroed, aligned to a cache line, and freed with the rest. Null without memory. */
void *wb_plan_bytes(wb_cpu_builder *builder, int64_t bytes);
void wb_memory_free(wb_memory *memory);

/* search(builder, n), worked out once for the current kernels. */
wb_cpu_choice wb_ask(wb_cpu_builder *builder, wb_question question, int64_t n,
                     wb_cpu_choice (*search)(wb_cpu_builder *builder, int64_t n));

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

/* A table of points in the kernels' precision. Tables with one key are made once in a plan. */
typedef struct wb_cpu_table {
    int64_t key[8]; /* its kind, then whatever else decides its contents */
    int64_t count, modulus;
    double size, divisor; /* every point is scaled by their quotient; 0 means 1 */
    bool with_conjugates; /* they follow, `count` points on */
    /* Set by wb_table_open. */
    char *data;
    int64_t filled;
    bool doubles;
    wb_circle roots;
} wb_cpu_table;

/* True if the caller must put each point and then close the table. Either way it is at `data`,
 * which is null if the builder is measuring or has failed. */
bool wb_table_open(wb_cpu_builder *builder, wb_cpu_table *table);
void wb_table_close(wb_cpu_table *table);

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
