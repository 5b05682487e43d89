"""From the shapes and strides of arrays to the axes of a native problem."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ._arguments import type_name
from ._arrays import Host

Shape = tuple[int, ...]


class Layout(NamedTuple):
    """All that a plan depends on in an array. Strides are in bytes."""

    shape: Shape
    strides: Shape
    dtype: Any


class Operand:
    """How arrays of one layout reach the library: as they are, or else as a packed copy."""

    def __init__(
        self, arrays: Host, layout: Layout, is_complex: bool, double: bool, copy: bool = False
    ) -> None:
        self.dtype = arrays.type_named(type_name(is_complex, double))
        size = 4 << (is_complex + double)
        self.copy = copy or layout.dtype != self.dtype or any(s % size for s in layout.strides)
        self.strides = packed(layout.shape) if self.copy else [s // size for s in layout.strides]


def packed(shape: Sequence[int]) -> list[int]:
    strides = [1] * len(shape)
    for axis in reversed(range(1, len(shape))):
        strides[axis - 1] = strides[axis] * shape[axis]
    return strides


def split_axes(
    shape: Sequence[int], axes: list[int], *strides: list[int]
) -> tuple[list[list[int]], list[int], list[list[int]]]:
    """Each array's strides along `axes`; then the other axes as a batch shape and its strides.

    An array may have 64 axes and a batch only 8, so neighbours that can be merged are.
    """
    lengths: list[int] = []
    steps: list[list[int]] = []
    for axis, n in enumerate(shape):
        if axis in axes or n == 1:
            continue
        step = [each[axis] for each in strides]
        if steps and steps[-1] == [n * stride for stride in step]:
            n *= lengths.pop()
            steps.pop()
        lengths.append(n)
        steps.append(step)
    return (
        [[each[axis] for axis in axes] for each in strides],
        lengths,
        [[step[i] for step in steps] for i in range(len(strides))],
    )
