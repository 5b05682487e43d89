/* The calls of FFTW's MPI interface that take no communicator, and the exchange of wisdom. */
#include "fftw3-mpi.h"
#include "os/os.h"
#include "plan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

void FFTW(mpi_init)(void) {}

void FFTW(mpi_cleanup)(void) { FFTW(cleanup)(); }

void FFTW(mpi_execute_dft)(handle plan, pair *in, pair *out) { FFTW(execute_dft)(plan, in, out); }

void FFTW(mpi_execute_dft_r2c)(handle plan, real *in, pair *out) {
    FFTW(execute_dft_r2c)(plan, in, out);
}

void FFTW(mpi_execute_dft_c2r)(handle plan, pair *in, real *out) {
    FFTW(execute_dft_c2r)(plan, in, out);
}

void FFTW(mpi_execute_r2r)(handle plan, real *in, real *out) { FFTW(execute_r2r)(plan, in, out); }

/* ---- Wisdom ---------------------------------------------------------------------------------- */

static void check(int result) {
    if (result != MPI_SUCCESS)
        wb_fftw_abort("MPI failed to exchange wisdom");
}

static void send_wisdom(int peer, MPI_Comm comm) {
    char *text = FFTW(export_wisdom_to_string)();
    const size_t bytes = strlen(text) + 1;
    check(bytes > INT_MAX ? MPI_ERR_COUNT : MPI_Send(text, (int)bytes, MPI_CHAR, peer, 0, comm));
    free(text);
}

static void receive_wisdom(int peer, MPI_Comm comm) {
    MPI_Status status;
    int bytes;
    check(MPI_Probe(peer, 0, comm, &status));
    check(MPI_Get_count(&status, MPI_CHAR, &bytes));
    char *text = wb_fftw_needed(wb_allocate(bytes, 1));
    check(MPI_Recv(text, bytes, MPI_CHAR, peer, 0, comm, &status));
    if (!FFTW(import_wisdom_from_string)(text))
        wb_fftw_abort("another process's wisdom is longer than 64 MiB");
    free(text);
}

/* In a binary tree, where process p has the children 2 p + 1 and 2 p + 2. */
void wb_fftw_mpi_share_wisdom(MPI_Comm given, bool upwards) {
    MPI_Comm comm;
    int process, processes;
    check(MPI_Comm_dup(given, &comm));
    MPI_Comm_rank(comm, &process);
    MPI_Comm_size(comm, &processes);
    if (process > 0 && !upwards)
        receive_wisdom((process - 1) / 2, comm);
    for (int child = 2 * process + 1; child <= 2 * process + 2 && child < processes; child++)
        (upwards ? receive_wisdom : send_wisdom)(child, comm);
    if (process > 0 && upwards)
        send_wisdom((process - 1) / 2, comm);
    MPI_Comm_free(&comm);
}
