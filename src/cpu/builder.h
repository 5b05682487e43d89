/* What planning carries along: the plan's memory, and remembered choices. */
#ifndef WB_CPU_BUILDER_H
#define WB_CPU_BUILDER_H

#include "base/number.h"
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

/* For sharing among threads, copying so many bytes is as much work as transforming a point. */
#define WB_BYTES_AS_A_POINT 32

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

typedef enum wb_question {
    WB_ASK_COLUMNS,
    WB_ASK_ROW,
    WB_ASK_ODD,
    WB_ASK_ROW_PADDING,
    WB_ASK_COLUMNS_PADDING,
    WB_QUESTIONS
} wb_question;

typedef struct wb_memory wb_memory;
typedef struct wb_table_use wb_table_use;

/* Choices that have been worked out. They depend on nothing but their keys. */
#define WB_ANSWER_BITS 11
typedef struct wb_answer {
    const wb_kernels *kernels;
    int64_t key;
    wb_cpu_choice choice;
} wb_answer;

/* It remembers running out of memory: check `failed` once. */
typedef struct wb_cpu_builder {
    const wb_kernels *sets[WB_CPU_MAX_SETS];
    int set_count;
    const wb_kernels *kernels; /* those of the pass being planned */
    bool measuring;            /* only sizes are wanted, so tables are left out */
    bool failed;
    int64_t sums_bytes; /* the stack that the generic butterfly takes, if any pass has it */
    wb_memory *memory;
    char *spare; /* the rest of its latest piece */
    int64_t spare_bytes;
    const wb_table_use *tables;
    wb_answer *answers;
} wb_cpu_builder;

/* The second frees what only planning needs. */
void wb_builder_start(wb_cpu_builder *builder, bool doubles, bool measuring);
void wb_builder_finish(wb_cpu_builder *builder);

/* Zeroed, and freed with the rest. Null without memory. */
void *wb_plan_bytes(wb_cpu_builder *builder, int64_t bytes);
void wb_memory_free(wb_memory *memory);

typedef wb_cpu_choice wb_search(wb_cpu_builder *builder, int64_t n);

void wb_work_out(wb_cpu_builder *builder, wb_answer *answer, int64_t key, int64_t n,
                 wb_search *search);

/* search(builder, n), worked out once for the current kernels. */
static inline wb_cpu_choice wb_ask(wb_cpu_builder *builder, wb_question question, int64_t n,
                                   wb_search *search) {
    const int64_t key = WB_QUESTIONS * n + question;
    const uint64_t hash = ((uint64_t)key + (uintptr_t)builder->kernels) * 0x9e3779b97f4a7c15U;
    wb_answer *answer = &builder->answers[hash >> (64 - WB_ANSWER_BITS)];
    if (answer->key != key || answer->kernels != builder->kernels)
        wb_work_out(builder, answer, key, n, search);
    return answer->choice;
}

#endif
