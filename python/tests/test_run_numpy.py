"""`wingbeat run --numpy`."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import wingbeat

RUN = [Path(wingbeat.__file__).parent / "bin" / "wingbeat", "run", "--numpy", sys.executable]


PROGRAM = """
import inspect, multiprocessing, sys
assert "numpy" not in sys.modules or __name__ != "__main__"
import numpy as np, scipy.fft
from numpy.fft import rfft

class Overriding:
    def __array_function__(self, function, types, args, kwargs):
        return function

class Backend:
    __ua_domain__ = "numpy.scipy.fft"
    table = {scipy.fft.fft: "its own"}
    __ua_function__ = staticmethod(lambda method, args, kwargs: Backend.table[method])

if __name__ == "__main__":
    assert sys.customized
    assert list(inspect.signature(rfft).parameters) == ["a", "n", "axis", "norm", "out"]
    assert rfft(np.ones(101))[0].round() == 101
    assert np.fft.fft(Overriding()) is np.fft.fft
    with scipy.fft.set_backend(Backend):
        assert scipy.fft.fft([1]) == "its own"
    with scipy.fft.skip_backend("scipy"):  # with no backend left, uarray would raise
        assert scipy.fft.fft(np.ones(102, "c8"))[0].round() == 102
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(scipy.fft.dct, [np.ones(103)])
        pool.map(np.fft.ifft, [np.ones(104, "c8")])
"""


def test_run_switches_a_program_and_its_workers(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.customized = True")
    # The program's own path lacks the package, as that of another environment would.
    path = [each for each in sys.path if not (Path(each) / "wingbeat").exists() or "site-" in each]
    environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *path]), "WINGBEAT_LOG": "plan"}
    done = subprocess.run(
        [*RUN, tmp_path / "program.py"],
        env=os.environ | environment,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    for case in ("r2c f64 101", "c2c f32 102", "f64 103", "c2c f32 104"):
        assert case in done.stderr


@pytest.mark.parametrize("library", ["numpy", "scipy"])
def test_their_own_tests_pass_on_us(library, tmp_path):
    """All but those that want the same last bits from an array in Fortran's order."""
    if library == "scipy" and not os.environ.get("WINGBEAT_SCIPY_TESTS"):
        pytest.skip("takes long: set WINGBEAT_SCIPY_TESTS=1")
    if not find_spec(f"{library}.fft.tests"):
        pytest.skip(f"this {library} was installed without its tests")
    chosen = ["--pyargs", f"{library}.fft.tests", "-k", "not (test_fft_with_order and -F-)"]
    command = [*RUN, "-m", "pytest", "-q", "-s", "-p", "no:cacheprovider", *chosen]
    environment = os.environ | {"WINGBEAT_LOG": "plan"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert done.stderr.count("c2c f") > 100
