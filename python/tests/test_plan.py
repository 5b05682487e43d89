from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import wingbeat
from agreement import assert_same, noise


def test_a_plan_serves_many_arrays_and_threads(rng):
    inputs = [noise(rng, (3, 10007), "c8") for _ in range(16)]
    plan = wingbeat.Plan("ifftn", inputs[0], axes=-1, norm="ortho")
    with ThreadPoolExecutor(4) as pool:
        for x, y in zip(inputs, pool.map(plan, inputs), strict=True):
            assert_same(y, scipy.fft.ifft(x, norm="ortho"))
    assert "10007" in str(plan)


def test_a_plan_writes_into_out(rng):
    x = noise(rng, (8, 30), "f4")
    plan = wingbeat.Plan("rfftn", x, s=(8, 32))
    out = np.full(plan.shape, np.nan, plan.dtype)
    assert plan(x, out) is out
    assert_same(out, scipy.fft.rfftn(x, (8, 32)))


def test_a_plan_refuses_other_arrays():
    both = np.zeros((7, 4), complex)
    x = both[:4]
    plan = wingbeat.Plan("fftn", x)
    for other in (x[:3], x.T, x.astype("c8")):
        with pytest.raises(ValueError, match="but the plan has"):
            plan(other)
    frozen = x.copy()
    frozen.flags.writeable = False
    for out in (x, both[3:], x.copy().T, x.astype("c8"), x[:3].copy(), x.tolist(), frozen):
        with pytest.raises(ValueError, match=r"out must|read-only"):
            plan(x, out)
    with pytest.raises(ValueError, match="kind must be"):
        wingbeat.Plan("fft", x)
