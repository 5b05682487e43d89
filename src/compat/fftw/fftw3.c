/* What is libfftw3's alone: FFTW's flags and its calls on threads. Every plan runs on the CPU. */
#include "plan.h"
#include "precision.h"

#include <stdatomic.h>
#include <stdlib.h>

/* 0 until the program asks for some number. */
static atomic_int planner_threads;

void wb_fftw_apply_options(wb_fftw_problem *problem, unsigned flags) {
    /* A program that asks for none may have threads of its own, so only its user can add any. */
    const char *offered = getenv("WINGBEAT_THREADS");
    const bool left_to_user = planner_threads == 0 && offered && *offered;
    problem->threads = left_to_user ? wb_fftw_offered_threads() : FFTW(planner_nthreads)();
    /* FFTW may spoil the input of any C2R, but in one dimension it often does not, and programs
     * have come to count on that. */
    problem->may_destroy_input =
        !(flags & FFTW_PRESERVE_INPUT) && (flags & FFTW_DESTROY_INPUT || problem->rank > 1);
}

wb_fftw_route *wb_fftw_first_route(wb_fftw_plan *plan) {
    return wb_fftw_plan_route(plan, &plan->arrays, false);
}

void wb_fftw_execute(wb_fftw_plan *plan, const wb_fftw_arrays *arrays) {
    wb_fftw_route *route = wb_fftw_plan_route(plan, arrays, false);
    if (route)
        wb_fftw_route_run(route, arrays);
}

int FFTW(init_threads)(void) { return 1; }

void FFTW(cleanup_threads)(void) {
    planner_threads = 0;
    FFTW(cleanup)();
}

void FFTW(plan_with_nthreads)(int threads) { planner_threads = threads > 1 ? threads : 1; }

int FFTW(planner_nthreads)(void) {
    const int threads = planner_threads;
    return threads > 1 ? threads : 1;
}

/* It always is. */
void FFTW(make_planner_thread_safe)(void) {}

/* Plans run on Wingbeat's own threads. */
void FFTW(threads_set_callback)(void (*loop)(void *(*work)(char *), char *jobs, size_t job_bytes,
                                             int job_count, void *data),
                                void *data) {
    (void)loop;
    (void)data;
}
