/* cuFFTW's interface, as Wingbeat offers it: the complex and real transforms of FFTW's, on host
 * or device memory. Link with -lcufftw.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WINGBEAT_CUFFTW_H
#define WINGBEAT_CUFFTW_H

#include "cufft.h"

#include <stddef.h>
#include <stdio.h>

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD 1
#define FFTW_INVERSE 1

/* These values are NVIDIA's, not FFTW's. None changes a plan. */
#define FFTW_ESTIMATE 1
#define FFTW_MEASURE 2
#define FFTW_PATIENT 3
#define FFTW_EXHAUSTIVE 4
#define FFTW_WISDOM_ONLY 5
#define FFTW_DESTROY_INPUT 8
#define FFTW_PRESERVE_INPUT 12
#define FFTW_UNALIGNED 16

typedef void *fftw_plan;
typedef void *fftwf_plan;
#define WB_FFTW_TAG(name) fftw_##name

#include "wingbeat_fftw.h"

#endif
