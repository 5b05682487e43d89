/* The transport between the devices of one process. Each share writes its pieces straight into
 * their owners' buffers, so a reshape only has to be fenced off from the work around it.
 *
 * All shares of a context use one stream: their work is bound by memory, and gains nothing from
 * running side by side. */
#include "distributed/spread.h"
#include "gpu/cuda/peer.h"

wingbeat_status wb_devices_connect(wingbeat_spread *plan) {
    plan->journey.direct = true;
    for (wb_spread_share *share = plan->shares; share < plan->shares + plan->count; share++) {
        bool leads = share->context != NULL, alone = true;
        for (const wb_spread_share *peer = plan->shares; peer < plan->shares + plan->count;
             peer++) {
            if (peer->context == share->context) {
                leads &= peer >= share;
                continue;
            }
            alone = false;
            plan->journey.direct &=
                share->context && peer->context && wb_peer_connect(share->context, peer->context);
        }
        if (leads && !alone)
            WB_TRY(wb_event_create(share->context, &share->event));
    }
    return WINGBEAT_OK;
}

static wingbeat_status wait_for_all(const wingbeat_spread *plan) {
    for (const wb_spread_share *share = plan->shares; share < plan->shares + plan->count; share++)
        if (share->context)
            WB_TRY(wb_stream_wait(share->context, share->stream));
    return WINGBEAT_OK;
}

/* What any device is given next follows all that any has been given so far. */
static wingbeat_status fence(const wingbeat_spread *plan) {
    const wb_spread_share *shares = plan->shares, *end = shares + plan->count;
    for (const wb_spread_share *share = shares; share < end; share++) {
        if (!share->context)
            return wait_for_all(plan);
        if (share->event)
            WB_TRY(wb_event_record(share->context, share->event, share->stream));
    }
    for (const wb_spread_share *share = shares; share < end; share++)
        for (const wb_spread_share *peer = shares; peer < end && share->event; peer++)
            if (peer != share && peer->event)
                WB_TRY(wb_event_await(share->context, peer->event, share->stream));
    return WINGBEAT_OK;
}

/* In each round every share has another target, so that no link is asked for twice. */
static wingbeat_status run_step(const wingbeat_spread *plan, int step) {
    if (plan->route.steps[step].action != WB_RESHAPE) {
        for (int s = 0; s < plan->count; s++)
            WB_TRY(wb_step_run(plan, step, s, 0));
        return WINGBEAT_OK;
    }
    WB_TRY(fence(plan));
    for (int round = 0; round < plan->count; round++)
        for (int s = 0; s < plan->count; s++)
            WB_TRY(wb_step_run(plan, step, s, (s + round) % plan->count));
    return fence(plan);
}

/* Returns a share's context if the stream belongs to a GPU that has no share. */
static wb_context *assign_streams(wingbeat_spread *plan, wingbeat_stream stream) {
    wb_context *any = NULL;
    bool used = false;
    for (wb_spread_share *share = plan->shares; share < plan->shares + plan->count; share++) {
        const bool belongs = share->context && wb_stream_belongs(share->context, stream);
        share->stream = belongs ? stream : NULL;
        any = share->context ? share->context : any;
        used |= belongs;
    }
    return used ? NULL : any;
}

wingbeat_status wb_devices_run(wingbeat_spread *plan, wingbeat_stream stream) {
    wb_context *waiter = assign_streams(plan, stream);
    if (waiter)
        WB_TRY(wb_stream_wait(waiter, stream));
    WB_TRY(fence(plan));
    for (int step = 0; step < plan->route.count; step++)
        WB_TRY(run_step(plan, step));
    return waiter ? wait_for_all(plan) : fence(plan);
}
