#include "communicator.h"

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

typedef struct communicator {
    wingbeat_network network;
    MPI_Comm comm; /* a duplicate, so that our messages never meet the program's */
} communicator;

static bool is_running(void) {
    int started = 0, finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    return started && !finished;
}

/* Every call that communicates begins with this, so it alone checks for MPI_Finalize. */
static int maximum(void *self, int64_t *value) {
    if (!is_running())
        return MPI_ERR_OTHER;
    return MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INT64_T, MPI_MAX,
                         ((communicator *)self)->comm);
}

static int gather(void *self, const void *mine, void *all, int bytes) {
    return MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, ((communicator *)self)->comm);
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
    MPI_Comm comm = ((communicator *)self)->comm;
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

/* MPICH has Open MPI's query too, but before version 4 that fails an assertion. Any other MPI gets
 * host memory, which all can take. */
static bool is_cuda_aware(void) {
#if defined(MPIX_GPU_SUPPORT_CUDA)
    int aware = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &aware) == MPI_SUCCESS && aware;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

/* A failure goes to the error handler of the original, which by default ends the program. */
static cufftResult duplicate(MPI_Comm original, MPI_Comm *copy) {
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(original, &handler);
    MPI_Comm_set_errhandler(original, MPI_ERRORS_RETURN);
    const int result = MPI_Comm_dup(original, copy);
    MPI_Comm_set_errhandler(original, handler);
    MPI_Errhandler_free(&handler);
    if (result != MPI_SUCCESS)
        return wb_cufft_fail(CUFFT_SETUP_FAILED, "MPI could not duplicate the communicator");
    MPI_Comm_set_errhandler(*copy, MPI_ERRORS_RETURN);
    return CUFFT_SUCCESS;
}

/* Left alone, each process would start a thread for every core that it may run on. */
static int64_t fair_threads(MPI_Comm comm) {
    MPI_Comm machine;
    int neighbours = 1;
    if (MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine) ==
        MPI_SUCCESS) {
        MPI_Comm_size(machine, &neighbours);
        MPI_Comm_free(&machine);
    }
    char chosen[2];
    wb_getenv("WINGBEAT_THREADS", chosen, sizeof chosen);
    wingbeat_device_info cpu = {.size = sizeof cpu};
    wingbeat_device_query(WINGBEAT_DEVICE_CPU, &cpu);
    const int fair = wb_machine_cores() / neighbours;
    return *chosen || fair >= cpu.processors ? 0 : fair > 1 ? fair : 1;
}

cufftResult wb_mp_open(cufftMpCommType kind, const void *comm, wingbeat_network **network,
                       int64_t *threads) {
    if (kind != CUFFT_COMM_MPI)
        return wb_cufft_fail(
            (unsigned)kind > CUFFT_COMM_NCCL ? CUFFT_INVALID_VALUE : CUFFT_NOT_SUPPORTED,
            "the kind of communicator is %d, but must be CUFFT_COMM_MPI", (int)kind);
    if (!is_running())
        return wb_cufft_fail(CUFFT_SETUP_FAILED, "MPI has not been initialised, or is finalised");
    if (!comm || *(const MPI_Comm *)comm == MPI_COMM_NULL)
        return wb_cufft_null("the communicator");
    int two_groups = 0;
    MPI_Comm_test_inter(*(const MPI_Comm *)comm, &two_groups);
    if (two_groups)
        return wb_cufft_fail(CUFFT_INVALID_VALUE,
                             "this is an intercommunicator: merge it with MPI_Intercomm_merge");
    communicator opened = {{sizeof(wingbeat_network), .carries_gpu_memory = is_cuda_aware(),
                            .self = &opened, maximum, gather, exchange},
                           MPI_COMM_NULL};
    TRY(duplicate(*(const MPI_Comm *)comm, &opened.comm));
    MPI_Comm_rank(opened.comm, &opened.network.process);
    MPI_Comm_size(opened.comm, &opened.network.processes);
    *threads = fair_threads(opened.comm);

    communicator *kept = wb_allocate(1, sizeof *kept);
    const cufftResult result = wb_cufft_agree(
        &opened.network,
        kept ? CUFFT_SUCCESS : wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room"));
    if (result != CUFFT_SUCCESS || !kept) {
        MPI_Comm_free(&opened.comm);
        free(kept);
        return result;
    }
    *kept = opened;
    kept->network.self = kept;
    *network = &kept->network;
    return CUFFT_SUCCESS;
}

/* Programs destroy plans after MPI_Finalize too. */
void wb_mp_close(wingbeat_network *network) {
    if (network && is_running())
        MPI_Comm_free(&((communicator *)network)->comm);
    free(network);
}
