/* Both libraries in one process. */
#ifndef BENCH_FFTW_LIBRARIES_H
#define BENCH_FFTW_LIBRARIES_H

#include <dlfcn.h>
#include <err.h>
#include <fftw3.h>

enum { FFTW, WINGBEAT, LIBRARIES };

static inline void *open_library(int which) {
    void *library = dlopen(which == FFTW ? FFTW_PATH : WINGBEAT_PATH, RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());
    return library;
}

#define CALL(library, name) ((__typeof__(fftw_##name) *)dlsym(library, "fftw_" #name))

#endif
