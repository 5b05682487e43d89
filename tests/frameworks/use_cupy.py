"""CuPy's transforms, and its JIT callbacks, beside NumPy's."""

from functools import partial

import changing
import checks
import cupy as cp
import cupyx.scipy.fft
import numpy as np
from checks import compare, noise, wide

LOAD = """
__device__ float2 weigh(void *in, unsigned long long offset, void *info, void *shared) {
    const float2 z = ((float2 *)in)[offset];
    const float weight = ((float *)info)[offset];
    return {weight * z.x, weight * z.y};
}
"""
STORE = """
__device__ void conjugate(void *out, unsigned long long offset, float2 z, void *info,
                          void *shared) {
    ((float2 *)out)[offset] = {z.x, -z.y};
}
"""
LOAD_REAL = """
__device__ float weigh_real(void *in, unsigned long long offset, void *info, void *shared) {
    return ((float *)info)[offset] * ((float *)in)[offset];
}
"""


def callbacks(function, dtype, shape):
    x, weights = noise(dtype, shape), noise("f4", shape, 1)
    device_weights = cp.asarray(weights)
    real = dtype == "f4"
    with cp.fft.config.set_cufft_callbacks(
        cb_load=LOAD_REAL if real else LOAD,
        cb_load_name="weigh_real" if real else "weigh",
        cb_load_data=device_weights.data,
        cb_store=STORE,
        cb_store_name="conjugate",
        cb_ver="jit",
    ):
        found = getattr(cp.fft, function)(cp.asarray(x))
    compare(found.get(), getattr(np.fft, function)(wide(x) * weights).conj())


def callbacks_by_default_names():
    """As in CuPy's examples, with the pointers that its legacy callbacks need."""
    names = "cufftJITCallbackLoadComplex", "cufftJITCallbackStoreComplex"
    load, store = LOAD.replace("weigh(", names[0] + "("), STORE.replace("conjugate", names[1])
    x, weights = noise("c8", (7, 600)), noise("f4", (7, 600), 1)
    device_weights = cp.asarray(weights)
    with cp.fft.config.set_cufft_callbacks(
        cb_load=f"{load}__device__ auto d_loadCallbackPtr = {names[0]};",
        cb_load_data=device_weights.data,
        cb_store=f"{store}__device__ auto d_storeCallbackPtr = {names[1]};",
        cb_ver="jit",
    ):
        found = cp.fft.fft(cp.asarray(x))
    compare(found.get(), np.fft.fft(wide(x) * weights).conj())


def in_place():
    x = noise("c8", (40, 48, 56))
    compare(cupyx.scipy.fft.fftn(cp.asarray(x), overwrite_x=True).get(), np.fft.fftn(wide(x)))


def stft():
    x, window = noise("f4", (16000,)), np.hanning(400).astype("f4")
    frames = cp.lib.stride_tricks.as_strided(cp.asarray(x), (98, 400), (160 * 4, 4))
    wanted = np.lib.stride_tricks.sliding_window_view(wide(x), 400)[::160] * window
    compare(cp.fft.rfft(frames * cp.asarray(window)).get(), np.fft.rfft(wanted))


def side_stream():
    x = noise("c8", (4, 1 << 16))
    with cp.cuda.Stream(non_blocking=True):
        compare(cp.fft.fft(cp.asarray(x) * 2).get(), np.fft.fft(wide(x) * 2))


def two_streams(function, dtype, shape):
    """The plan cache gives both streams one plan, with one work area."""
    hosts = [noise(dtype, shape, seed) for seed in range(2)]
    arrays = [cp.asarray(host) for host in hosts]
    transform = getattr(cp.fft, function)
    alone = [transform(x) for x in arrays]
    compare(alone[1][:2].get(), getattr(np.fft, function)(wide(hosts[1][:2])))
    streams = [cp.cuda.Stream(non_blocking=True) for _ in arrays]
    cache = cp.fft.config.get_plan_cache()
    plans = cache.get_curr_size()
    for _ in range(2):  # the second time, the memory pool has its blocks and nothing waits
        cp.cuda.Device().synchronize()
        results = []
        for i in range(12):
            with streams[i % 2]:
                results.append(transform(arrays[i % 2]))
        cp.cuda.Device().synchronize()
        assert all(cp.array_equal(y, alone[i % 2]) for i, y in enumerate(results))
    assert cache.get_curr_size() == plans, "the streams did not share a plan"


checks.main(
    {
        **checks.transforms(cp.fft, cp.asarray, cp.asnumpy),
        "changing sizes": partial(changing.sizes, cp.fft, cp.asarray, cp.asnumpy, seed=2),
        "in place": in_place,
        "STFT": stft,
        "side stream": side_stream,
        "two streams, 2-D": partial(two_streams, "fft2", "c8", (32, 512, 512)),
        "two streams, long real": partial(two_streams, "rfft", "f4", (256, 65536)),
        "callbacks, one pass": partial(callbacks, "fft", "c8", (9, 1024)),
        "callbacks, two passes": partial(callbacks, "fft", "c8", (3, 1 << 18)),
        "callbacks, prime": partial(callbacks, "fft", "c8", (5, 127)),
        "callbacks, real": partial(callbacks, "rfft", "f4", (5, 1000)),
        "callbacks, 2-D": partial(callbacks, "fft2", "c8", (64, 96)),
        "callbacks, default names": callbacks_by_default_names,
    }
)
