"""pyFFTW's transforms against SciPy's, which does not use FFTW."""

import numpy as np
import pyfftw
import pyfftw.interfaces.scipy_fft as theirs
import scipy.fft


def check(found, expected):
    assert found.shape == expected.shape
    bound = 20 * np.finfo(found.dtype).eps * np.linalg.norm(expected)
    assert np.linalg.norm(found - expected) < bound


rng = np.random.default_rng(1)
for precision in (np.float32, np.float64):
    for shape in ((97,), (12, 360), (5, 6, 7)):
        real = rng.standard_normal(shape).astype(precision)
        both = real + 1j * real[::-1]
        for name in ("fft", "ifft", "fftn", "ifftn", "rfft", "rfftn", "irfft", "irfftn"):
            x = real if name.startswith("r") else both
            check(getattr(theirs, name)(x, workers=2), getattr(scipy.fft, name)(x))
        for name in ("dct", "dst"):
            for kind in (1, 2, 3, 4):
                found = getattr(theirs, name)(real, kind, axis=0)
                check(found, getattr(scipy.fft, name)(real, kind, axis=0))

data = pyfftw.empty_aligned((8, 30, 4), np.complex128)
plan = pyfftw.FFTW(data[:, ::2], data[:, ::2], axes=(1, 0), flags=("FFTW_PATIENT",))
data[...] = before = rng.standard_normal(data.shape)
plan()
check(data[:, ::2], scipy.fft.fftn(before[:, ::2], axes=(1, 0)))
assert np.array_equal(data[:, 1::2], before[:, 1::2])
assert all(pyfftw.import_wisdom(pyfftw.export_wisdom()))
