#include "gpu/run/churn.h"

#include "base/arith.h"
#include "os/os.h"

#define LEAST_PLANS 3
#define REMEMBERED 16
#define ACCOUNTS 1024

static wb_mutex lock;
static int64_t noted;              /* plans, since one was last worth compiling */
static uint64_t sizes[REMEMBERED]; /* of the latest of them */
static float spent[ACCOUNTS];      /* kernels that share one are only compiled sooner */

void wb_churn_note(uint64_t size) {
    wb_lock(&lock);
    sizes[noted++ % REMEMBERED] = size;
    wb_unlock(&lock);
}

void wb_churn_forget(void) {
    wb_lock(&lock);
    noted = 0;
    wb_unlock(&lock);
}

/* The first step of a model also runs several plans once each: forward and backward, for data and
 * for filters. But those have few sizes among them. So it takes two sizes, and a third that is new.
 */
bool wb_churn_includes(uint64_t size) {
    bool varied = false, known = false;
    wb_lock(&lock);
    for (int i = 0; i < wb_min(noted, REMEMBERED); i++) {
        varied = varied || sizes[i] != sizes[0];
        known = known || sizes[i] == size;
    }
    const bool churns = noted >= LEAST_PLANS && varied && !known;
    wb_unlock(&lock);
    return churns;
}

bool wb_churn_spend(uint64_t kernels, double seconds, double limit) {
    float *account = &spent[kernels % ACCOUNTS];
    if (seconds > limit)
        return false;
    wb_lock(&lock);
    const bool within = *account + seconds <= limit;
    *account = within ? *account + (float)seconds : 0;
    wb_unlock(&lock);
    return within;
}
