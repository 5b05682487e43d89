#include "communicator.h"

#include "compat/mpi/network.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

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
    if (!wb_mpi_is_running())
        return wb_cufft_fail(CUFFT_SETUP_FAILED, "MPI has not been initialised, or is finalised");
    if (!comm || *(const MPI_Comm *)comm == MPI_COMM_NULL)
        return wb_cufft_null("the communicator");
    int two_groups = 0;
    MPI_Comm_test_inter(*(const MPI_Comm *)comm, &two_groups);
    if (two_groups)
        return wb_cufft_fail(CUFFT_INVALID_VALUE,
                             "this is an intercommunicator: merge it with MPI_Intercomm_merge");
    MPI_Comm copy;
    TRY(duplicate(*(const MPI_Comm *)comm, &copy));
    wb_mpi_network opened;
    wb_mpi_network_init(&opened, copy);
    opened.network.carries_gpu_memory = is_cuda_aware();
    *threads = fair_threads(opened.comm);

    wb_mpi_network *kept = wb_allocate(1, sizeof *kept);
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
    if (network && wb_mpi_is_running())
        MPI_Comm_free(&((wb_mpi_network *)network)->comm);
    free(network);
}
