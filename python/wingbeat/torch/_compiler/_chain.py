"""A chain is a transform and the values around it that one fused operator will compute.

A value joins only if nothing outside the chain uses it, so nothing is computed twice. The chain
keeps, for each axis, the window of the array at its end. An operand notes the windows that held
when it joined, and is cut or rotated to the final ones when the chain is written.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch

from ..._graph import TYPES, Axis, Graph
from ..._program import Assembly, Expression, combine, operand
from .._fusion import LOAD
from .._operator import Size, Sizes, hint, name_of
from . import _values as v
from ._route import View, follow
from ._values import Unsupported, Value

# Fewer than the library takes, since gradients need more of both.
MAX_OPERANDS, MAX_INSTRUCTIONS = 6, 24

Window = tuple[Size, Size]  # the first point, and how many


class Placed(NamedTuple):
    """An operand."""

    value: Value
    rank: int  # to which it broadcasts
    route: tuple[View, ...]  # from there to the transform's axes
    at: int  # which program reads it
    windows: tuple[Window, ...]


@dataclass(frozen=True)
class Chain:
    graph: Graph  # its axes get their windows when the chain is written
    powers: tuple[int, ...]
    bits: int  # of the real numbers that PyTorch computes the transform in
    members: tuple[Value, ...]
    head: Value  # where it is growing
    route: tuple[View, ...]  # from the head to the transform's axes
    windows: tuple[Window, ...]  # of the head
    operands: tuple[Placed, ...] = ()
    padded: bool = False  # the frames have their edge
    crops: tuple[tuple[int, Window], ...] = ()  # the batch axes of which only a part is wanted

    def past(self, *values: Value, **changes: object) -> "Chain":
        """Takes in values. The last becomes the head, unless `changes` names another."""
        changes = {"head": values[-1], **changes}
        return replace(self, members=self.members + values, **changes)  # type: ignore[arg-type]

    def axis_at(self, dim: int) -> int:
        """Which of the transform's axes a dimension of the head is."""
        dims, own = [axis.dim for axis in self.graph.axes], follow(self.route, dim)
        if own not in dims:
            raise Unsupported("it indexes an axis that is not transformed")
        return dims.index(own)

    def is_whole(self, i: int, side: int) -> bool:
        return bool(self.windows[i][1] == self.graph.sides(self.graph.axes[i])[side])

    def with_window(self, i: int, shift: Size, count: Size) -> "Chain":
        window = self.windows[i][0] + shift, count
        return replace(self, windows=(*self.windows[:i], window, *self.windows[i + 1 :]))

    def sliced(self, dim: int, first: Size, count: Size) -> "Chain":
        """A slice of the result. Along the batch, that is a slice of all that the chain reads."""
        own = follow(self.route, dim)
        if own is None or own in [axis.dim for axis in self.graph.axes]:
            return self.with_window(self.axis_at(dim), first, count)
        if own in dict(self.crops):
            raise Unsupported("it slices an axis of the batch again")
        return replace(self, crops=(*self.crops, (own, (first, count))))

    def rolled(self, shifts: dict[int, Size], side: int) -> "Chain":
        chain = self
        for dim, shift in shifts.items():
            i = self.axis_at(dim)
            if not self.is_whole(i, side):
                raise Unsupported("it rotates a part of an axis")
            chain = chain.with_window(i, shift if side == LOAD else -shift, self.windows[i][1])
        return chain


def bits(dtype: torch.dtype) -> int:
    return int(8 * dtype.to_real().itemsize)


def start(fft: Value) -> Chain:
    kind, backward, dims, lengths, powers = fft.detail
    graph = Graph(kind, tuple(map(Axis, dims, lengths)), "", bits(fft.dtype) == 64, backward)
    windows = tuple((0, fft.shape[dim]) for dim in dims)
    return Chain(graph, powers, bits(fft.dtype), (fft,), fft, (), windows)


def hull(spans: Sequence[Window], n: Size, wraps: bool) -> Window:
    """The shortest window that holds the spans. It starts after the widest gap."""
    ordered = sorted(spans, key=lambda span: span[0])
    first, reach = ordered[0][0], ordered[0][0]
    gaps = []
    for begin, count in ordered:
        gaps.append((begin - reach, begin))
        reach = max(reach, begin + count)
    width, begin = max(gaps, key=lambda gap: hint(gap[0]))
    if wraps and hint(width) > hint(n - reach + first) and width > 0:
        return begin, n - width
    return first, reach - first


class Grower:
    """Turns pointwise values into a chain's programs."""

    def __init__(self, taken: set[Value]) -> None:
        self.taken = taken  # by earlier chains

    def is_free(self, value: Value) -> bool:
        return value not in self.taken and not value.reader

    def check_map(
        self, chain: Chain, value: Value, shape: Sizes, may_convert: bool = False
    ) -> None:
        if value.kind != "map" or value in self.taken:
            raise Unsupported(f"{value.name} needs it too")
        if value.shape != shape:
            raise Unsupported(f"{value.name} broadcasts it")
        if any(each.device != value.device for each in value.inputs):
            raise Unsupported(f"{value.name} has an operand on another device")
        converts = may_convert and value.detail == v.FIRST and name_of(value.dtype) in TYPES
        if bits(value.dtype) != chain.bits and not converts:
            raise Unsupported(f"{value.name} has another precision than the transform")

    def express(
        self, chain: Chain, value: Value, known: dict[Value, Expression], at: int, shape: Sizes
    ) -> tuple[Chain, Expression]:
        """The program of a value. Operands are opened too, where that saves a pass over memory."""
        if value in known:
            return chain, known[value]
        if value in chain.members:
            pass
        elif is_conjugation(value) and value not in self.taken:
            (z,) = value.inputs  # which we read, so another chain must not go past it
            z.reader = z.reader or ("" if z in chain.members else value.name)
        elif self.can_open(chain, value, shape):
            chain = chain.past(value, head=chain.head)
        else:
            placed = Placed(value, len(shape), chain.route, at, chain.windows)
            operands = chain.operands + (placed,) * (placed not in chain.operands)
            known[value] = operand(operands.index(placed))
            return replace(chain, operands=operands), known[value]
        leaves = {}
        for i, each in enumerate(value.inputs):
            chain, leaves[operand(i)] = self.express(chain, each, known, at, shape)
        known[value] = value.detail.substitute(leaves)
        return chain, known[value]

    def can_open(self, chain: Chain, value: Value, shape: Sizes) -> bool:
        try:
            self.check_map(chain, value, shape)
        except Unsupported:
            return False
        return not value.reader and len(value.users) == 1 and len(chain.operands) < 3

    def with_program(self, chain: Chain, **program: Expression) -> Chain:
        graph = chain.graph._replace(**program)  # type: ignore[arg-type]
        assembly = Assembly(*graph.programs())
        longest = max(map(len, assembly.code)) // 3
        if assembly.excess() or longest > MAX_INSTRUCTIONS or len(chain.operands) > MAX_OPERANDS:
            raise Unsupported("the pointwise program would be too long")
        return replace(chain, graph=graph)


def is_conjugation(value: Value) -> bool:
    """Or the copy by which PyTorch resolves one. In a program, both cost nothing."""
    if value.kind != "map" or value.detail != v.FIRST:
        return value.kind == "map" and value.detail == combine("conjugate", v.FIRST)
    (z,) = value.inputs
    return (
        not value.alias and (z.shape, z.dtype) == (value.shape, value.dtype) and is_conjugation(z)
    )
