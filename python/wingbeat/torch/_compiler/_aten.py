"""The meaning of ATen's operators, as values.

Each rule takes the operator's result, of which it reads the shape, type and device, and then the
operator's arguments, with values for tensors. All of PyTorch's spellings arrive as these few.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..._graph import C2C, C2R, R2C
from ..._program import Expression, combine, constant, operand
from .._operator import Size
from . import _values as v
from ._values import FIRST, SECOND, Transform, Unsupported, Value

Rule = Callable[..., Any]
RULES: dict[str, Rule] = {}


def rule(*names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register


# ---- Pointwise -----------------------------------------------------------------------------------


def apply(out: Any, build: Callable[..., Expression], *arguments: Any) -> Value:
    inputs: list[Value] = []

    def leaf(x: Any) -> Expression:
        if isinstance(x, torch.SymInt | torch.SymFloat):
            x = Value("number", (), (), out.dtype.to_real(), out.device, x)
        if not isinstance(x, Value):
            return constant(x)
        inputs.extend([x] * (x not in inputs))
        return operand(inputs.index(x))

    return v.pointwise(build(*map(leaf, arguments)), inputs, tuple(out.shape), out.dtype)


def times(a: Expression, b: Expression) -> Expression:
    return a if b == constant(1) else a * b


def unary(operation: str) -> Rule:
    return lambda out, x: apply(out, lambda a: combine(operation, a), x)


RULES.update(
    neg=unary("negate"),
    _neg_view=unary("negate"),
    abs=unary("abs"),
    _conj=unary("conjugate"),
    conj_physical=unary("conjugate"),
    _conj_physical=unary("conjugate"),
    add=lambda out, x, y, alpha=1: apply(out, lambda a, b, c: a + times(b, c), x, y, alpha),
    sub=lambda out, x, y, alpha=1: apply(out, lambda a, b, c: a - times(b, c), x, y, alpha),
    rsub=lambda out, x, y, alpha=1: RULES["sub"](out, y, x, alpha),
    mul=lambda out, x, y: apply(out, times, x, y),
    reciprocal=lambda out, x: apply(out, lambda a: constant(1) / a, x),
    complex=lambda out, x, y: apply(out, lambda a, b: combine("complex", a, b), x, y),
    addcmul=lambda out, x, y, z, value=1: apply(
        out, lambda a, b, c, d: a + times(b * c, d), x, y, z, value
    ),
)


@rule("div")
def divide(out: Any, x: Value, y: Any, rounding_mode: str | None = None) -> Value:
    if rounding_mode:
        raise Unsupported("it rounds")
    if isinstance(y, int | float) and 1e-30 < abs(y) < 1e30:
        return apply(out, times, x, 1 / y)
    return apply(out, lambda a, b: a / b, x, y)


@rule("pow")
def power(out: Any, x: Any, y: Any) -> Value:
    if not (isinstance(x, Value) and isinstance(y, int | float) and y in (1, 2)):
        raise Unsupported("only squares are fused")
    return apply(out, lambda a: a * a if y == 2 else a, x)


def masked(out: Any, x: Value, mask: Value, keeps: bool) -> Value:
    """A product would not do: masks often hide a NaN, and the phase of -0 is pi."""
    if not (x.dtype.is_floating_point or x.dtype.is_complex):
        raise Unsupported("it masks whole numbers")
    return apply(out, lambda a, b: combine("mask", a, b if keeps else constant(1) - b), x, mask)


@rule("where")
def where(out: Any, mask: Value, x: Value, y: Value) -> Value:
    if v.is_zero(x) == v.is_zero(y):
        raise Unsupported("it is no mask")
    return masked(out, x if v.is_zero(y) else y, mask, v.is_zero(y))


@rule("masked_fill")
def masked_fill(out: Any, x: Value, mask: Value, value: Any) -> Value:
    if not isinstance(value, int | float | complex) or value != 0:
        raise Unsupported("it fills with other than zeros")
    return masked(out, x, mask, False)


@rule("clone", "_to_copy", "alias")
def copy(out: Any, x: Value, **_: Any) -> Value:
    if out.device != x.device:
        raise Unsupported("it changes the device")
    return v.same(x, dtype=out.dtype)


# ---- Pairs of reals ------------------------------------------------------------------------------

RULES.update(view_as_real=lambda out, z: v.pairs(z), view_as_complex=lambda out, x: v.unpairs(x))


def reduce_pairs(out: Any, x: Value, dims: Any, program: Expression) -> Value:
    if x.kind != "pairs" or [dim % len(x.shape) for dim in dims or ()] != [len(x.shape) - 1]:
        raise Unsupported("it is not pointwise")
    result = v.derive("map", x.inputs[0], program, dtype=out.dtype)
    return result if len(out.shape) < len(x.shape) else v.reshape(result, out.shape)


@rule("sum")
def add_pairs(out: Any, x: Value, dims: Any = None, keepdim: bool = False, **_: Any) -> Value:
    return reduce_pairs(out, x, dims, combine("real", FIRST) + combine("imag", FIRST))


@rule("linalg_vector_norm")
def norm(out: Any, x: Value, ord: Any = 2, dims: Any = None, *_: Any, **__: Any) -> Value:
    return reduce_pairs(out, x, dims if ord == 2 else None, combine("abs", FIRST))


@rule("stack")
def stack(out: Any, parts: list[Value], dim: int = 0) -> Value:
    paired = len(parts) == 2 and dim % len(out.shape) == len(out.shape) - 1
    if not paired or out.dtype not in (torch.float32, torch.float64):
        raise Unsupported("it makes no pairs of reals")
    program = combine("complex", FIRST, SECOND)
    return v.pairs(v.pointwise(program, parts, parts[0].shape, out.dtype.to_complex()))


# ---- Views and index maps ------------------------------------------------------------------------


def axis(x: Value, dim: int) -> int:
    if not x.shape:
        raise Unsupported("it has no axes")
    return dim % len(x.shape)


def start_of(x: Value, dim: int, start: Size | None) -> Size:
    return 0 if start is None else start if start >= 0 else max(start + x.shape[dim], 0)


@rule("view", "_unsafe_view", "_reshape_alias", "squeeze", "unsqueeze")
def reshape(out: Any, x: Value, *_: Any) -> Value:
    if out.dtype != x.dtype:
        raise Unsupported("it reads the bits as another type")
    return v.reshape(x, out.shape)


@rule("permute")
def permute(out: Any, x: Value, order: Sequence[int]) -> Value:
    return v.permute(x, [axis(x, dim) for dim in order])


@rule("transpose", "t")
def transpose(out: Any, x: Value, a: int = 0, b: int = -1) -> Value:
    swap = {axis(x, a): axis(x, b), axis(x, b): axis(x, a)}
    return v.permute(x, [swap.get(dim, dim) for dim in range(len(x.shape))])


@rule("slice")
def narrow(
    out: Any, x: Value, dim: int = 0, start: Size = None, end: Size = None, step: Size = 1
) -> Value:
    if step != 1:
        raise Unsupported("it has a step")
    return v.narrow(x, axis(x, dim), start_of(x, dim, start), out.shape[dim])


@rule("select")
def select(out: Any, x: Value, dim: int, index: Size) -> Value:
    return v.select(x, axis(x, dim), start_of(x, dim, index))


@rule("split", "split_with_sizes")
def split(outs: list[Any], x: Value, sizes: Any, dim: int = 0) -> list[Value]:
    counts = [out.shape[dim] for out in outs]
    return [v.narrow(x, axis(x, dim), sum(counts[:i]), n) for i, n in enumerate(counts)]


@rule("unbind")
def unbind(outs: list[Any], x: Value, dim: int = 0) -> list[Value]:
    return [v.select(x, axis(x, dim), i) for i in range(len(outs))]


@rule("roll")
def roll(out: Any, x: Value, shifts: Sequence[Size], dims: Sequence[int] = ()) -> Value:
    if not dims and len(x.shape) != 1:
        raise Unsupported("it flattens")
    total: dict[int, Size] = {}
    for dim, shift in zip(dims or (0,), shifts, strict=True):
        total[axis(x, dim)] = total.get(axis(x, dim), 0) + shift
    return v.roll(x, total)


@rule("cat")
def cat(out: Any, pieces: list[Value], dim: int = 0) -> Value:
    return v.cat(out, pieces, dim % len(out.shape))


@rule("constant_pad_nd")
def pad(out: Any, x: Value, widths: Sequence[Size], value: Any = 0) -> Value:
    if not isinstance(value, int | float) or value != 0:
        raise Unsupported("it pads with other than zeros")
    offsets, piece = [0] * len(x.shape), x
    for i, (before, after) in enumerate(zip(widths[::2], widths[1::2], strict=True)):
        dim = len(x.shape) - 1 - i
        offsets[dim], count = max(before, 0), x.shape[dim] + min(before, 0) + min(after, 0)
        if count < 1:
            raise Unsupported("it crops everything")
        if count != x.shape[dim]:
            piece = v.narrow(piece, dim, max(-before, 0), count)
    if piece is not x and piece.shape == tuple(out.shape):
        return piece
    return v.patches(out, out.shape, [(tuple(offsets), piece)])


@rule("reflection_pad1d")
def reflect(out: Any, x: Value, widths: Sequence[Size]) -> Value:
    if min(widths) < 0:
        raise Unsupported("it crops")
    return v.derive("reflect", x, tuple(widths), out.shape)


@rule("unfold")
def unfold(out: Any, x: Value, dim: int, size: Size, step: Size) -> Value:
    return v.derive("unfold", x, (axis(x, dim), step), out.shape)


@rule("zeros", "zeros_like", "new_zeros", "zero")
def zeros(out: Any, *_: Any, **__: Any) -> Value:
    return v.patches(out, out.shape, [])


@rule("detach")
def detach(out: Any, x: Value) -> Value:
    """zeros_like ends with it."""
    if not v.is_zero(x) or x.alias:
        raise Unsupported("it stops gradients")
    return x


@rule("full", "full_like", "fill", "scalar_tensor")
def full(out: Any, *arguments: Any, **_: Any) -> Value:
    if not isinstance(arguments[-1], int | float | complex) or arguments[-1] != 0:
        raise Unsupported("it fills with other than zeros")
    return v.patches(out, out.shape, [])


@rule("copy")
def assign(out: Any, old: Value, new: Value, non_blocking: bool = False) -> Value:
    if new.device != out.device:
        raise Unsupported("it changes the device")
    fits = new.shape == tuple(out.shape) and new.dtype == out.dtype
    return new if fits else v.same(new, tuple(out.shape), out.dtype)


# ---- Transforms ----------------------------------------------------------------------------------


def transform(out: Any, x: Value, kind: int, backward: bool, dims: list[int], power: int) -> Value:
    if not dims or len(x.shape) > 8 or out.device.type not in ("cpu", "cuda"):
        raise Unsupported("it has no axes or too many, or is on another kind of device")
    if out.is_cuda and torch.version.hip:
        raise Unsupported("it is on an AMD GPU")
    lengths = tuple((out if kind == C2R else x).shape[dim] for dim in dims)
    if kind == C2R and x.shape[dims[-1]] != lengths[-1] // 2 + 1:
        raise Unsupported("its input has the wrong number of bins")
    detail = Transform(kind, backward, tuple(dims), lengths, (power,) * len(dims))
    return v.derive("fft", x, detail, out.shape, out.dtype)


RULES.update(
    _fft_c2c=lambda out, x, dims, power, forward: transform(out, x, C2C, not forward, dims, power),
    _fft_r2c=lambda out, x, dims, power, half: transform(
        out, x, R2C if half else C2C, False, dims, power
    ),
    _fft_c2r=lambda out, x, dims, power, n: transform(out, x, C2R, False, dims, power),
)
