import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


@pytest.mark.parametrize("name", ["spectrogram", "sharpen"])
def test_an_example_ends_in_a_picture(name, tmp_path):
    image = pytest.importorskip("matplotlib.image")
    script = Path(__file__).parents[1] / "examples" / f"{name}.py"
    subprocess.run([sys.executable, script, "--output", tmp_path / "out.png"], check=True)
    assert image.imread(tmp_path / "out.png")[..., :3].std() > 0.1
