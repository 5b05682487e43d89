/* CUDA's contexts as devices, and visits to them: the times for which we have made one current. */
#ifndef WB_GPU_CUDA_CONTEXT_H
#define WB_GPU_CUDA_CONTEXT_H

#include "gpu/run/maker.h"

/* As in wb_backend. */
wingbeat_status wb_context_find(int ordinal, wb_device **device);
bool wb_context_is_alive(const wb_device *device);

/* The context that holds the device's memory and modules. */
void *wb_context_handle(const wb_device *device);

typedef struct wb_visit {
    bool pushed, relaxed;
    int capture_mode; /* the caller's, while `relaxed` */
} wb_visit;

/* For queueing work. It costs two quick driver calls when the context is already current. */
wingbeat_status wb_enter(const wb_device *device, wb_visit *visit);

/* For waiting and copying, which would otherwise break a capture on any thread. */
wingbeat_status wb_enter_relaxed(const wb_device *device, wb_visit *visit);

/* Likewise, for making things that must last as long as the device. */
wingbeat_status wb_enter_to_make(const wb_device *device, wb_visit *visit);

/* For giving things back, which has no way to fail: false only if the context or the driver is
 * gone. Should the context refuse to become current, the driver may still find what is freed. */
bool wb_enter_if_alive(const wb_device *device, wb_visit *visit);

/* A relaxed visit to a context of which we keep no record, or with a null to the current one. It
 * works on old drivers too. */
wingbeat_status wb_enter_handle(void *handle, wb_visit *visit);

/* Ends a visit that began well, and returns `status`. */
wingbeat_status wb_leave(wb_visit *visit, wingbeat_status status);

#endif
