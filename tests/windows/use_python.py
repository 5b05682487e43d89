"""usage: use_python.py pyfftw|wingbeat. Compares that package's transforms with NumPy's."""

import sys

import numpy as np

if sys.argv[1] == "pyfftw":
    import pyfftw
    import pyfftw.interfaces.numpy_fft as module

    options = {"threads": 2}
    assert all(pyfftw.import_wisdom(pyfftw.export_wisdom()))
else:
    import wingbeat as module

    options = {"workers": 2}

rng = np.random.default_rng(1)
for precision in (np.float32, np.float64):
    for shape in ((97,), (300, 360), (5, 6, 7)):
        real = rng.standard_normal(shape).astype(precision)
        for name in ("fft", "ifftn", "rfft", "rfftn", "irfft"):
            x = real if name.startswith("r") else real + 1j * real[::-1]
            found = getattr(module, name)(x.copy(), **options)
            expected = getattr(np.fft, name)(x)
            bound = 20 * np.finfo(precision).eps * np.linalg.norm(expected)
            assert np.linalg.norm(found - expected) < bound, (name, shape)

if sys.argv[1] == "wingbeat":  # A long has 32 bits here. Only the pages that are used take memory.
    memory = np.empty(2**28 + 72, np.complex64)
    far = np.ndarray((2, 64), np.complex64, memory, strides=(2**31 + 64, 8))
    far[:] = rng.standard_normal(far.shape)
    assert np.allclose(module.fft2(far), np.fft.fft2(far), atol=1e-4)
print("passed")
