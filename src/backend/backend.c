/* What all back ends share. */
#include "backend/backend.h"

#include "base/arith.h"
#include "base/environment.h"
#include "base/word.h"

#include <inttypes.h>
#include <string.h>

atomic_bool wb_some_driver_is_open;

wingbeat_status wb_refuse_to_wait(void) {
    return wb_fail(WINGBEAT_ERROR_UNSUPPORTED,
                   "stream cannot be waited for while a graph is being captured from it");
}

/* OMP_NUM_THREADS is how a cluster's jobs are told their share. It may list one for each level. */
static int64_t default_threads(void) {
    wb_word list = wb_environment_word("OMP_NUM_THREADS");
    list.text[strcspn(list.text, ", ")] = '\0';
    const int64_t outermost = wb_count_of(list.text), cores = wb_usable_cores();
    return outermost > 0 ? wb_min(outermost, cores) : cores;
}

wingbeat_status wb_resolve_threads(int64_t *threads) {
    if (*threads < 0)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "threads is %" PRId64 ", but must not be negative",
                       *threads);
    /* A bad value is only logged: a program that never checks its plan must still be right. */
    int64_t limit = 0;
    if (*threads != 1)
        wb_environment_count("WINGBEAT_THREADS", &limit);
    if (*threads == 0)
        *threads = limit > 0 ? limit : default_threads();
    *threads = wb_min(wb_min(*threads, limit > 0 ? limit : *threads), WINGBEAT_MAX_THREADS);
    return WINGBEAT_OK;
}
