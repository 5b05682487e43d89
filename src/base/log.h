/* The log. Entries are written with wingbeat_log. */
#ifndef WB_BASE_LOG_H
#define WB_BASE_LOG_H

#include "wingbeat.h"

#include <stdatomic.h>
#include <stdbool.h>

/* The level that WINGBEAT_LOG asks for, or above every level until that has been read. */
extern atomic_int wb_log_threshold;

/* wingbeat_log_enabled at the price of one load when the log is off. */
static inline bool wb_logs(wingbeat_log_level level) {
    return atomic_load_explicit(&wb_log_threshold, memory_order_relaxed) >= (int)level &&
           wingbeat_log_enabled(level);
}

/* Its arguments are evaluated only when calls are traced. */
#define WB_TRACE(...)                                                                              \
    do {                                                                                           \
        if (wb_logs(WINGBEAT_LOG_TRACE))                                                           \
            wingbeat_log(WINGBEAT_LOG_TRACE, __VA_ARGS__);                                         \
    } while (0)

#endif
