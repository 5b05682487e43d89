/* libfftw3_threads and libfftw3_omp. The calls on threads are in libfftw3, where the dynamic linker
 * finds them because these libraries depend on it. The first of them is here too, so that a linker
 * which drops unused libraries keeps this one. */
#include "precision.h"

__attribute__((used)) static int (*const dependency)(void) = FFTW(planner_nthreads);

int FFTW(init_threads)(void) { return 1; }

SUBROUTINE(init_threads, int *success) { *success = 1; }

#ifdef _OPENMP
/* On OpenMP's own threads, all of its limits hold: their number, their nesting and their places. */
static void openmp_loop(void *(*work)(char *), char *jobs, size_t job_bytes, int job_count,
                        void *data) {
    (void)data;
#pragma omp parallel for
    for (int i = 0; i < job_count; i++)
        work(jobs + (size_t)i * job_bytes);
}

__attribute__((constructor)) static void load(void) {
    FFTW(threads_set_callback)(openmp_loop, NULL);
}
#endif
