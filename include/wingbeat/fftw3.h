/* FFTW 3.3's interface, as Wingbeat offers it.
 *
 * Programs built with this header or with FFTW's run on either library. FFTW's manual describes
 * the calls, and Wingbeat's docs/fftw.md says where they differ. The fftwl_ and fftwq_ calls are
 * only declared here: a program that makes them links FFTW's own libfftw3l or libfftw3q.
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
#define FFTW_ESTIMATE_PATIENT 0x80U
#define FFTW_BELIEVE_PCOST 0x100U
#define FFTW_NO_DFT_R2HC 0x200U
#define FFTW_NO_NONTHREADED 0x400U
#define FFTW_NO_BUFFERING 0x800U
#define FFTW_NO_INDIRECT_OP 0x1000U
#define FFTW_ALLOW_LARGE_GENERIC 0x2000U
#define FFTW_NO_RANK_SPLITS 0x4000U
#define FFTW_NO_VRANK_SPLITS 0x8000U
#define FFTW_NO_VRECURSE 0x10000U
#define FFTW_NO_SIMD 0x20000U
#define FFTW_NO_SLOW 0x40000U
#define FFTW_NO_FIXED_RADIX_LARGE_N 0x80000U
#define FFTW_ALLOW_PRUNING 0x100000U
#define FFTW_WISDOM_ONLY 0x200000U

/* Programs that serve several precisions build their names with these. */
#define FFTW_CONCAT(head, tail) head##tail
#define FFTW_MANGLE_DOUBLE(tail) fftw_##tail
#define FFTW_MANGLE_FLOAT(tail) fftwf_##tail
#define FFTW_MANGLE_LONG_DOUBLE(tail) fftwl_##tail
#define FFTW_MANGLE_QUAD(tail) fftwq_##tail
#define FFTW_EXTERN extern
#define FFTW_CDECL

/* The tags are FFTW's, because C++ makes them part of the names of a program's functions. */
enum fftw_r2r_kind_do_not_use_me {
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
};
#define WB_FFTW_TAG(name) fftw_##name##_do_not_use_me

#include "wingbeat_fftw.h"

#endif
