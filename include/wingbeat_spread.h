/* One transform whose array is spread over several GPUs, or over several processes.
 *
 * The array is cut into shares. A share is a box of the array, held by one device; it has one box
 * for the input and another for the output. The conventions of wingbeat.h hold here too, and
 * docs/distributed.md has an example.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_SPREAD_H
#define WINGBEAT_SPREAD_H

#include "wingbeat.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Networks -------------------------------------------------------------------------------- */

typedef struct wingbeat_message {
    void *data;
    int bytes;
    int peer;
} wingbeat_message;

/* How processes reach each other. Each function returns 0 on success. */
typedef struct wingbeat_network {
    size_t size;
    int process, processes;
    int64_t carries_gpu_memory; /* if 0, a GPU's messages go through pinned host memory */
    void *self;

    /* Every process calls these two together. `all` receives each one's `mine`, in order. */
    int (*maximum)(void *self, int64_t *value);
    int (*gather)(void *self, const void *mine, void *all, int bytes);

    /* Starts all of the messages, then waits for all. Each list has at most
     * WINGBEAT_MAX_MESSAGES, none of them empty and no two with the same peer. */
    int (*exchange)(void *self, const wingbeat_message *sends, int send_count,
                    const wingbeat_message *receives, int receive_count);
} wingbeat_network;

#define WINGBEAT_MAX_MESSAGES 16

/* ---- Problems -------------------------------------------------------------------------------- */

/* A box holds the points from `lower` up to, but not including, `upper`, and may be empty. Its
 * point `lower` is at the share's pointer. Strides are positive and nest; null ones mean packed,
 * row-major data with no padding. The boxes of each side must hold every point of that side exactly
 * once. */
typedef struct wingbeat_share {
    size_t size;
    int64_t device; /* a wingbeat_device; shares may have the same one */
    const int64_t *input_lower, *input_upper, *input_strides;
    const int64_t *output_lower, *output_upper, *output_strides;
} wingbeat_share;

/* The array is a matrix that holds one long transform: the input's point (i, j) is point
 * i shape[1] + j of the signal, and the output's is bin i + j shape[0]. For C2C of rank 2. */
#define WINGBEAT_SPREAD_FOLDED 0x1u

typedef struct wingbeat_spread_problem {
    size_t size;
    wingbeat_kind kind;           /* C2C, R2C or C2R */
    wingbeat_precision precision; /* F32 or F64 */
    unsigned flags;

    int batch_rank; /* the first so many axes are only looped over */
    int rank;       /* the rest are transformed; WINGBEAT_MAX_RANK at most in all */
    int share_count;
    const int64_t *shape;         /* of all axes; for real transforms, of the real side */
    const wingbeat_share *shares; /* this process's: exactly one if there is a network */
    const wingbeat_network *network;
    int64_t threads; /* as in wingbeat_problem */

    /* With a rank of 0 the plan is a reshape: it only moves elements of this size, out of place.
     * Its shape may be null, for the smallest array that holds the boxes. */
    size_t element_bytes;
} wingbeat_spread_problem;

/* ---- Plans ----------------------------------------------------------------------------------- */

/* A plan runs one call at a time. With a network, every process calls create and execute together,
 * and if one of them fails, all return an error. */
typedef struct wingbeat_spread wingbeat_spread;

WINGBEAT_API wingbeat_status wingbeat_spread_create(const wingbeat_spread_problem *problem,
                                                    wingbeat_spread **plan);
WINGBEAT_API void wingbeat_spread_destroy(wingbeat_spread *plan);

/* The bytes of work area that a share needs, on its device. */
WINGBEAT_API size_t wingbeat_spread_work_size(const wingbeat_spread *plan, int share);

/* The arrays have one pointer for each of this process's shares. A transform runs in place where
 * input == output, and otherwise leaves its input intact. Either way it uses the output as scratch,
 * which must have room for both of the share's boxes: on each side, the largest product of an
 * axis's length and its stride. A batch in which no point changes its share needs no such room, and
 * runs in place only where wingbeat_execute would. */
typedef struct wingbeat_spread_call {
    size_t size;
    void *const *inputs, *const *outputs, *const *works;
    wingbeat_stream stream; /* of any GPU; shares on other GPUs use their default stream */
    double scale;           /* multiplies the result of a transform; 0 means 1 */
    int64_t direction;      /* a wingbeat_direction */
} wingbeat_spread_call;

/* Only queues work if all shares are on GPUs and there is no network. */
WINGBEAT_API wingbeat_status wingbeat_spread_execute(wingbeat_spread *plan,
                                                     const wingbeat_spread_call *call);

#ifdef __cplusplus
}
#endif

#endif
