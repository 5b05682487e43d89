/* The types and calls of fftw3.h and cufftw.h. Include one of those, not this.
 *
 * The first part includes the second once for each precision.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef WB_FFTW_NAME

/* After <complex.h>, complex numbers have C's own type. FFTW, unlike cuFFTW, also wants its I. */
#if defined(_Complex_I) && defined(complex) && !defined(FFTW_NO_Complex) &&                        \
    (defined(I) || !defined(FFTW3_H))
typedef double _Complex fftw_complex;
typedef float _Complex fftwf_complex;
#else
typedef double fftw_complex[2];
typedef float fftwf_complex[2];
#endif

/* A length, with its input stride and its output stride. */
typedef struct fftw_iodim {
    int n, is, os;
} fftw_iodim, fftwf_iodim;

typedef struct fftw_iodim64 {
    ptrdiff_t n, is, os;
} fftw_iodim64, fftwf_iodim64;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define WB_FFTW_PLAN WB_FFTW_NAME(plan)
#define WB_FFTW_COMPLEX WB_FFTW_NAME(complex)

#define WB_FFTW_NAME(name) fftw_##name
#define WB_FFTW_REAL double
#include "wingbeat_fftw.h"
#undef WB_FFTW_NAME
#undef WB_FFTW_REAL

#define WB_FFTW_NAME(name) fftwf_##name
#define WB_FFTW_REAL float
#include "wingbeat_fftw.h"
#undef WB_FFTW_NAME
#undef WB_FFTW_REAL

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#else

/* Complex to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_1d)(int n, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out, int sign,
                                       unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_2d)(int n0, int n1, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out,
                                       int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_3d)(int n0, int n1, int n2, WB_FFTW_COMPLEX *in,
                                       WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft)(int rank, const int *n, WB_FFTW_COMPLEX *in,
                                    WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft)(int rank, const int *n, int batch, WB_FFTW_COMPLEX *in,
                                         const int *inembed, int istride, int idist,
                                         WB_FFTW_COMPLEX *out, const int *onembed, int ostride,
                                         int odist, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft)(int rank, const fftw_iodim *dims, int batch_rank,
                                         const fftw_iodim *batch_dims, WB_FFTW_COMPLEX *in,
                                         WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                           const fftw_iodim64 *batch_dims, WB_FFTW_COMPLEX *in,
                                           WB_FFTW_COMPLEX *out, int sign, unsigned flags);
void WB_FFTW_NAME(execute_dft)(WB_FFTW_PLAN plan, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out);

/* Real to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_1d)(int n, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_2d)(int n0, int n1, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_3d)(int n0, int n1, int n2, WB_FFTW_REAL *in,
                                           WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c)(int rank, const int *n, WB_FFTW_REAL *in,
                                        WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft_r2c)(int rank, const int *n, int batch, WB_FFTW_REAL *in,
                                             const int *inembed, int istride, int idist,
                                             WB_FFTW_COMPLEX *out, const int *onembed, int ostride,
                                             int odist, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft_r2c)(int rank, const fftw_iodim *dims, int batch_rank,
                                             const fftw_iodim *batch_dims, WB_FFTW_REAL *in,
                                             WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft_r2c)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                               const fftw_iodim64 *batch_dims, WB_FFTW_REAL *in,
                                               WB_FFTW_COMPLEX *out, unsigned flags);
void WB_FFTW_NAME(execute_dft_r2c)(WB_FFTW_PLAN plan, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out);

/* Complex to real. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_1d)(int n, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_2d)(int n0, int n1, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_3d)(int n0, int n1, int n2, WB_FFTW_COMPLEX *in,
                                           WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r)(int rank, const int *n, WB_FFTW_COMPLEX *in,
                                        WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft_c2r)(int rank, const int *n, int batch, WB_FFTW_COMPLEX *in,
                                             const int *inembed, int istride, int idist,
                                             WB_FFTW_REAL *out, const int *onembed, int ostride,
                                             int odist, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft_c2r)(int rank, const fftw_iodim *dims, int batch_rank,
                                             const fftw_iodim *batch_dims, WB_FFTW_COMPLEX *in,
                                             WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft_c2r)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                               const fftw_iodim64 *batch_dims, WB_FFTW_COMPLEX *in,
                                               WB_FFTW_REAL *out, unsigned flags);
void WB_FFTW_NAME(execute_dft_c2r)(WB_FFTW_PLAN plan, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out);

/* Any plan. */
void WB_FFTW_NAME(execute)(WB_FFTW_PLAN plan);
void WB_FFTW_NAME(destroy_plan)(WB_FFTW_PLAN plan);
void WB_FFTW_NAME(print_plan)(WB_FFTW_PLAN plan);
double WB_FFTW_NAME(cost)(WB_FFTW_PLAN plan);
void WB_FFTW_NAME(flops)(WB_FFTW_PLAN plan, double *adds, double *multiplies, double *fused);

void *WB_FFTW_NAME(malloc)(size_t bytes);
void WB_FFTW_NAME(free)(void *pointer);
void WB_FFTW_NAME(cleanup)(void);
void WB_FFTW_NAME(set_timelimit)(double seconds);
void WB_FFTW_NAME(export_wisdom_to_file)(FILE *file);
int WB_FFTW_NAME(import_wisdom_from_file)(FILE *file);

#ifndef WINGBEAT_CUFFTW_H

/* Real to real. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_1d)(int n, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_2d)(int n0, int n1, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind0, fftw_r2r_kind kind1, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_3d)(int n0, int n1, int n2, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind0, fftw_r2r_kind kind1,
                                       fftw_r2r_kind kind2, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r)(int rank, const int *n, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                    const fftw_r2r_kind *kinds, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_r2r)(int rank, const int *n, int batch, WB_FFTW_REAL *in,
                                         const int *inembed, int istride, int idist,
                                         WB_FFTW_REAL *out, const int *onembed, int ostride,
                                         int odist, const fftw_r2r_kind *kinds, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_r2r)(int rank, const fftw_iodim *dims, int batch_rank,
                                         const fftw_iodim *batch_dims, WB_FFTW_REAL *in,
                                         WB_FFTW_REAL *out, const fftw_r2r_kind *kinds,
                                         unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_r2r)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                           const fftw_iodim64 *batch_dims, WB_FFTW_REAL *in,
                                           WB_FFTW_REAL *out, const fftw_r2r_kind *kinds,
                                           unsigned flags);
void WB_FFTW_NAME(execute_r2r)(WB_FFTW_PLAN plan, WB_FFTW_REAL *in, WB_FFTW_REAL *out);

/* Real and imaginary parts in separate arrays. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft)(int rank, const fftw_iodim *dims, int batch_rank,
                                               const fftw_iodim *batch_dims, WB_FFTW_REAL *ri,
                                               WB_FFTW_REAL *ii, WB_FFTW_REAL *ro, WB_FFTW_REAL *io,
                                               unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft)(int rank, const fftw_iodim64 *dims, int batch_rank,
                                                 const fftw_iodim64 *batch_dims, WB_FFTW_REAL *ri,
                                                 WB_FFTW_REAL *ii, WB_FFTW_REAL *ro,
                                                 WB_FFTW_REAL *io, unsigned flags);
void WB_FFTW_NAME(execute_split_dft)(WB_FFTW_PLAN plan, WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                     WB_FFTW_REAL *ro, WB_FFTW_REAL *io);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft_r2c)(int rank, const fftw_iodim *dims, int batch_rank,
                                                   const fftw_iodim *batch_dims, WB_FFTW_REAL *in,
                                                   WB_FFTW_REAL *ro, WB_FFTW_REAL *io,
                                                   unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft_r2c)(int rank, const fftw_iodim64 *dims,
                                                     int batch_rank, const fftw_iodim64 *batch_dims,
                                                     WB_FFTW_REAL *in, WB_FFTW_REAL *ro,
                                                     WB_FFTW_REAL *io, unsigned flags);
void WB_FFTW_NAME(execute_split_dft_r2c)(WB_FFTW_PLAN plan, WB_FFTW_REAL *in, WB_FFTW_REAL *ro,
                                         WB_FFTW_REAL *io);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft_c2r)(int rank, const fftw_iodim *dims, int batch_rank,
                                                   const fftw_iodim *batch_dims, WB_FFTW_REAL *ri,
                                                   WB_FFTW_REAL *ii, WB_FFTW_REAL *out,
                                                   unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft_c2r)(int rank, const fftw_iodim64 *dims,
                                                     int batch_rank, const fftw_iodim64 *batch_dims,
                                                     WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                                     WB_FFTW_REAL *out, unsigned flags);
void WB_FFTW_NAME(execute_split_dft_c2r)(WB_FFTW_PLAN plan, WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                         WB_FFTW_REAL *out);

void WB_FFTW_NAME(fprint_plan)(WB_FFTW_PLAN plan, FILE *file);
char *WB_FFTW_NAME(sprint_plan)(WB_FFTW_PLAN plan);
double WB_FFTW_NAME(estimate_cost)(WB_FFTW_PLAN plan);
WB_FFTW_REAL *WB_FFTW_NAME(alloc_real)(size_t count);
WB_FFTW_COMPLEX *WB_FFTW_NAME(alloc_complex)(size_t count);
int WB_FFTW_NAME(alignment_of)(WB_FFTW_REAL *pointer);

/* Wisdom. */
void WB_FFTW_NAME(export_wisdom)(fftw_write_char_func write_char, void *data);
int WB_FFTW_NAME(export_wisdom_to_filename)(const char *path);
char *WB_FFTW_NAME(export_wisdom_to_string)(void);
int WB_FFTW_NAME(import_wisdom)(fftw_read_char_func read_char, void *data);
int WB_FFTW_NAME(import_wisdom_from_filename)(const char *path);
int WB_FFTW_NAME(import_wisdom_from_string)(const char *text);
int WB_FFTW_NAME(import_system_wisdom)(void);
void WB_FFTW_NAME(forget_wisdom)(void);

/* Threads. */
int WB_FFTW_NAME(init_threads)(void);
void WB_FFTW_NAME(cleanup_threads)(void);
void WB_FFTW_NAME(plan_with_nthreads)(int threads);
int WB_FFTW_NAME(planner_nthreads)(void);
void WB_FFTW_NAME(make_planner_thread_safe)(void);
void WB_FFTW_NAME(threads_set_callback)(void (*loop)(void *(*work)(char *), char *jobs,
                                                     size_t job_bytes, int job_count, void *data),
                                        void *data);

extern const char WB_FFTW_NAME(version)[], WB_FFTW_NAME(cc)[], WB_FFTW_NAME(codelet_optim)[];

#endif
#endif
