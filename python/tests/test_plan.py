import copy
import pickle
import tracemalloc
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
    for out in (x.astype("c8"), x[:3].copy(), both[4:], x.tolist(), frozen):
        with pytest.raises(ValueError, match="out must"):
            plan(x, out)
    with pytest.raises(ValueError, match="kind must be"):
        wingbeat.Plan("fft", x)


@pytest.mark.parametrize("kind", ["fftn", "idctn"])
def test_a_plan_runs_in_place(rng, xp, plans, kind):
    x = noise(rng, (6, 20, 48), "c8")
    there = xp.array(x)
    plan = wingbeat.Plan(kind, there, axes=(1, 2), norm="ortho", out=there)
    assert plan(there, there) is there and plans() == 1
    expected = getattr(scipy.fft, kind)(x, axes=(1, 2), norm="ortho")
    assert_same(there, expected)
    assert_same(plan(xp.array(x)), expected)


def test_real_plans_run_in_place_in_padded_rows(rng):
    x = noise(rng, (200, 300), "f8")
    spectrum = np.empty((200, 151), complex)
    rows = spectrum.view(float)[:, :300]
    forward = wingbeat.Plan("rfftn", rows, out=spectrum)
    inverse = wingbeat.Plan("irfftn", spectrum, out=rows)
    expected = scipy.fft.rfftn(x)
    for plan, given, out, wanted in ((forward, x, spectrum, expected), (inverse, None, rows, x)):
        if given is not None:
            rows[...] = given
        tracemalloc.start()
        plan(spectrum if given is None else rows, out)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 4
        tracemalloc.stop()
        assert_same(out, wanted)


def test_any_overlap_gives_the_right_result(rng, xp):
    x = noise(rng, (9, 8), "c16")
    plan = wingbeat.Plan("fftn", xp.array(x)[:8], axes=1)
    for view in (lambda a: a[1:], lambda a: a[:8].T, lambda a: a[7::-1]):
        both = xp.array(x)
        assert_same(plan(both[:8], view(both)), scipy.fft.fft(x[:8]))


def sample_plan(xp=np):
    """With all that a pickle holds."""
    window = xp.asarray(np.hanning(32))[::2]
    return wingbeat.Plan(
        "rfftn",
        xp.zeros((2, 100), "f4"),
        s=16,
        axes=1,
        norm="forward",
        frames=wingbeat.Framing(8, 4, True),
        load=lambda x, w: x * w,
        store=lambda y, g: abs(y * g + 1j) ** 2,
        operands={"w": window, "g": 2 - 1j},
        output_first=1,
        output_count=5,
        dtype="f4",
    )


def check_sample(plan, rng, xp=np):
    x = noise(rng, (2, 100), "f4")
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(x, ((0, 0), (4, 4)), "reflect"), 16, 1)
    spectra = np.fft.rfft(frames[:, ::8] * np.hanning(32)[::2], norm="forward")[..., 1:6]
    assert_same(plan(xp.asarray(x)), (abs(spectra * (2 - 1j) + 1j) ** 2).astype("f4"))
    assert_same(plan(xp.asarray(x), g=0), np.ones(spectra.shape, "f4"))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda p: pickle.loads(pickle.dumps(p))]
)
def test_a_plan_can_be_copied_and_pickled(rng, xp, clone):
    check_sample(clone(sample_plan(xp)), rng, xp)
    x = noise(rng, (5, 12), "c16")
    there = xp.array(x)
    assert_same(clone(wingbeat.Plan("fftn", there, out=there))(there, there), scipy.fft.fftn(x))


def test_a_pickle_of_each_format_still_loads(rng):
    """Each file is pickle.dumps(sample_plan(), 0) of the first release with that format."""
    for version in range(1, wingbeat._plan.PICKLE_VERSION + 1):
        sample = Path(__file__).parent / f"plan-{version}.pickle"
        check_sample(pickle.loads(sample.read_bytes()), rng)


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(wingbeat._plan, "PICKLE_VERSION", 99)
        stored = pickle.dumps(wingbeat.Plan("fftn", np.ones(4)))
    with pytest.raises(ValueError, match="pickled in format 99"):
        pickle.loads(stored)
