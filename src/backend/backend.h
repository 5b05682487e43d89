/* What a back end offers: devices, their memory and streams, and plans that run on them.
 *
 * The CPU is one back end, and each maker's GPUs are another. api/backends.c lists them. The code
 * above this table asks what a device can do, and never which one it is.
 *
 * Every call leaves the thread's current device as it found it. None disturbs or refuses a stream
 * capture on any thread, except that a captured stream cannot be waited for. */
#ifndef WB_BACKEND_BACKEND_H
#define WB_BACKEND_BACKEND_H

#include "problem/problem.h"

#include <stdatomic.h>

typedef struct wb_backend wb_backend;
struct wb_machine;

/* The CPU, or one context on one GPU. A back end puts this first in its own record, which is never
 * freed, and never mistaken for that of a later context. */
typedef struct wb_device {
    const wb_backend *backend;
    int ordinal; /* among its back end's */
    bool reaches_pageable;

    wingbeat_device bound; /* the API's: 0 until wingbeat_device_bind gives it a value */
    struct wb_device *next_bound;
} wb_device;

/* A back end's own plan, which never changes once made. */
typedef struct wb_plan wb_plan;

/* An execution that has nothing but its two arrays and its direction. */
typedef wingbeat_status wb_quick_call(const wb_plan *plan, const void *in, void *out, bool inverse);

typedef struct wb_plan_calls {
    wingbeat_status (*create)(wb_device *device, const wb_request *request, wb_plan **plan);
    void (*destroy)(wb_plan *plan);
    wingbeat_status (*execute)(const wb_plan *plan, const wb_call *call);
    size_t (*work_size)(const wb_plan *plan);
    void (*describe)(const wb_plan *plan, wb_text *text);

    /* For a placement whose transform takes less time than a whole wb_call would; else null. So may
     * this member be. */
    wb_quick_call *(*quick_call)(const wb_plan *plan, bool in_place);
    /* The work size that a plan would have. */
    wingbeat_status (*measure)(wb_device *device, const wb_request *request, size_t *bytes);
    /* What a plan would do on one of the back end's named machines, with no driver. */
    wingbeat_status (*explain)(const wb_backend *backend, const struct wb_machine *machine,
                               const wb_request *request, bool kernels, wb_text *text);

    bool loads_pairs; /* so complex numbers must be aligned to their whole size */
    bool transposes;  /* it takes a transposition in place */
} wb_plan_calls;

/* The most bytes from one row to the next, in a copy of rows. */
#define WB_MAX_PITCH INT32_MAX

/* Rows that are `pitch` bytes apart, in planes that are `rows` rows apart. */
typedef struct wb_pitched {
    const void *data;
    size_t pitch, rows;
} wb_pitched;

typedef struct wb_extent {
    size_t row_bytes, rows, planes;
} wb_extent;

/* Copies go between the device's memory and the host's, or any other of its back end. */
typedef struct wb_memory_calls {
    wingbeat_location location; /* of what `allocate` gives */

    /* `bytes` is not 0. Releasing waits for work in flight, and does nothing on a dead device. */
    wingbeat_status (*allocate)(wb_device *device, size_t bytes, void **pointer);
    void (*release)(wb_device *device, void *pointer);

    /* Memory of the host that the device copies to and from at its full rate. */
    wingbeat_status (*allocate_pinned)(wb_device *device, size_t bytes, void **pointer);
    void (*release_pinned)(wb_device *device, void *pointer);

    /* On return the bytes are there for every stream. It waits for none of the caller's. */
    wingbeat_status (*upload)(wb_device *device, void *to, const void *from, size_t bytes);

    wingbeat_status (*copy)(wb_device *device, void *to, const void *from, size_t bytes,
                            wingbeat_stream stream);
    wingbeat_status (*copy_rows)(wb_device *device, wb_pitched to, wb_pitched from,
                                 wb_extent extent, wingbeat_stream stream);

    /* Lets the device reach the memory of another of its back end, if the hardware can. */
    bool (*connect)(wb_device *device, wb_device *peer);
} wb_memory_calls;

/* Where the work that is queued on a stream goes: to the device, or into a graph. */
typedef struct wb_stream_identity {
    /* Outside a capture, no other stream whose work may be unfinished has had this number, though
     * one may have had the handle. Within one it is only the handle. */
    uint64_t stream;
    uint64_t capture; /* no other has had it */
    void *graph;      /* null unless the stream is being captured */
} wb_stream_identity;

typedef struct wb_stream_calls {
    /* A stream that is being captured is refused, and its capture survives. */
    wingbeat_status (*wait)(wb_device *device, wingbeat_stream stream);
    bool (*owns)(wb_device *device, wingbeat_stream stream);

    /* Without `numbered`, which saves time, only the capture and its graph are found. */
    wingbeat_status (*identify)(wb_device *device, wingbeat_stream stream, bool numbered,
                                wb_stream_identity *identity);
    /* Sets *alive, and clears it, on any thread, once the graph and all that were made from it are
     * destroyed and have finished. After a failure it is left as it was. */
    wingbeat_status (*watch_graph)(wb_device *device, void *graph, atomic_bool *alive);

    /* A stream that waits for no other. Null where routes are not timed. */
    wingbeat_status (*create)(wb_device *device, wingbeat_stream *stream);
    void (*destroy)(wb_device *device, wingbeat_stream stream);

    wingbeat_status (*create_event)(wb_device *device, void **event);
    void (*destroy_event)(wb_device *device, void *event); /* which may be null */
    wingbeat_status (*record_event)(wb_device *device, void *event, wingbeat_stream stream);
    /* Makes the stream wait for an event of any device of the back end. */
    wingbeat_status (*await_event)(wb_device *device, void *event, wingbeat_stream stream);

    /* Calls another library's function with the device current, unless that fails. */
    wingbeat_status (*with_current)(wb_device *device, void (*function)(void *), void *argument);
} wb_stream_calls;

/* In place of an ordinal: the calling thread's device. */
#define WB_CURRENT_DEVICE (-1)

struct wb_backend {
    const char *name; /* for people: "CPU", "NVIDIA GPU" */

    /* These start the driver. `query` fills in all but `size` and `device`, and makes no context.
     * A GPU whose driver is too old is counted, and refused by the other two. */
    wingbeat_status (*find)(int ordinal, wb_device **device);
    wingbeat_status (*query)(int *ordinal, wingbeat_device_info *info);
    bool (*is_alive)(const wb_device *device);

    const wb_plan_calls *plans;
    const wb_memory_calls *memory;
    const wb_stream_calls *streams; /* null where every call does its work before it returns */

    /* The rest is for back ends with a driver. */
    int (*count)(void);

    /* Opens the driver if the program has loaded it, and tells if so. It is never started: a
     * program that stays on the CPU may still fork children that use a GPU. */
    bool (*is_loaded)(void);

    /* While the driver is not open, or does not know the pointer, that is the host's. */
    wingbeat_location (*locate)(const void *pointer);

    /* Waits for the stream if its work may touch what `pointer` leads to. */
    wingbeat_status (*await_access)(const void *pointer, wingbeat_stream stream);

    const char *machines; /* that can be described with no driver, as in "a|b|c" */
    void (*describe_machine)(int number, struct wb_machine *machine);
};

static inline wingbeat_status wb_wait(wb_device *device, wingbeat_stream stream) {
    const wb_stream_calls *streams = device->backend->streams;
    return streams ? streams->wait(device, stream) : WINGBEAT_OK;
}

/* The answer of any back end that is asked to wait for a captured stream. */
wingbeat_status wb_refuse_to_wait(void);

/* Set once any back end has opened its driver. Until then all memory is the host's, and a call on
 * the CPU need not ask where its arrays lie. */
extern atomic_bool wb_some_driver_is_open;

/* Checks *threads, and replaces 0 with what it stands for. */
wingbeat_status wb_resolve_threads(int64_t *threads);

#endif
