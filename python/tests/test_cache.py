"""What the functions keep between calls, and when they plan again."""

import ctypes
import gc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
import scipy.fft
import wingbeat
from agreement import assert_same, noise


@pytest.fixture
def limit():
    before = wingbeat.cache_info().limit
    yield wingbeat.set_cache_limit
    wingbeat.set_cache_limit(before)


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft", "dct"])
def test_a_new_input_length_does_not_plan(rng, plans, name):
    x = noise(rng, (40, 3), "f8")
    for m in range(1, 40):
        for part, axis in ((x[:m, 0].copy(), 0), (x[:m], 0), (x[:m].T.copy(), 1)):
            found = getattr(wingbeat, name)(part, n=24, axis=axis)
            assert_same(found, getattr(scipy.fft, name)(part, n=24, axis=axis))
    assert plans() <= 4


@pytest.mark.parametrize(
    ("name", "view", "options"),
    [
        ("fft", lambda x: x[:, 0, 0], {}),
        ("rfft", lambda x: x[:, 0, 0, ::-2], {"workers": 2}),
        ("irfft", lambda x: x, {"n": 7}),
        ("fft", lambda x: x.astype("i4"), {"axis": 2}),
        ("idctn", lambda x: x + 1j, {"axes": (2, 3), "norm": "ortho"}),
        ("dct", lambda x: x[:, 0].copy(), {"norm": "ortho", "overwrite_x": True}),
    ],
)
def test_a_new_batch_does_not_plan(rng, plans, name, view, options):
    x = 9 * noise(rng, (600, 2, 3, 8), "f8")
    for batch in (600, *range(1, 35), 255, 256, 273, 511):
        found = getattr(wingbeat, name)(view(x[:batch]), **options)
        assert_same(found, getattr(scipy.fft, name)(view(x[:batch]), **options))
    assert plans() == 3  # for 1, 16 and 256 items


@pytest.mark.parametrize(
    ("name", "view", "options"),
    [
        ("rfft", lambda x: x[0, 0], {"axis": 0}),
        ("fft", lambda x: x[0, 0].copy(), {"axis": -2}),
        ("irfft", lambda x: x[0, ::-1, 0, ::-1] + 1j, {"axis": 0, "n": 7}),
        ("ifftn", lambda x: np.asfortranarray(x[0], "c8"), {"axes": (1, 0)}),
        ("hfft", lambda x: x[:, :, :2].astype("i2"), {"axis": 2, "workers": 2}),
        ("idctn", lambda x: (x + 1j)[: 1 + x.shape[-1] % 2], {"axes": (1, 2), "norm": "ortho"}),
    ],
)
def test_a_new_count_of_columns_does_not_plan(rng, plans, name, view, options):
    x = 9 * noise(rng, (2, 3, 5, 100), "f8")
    for m in (*range(9, 35), 63, 64, 65, 100):
        found = getattr(wingbeat, name)(view(x[..., :m]), **options)
        assert_same(found, getattr(scipy.fft, name)(view(x[..., :m]), **options))
        out = np.empty_like(found, order="F")[..., ::-1]
        assert getattr(wingbeat, name)(view(x[..., :m]), out=out, **options) is out
        assert found.flags.c_contiguous and np.array_equal(out, found)
    assert plans() == 1


def test_long_columns_share_two_plans(rng, plans):
    x = noise(rng, (1000, 40), "f4")
    for m in (5, 7, 9, 31, 33, 40):
        assert_same(wingbeat.rfft(x[:, :m], axis=0), scipy.fft.rfft(x[:, :m], axis=0))
    assert plans() == 2


def test_short_convolutions_share_a_few_plans(rng):
    wingbeat.clear_cache()
    x = noise(rng, (2, 256), "f8")
    for m in range(129, 257):
        assert_same(wingbeat.convolve(x[0, :m], x[1, :9]), np.convolve(x[0, :m], x[1, :9]))
    assert wingbeat.cache_info().plans == 4


def test_the_cache_keeps_to_its_limit(plans, limit):
    limit(1 << 20)
    for n in range(1000, 1040):
        wingbeat.fft(np.ones(n, "c16"))
        wingbeat.fft(np.ones(8, "c16"))
        assert 0 < wingbeat.cache_info().nbytes <= 1 << 20
    assert plans() == 41  # the one in constant use has stayed
    wingbeat.clear_cache()
    assert wingbeat.cache_info() == (0, 0, 1 << 20)
    limit(0)
    assert_same(wingbeat.fft([1, 1]), np.array([2, 0j]))
    assert wingbeat.cache_info() == (0, 0, 0)
    with pytest.raises(ValueError, match="negative"):
        limit(-1)


def test_short_plans_are_kept_once_they_are_used_again(plans):
    x = np.ones(200)
    for _ in range(3):
        wingbeat.rfft(x)
    for n in range(1, 101):
        wingbeat.rfft(x[:n])
    assert plans() == 101 and wingbeat.cache_info().plans < 30
    for n in [*range(1, 101)] * 3:
        wingbeat.rfft(x[:n])
    wingbeat.rfft(x)
    assert plans() <= 201 and wingbeat.cache_info().plans == 101


def test_threads_share_a_cache_that_is_too_small(limit):
    limit(200_000)
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda i: wingbeat.rfft(np.ones(1 + i % 7))[0], range(700))
        np.testing.assert_allclose(list(sums), 1 + np.arange(700) % 7)
    assert 0 < wingbeat.cache_info().nbytes <= 200_000


class Heap(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (("fields", ctypes.c_size_t * 10),)


def heap_bytes():
    gc.collect()
    function = getattr(ctypes.CDLL(None), "mallinfo2", None) or pytest.skip("needs glibc 2.33")
    function.restype = Heap
    fields = function().fields
    return fields[4] + fields[7]  # mapped, and in use in the arenas


@pytest.mark.parametrize("n", [4096, 10007, 3 * 8209, 200003, 2**18, 10**5])
def test_the_bytes_counted_cover_the_bytes_held(limit, n):
    wingbeat.clear_cache()
    x = np.ones(n)
    sines = [(partial(wingbeat.dst, type=type), x) for type in (1, 4)]
    convolve = partial(wingbeat.convolve, x), x
    for function, given in ((wingbeat.fft, x + 0j), (wingbeat.rfft, x), *sines, convolve):
        before = heap_bytes()
        function(given)
        limit(wingbeat.cache_info().limit)  # which frees the work area
        assert heap_bytes() - before <= wingbeat.cache_info().nbytes
        wingbeat.clear_cache()
        assert heap_bytes() - before < 1 << 17
