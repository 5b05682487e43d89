/* Whether the process churns: whether it meets ever new sizes, and hardly runs what it compiles.
 *
 * Nothing tells how often a new plan will run, and a benchmark must not meet the interpreter. So
 * plans compile until the last few were seen to waste that, and again as soon as one is reused. */
#ifndef WB_GPU_RUN_CHURN_H
#define WB_GPU_RUN_CHURN_H

#include <stdbool.h>
#include <stdint.h>

/* A transform's lengths. */
typedef struct wb_size {
    uint64_t digest;
    bool rough; /* one has a large prime factor, as those that data dictates mostly do */
} wb_size;

/* A plan that took long to compile has run for the first time, or was destroyed before that. */
void wb_churn_note(wb_size size);

/* Such a plan, or an interpreted one, has turned out to be worth compiling. */
void wb_churn_forget(void);

/* Whether a new plan of this size is likely to be hardly used. */
bool wb_churn_includes(wb_size size);

/* Whether to note one more plan of this size may be all that it takes. */
bool wb_churn_is_near(wb_size size);

/* Plans may share kernels, or be made again and again, so that none is reused although its kernels
 * are. This adds to the seconds that interpreting has cost the kernels with this digest, unless
 * they would pass the limit. Then it returns false, and the kernels are to be compiled. */
bool wb_churn_spend(uint64_t kernels, double seconds, double limit);

#endif
