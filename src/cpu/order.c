/* A pass transforms only the lines that hold data and that will be kept, so its work is w V, where
 * V is the volume of the windows before it and w = n log n / (its axis's count). It multiplies V by
 * r, the ratio of its axis's two counts. Swapping two neighbours shows that the least work comes
 * from rising (r - 1) / w, as with Smith's rule in scheduling: crop early, and pad late.
 *
 * Without windows any order has the same work, and it is best to meet the fresh array along its
 * rows. So that order stays unless another saves a tenth. */
#include "cpu/order.h"

#include <math.h>

#define WORTHWHILE 0.9

int64_t wb_spectrum_length(const wb_problem *problem, int axis) {
    const int64_t n = problem->axes[axis].n;
    return wb_has_real_axis(problem->kind) && axis == problem->rank - 1 ? n / 2 + 1 : n;
}

wb_window wb_window_before(const wb_problem *problem, const wb_order *order, int axis, int pass) {
    const wb_axis *a = &problem->axes[axis];
    int before = 0, in_all = 0;
    for (int i = 0; i < order->passes; i++) {
        in_all += order->axes[i] == axis;
        before += order->axes[i] == axis && i < pass;
    }
    if (before == 0)
        return (wb_window){a->in_first, a->in_count};
    return before == in_all ? (wb_window){a->out_first, a->out_count}
                            : (wb_window){0, wb_spectrum_length(problem, axis)};
}

static double line_work(const wb_problem *problem, int axis) {
    const double n = (double)wb_spectrum_length(problem, axis);
    return n * (2 + log2(n));
}

static double work_of(const wb_problem *problem, const wb_order *order) {
    double work = 0;
    for (int pass = 0; pass < order->passes; pass++) {
        double lines = wb_is_filter(problem->kind) && pass == problem->rank - 1 ? 2 : 1;
        for (int i = 0; i < problem->rank; i++)
            if (i != order->axes[pass])
                lines *= (double)wb_window_before(problem, order, i, pass).count;
        work += lines * line_work(problem, order->axes[pass]);
    }
    return work;
}

static double key_of(const wb_problem *problem, const wb_order *order, int pass) {
    const int axis = order->axes[pass];
    return (double)(wb_window_before(problem, order, axis, pass + 1).count -
                    wb_window_before(problem, order, axis, pass).count) /
           line_work(problem, axis);
}

static void sort_passes(const wb_problem *problem, wb_order *order, int begin, int end) {
    for (int i = begin + 1; i < end; i++)
        for (int j = i; j > begin && key_of(problem, order, j) < key_of(problem, order, j - 1);
             j--) {
            const int8_t axis = order->axes[j];
            order->axes[j] = order->axes[j - 1];
            order->axes[j - 1] = axis;
        }
}

/* From the last axis to the first, but for the one that a filter turns on, and back. */
static wb_order natural_order(const wb_problem *problem, int turning) {
    const int rank = problem->rank;
    wb_order order = {.passes = wb_is_filter(problem->kind) ? 2 * rank - 1 : rank};
    for (int pass = 0, axis = rank - 1; pass < rank; pass++, axis--) {
        axis -= axis == turning;
        order.axes[pass] = (int8_t)(problem->kind == WINGBEAT_C2R ? pass
                                    : pass < rank - 1             ? axis
                                                                  : turning);
    }
    for (int pass = rank; pass < order.passes; pass++)
        order.axes[pass] = order.axes[order.passes - 1 - pass];
    return order;
}

wb_order wb_order_axes(const wb_problem *problem) {
    wb_order best = natural_order(problem, 0);
    bool windowed = false;
    for (int i = 0; i < problem->rank; i++)
        windowed |= wb_is_windowed(problem, i);
    if (!windowed || problem->rank == 1)
        return best;
    /* A real axis keeps its place at the real side. */
    const int real = wb_has_real_axis(problem->kind), rank = problem->rank;
    const bool filter = wb_is_filter(problem->kind);
    double least = WORTHWHILE * work_of(problem, &best);
    for (int turning = 0; turning < (filter ? rank - real : 1); turning++) {
        wb_order order = natural_order(problem, turning);
        if (problem->kind == WINGBEAT_C2R)
            sort_passes(problem, &order, 0, rank - 1);
        else
            sort_passes(problem, &order, real, rank - filter);
        sort_passes(problem, &order, rank, order.passes - real);
        const double work = work_of(problem, &order);
        if (work < least) {
            least = work;
            best = order;
        }
    }
    return best;
}
