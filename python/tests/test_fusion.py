"""Plans with programs, types and index maps, against the same steps done apart."""

import math
import tracemalloc

import numpy as np
import pytest
import scipy.fft
import wingbeat
from agreement import assert_same, noise, to_host
from wingbeat import Framing, Plan

PROGRAMS = [
    lambda x, a, g: x * a * g,
    lambda x, a, g: (g - x) / (abs(a) ** 2 + 1),
    lambda x, a, g: x.real * a.conj() - 2j * x.imag + g,
    lambda x, a, g: np.conj(x) * np.abs(a) + np.real(-x) ** 3 * np.float32(0.5) * g,
    lambda x, a, g: np.square(abs(x + g)) * (3 + abs(a)) ** -2,
]


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize("where", ["load", "turn", "store"])
@pytest.mark.parametrize(("given", "held"), [("c8", "f4"), ("f8", "c8")])
def test_a_program_runs_where_it_stands(rng, xp, program, where, given, held):
    x, a, b = noise(rng, (3, 12, 10), given), *noise(rng, (2, 3, 1, 10), held)
    kind, operands = "fftfilter" if where == "turn" else "fftn", {"a": xp.asarray(a), "g": 0.5}
    plan = Plan(kind, xp.asarray(x), axes=(1, 2), operands=operands, **{where: program})

    def apart(a, g):
        a = a.astype(complex) if given == "f8" else a
        y = scipy.fft.fft2(program(x, a, g) if where == "load" else x)
        y = y if where == "load" else program(y, a, g)
        return scipy.fft.ifft2(y) if where == "turn" else y

    assert_same(plan(xp.asarray(x)), apart(a, 0.5))
    assert_same(plan(xp.asarray(x), a=xp.asarray(b)[::-1], g=0), apart(b[::-1], 0))


def test_a_function_is_traced_once_and_may_hold_arrays(rng, xp):
    x, weights, calls = noise(rng, (4, 16), "f4"), noise(rng, 16, "f4"), []
    there = xp.asarray(weights)

    def load(value, unused=3):
        calls.append(value)
        return there * value * there * unused

    plan = Plan("rfftn", xp.asarray(x), axes=1, load=load, store=xp.abs)
    for _ in range(2):
        assert_same(plan(xp.asarray(x)), abs(scipy.fft.rfft(3 * weights**2 * x)))
    assert len(calls) == 1


def test_operands_broadcast_the_batch_and_may_be_masks(rng, xp):
    image, coils = noise(rng, (1, 9, 12), "f4"), noise(rng, (4, 9, 12), "c8")
    mask = rng.random((9, 1)) < 0.5
    plan = Plan(
        "fftn",
        xp.asarray(image),
        axes=(1, 2),
        norm="ortho",
        center=True,
        load=lambda x, coils: x * coils,
        store=lambda y, mask, phase: y * mask * phase,
        operands={"coils": xp.asarray(coils), "mask": xp.asarray(mask), "phase": 1j},
    )
    spectra = scipy.fft.fft2(np.fft.ifftshift(image * coils, (1, 2)), norm="ortho")
    assert_same(
        plan(xp.asarray(image), phase=2 - 1j), np.fft.fftshift(spectra, (1, 2)) * mask * (2 - 1j)
    )


def test_windows_wrap_around_zero(rng, xp):
    x, modes = noise(rng, (2, 16, 20), "f8"), np.arange(-3, 3)
    low = Plan("rfftn", xp.asarray(x), axes=(1, 2), output_first=(-3, 0), output_count=(6, 4))
    expected = scipy.fft.rfft2(x)[:, modes, :4]
    found = low(xp.asarray(x))
    assert_same(found, expected)
    whole = np.zeros((2, 16, 11), complex)
    whole[:, modes, :4] = expected
    back = Plan("irfftn", found, s=(16, 20), axes=(1, 2), input_first=(-3, 0))
    assert_same(back(found), scipy.fft.irfft2(whole))


def test_center_leaves_a_halved_axis_as_it_is(rng, xp):
    x = noise(rng, (7, 9), "f8")
    found = Plan("rfftn", xp.asarray(x), center=True)(xp.asarray(x))
    assert_same(found, np.fft.fftshift(scipy.fft.rfftn(np.fft.ifftshift(x)), 0))
    assert_same(Plan("irfftn", found, s=x.shape, center=True)(found), x)


@pytest.mark.parametrize("type", [1, 2, 3])
def test_orthogonalized_ends_follow_the_maps(rng, xp, type):
    x, a = noise(rng, (3, 6, 8), "f8"), noise(rng, 8, "f8")
    plan = Plan(
        "dctn",
        xp.asarray(x),
        axes=(1, 2),
        norm="ortho",
        type=type,
        load=lambda x: x + 1,
        store=lambda y, a: y * y * a,
        operands={"a": xp.asarray(a)},
        input_first=(2, 0),
        output_first=(0, -1),
    )
    y = scipy.fft.dctn(np.roll(x + 1, 2, 1), type, axes=(1, 2), norm="ortho")
    assert_same(plan(xp.asarray(x)), np.roll(y, 1, 2) ** 2 * a)


def test_frames_along_an_inner_axis(rng, xp):
    x = noise(rng, (50, 3), "c8")
    plan = Plan("fftn", xp.asarray(x), s=12, axes=0, frames=Framing(hop=5, pad=2))
    padded = np.pad(x, ((2, 2), (0, 0)))
    frames = np.stack([padded[i : i + 12] for i in range(0, 43, 5)])
    assert_same(plan(xp.asarray(x)), scipy.fft.fft(frames, axis=1))


def test_each_side_has_its_own_type(rng, xp):
    x = noise(rng, (4, 30), "f2")
    power = abs(scipy.fft.rfft(x.astype(float))) ** 2
    for dtype in ("f2", "f4", "f8"):
        plan = Plan("rfftn", xp.asarray(x), axes=1, store=lambda y: abs(y) ** 2, dtype=dtype)
        found = to_host(plan(xp.asarray(x)))
        assert found.dtype == dtype
        np.testing.assert_allclose(found, power, atol=4 * np.finfo(dtype).eps * power.max())


@pytest.mark.parametrize(
    ("name", "dtype", "options"),
    [
        ("fft", "f4", {}),
        ("hfft", "c8", {}),
        ("irfft", "f8", {}),
        ("rfft", "f2", {}),
        ("dct", "f4", {"type": 1, "norm": "ortho"}),
        ("idctn", "f8", {"norm": "ortho"}),
    ],
)
def test_the_input_is_not_copied(rng, name, dtype, options):
    x = noise(rng, (300, 513), dtype)
    expected = getattr(scipy.fft, name)(x, **options)
    getattr(wingbeat, name)(x, **options)
    tracemalloc.start()
    found = getattr(wingbeat, name)(x, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < found.nbytes + x.nbytes / 4
    assert_same(found, expected)


@pytest.mark.parametrize(
    ("program", "named"),
    [
        (np.exp, "exp is not"),
        (lambda x: np.sqrt(abs(x)), "sqrt is not"),
        (lambda x: np.where(1, x, 0), "where is not"),
        (lambda x: np.add.reduce(x), "add.reduce is not"),
        (lambda x: np.multiply(x, 2, dtype="f4"), "multiply with dtype"),
        (lambda x: x**0.5, r"\*\* 0.5 is not"),
        (lambda x: 2**x, r"\*\* of a variable"),
        (lambda x: x if x else 0, "a condition is not"),
        (lambda x: x * (abs(x) > 1), "comparison is not"),
        (lambda x: x * (x == 0), "comparison is not"),
        (lambda x: x[0], "indexing is not"),
        (lambda x: x.sum(), r"\.sum is not"),
        (lambda x: math.sin(x.real), "as by math"),
        (lambda x, w: x * w, "takes 'w'"),
        (lambda x: None, "not on None"),
    ],
)
def test_an_unsupported_operation_is_named(program, named):
    with pytest.raises(TypeError, match=named):
        Plan("fftn", np.ones(8), load=program)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("rfftn", {"load": lambda x: x * 1j}, "complex ones that load gives"),
        ("fftn", {"dtype": "f4"}, "let store take a real part"),
        ("fftn", {"dtype": "i4"}, "must be one of"),
        ("fftn", {"turn": abs}, "no other kind"),
        ("fftfilter", {}, "need a turn"),
        ("fftn", {"operands": {"w": 1}}, "no program has a parameter"),
        ("fftn", {"load": lambda x: x * np.ones(7)}, "does not broadcast"),
        ("fftn", {"load": lambda x: x ** (2**60)}, "at most 32 instructions"),
        ("fftn", {"load": lambda x: sum(x * i for i in range(12))}, "instructions"),
        ("fftn", {"output_count": 9}, "output_count is 9"),
        ("fftn", {"input_first": (1, 2)}, "a number for each"),
        ("fftn", {"center": True, "input_first": 1}, "center stands for"),
        ("fftn", {"frames": Framing(2)}, "frames need s"),
        ("fftn", {"s": 12, "frames": Framing(2)}, "a frame takes 12 samples"),
        ("fftn", {"s": 12, "frames": Framing(2, 8, True)}, "too short to reflect"),
    ],
)
def test_a_mistake_is_explained(kind, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Plan(kind, np.ones(8), **options)


def test_a_call_takes_only_operands_like_the_plans():
    x = np.ones(8)
    plan = Plan("fftn", x, load=lambda x, w, g: x * w * g, operands={"w": x, "g": 1})
    for values in ({"w": x[:4]}, {"w": x.astype("f4")}, {"w": 2}, {"g": x}, {"g": 1j}, {"h": 1}):
        with pytest.raises((TypeError, ValueError), match=r"must be|no operand"):
            plan(x, **values)


def test_out_may_be_an_operand(rng):
    x, w = noise(rng, (2, 40, 64), "c16")
    expected = scipy.fft.fft(x * w[::-1])
    assert_same(Plan("fftn", x, axes=1, load=lambda x: x * w[::-1])(x, w), expected)
