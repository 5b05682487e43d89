/* A visit to a context: the time for which Wingbeat has made it current. */
#ifndef WB_GPU_CUDA_VISIT_H
#define WB_GPU_CUDA_VISIT_H

#include "gpu/cuda/context.h"

typedef struct wb_visit {
    bool pushed, relaxed;
    int capture_mode; /* the caller's, while `relaxed` */
} wb_visit;

/* For queueing work. It costs one driver call when the context is already current. */
wingbeat_status wb_enter(const wb_context *context, wb_visit *visit);

/* For allocating, loading and waiting, which would otherwise break a capture on any thread. */
wingbeat_status wb_enter_relaxed(const wb_context *context, wb_visit *visit);

/* For giving things back, which has no way to fail: false only if the context or the driver is
 * gone. Should the context refuse to become current, the driver may still find what is freed. */
bool wb_enter_if_alive(const wb_context *context, wb_visit *visit);

/* Ends a visit that began well, and returns `status`. */
wingbeat_status wb_leave(wb_visit *visit, wingbeat_status status);

#endif
