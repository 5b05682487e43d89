/* A transform as FFTW's most general calls describe it. */
#include "problem.h"

#include "base/arith.h"

int wb_fftw_parts(const wb_fftw_problem *problem, int side) {
    const wingbeat_kind complex_here = side == IN ? WINGBEAT_C2R : WINGBEAT_R2C;
    return problem->kind == WINGBEAT_C2C || problem->kind == complex_here ? 2 : 1;
}

int wb_fftw_element_bytes(const wb_fftw_problem *problem, int side) {
    return wb_fftw_real_bytes(problem) * (problem->split[side] ? 1 : wb_fftw_parts(problem, side));
}

static bool is_real_axis(const wb_fftw_problem *problem, int i) {
    return wb_fftw_parts(problem, IN) != wb_fftw_parts(problem, OUT) &&
           i == wb_fftw_dim_count(problem) - 1;
}

int64_t wb_fftw_length(const wb_fftw_problem *problem, int side, int i) {
    const int64_t n = problem->dims[i].n;
    return is_real_axis(problem, i) && wb_fftw_parts(problem, side) == 2 ? n / 2 + 1 : n;
}

bool wb_fftw_sides_are_alike(const wb_fftw_problem *problem) {
    bool alike = wb_fftw_parts(problem, IN) == wb_fftw_parts(problem, OUT);
    for (int i = 0; i < wb_fftw_dim_count(problem); i++)
        alike &= problem->dims[i].stride[IN] == problem->dims[i].stride[OUT];
    return alike;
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
        if (n == 1 && problem->dims[i].r2r == WINGBEAT_DCT1)
            return wb_fftw_refuse("FFTW_REDFT00 needs at least 2 points");
        if (__builtin_mul_overflow(points, wb_max(n, 1), &points) || points > WINGBEAT_MAX_POINTS)
            return wb_fftw_refuse("the problem has more than WINGBEAT_MAX_POINTS points");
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
        int64_t reach;
        if (__builtin_mul_overflow(steps, stride, &reach) || reach > WINGBEAT_MAX_SPAN - span ||
            reach < span - WINGBEAT_MAX_SPAN)
            return wb_fftw_refuse("the strides cover more than WINGBEAT_MAX_SPAN elements");
        span += wb_abs(reach);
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
