/* A kernel that moves elements between the program's array and packed staging, through a legacy
 * callback. It is device-linked into the program, since a function pointer means nothing to a
 * kernel from another module. */
#ifndef WB_CUFFT_SWEEP_H
#define WB_CUFFT_SWEEP_H

#include <stdbool.h>
#include <wingbeat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Element k of the staging is, with k spelled in the mixed radix of `lengths`, the element at
 * first + the sum of each digit times its stride. The outermost digit has no bound. */
typedef struct wb_cufft_sweep {
    void *data, *staging;
    void (*function)(void); /* null for a plain load or store */
    void *info;
    bool store, real, doubles;
    int rank;
    int64_t lengths[WINGBEAT_MAX_RANK + 1], strides[WINGBEAT_MAX_RANK + 1];
    int64_t first, count;
} wb_cufft_sweep;

/* Queues the kernel. Returns null, or why it could not. */
const char *wb_cufft_launch_sweep(const wb_cufft_sweep *sweep, unsigned shared_bytes,
                                  wingbeat_stream stream);

#ifdef __cplusplus
}
#endif

#endif
