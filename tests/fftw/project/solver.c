#include <fftw3.h>

int main(void) {
    double x[] = {1, 2};
    fftw_init_threads();
    fftw_plan plan = fftw_plan_r2r_1d(2, x, x, FFTW_R2HC, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_print_plan(plan);
    fftw_destroy_plan(plan);
    fftwf_cleanup();
    return x[0] != 3 || x[1] != -1;
}
