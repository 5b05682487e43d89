/* Stands in for NVIDIA's cuFFT and for FFTW, and owns up to it. */
int cufftGetVersion(int *version);
void *fftw_malloc(unsigned long bytes);

int cufftGetVersion(int *version) {
    *version = -1;
    return 0;
}

void *fftw_malloc(unsigned long bytes) {
    (void)bytes;
    return 0;
}
