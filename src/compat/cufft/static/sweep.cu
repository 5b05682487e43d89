/* The only CUDA source in Wingbeat. See sweep.h. */
#include "sweep.h"

namespace {

constexpr int THREADS = 256, MOST_BLOCKS = 1 << 20;

__device__ size_t offset_of(const wb_cufft_sweep &sweep, uint64_t k) {
    uint64_t offset = sweep.first;
    for (int i = sweep.rank - 1; i > 0; i--) {
        offset += k % sweep.lengths[i] * sweep.strides[i];
        k /= sweep.lengths[i];
    }
    return offset + k * sweep.strides[0];
}

template <typename T> __global__ void wingbeat_sweep(const wb_cufft_sweep sweep) {
    extern __shared__ double2 shared[];
    const auto load = reinterpret_cast<T (*)(void *, size_t, void *, void *)>(sweep.function);
    const auto store =
        reinterpret_cast<void (*)(void *, size_t, T, void *, void *)>(sweep.function);
    T *data = static_cast<T *>(sweep.data), *staging = static_cast<T *>(sweep.staging);
    for (int64_t k = blockIdx.x * THREADS + threadIdx.x; k < sweep.count;
         k += gridDim.x * THREADS) {
        const size_t offset = offset_of(sweep, k);
        if (!sweep.store)
            staging[k] = load ? load(data, offset, sweep.info, shared) : data[offset];
        else if (store)
            store(data, offset, staging[k], sweep.info, shared);
        else
            data[offset] = staging[k];
    }
}

} // namespace

const char *wb_cufft_launch_sweep(const wb_cufft_sweep *sweep, unsigned shared_bytes,
                                  wingbeat_stream stream) {
    void (*const kernels[2][2])(wb_cufft_sweep) = {
        {wingbeat_sweep<float2>, wingbeat_sweep<double2>},
        {wingbeat_sweep<float>, wingbeat_sweep<double>}};
    const int64_t blocks = (sweep->count + THREADS - 1) / THREADS;
    void *parameters[] = {const_cast<wb_cufft_sweep *>(sweep)};
    const cudaError_t error = cudaLaunchKernel(
        kernels[sweep->real][sweep->doubles], blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS, THREADS,
        parameters, shared_bytes, static_cast<cudaStream_t>(stream));
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
