/* Stands in for NVIDIA's cuFFT, or with -DFFTW for FFTW, and owns up to it. */
#ifdef FFTW

void fftw_execute(void *plan);
void *fftw_malloc(unsigned long bytes);

void fftw_execute(void *plan) { (void)plan; }

void *fftw_malloc(unsigned long bytes) {
    (void)bytes;
    return 0;
}

#else

int cufftDestroy(int plan);
int cufftGetVersion(int *version);

int cufftDestroy(int plan) { return plan; }

int cufftGetVersion(int *version) {
    *version = -1;
    return 0;
}

#endif
