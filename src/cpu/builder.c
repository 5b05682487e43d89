#include "cpu/builder.h"

#include "base/arith.h"

#include <stdlib.h>
#include <string.h>

struct wb_memory {
    wb_memory *next;
    int64_t key[8]; /* a table's, or zeros */
    _Alignas(WB_CACHE_LINE) char data[];
};

/* A spare line at the end lets kernels read a little past a table. */
static char *allocate(wb_cpu_builder *builder, int64_t bytes) {
    const int64_t room = wb_round_up(bytes, WB_CACHE_LINE) + WB_CACHE_LINE;
    wb_memory *memory = builder->failed
                            ? NULL
                            : wb_allocate_aligned((int64_t)sizeof *memory + room, 1, WB_CACHE_LINE);
    builder->failed = !memory;
    if (!memory)
        return NULL;
    *memory = (wb_memory){.next = builder->memory};
    memset(memory->data + bytes, 0, (size_t)(room - bytes));
    builder->memory = memory;
    return memory->data;
}

void *wb_plan_bytes(wb_cpu_builder *builder, int64_t bytes) {
    char *data = allocate(builder, bytes);
    return data ? memset(data, 0, (size_t)bytes) : NULL;
}

void wb_memory_free(wb_memory *memory) {
    while (memory) {
        wb_memory *next = memory->next;
        wb_free_aligned(memory);
        memory = next;
    }
}

wb_cpu_choice wb_ask(wb_cpu_builder *builder, wb_question question, int64_t n,
                     wb_cpu_choice (*search)(wb_cpu_builder *builder, int64_t n)) {
    const int64_t key = WB_QUESTIONS * n + question;
    const uint64_t hash = (uint64_t)(16 * key + builder->kernels->lanes) * 0x9e3779b97f4a7c15U;
    struct wb_answer *answer = &builder->answers[(hash >> 48) % WB_COUNT(builder->answers)];
    if (answer->key != key || answer->kernels != builder->kernels) {
        const wb_cpu_choice choice = search(builder, n);
        *answer = (struct wb_answer){builder->kernels, key, choice};
    }
    return answer->choice;
}

bool wb_table_open(wb_cpu_builder *builder, wb_cpu_table *table) {
    const int point = builder->kernels->point_bytes;
    table->doubles = point == 2 * sizeof(double);
    const wb_dd size = wb_dd_divide(wb_dd_of(table->size == 0 ? 1 : table->size),
                                    wb_dd_of(table->divisor == 0 ? 1 : table->divisor));
    if (builder->measuring)
        return false;
    for (wb_memory *memory = builder->memory; memory; memory = memory->next)
        if (memcmp(memory->key, table->key, sizeof table->key) == 0) {
            table->data = memory->data;
            return false;
        }
    table->data = allocate(builder, table->count * point * (table->with_conjugates ? 2 : 1));
    if (!table->data || !wb_circle_init(&table->roots, table->modulus, size)) {
        builder->failed = true;
        return false;
    }
    memcpy(builder->memory->key, table->key, sizeof table->key);
    return true;
}

void wb_table_close(wb_cpu_table *table) {
    wb_circle_free(&table->roots);
    const int64_t reals = table->with_conjugates ? 2 * table->count : 0;
    double *doubles = (double *)table->data;
    float *floats = (float *)table->data;
    for (int64_t j = 0; j < reals; j++)
        if (table->doubles)
            doubles[reals + j] = j % 2 ? -doubles[j] : doubles[j];
        else
            floats[reals + j] = j % 2 ? -floats[j] : floats[j];
}

void wb_use_twiddles(wb_cpu_stage *stage, const wb_cpu_table *table) {
    const int64_t bytes = table->count * (table->doubles ? 16 : 8);
    stage->twiddles[0] = table->data;
    stage->twiddles[1] = table->data ? table->data + bytes : NULL;
}
