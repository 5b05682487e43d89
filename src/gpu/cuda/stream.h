/* Where the work that is queued on a stream goes: to the device, or into a graph. */
#ifndef WB_GPU_CUDA_STREAM_H
#define WB_GPU_CUDA_STREAM_H

#include "gpu/cuda/context.h"

#include <stdatomic.h>

typedef struct wb_stream_identity {
    /* Outside a capture, no other stream of the process has ever had this number, though one may
     * have had the handle. Within one it is only the handle. */
    uint64_t stream;
    uint64_t capture; /* no other has had it either */
    void *graph;      /* null unless the stream is being captured */
} wb_stream_identity;

/* Without `numbered`, which saves time, only the capture and its graph are found. */
wingbeat_status wb_stream_identify(wb_context *context, wingbeat_stream stream, bool numbered,
                                   wb_stream_identity *identity);

/* Sets *alive, and clears it, on any thread, once the graph and all that were made from it are
 * destroyed and have finished. After a failure it is left as it was. */
wingbeat_status wb_graph_watch(wb_context *context, void *graph, atomic_bool *alive);

#endif
