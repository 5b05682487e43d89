/* The transport between processes.
 *
 * The piece that one process has for another travels in parts of bounded size, each packed into a
 * parcel unless the network can take it where it lies. So no count overflows an int, the buffers
 * are small whatever the array, and on a CPU a part is still in the cache when it is sent.
 *
 * Process p sends to p + d while it receives from p - d, for a group of distances d and one part at
 * a time. Both ends of a message reach it at the same group and part, so nobody waits in a circle.
 */
#include "base/arith.h"
#include "base/environment.h"
#include "distributed/spread.h"

#include <inttypes.h>

/* Parcels should stay in the cache, or where a stream packs them, be worth the wait for it. */
#define CACHED_BYTES_IN_FLIGHT (1 << 20)
#define QUEUED_BYTES_IN_FLIGHT (64 << 20)
#define MAX_MESSAGE_BYTES (1 << 30)

static wingbeat_status network_status(int result) {
    return result ? wb_fail(WINGBEAT_ERROR_DRIVER, "the network failed with code %d", result)
                  : WINGBEAT_OK;
}

static wingbeat_status maximum(const wingbeat_network *network, int64_t *value) {
    return network_status(network->maximum(network->self, value));
}

wingbeat_status wb_network_agree(const wingbeat_network *network, wingbeat_status status) {
    if (!network->processes)
        return status;
    int64_t worst = (int64_t)status << 32 | network->process;
    WB_TRY(maximum(network, &worst));
    const wingbeat_status agreed = (wingbeat_status)(worst >> 32);
    if (agreed == status)
        return status;
    return wb_fail(agreed, "process %d failed with %s", (int)(worst & INT32_MAX),
                   wingbeat_status_name(agreed));
}

/* ---- Planning -------------------------------------------------------------------------------- */

static wingbeat_status agree_on_problem(const wingbeat_spread *plan) {
    const wb_decomposition *decomposition = &plan->decomposition;
    const int64_t facts[] = {decomposition->kind, decomposition->axes, decomposition->transformed,
                             decomposition->folded, plan->element_bytes};
    bool same = true;
    for (int i = 0; i < WB_COUNT(facts) + WB_AXES; i++) {
        const int64_t mine = i < WB_AXES ? decomposition->whole.upper[i] : facts[i - WB_AXES];
        int64_t largest = mine;
        WB_TRY(maximum(&plan->network, &largest));
        same &= largest == mine;
    }
    return same ? WINGBEAT_OK
                : wb_fail(WINGBEAT_ERROR_ARGUMENT,
                          "the processes differ in the shape, kind or precision of the array");
}

/* The smallest wish wins. */
static wingbeat_status agree_on_messages(wingbeat_spread *plan) {
    int64_t wish = 0;
    const wingbeat_status read = wb_environment_count("WINGBEAT_MESSAGE_BYTES", &wish);
    if (wish == 0)
        wish = plan->shares->streams ? QUEUED_BYTES_IN_FLIGHT : CACHED_BYTES_IN_FLIGHT;
    int64_t negated = -wb_max(plan->element_bytes, wb_min(wish, MAX_MESSAGE_BYTES));
    WB_TRY(maximum(&plan->network, &negated));
    plan->bytes_in_flight = -negated;
    return read;
}

wingbeat_status wb_network_introduce(wingbeat_spread *plan) {
    const wingbeat_network *network = &plan->network;
    WB_TRY(wb_network_agree(network, agree_on_problem(plan)));
    WB_TRY(wb_network_agree(network, agree_on_messages(plan)));
    for (int side = 0; side < 2; side++) {
        wb_box *all = plan->boxes + (size_t)side * network->processes;
        const wb_box mine = all[network->process];
        WB_TRY(network_status(network->gather(network->self, &mine, all, sizeof mine)));
    }
    return WINGBEAT_OK;
}

static const wb_memory_calls *memory_of(const wingbeat_spread *plan) {
    return plan->shares->device->backend->memory;
}

/* Whether the network cannot reach the share's memory. */
static bool is_staged(const wingbeat_spread *plan) {
    return memory_of(plan)->location == WINGBEAT_LOCATION_DEVICE &&
           !plan->network.carries_gpu_memory;
}

/* Small pieces go to many peers at once, to hide the latency. Large ones go to few, since MPI holds
 * buffers for each message in flight: with 15 peers, Open MPI's shared memory added 13 MiB to each
 * process. This uses only what all processes know, so they choose alike. */
static void choose_messages(wingbeat_spread *plan) {
    const int64_t processes = plan->network.processes;
    const int64_t points =
        wb_max(wb_box_volume(&plan->decomposition.whole) / processes / processes, 1);
    const int64_t pieces = plan->bytes_in_flight / (points * plan->element_bytes);
    plan->group = (int)wb_max(1, wb_min(pieces, wb_min(processes - 1, WINGBEAT_MAX_MESSAGES)));
    plan->message_bytes = plan->bytes_in_flight / plan->group;
}

wingbeat_status wb_network_connect(wingbeat_spread *plan) {
    choose_messages(plan);
    int64_t points = 0;
    for (const wb_task *task = plan->schedule.tasks;
         task < plan->schedule.tasks + plan->schedule.count; task++)
        points = wb_max(points, wb_max(wb_box_volume(&task->from.boxes[plan->first]),
                                       wb_box_volume(&task->to.boxes[plan->first])));
    const int64_t largest = wb_min(plan->message_bytes, points * plan->element_bytes);
    plan->parcel_bytes = wb_round_up(largest + 1, WB_SPREAD_ALIGNMENT);
    const size_t bytes = plan->parcel_bytes * 2 * plan->group;
    const wb_memory_calls *memory = memory_of(plan);
    return (is_staged(plan) ? memory->allocate_pinned : memory->allocate)(
        plan->shares->device, bytes, (void **)&plan->parcels);
}

void wb_network_disconnect(wingbeat_spread *plan) {
    if (!plan->parcels)
        return;
    const wb_memory_calls *memory = memory_of(plan);
    (is_staged(plan) ? memory->release_pinned : memory->release)(plan->shares->device,
                                                                 plan->parcels);
}

/* ---- Running --------------------------------------------------------------------------------- */

/* After a failure of its own a process still sends and receives, since others wait for it. */
typedef struct run {
    const wingbeat_spread *plan;
    wingbeat_status failure;
} run;

/* The messages of one exchange that go one way. */
typedef struct batch {
    int count;
    wingbeat_message messages[WINGBEAT_MAX_MESSAGES];
    wb_view parts[WINGBEAT_MAX_MESSAGES];
} batch;

enum { RECEIVE = -1, SEND = 1 };

static void find_batch(const wingbeat_spread *plan, const wb_task *task, int way, int nearest,
                       int64_t part, batch *found) {
    const int processes = plan->network.processes, group = plan->group;
    const wb_view own = wb_share_view(plan, 0, way == SEND ? &task->from : &task->to);
    const wb_box *theirs = way == SEND ? task->to.boxes : task->from.boxes;
    char *parcel = plan->parcels + (way == SEND ? 0 : plan->parcel_bytes * group);
    found->count = 0;
    for (int distance = nearest; distance < wb_min(nearest + group, processes); distance++) {
        const int peer = (plan->first + way * distance + processes) % processes;
        const wb_box box = wb_box_part(wb_box_common(&own.box, &theirs[peer]),
                                       plan->message_bytes / own.element, part);
        const int bytes = (int)(wb_box_volume(&box) * own.element);
        if (bytes == 0)
            continue;
        const wb_view view = wb_view_within(own, &box);
        const bool as_it_lies = !is_staged(plan) && wb_view_is_packed(&view);
        found->messages[found->count] =
            (wingbeat_message){as_it_lies ? view.data : parcel, bytes, peer};
        found->parts[found->count++] = view;
        parcel += plan->parcel_bytes;
    }
}

/* Packs what is to be sent, or unpacks what was received. */
static wingbeat_status copy_batch(const wb_share *share, const batch *all, int way) {
    for (int i = 0; i < all->count; i++) {
        const wb_view *part = &all->parts[i];
        const wb_view parcel = {all->messages[i].data, part->box, wb_box_packed(&part->box),
                                part->element};
        if (parcel.data != part->data)
            WB_TRY(wb_view_copy(share->device, way == SEND ? &parcel : part,
                                way == SEND ? part : &parcel, share->stream));
    }
    return WINGBEAT_OK;
}

typedef struct transfer {
    const wingbeat_network *network;
    const batch *sends, *receives;
    bool done;
    int result;
} transfer;

static void send_and_receive(void *argument) {
    transfer *t = argument;
    t->result = t->network->exchange(t->network->self, t->sends->messages, t->sends->count,
                                     t->receives->messages, t->receives->count);
    t->done = true;
}

static wingbeat_status exchange(run *r, const batch *sends, const batch *receives) {
    const wb_share *share = r->plan->shares;
    transfer t = {.network = &r->plan->network, .sends = sends, .receives = receives};
    if (!r->failure)
        r->failure = copy_batch(share, sends, SEND);
    /* This also waits for the unpacking of the previous exchange, whose parcels are used again. */
    if (!r->failure)
        r->failure = wb_wait(share->device, share->stream);
    /* MPI makes what it needs to reach a GPU's memory in the current context. */
    if (!r->failure && share->streams && t.network->carries_gpu_memory)
        r->failure = share->streams->with_current(share->device, send_and_receive, &t);
    if (!t.done)
        send_and_receive(&t);
    WB_TRY(network_status(t.result));
    if (!r->failure)
        r->failure = copy_batch(share, receives, RECEIVE);
    return WINGBEAT_OK;
}

static wingbeat_status reshape(run *r, const wb_task *task) {
    const wingbeat_spread *plan = r->plan;
    for (int nearest = 1; nearest < plan->network.processes; nearest += plan->group)
        for (int64_t part = 0;; part++) {
            batch sends, receives;
            find_batch(plan, task, SEND, nearest, part, &sends);
            find_batch(plan, task, RECEIVE, nearest, part, &receives);
            if (sends.count + receives.count == 0)
                break;
            WB_TRY(exchange(r, &sends, &receives));
        }
    return WINGBEAT_OK;
}

wingbeat_status wb_network_run(const wingbeat_spread *plan) {
    run r = {plan, WINGBEAT_OK};
    for (int task = 0; task < plan->schedule.count; task++) {
        if (!r.failure) /* in a reshape, the piece that stays */
            r.failure = wb_task_run(plan, task, 0, 0);
        if (plan->schedule.tasks[task].kind == WB_RESHAPE)
            WB_TRY(reshape(&r, &plan->schedule.tasks[task]));
    }
    /* The parcels must be free for a call on another stream. */
    if (!r.failure)
        r.failure = wb_wait(plan->shares->device, plan->shares->stream);
    return wb_network_agree(&plan->network, r.failure);
}
