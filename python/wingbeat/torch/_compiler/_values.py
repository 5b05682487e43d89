"""What a PyTorch graph computes, in a few words that have no aliases and no writes.

    source     whatever we do not look into
    map        a pointwise program of its inputs, which broadcast; operand i is input i
    permute, reshape, slice, roll, reflect, unfold
    patches    zeros, overwritten by each input at its offsets: padding, cat and slice assignment
    pairs      view_as_real; unpairs is view_as_complex
    fft, convolution
    hole       ones, but for zeros in a box
    number     a symbolic scalar

The constructors reduce each spelling to one form. So a cat of two swapped halves is a roll, and
work on pairs of reals becomes work on the complex numbers under them.

Comparing symbolic sizes adds guards to the graph, so what is decided here holds whenever it runs.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from ..._program import Expression, combine, operand
from .._operator import Size, Sizes

_serials = itertools.count()
FIRST, SECOND = operand(0), operand(1)


class Unsupported(Exception):
    """Says why something is left to Inductor."""


@dataclass(eq=False)
class Buffer:
    """The memory that some tensors share."""

    ours: bool = True  # it was made by operations that we know
    aliases: list["Alias"] = field(default_factory=list)
    written: int = -1  # the position in the graph of the last write
    latest: "Value | None" = None  # what it holds, if we followed that write
    escapes: bool = False  # the caller sees it
    raw: bool = False  # it is addressed by strides, so every element may matter
    copies: list["Buffer"] = field(default_factory=list)  # which other strides could make views

    def is_exposed(self) -> bool:
        """Whether its strides, or who shares it, could be noticed."""
        noticed = self.escapes or self.raw or self.written >= 0
        return noticed or any(copy.is_exposed() for copy in self.copies)


@dataclass(eq=False)
class Alias:
    """One tensor of the program. Writes change its value."""

    buffer: Buffer
    value: "Value | None" = None  # None if it must be read afresh
    nodes: list[Node] = field(default_factory=list)  # those that return it
    born: int = -1  # positions in the graph
    last_use: int = -1
    # For a slice of a whole buffer: the whole, where it starts and how long it is along each of the
    # whole's axes, and which of those it keeps.
    part: "tuple[Alias, list[tuple[Size, Size]], list[int]] | None" = None


@dataclass(eq=False)
class Value:
    kind: str
    inputs: tuple["Value", ...]
    shape: Sizes
    dtype: torch.dtype
    device: torch.device
    detail: Any = None
    serial: int = field(default_factory=_serials.__next__)
    alias: Alias | None = None  # holds it just after `position`
    position: int = -1
    strides: Sizes = ()  # of the alias
    name: str = ""  # of the node that makes it
    users: list["Value"] = field(default_factory=list)
    reader: str = ""  # names a user that we do not look into
    is_swept: bool = False  # such a user is pointwise


class Transform(NamedTuple):
    """The detail of an fft."""

    kind: int
    backward: bool
    dims: tuple[int, ...]
    lengths: Sizes
    powers: tuple[int, ...]


def derive(
    kind: str, x: Value, detail: Any = None, shape: Sequence[Size] | None = None, dtype: Any = None
) -> Value:
    shape = x.shape if shape is None else tuple(shape)
    return Value(kind, (x,), shape, dtype or x.dtype, x.device, detail)


def resized(shape: Sizes, dim: int, n: Size) -> Sizes:
    return (*shape[:dim], n, *shape[dim + 1 :])


def same(x: Value, shape: Sizes | None = None, dtype: Any = None) -> Value:
    """A copy, which may broadcast and convert."""
    if x.kind == "pairs" and shape is None and dtype in (None, x.dtype):
        return pairs(same(x.inputs[0]))
    drops = x.dtype.is_complex and dtype is not None and not dtype.is_complex
    return derive("map", x, combine("real", FIRST) if drops else FIRST, shape, dtype)


def part_of(z: Value, which: str) -> Value:
    return derive("map", z, combine(which, FIRST), dtype=z.dtype.to_real())


def pairs(z: Value) -> Value:
    return derive("pairs", z, shape=(*z.shape, 2), dtype=z.dtype.to_real())


def unpairs(x: Value) -> Value:
    if x.kind == "pairs":
        return same(x.inputs[0])
    if x.kind == "roll" and len(x.shape) - 1 not in x.detail:
        (inner,) = x.inputs
        if inner.kind in ("pairs", "roll"):
            return roll(unpairs(inner), x.detail)
        # Nothing says that `inner` can be viewed as complex, so its parts are loaded apart.
        parts = [select(inner, len(x.shape) - 1, i) for i in (0, 1)]
        join = combine("complex", FIRST, SECOND)
        return roll(pointwise(join, parts, x.shape[:-1], x.dtype.to_complex()), x.detail)
    return derive("unpairs", x, shape=x.shape[:-1], dtype=x.dtype.to_complex())


def pointwise(
    program: Expression, inputs: Sequence[Value], shape: Sizes, dtype: torch.dtype
) -> Value:
    device = max((each.device for each in inputs), key=lambda device: device.type != "cpu")
    paired = [each.kind == "pairs" for each in inputs]
    alike = all(p or each.shape[-1:] in ((), (1,)) for p, each in zip(paired, inputs, strict=True))
    if not (any(paired) and alike and dtype in (torch.float32, torch.float64)):
        return Value("map", tuple(inputs), shape, dtype, device, program)
    leaves = [operand(i) for i, p in enumerate(paired) if p]
    real, imag = (
        program.substitute({leaf: combine(which, leaf) for leaf in leaves})
        for which in ("real", "imag")
    )
    under = [
        each.inputs[0] if p else reshape(each, each.shape[:-1])
        for p, each in zip(paired, inputs, strict=True)
    ]
    return pairs(pointwise(combine("complex", real, imag), under, shape[:-1], dtype.to_complex()))


def permute(x: Value, order: Sequence[int]) -> Value:
    if x.kind == "pairs" and order[-1] == len(order) - 1:
        return pairs(permute(x.inputs[0], order[:-1]))
    return derive("permute", x, tuple(order), [x.shape[dim] for dim in order])


def reshape(x: Value, shape: Sequence[Size]) -> Value:
    if x.kind == "pairs" and shape and shape[-1] == 2:
        return pairs(reshape(x.inputs[0], shape[:-1]))
    return derive("reshape", x.inputs[0] if x.kind == "reshape" else x, shape=shape)


def narrow(x: Value, dim: int, start: Size, count: Size) -> Value:
    if count == x.shape[dim]:
        return reshape(x, x.shape)
    if x.kind == "pairs" and dim < len(x.shape) - 1:
        return pairs(narrow(x.inputs[0], dim, start, count))
    if x.kind == "pairs":
        return reshape(part_of(x.inputs[0], "imag" if start else "real"), (*x.shape[:-1], 1))
    return derive("slice", x, (dim, start), resized(x.shape, dim, count))


def select(x: Value, dim: int, index: Size) -> Value:
    if x.kind == "pairs" and dim == len(x.shape) - 1:
        return part_of(x.inputs[0], "imag" if index else "real")
    return reshape(narrow(x, dim, index, 1), (*x.shape[:dim], *x.shape[dim + 1 :]))


def roll(x: Value, shifts: dict[int, Size]) -> Value:
    if x.kind == "pairs" and len(x.shape) - 1 not in shifts:
        return pairs(roll(x.inputs[0], shifts))
    return derive("roll", x, {dim: s for dim, s in shifts.items() if x.shape[dim] != 1})


def patches(like: Any, shape: Sizes, pieces: Sequence[tuple[Sizes, Value]]) -> Value:
    """Each piece is its offsets and its value. `like` gives the type and the device."""
    flat: list[tuple[Sizes, Value]] = []
    for offsets, piece in pieces:
        covers = any(overlaps((offsets, piece), earlier) for earlier in flat)
        if piece.kind != "patches" or piece.dtype != like.dtype or covers:
            flat.append(
                (offsets, piece if piece.dtype == like.dtype else same(piece, None, like.dtype))
            )
            continue
        for inner, each in zip(piece.detail, piece.inputs, strict=True):
            flat.append((tuple(a + b for a, b in zip(offsets, inner, strict=True)), each))
    inputs, detail = tuple(piece for _, piece in flat), tuple(offsets for offsets, _ in flat)
    return Value("patches", inputs, tuple(shape), like.dtype, like.device, detail)


def overlaps(a: tuple[Sizes, Value], b: tuple[Sizes, Value]) -> bool:
    sides = zip(a[0], a[1].shape, b[0], b[1].shape, strict=True)
    return all(i < j + m and j < i + n for i, n, j, m in sides)


def cat(like: Any, pieces: Sequence[Value], dim: int) -> Value:
    if len(pieces) == 2 and all(each.kind == "slice" for each in pieces):
        (a, b), whole = pieces, pieces[0].inputs[0]
        swapped = a.detail == (dim, b.shape[dim]) and b.detail == (dim, 0)
        if b.inputs[0] is whole and swapped and like.shape[dim] == whole.shape[dim]:
            return roll(whole, {dim: a.shape[dim]})
    if all(each.kind == "pairs" and each.dtype == like.dtype for each in pieces) and (
        dim < len(like.shape) - 1
    ):
        under = [each.inputs[0] for each in pieces]
        return pairs(cat(derive("map", under[0], shape=like.shape[:-1]), under, dim))
    starts = itertools.accumulate((each.shape[dim] for each in pieces), initial=0)
    offsets = [resized((0,) * len(like.shape), dim, start) for start in starts]
    return patches(like, tuple(like.shape), list(zip(offsets, pieces, strict=False)))


def is_zero(x: Value) -> bool:
    return x.kind == "patches" and not x.inputs


def is_spectrum(x: Value) -> bool:
    return x.kind == "fft" or (x.kind in ("map", "roll") and any(map(is_spectrum, x.inputs)))


def erased(z: Value, offsets: Sizes, counts: Sizes) -> Value:
    """With 0 in a box. The mask has the narrowest type, and only the axes that the box cuts."""
    cuts = [count != n for count, n in zip(counts, z.shape, strict=True)]
    shape = tuple(n if cut else 1 for n, cut in zip(z.shape, cuts, strict=True))
    spans = [(a, a + n) if cut else (0, 1) for a, n, cut in zip(offsets, counts, cuts, strict=True)]
    mask = Value("hole", (), shape, torch.bfloat16, z.device, spans)
    return pointwise(combine("mask", FIRST, SECOND), [z, mask], z.shape, z.dtype)


def write(whole: Value, offsets: Sizes, piece: Value) -> Value:
    if is_zero(piece) and is_spectrum(whole):
        return erased(whole, offsets, piece.shape)
    return patches(whole, whole.shape, [((0,) * len(offsets), whole), (offsets, piece)])
