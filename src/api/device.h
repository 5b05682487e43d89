/* Which device a caller means, and what it can reach. */
#ifndef WB_API_DEVICE_H
#define WB_API_DEVICE_H

#include "backend/backend.h"

wingbeat_status wb_find_device(wingbeat_device given, wb_device **device);

/* The value that stands for this device on any thread. */
wingbeat_device wb_bind_device(wb_device *device);

/* Refuses memory that the device's work on this stream cannot reach. A device with no streams of
 * its own waits here for the stream, if that may still be using the memory. */
wingbeat_status wb_reach(wb_device *device, const void *pointer, wingbeat_stream stream,
                         const char *name);

#endif
