// Eigen's FFT module names the fftwl_ calls, whether or not a program makes them.
#define EIGEN_FFTW_DEFAULT
#include <unsupported/Eigen/FFT>

int main() {
    std::vector<std::complex<double>> bins;
    Eigen::FFT<double>().fwd(bins, std::vector<double>{1, 2, 3, 4});
    return bins[1] != std::complex<double>(-2, 2);
}
