#include "cpu/builder.h"

#include "base/arith.h"
#include "os/os.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Most records of most plans fit in the first, so planning calls the allocator seldom. */
#define FIRST_PIECE_BYTES 5000
#define LATER_PIECE_BYTES 1000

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
    return (char *)memory->data;
}

/* A large record gets a piece of its own, which wastes nothing of the one in use. */
void *wb_plan_bytes(wb_cpu_builder *builder, int64_t bytes) {
    bytes = wb_round_up(bytes, sizeof(int64_t));
    if (builder->failed)
        return NULL;
    if (bytes > builder->spare_bytes) {
        const int64_t piece = builder->memory ? LATER_PIECE_BYTES : FIRST_PIECE_BYTES;
        char *fresh = add_piece(builder, wb_max(bytes, piece));
        if (!fresh || bytes >= piece)
            return fresh ? memset(fresh, 0, (size_t)bytes) : NULL;
        builder->spare = fresh;
        builder->spare_bytes = piece;
    }
    builder->spare += bytes;
    builder->spare_bytes -= bytes;
    return memset(builder->spare - bytes, 0, (size_t)bytes);
}

void wb_memory_free(wb_memory *memory) {
    while (memory) {
        wb_memory *next = memory->next;
        free(memory);
        memory = next;
    }
}

/* Lengths have factors and padded lengths in common, so the answers outlive their plan. A planner
 * that finds them taken starts with none rather than wait: after a fork that could be for ever. */
static wb_answer kept_answers[1 << WB_ANSWER_BITS];
static atomic_bool answers_are_taken;

void wb_builder_start(wb_cpu_builder *builder, bool doubles, bool measuring) {
    *builder = (wb_cpu_builder){.measuring = measuring};
    builder->set_count = wb_usable_kernels(doubles, builder->sets);
    builder->answers = atomic_exchange_explicit(&answers_are_taken, true, memory_order_acquire)
                           ? wb_allocate(WB_COUNT(kept_answers), sizeof(wb_answer))
                           : kept_answers;
    builder->failed = !builder->answers;
}

void wb_builder_finish(wb_cpu_builder *builder) {
    if (builder->answers == kept_answers)
        atomic_store_explicit(&answers_are_taken, false, memory_order_release);
    else
        free(builder->answers);
}

/* The search may itself use the answer's place. */
void wb_work_out(wb_cpu_builder *builder, wb_answer *answer, int64_t key, int64_t n,
                 wb_search *search) {
    const wb_cpu_choice choice = search(builder, n);
    *answer = (wb_answer){builder->kernels, key, choice};
}
