/* What the command does on a device beside transforms: make input, look at output, and keep time.
 *
 * All of it runs in a worker process (supervisor.h), so a failure of the device ends that process
 * with a message instead of returning. */
#ifndef WINGBEAT_CLI_RIG_H
#define WINGBEAT_CLI_RIG_H

#include "numbers.h"

#define MAX_MARKS 128

typedef struct rig {
    bool gpu;
    /* Each thread calls this before it plans or uses the rest. */
    void (*enter)(wingbeat_device device);

    /* noise(i) where number i counts, and 0 elsewhere. */
    void (*fill)(const array *a);
    /* Bytes that are a NaN in every precision. */
    void (*poison)(void *data, size_t bytes);
    void (*gather)(const array *a, int count, const int64_t *places, double *found);
    /* The relative L2 distance from `a` to the like array at `other`. */
    double (*distance)(const array *a, const void *other);
    /* Multiplies complex `a` by the `period` complex numbers at `by`, over and over. */
    void (*multiply)(const array *a, const void *by, int64_t period);

    /* Time the work queued between them. `elapsed` waits for it, and gives microseconds. */
    void (*start)(int mark);
    void (*stop)(int mark);
    double (*elapsed)(int mark);
} rig;

extern const rig cpu_rig, cuda_rig, hip_rig;

const rig *rig_for(const wingbeat_device_info *device);

/* The PTX module behind cuda_rig, for the caller to free. */
char *rig_kernels(wingbeat_precision precision);

/* Microseconds on the host's clock. */
double now(void);

/* Ends the worker with the library's message if `status` is an error. */
void require(wingbeat_status status);

#endif
