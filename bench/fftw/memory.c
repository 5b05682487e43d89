/* The memory that live plans take beyond their arrays, as a Markdown table: how far a process's
 * peak of resident memory rises when it loads the library, plans with FFTW_ESTIMATE, and executes
 * each plan once. All data is complex, in double precision. */
#include "libraries.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct job {
    const char *name;
    int plans, rows, columns; /* with more than one row, a transpose */
    bool in_place;
} job;

static const job jobs[] = {
    {"2^24 points in place", 1, 1, 1 << 24, true},
    {"2^23 points in place", 1, 1, 1 << 23, true},
    {"10^7 points in place", 1, 1, 10000000, true},
    {"A 4096x4096 transpose in place", 1, 4096, 4096, true},
    {"An 8192x2048 transpose in place", 1, 8192, 2048, true},
    {"A 5000x3001 transpose in place", 1, 5000, 3001, true},
    {"2,000 plans of 4,096 points", 2000, 1, 4096, false},
    {"20 plans of 2^20 points in place", 20, 1, 1 << 20, true},
};

static double peak_mib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static fftw_complex *touched_array(const job *j) {
    const size_t bytes = sizeof(fftw_complex) * (size_t)j->rows * (size_t)j->columns;
    fftw_complex *array = aligned_alloc(64, (bytes + 63) / 64 * 64);
    if (!array)
        err(1, "an array");
    explicit_bzero(array, bytes);
    return array;
}

static void measure(const job *j, int which) {
    fftw_complex *in = touched_array(j), *out = j->in_place ? in : touched_array(j);
    const double before = peak_mib();
    void *library = open_library(which);
    const fftw_iodim matrix[] = {{j->rows, j->columns, 1}, {j->columns, 1, j->rows}};
    for (int i = 0; i < j->plans; i++) {
        fftw_plan plan =
            j->rows > 1
                ? CALL(library, plan_guru_dft)(0, NULL, 2, matrix, in, out, -1, FFTW_ESTIMATE)
                : CALL(library, plan_dft_1d)(j->columns, in, out, -1, FFTW_ESTIMATE);
        CALL(library, execute)(plan);
    }
    printf(" %.0f |", peak_mib() - before);
    exit(0);
}

int main(void) {
    puts("| Beyond the arrays, MiB | FFTW | Wingbeat |\n|---|---|---|");
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        printf("| %s |", j->name);
        for (int which = 0; which < LIBRARIES; which++) {
            fflush(stdout);
            int status;
            if (fork() == 0)
                measure(j, which);
            if (wait(&status) < 0 || status != 0)
                errx(1, "%s failed", j->name);
        }
        puts("");
    }
    return 0;
}
