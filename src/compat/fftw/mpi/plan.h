/* A plan of FFTW's MPI interface. */
#ifndef WB_COMPAT_FFTW_MPI_PLAN_H
#define WB_COMPAT_FFTW_MPI_PLAN_H

#include "compat/fftw/precision.h"
#include "compat/fftw/problem.h"
#include "slabs.h"

#include <mpi.h>

typedef struct wb_fftw_mpi_problem {
    wingbeat_kind kind;
    int sign;
    unsigned flags;
    int rank;        /* at least 2: the matrix's two axes, and those of a cell */
    int transformed; /* the first so many axes are: none, one, or all */
    bool folded;     /* see wb_fftw_line */
    int64_t n[WB_FFTW_MAX_RANK], howmany;
    fftw_r2r_kind kinds[WB_FFTW_MAX_RANK];
    wb_fftw_slabs slabs[SIDES];
} wb_fftw_mpi_problem;

/* All processes call it together. The lengths have been checked. Null if the slabs leave a part of
 * the array without a process. */
handle wb_fftw_mpi_plan_create(const wb_fftw_mpi_problem *problem, void *in, void *out,
                               MPI_Comm comm);

/* Merges the wisdom of all processes upwards into that of process 0, or that into all the others.
 */
void wb_fftw_mpi_share_wisdom(MPI_Comm given, bool upwards);

#endif
