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


def count_calls(monkeypatch, name, *owners):
    calls, function = [], getattr(wingbeat._native, name)

    def counted(*arguments):
        calls.append(arguments)
        return function(*arguments)

    for owner in (wingbeat._native, *owners):
        monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.fixture
def runs(monkeypatch):
    """The arguments of each execution on the CPU."""
    return count_calls(monkeypatch, "run", wingbeat._arrays.HOST)


@pytest.fixture
def plans(monkeypatch):
    """The arguments of each native plan that is made, from an empty cache."""
    wingbeat.clear_cache()
    return count_calls(monkeypatch, "plan")
