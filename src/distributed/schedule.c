/* An axis can be transformed wherever every box holds it whole. So the array travels from stop to
 * stop: the caller's input boxes, as few others as will do, and the caller's output boxes.
 *
 * A C2R schedule is the R2C schedule walked backwards, so this file speaks of the near end, which
 * is the real one if there is one, and the far end. */
#include "distributed/schedule.h"

#include "os/os.h"

#include <stdlib.h>

typedef struct stop {
    const wb_box *arriving, *leaving; /* these differ where real rows become complex */
    unsigned axes;
} stop;

typedef struct planner {
    const wb_decomposition *decomposition;
    wb_box whole;   /* the array as it is at the latest stop */
    unsigned left;  /* the axes still to transform */
    unsigned first; /* the axis that must go before all others, if any is left */
    wb_box *spare;
    int count;
    stop stops[WB_MAX_STOPS];
} planner;

/* ---- The stops ------------------------------------------------------------------------------- */

static wb_box *new_boxes(planner *p) {
    p->spare += p->decomposition->members;
    return p->spare - p->decomposition->members;
}

static unsigned whole_axes(const planner *p, const wb_box *boxes) {
    unsigned axes = (1u << p->decomposition->axes) - 1;
    for (const wb_box *box = boxes; box < boxes + p->decomposition->members; box++)
        for (int a = 0; a < p->decomposition->axes; a++)
            if (wb_box_length(box, a) != p->whole.upper[a] && wb_box_volume(box) > 0)
                axes &= ~(1u << a);
    return axes;
}

/* -1 if there is none. Of equals, the outermost, whose slices have the longest rows. */
static int longest_axis(const planner *p, unsigned axes) {
    int best = -1;
    for (int a = 0; a < p->decomposition->axes; a++)
        if (axes >> a & 1 && (best < 0 || p->whole.upper[a] > p->whole.upper[best]))
            best = a;
    return best;
}

/* Makes axis `gained` whole by cutting the whole axis `lost` in its stead, in the same proportions.
 * A monotone map keeps a tiling a tiling. It also keeps each member's load, and its messages among
 * the members that shared its lines. */
static const wb_box *turn(planner *p, const wb_box *boxes, int gained, int lost) {
    wb_box *turned = new_boxes(p);
    const int64_t old = p->whole.upper[gained], new = p->whole.upper[lost];
    for (int m = 0; m < p->decomposition->members; m++) {
        turned[m] = boxes[m];
        if (wb_box_volume(&boxes[m]) == 0)
            continue;
        turned[m].lower[lost] = boxes[m].lower[gained] * new / old;
        turned[m].upper[lost] = boxes[m].upper[gained] * new / old;
        turned[m].lower[gained] = 0;
        turned[m].upper[gained] = old;
    }
    return turned;
}

static wb_box cell(const planner *p, int across, int along, int rows, int member) {
    // NOLINTNEXTLINE(clang-analyzer-core.*): there is a member, and so a row
    const int columns = p->decomposition->members / rows;
    const wb_box row = wb_box_slice(p->whole, across, member / columns, rows);
    return wb_box_slice(row, along, member % columns, columns);
}

static int64_t largest_cell(const planner *p, int across, int along, int rows) {
    const wb_box first = cell(p, across, along, rows, 0);
    return wb_box_volume(&first);
}

/* The grid whose largest cell is smallest. Of equals, slabs are best, since they save a reshape,
 * and then the squarest, whose members have the fewest peers. */
static int best_rows(const planner *p, int across, int along) {
    const int members = p->decomposition->members;
    int best = members;
    for (int rows = members - 1; rows > 0; rows--) {
        if (members % rows)
            continue;
        const int64_t saving =
            largest_cell(p, across, along, best) - largest_cell(p, across, along, rows);
        const bool squarer = best < members && rows + members / rows < best + members / best;
        if (saving > 0 || (saving == 0 && squarer))
            best = rows;
    }
    return best;
}

/* Cuts two other axes than `gained`. If there is none, member 0 takes all. */
static const wb_box *grid(planner *p, int gained) {
    const int across = longest_axis(p, ~(1u << gained));
    wb_box *cells = new_boxes(p); /* empty at first */
    cells[0] = p->whole;
    if (across < 0 || p->decomposition->members < 2)
        return cells;
    const int second = longest_axis(p, ~(1u << gained | 1u << across));
    const int along = second < 0 ? across : second, rows = best_rows(p, across, along);
    for (int m = 0; m < p->decomposition->members; m++)
        cells[m] = cell(p, across, along, rows, m);
    return cells;
}

static const wb_box *halve_rows(planner *p, const wb_box *boxes) {
    const int last = p->decomposition->axes - 1;
    p->whole.upper[last] = p->whole.upper[last] / 2 + 1;
    wb_box *halved = new_boxes(p);
    for (int m = 0; m < p->decomposition->members; m++) {
        halved[m] = boxes[m];
        if (wb_box_volume(&boxes[m]) > 0)
            halved[m].upper[last] = p->whole.upper[last];
    }
    return halved;
}

/* Stops at these boxes, and transforms all that can be transformed there. */
static void stop_at(planner *p, const wb_box *boxes) {
    stop here = {boxes, boxes, whole_axes(p, boxes) & p->left};
    if (p->first & ~here.axes)
        here.axes = 0;
    else if (p->first && p->decomposition->folded)
        here.axes = p->first;
    else if (p->first)
        here.leaving = halve_rows(p, boxes);
    p->first &= ~here.axes;
    p->left &= ~here.axes;
    p->stops[p->count++] = here;
}

static bool same_boxes(const planner *p, const wb_box *a, const wb_box *b) {
    for (int m = 0; m < p->decomposition->members; m++)
        if (!wb_box_equal(&a[m], &b[m]))
            return false;
    return true;
}

static void find_stops(planner *p, const wb_box *near, const wb_box *far) {
    stop_at(p, near);
    for (;;) {
        const wb_box *here = p->stops[p->count - 1].leaving;
        const int gained = longest_axis(p, p->first ? p->first : p->left & ~whole_axes(p, far));
        if (gained < 0)
            break;
        const int lost = longest_axis(p, whole_axes(p, here) & ~(1u << gained));
        stop_at(p, lost < 0 ? grid(p, gained) : turn(p, here, gained, lost));
    }
    const bool done_at_once = p->count == 1 && p->stops[0].axes && !p->left;
    if (!done_at_once || !same_boxes(p, p->stops[0].leaving, far))
        stop_at(p, far);
}

/* ---- The buffers ----------------------------------------------------------------------------- */

static void add_task(wb_spread_schedule *schedule, wb_task_kind kind, unsigned axes,
                     wb_spread_place from, wb_spread_place to) {
    schedule->tasks[schedule->count++] = (wb_task){kind, axes, from, to};
}

/* With one reshape, the axes that are whole at both ends can be transformed by plans that store
 * straight into the new owners' memory. That saves the pass that would only copy. */
static unsigned carried_axes(const planner *p) {
    const wb_decomposition *decomposition = p->decomposition;
    if (!decomposition->direct || decomposition->kind != WINGBEAT_C2C || decomposition->folded ||
        p->count != 2 || !p->stops[1].axes)
        return 0;
    return p->stops[0].axes & whole_axes(p, p->stops[1].arriving);
}

/* A reshape needs two buffers, and a transform needs one but may as well change buffers. Stops
 * between the ends are in the work area. At the ends the array stays in the caller's buffer where
 * it can, so that slabs and pencils need a work area of only one share. */
static void find_tasks(const planner *p, wb_spread_place near, wb_spread_place far,
                       wb_spread_schedule *schedule) {
    const wb_decomposition *decomposition = p->decomposition;
    const int last = p->count - 1;
    const unsigned carried = carried_axes(p);
    const bool ends_in_work = p->stops[last].axes && (decomposition->transposed || carried ||
                                                      (last == 1 && !p->stops[0].axes));
    const bool starts_in_work =
        (near.real && !decomposition->padded) || (last == 1 && !ends_in_work);
    wb_spread_place at = near;
    for (int i = 0; i <= last; i++) {
        const stop *here = &p->stops[i];
        if (i > 0) {
            const wb_share_buffer free = at.buffer == WB_WORK_A ? WB_WORK_B : WB_WORK_A;
            const wb_spread_place work = {here->arriving, free, WB_PACKED, at.real};
            const wb_spread_place next = i < last || ends_in_work ? work : far;
            add_task(schedule, WB_RESHAPE, carried, at, next);
            at = next;
        }
        if (!(here->axes & ~carried))
            continue;
        wb_spread_place next = {here->leaving, at.buffer, at.arrangement, false};
        if (i == last)
            next = far;
        else if (i == 0 && starts_in_work)
            next = (wb_spread_place){here->leaving, WB_WORK_A, WB_PACKED, false};
        else if (i == 0 && at.real)
            next.arrangement = WB_OVER_REAL;
        add_task(schedule, WB_TRANSFORM, here->axes & ~carried, at, next);
        if (decomposition->folded && here->axes == 1)
            add_task(schedule, WB_TWIDDLE, 0, next, next);
        at = next;
    }
}

static void walk_backwards(wb_spread_schedule *schedule) {
    const wb_spread_schedule forwards = *schedule;
    schedule->count = 0;
    for (const wb_task *task = forwards.tasks + forwards.count; task-- > forwards.tasks;)
        add_task(schedule, task->kind, task->axes, task->to, task->from);
}

bool wb_spread_schedule_find(const wb_decomposition *decomposition, wb_spread_schedule *schedule) {
    *schedule = (wb_spread_schedule){0};
    schedule->boxes =
        wb_allocate((int64_t)decomposition->members * (decomposition->axes + 1), sizeof(wb_box));
    if (!schedule->boxes)
        return false;
    const bool real = decomposition->kind != WINGBEAT_C2C,
               backwards = decomposition->kind == WINGBEAT_C2R;
    planner p = {decomposition, decomposition->whole, decomposition->transformed,
                 .spare = schedule->boxes};
    p.first = real ? 1u << (decomposition->axes - 1) : decomposition->folded;
    const wb_spread_place input = {decomposition->input, WB_OUTPUT, WB_AS_INPUT,
                                   real && !backwards};
    const wb_spread_place output = {decomposition->output, WB_OUTPUT, WB_AS_OUTPUT, backwards};
    const wb_spread_place near = backwards ? output : input, far = backwards ? input : output;
    find_stops(&p, near.boxes, far.boxes);
    find_tasks(&p, near, far, schedule);
    if (backwards)
        walk_backwards(schedule);
    /* Only the first task sees the input, and it only reads. */
    schedule->tasks[0].from.buffer = WB_INPUT;
    return true;
}

void wb_spread_schedule_free(wb_spread_schedule *schedule) { free(schedule->boxes); }
