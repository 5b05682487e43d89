/* Failures: a status for the program and a message for the person. */
#ifndef WB_BASE_STATUS_H
#define WB_BASE_STATUS_H

#include "os/os.h"
#include "wingbeat.h"

/* Keeps the message for wingbeat_last_error, logs it if asked to, and returns `status`. */
wingbeat_status wb_fail(wingbeat_status status, const char *format, ...) WB_PRINTF(2, 3);

/* Returns from the calling function unless `call` succeeds. */
#define WB_TRY(call)                                                                               \
    do {                                                                                           \
        const wingbeat_status wb_tried = (call);                                                   \
        if (wb_tried != WINGBEAT_OK)                                                               \
            return wb_tried;                                                                       \
    } while (0)

#endif
