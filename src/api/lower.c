/* Checks a caller's problem, fills in its defaults, and makes it canonical for each placement. */
#include "api/lower.h"

#include "api/argument.h"
#include "api/device.h"
#include "base/arith.h"

#include <inttypes.h>

#define ONLY_ONE_PLACEMENT (WINGBEAT_ONLY_IN_PLACE | WINGBEAT_ONLY_OUT_OF_PLACE)
#define KNOWN_FLAGS (ONLY_ONE_PLACEMENT | WINGBEAT_MAY_DESTROY_INPUT)

static wingbeat_status check_range(int value, int low, int high, const char *name) {
    if (value < low || value > high)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s is %d, but must be from %d to %d", name, value,
                       low, high);
    return WINGBEAT_OK;
}

/* Multiplies *points by the lengths. */
static wingbeat_status check_lengths(const int64_t *lengths, int count, const char *name,
                                     int64_t *points) {
    if (count > 0)
        WB_TRY(wb_check_not_null(lengths, name));
    for (int i = 0; i < count; i++) {
        if (lengths[i] < 1)
            return wb_fail(WINGBEAT_ERROR_SIZE, "%s[%d] is %" PRId64 ", but must be at least 1",
                           name, i, lengths[i]);
        if (lengths[i] > WINGBEAT_MAX_POINTS / *points)
            return wb_fail(WINGBEAT_ERROR_SIZE,
                           "%s[%d] is %" PRId64 ", which takes the problem past %" PRId64 " points",
                           name, i, lengths[i], WINGBEAT_MAX_POINTS);
        *points *= lengths[i];
    }
    return WINGBEAT_OK;
}

static wingbeat_status check_fields(const wingbeat_problem *problem) {
    WB_TRY(check_range((int)problem->kind, WINGBEAT_C2C, WINGBEAT_C2R, "kind"));
    WB_TRY(check_range((int)problem->precision, WINGBEAT_F32, WINGBEAT_BF16, "precision"));
    if (problem->flags & ~KNOWN_FLAGS)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags has the unknown bits %#x",
                       problem->flags & ~KNOWN_FLAGS);
    if ((problem->flags & ONLY_ONE_PLACEMENT) == ONLY_ONE_PLACEMENT)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "flags rules out both placements");
    WB_TRY(check_range(problem->rank, 1, WINGBEAT_MAX_RANK, "rank"));
    WB_TRY(check_range(problem->batch_rank, 0, WINGBEAT_MAX_BATCH_RANK, "batch_rank"));
    int64_t points = 1;
    WB_TRY(check_lengths(problem->shape, problem->rank, "shape", &points));
    return check_lengths(problem->batch_shape, problem->batch_rank, "batch_shape", &points);
}

/* One side's layout so far, as it is built from the innermost axis outward. */
typedef struct side {
    bool output;
    int64_t span;   /* elements from the lowest to the highest */
    int64_t packed; /* the stride of a further axis that has none given */
} side;

/* Takes in one more axis, and gives it strides[i] or else the packed stride. */
static wingbeat_status add_axis(side *layout, wb_axis *axis, int64_t length, const int64_t *strides,
                                int i, const char *name) {
    if (length == 1)
        return WINGBEAT_OK;
    const int64_t stride = strides ? strides[i] : layout->packed;
    const int64_t most = (WINGBEAT_MAX_SPAN - layout->span) / (length - 1);
    if (stride > most || stride < -most)
        return wb_fail(WINGBEAT_ERROR_SIZE,
                       "%s[%d] is %" PRId64 ", which spreads the data over more than %" PRId64
                       " elements",
                       name, i, stride, WINGBEAT_MAX_SPAN);
    if (stride == 0 && layout->output)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s[%d] is 0, so outputs would share one address",
                       name, i);
    *(layout->output ? &axis->out : &axis->in) = stride;
    layout->span += wb_abs(stride) * (length - 1);
    layout->packed = wb_max(wb_max(layout->packed, layout->span), wb_abs(stride) * length);
    return WINGBEAT_OK;
}

static wingbeat_status lay_out(const wingbeat_problem *given, bool output, wb_problem *problem) {
    const int64_t *strides = output ? given->output_strides : given->input_strides;
    const int64_t *distances = output ? given->batch_output_strides : given->batch_input_strides;
    const bool padded =
        problem->in_place && !strides && problem->kind == (output ? WINGBEAT_C2R : WINGBEAT_R2C);
    side layout = {.output = output, .span = 1, .packed = 1};
    for (int i = problem->rank - 1; i >= 0; i--) {
        const int64_t length = output ? wb_output_length(problem, i) : wb_input_length(problem, i);
        WB_TRY(add_axis(&layout, &problem->axes[i], length, strides, i,
                        output ? "output_strides" : "input_strides"));
        if (padded && i == problem->rank - 1)
            layout.packed = 2 * (length / 2 + 1);
    }
    for (int i = problem->loop_rank - 1; i >= 0; i--)
        WB_TRY(add_axis(&layout, &problem->loops[i], problem->loops[i].n, distances, i,
                        output ? "batch_output_strides" : "batch_input_strides"));
    return WINGBEAT_OK;
}

static wingbeat_status place(const wingbeat_problem *given, bool in_place, wb_problem *problem) {
    *problem = (wb_problem){
        .kind = given->kind,
        .precision = given->precision,
        .rank = given->rank,
        .loop_rank = given->batch_rank,
        .in_place = in_place,
        .load_callback = given->load != NULL,
        .store_callback = given->store != NULL,
    };
    for (int i = 0; i < given->rank; i++)
        problem->axes[i].n = given->shape[i];
    for (int i = 0; i < given->batch_rank; i++)
        problem->loops[i].n = given->batch_shape[i];
    WB_TRY(lay_out(given, false, problem));
    WB_TRY(lay_out(given, true, problem));
    wb_problem_canonicalize(problem);

    const bool offered = given->kind == WINGBEAT_C2R && given->flags & WINGBEAT_MAY_DESTROY_INPUT;
    problem->input_is_scratch =
        (in_place || offered) && !given->load && !wb_input_may_overlap(problem);
    return WINGBEAT_OK;
}

static wingbeat_status read_callback(const wingbeat_callback *given, const char *name,
                                     wingbeat_device device, wingbeat_callback *callback) {
    WB_TRY(wb_read_struct(callback, sizeof *callback, given, name));
    if (device == WINGBEAT_DEVICE_CPU && !callback->function)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "%s.function is null, and a CPU plan needs it",
                       name);
    if (device != WINGBEAT_DEVICE_CPU &&
        (!callback->image || callback->image_bytes == 0 || !callback->symbol))
        return wb_fail(WINGBEAT_ERROR_ARGUMENT,
                       "a GPU plan needs %s.image, %s.image_bytes and %s.symbol", name, name, name);
    return WINGBEAT_OK;
}

wingbeat_status wb_refuse_in_place(unsigned flags) {
    if (flags & WINGBEAT_ONLY_OUT_OF_PLACE)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                       "input equals output, but flags has WINGBEAT_ONLY_OUT_OF_PLACE");
    return wb_fail(WINGBEAT_ERROR_PLACEMENT,
                   "in place, one transform's output could overwrite another's input: "
                   "batch_input_strides and batch_output_strides must be equal in bytes, and leave "
                   "room for both sides");
}

static wingbeat_status place_both_ways(const wingbeat_problem *problem, wb_lowered *lowered) {
    if (!(problem->flags & WINGBEAT_ONLY_IN_PLACE)) {
        WB_TRY(place(problem, false, &lowered->out_of_place));
        lowered->request.out_of_place = &lowered->out_of_place;
    }
    if (!(problem->flags & WINGBEAT_ONLY_OUT_OF_PLACE)) {
        WB_TRY(place(problem, true, &lowered->in_place));
        if (wb_lines_up(&lowered->in_place, (1U << lowered->in_place.rank) - 1))
            lowered->request.in_place = &lowered->in_place;
        else if (!lowered->request.out_of_place)
            return wb_refuse_in_place(problem->flags);
    }
    return WINGBEAT_OK;
}

wingbeat_status wb_lower(const wingbeat_problem *given, wb_lowered *lowered) {
    wingbeat_problem problem;
    WB_TRY(wb_read_struct(&problem, sizeof problem, given, "problem"));
    WB_TRY(check_fields(&problem));
    lowered->request = (wb_request){0};
    WB_TRY(place_both_ways(&problem, lowered));
    WB_TRY(wb_resolve_threads(&problem.threads));
    WB_TRY(wb_resolve_device(&problem.device));
    lowered->device = problem.device;
    lowered->flags = problem.flags;
    lowered->request.threads = (int)problem.threads;
    if (problem.load) {
        WB_TRY(read_callback(problem.load, "load", problem.device, &lowered->load));
        lowered->request.load = &lowered->load;
    }
    if (problem.store) {
        WB_TRY(read_callback(problem.store, "store", problem.device, &lowered->store));
        lowered->request.store = &lowered->store;
    }
    return WINGBEAT_OK;
}
