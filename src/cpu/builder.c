#include "cpu/builder.h"

#include "base/arith.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* The small records of most plans fit in one or two, so planning calls the allocator seldom. */
#define PIECE_BYTES 2000

struct wb_memory {
    wb_memory *next;
    int64_t data[];
};

static char *add_piece(wb_cpu_builder *builder, int64_t bytes) {
    wb_memory *memory = wb_reallocate(NULL, (int64_t)sizeof *memory + bytes, 1);
    builder->failed = !memory;
    if (!memory)
        return NULL;
    memory->next = builder->memory;
    builder->memory = memory;
    return memset(memory->data, 0, (size_t)bytes);
}

/* A large record gets a piece of its own, which wastes nothing of the one in use. */
void *wb_plan_bytes(wb_cpu_builder *builder, int64_t bytes) {
    bytes = wb_round_up(bytes, sizeof(int64_t));
    if (builder->failed)
        return NULL;
    if (bytes > PIECE_BYTES / 2)
        return add_piece(builder, bytes);
    if (bytes > builder->spare_bytes) {
        if (!(builder->spare = add_piece(builder, PIECE_BYTES)))
            return NULL;
        builder->spare_bytes = PIECE_BYTES;
    }
    builder->spare += bytes;
    builder->spare_bytes -= bytes;
    return builder->spare - bytes;
}

void wb_memory_free(wb_memory *memory) {
    while (memory) {
        wb_memory *next = memory->next;
        free(memory);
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
