/* What contexts need of the driver to work with each other, and with a network. */
#ifndef WB_GPU_CUDA_PEER_H
#define WB_GPU_CUDA_PEER_H

#include "gpu/cuda/context.h"

/* Lets the context's kernels and copies reach the peer's memory directly, if the hardware can. */
bool wb_peer_connect(wb_context *context, wb_context *peer);

bool wb_stream_belongs(wb_context *context, wingbeat_stream stream);

wingbeat_status wb_event_create(wb_context *context, void **event);
void wb_event_destroy(wb_context *context, void *event);
wingbeat_status wb_event_record(wb_context *context, void *event, wingbeat_stream stream);

/* Makes the stream wait for an event of any context. */
wingbeat_status wb_event_await(wb_context *context, void *event, wingbeat_stream stream);

wingbeat_status wb_pinned_alloc(wb_context *context, size_t bytes, void **pointer);
void wb_pinned_free(wb_context *context, void *pointer);

/* The driver's limit on the bytes from one row to the next. */
#define WB_MAX_PITCH INT32_MAX

/* Rows that are `pitch` bytes apart, in planes that are `rows` rows apart. */
typedef struct wb_pitched {
    const void *data;
    size_t pitch, rows;
} wb_pitched;

/* Copies `depth` planes of `height` rows of `width` bytes, between any two memories. */
wingbeat_status wb_stream_copy_rows(wb_context *context, wb_pitched to, wb_pitched from,
                                    size_t width, size_t height, size_t depth,
                                    wingbeat_stream stream);

#endif
