"""The extension's own way with NumPy arrays, where test_scipy.py's small ones do not lead it."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import wingbeat
from agreement import assert_same, noise
from test_scipy import field, unaligned

CALLS = [
    ("fft", "c8", {}),
    ("ifft", "f8", {"norm": "ortho"}),
    ("rfft", "f2", {}),
    ("ihfft", "f4", {}),
    ("irfft", "f8", {"norm": "forward"}),
    ("hfft", "c16", {}),
    ("idct", "c16", {"norm": "ortho"}),
    ("dst", "f4", {"type": 1}),
]


@pytest.mark.parametrize(("name", "dtype", "options"), CALLS)
def test_large_arrays_are_fitted_and_cut_up(rng, name, dtype, options):
    x = noise(rng, (67, 35, 37), dtype)
    for view, axis, n, workers in [
        (np.asarray, 2, None, None),
        (np.flip, 2, 31, None),
        (np.asarray, 1, 40, 2),
        (np.transpose, 2, 64, None),
        (unaligned, 0, None, 2),
        (field, 1, 5, None),
        (lambda x: x[:9, ::-2], 1, 21, None),
    ]:
        given = {"axis": axis, "n": n, "workers": workers, **options}
        # SciPy 1.18 refuses some of these strides.
        expected = getattr(scipy.fft, name)(view(x).copy(), **given)
        assert_same(getattr(wingbeat, name)(view(x), **given), expected)
        out = np.full(expected.shape[::-1], np.nan, expected.dtype).T
        assert_same(getattr(wingbeat, name)(view(x), out=out, **given), expected)
        assert_same(getattr(wingbeat, name)(view(x.copy()), overwrite_x=True, **given), expected)


def test_all_of_numpys_axes(rng):
    most = 64 if np.__version__ >= "2" else 32
    x = noise(rng, (3, 5, 2), "c16")
    found = wingbeat.idct(x.reshape(3, *[1] * (most - 3), 5, 2), axis=-2, norm="ortho")
    assert_same(found.reshape(x.shape), scipy.fft.idct(x, axis=1, norm="ortho"))


def test_subclasses_give_plain_arrays_and_may_be_written(rng):
    class Signal(np.ndarray):
        pass

    x = noise(rng, 12, "c16")
    assert type(wingbeat.fft(x.view(Signal))) is np.ndarray
    out = np.empty_like(x).view(Signal)
    assert wingbeat.fft(x, out=out) is out
    assert_same(np.asarray(out), scipy.fft.fft(x))


@pytest.mark.parametrize("n", [2**40 + 1, 2**63, 2**200, -(2**200)])
def test_a_length_past_the_limit_is_refused(n):
    with pytest.raises(ValueError, match="point"):
        wingbeat.fftn(np.ones(4), [n])


def test_no_reference_is_kept():
    x, out, wrong = np.ones(8), np.empty(5, "c16"), np.empty(6, "c16")
    before = [sys.getrefcount(each) for each in (x, out, wrong)]
    wingbeat.rfft(x, out=out)
    wingbeat.dct(x, overwrite_x=True)
    with pytest.raises(ValueError, match=r"\(5,\) and complex128"):
        wingbeat.rfft(x, out=wrong)
    assert [sys.getrefcount(each) for each in (x, out, wrong)] == before


def test_threads_plan_at_once_and_get_the_same_bits(rng):
    x = noise(rng, 700, "f8")
    lengths = [*range(1, 700, 3)] * 3
    alone = {n: wingbeat.rfft(x[:n]) for n in set(lengths)}
    wingbeat.clear_cache()
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda n: np.array_equal(wingbeat.rfft(x[:n]), alone[n]), lengths))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fft", {"workers": 2}),
        ("irfft2", {"workers": -1}),
        ("dct", {"type": 3, "orthogonalize": True}),
        ("idstn", {"type": 2, "workers": 2, "orthogonalize": False}),
    ],
)
def test_an_option_may_be_an_array_of_no_dimensions(rng, name, options):
    x = noise(rng, (6, 10), "f8")
    boxed = {key: np.array(value) for key, value in options.items()}
    assert_same(getattr(wingbeat, name)(x, **boxed), getattr(scipy.fft, name)(x, **boxed))


def test_such_options_reach_the_plans_of_one_layout(rng):
    x, two = noise(rng, 64, "f8"), np.array(2)
    assert_same(wingbeat.fftc(x, workers=two), wingbeat.fftc(x))
    assert_same(wingbeat.stft(x, 16, workers=two), wingbeat.stft(x, 16))
    assert_same(wingbeat.dctn(x, two, axes=(), workers=two), x)
    with pytest.raises(TypeError):
        wingbeat.fft(x, workers=np.array([2, 2]))
