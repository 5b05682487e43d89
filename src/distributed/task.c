/* The tasks of a schedule as native plans and copies. */
#include "base/arith.h"
#include "base/roots.h"
#include "distributed/spread.h"

#include <stdlib.h>

wb_view wb_share_view(const wingbeat_spread *plan, int share, const wb_spread_place *place) {
    const wb_share *own = &plan->shares[share];
    const int last = plan->decomposition.axes - 1;
    wb_view view = {own->buffers[place->buffer], place->boxes[plan->first + share],
                    .element = place->real ? plan->element_bytes / 2 : plan->element_bytes};
    wb_box padded = view.box;
    switch (place->arrangement) {
    case WB_AS_INPUT: view.strides = own->input_strides; break;
    case WB_AS_OUTPUT: view.strides = own->output_strides; break;
    case WB_OVER_REAL:
        view.strides =
            plan->decomposition.kind == WINGBEAT_R2C ? own->input_strides : own->output_strides;
        for (int a = 0; a < last; a++)
            view.strides.of[a] /= 2;
        break;
    case WB_PACKED:
        if (place->real)
            padded.upper[last] += 2 - wb_box_length(&padded, last) % 2;
        view.strides = wb_box_packed(&padded);
        break;
    }
    return view;
}

static int targets_of(const wingbeat_spread *plan, const wb_task *task) {
    return task->kind == WB_RESHAPE ? plan->count : 1;
}

/* What a share reads and writes in a task. False if that is nothing. */
static bool find_views(const wingbeat_spread *plan, const wb_task *task, int share, int target,
                       wb_view *from, wb_view *to) {
    *from = wb_share_view(plan, share, &task->from);
    *to = wb_share_view(plan, task->kind == WB_RESHAPE ? target : share, &task->to);
    if (task->kind != WB_RESHAPE)
        return wb_box_volume(&from->box) > 0;
    const wb_box piece = wb_box_common(&from->box, &to->box);
    if (wb_box_volume(&piece) == 0)
        return false;
    *from = wb_view_within(*from, &piece);
    *to = wb_view_within(*to, &piece);
    return true;
}

/* ---- Planning -------------------------------------------------------------------------------- */

typedef struct axis_list {
    int count;
    int64_t lengths[WB_AXES], from[WB_AXES], to[WB_AXES];
} axis_list;

static unsigned flags_of(const wb_task *task) {
    const wb_share_buffer from = task->from.buffer, to = task->to.buffer;
    if (from == WB_INPUT)
        return to == WB_OUTPUT ? 0 : WINGBEAT_ONLY_OUT_OF_PLACE;
    if (from == to)
        return WINGBEAT_ONLY_IN_PLACE;
    return WINGBEAT_ONLY_OUT_OF_PLACE | (task->to.real ? WINGBEAT_MAY_DESTROY_INPUT : 0);
}

static wingbeat_status plan_views(const wingbeat_spread *plan, const wb_task *task,
                                  const wb_share *share, const wb_view *from, const wb_view *to,
                                  wingbeat_plan **native) {
    const wb_box *box = task->to.real ? &to->box : &from->box;
    axis_list axes = {0}, loops = {0};
    for (int a = 0; a < plan->decomposition.axes; a++) {
        axis_list *list = task->axes >> a & 1 ? &axes : &loops;
        list->lengths[list->count] = wb_box_length(box, a);
        list->from[list->count] = from->strides.of[a];
        list->to[list->count++] = to->strides.of[a];
    }
    wingbeat_problem problem = {
        .size = sizeof problem,
        .kind = task->from.real || task->to.real ? plan->decomposition.kind : WINGBEAT_C2C,
        .precision = plan->precision,
        .device = share->device->bound,
        .flags = flags_of(task),
        .rank = axes.count,
        .batch_rank = loops.count,
        .shape = axes.lengths,
        .input_strides = axes.from,
        .output_strides = axes.to,
        .batch_shape = loops.lengths,
        .batch_input_strides = loops.from,
        .batch_output_strides = loops.to,
        .threads = plan->threads,
    };
    const wb_strides table = wb_box_packed(box);
    if (task->kind == WB_TWIDDLE) { /* a filter of length 1 is a plain product */
        axes.lengths[0] = axes.from[0] = axes.to[0] = problem.rank = 1;
        problem.kind = WINGBEAT_FILTER;
        problem.batch_spectrum_strides = table.of;
    }
    return wingbeat_plan_create(&problem, native);
}

static void fill_twiddles(const wb_circle *roots, const wb_box *box, bool wide, void *table) {
    float *floats = table;
    double *doubles = table;
    for (int64_t i = box->lower[0]; i < box->upper[0]; i++)
        for (int64_t j = box->lower[1]; j < box->upper[1]; j++) {
            const wb_point root = wb_circle_at(roots, i * j);
            if (wide)
                *doubles++ = root.re, *doubles++ = root.im;
            else
                *floats++ = (float)root.re, *floats++ = (float)root.im;
        }
}

static wingbeat_status make_twiddles(const wingbeat_spread *plan, const wb_box *box,
                                     wb_share *share) {
    const size_t bytes = (size_t)(wb_box_volume(box) * plan->element_bytes);
    WB_TRY(wingbeat_malloc(share->device->bound, bytes, &share->twiddles));
    wb_circle roots;
    if (!wb_circle_init(&roots, wb_box_volume(&plan->decomposition.whole)))
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for roots of unity");
    void *table = share->twiddles;
    const wb_memory_calls *memory = share->device->backend->memory;
    const bool remote = memory->location == WINGBEAT_LOCATION_DEVICE;
    wingbeat_status status =
        remote ? wingbeat_malloc(WINGBEAT_DEVICE_CPU, bytes, &table) : WINGBEAT_OK;
    if (status == WINGBEAT_OK)
        fill_twiddles(&roots, box, plan->precision == WINGBEAT_F64, table);
    if (status == WINGBEAT_OK && remote) {
        status = memory->upload(share->device, share->twiddles, table, bytes);
        wingbeat_free(WINGBEAT_DEVICE_CPU, table);
    }
    wb_circle_free(&roots);
    return status;
}

/* Every place in the work area is the end of some task. */
static void reserve_work(wingbeat_spread *plan, const wb_spread_place *place, int index) {
    wb_share *share = &plan->shares[index];
    const wb_view view = wb_share_view(plan, index, place);
    const int64_t bytes = wb_box_room(&view.box, &view.strides) * view.element;
    size_t *part = place->buffer == WB_WORK_A ? &share->work_a_bytes : &share->work_b_bytes;
    if (place->buffer >= WB_WORK_A)
        *part = wb_max((int64_t)*part, wb_round_up(bytes, WB_SPREAD_ALIGNMENT));
}

wingbeat_status wb_task_prepare(wingbeat_spread *plan, int index) {
    const wb_task *task = &plan->schedule.tasks[index];
    for (int s = 0; s < plan->count; s++)
        reserve_work(plan, &task->to, s);
    if (task->axes)
        plan->scaled_task = index;
    else if (task->kind == WB_RESHAPE)
        return WINGBEAT_OK;
    const int targets = targets_of(plan, task);
    wingbeat_plan **native = wb_allocate((int64_t)plan->count * targets, sizeof(wingbeat_plan *));
    if (!native)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a plan");
    plan->plans[index] = native;
    for (int s = 0; s < plan->count; s++)
        for (int target = 0; target < targets; target++, native++) {
            wb_share *share = &plan->shares[s];
            wb_view from, to;
            if (!find_views(plan, task, s, target, &from, &to))
                continue;
            if (task->kind == WB_TWIDDLE)
                WB_TRY(make_twiddles(plan, &from.box, share));
            WB_TRY(plan_views(plan, task, share, &from, &to, native));
            if (share->scratch_bytes < wingbeat_plan_work_size(*native))
                share->scratch_bytes = wingbeat_plan_work_size(*native);
        }
    return WINGBEAT_OK;
}

void wb_task_release(wingbeat_spread *plan, int task) {
    if (!plan->plans[task])
        return;
    for (size_t i = 0; i < (size_t)plan->count * targets_of(plan, &plan->schedule.tasks[task]); i++)
        wingbeat_plan_destroy(plan->plans[task][i]);
    free(plan->plans[task]);
}

/* ---- Running --------------------------------------------------------------------------------- */

wingbeat_status wb_task_run(const wingbeat_spread *plan, int index, int s, int target) {
    const wb_task *task = &plan->schedule.tasks[index];
    const wb_share *share = &plan->shares[s];
    wb_view from, to;
    if (!find_views(plan, task, s, target, &from, &to))
        return WINGBEAT_OK;
    if (!plan->plans[index]) {
        const wb_share *mover = share->streams ? share : &plan->shares[target];
        return wb_view_copy(mover->device, &to, &from, mover->stream);
    }
    wingbeat_call call = {sizeof call, from.data, to.data, share->scratch, .stream = share->stream};
    if (task->kind == WB_TWIDDLE) {
        call.spectrum = share->twiddles;
        call.flags = plan->direction == WINGBEAT_INVERSE ? WINGBEAT_CONJUGATE_SPECTRUM : 0;
    } else {
        call.direction = plan->direction;
        call.scale = index == plan->scaled_task ? plan->scale : 1;
    }
    return wingbeat_execute(plan->plans[index][(size_t)s * targets_of(plan, task) + target], &call);
}
