import os

import numpy as np
import pytest
import wingbeat
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    max_examples=int(os.environ.get("WINGBEAT_EXAMPLES", "200")),
)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    """A library of arrays. CuPy is skipped unless it is installed and sees a GPU."""
    library = pytest.importorskip(request.param)
    if request.param == "cupy" and not library.is_available():
        pytest.skip("no GPU")
    return library


@pytest.fixture
def runs(monkeypatch):
    """The arguments of each plain transform on the CPU."""
    calls, function = [], wingbeat._native.transform

    def counted(*arguments):
        calls.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(wingbeat._native, "transform", counted)
    return calls


@pytest.fixture
def plans():
    """Tells how many native plans have been made, from an empty cache."""
    wingbeat.clear_cache()
    before = wingbeat._native.plans_made()
    return lambda: wingbeat._native.plans_made() - before
