/* Which device a caller means, and what it can reach. */
#ifndef WB_API_DEVICE_H
#define WB_API_DEVICE_H

#include "base/status.h"

/* Checks *device, and replaces WINGBEAT_DEVICE_DEFAULT with what it stands for. */
wingbeat_status wb_resolve_device(wingbeat_device *device);

/* Checks *threads, and replaces 0 with what it stands for. */
wingbeat_status wb_resolve_threads(int64_t *threads);

/* Refuses memory that a resolved device cannot reach. */
wingbeat_status wb_check_location(wingbeat_device device, const void *pointer, const char *name);

#endif
