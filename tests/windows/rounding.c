/* Our threads must round and flush as their caller does, or the bits would depend on which of them
 * took a line. */
#include <fftw3.h>
#include <pmmintrin.h>
#include <stdio.h>
#include <string.h>

enum { POINTS = 256, LINES = 1024, ROUNDS = 20 };

static fftw_complex in[POINTS * LINES], alone[POINTS * LINES], shared[POINTS * LINES];

static fftw_plan plan_lines(int threads, fftw_complex *out) {
    fftw_plan_with_nthreads(threads);
    return fftw_plan_many_dft(1, (int[]){POINTS}, LINES, in, NULL, 1, POINTS, out, NULL, 1, POINTS,
                              FFTW_FORWARD, FFTW_ESTIMATE);
}

int main(void) {
    fftw_init_threads();
    fftw_plan on_one = plan_lines(1, alone), on_three = plan_lines(3, shared);
    for (int i = 0; i < POINTS * LINES; i++)
        in[i][0] = (i % 97) * (i / POINTS % 2 ? 0.37 : 1e-312);
    const unsigned usual = _mm_getcsr();
    const unsigned modes[] = {_MM_ROUND_UP, _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON, 0};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        _mm_setcsr(usual | modes[i]);
        fftw_execute(on_one);
        for (int round = 0; round < ROUNDS; round++) {
            fftw_execute(on_three);
            if (memcmp((char *)alone, (char *)shared, sizeof alone) != 0) {
                printf("threads give other bits in mode %#x\n", modes[i]);
                return 1;
            }
        }
    }
    return 0;
}
