/* A transform as FFTW's most general calls describe it. */
#include "problem.h"

bool wb_fftw_refuse(const char *reason) {
    wingbeat_log(WINGBEAT_LOG_ERROR, "fftw: %s", reason);
    return false;
}

int wb_fftw_parts(const wb_fftw_problem *problem, int side) {
    const wingbeat_kind complex_here = side == IN ? WINGBEAT_C2R : WINGBEAT_R2C;
    return problem->kind == WINGBEAT_C2C || problem->kind == complex_here ? 2 : 1;
}

int wb_fftw_element_bytes(const wb_fftw_problem *problem, int side) {
    return wb_fftw_real_bytes(problem) * (problem->split ? 1 : wb_fftw_parts(problem, side));
}

static bool is_real_axis(const wb_fftw_problem *problem, int i) {
    return wb_fftw_parts(problem, IN) != wb_fftw_parts(problem, OUT) &&
           i == wb_fftw_dim_count(problem) - 1;
}

int64_t wb_fftw_length(const wb_fftw_problem *problem, int side, int i) {
    const int64_t n = problem->dims[i].n;
    return is_real_axis(problem, i) && wb_fftw_parts(problem, side) == 2 ? n / 2 + 1 : n;
}

bool wb_fftw_is_empty(const wb_fftw_problem *problem) {
    for (int i = 0; i < problem->batch_rank; i++)
        if (problem->dims[i].n == 0)
            return true;
    return false;
}

static bool check_lengths(const wb_fftw_problem *problem) {
    int64_t points = 1;
    for (int i = 0; i < wb_fftw_dim_count(problem); i++) {
        const int64_t n = problem->dims[i].n;
        if (n < 0 || (n == 0 && i >= problem->batch_rank))
            return wb_fftw_refuse("a length must be positive, and a batch must not be negative");
        if (n > WINGBEAT_MAX_POINTS / points)
            return wb_fftw_refuse("the problem has more than WINGBEAT_MAX_POINTS points");
        points *= n > 0 ? n : 1;
    }
    return true;
}

static bool check_span(const wb_fftw_problem *problem, int side) {
    int64_t span = 1;
    for (int i = 0; i < wb_fftw_dim_count(problem); i++) {
        const int64_t steps = wb_fftw_length(problem, side, i) - 1;
        const int64_t stride = problem->dims[i].stride[side];
        if (steps < 1)
            continue;
        const int64_t most = (WINGBEAT_MAX_SPAN - span) / steps;
        if (stride > most || stride < -most)
            return wb_fftw_refuse("the strides cover more than WINGBEAT_MAX_SPAN elements");
        span += steps * (stride < 0 ? -stride : stride);
    }
    return true;
}

/* An R2R axis of length 1 still scales. */
static void drop_idle_axes(wb_fftw_problem *problem) {
    const wb_fftw_problem given = *problem;
    problem->batch_rank = problem->rank = 0;
    for (int i = 0; i < wb_fftw_dim_count(&given); i++) {
        wb_fftw_dim dim = given.dims[i];
        if (dim.n == 1 && !dim.r2r && !is_real_axis(&given, i))
            continue;
        if (dim.n == 1)
            dim.stride[IN] = dim.stride[OUT] = 1;
        problem->dims[wb_fftw_dim_count(problem)] = dim;
        ++*(i < given.batch_rank ? &problem->batch_rank : &problem->rank);
    }
}

bool wb_fftw_normalize(wb_fftw_problem *problem) {
    if (problem->rank == 0 && wb_fftw_parts(problem, IN) != wb_fftw_parts(problem, OUT))
        problem->dims[problem->batch_rank + problem->rank++] = (wb_fftw_dim){.n = 1};
    if (!check_lengths(problem) || !check_span(problem, IN) || !check_span(problem, OUT))
        return false;
    drop_idle_axes(problem);
    return true;
}
