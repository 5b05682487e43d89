"""Whatever scipy.fft gives, we give; whatever it refuses, we refuse."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wingbeat
from agreement import FOURIER, REAL_TO_REAL, assert_same, noise
from hypothesis import given
from hypothesis import strategies as st

DTYPES = ["f8", "f4", "c16", "c8", "f2", "i4", "u1", "?", ">f8", ">c8", ">i2"]
NAMES = [name for name in wingbeat.__all__ if name in scipy.fft.__all__]


def unaligned(x):
    shifted = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    shifted[...] = x
    return shifted


def field(x):
    records = np.zeros(x.shape, [("x", x.dtype), ("other", "f8")])
    records["x"] = x
    return records["x"]


FORMS = [
    np.asarray,
    np.asfortranarray,
    np.flip,
    lambda x: np.repeat(x, 2, -1)[..., ::2],
    lambda x: np.broadcast_to(x[:1], x.shape),
    lambda x: x.tolist(),
    unaligned,
    field,
]


@st.composite
def arrays(draw, ndim, lengths=None):
    if lengths is None:
        lengths = st.sampled_from([*range(1, 13), 16, 17, 30, 0])
    shape = draw(st.tuples(*[lengths] * ndim))
    x = noise(np.random.default_rng(draw(st.integers(0, 99))), shape, draw(st.sampled_from(DTYPES)))
    return draw(st.sampled_from(FORMS))(x)


@st.composite
def calls(draw, families):
    ndim = draw(st.integers(1, 4))
    name = draw(st.sampled_from(families))
    suffix = draw(st.sampled_from(["", "n"] if name in REAL_TO_REAL else ["", "2", "n"]))
    options = {"norm": draw(st.sampled_from([None, "backward", "ortho", "forward"]))}
    length = st.sampled_from([*range(1, 20), 64, -1, 0])
    if suffix:
        axes = draw(st.permutations(range(ndim)))[: draw(st.sampled_from([2, 1, 3, 4, 0]))]
        if draw(st.booleans()):
            options["axes"] = [axis - ndim * draw(st.integers(0, 1)) for axis in axes]
        if axes and draw(st.booleans()):
            options["s"] = [draw(length) for _ in axes]
    else:
        options |= {"n": draw(st.none() | length), "axis": draw(st.integers(-ndim, ndim - 1))}
    if name in REAL_TO_REAL:
        options["type"] = draw(st.integers(1, 4))
        options["orthogonalize"] = draw(st.sampled_from([None, True, False]))
    options["workers"] = draw(st.sampled_from([None, 2, -1]))
    return name + suffix, draw(arrays(ndim)), options


def from_scipy(name, x, options):
    """SciPy's result, but for two slips of its own."""
    function = getattr(scipy.fft, name)
    if 0 in (options.get("n"), *options.get("s", ())):  # irfft takes that for 1
        raise ValueError
    if x.dtype.kind == "c" and options.get("orthogonalize") is not None:  # it is then ignored
        return function(x.real, **options) + 1j * function(x.imag, **options)
    return function(x, **options)


def compare(name, x, options):
    before = np.array(x)
    try:
        theirs = from_scipy(name, before.copy(), options)
    except (ValueError, TypeError, IndexError, RuntimeError):
        with pytest.raises((ValueError, TypeError)):
            getattr(wingbeat, name)(x, **options)
        return
    ours = getattr(wingbeat, name)(x, **options)
    np.testing.assert_array_equal(x, before)
    if options.get("axes") == []:  # SciPy gives back the input itself, in whatever type it has
        np.testing.assert_array_equal(ours, theirs)
    else:
        size = np.abs(before.astype(complex)).max(initial=0)
        assert_same(ours, theirs, size)
        out = np.flip(np.full(ours.shape[::-1], np.nan, ours.dtype).T)
        assert getattr(wingbeat, name)(x, out=out, **options) is out
        assert_same(out, theirs, size)
        assert_same(getattr(wingbeat, name)(before, overwrite_x=True, **options), theirs, size)


@given(calls(FOURIER))
def test_fourier_transforms(call):
    compare(*call)


@given(calls(REAL_TO_REAL))
def test_cosine_and_sine_transforms(call):
    compare(*call)


@given(st.data(), st.integers(1, 3), st.sampled_from(["full", "same", "valid"]))
def test_convolve(data, ndim, mode):
    a, b = (np.asarray(data.draw(arrays(ndim, st.integers(1, 9)))) for _ in "ab")
    try:
        theirs = scipy.signal.fftconvolve(a.astype(complex), b.astype(complex), mode)
    except ValueError:
        with pytest.raises(ValueError, match="must fit"):
            wingbeat.convolve(a, b, mode)
        return
    ours = wingbeat.convolve(a, b, mode)
    assert ours.dtype == np.result_type(*(scipy.fft.dct(x).dtype for x in (a, b)))
    theirs = theirs if ours.dtype.kind == "c" else theirs.real
    size = np.linalg.norm(a.astype(complex)) * np.linalg.norm(b.astype(complex))
    assert_same(ours, theirs.astype(ours.dtype), size)


def test_convolve_broadcasts_and_wraps(rng):
    a, b = noise(rng, (3, 1, 5000), "f8"), noise(rng, (1, 4, 31), "f8")
    assert_same(wingbeat.convolve(a, b, axes=-1), scipy.signal.fftconvolve(a, b, axes=-1))
    assert_same(wingbeat.convolve([1, 2, 3], [0, 1], "circular"), np.array([3.0, 1, 2]))
    assert wingbeat.convolve([], [1]).size == 0
    assert wingbeat.convolve(2, 3) == 6


@pytest.mark.parametrize("name", NAMES)
def test_signature_and_name(name):
    ours, theirs = getattr(wingbeat, name), getattr(scipy.fft, name)
    parameters = [inspect.signature(f).parameters.values() for f in (ours, theirs)]
    assert [(p.name, p.default) for p in parameters[0] if p.name != "out"] == [
        (p.name, p.default) for p in parameters[1]
    ]
    assert pickle.loads(pickle.dumps(ours)) is ours


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("fft", {"n": 0}),
        ("fft", {"n": 4.0}),
        ("fft", {"axis": 2}),
        ("fft", {"norm": "Ortho"}),
        ("fft", {"workers": 0}),
        ("fft", {"workers": -10_000}),
        ("fft", {"plan": 1}),
        ("fftn", {"axes": (0, -2)}),
        ("fftn", {"s": (2, 2, 2)}),
        ("fftn", {"s": (2.5, 2)}),
        ("rfftn", {"axes": ()}),
        ("dct", {"type": 5}),
    ],
)
def test_mistakes_raise_what_scipy_raises(name, options):
    x = np.ones((3, 4))
    with pytest.raises(Exception) as theirs:
        getattr(scipy.fft, name)(x, **options)
    with pytest.raises(theirs.type):
        getattr(wingbeat, name)(x, **options)


def test_limits():
    with pytest.raises(ValueError, match="rank"):
        wingbeat.fftn(np.ones((2,) * 9))
    with pytest.raises(ValueError, match="points"):
        wingbeat.fft([1], n=2**41)
    with pytest.raises(TypeError, match="not offered"):
        wingbeat.fft(np.ones(4, np.longdouble))
    many = np.ones((2,) * 12)
    assert_same(wingbeat.fft(many, axis=5), scipy.fft.fft(many, axis=5))


@pytest.mark.parametrize(("name", "workers"), [("fft", 1), ("irfft", 2), ("dct", 2)])
def test_more_loops_than_a_plan_has(rng, name, workers):
    x = noise(rng, (32, 3, *[2] * 9), "c16").T
    expected = getattr(scipy.fft, name)(x)
    assert_same(getattr(wingbeat, name)(x, workers=workers), expected)
    assert_same(getattr(wingbeat, name)(x, workers=workers, overwrite_x=True), expected)


@pytest.mark.parametrize("name", ["rfftn", "irfftn"])
def test_only_what_is_not_cropped_is_converted(rng, name):
    recording = rng.integers(-999, 999, (2, 1 << 18), "i2")
    tracemalloc.start()
    found = getattr(wingbeat, name)(recording, (-1, 64))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < recording.nbytes
    assert_same(found, getattr(scipy.fft, name)(recording, (-1, 64)))


def test_backend(rng, runs):
    x = noise(rng, (6, 40), "f8")
    expected = scipy.fft.rfft2(x), scipy.fft.dct(x, 3), scipy.signal.fftconvolve(x, x)
    with scipy.fft.set_backend(wingbeat, only=True), scipy.fft.set_workers(2):
        found = scipy.fft.rfft2(x=x), scipy.fft.dct(x, 3), scipy.signal.fftconvolve(x, x)
    assert len(runs) == 5
    for ours, theirs in zip(found, expected, strict=True):
        assert_same(ours, theirs)


def test_the_global_backend_leaves_to_scipy_what_we_lack(rng):
    x = noise(rng, 512, "f8")

    def transforms():
        many_axes, wide = x.reshape((2,) * 9), list(x.astype(np.longdouble))
        return scipy.fft.fftn(many_axes), scipy.fft.fft(wide), scipy.fft.fht(x, 0.1, 0)

    expected = transforms()
    scipy.fft.set_global_backend(wingbeat)
    try:
        for found, theirs in zip(transforms(), expected, strict=True):
            assert_same(found, theirs)
    finally:
        scipy.fft.set_global_backend("scipy", try_last=True)


@pytest.mark.parametrize("name", ["fft", "ifft2", "dct", "idstn"])
@pytest.mark.parametrize("dtype", ["c8", "c16", "f8"])
def test_overwrite_x_needs_no_second_array(rng, name, dtype):
    x = noise(rng, (37, 64, 24), dtype).transpose(0, 2, 1)
    expected, before = getattr(scipy.fft, name)(x, norm="ortho"), x.copy()
    tracemalloc.start()
    y = getattr(wingbeat, name)(x, norm="ortho", overwrite_x=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same(y, expected)
    if y.dtype == x.dtype:
        assert y is x and peak < x.nbytes / 2
    else:
        np.testing.assert_array_equal(x, before)


def test_overwrite_x_spares_what_cannot_be_written(rng):
    signal = noise(rng, 40, "c16")
    before = signal.copy()
    for writeable, hop in ((True, 3), (False, 8)):
        frames = np.lib.stride_tricks.sliding_window_view(signal, 8, writeable=writeable)[::hop]
        assert_same(wingbeat.fft(frames, overwrite_x=True), scipy.fft.fft(frames))
        np.testing.assert_array_equal(signal, before)


def test_out_may_overlap_the_input(rng):
    for view in (np.s_[:5], np.s_[2:], np.s_[4::-1]):
        both = noise(rng, (7, 12), "c16")
        expected = scipy.fft.fft(both[:5])
        assert_same(wingbeat.fft(both[:5], out=both[view]), expected)


def test_out_must_suit_the_result():
    x = np.ones((4, 6), complex)
    frozen, shared = x.copy(), np.lib.stride_tricks.as_strided(x.copy(), strides=(16, 16))
    frozen.flags.writeable = False
    for out in (
        x[:3].copy(),
        x[:, :5].copy(),
        x[0].copy(),
        x.astype("c8"),
        x.tolist(),
        frozen,
        shared,
    ):
        with pytest.raises(ValueError, match="out must"):
            wingbeat.fft(x, out=out)


def test_next_fast_len():
    smooth = [n for n in range(1, 1100) if 210**11 % n == 0]
    for target in range(2, 1000):
        assert wingbeat.next_fast_len(target) == next(n for n in smooth if n >= target)
        even = next(n for n in smooth if n >= target and n % 2 == 0)
        assert wingbeat.next_fast_len(target, real=True) == even
    assert [wingbeat.next_fast_len(n) for n in (0, 1, 2**40)] == [0, 1, 2**40]
    with pytest.raises(ValueError, match="target is -1"):
        wingbeat.next_fast_len(-1)
