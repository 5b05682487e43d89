/* All that a printer needs to know of a kernel, besides its IR. */
#ifndef WB_IR_SIGNATURE_H
#define WB_IR_SIGNATURE_H

#include "ir/ir.h"

/* The entry point of every module. */
#define WB_KERNEL_NAME "wingbeat_fft"

typedef struct wb_signature {
    int argument_count;       /* of 64 bits each */
    int threads, cluster;     /* in a block, and blocks in a cluster */
    int blocks_per_processor; /* that its registers must leave room for */
    int shared_bytes;         /* callbacks' shared memory comes after these */
    int carveout;             /* the bytes that a multiprocessor should keep as shared memory */
} wb_signature;

#endif
