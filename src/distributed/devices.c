/* The transport between the devices of one process. Each share writes its pieces straight into
 * their owners' buffers, so a reshape only has to be fenced off from the work around it.
 *
 * All shares of a device use one stream: their work is bound by memory, and gains nothing from
 * running side by side. */
#include "distributed/spread.h"

static bool connect(const wb_share *share, const wb_share *peer) {
    const wb_backend *backend = share->device->backend;
    return backend == peer->device->backend &&
           backend->memory->connect(share->device, peer->device);
}

wingbeat_status wb_devices_connect(wingbeat_spread *plan) {
    plan->decomposition.direct = true;
    for (wb_share *share = plan->shares; share < plan->shares + plan->count; share++) {
        bool leads = share->streams != NULL, alone = true;
        for (const wb_share *peer = plan->shares; peer < plan->shares + plan->count; peer++) {
            if (peer->device == share->device) {
                leads &= peer >= share;
                continue;
            }
            alone = false;
            plan->decomposition.direct &= connect(share, peer);
        }
        if (leads && !alone)
            WB_TRY(share->streams->create_event(share->device, &share->event));
    }
    return WINGBEAT_OK;
}

static wingbeat_status wait_for_all(const wingbeat_spread *plan) {
    for (const wb_share *share = plan->shares; share < plan->shares + plan->count; share++)
        WB_TRY(wb_wait(share->device, share->stream));
    return WINGBEAT_OK;
}

/* What any device is given next follows all that any has been given so far. */
static wingbeat_status fence(const wingbeat_spread *plan) {
    const wb_share *shares = plan->shares, *end = shares + plan->count;
    for (const wb_share *share = shares; share < end; share++) {
        if (!share->streams)
            return wait_for_all(plan);
        if (share->event)
            WB_TRY(share->streams->record_event(share->device, share->event, share->stream));
    }
    for (const wb_share *share = shares; share < end; share++)
        for (const wb_share *peer = shares; peer < end && share->event; peer++)
            if (peer != share && peer->event)
                WB_TRY(share->streams->await_event(share->device, peer->event, share->stream));
    return WINGBEAT_OK;
}

/* In each round every share has another target, so that no link is asked for twice. */
static wingbeat_status run_task(const wingbeat_spread *plan, int task) {
    if (plan->schedule.tasks[task].kind != WB_RESHAPE) {
        for (int s = 0; s < plan->count; s++)
            WB_TRY(wb_task_run(plan, task, s, 0));
        return WINGBEAT_OK;
    }
    WB_TRY(fence(plan));
    for (int round = 0; round < plan->count; round++)
        for (int s = 0; s < plan->count; s++)
            WB_TRY(wb_task_run(plan, task, s, (s + round) % plan->count));
    return fence(plan);
}

/* A device that can wait for the stream, if that belongs to a GPU that has no share. */
static wb_device *find_waiter(const wingbeat_spread *plan, wingbeat_stream stream) {
    wb_device *any = NULL;
    for (const wb_share *share = plan->shares; share < plan->shares + plan->count; share++) {
        if (share->streams && share->stream == stream)
            return NULL;
        any = share->streams ? share->device : any;
    }
    return any;
}

wingbeat_status wb_devices_run(wingbeat_spread *plan, wingbeat_stream stream) {
    wb_device *waiter = find_waiter(plan, stream);
    if (waiter)
        WB_TRY(wb_wait(waiter, stream));
    WB_TRY(fence(plan));
    for (int task = 0; task < plan->schedule.count; task++)
        WB_TRY(run_task(plan, task));
    return waiter ? wait_for_all(plan) : fence(plan);
}
