/* The public calls on a spread plan. With a network, each check ends in an agreement before any
 * process goes on to something that needs the others. */
#include "distributed/spread.h"

#include "api/argument.h"
#include "api/device.h"
#include "base/log.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* ---- Planning -------------------------------------------------------------------------------- */

static wingbeat_status read_network(const wingbeat_network *given, wingbeat_network *network) {
    *network = (wingbeat_network){0};
    if (!given)
        return WINGBEAT_OK;
    WB_TRY(wb_read_struct(network, sizeof *network, given, "network"));
    if (network->process < 0 || network->process >= network->processes)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "the network has no process %d among its %d",
                       network->process, network->processes);
    if (!network->maximum || !network->gather || !network->exchange)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "a function of the network is null");
    return WINGBEAT_OK;
}

static wingbeat_status prepare(wingbeat_spread *plan) {
    if (!plan->network.processes)
        WB_TRY(wb_devices_connect(plan));
    if (!wb_spread_schedule_find(&plan->decomposition, &plan->schedule))
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a schedule");
    for (int task = 0; task < plan->schedule.count; task++)
        WB_TRY(wb_task_prepare(plan, task));
    return plan->network.processes ? wb_network_connect(plan) : WINGBEAT_OK;
}

static void log_schedule(const wingbeat_spread *plan) {
    static const char *const kinds[] = {"transform", "twiddle", "reshape"};
    static const char *const buffers[] = {"input", "output", "work A", "work B"};
    wb_text text = {0};
    for (const wb_task *task = plan->schedule.tasks;
         task < plan->schedule.tasks + plan->schedule.count; task++) {
        wb_print(&text, "\n  %s, %s to %s, box", kinds[task->kind], buffers[task->from.buffer],
                 buffers[task->to.buffer]);
        const wb_box *box = &task->to.boxes[plan->first];
        for (int a = 0; a < plan->decomposition.axes; a++)
            wb_print(&text, " %" PRId64 ":%" PRId64 "%s", box->lower[a], box->upper[a],
                     task->axes >> a & 1 ? "*" : "");
    }
    wingbeat_log(WINGBEAT_LOG_PLAN, "spread plan %p, share %d of %d (* is transformed)%s",
                 (const void *)plan, plan->first, plan->decomposition.members,
                 text.data ? text.data : "");
    wb_text_free(&text);
}

static wingbeat_status create(const wingbeat_spread_problem *given, bool wanted,
                              wingbeat_spread **plan) {
    wingbeat_spread_problem problem;
    wingbeat_network network;
    WB_TRY(wb_read_struct(&problem, sizeof problem, given, "problem"));
    WB_TRY(read_network(problem.network, &network));
    *plan = wanted ? wb_allocate(1, sizeof **plan) : NULL;
    if (!*plan)
        return wb_network_agree(
            &network, wanted ? wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan")
                             : wb_check_not_null(NULL, "plan"));
    (*plan)->network = network;
    WB_TRY(wb_network_agree(&network, wb_spread_read(&problem, *plan)));
    if (network.processes)
        WB_TRY(wb_network_introduce(*plan));
    WB_TRY(wb_network_agree(&network, wb_spread_check_tiling(*plan)));
    WB_TRY(wb_network_agree(&network, prepare(*plan)));
    if (wb_logs(WINGBEAT_LOG_PLAN))
        log_schedule(*plan);
    return WINGBEAT_OK;
}

wingbeat_status wingbeat_spread_create(const wingbeat_spread_problem *problem,
                                       wingbeat_spread **plan) {
    wingbeat_spread *made = NULL;
    const wingbeat_status status = create(problem, plan != NULL, &made);
    if (status != WINGBEAT_OK) {
        wingbeat_spread_destroy(made);
        made = NULL;
    }
    if (plan)
        *plan = made;
    WB_TRACE("wingbeat_spread_create() = %s, plan %p", wingbeat_status_name(status), (void *)made);
    return status;
}

void wingbeat_spread_destroy(wingbeat_spread *plan) {
    WB_TRACE("wingbeat_spread_destroy(plan %p)", (void *)plan);
    if (!plan)
        return;
    for (int task = 0; task < plan->schedule.count; task++)
        wb_task_release(plan, task);
    wb_network_disconnect(plan);
    for (int s = 0; s < plan->count; s++) {
        const wb_share *share = &plan->shares[s];
        if (share->event)
            share->streams->destroy_event(share->device, share->event);
        if (share->twiddles)
            wingbeat_free(share->device->bound, share->twiddles);
    }
    wb_spread_schedule_free(&plan->schedule);
    free(plan->shares);
    free(plan->boxes);
    free(plan);
}

size_t wingbeat_spread_work_size(const wingbeat_spread *plan, int share) {
    if (!plan || share < 0 || share >= plan->count)
        return 0;
    const wb_share *own = &plan->shares[share];
    const size_t bytes = own->work_a_bytes + own->work_b_bytes + own->scratch_bytes;
    return bytes ? bytes + WB_SPREAD_ALIGNMENT : 0;
}

/* ---- Execution ------------------------------------------------------------------------------- */

static wingbeat_status check_buffer(const wb_share *share, bool needed, const void *pointer,
                                    const char *name) {
    if (!needed)
        return WINGBEAT_OK;
    WB_TRY(wb_check_not_null(pointer, name));
    return wb_some_driver_is_open ? wb_reach(share->device, pointer, share->stream, name)
                                  : WINGBEAT_OK;
}

/* Where shares are on several GPUs, the stream is that of one of them at most. */
static void assign_streams(wingbeat_spread *plan, wingbeat_stream stream) {
    for (wb_share *share = plan->shares; share < plan->shares + plan->count; share++) {
        const bool foreign = share->streams && !plan->network.processes &&
                             !share->streams->owns(share->device, stream);
        share->stream = foreign ? NULL : stream;
    }
}

static wingbeat_status take_buffers(wingbeat_spread *plan, int s, char *input, char *output,
                                    char *work) {
    const wb_decomposition *decomposition = &plan->decomposition;
    wb_share *share = &plan->shares[s];
    const bool reads = wb_box_volume(&decomposition->input[plan->first + s]) > 0;
    const bool writes = wb_box_volume(&decomposition->output[plan->first + s]) > 0;
    const size_t work_size = wingbeat_spread_work_size(plan, s);
    WB_TRY(check_buffer(share, reads, input, "input"));
    WB_TRY(check_buffer(share, writes || (reads && decomposition->transformed), output, "output"));
    if (!decomposition->transformed && reads && writes && input == output)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "a reshape cannot run in place");
    if (work_size && !work)
        return wb_fail(WINGBEAT_ERROR_WORK_AREA, "work is null, but share %d needs %zu bytes", s,
                       work_size);
    WB_TRY(check_buffer(share, work_size, work, "work"));
    share->buffers[WB_INPUT] = input;
    share->buffers[WB_OUTPUT] = output;
    if (work_size) {
        share->buffers[WB_WORK_A] = work + -(uintptr_t)work % WB_SPREAD_ALIGNMENT;
        share->buffers[WB_WORK_B] = share->buffers[WB_WORK_A] + share->work_a_bytes;
        share->scratch = share->buffers[WB_WORK_B] + share->work_b_bytes;
    }
    return WINGBEAT_OK;
}

/* Leaves the call's direction at WINGBEAT_FORWARD or WINGBEAT_INVERSE. */
static wingbeat_status take_call(wingbeat_spread *plan, const wingbeat_spread_call *given,
                                 wingbeat_spread_call *call) {
    WB_TRY(wb_read_struct(call, sizeof *call, given, "call"));
    WB_TRY(wb_check_not_null(call->inputs, "inputs"));
    WB_TRY(wb_check_not_null(call->outputs, "outputs"));
    const wingbeat_kind kind = plan->decomposition.kind;
    const int64_t natural = kind == WINGBEAT_C2R ? WINGBEAT_INVERSE : WINGBEAT_FORWARD;
    if (call->direction == WINGBEAT_NATURAL)
        call->direction = natural;
    if (call->direction != natural && (kind != WINGBEAT_C2C || call->direction != -natural))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "direction is %" PRId64 ", which this kind of plan does not have",
                       call->direction);
    assign_streams(plan, call->stream);
    for (int s = 0; s < plan->count; s++)
        WB_TRY(take_buffers(plan, s, call->inputs[s], call->outputs[s],
                            call->works ? call->works[s] : NULL));
    return WINGBEAT_OK;
}

static wingbeat_status execute(wingbeat_spread *plan, const wingbeat_spread_call *given) {
    WB_TRY(wb_check_not_null(plan, "plan"));
    wingbeat_spread_call call = {0};
    WB_TRY(wb_network_agree(&plan->network, take_call(plan, given, &call)));
    plan->direction = (wingbeat_direction)call.direction;
    plan->scale = call.scale;
    return plan->network.processes ? wb_network_run(plan) : wb_devices_run(plan, call.stream);
}

wingbeat_status wingbeat_spread_execute(wingbeat_spread *plan, const wingbeat_spread_call *call) {
    const wingbeat_status status = execute(plan, call);
    WB_TRACE("wingbeat_spread_execute(plan %p) = %s", (void *)plan, wingbeat_status_name(status));
    return status;
}
