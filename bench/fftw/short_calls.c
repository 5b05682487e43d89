/* The time of short transforms in double precision, out of place, as a Markdown table: of executing
 * a plan that FFTW has measured, and of planning with FFTW_ESTIMATE, executing once and destroying.
 * The libraries take turns, and a time is the least of many runs of a millisecond. */
#include "libraries.h"

#include <math.h>
#include <stdbool.h>
#include <time.h>

enum { LONGEST = 4096, TURNS = 25 };

typedef struct calls {
    __typeof__(fftw_plan_dft_1d) *plan_dft;
    __typeof__(fftw_plan_dft_r2c_1d) *plan_r2c;
    __typeof__(fftw_execute) *execute;
    __typeof__(fftw_destroy_plan) *destroy;
    __typeof__(fftw_forget_wisdom) *forget;
} calls;

static _Alignas(64) fftw_complex in[LONGEST + 64], out[LONGEST];

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static fftw_plan make(const calls *c, bool real, int n, unsigned flags) {
    return real ? c->plan_r2c(n, *in, out, flags) : c->plan_dft(n, in, out, FFTW_FORWARD, flags);
}

/* Nanoseconds for one execution of `kept`, or without it for the whole life of a plan. */
static double run(const calls *c, bool real, int n, fftw_plan kept) {
    const double start = now();
    for (int count = 1;; count++) {
        const int repeats = kept ? 200 : 1;
        if (kept) {
            for (int i = 0; i < repeats; i++)
                c->execute(kept);
        } else {
            fftw_plan plan = make(c, real, n, FFTW_ESTIMATE);
            c->execute(plan);
            c->destroy(plan);
        }
        const double elapsed = now() - start;
        if (elapsed > 1e6)
            return elapsed / count / repeats;
    }
}

static void compare(const calls *both, bool real, int n, bool keep) {
    fftw_plan kept[LIBRARIES];
    double least[LIBRARIES] = {INFINITY, INFINITY};
    for (int which = 0; which < LIBRARIES; which++) {
        both[which].forget();
        kept[which] = keep ? make(&both[which], real, n, FFTW_MEASURE) : NULL;
    }
    for (int turn = 0; turn < TURNS; turn++)
        for (int which = 0; which < LIBRARIES; which++)
            least[which] = fmin(least[which], run(&both[which], real, n, kept[which]));
    for (int which = 0; which < LIBRARIES; which++)
        both[which].destroy(kept[which]);
    printf(" %.0f | %.0f | %.2f |", least[FFTW], least[WINGBEAT], least[WINGBEAT] / least[FFTW]);
}

int main(void) {
    calls both[LIBRARIES];
    for (int which = 0; which < LIBRARIES; which++) {
        void *library = open_library(which);
        both[which] = (calls){CALL(library, plan_dft_1d), CALL(library, plan_dft_r2c_1d),
                              CALL(library, execute), CALL(library, destroy_plan),
                              CALL(library, forget_wisdom)};
    }
    puts("| ns | Execute: FFTW | Wingbeat | Ratio | Plan, execute, destroy: FFTW | Wingbeat | "
         "Ratio |\n"
         "|---|---|---|---|---|---|---|");
    static const int lengths[] = {2, 4, 8, 12, 16, 32, 64, 100, 256, 1000, LONGEST};
    for (int real = 0; real < 2; real++)
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            printf("| %s %d |", real ? "r2c" : "c2c", lengths[i]);
            compare(both, real, lengths[i], true);
            compare(both, real, lengths[i], false);
            puts("");
        }
    return 0;
}
