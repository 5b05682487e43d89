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
#define FFTW_DEFINE_COMPLEX(real, name) typedef real _Complex name /* NOLINT: a type */
#define WB_FFTW_C99_COMPLEX
#else
#define FFTW_DEFINE_COMPLEX(real, name) typedef real name[2]
#endif

/* A length, with its input stride and its output stride. */
struct WB_FFTW_TAG(iodim) {
    int n, is, os;
};

struct WB_FFTW_TAG(iodim64) {
    ptrdiff_t n, is, os;
};

#ifdef __cplusplus
extern "C" {
#endif
#ifndef _WIN32
#pragma GCC visibility push(default)
#endif

#ifdef _MSC_VER /* whose linker finds a DLL's functions unasked, but not its data */
#define WB_FFTW_DATA __declspec(dllimport) extern const
#else
#define WB_FFTW_DATA extern const
#endif

#define WB_FFTW_PLAN WB_FFTW_NAME(plan)
#define WB_FFTW_COMPLEX WB_FFTW_NAME(complex)

#ifdef FFTW3_H
typedef void (*WB_FFTW_TAG(write_char_func))(char c, void *data);
typedef int (*WB_FFTW_TAG(read_char_func))(void *data);
#endif

FFTW_DEFINE_COMPLEX(double, fftw_complex);
#define WB_FFTW_NAME(name) fftw_##name
#define WB_FFTW_REAL double
#include "wingbeat_fftw.h"

FFTW_DEFINE_COMPLEX(float, fftwf_complex);
#define WB_FFTW_NAME(name) fftwf_##name
#define WB_FFTW_REAL float
#include "wingbeat_fftw.h"

#ifdef FFTW3_H
FFTW_DEFINE_COMPLEX(long double, fftwl_complex);
#define WB_FFTW_NAME(name) fftwl_##name
#define WB_FFTW_REAL long double
#include "wingbeat_fftw.h"

#if defined(__SIZEOF_FLOAT128__) && defined(__SSE__) && !defined(__CUDACC__) && !defined(__PGI) && \
    !defined(_MSC_VER)
#ifdef WB_FFTW_C99_COMPLEX
typedef float _Complex __attribute__((mode(TC))) fftwq_complex;
#else
typedef __float128 fftwq_complex[2];
#endif
#define WB_FFTW_NAME(name) fftwq_##name
#define WB_FFTW_REAL __float128
#include "wingbeat_fftw.h"
#endif
#endif

#ifndef _WIN32
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#else

typedef struct WB_FFTW_TAG(iodim) WB_FFTW_NAME(iodim);
typedef struct WB_FFTW_TAG(iodim64) WB_FFTW_NAME(iodim64);
#ifdef FFTW3_H
typedef struct WB_FFTW_NAME(plan_s) * WB_FFTW_PLAN;
typedef enum WB_FFTW_TAG(r2r_kind) WB_FFTW_NAME(r2r_kind);
typedef WB_FFTW_TAG(write_char_func) WB_FFTW_NAME(write_char_func);
typedef WB_FFTW_TAG(read_char_func) WB_FFTW_NAME(read_char_func);
#endif

/* The parameters have the names in FFTW's manual, since Fortran programs may use them as keywords.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

/* Complex to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_1d)(int n, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out, int sign,
                                       unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_2d)(int n0, int n1, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out,
                                       int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_3d)(int n0, int n1, int n2, WB_FFTW_COMPLEX *in,
                                       WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft)(int rank, const int *n, WB_FFTW_COMPLEX *in,
                                    WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft)(int rank, const int *n, int howmany, WB_FFTW_COMPLEX *in,
                                         const int *inembed, int istride, int idist,
                                         WB_FFTW_COMPLEX *out, const int *onembed, int ostride,
                                         int odist, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft)(int rank, const fftw_iodim *dims, int howmany_rank,
                                         const fftw_iodim *howmany_dims, WB_FFTW_COMPLEX *in,
                                         WB_FFTW_COMPLEX *out, int sign, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                           const fftw_iodim64 *howmany_dims, WB_FFTW_COMPLEX *in,
                                           WB_FFTW_COMPLEX *out, int sign, unsigned flags);
void WB_FFTW_NAME(execute_dft)(WB_FFTW_PLAN p, WB_FFTW_COMPLEX *in, WB_FFTW_COMPLEX *out);

/* Real to complex. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_1d)(int n, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_2d)(int n0, int n1, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c_3d)(int n0, int n1, int n2, WB_FFTW_REAL *in,
                                           WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_r2c)(int rank, const int *n, WB_FFTW_REAL *in,
                                        WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft_r2c)(int rank, const int *n, int howmany, WB_FFTW_REAL *in,
                                             const int *inembed, int istride, int idist,
                                             WB_FFTW_COMPLEX *out, const int *onembed, int ostride,
                                             int odist, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft_r2c)(int rank, const fftw_iodim *dims, int howmany_rank,
                                             const fftw_iodim *howmany_dims, WB_FFTW_REAL *in,
                                             WB_FFTW_COMPLEX *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft_r2c)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                               const fftw_iodim64 *howmany_dims, WB_FFTW_REAL *in,
                                               WB_FFTW_COMPLEX *out, unsigned flags);
void WB_FFTW_NAME(execute_dft_r2c)(WB_FFTW_PLAN p, WB_FFTW_REAL *in, WB_FFTW_COMPLEX *out);

/* Complex to real. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_1d)(int n, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_2d)(int n0, int n1, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                           unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r_3d)(int n0, int n1, int n2, WB_FFTW_COMPLEX *in,
                                           WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_dft_c2r)(int rank, const int *n, WB_FFTW_COMPLEX *in,
                                        WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_dft_c2r)(int rank, const int *n, int howmany,
                                             WB_FFTW_COMPLEX *in, const int *inembed, int istride,
                                             int idist, WB_FFTW_REAL *out, const int *onembed,
                                             int ostride, int odist, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_dft_c2r)(int rank, const fftw_iodim *dims, int howmany_rank,
                                             const fftw_iodim *howmany_dims, WB_FFTW_COMPLEX *in,
                                             WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_dft_c2r)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                               const fftw_iodim64 *howmany_dims,
                                               WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out,
                                               unsigned flags);
void WB_FFTW_NAME(execute_dft_c2r)(WB_FFTW_PLAN p, WB_FFTW_COMPLEX *in, WB_FFTW_REAL *out);

/* Any plan. */
void WB_FFTW_NAME(execute)(WB_FFTW_PLAN p);
void WB_FFTW_NAME(destroy_plan)(WB_FFTW_PLAN p);
void WB_FFTW_NAME(print_plan)(WB_FFTW_PLAN p);
double WB_FFTW_NAME(cost)(WB_FFTW_PLAN p);
void WB_FFTW_NAME(flops)(WB_FFTW_PLAN p, double *add, double *mul, double *fmas);

void *WB_FFTW_NAME(malloc)(size_t n);
void WB_FFTW_NAME(free)(void *p);
void WB_FFTW_NAME(cleanup)(void);
void WB_FFTW_NAME(set_timelimit)(double t);
void WB_FFTW_NAME(export_wisdom_to_file)(FILE *output_file);
int WB_FFTW_NAME(import_wisdom_from_file)(FILE *input_file);

#ifdef FFTW3_H

/* Real to real. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_1d)(int n, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_2d)(int n0, int n1, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind0, fftw_r2r_kind kind1, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r_3d)(int n0, int n1, int n2, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                       fftw_r2r_kind kind0, fftw_r2r_kind kind1,
                                       fftw_r2r_kind kind2, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_r2r)(int rank, const int *n, WB_FFTW_REAL *in, WB_FFTW_REAL *out,
                                    const fftw_r2r_kind *kind, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_many_r2r)(int rank, const int *n, int howmany, WB_FFTW_REAL *in,
                                         const int *inembed, int istride, int idist,
                                         WB_FFTW_REAL *out, const int *onembed, int ostride,
                                         int odist, const fftw_r2r_kind *kind, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_r2r)(int rank, const fftw_iodim *dims, int howmany_rank,
                                         const fftw_iodim *howmany_dims, WB_FFTW_REAL *in,
                                         WB_FFTW_REAL *out, const fftw_r2r_kind *kind,
                                         unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_r2r)(int rank, const fftw_iodim64 *dims, int howmany_rank,
                                           const fftw_iodim64 *howmany_dims, WB_FFTW_REAL *in,
                                           WB_FFTW_REAL *out, const fftw_r2r_kind *kind,
                                           unsigned flags);
void WB_FFTW_NAME(execute_r2r)(WB_FFTW_PLAN p, WB_FFTW_REAL *in, WB_FFTW_REAL *out);

/* Real and imaginary parts in separate arrays. */
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft)(int rank, const fftw_iodim *dims, int howmany_rank,
                                               const fftw_iodim *howmany_dims, WB_FFTW_REAL *ri,
                                               WB_FFTW_REAL *ii, WB_FFTW_REAL *ro, WB_FFTW_REAL *io,
                                               unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft)(int rank, const fftw_iodim64 *dims,
                                                 int howmany_rank, const fftw_iodim64 *howmany_dims,
                                                 WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                                 WB_FFTW_REAL *ro, WB_FFTW_REAL *io,
                                                 unsigned flags);
void WB_FFTW_NAME(execute_split_dft)(WB_FFTW_PLAN p, WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                     WB_FFTW_REAL *ro, WB_FFTW_REAL *io);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft_r2c)(int rank, const fftw_iodim *dims,
                                                   int howmany_rank, const fftw_iodim *howmany_dims,
                                                   WB_FFTW_REAL *in, WB_FFTW_REAL *ro,
                                                   WB_FFTW_REAL *io, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft_r2c)(int rank, const fftw_iodim64 *dims,
                                                     int howmany_rank,
                                                     const fftw_iodim64 *howmany_dims,
                                                     WB_FFTW_REAL *in, WB_FFTW_REAL *ro,
                                                     WB_FFTW_REAL *io, unsigned flags);
void WB_FFTW_NAME(execute_split_dft_r2c)(WB_FFTW_PLAN p, WB_FFTW_REAL *in, WB_FFTW_REAL *ro,
                                         WB_FFTW_REAL *io);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru_split_dft_c2r)(int rank, const fftw_iodim *dims,
                                                   int howmany_rank, const fftw_iodim *howmany_dims,
                                                   WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                                   WB_FFTW_REAL *out, unsigned flags);
WB_FFTW_PLAN WB_FFTW_NAME(plan_guru64_split_dft_c2r)(int rank, const fftw_iodim64 *dims,
                                                     int howmany_rank,
                                                     const fftw_iodim64 *howmany_dims,
                                                     WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                                     WB_FFTW_REAL *out, unsigned flags);
void WB_FFTW_NAME(execute_split_dft_c2r)(WB_FFTW_PLAN p, WB_FFTW_REAL *ri, WB_FFTW_REAL *ii,
                                         WB_FFTW_REAL *out);

WB_FFTW_PLAN WB_FFTW_NAME(copy_plan)(WB_FFTW_PLAN p);
void WB_FFTW_NAME(fprint_plan)(WB_FFTW_PLAN p, FILE *output_file);
char *WB_FFTW_NAME(sprint_plan)(WB_FFTW_PLAN p);
double WB_FFTW_NAME(estimate_cost)(WB_FFTW_PLAN p);
WB_FFTW_REAL *WB_FFTW_NAME(alloc_real)(size_t n);
WB_FFTW_COMPLEX *WB_FFTW_NAME(alloc_complex)(size_t n);
int WB_FFTW_NAME(alignment_of)(WB_FFTW_REAL *p);

/* Wisdom. */
void WB_FFTW_NAME(export_wisdom)(fftw_write_char_func write_char, void *data);
int WB_FFTW_NAME(export_wisdom_to_filename)(const char *filename);
char *WB_FFTW_NAME(export_wisdom_to_string)(void);
int WB_FFTW_NAME(import_wisdom)(fftw_read_char_func read_char, void *data);
int WB_FFTW_NAME(import_wisdom_from_filename)(const char *filename);
int WB_FFTW_NAME(import_wisdom_from_string)(const char *input_string);
int WB_FFTW_NAME(import_system_wisdom)(void);
void WB_FFTW_NAME(forget_wisdom)(void);

/* Threads. */
int WB_FFTW_NAME(init_threads)(void);
void WB_FFTW_NAME(cleanup_threads)(void);
void WB_FFTW_NAME(plan_with_nthreads)(int nthreads);
int WB_FFTW_NAME(planner_nthreads)(void);
void WB_FFTW_NAME(make_planner_thread_safe)(void);
void WB_FFTW_NAME(threads_set_callback)(void (*loop)(void *(*work)(char *), char *jobs,
                                                     size_t job_bytes, int job_count, void *data),
                                        void *data);

WB_FFTW_DATA char WB_FFTW_NAME(version)[], WB_FFTW_NAME(cc)[], WB_FFTW_NAME(codelet_optim)[];

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
#undef WB_FFTW_NAME
#undef WB_FFTW_REAL
#endif
