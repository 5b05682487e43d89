/* A DLL that uses FFTW and cuFFT as static objects of C++ would: while it is loaded, and at exit.
 * Both times it holds the loader's lock, so no thread can begin or end. At exit, Windows has also
 * killed every other thread, wherever it was. */
#define WINGBEAT_NO_CUDA_HEADERS
#include <cufft.h>
#include <fftw3.h>
#include <stdbool.h>
#include <windows.h>

#define POINTS (1 << 18)

static fftw_complex in[POINTS] = {{1, 0}}, out[POINTS];

static void require(bool condition) {
    if (!condition)
        TerminateProcess(GetCurrentProcess(), 1);
}

static fftw_plan plan_on_threads(void) {
    fftw_init_threads();
    fftw_plan_with_nthreads(3);
    return fftw_plan_dft_1d(POINTS, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
}

static DWORD WINAPI keep_transforming(void *plan) {
    while (plan)
        fftw_execute(plan);
    return 0;
}

__attribute__((constructor)) static void load(void) {
    fftw_plan plan = plan_on_threads();
    fftw_execute(plan);
    require(out[POINTS - 1][0] == 1);
    fftw_destroy_plan(plan);
    fftw_cleanup_threads();

    cufftHandle handle;
    require(cufftPlan1d(&handle, 10007, CUFFT_C2C, 1) == CUFFT_SUCCESS &&
            cufftDestroy(handle) == CUFFT_SUCCESS);
    require(CreateThread(NULL, 0, keep_transforming, plan_on_threads(), 0, NULL));
}

__attribute__((destructor)) static void unload(void) { fftw_cleanup_threads(); }
