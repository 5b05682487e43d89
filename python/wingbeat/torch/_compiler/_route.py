"""The permutations and reshapes between a transform and the values around it.

The fused operator works in the transform's own axes. Operands are brought there by views, and the
result is taken back by views, so it must be written with strides that let those be views.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._operator import Size, Sizes, dense
from ._values import Value


class Permutation(NamedTuple):
    order: tuple[int, ...]

    def inverse(self) -> "Permutation":
        return Permutation(tuple(map(self.order.index, range(len(self.order)))))

    def follow(self, dim: int) -> int | None:
        return self.order.index(dim)

    def move(self, x: Any, shape: Sizes) -> tuple[Any, Sizes]:
        return x.permute(self.order), tuple(shape[dim] for dim in self.order)

    def carry(self, strides: Sizes) -> Sizes | None:
        return tuple(strides[dim] for dim in self.order)


class Regrouping(NamedTuple):
    """A reshape, as runs of axes that become other runs. A lone axis may change its length."""

    groups: tuple[tuple[Sizes, Sizes], ...]

    def inverse(self) -> "Regrouping":
        return Regrouping(tuple((b, a) for a, b in self.groups))

    def split(self, items: Sizes) -> list[tuple[Sizes, Sizes, Sizes]]:
        """Each group with its share of a list that has an item for each old axis."""
        rest = iter(items)
        return [(old, new, tuple(next(rest) for _ in old)) for old, new in self.groups]

    def follow(self, dim: int) -> int | None:
        i = j = 0
        for old, new in self.groups:
            if i == dim and len(old) == len(new) == 1:
                return j
            i, j = i + len(old), j + len(new)
        return None

    def move(self, x: Any, shape: Sizes) -> tuple[Any, Sizes]:
        """Moves an operand, and keeps it broadcast wherever a whole group is."""
        before: list[Size] = []
        after: list[Size] = []
        for old, new, own in self.split(shape):
            if len(old) == len(new) == 1:
                old = new = own
            elif all(n == 1 for n in own):
                old, new = own, (1,) * len(new)
            before += old
            after += new
        x = x if tuple(before) == shape else x.expand(before)
        return x if before == after else x.reshape(after), tuple(after)

    def carry(self, strides: Sizes) -> Sizes | None:
        """The strides of the view, if it is one."""
        result: list[Size] = []
        for old, new, own in self.split(strides):
            long = [(n, stride) for n, stride in zip(old, own, strict=True) if n != 1]
            if any(a != n * b for (_, a), (n, b) in itertools.pairwise(long)):
                return None
            result += [stride * (long[-1][1] if long else 1) for stride in dense(new)]
        return tuple(result)


View = Permutation | Regrouping


def regrouping(old: Sizes, new: Sizes) -> Regrouping:
    groups, i, j = [], 0, 0
    while i < len(old) or j < len(new):
        i0, j0 = i, j
        old_is_one, new_is_one = i < len(old) and old[i] == 1, j < len(new) and new[j] == 1
        if old_is_one or new_is_one:
            i, j = i + bool(old_is_one), j + bool(new_is_one)
        else:
            a, b, i, j = old[i], new[j], i + 1, j + 1
            while a != b:
                if a < b:
                    a, i = a * old[i], i + 1
                else:
                    b, j = b * new[j], j + 1
        groups.append((old[i0:i], new[j0:j]))
    return Regrouping(tuple(groups))


def view_of(value: Value) -> View:
    """What makes a permuted or reshaped value of its input."""
    if value.kind == "permute":
        return Permutation(value.detail)
    return regrouping(value.inputs[0].shape, value.shape)


def follow(route: Sequence[View], dim: int | None) -> int | None:
    """What becomes of an axis, unless it is split or merged."""
    for view in route:
        dim = None if dim is None else view.follow(dim)
    return dim


def carry(route: Sequence[View], strides: Sizes | None) -> Sizes | None:
    for view in route:
        strides = None if strides is None else view.carry(strides)
    return strides


def move(route: Sequence[View], x: Any, shape: Sizes) -> tuple[Any, Sizes]:
    for view in route:
        x, shape = view.move(x, shape)
    return x, shape
