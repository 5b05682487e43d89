/* Reads and checks a spread problem. */
#include "api/argument.h"
#include "api/device.h"
#include "base/arith.h"
#include "distributed/spread.h"

#include <inttypes.h>

#define MAX_ELEMENT_BYTES 4096

typedef enum side { INPUT, OUTPUT } side;
static const char *const side_names[] = {"input", "output"};

static bool is_real(const wb_decomposition *decomposition, side which) {
    return decomposition->kind == (which == INPUT ? WINGBEAT_R2C : WINGBEAT_C2R);
}

static wb_box array_of(const wb_decomposition *decomposition, side which) {
    wb_box array = decomposition->whole;
    if (decomposition->kind != WINGBEAT_C2C && !is_real(decomposition, which))
        array.upper[decomposition->axes - 1] = array.upper[decomposition->axes - 1] / 2 + 1;
    return array;
}

static wingbeat_status check_points(const wb_box *box) {
    double points = 1;
    for (int a = 0; a < WB_AXES; a++)
        points *= (double)wb_max(wb_box_length(box, a), 1);
    if (points > (double)WINGBEAT_MAX_POINTS)
        return wb_fail(WINGBEAT_ERROR_SIZE, "the array has %g points, but the most is 2^40",
                       points);
    return WINGBEAT_OK;
}

/* ---- What all shares have in common ---------------------------------------------------------- */

static wingbeat_status read_elements(const wingbeat_spread_problem *problem,
                                     wingbeat_spread *plan) {
    const bool reshape = problem->rank == 0, folded = problem->flags & WINGBEAT_SPREAD_FOLDED;
    if ((unsigned)problem->kind > (reshape ? WINGBEAT_C2C : WINGBEAT_C2R))
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "kind %d cannot be spread with a rank of %d",
                       (int)problem->kind, problem->rank);
    if ((unsigned)problem->precision > WINGBEAT_F64)
        return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "precision must be F32 or F64");
    if (problem->flags & ~WINGBEAT_SPREAD_FOLDED)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags is %#x, which is unknown", problem->flags);
    if (folded && (problem->kind != WINGBEAT_C2C || problem->rank != 2 || problem->batch_rank))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "only a single C2C of rank 2 can be folded");
    if (reshape && (problem->element_bytes < 1 || problem->element_bytes > MAX_ELEMENT_BYTES))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "element_bytes is %zu, but must be 1 to %d",
                       problem->element_bytes, MAX_ELEMENT_BYTES);
    plan->decomposition.kind = problem->kind;
    plan->decomposition.folded = folded;
    plan->precision = problem->precision;
    plan->element_bytes = reshape                              ? (int64_t)problem->element_bytes
                          : problem->precision == WINGBEAT_F32 ? 8
                                                               : 16;
    return WINGBEAT_OK;
}

/* Without a shape, the array stays empty until all boxes are known. */
static wingbeat_status read_shape(const wingbeat_spread_problem *problem,
                                  wb_decomposition *decomposition) {
    const int64_t axes = (int64_t)problem->rank + problem->batch_rank;
    if (problem->rank < 0 || problem->batch_rank < 0 || axes < 1 || axes > WB_AXES)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "rank is %d and batch_rank is %d, but they must add up to 1 to %d",
                       problem->rank, problem->batch_rank, WB_AXES);
    decomposition->axes = (int)axes;
    decomposition->transformed = ((1u << problem->rank) - 1) << problem->batch_rank;
    if (!problem->shape)
        return problem->rank ? wb_check_not_null(problem->shape, "shape") : WINGBEAT_OK;
    for (int a = 0; a < axes; a++)
        if (problem->shape[a] < 1)
            return wb_fail(WINGBEAT_ERROR_SIZE, "shape[%d] is %" PRId64 ", but must be at least 1",
                           a, problem->shape[a]);
    decomposition->whole = wb_box_make(decomposition->axes, NULL, problem->shape);
    return check_points(&decomposition->whole);
}

/* ---- One share ------------------------------------------------------------------------------- */

static wingbeat_status read_box(const wb_decomposition *decomposition, side which,
                                const int64_t *lower, const int64_t *upper, wb_box *box) {
    if (!lower || !upper)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "a corner of the %s box is null",
                       side_names[which]);
    *box = wb_box_make(decomposition->axes, lower, upper);
    const wb_box array = array_of(decomposition, which);
    for (int a = 0; a < decomposition->axes; a++) {
        const int64_t end = array.upper[a] ? array.upper[a] : WINGBEAT_MAX_POINTS;
        if (lower[a] < 0 || lower[a] > upper[a] || upper[a] > end)
            return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                           "the %s box runs from %" PRId64 " to %" PRId64
                           " on axis %d, which has %" PRId64 " points",
                           side_names[which], lower[a], upper[a], a, end);
    }
    return check_points(box);
}

/* Whether each axis passes over the whole of every axis with a shorter stride. */
static bool strides_nest(const wb_box *box, const wb_strides *strides) {
    for (int a = 0; a < WB_AXES; a++) {
        const int64_t length = wb_box_length(box, a), stride = strides->of[a];
        if (stride < (length > 1) || stride > WINGBEAT_MAX_SPAN / length)
            return false;
        for (int b = 0; b < WB_AXES && length > 1; b++)
            if (b != a && wb_box_length(box, b) > 1 && strides->of[b] >= stride &&
                strides->of[b] < stride * length)
                return false;
    }
    return true;
}

static wingbeat_status read_strides(const wb_decomposition *decomposition, side which,
                                    const wb_box *box, const int64_t *given, wb_strides *strides) {
    *strides = wb_box_packed(box);
    if (!given || wb_box_volume(box) == 0)
        return WINGBEAT_OK;
    for (int a = 0; a < decomposition->axes; a++)
        strides->of[a] = given[a];
    if (!strides_nest(box, strides))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "the %s strides must be positive, nest, and span at most 2^48 elements",
                       side_names[which]);
    return WINGBEAT_OK;
}

static wingbeat_status read_device(int64_t given, const wingbeat_spread *plan, wb_share *share) {
    WB_TRY(wb_find_device((wingbeat_device)wb_max(-1, wb_min(given, INT32_MAX)), &share->device));
    wb_bind_device(share->device);
    share->streams = share->device->backend->streams;
    for (const wb_share *other = plan->shares; other < share; other++)
        if (share->streams && other->streams && share->streams != other->streams)
            return wb_fail(WINGBEAT_ERROR_UNSUPPORTED, "an %s cannot share an array with an %s",
                           share->device->backend->name, other->device->backend->name);
    return WINGBEAT_OK;
}

/* Whether complex rows can take the place of these real ones. */
static bool is_padded(const wb_box *box, const wb_strides *strides, int last) {
    const int64_t row = 2 * (wb_box_length(box, last) / 2 + 1);
    bool padded = strides->of[last] == 1 && wb_box_room(box, strides) >= row;
    for (int a = 0; a < last; a++)
        padded &= wb_box_length(box, a) == 1 || (strides->of[a] % 2 == 0 && strides->of[a] >= row);
    return padded || wb_box_volume(box) == 0;
}

static bool is_row_major(const wb_box *box, const wb_strides *strides) {
    int64_t outer = INT64_MAX;
    for (int a = 0; a < WB_AXES; a++) {
        if (wb_box_length(box, a) < 2)
            continue;
        if (strides->of[a] > outer)
            return false;
        outer = strides->of[a];
    }
    return true;
}

static wingbeat_status read_share(const wingbeat_share *given, wingbeat_spread *plan, int index) {
    wb_decomposition *decomposition = &plan->decomposition;
    wb_share *share = &plan->shares[index];
    wb_box *input = &plan->boxes[plan->first + index], *output = input + decomposition->members;
    WB_TRY(read_box(decomposition, INPUT, given->input_lower, given->input_upper, input));
    WB_TRY(read_box(decomposition, OUTPUT, given->output_lower, given->output_upper, output));
    WB_TRY(read_strides(decomposition, INPUT, input, given->input_strides, &share->input_strides));
    WB_TRY(
        read_strides(decomposition, OUTPUT, output, given->output_strides, &share->output_strides));
    if (is_real(decomposition, INPUT))
        decomposition->padded &= is_padded(input, &share->input_strides, decomposition->axes - 1);
    if (is_real(decomposition, OUTPUT))
        decomposition->padded &= is_padded(output, &share->output_strides, decomposition->axes - 1);
    decomposition->transposed |= !is_row_major(output, &share->output_strides);
    return read_device(given->device, plan, share);
}

static wingbeat_status make_room(int count, wingbeat_spread *plan) {
    const int processes = plan->network.processes;
    if (count < 1 || (processes && count > 1))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "share_count is %d, but must be %s", count,
                       processes ? "1 with a network" : "at least 1");
    wb_decomposition *decomposition = &plan->decomposition;
    decomposition->members = processes ? processes : count;
    plan->boxes = wb_allocate(2 * (int64_t)decomposition->members, sizeof *plan->boxes);
    plan->shares = wb_allocate(count, sizeof *plan->shares);
    if (!plan->boxes || !plan->shares)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for %d boxes",
                       decomposition->members);
    plan->first = plan->network.process;
    plan->count = count;
    decomposition->input = plan->boxes;
    decomposition->output = plan->boxes + decomposition->members;
    return WINGBEAT_OK;
}

wingbeat_status wb_spread_read(const wingbeat_spread_problem *problem, wingbeat_spread *plan) {
    WB_TRY(read_shape(problem, &plan->decomposition));
    WB_TRY(read_elements(problem, plan));
    WB_TRY(wb_check_not_null(problem->shares, "shares"));
    WB_TRY(make_room(problem->share_count, plan));
    plan->threads = problem->threads;
    plan->decomposition.padded = true;
    const char *next = (const char *)problem->shares;
    for (int i = 0; i < plan->count; i++, next += problem->shares->size) {
        wingbeat_share share;
        WB_TRY(wb_read_struct(&share, sizeof share, next, "share"));
        WB_TRY(read_share(&share, plan, i));
    }
    return WINGBEAT_OK;
}

/* ---- All shares together --------------------------------------------------------------------- */

static wb_box hull(const wb_box *boxes, int count) {
    wb_box all = {0};
    for (const wb_box *box = boxes; box < boxes + count; box++) {
        if (wb_box_volume(box) == 0)
            continue;
        if (all.upper[0] == 0)
            all = *box;
        for (int a = 0; a < WB_AXES; a++) {
            all.lower[a] = wb_min(all.lower[a], box->lower[a]);
            all.upper[a] = wb_max(all.upper[a], box->upper[a]);
        }
    }
    return all;
}

/* Boxes inside the array tile it if no two overlap and their points add up. Each process compares
 * only its own boxes with the rest, so the work is linear in the number of processes. */
static wingbeat_status check_side(const wingbeat_spread *plan, side which, const wb_box *boxes) {
    int64_t points = 0;
    for (int m = 0; m < plan->decomposition.members; m++) {
        points += wb_box_volume(&boxes[m]);
        for (int own = plan->first; own < plan->first + plan->count; own++) {
            const wb_box common = wb_box_common(&boxes[own], &boxes[m]);
            if (own != m && wb_box_volume(&common) > 0)
                return wb_fail(WINGBEAT_ERROR_ARGUMENT, "the %s boxes %d and %d overlap",
                               side_names[which], own < m ? own : m, own < m ? m : own);
        }
    }
    const wb_box array = array_of(&plan->decomposition, which);
    if (points != wb_box_volume(&array))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "the %s boxes hold %" PRId64 " points, but the array has %" PRId64,
                       side_names[which], points, wb_box_volume(&array));
    return WINGBEAT_OK;
}

wingbeat_status wb_spread_check_tiling(wingbeat_spread *plan) {
    wb_decomposition *decomposition = &plan->decomposition;
    if (decomposition->whole.upper[0] == 0)
        decomposition->whole = hull(plan->boxes, 2 * decomposition->members);
    WB_TRY(check_points(&decomposition->whole));
    WB_TRY(check_side(plan, INPUT, decomposition->input));
    return check_side(plan, OUTPUT, decomposition->output);
}
