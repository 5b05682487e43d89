/* A transform of one point only moves its batch: a copy, or in place a transposition. */
#ifndef WB_CPU_IDENTITY_H
#define WB_CPU_IDENTITY_H

#include "base/text.h"
#include "cpu/transpose.h"
#include "problem/copy.h"

typedef struct wb_identity {
    int64_t scratch;
    bool split_input, split_output;
    int real_bytes;
    wb_relayout *relayout;
    wb_transpose *transpose;
    int loop_count; /* around the transposition */
    struct wb_copy_loop loops[WINGBEAT_MAX_BATCH_RANK];
} wb_identity;

/* For a problem that is a copy. Null only if the builder has failed. */
wb_identity *wb_identity_plan(wb_cpu_builder *builder, const wb_problem *problem, int threads);
void wb_identity_describe(const wb_identity *identity, wb_text *text);
void wb_identity_run(const wb_identity *identity, const wb_call *call, char *scratch);

#endif
