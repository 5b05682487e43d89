/* For the calls of FFTW's MPI interface that take a communicator. Their files are compiled again
 * with WB_FFTW_F03 for their twins, to which Fortran passes its own kind of communicator. */
#ifndef WB_COMPAT_FFTW_MPI_CALLS_H
#define WB_COMPAT_FFTW_MPI_CALLS_H

#include "base/arith.h"
#include "fftw3-mpi.h"
#include "plan.h"

#ifdef WB_FFTW_F03
#define CALL(type, name, ...)                                                                      \
    WINGBEAT_API type FFTW(mpi_##name##_f03)(__VA_ARGS__);                                         \
    type FFTW(mpi_##name##_f03)(__VA_ARGS__)
typedef MPI_Fint communicator;
static inline MPI_Comm in_c(communicator comm) { return MPI_Comm_f2c(comm); }
#else
#define CALL(type, name, ...) type FFTW(mpi_##name)(__VA_ARGS__)
typedef MPI_Comm communicator;
static inline MPI_Comm in_c(communicator comm) { return comm; }
#endif

typedef ptrdiff_t length;

static inline int size_of(communicator comm) {
    int processes;
    MPI_Comm_size(in_c(comm), &processes);
    return processes;
}

#endif
