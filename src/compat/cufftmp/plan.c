/* The calls that make a handle one of several processes'. libcufft's own code does the rest. */
#include "communicator.h"

cufftResult wb_mp_read_box(int rank, const long long *lower, const long long *upper,
                           const long long *strides, wb_cufft_layout *layout) {
    if (rank < 1 || rank > WINGBEAT_MAX_RANK)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "rank is %d, but must be from 1 to %d", rank,
                             WINGBEAT_MAX_RANK);
    if (!lower || !upper || !strides)
        return wb_cufft_null("a box's lower, upper or strides");
    for (int a = 0; a < rank; a++) {
        layout->lower[a] = lower[a];
        layout->upper[a] = upper[a];
        layout->strides[a] = strides[a];
    }
    return CUFFT_SUCCESS;
}

static cufftResult open_handle(cufftHandle id, wb_cufft_multi **multi) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find_unplanned(id, &handle));
    TRY(wb_cufft_multi_open(handle, multi));
    if ((*multi)->count > 1)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "a cuFFTMp plan has one GPU in each process");
    return CUFFT_SUCCESS;
}

/* The communicator comes first, so that all hear of a process whose handle or device is bad. */
static cufftResult attach(cufftHandle id, cufftMpCommType kind, const void *comm) {
    wingbeat_network *network;
    int64_t threads;
    TRY(wb_mp_open(kind, comm, &network, &threads));
    wb_cufft_multi *multi = NULL;
    const cufftResult result = wb_cufft_agree(network, open_handle(id, &multi));
    if (result != CUFFT_SUCCESS || !multi) {
        wb_mp_close(network);
        return result;
    }
    wb_mp_close(multi->network);
    multi->network = network;
    multi->close_network = wb_mp_close;
    multi->threads = threads;
    return CUFFT_SUCCESS;
}

cufftResult cufftMpAttachComm(cufftHandle plan, cufftMpCommType kind, void *comm) {
    return TRACED(attach(plan, kind, comm), "plan %d, kind %d", plan, (int)kind);
}

cufftResult cufftXtSetDistribution(cufftHandle plan, int rank, const long long *lowerInput,
                                   const long long *upperInput, const long long *lowerOutput,
                                   const long long *upperOutput, const long long *stridesInput,
                                   const long long *stridesOutput) {
    wb_cufft_multi *multi;
    cufftResult result = open_handle(plan, &multi);
    if (result != CUFFT_SUCCESS)
        return TRACED(result, "plan %d", plan);
    wb_cufft_layout input = {0}, output = {0};
    result = wb_mp_read_box(rank, lowerInput, upperInput, stridesInput, &input);
    if (result == CUFFT_SUCCESS)
        result = wb_mp_read_box(rank, lowerOutput, upperOutput, stridesOutput, &output);
    result = wb_cufft_agree(multi->network, result);
    if (result == CUFFT_SUCCESS) {
        multi->custom_rank = rank;
        multi->custom[0] = input;
        multi->custom[1] = output;
    }
    return TRACED(result, "plan %d, rank %d", plan, rank);
}

static cufftResult set_formats(cufftHandle id, int forward, int inverse) {
    wb_cufft_handle *handle;
    TRY(wb_cufft_find(id, &handle));
    if ((unsigned)forward >= CUFFT_FORMAT_UNDEFINED || (unsigned)inverse >= CUFFT_FORMAT_UNDEFINED)
        return wb_cufft_fail(CUFFT_INVALID_VALUE, "the formats are %d and %d, but must be 0 to 6",
                             forward, inverse);
    wb_cufft_multi *multi = (wb_cufft_multi *)handle->spread;
    if (!multi || multi->count > 1)
        TRY(open_handle(id, &multi));
    multi->has_default_formats = true;
    multi->forward_format = forward;
    multi->inverse_format = inverse;
    return CUFFT_SUCCESS;
}

cufftResult cufftXtSetSubformatDefault(cufftHandle plan, cufftXtSubFormat forward,
                                       cufftXtSubFormat inverse) {
    return TRACED(set_formats(plan, (int)forward, (int)inverse), "plan %d, forward %d, inverse %d",
                  plan, (int)forward, (int)inverse);
}

cufftResult cufftMpMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type, void *comm,
                              cufftMpCommType kind, size_t *workSize) {
    TRY(cufftMpAttachComm(plan, kind, comm));
    return cufftMakePlan2d(plan, nx, ny, type, workSize);
}

cufftResult cufftMpMakePlan3d(cufftHandle plan, int nx, int ny, int nz, cufftType type, void *comm,
                              cufftMpCommType kind, size_t *workSize) {
    TRY(cufftMpAttachComm(plan, kind, comm));
    return cufftMakePlan3d(plan, nx, ny, nz, type, workSize);
}

cufftResult cufftMpMakePlanDecomposition(cufftHandle plan, int rank, int *n,
                                         const long long *lowerInput, const long long *upperInput,
                                         const long long *stridesInput,
                                         const long long *lowerOutput, const long long *upperOutput,
                                         const long long *stridesOutput, cufftType type, void *comm,
                                         cufftMpCommType kind, size_t *workSize) {
    TRY(cufftMpAttachComm(plan, kind, comm));
    TRY(cufftXtSetDistribution(plan, rank, lowerInput, upperInput, lowerOutput, upperOutput,
                               stridesInput, stridesOutput));
    return cufftMakePlanMany(plan, rank, n, NULL, 1, 0, NULL, 1, 0, type, 1, workSize);
}
