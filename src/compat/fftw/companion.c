/* libfftw3_threads and libfftw3_omp exist so that programs that name them load. The calls on
 * threads are in libfftw3, where the dynamic linker finds them, because these libraries depend on
 * it. */
#include "precision.h"

__attribute__((used)) static int (*const dependency)(void) = FFTW(init_threads);
