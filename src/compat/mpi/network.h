/* MPI as the network of distributed plans, for libcufftMp and libfftw3_mpi. */
#ifndef WB_COMPAT_MPI_NETWORK_H
#define WB_COMPAT_MPI_NETWORK_H

#include "wingbeat_spread.h"

#include <mpi.h>
#include <stdbool.h>

typedef struct wb_mpi_network {
    wingbeat_network network;
    MPI_Comm comm; /* a duplicate, so that our messages never meet the program's */
} wb_mpi_network;

/* It must stay in place from here on. The caller still owns `comm`. */
void wb_mpi_network_init(wb_mpi_network *mpi, MPI_Comm comm);

/* Whether MPI has been initialised, and not yet finalised. */
bool wb_mpi_is_running(void);

#endif
