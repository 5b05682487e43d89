/* HIP's GPUs as devices, and visits to them: the times for which we have made one current. */
#ifndef WB_GPU_HIP_DEVICE_H
#define WB_GPU_HIP_DEVICE_H

#include "gpu/run/maker.h"

/* As in wb_backend. */
wingbeat_status wb_hip_find(int ordinal, wb_device **device);
bool wb_hip_is_alive(const wb_device *device);

typedef struct wb_hip_visit {
    bool switched, relaxed;
    int ordinal, capture_mode; /* the caller's */
} wb_hip_visit;

/* For queueing work. */
wingbeat_status wb_hip_enter(const wb_device *device, wb_hip_visit *visit);

/* For allocating, loading and waiting, which would otherwise break a capture on any thread. */
wingbeat_status wb_hip_enter_relaxed(const wb_device *device, wb_hip_visit *visit);

/* Likewise, on whichever GPU is current. It works in ROCm 5 too. */
wingbeat_status wb_hip_relax(wb_hip_visit *visit);

/* Ends a visit that began well, and returns `status`. */
wingbeat_status wb_hip_leave(wb_hip_visit *visit, wingbeat_status status);

/* Gives something back with one of the runtime's functions, unless the device is gone. */
void wb_hip_give_back(const wb_device *device, int (*function)(void *), void *thing);

#endif
