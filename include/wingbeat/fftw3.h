/* FFTW 3.3's interface, in double and single precision, as Wingbeat offers it.
 *
 * Programs built with this header or with FFTW's run on either library. FFTW's manual describes
 * the calls, and Wingbeat's docs/fftw.md says where they differ.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef FFTW3_H
#define FFTW3_H

#include <stddef.h>
#include <stdio.h>

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD 1
#define FFTW_NO_TIMELIMIT (-1.0)

/* What a transform may do to its input. */
#define FFTW_DESTROY_INPUT 0x1U
#define FFTW_PRESERVE_INPUT 0x10U

/* These steer FFTW's search for a plan. Wingbeat makes none, so they change nothing. */
#define FFTW_MEASURE 0x0U
#define FFTW_UNALIGNED 0x2U
#define FFTW_CONSERVE_MEMORY 0x4U
#define FFTW_EXHAUSTIVE 0x8U
#define FFTW_PATIENT 0x20U
#define FFTW_ESTIMATE 0x40U
#define FFTW_NO_BUFFERING 0x800U
#define FFTW_NO_SIMD 0x20000U
#define FFTW_WISDOM_ONLY 0x200000U

typedef enum fftw_r2r_kind {
    FFTW_R2HC,
    FFTW_HC2R,
    FFTW_DHT,
    FFTW_REDFT00,
    FFTW_REDFT01,
    FFTW_REDFT10,
    FFTW_REDFT11,
    FFTW_RODFT00,
    FFTW_RODFT01,
    FFTW_RODFT10,
    FFTW_RODFT11
} fftw_r2r_kind,
    fftwf_r2r_kind;

typedef struct fftw_plan_s *fftw_plan;
typedef struct fftwf_plan_s *fftwf_plan;

typedef void (*fftw_write_char_func)(char c, void *data);
typedef int (*fftw_read_char_func)(void *data);
typedef fftw_write_char_func fftwf_write_char_func;
typedef fftw_read_char_func fftwf_read_char_func;

#include "wingbeat_fftw.h"

#endif
