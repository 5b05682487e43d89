#include "gpu/run/churn.h"

#include "base/arith.h"
#include "os/os.h"

/* The first step of a model also runs several plans once each: forward and backward, for data and
 * for filters. But those have few sizes among them, and people choose smooth ones. So a plan must
 * have a new size, and follow three of at least two sizes or, if it is rough, two rough ones. */
#define LEAST_PLANS 3
#define LEAST_ROUGH_PLANS 2

#define REMEMBERED 16
#define ACCOUNTS 1024

static wb_mutex lock;
static int64_t noted, rough;         /* plans, since one was last worth compiling */
static uint64_t digests[REMEMBERED]; /* of the latest of them */
static float spent[ACCOUNTS];        /* kernels that share one are only compiled sooner */

void wb_churn_note(wb_size size) {
    wb_lock(&lock);
    digests[noted++ % REMEMBERED] = size.digest;
    rough += size.rough;
    wb_unlock(&lock);
}

void wb_churn_forget(void) {
    wb_lock(&lock);
    noted = rough = 0;
    wb_unlock(&lock);
}

bool wb_churn_includes(wb_size size) {
    bool varied = false, known = false;
    wb_lock(&lock);
    for (int i = 0; i < wb_min(noted, REMEMBERED); i++) {
        varied = varied || digests[i] != digests[0];
        known = known || digests[i] == size.digest;
    }
    const bool shown =
        (noted >= LEAST_PLANS && varied) || (size.rough && rough >= LEAST_ROUGH_PLANS);
    wb_unlock(&lock);
    return shown && !known;
}

bool wb_churn_is_near(wb_size size) {
    wb_lock(&lock);
    const bool close = noted + 1 >= LEAST_PLANS || rough + size.rough >= LEAST_ROUGH_PLANS;
    wb_unlock(&lock);
    return close;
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
