import os

import numpy as np
import pytest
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
