#include "compat/mpi/network.h"

bool wb_mpi_is_running(void) {
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

/* Every call that communicates begins with this, so it alone checks for MPI_Finalize. */
static int maximum(void *self, int64_t *value) {
    if (!wb_mpi_is_running())
        return MPI_ERR_OTHER;
    return MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MAX,
                         ((wb_mpi_network *)self)->comm);
}

static int gather(void *self, const void *mine, void *all, int bytes) {
    return MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE,
                         ((wb_mpi_network *)self)->comm);
}

/* No receive may write to a buffer after the call has failed. A send is only let go of, since the
 * wait for it could depend on a peer that has failed too. */
static void abandon(MPI_Request *requests, int count, int receive_count) {
    for (int i = 0; i < count; i++) {
        if (requests[i] == MPI_REQUEST_NULL)
            continue;
        if (i < receive_count) {
            MPI_Cancel(&requests[i]);
            MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        } else {
            MPI_Request_free(&requests[i]);
        }
    }
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it cannot count the requests
static int exchange(void *self, const wingbeat_message *sends, int send_count,
                    const wingbeat_message *receives, int receive_count) {
    MPI_Comm comm = ((wb_mpi_network *)self)->comm;
    MPI_Request requests[2 * WINGBEAT_MAX_MESSAGES];
    MPI_Status statuses[2 * WINGBEAT_MAX_MESSAGES]; /* GCC warns of MPICH's MPI_STATUSES_IGNORE */
    int tried = 0, result = MPI_SUCCESS;
    for (const wingbeat_message *m = receives; m < receives + receive_count && !result; m++)
        result = MPI_Irecv(m->data, m->bytes, MPI_BYTE, m->peer, 0, comm, &requests[tried++]);
    for (const wingbeat_message *m = sends; m < sends + send_count && !result; m++)
        result = MPI_Isend(m->data, m->bytes, MPI_BYTE, m->peer, 0, comm, &requests[tried++]);
    const int started = result ? tried - 1 : tried;
    if (!result)
        result = MPI_Waitall(started, requests, statuses);
    if (result)
        abandon(requests, started, receive_count);
    return result;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

void wb_mpi_network_init(wb_mpi_network *mpi, MPI_Comm comm) {
    *mpi = (wb_mpi_network){
        {sizeof mpi->network, .self = mpi, maximum, gather, exchange},
        comm,
    };
    MPI_Comm_rank(comm, &mpi->network.process);
    MPI_Comm_size(comm, &mpi->network.processes);
}
