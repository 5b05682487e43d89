/* Checks that every entry point shares. */
#ifndef WB_API_ARGUMENT_H
#define WB_API_ARGUMENT_H

#include "base/status.h"

wingbeat_status wb_check_not_null(const void *pointer, const char *name);
wingbeat_status wb_check_range(int value, int low, int high, const char *name);
wingbeat_status wb_check_flags(uint64_t flags, uint64_t known);

/* Checks the size field with which a caller's struct begins. */
wingbeat_status wb_check_struct(const void *given, const char *name);

/* Copies a caller's struct, from any release, into one of `size` bytes. Fields that it lacks become
 * zero. Fields that this release lacks must be zero, since their wish would go unheard. */
wingbeat_status wb_read_struct(void *copy, size_t size, const void *given, const char *name);

#endif
