/* What the callbacks of this benchmark share with the host. */
#ifndef BENCH_CALLBACKS_FUNCTIONS_CUH
#define BENCH_CALLBACKS_FUNCTIONS_CUH

struct Info {
    float gain;
    unsigned *calls; /* for each offset */
};

constexpr unsigned SHARED_BYTES = 16384;

/* It depends on the offset and on the info, so that neither can be wrong unnoticed. */
__host__ __device__ inline float weight(const Info &info, unsigned long long offset) {
    return info.gain + static_cast<float>(offset & 7) / 8;
}

#endif
