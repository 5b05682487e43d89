/* FFTW's interface for Fortran 77, as dfftw_plan_dft_1d and sfftw_execute. Every argument comes by
 * address, and an array's first index runs fastest, so the axes are reversed. Fortran 2003 programs
 * call the C interface, and need none of this. */
#include "precision.h"
#include "problem.h"

typedef const int *ints;

/* These copy nothing for a rank that the planner will refuse. */
static int copied(ints rank) { return *rank <= WB_FFTW_MAX_RANK ? *rank : 0; }

static ints reverse(ints rank, ints list, int *copy) {
    for (int i = 0; list && i < copied(rank); i++)
        copy[i] = list[*rank - 1 - i];
    return list ? copy : NULL;
}

static const fftw_iodim *zip(ints rank, ints n, ints is, ints os, fftw_iodim *dims) {
    for (int i = 0; i < copied(rank); i++)
        dims[i] = (fftw_iodim){n[i], is[i], os[i]};
    return dims;
}

#define REVERSED(list) reverse(rank, list, (int[WB_FFTW_MAX_RANK]){0})
#define KINDS ((const fftw_r2r_kind *)REVERSED(kinds))

/* ---- The basic interface --------------------------------------------------------------------- */

SUBROUTINE(plan_dft, handle *plan, ints rank, ints n, pair *in, pair *out, ints sign, ints flags) {
    *plan = FFTW(plan_dft)(*rank, REVERSED(n), in, out, *sign, *flags);
}

SUBROUTINE(plan_dft_1d, handle *plan, ints n, pair *in, pair *out, ints sign, ints flags) {
    *plan = FFTW(plan_dft_1d)(*n, in, out, *sign, *flags);
}

SUBROUTINE(plan_dft_2d, handle *plan, ints nx, ints ny, pair *in, pair *out, ints sign,
           ints flags) {
    *plan = FFTW(plan_dft_2d)(*ny, *nx, in, out, *sign, *flags);
}

SUBROUTINE(plan_dft_3d, handle *plan, ints nx, ints ny, ints nz, pair *in, pair *out, ints sign,
           ints flags) {
    *plan = FFTW(plan_dft_3d)(*nz, *ny, *nx, in, out, *sign, *flags);
}

SUBROUTINE(plan_dft_r2c, handle *plan, ints rank, ints n, real *in, pair *out, ints flags) {
    *plan = FFTW(plan_dft_r2c)(*rank, REVERSED(n), in, out, *flags);
}

SUBROUTINE(plan_dft_r2c_1d, handle *plan, ints n, real *in, pair *out, ints flags) {
    *plan = FFTW(plan_dft_r2c_1d)(*n, in, out, *flags);
}

SUBROUTINE(plan_dft_r2c_2d, handle *plan, ints nx, ints ny, real *in, pair *out, ints flags) {
    *plan = FFTW(plan_dft_r2c_2d)(*ny, *nx, in, out, *flags);
}

SUBROUTINE(plan_dft_r2c_3d, handle *plan, ints nx, ints ny, ints nz, real *in, pair *out,
           ints flags) {
    *plan = FFTW(plan_dft_r2c_3d)(*nz, *ny, *nx, in, out, *flags);
}

SUBROUTINE(plan_dft_c2r, handle *plan, ints rank, ints n, pair *in, real *out, ints flags) {
    *plan = FFTW(plan_dft_c2r)(*rank, REVERSED(n), in, out, *flags);
}

SUBROUTINE(plan_dft_c2r_1d, handle *plan, ints n, pair *in, real *out, ints flags) {
    *plan = FFTW(plan_dft_c2r_1d)(*n, in, out, *flags);
}

SUBROUTINE(plan_dft_c2r_2d, handle *plan, ints nx, ints ny, pair *in, real *out, ints flags) {
    *plan = FFTW(plan_dft_c2r_2d)(*ny, *nx, in, out, *flags);
}

SUBROUTINE(plan_dft_c2r_3d, handle *plan, ints nx, ints ny, ints nz, pair *in, real *out,
           ints flags) {
    *plan = FFTW(plan_dft_c2r_3d)(*nz, *ny, *nx, in, out, *flags);
}

SUBROUTINE(plan_r2r, handle *plan, ints rank, ints n, real *in, real *out, ints kinds, ints flags) {
    *plan = FFTW(plan_r2r)(*rank, REVERSED(n), in, out, KINDS, *flags);
}

SUBROUTINE(plan_r2r_1d, handle *plan, ints n, real *in, real *out, ints kind, ints flags) {
    *plan = FFTW(plan_r2r_1d)(*n, in, out, *kind, *flags);
}

SUBROUTINE(plan_r2r_2d, handle *plan, ints nx, ints ny, real *in, real *out, ints kind_x,
           ints kind_y, ints flags) {
    *plan = FFTW(plan_r2r_2d)(*ny, *nx, in, out, *kind_y, *kind_x, *flags);
}

SUBROUTINE(plan_r2r_3d, handle *plan, ints nx, ints ny, ints nz, real *in, real *out, ints kind_x,
           ints kind_y, ints kind_z, ints flags) {
    *plan = FFTW(plan_r2r_3d)(*nz, *ny, *nx, in, out, *kind_z, *kind_y, *kind_x, *flags);
}

/* ---- The advanced interface ------------------------------------------------------------------ */

#define MANY_PARAMETERS(in_type, out_type)                                                         \
    handle *plan, ints rank, ints n, ints batch, in_type in, ints inembed, ints istride,           \
        ints idist, out_type out, ints onembed, ints ostride, ints odist
#define MANY                                                                                       \
    *rank, REVERSED(n), *batch, in, REVERSED(inembed), *istride, *idist, out, REVERSED(onembed),   \
        *ostride, *odist

SUBROUTINE(plan_many_dft, MANY_PARAMETERS(pair *, pair *), ints sign, ints flags) {
    *plan = FFTW(plan_many_dft)(MANY, *sign, *flags);
}

SUBROUTINE(plan_many_dft_r2c, MANY_PARAMETERS(real *, pair *), ints flags) {
    *plan = FFTW(plan_many_dft_r2c)(MANY, *flags);
}

SUBROUTINE(plan_many_dft_c2r, MANY_PARAMETERS(pair *, real *), ints flags) {
    *plan = FFTW(plan_many_dft_c2r)(MANY, *flags);
}

SUBROUTINE(plan_many_r2r, MANY_PARAMETERS(real *, real *), ints kinds, ints flags) {
    *plan = FFTW(plan_many_r2r)(MANY, KINDS, *flags);
}

/* ---- The guru interface ---------------------------------------------------------------------- */

/* Here FFTW leaves the axes in their order, and yet reverses their kinds. */
#define GURU_PARAMETERS                                                                            \
    handle *plan, ints rank, ints n, ints is, ints os, ints batch_rank, ints batch_n,              \
        ints batch_is, ints batch_os
#define ZIPPED(...) zip(__VA_ARGS__, (fftw_iodim[WB_FFTW_MAX_RANK]){{0}})
#define GURU                                                                                       \
    *rank, ZIPPED(rank, n, is, os), *batch_rank, ZIPPED(batch_rank, batch_n, batch_is, batch_os)

SUBROUTINE(plan_guru_dft, GURU_PARAMETERS, pair *in, pair *out, ints sign, ints flags) {
    *plan = FFTW(plan_guru_dft)(GURU, in, out, *sign, *flags);
}

SUBROUTINE(plan_guru_dft_r2c, GURU_PARAMETERS, real *in, pair *out, ints flags) {
    *plan = FFTW(plan_guru_dft_r2c)(GURU, in, out, *flags);
}

SUBROUTINE(plan_guru_dft_c2r, GURU_PARAMETERS, pair *in, real *out, ints flags) {
    *plan = FFTW(plan_guru_dft_c2r)(GURU, in, out, *flags);
}

SUBROUTINE(plan_guru_r2r, GURU_PARAMETERS, real *in, real *out, ints kinds, ints flags) {
    *plan = FFTW(plan_guru_r2r)(GURU, in, out, KINDS, *flags);
}

SUBROUTINE(plan_guru_split_dft, GURU_PARAMETERS, real *ri, real *ii, real *ro, real *io,
           ints flags) {
    *plan = FFTW(plan_guru_split_dft)(GURU, ri, ii, ro, io, *flags);
}

SUBROUTINE(plan_guru_split_dft_r2c, GURU_PARAMETERS, real *in, real *ro, real *io, ints flags) {
    *plan = FFTW(plan_guru_split_dft_r2c)(GURU, in, ro, io, *flags);
}

SUBROUTINE(plan_guru_split_dft_c2r, GURU_PARAMETERS, real *ri, real *ii, real *out, ints flags) {
    *plan = FFTW(plan_guru_split_dft_c2r)(GURU, ri, ii, out, *flags);
}

/* ---- Using plans ----------------------------------------------------------------------------- */

SUBROUTINE(execute, handle *plan) { FFTW(execute)(*plan); }

SUBROUTINE(execute_dft, handle *plan, pair *in, pair *out) { FFTW(execute_dft)(*plan, in, out); }

SUBROUTINE(execute_dft_r2c, handle *plan, real *in, pair *out) {
    FFTW(execute_dft_r2c)(*plan, in, out);
}

SUBROUTINE(execute_dft_c2r, handle *plan, pair *in, real *out) {
    FFTW(execute_dft_c2r)(*plan, in, out);
}

SUBROUTINE(execute_r2r, handle *plan, real *in, real *out) { FFTW(execute_r2r)(*plan, in, out); }

SUBROUTINE(execute_split_dft, handle *plan, real *ri, real *ii, real *ro, real *io) {
    FFTW(execute_split_dft)(*plan, ri, ii, ro, io);
}

SUBROUTINE(execute_split_dft_r2c, handle *plan, real *in, real *ro, real *io) {
    FFTW(execute_split_dft_r2c)(*plan, in, ro, io);
}

SUBROUTINE(execute_split_dft_c2r, handle *plan, real *ri, real *ii, real *out) {
    FFTW(execute_split_dft_c2r)(*plan, ri, ii, out);
}

SUBROUTINE(copy_plan, handle *copy, handle *plan) { *copy = FFTW(copy_plan)(*plan); }

SUBROUTINE(destroy_plan, handle *plan) { FFTW(destroy_plan)(*plan); }

/* Fortran's own output does not pass through C's buffer. */
SUBROUTINE(print_plan, handle *plan) {
    FFTW(print_plan)(*plan);
    fflush(stdout);
}

SUBROUTINE(cost, double *cost, handle *plan) { *cost = FFTW(cost)(*plan); }

SUBROUTINE(estimate_cost, double *cost, handle *plan) { *cost = FFTW(estimate_cost)(*plan); }

SUBROUTINE(flops, handle *plan, double *adds, double *multiplies, double *fused) {
    FFTW(flops)(*plan, adds, multiplies, fused);
}

SUBROUTINE(set_timelimit, const double *seconds) { FFTW(set_timelimit)(*seconds); }

SUBROUTINE(cleanup, void) { FFTW(cleanup)(); }

/* ---- Threads and wisdom ---------------------------------------------------------------------- */

SUBROUTINE(init_threads, int *success) { *success = FFTW(init_threads)(); }

SUBROUTINE(cleanup_threads, void) { FFTW(cleanup_threads)(); }

SUBROUTINE(plan_with_nthreads, ints threads) { FFTW(plan_with_nthreads)(*threads); }

SUBROUTINE(planner_nthreads, int *threads) { *threads = FFTW(planner_nthreads)(); }

typedef struct channel {
    void (*write)(char *c, void *data);
    void (*read)(int *c, void *data); /* gives a negative number at the end */
    void *data;
} channel;

static void write_char(char c, void *to) {
    const channel *through = to;
    through->write(&c, through->data);
}

static int read_char(void *from) {
    const channel *through = from;
    int c;
    through->read(&c, through->data);
    return c < 0 ? EOF : c;
}

SUBROUTINE(export_wisdom, void (*write)(char *, void *), void *data) {
    FFTW(export_wisdom)(write_char, &(channel){.write = write, .data = data});
}

SUBROUTINE(import_wisdom, int *success, void (*read)(int *, void *), void *data) {
    *success = FFTW(import_wisdom)(read_char, &(channel){.read = read, .data = data});
}

SUBROUTINE(import_system_wisdom, int *success) { *success = FFTW(import_system_wisdom)(); }

SUBROUTINE(forget_wisdom, void) { FFTW(forget_wisdom)(); }
