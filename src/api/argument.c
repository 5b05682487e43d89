/* Checks that every entry point shares. */
#include "api/argument.h"

#include <inttypes.h>
#include <string.h>

/* No struct will grow to this, so a larger size field was never set. */
#define MAX_STRUCT_BYTES 4096

wingbeat_status wb_check_not_null(const void *pointer, const char *name) {
    return pointer ? WINGBEAT_OK : wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is null", name);
}

wingbeat_status wb_check_range(int value, int low, int high, const char *name) {
    if (value < low || value > high)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is %d, but must be from %d to %d", name, value,
                       low, high);
    return WINGBEAT_OK;
}

wingbeat_status wb_check_flags(uint64_t flags, uint64_t known) {
    if (flags & ~known)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags has the unknown bits %#" PRIx64,
                       flags & ~known);
    return WINGBEAT_OK;
}

wingbeat_status wb_check_struct(const void *given, const char *name) {
    WB_TRY(wb_check_not_null(given, name));
    const size_t size = *(const size_t *)given;
    if (size == 0 || size % sizeof(size_t) != 0 || size > MAX_STRUCT_BYTES)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s.size is %zu, but must be the struct's sizeof",
                       name, size);
    return WINGBEAT_OK;
}

wingbeat_status wb_read_struct(void *copy, size_t size, const void *given, const char *name) {
    WB_TRY(wb_check_struct(given, name));
    const size_t given_size = *(const size_t *)given;
    for (size_t at = size; at < given_size; at++)
        if (((const char *)given)[at] != 0)
            return wb_fail(WINGBEAT_ERROR_UNSUPPORTED,
                           "%s sets a field, at byte %zu, that is newer than Wingbeat %s", name, at,
                           wingbeat_version());
    memset(copy, 0, size);
    memcpy(copy, given, given_size < size ? given_size : size);
    *(size_t *)copy = size;
    return WINGBEAT_OK;
}
