/* The names of the statuses, and each thread's latest error message. */
#include "base/status.h"

#include "base/arith.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define STATUS(status, description) [status] = {#status, description}

static const struct {
    const char *name, *description;
} statuses[] = {
    STATUS(WINGBEAT_OK, "The call succeeded."),
    STATUS(WINGBEAT_ERROR_ARGUMENT, "An argument is null, unknown or malformed."),
    STATUS(WINGBEAT_ERROR_SIZE, "A length is below 1, or the problem is past the limits."),
    STATUS(WINGBEAT_ERROR_MEMORY, "The host or the device is out of memory."),
    STATUS(WINGBEAT_ERROR_DEVICE, "There is no such device, or no driver for it."),
    STATUS(WINGBEAT_ERROR_DRIVER, "The driver failed."),
    STATUS(WINGBEAT_ERROR_ALIGNMENT, "A pointer is not aligned to its element."),
    STATUS(WINGBEAT_ERROR_WORK_AREA, "The plan needs a work area and got none."),
    STATUS(WINGBEAT_ERROR_PLACEMENT, "The plan cannot run in place, or only in place."),
    STATUS(WINGBEAT_ERROR_LOCATION, "The plan's device cannot reach a pointer."),
    STATUS(WINGBEAT_ERROR_UNSUPPORTED, "The request is well formed, but not offered."),
    STATUS(WINGBEAT_ERROR_DEPENDENCY, "A library that this call needs is not installed."),
    STATUS(WINGBEAT_ERROR_LINK, "A callback could not be linked."),
    STATUS(WINGBEAT_ERROR_INTERNAL, "Wingbeat is at fault. Please report it."),
};

static _Thread_local char last_error[1024];

static bool is_known(wingbeat_status status) { return (unsigned)status < WB_COUNT(statuses); }

const char *wingbeat_status_name(wingbeat_status status) {
    return is_known(status) ? statuses[status].name : "unknown status";
}

const char *wingbeat_status_description(wingbeat_status status) {
    return is_known(status) ? statuses[status].description : "This release has no such status.";
}

const char *wingbeat_last_error(void) { return last_error; }

wingbeat_status wb_fail(wingbeat_status status, const char *format, ...) {
    /* A message may quote the one that it replaces. */
    char message[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
    wingbeat_log(WINGBEAT_LOG_ERROR, "%s: %s", wingbeat_status_name(status), message);
    return status;
}
