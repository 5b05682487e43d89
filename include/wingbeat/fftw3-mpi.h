/* FFTW 3.3's interface for MPI, as Wingbeat offers it. Link with -lfftw3_mpi -lfftw3.
 *
 * The first part includes the second once for each precision. As in fftw3.h, the fftwl_ calls are
 * only declared.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef FFTW3_MPI_H
#define FFTW3_MPI_H

#include "fftw3.h"

#include <mpi.h>

#define FFTW_MPI_DEFAULT_BLOCK 0

/* That side of a transform of rank 1 is in an order which only the opposite transform knows. */
#define FFTW_MPI_SCRAMBLED_IN 0x8000000U
#define FFTW_MPI_SCRAMBLED_OUT 0x10000000U
/* That side has its first two axes exchanged. */
#define FFTW_MPI_TRANSPOSED_IN 0x20000000U
#define FFTW_MPI_TRANSPOSED_OUT 0x40000000U

#define FFTW_MPI_MANGLE_DOUBLE(tail) fftw_mpi_##tail
#define FFTW_MPI_MANGLE_FLOAT(tail) fftwf_mpi_##tail
#define FFTW_MPI_MANGLE_LONG_DOUBLE(tail) fftwl_mpi_##tail

/* A length, with the lengths of its input blocks and its output blocks. */
struct fftw_mpi_ddim_do_not_use_me {
    ptrdiff_t n, ib, ob;
};

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define WB_FFTW_NAME(name) fftw_##name
#define WB_FFTW_REAL double
#include "fftw3-mpi.h"

#define WB_FFTW_NAME(name) fftwf_##name
#define WB_FFTW_REAL float
#include "fftw3-mpi.h"

#define WB_FFTW_NAME(name) fftwl_##name
#define WB_FFTW_REAL long double
#include "fftw3-mpi.h"

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#elif defined(WB_FFTW_NAME)

typedef struct fftw_mpi_ddim_do_not_use_me WB_FFTW_NAME(mpi_ddim);

/* The parameters have the names in FFTW's manual, since Fortran programs may use them as keywords.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void WB_FFTW_NAME(mpi_init)(void);
void WB_FFTW_NAME(mpi_cleanup)(void);
void WB_FFTW_NAME(mpi_gather_wisdom)(MPI_Comm comm);
void WB_FFTW_NAME(mpi_broadcast_wisdom)(MPI_Comm comm);

/* This process's part of an array. Each returns how many elements to allocate. */
ptrdiff_t WB_FFTW_NAME(mpi_local_size)(int rnk, const ptrdiff_t *n, MPI_Comm comm,
                                       ptrdiff_t *local_n0, ptrdiff_t *local_0_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_transposed)(int rnk, const ptrdiff_t *n, MPI_Comm comm,
                                                  ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                                  ptrdiff_t *local_n1, ptrdiff_t *local_1_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm,
                                          ptrdiff_t *local_n0, ptrdiff_t *local_0_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, MPI_Comm comm,
                                                     ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                                     ptrdiff_t *local_n1, ptrdiff_t *local_1_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, MPI_Comm comm,
                                          ptrdiff_t *local_n0, ptrdiff_t *local_0_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                                     MPI_Comm comm, ptrdiff_t *local_n0,
                                                     ptrdiff_t *local_0_start, ptrdiff_t *local_n1,
                                                     ptrdiff_t *local_1_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_many)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                            ptrdiff_t block0, MPI_Comm comm, ptrdiff_t *local_n0,
                                            ptrdiff_t *local_0_start);
ptrdiff_t
    WB_FFTW_NAME(mpi_local_size_many_transposed)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                                 ptrdiff_t block0, ptrdiff_t block1, MPI_Comm comm,
                                                 ptrdiff_t *local_n0, ptrdiff_t *local_0_start,
                                                 ptrdiff_t *local_n1, ptrdiff_t *local_1_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_1d)(ptrdiff_t n0, MPI_Comm comm, int sign, unsigned flags,
                                          ptrdiff_t *local_ni, ptrdiff_t *local_i_start,
                                          ptrdiff_t *local_no, ptrdiff_t *local_o_start);
ptrdiff_t WB_FFTW_NAME(mpi_local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, MPI_Comm comm,
                                               int sign, unsigned flags, ptrdiff_t *local_ni,
                                               ptrdiff_t *local_i_start, ptrdiff_t *local_no,
                                               ptrdiff_t *local_o_start);

/* Complex to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_1d)(ptrdiff_t n0, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out,
                                           MPI_Comm comm, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, WB_FFTW_COMPLEX *in,
                                           WB_FFTW_COMPLEX *out, MPI_Comm comm, int sign,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                           WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out, MPI_Comm comm,
                                           int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft)(int rnk, const ptrdiff_t *n, WB_FFTW_COMPLEX *in,
                                        WB_FFTW_COMPLEX *out, MPI_Comm comm, int sign,
                                        unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_many_dft)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                             ptrdiff_t block, ptrdiff_t tblock, WB_FFTW_COMPLEX *in,
                                             WB_FFTW_COMPLEX *out, MPI_Comm comm, int sign,
                                             unsigned flags);
void WB_FFTW_NAME(mpi_execute_dft)(WB_FFTW_PLAN p, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out);

/* Real to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, WB_FFTW_REAL *in,
                                               WB_FFTW_COMPLEX *out, MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                               WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                               MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_r2c)(int rnk, const ptrdiff_t *n, WB_FFTW_REAL *in,
                                            WB_FFTW_COMPLEX *out, MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_many_dft_r2c)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                                 ptrdiff_t iblock, ptrdiff_t oblock,
                                                 WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                                 MPI_Comm comm, unsigned flags);
void WB_FFTW_NAME(mpi_execute_dft_r2c)(WB_FFTW_PLAN p, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out);

/* Complex to real. */
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, WB_FFTW_COMPLEX *in,
                                               WB_FFTW_REAL *out, MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                               WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                               MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_dft_c2r)(int rnk, const ptrdiff_t *n, WB_FFTW_COMPLEX *in,
                                            WB_FFTW_REAL *out, MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_many_dft_c2r)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                                 ptrdiff_t iblock, ptrdiff_t oblock,
                                                 WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                                 MPI_Comm comm, unsigned flags);
void WB_FFTW_NAME(mpi_execute_dft_c2r)(WB_FFTW_PLAN p, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out);

/* Real to real. */
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, WB_FFTW_REAL *in,
                                           WB_FFTW_REAL *out, MPI_Comm comm, fftw_r2r_kind kind0,
                                           fftw_r2r_kind kind1, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
                                           WB_FFTW_REAL *in, WB_FFTW_REAL *out, MPI_Comm comm,
                                           fftw_r2r_kind kind0, fftw_r2r_kind kind1,
                                           fftw_r2r_kind kind2, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_r2r)(int rnk, const ptrdiff_t *n, WB_FFTW_REAL *in,
                                        WB_FFTW_REAL *out, MPI_Comm comm, const fftw_r2r_kind *kind,
                                        unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_many_r2r)(int rnk, const ptrdiff_t *n, ptrdiff_t howmany,
                                             ptrdiff_t iblock, ptrdiff_t oblock, WB_FFTW_REAL *in,
                                             WB_FFTW_REAL *out, MPI_Comm comm,
                                             const fftw_r2r_kind *kind, unsigned flags);
void WB_FFTW_NAME(mpi_execute_r2r)(WB_FFTW_PLAN p, WB_FFTW_REAL *in, WB_FFTW_REAL *out);

/* Transposes, which run as r2r plans do. */
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, WB_FFTW_REAL *in,
                                              WB_FFTW_REAL *out, MPI_Comm comm, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(mpi_plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany,
                                                   ptrdiff_t block0, ptrdiff_t block1,
                                                   WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                                   MPI_Comm comm, unsigned flags);

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#undef WB_FFTW_NAME
#undef WB_FFTW_REAL

#endif
