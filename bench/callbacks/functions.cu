/* The callbacks. This file is compiled to LTO images, and is included by the legacy program. */
#include "functions.cuh"

#ifdef LEGACY
using Offset = size_t;
#else
using Offset = unsigned long long;
#endif

__device__ inline float2 operator*(float2 a, float b) { return {a.x * b, a.y * b}; }
__device__ inline double2 operator*(double2 a, float b) { return {a.x * b, a.y * b}; }

template <typename T> __device__ T weigh(T value, Offset offset, void *info) {
    return value * weight(*static_cast<Info *>(info), offset);
}

/* Counts the call, and passes the value through this thread's place in shared memory. */
template <typename T> __device__ T witness(T value, Offset offset, void *info, void *shared) {
    atomicAdd(static_cast<Info *>(info)->calls + offset, 1);
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    T *place = reinterpret_cast<T *>(static_cast<double2 *>(shared) + thread);
    *place = value;
    __threadfence_block();
    return weigh(*place, offset, info);
}

/* NVIDIA's library cannot link one image twice, so loads and stores each have their own. */
#ifndef ONLY_STORES
#define LOADS(T, Word)                                                                             \
    __device__ T timedLoad##Word(void *in, Offset offset, void *info, void *) {                    \
        return weigh(static_cast<T *>(in)[offset], offset, info);                                  \
    }                                                                                              \
    __device__ T checkLoad##Word(void *in, Offset offset, void *info, void *shared) {              \
        return witness(static_cast<T *>(in)[offset], offset, info, shared);                        \
    }
#else
#define LOADS(T, Word)
#endif

#ifndef ONLY_LOADS
#define STORES(T, Word)                                                                            \
    __device__ void timedStore##Word(void *out, Offset offset, T value, void *info, void *) {      \
        static_cast<T *>(out)[offset] = weigh(value, offset, info);                                \
    }                                                                                              \
    __device__ void checkStore##Word(void *out, Offset offset, T value, void *info,                \
                                     void *shared) {                                               \
        static_cast<T *>(out)[offset] = witness(value, offset, info, shared);                      \
    }
#else
#define STORES(T, Word)
#endif

#define CALLBACKS(T, Word) LOADS(T, Word) STORES(T, Word)

CALLBACKS(float2, Complex)
CALLBACKS(double2, DoubleComplex)
CALLBACKS(float, Real)
CALLBACKS(double, DoubleReal)

#ifdef LEGACY
/* In the order of cufftXtCallbackType. */
#define TABLE(prefix)                                                                              \
    {                                                                                              \
        (void *)prefix##LoadComplex, (void *)prefix##LoadDoubleComplex, (void *)prefix##LoadReal,  \
            (void *)prefix##LoadDoubleReal, (void *)prefix##StoreComplex,                          \
            (void *)prefix##StoreDoubleComplex, (void *)prefix##StoreReal,                         \
            (void *)prefix##StoreDoubleReal                                                        \
    }
__device__ void *addresses[2][8] = {TABLE(timed), TABLE(check)};
#endif
