/* The reshape calls: a native spread plan with no axis to transform. */
#include "communicator.h"

#undef cufftMpMakeReshape

typedef struct reshape {
    wingbeat_network *network;
    wingbeat_spread *plan;
} reshape;

static cufftResult check_state(const reshape *handle, bool made) {
    if (!handle)
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "the reshape handle is null");
    if (made != (handle->plan != NULL))
        return wb_cufft_fail(CUFFT_INVALID_PLAN, "the reshape %s",
                             made ? "has not been made yet" : "has been made already");
    return CUFFT_SUCCESS;
}

static cufftResult create(cufftReshapeHandle *handle) {
    if (!handle)
        return wb_cufft_null("handle");
    *handle = wb_allocate(1, sizeof(reshape));
    return *handle ? CUFFT_SUCCESS
                   : wb_cufft_fail(CUFFT_ALLOC_FAILED, "the host has no room for a handle");
}

cufftResult cufftMpCreateReshape(cufftReshapeHandle *handle) {
    const cufftResult result = create(handle);
    return TRACED(result, "handle %p", handle ? *handle : NULL);
}

cufftResult cufftMpDestroyReshape(cufftReshapeHandle handle) {
    reshape *gone = handle;
    TRACED(CUFFT_SUCCESS, "handle %p", handle);
    if (gone) {
        wingbeat_spread_destroy(gone->plan);
        wb_mp_close(gone->network);
    }
    free(gone);
    return CUFFT_SUCCESS;
}

static cufftResult attach(reshape *handle, cufftMpCommType kind, const void *comm) {
    wingbeat_network *network;
    int64_t threads;
    TRY(wb_mp_open(kind, comm, &network, &threads));
    const cufftResult result = wb_cufft_agree(network, check_state(handle, false));
    wb_mp_close(result == CUFFT_SUCCESS ? handle->network : network);
    if (result == CUFFT_SUCCESS)
        handle->network = network;
    return result;
}

cufftResult cufftMpAttachReshapeComm(cufftReshapeHandle handle, cufftMpCommType kind, void *comm) {
    return TRACED(attach(handle, kind, comm), "handle %p, kind %d", handle, (int)kind);
}

/* Each side is a lower corner, an upper corner and strides. */
static cufftResult make(reshape *handle, size_t element_bytes, int rank,
                        const long long *const in[3], const long long *const out[3]) {
    TRY(check_state(handle, false));
    wb_cufft_layout input, output;
    const cufftResult read = wb_mp_read_box(rank, in[0], in[1], in[2], &input);
    TRY(wb_cufft_agree(handle->network, read == CUFFT_SUCCESS
                                            ? wb_mp_read_box(rank, out[0], out[1], out[2], &output)
                                            : read));
    const wingbeat_share share = wb_cufft_share(WINGBEAT_DEVICE_DEFAULT, &input, &output);
    const wingbeat_spread_problem problem = {
        .size = sizeof problem,
        .batch_rank = rank,
        .share_count = 1,
        .shares = &share,
        .network = handle->network,
        .element_bytes = element_bytes,
    };
    return wb_cufft_result(wingbeat_spread_create(&problem, &handle->plan));
}

cufftResult cufftMpMakeReshape(cufftReshapeHandle handle, size_t elementSize, int rank,
                               const long long *lowerInput, const long long *upperInput,
                               const long long *lowerOutput, const long long *upperOutput,
                               const long long *stridesInput, const long long *stridesOutput) {
    const long long *const in[] = {lowerInput, upperInput, stridesInput};
    const long long *const out[] = {lowerOutput, upperOutput, stridesOutput};
    return TRACED(make(handle, elementSize, rank, in, out), "handle %p, elementSize %zu, rank %d",
                  handle, elementSize, rank);
}

cufftResult __cufftMpMakeReshape_11_4(cufftReshapeHandle handle, size_t elementSize, int rank,
                                      const long long *lowerInput, const long long *upperInput,
                                      const long long *stridesInput, const long long *lowerOutput,
                                      const long long *upperOutput, const long long *stridesOutput,
                                      void *comm, cufftMpCommType kind) {
    TRY(cufftMpAttachReshapeComm(handle, kind, comm));
    return cufftMpMakeReshape(handle, elementSize, rank, lowerInput, upperInput, lowerOutput,
                              upperOutput, stridesInput, stridesOutput);
}

static cufftResult get_size(const reshape *handle, size_t *bytes) {
    TRY(check_state(handle, true));
    if (!bytes)
        return wb_cufft_null("workSize");
    *bytes = wingbeat_spread_work_size(handle->plan, 0);
    return CUFFT_SUCCESS;
}

cufftResult cufftMpGetReshapeSize(cufftReshapeHandle handle, size_t *workSize) {
    return TRACED(get_size(handle, workSize), "handle %p", handle);
}

static cufftResult execute(const reshape *handle, void *output, void *input, void *work,
                           wingbeat_stream stream) {
    TRY(check_state(handle, true));
    const wingbeat_spread_call call = {sizeof call, &input, &output, &work, .stream = stream};
    return wb_cufft_result(wingbeat_spread_execute(handle->plan, &call));
}

cufftResult cufftMpExecReshapeAsync(cufftReshapeHandle handle, void *output, const void *input,
                                    void *workArea, cudaStream_t stream) {
    return TRACED(execute(handle, output, (void *)input, workArea, stream),
                  "handle %p, output %p, input %p, stream %p", handle, output, input,
                  (void *)stream);
}
