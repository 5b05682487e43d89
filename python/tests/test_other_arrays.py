"""As SciPy's backend, we leave to SciPy the arrays that we cannot give back in kind."""

import os
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import scipy.fft
import wingbeat

IN_KIND = """
import importlib, sys
import numpy as np, scipy.fft, scipy.signal, wingbeat

x = importlib.import_module(sys.argv[1]).asarray(np.cos(np.arange(32.0) ** 2))
functions = [scipy.fft.rfft, scipy.fft.dct]
if "jax" not in sys.modules:  # for which SciPy's own hilbert raises
    functions.append(scipy.signal.hilbert)
expected = [function(x) for function in functions]
scipy.fft.set_global_backend(wingbeat)
for function, theirs in zip(functions, expected):
    ours = function(x)
    assert type(ours) is type(theirs) is type(x), (function, type(ours))
    np.testing.assert_array_equal(np.asarray(ours), np.asarray(theirs))
"""


@pytest.mark.parametrize("library", ["array_api_strict", "dask.array", "jax.numpy", "torch"])
def test_the_array_api_keeps_its_arrays(library):
    if not find_spec(library.partition(".")[0]):
        pytest.skip(f"needs {library}")
    environment = os.environ | {"SCIPY_ARRAY_API": "1", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", IN_KIND, library], env=environment, check=True)


class Column:
    """All that NumPy sees of a pandas Series."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize("holder", ["column", "pandas"])
def test_long_doubles_in_a_series_stay_with_scipy(holder):
    hold = Column if holder == "column" else pytest.importorskip("pandas").Series
    x = np.arange(12, dtype=np.longdouble) / 7
    expected = scipy.fft.fft(x)
    with scipy.fft.set_backend(wingbeat, only=True):
        np.testing.assert_array_equal(scipy.fft.fft(hold(x)), expected, strict=True)
        np.testing.assert_allclose(scipy.fft.fft(hold(x.astype(float))), expected, atol=1e-14)


def test_the_limit_on_threads_caps_workers():
    program = (
        "import os, numpy, wingbeat\n"
        "count = lambda: len(os.listdir('/proc/self/task'))\n"
        "before = count()\n"
        "wingbeat.fft(numpy.ones((64, 16384), 'c8'), workers=4)\n"
        "print(count() - before)"
    )
    for limit in (1, 2):
        environment = os.environ | {"WINGBEAT_THREADS": str(limit)}
        started = subprocess.check_output([sys.executable, "-c", program], env=environment)
        assert int(started) == limit - 1
