#include <fftw3.h>

int main(void) {
    fftw_complex x[] = {{1, 0}, {2, 0}};
    fftw_execute(fftw_plan_dft_1d(2, x, x, FFTW_FORWARD, FFTW_ESTIMATE));
    return x[0][0] != 3 || x[1][0] != -1 || fftw_version[0] != 'f';
}
