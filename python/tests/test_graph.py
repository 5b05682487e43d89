"""Graphs against the same steps done apart."""

import numpy as np
import pytest
from wingbeat._graph import C2C, R2C, Axis, Graph, run
from wingbeat._program import ELEMENT, operand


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
