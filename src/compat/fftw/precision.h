/* The files that define FFTW's entry points are compiled once for each precision, since each
 * precision has symbols of its own. They only gather arguments. */
#ifndef WB_COMPAT_FFTW_PRECISION_H
#define WB_COMPAT_FFTW_PRECISION_H

#include "fftw3.h"
#include "wingbeat.h"

#if WB_FFTW_BITS == 64
#define FFTW(name) fftw_##name
#define FORTRAN_NAME(name, tail) dfftw_##name##tail
#define FORTRAN_PREFIX "dfftw_"
#define PREFIX "fftw"
#define SYSTEM_WISDOM "/etc/fftw/wisdom"
#define PRECISION WINGBEAT_F64
typedef double real;
#else
#define FFTW(name) fftwf_##name
#define FORTRAN_NAME(name, tail) sfftw_##name##tail
#define FORTRAN_PREFIX "sfftw_"
#define PREFIX "fftwf"
#define SYSTEM_WISDOM "/etc/fftw/wisdomf"
#define PRECISION WINGBEAT_F32
typedef float real;
#endif

/* Compilers append one underscore to a subroutine's name, or two. */
#define SUBROUTINE(name, ...)                                                                      \
    WINGBEAT_API void FORTRAN_NAME(name, _)(__VA_ARGS__);                                          \
    WINGBEAT_API void FORTRAN_NAME(name, __)(__VA_ARGS__)                                          \
        __attribute__((alias(FORTRAN_PREFIX #name "_")));                                          \
    void FORTRAN_NAME(name, _)(__VA_ARGS__)

typedef FFTW(complex) pair;
typedef FFTW(plan) handle;

#endif
