"""From the shapes and strides of arrays to the axes of a native problem."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ._arguments import type_name
from ._arrays import Array, Host

Shape = tuple[int, ...]


class Layout(NamedTuple):
    """All that a plan depends on in an array. Strides are in bytes."""

    shape: Shape
    strides: Shape
    dtype: Any


def layout_of(arrays: Host, x: Array) -> Layout:
    """Libraries disagree on the stride of an axis of length 1, which means nothing."""
    strides = [stride * (n > 1) for n, stride in zip(x.shape, arrays.strides(x), strict=True)]
    return Layout(tuple(x.shape), tuple(strides), x.dtype)


def is_distinct(arrays: Host, x: Array) -> bool:
    """Whether each axis steps over all that lies within it, so that no two elements meet."""
    span = x.itemsize
    for stride, n in sorted(zip(map(abs, arrays.strides(x)), x.shape, strict=True)):
        if n > 1 and stride < span:
            return False
        span += stride * (n - 1)
    return True


class Operand:
    """How arrays of one layout reach the library: as they are, or else as a packed copy."""

    def __init__(self, arrays: Host, layout: Layout, is_complex: bool, double: bool) -> None:
        self.dtype = arrays.type_named(type_name(is_complex, double))
        size = 4 << (is_complex + double)
        self.copy = layout.dtype != self.dtype or any(s % size for s in layout.strides)
        self.strides = packed(layout.shape) if self.copy else [s // size for s in layout.strides]


def round_up(n: int) -> int:
    """The next of 4 lengths in each octave, so that arrays of many lengths share a few plans."""
    step = 1 << max(n.bit_length() - 3, 0)
    return -(-n // step) * step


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
