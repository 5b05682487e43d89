"""wingbeat.numpy against numpy.fft."""

import inspect
import pickle
import warnings

import numpy as np
import pytest
import wingbeat.numpy
from agreement import assert_same
from hypothesis import given
from hypothesis import strategies as st
from test_scipy import arrays
from wingbeat import _numpy


def refuse(*args, **kwargs):
    raise NotImplementedError("left to NumPy")


@st.composite
def calls(draw):
    name, ndim = draw(st.sampled_from(_numpy.NAMES)), draw(st.integers(1, 4))
    options = {"norm": draw(st.sampled_from([None, "backward", "ortho", "forward"]))}
    axis, length = st.integers(-ndim, ndim - 1), st.sampled_from([*range(1, 20), -1, 0, None])
    if name.endswith("fft"):
        options |= {"n": draw(length), "axis": draw(axis)}
    else:
        axes = draw(st.lists(axis, min_size=1, max_size=3))
        if draw(st.booleans()):
            options["axes"] = draw(st.sampled_from([list, tuple, np.array]))(axes)
        if draw(st.booleans()):
            options["s"] = [draw(length) for _ in axes]
    return name, draw(arrays(ndim)), options


def outcome(function, x, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return function(x, **options), [each.category for each in caught]


@given(calls())
def test_we_give_what_numpy_gives(call):
    name, x, options = call
    try:
        theirs, warned = outcome(getattr(np.fft, name), x, options)
    except (ValueError, TypeError, IndexError) as error:
        with pytest.raises(type(error)):
            outcome(getattr(wingbeat.numpy, name), x, options)
        return
    ours, we_warned = outcome(_numpy.make(name, refuse), x, options)
    assert we_warned == warned
    if np.asarray(x).dtype == "f2":  # for which NumPy rounds its scale to half precision
        assert ours.dtype == theirs.dtype
        ours, theirs = (y.view(y.real.dtype).astype("f2") for y in (ours.ravel(), theirs.ravel()))
        return np.testing.assert_allclose(ours, theirs, atol=0.01 * abs(theirs).max(initial=1))
    assert_same(ours, theirs, np.abs(np.asarray(x, complex)).max(initial=0))


def test_the_module_has_all_of_numpys():
    assert sorted(wingbeat.numpy.__all__) == sorted(np.fft.__all__)
    for name in np.fft.__all__:
        ours, theirs = getattr(wingbeat.numpy, name), getattr(np.fft, name)
        forms = [inspect.signature(f).parameters.values() for f in (ours, theirs)]
        assert [(p.name, p.default) for p in forms[0]] == [(p.name, p.default) for p in forms[1]]
        assert pickle.loads(pickle.dumps(ours)) is ours


def test_orders_many_axes_and_casts(rng):
    fftn, x = _numpy.make("fftn", refuse), rng.random((4, 6, 5)).transpose(1, 2, 0)
    assert fftn(x).strides == np.fft.fftn(x).strides
    assert_same(fftn(np.ones((2,) * 10)), np.fft.fftn(np.ones((2,) * 10)))
    for given_type, out_type in (("f8", "c8"), ("f4", "c16"), ("i2", "c16")):
        given, out = (9 * x).astype(given_type), np.empty(x.shape, out_type)
        assert fftn(given, out=out) is out
        assert_same(out, np.fft.fftn(given.astype(float)).astype(out_type))


class Overriding:
    def __array_function__(self, function, types, args, kwargs):
        return function, args[1:], kwargs


def test_long_doubles_and_other_libraries_arrays_stay_with_numpy():
    x = np.arange(6, dtype=np.longdouble)
    np.testing.assert_array_equal(wingbeat.numpy.rfft(x), np.fft.rfft(x), strict=True)
    assert wingbeat.numpy.fft(Overriding(), 4, axis=0) == (np.fft.fft, (4,), {"axis": 0})


def test_a_warning_names_the_callers_line():
    with pytest.warns(DeprecationWarning) as caught:
        wingbeat.numpy.fftn(np.ones((2, 2)), (4, 4))
    assert caught[0].filename == __file__
