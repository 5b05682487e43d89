/* What the files of a spread plan share. */
#ifndef WB_DISTRIBUTED_SPREAD_H
#define WB_DISTRIBUTED_SPREAD_H

#include "backend/backend.h"
#include "distributed/schedule.h"
#include "distributed/view.h"
#include "wingbeat_spread.h"

#define WB_SPREAD_ALIGNMENT 256

typedef struct wb_share {
    wb_device *device;              /* which is bound */
    const wb_stream_calls *streams; /* its back end's */
    wb_strides input_strides, output_strides;
    size_t work_a_bytes, work_b_bytes, scratch_bytes; /* the parts of the work area */
    void *twiddles;
    void *event; /* only in the first share of each device, and only if there are several */

    /* Of the call in progress. */
    char *buffers[WB_BUFFERS], *scratch;
    wingbeat_stream stream;
} wb_share;

struct wingbeat_spread {
    wb_decomposition decomposition;
    wingbeat_precision precision;
    int64_t element_bytes; /* of a complex number, or of what a reshape moves */
    int64_t threads;
    wb_box *boxes; /* the decomposition's */
    wb_spread_schedule schedule;

    int first, count; /* this process's shares among the members */
    wb_share *shares;

    /* For each task that has any: one for each share, or in a reshape for each pair of shares.
     * Null where there are no points. */
    wingbeat_plan **plans[2 * WB_MAX_STOPS];

    int scaled_task; /* the last that transforms */

    wingbeat_direction direction; /* of the call in progress */
    double scale;

    wingbeat_network network; /* all zero if there is none */
    int64_t bytes_in_flight;  /* each way; this and the next two are the same for all processes */
    int64_t message_bytes;    /* the most in one message */
    int group;                /* the most peers that are sent to at once */
    size_t parcel_bytes;
    char *parcels; /* room for the messages in flight */
};

/* ---- problem.c ---- */

/* Checks what this process was given, and fills in its shares and their boxes. */
wingbeat_status wb_spread_read(const wingbeat_spread_problem *problem, wingbeat_spread *plan);

/* Once all boxes are known: that they tile the array, as far as this process's shares go. */
wingbeat_status wb_spread_check_tiling(wingbeat_spread *plan);

/* ---- task.c ---- */

wb_view wb_share_view(const wingbeat_spread *plan, int share, const wb_spread_place *place);

wingbeat_status wb_task_prepare(wingbeat_spread *plan, int index);
void wb_task_release(wingbeat_spread *plan, int task);

/* Does share s's part of a task within this process: for a reshape, what it has for `target`. */
wingbeat_status wb_task_run(const wingbeat_spread *plan, int index, int s, int target);

/* ---- devices.c: the transport between the devices of one process ---- */

wingbeat_status wb_devices_connect(wingbeat_spread *plan);
wingbeat_status wb_devices_run(wingbeat_spread *plan, wingbeat_stream stream);

/* ---- network.c: the transport between processes ---- */

/* Gives every process a failure if any has one. With no network, returns `status`. */
wingbeat_status wb_network_agree(const wingbeat_network *network, wingbeat_status status);

/* Checks that all processes have one problem, and tells each the boxes of the others. */
wingbeat_status wb_network_introduce(wingbeat_spread *plan);

wingbeat_status wb_network_connect(wingbeat_spread *plan);
void wb_network_disconnect(wingbeat_spread *plan);
wingbeat_status wb_network_run(const wingbeat_spread *plan);

#endif
