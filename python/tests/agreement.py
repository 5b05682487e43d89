import numpy as np

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
REAL_TO_REAL = ["dct", "idct", "dst", "idst"]


def noise(rng, shape, dtype):
    x = rng.uniform(0, 9, shape) if np.dtype(dtype).kind in "biu" else rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.standard_normal(shape)
    return np.asarray(x).astype(dtype)


def to_host(x):
    return x.get() if hasattr(x, "get") else x


def assert_same(ours, theirs, size=0.0):
    """`size` is the scale of the rounding errors, where the result may be far smaller."""
    ours = to_host(ours)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    limit = 12 * np.finfo(ours.dtype).eps * max(np.linalg.norm(theirs.ravel()), size)
    assert np.linalg.norm((ours - theirs).ravel()) <= limit
