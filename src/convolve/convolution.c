/* Convolution and correlation: one plan that transforms the filters, and a FILTER plan for each run
 * of like blocks. Only the longest axis is ever cut into blocks, since the runs of several axes
 * would multiply. */
#include "api/argument.h"
#include "api/layout.h"
#include "convolve/blocks.h"
#include "problem/footprint.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct piece {
    wingbeat_plan *plan;
    int64_t input_offset, output_offset; /* in bytes */
} piece;

struct wingbeat_convolution {
    wingbeat_plan *prepare;
    int piece_count;
    piece pieces[WB_MAX_BLOCK_RUNS];
    bool correlate, runs_in_place;
    double normalization;
    size_t work_size, spectrum_size;
    wb_footprint input, output, spectrum; /* of all pieces together */
};

/* What planning works out before it makes any plan. */
typedef struct geometry {
    wingbeat_convolution_problem problem;
    bool real;
    int longest; /* the axis that may be cut */
    wb_blocks axes[WINGBEAT_MAX_RANK];
    int64_t lengths[WINGBEAT_MAX_RANK];
    int64_t filters[WINGBEAT_MAX_BATCH_RANK]; /* the batch's shape, with 1 where it shares one */
    wb_layout input, filter, output, spectrum;
    int64_t spectrum_points;
} geometry;

static wingbeat_status check_fields(const wingbeat_convolution_problem *problem) {
    WB_TRY(wb_check_range((int)problem->mode, WINGBEAT_FULL, WINGBEAT_CIRCULAR, "mode"));
    WB_TRY(wb_check_range((int)problem->precision, WINGBEAT_F32, WINGBEAT_BF16, "precision"));
    WB_TRY(wb_check_flags(problem->flags, WINGBEAT_REAL | WINGBEAT_CORRELATE));
    WB_TRY(wb_check_range(problem->rank, 1, WINGBEAT_MAX_RANK, "rank"));
    WB_TRY(wb_check_range(problem->batch_rank, 0, WINGBEAT_MAX_BATCH_RANK - 1, "batch_rank"));
    int64_t points = 1;
    WB_TRY(wb_check_lengths(problem->batch_shape, problem->batch_rank, "batch_shape", &points));
    int64_t filter_points = points;
    WB_TRY(wb_check_lengths(problem->shape, problem->rank, "shape", &points));
    WB_TRY(wb_check_lengths(problem->filter_shape, problem->rank, "filter_shape", &filter_points));

    const bool must_fit = problem->mode == WINGBEAT_VALID || problem->mode == WINGBEAT_CIRCULAR;
    for (int i = 0; must_fit && i < problem->rank; i++)
        if (problem->filter_shape[i] > problem->shape[i])
            return wb_fail(WINGBEAT_ERROR_SIZE,
                           "filter_shape[%d] is %" PRId64
                           ", but in this mode must be at most shape[%d], %" PRId64,
                           i, problem->filter_shape[i], i, problem->shape[i]);
    return WINGBEAT_OK;
}

static wingbeat_status choose_blocks(geometry *g) {
    const wingbeat_convolution_problem *problem = &g->problem;
    for (int i = 1; i < problem->rank; i++)
        if (problem->shape[i] > problem->shape[g->longest])
            g->longest = i;
    for (int i = 0; i < problem->rank; i++) {
        g->axes[i] = wb_choose_blocks(problem->shape[i], problem->filter_shape[i], problem->mode,
                                      problem->flags & WINGBEAT_CORRELATE, i == g->longest);
        g->lengths[i] = g->axes[i].length;
    }
    int64_t points = 1;
    WB_TRY(wb_check_lengths(problem->batch_shape, problem->batch_rank, "batch_shape", &points));
    return wb_check_lengths(g->lengths, problem->rank, "the padded shape", &points);
}

static wingbeat_status lay_out_signals(geometry *g) {
    const wingbeat_convolution_problem *problem = &g->problem;
    wb_given_array array = {
        .name = "input",
        .rank = problem->rank,
        .batch_rank = problem->batch_rank,
        .shape = problem->shape,
        .batch_shape = problem->batch_shape,
        .strides = problem->input_strides,
        .batch_strides = problem->batch_input_strides,
    };
    WB_TRY(wb_lay_out(&array, &g->input));

    int64_t outputs[WINGBEAT_MAX_RANK];
    for (int i = 0; i < problem->rank; i++)
        outputs[i] = g->axes[i].outputs;
    array.name = "output";
    array.written = true;
    array.shape = outputs;
    array.strides = problem->output_strides;
    array.batch_strides = problem->batch_output_strides;
    return wb_lay_out(&array, &g->output);
}

static wingbeat_status lay_out_filters(geometry *g) {
    const wingbeat_convolution_problem *problem = &g->problem;
    g->spectrum_points = 1;
    for (int i = 0; i < problem->rank; i++)
        g->spectrum_points *=
            g->real && i == problem->rank - 1 ? g->lengths[i] / 2 + 1 : g->lengths[i];
    for (int i = problem->batch_rank - 1; i >= 0; i--) {
        const bool shared = !problem->batch_filter_strides || problem->batch_filter_strides[i] == 0;
        g->filters[i] = shared ? 1 : problem->batch_shape[i];
        g->spectrum.batch_strides[i] = shared ? 0 : g->spectrum_points;
        g->spectrum_points *= g->filters[i];
    }
    const wb_given_array array = {
        .name = "filter",
        .rank = problem->rank,
        .batch_rank = problem->batch_rank,
        .shape = problem->filter_shape,
        .batch_shape = g->filters,
        .strides = problem->filter_strides,
        .batch_strides = problem->batch_filter_strides,
    };
    return wb_lay_out(&array, &g->filter);
}

static wingbeat_status work_out(const wingbeat_convolution_problem *given, geometry *g) {
    WB_TRY(wb_read_struct(&g->problem, sizeof g->problem, given, "problem"));
    WB_TRY(check_fields(&g->problem));
    g->real = g->problem.flags & WINGBEAT_REAL;
    WB_TRY(choose_blocks(g));
    WB_TRY(lay_out_signals(g));
    return lay_out_filters(g);
}

/* ---- Planning -------------------------------------------------------------------------------- */

static bool is_wide(const geometry *g) { return g->problem.precision == WINGBEAT_F64; }

static int element_bytes(const geometry *g) {
    return wb_real_bytes(g->problem.precision) * (g->real ? 1 : 2);
}

static wingbeat_problem block_problem(const geometry *g, wingbeat_kind kind) {
    return (wingbeat_problem){
        .size = sizeof(wingbeat_problem),
        .kind = kind,
        .precision = g->problem.precision,
        .device = g->problem.device,
        .flags = WINGBEAT_ONLY_OUT_OF_PLACE,
        .rank = g->problem.rank,
        .batch_rank = g->problem.batch_rank,
        .shape = g->lengths,
        .threads = g->problem.threads,
    };
}

static wingbeat_status plan_preparation(const geometry *g, wingbeat_plan **plan) {
    wingbeat_problem problem = block_problem(g, g->real ? WINGBEAT_R2C : WINGBEAT_C2C);
    problem.output_type = is_wide(g) ? WINGBEAT_COMPLEX_F64 : WINGBEAT_COMPLEX_F32;
    problem.input_count = g->problem.filter_shape;
    problem.input_strides = g->filter.strides;
    problem.batch_shape = g->filters;
    problem.batch_input_strides = g->filter.batch_strides;
    return wingbeat_plan_create(&problem, plan);
}

/* The blocks of the run become the innermost batch axis. */
static wingbeat_status plan_piece(const geometry *g, const wb_like_blocks *run, piece *result) {
    wingbeat_problem problem = block_problem(g, g->real ? WINGBEAT_FILTER_REAL : WINGBEAT_FILTER);
    int64_t in_first[WINGBEAT_MAX_RANK], in_count[WINGBEAT_MAX_RANK];
    int64_t out_first[WINGBEAT_MAX_RANK], out_count[WINGBEAT_MAX_RANK];
    for (int i = 0; i < problem.rank; i++) {
        const wb_like_blocks *along = i == g->longest ? run : &g->axes[i].runs[0];
        in_first[i] = along->in_first;
        in_count[i] = along->in_count;
        out_first[i] = along->out_first;
        out_count[i] = along->out_count;
    }
    wb_layout input = g->input, output = g->output;
    int64_t batch[WINGBEAT_MAX_BATCH_RANK];
    for (int i = 0; i < problem.batch_rank; i++)
        batch[i] = g->problem.batch_shape[i];
    const int last = problem.batch_rank++;
    batch[last] = run->blocks;
    input.batch_strides[last] = run->blocks > 1 ? run->out_count * input.strides[g->longest] : 0;
    output.batch_strides[last] = run->out_count * output.strides[g->longest];

    problem.flags = g->problem.mode == WINGBEAT_CIRCULAR ? 0 : WINGBEAT_ONLY_OUT_OF_PLACE;
    problem.input_first = in_first;
    problem.input_count = in_count;
    problem.output_first = out_first;
    problem.output_count = out_count;
    problem.input_strides = input.strides;
    problem.output_strides = output.strides;
    problem.batch_shape = batch;
    problem.batch_input_strides = input.batch_strides;
    problem.batch_output_strides = output.batch_strides;
    problem.batch_spectrum_strides = g->spectrum.batch_strides;

    const int element = element_bytes(g);
    result->input_offset = run->in_offset * input.strides[g->longest] * element;
    result->output_offset = run->out_offset * output.strides[g->longest] * element;
    return wingbeat_plan_create(&problem, &result->plan);
}

static void measure_signal(const geometry *g, bool output, wb_footprint *footprint) {
    const wingbeat_convolution_problem *problem = &g->problem;
    const wb_layout *layout = output ? &g->output : &g->input;
    wb_footprint_start(footprint, element_bytes(g));
    for (int i = 0; i < problem->rank; i++)
        wb_footprint_repeat(footprint, output ? g->axes[i].outputs : problem->shape[i],
                            layout->strides[i]);
    for (int i = 0; i < problem->batch_rank; i++)
        wb_footprint_repeat(footprint, problem->batch_shape[i], layout->batch_strides[i]);
}

static wingbeat_status plan_all(const geometry *g, wingbeat_convolution *convolution) {
    convolution->correlate = g->problem.flags & WINGBEAT_CORRELATE;
    convolution->runs_in_place = g->problem.mode == WINGBEAT_CIRCULAR;
    convolution->spectrum_size = (size_t)(g->spectrum_points * (is_wide(g) ? 16 : 8));
    measure_signal(g, false, &convolution->input);
    measure_signal(g, true, &convolution->output);
    wb_footprint_start(&convolution->spectrum, 1);
    wb_footprint_repeat(&convolution->spectrum, (int64_t)convolution->spectrum_size, 1);
    double points = 1;
    for (int i = 0; i < g->problem.rank; i++)
        points *= (double)g->lengths[i];
    convolution->normalization = 1 / points;

    WB_TRY(plan_preparation(g, &convolution->prepare));
    convolution->work_size = wingbeat_plan_work_size(convolution->prepare);
    const wb_blocks *blocks = &g->axes[g->longest];
    for (int i = 0; i < blocks->run_count; i++) {
        piece *next = &convolution->pieces[convolution->piece_count++];
        WB_TRY(plan_piece(g, &blocks->runs[i], next));
        if (wingbeat_plan_work_size(next->plan) > convolution->work_size)
            convolution->work_size = wingbeat_plan_work_size(next->plan);
    }
    return WINGBEAT_OK;
}

wingbeat_status wingbeat_convolution_create(const wingbeat_convolution_problem *problem,
                                            wingbeat_convolution **convolution) {
    WB_TRY(wb_check_not_null(convolution, "convolution"));
    *convolution = NULL;
    geometry g = {0};
    WB_TRY(work_out(problem, &g));
    wingbeat_convolution *made = wb_allocate(1, sizeof *made);
    if (!made)
        return wb_fail(WINGBEAT_ERROR_MEMORY, "the host has no room for a convolution");
    const wingbeat_status status = plan_all(&g, made);
    if (status == WINGBEAT_OK)
        *convolution = made;
    else
        wingbeat_convolution_destroy(made);
    return status;
}

void wingbeat_convolution_destroy(wingbeat_convolution *convolution) {
    if (!convolution)
        return;
    wingbeat_plan_destroy(convolution->prepare);
    for (int i = 0; i < convolution->piece_count; i++)
        wingbeat_plan_destroy(convolution->pieces[i].plan);
    free(convolution);
}

wingbeat_device wingbeat_convolution_device(const wingbeat_convolution *convolution) {
    return wingbeat_plan_device(convolution ? convolution->prepare : NULL);
}

size_t wingbeat_convolution_work_size(const wingbeat_convolution *convolution) {
    return convolution ? convolution->work_size : 0;
}

size_t wingbeat_convolution_spectrum_size(const wingbeat_convolution *convolution) {
    return convolution ? convolution->spectrum_size : 0;
}

size_t wingbeat_convolution_describe(const wingbeat_convolution *convolution, char *text,
                                     size_t capacity) {
    size_t length = wingbeat_plan_describe(NULL, text, capacity);
    for (int i = 0; convolution && i < convolution->piece_count; i++) {
        const bool room = text && length < capacity;
        length += wingbeat_plan_describe(convolution->pieces[i].plan, room ? text + length : NULL,
                                         room ? capacity - length : 0);
    }
    return length;
}

/* ---- Execution ------------------------------------------------------------------------------- */

/* Refuses here whatever a later piece could refuse after an earlier one has written. */
static wingbeat_status read_call(const wingbeat_convolution *convolution,
                                 const wingbeat_call *given, wingbeat_call *call) {
    WB_TRY(wb_check_not_null(convolution, "convolution"));
    WB_TRY(wb_read_struct(call, sizeof *call, given, "call"));
    WB_TRY(wb_check_not_null(call->input, "input"));
    WB_TRY(wb_check_not_null(call->output, "output"));
    if (call->direction != WINGBEAT_NATURAL || call->flags)
        return wb_fail(WINGBEAT_ERROR_ARGUMENT, "a convolution's call takes no direction or flags");
    if (convolution->work_size && !call->work)
        return wb_fail(WINGBEAT_ERROR_WORK_AREA,
                       "work is null, but the convolution needs %zu bytes", convolution->work_size);
    return WINGBEAT_OK;
}

wingbeat_status wingbeat_convolution_prepare(const wingbeat_convolution *convolution,
                                             const wingbeat_call *call) {
    wingbeat_call own;
    WB_TRY(read_call(convolution, call, &own));
    if (own.input == own.output)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "a filter cannot be prepared in place");
    own.scale = convolution->normalization * (own.scale == 0 ? 1 : own.scale);
    return wingbeat_execute(convolution->prepare, &own);
}

wingbeat_status wingbeat_convolve(const wingbeat_convolution *convolution,
                                  const wingbeat_call *call) {
    wingbeat_call whole;
    WB_TRY(read_call(convolution, call, &whole));
    if (whole.input == whole.output && !convolution->runs_in_place)
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "only a circular convolution can run in place");
    const wb_footprint *written = &convolution->output;
    if (whole.input != whole.output &&
        wb_surely_overlap(&convolution->input, whole.input, written, whole.output))
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "input overlaps output, which is written");
    if (wb_surely_overlap(&convolution->spectrum, whole.spectrum, written, whole.output))
        return wb_fail(WINGBEAT_ERROR_PLACEMENT, "spectrum overlaps output, which is written");
    whole.flags = convolution->correlate ? WINGBEAT_CONJUGATE_SPECTRUM : 0;
    for (int i = 0; i < convolution->piece_count; i++) {
        const piece *next = &convolution->pieces[i];
        wingbeat_call part = whole;
        part.input = (const char *)whole.input + next->input_offset;
        part.output = (char *)whole.output + next->output_offset;
        WB_TRY(wingbeat_execute(next->plan, &part));
    }
    return WINGBEAT_OK;
}
