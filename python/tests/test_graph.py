"""Graphs against the same steps done apart."""

import numpy as np
import pytest
from wingbeat._graph import C2C, C2R, FILTER, FILTER_REAL, R2C, Axis, Frames, Graph, run
from wingbeat._program import ELEMENT, combine, constant, operand, scalar


def test_windows_pad_and_crop(rng):
    x = rng.normal(size=(3, 10))
    graph = Graph(R2C, (Axis(1, 16, 2, 1, 5),), "complex128", double=True, scale=0.5)
    expected = np.fft.rfft(np.pad(x, ((0, 0), (2, 4))))[:, 1:6] / 2
    np.testing.assert_allclose(run(graph, x), expected)


def test_an_operand_must_broadcast():
    graph = Graph(C2C, (Axis(0, 8),), "complex64", load=ELEMENT * operand(0))
    with pytest.raises(ValueError, match=r"operand 0 has shape \(7,\)"):
        run(graph, np.ones(8), np.ones(7))


def test_too_many_operands_are_refused():
    load = sum(map(operand, range(9)), ELEMENT)
    with pytest.raises(ValueError, match="9 operands"):
        run(Graph(C2C, (Axis(0, 8),), "complex64", load=load), *np.ones((10, 8)))


def test_frames_programs_and_scalars(rng):
    x, window = rng.normal(size=(2, 1, 40)), rng.integers(1, 9, 8)
    store = combine("abs2", ELEMENT) * scalar(0) + constant(2)
    graph = Graph(R2C, (Axis(2, 8),), "float64", True, load=ELEMENT * operand(0), store=store)
    graph = graph._replace(frames=Frames(2, 1, 11, 8, -4, 4, reflect=True))
    padded = np.pad(x[:, 0], ((0, 0), (4, 4)), "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 8, axis=1)[:, ::4]
    for factor in (3, 0):
        expected = abs(np.fft.rfft(frames * window)) ** 2 * factor + 2
        np.testing.assert_allclose(run(graph, x, window, scalars=[factor]), expected)


def test_every_kind_has_both_signs(rng):
    z, h = rng.normal(size=(2, 9)) + 1j * rng.normal(size=(2, 9))
    for kind, x, expected in [
        (C2C, z, 9 * np.fft.ifft(z)),
        (R2C, z.real, 9 * np.fft.ihfft(z.real)),
        (C2R, z[:5], np.fft.hfft(z[:5], 9)),
        (FILTER, z, 9 * np.fft.fft(np.fft.ifft(z) * h)),
        (FILTER_REAL, z.real, 9 * np.fft.hfft(np.fft.ihfft(z.real) * h[:5], 9)),
    ]:
        graph = Graph(kind, (Axis(0, 9),), expected.dtype.name, double=True, backward=True)
        operands = {FILTER: [h], FILTER_REAL: [h[:5]]}.get(kind, [])
        graph = graph._replace(turn=ELEMENT * operand(0) if operands else ELEMENT)
        np.testing.assert_allclose(run(graph, x, *operands), expected)
