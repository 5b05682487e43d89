"""The functions of torch.fft, and the cosine and sine transforms of scipy.fft, as operators."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from .._graph import C2C, C2R, R2C, R2R, Axis, Graph
from .._program import ELEMENT
from .._transform import r2r_kind
from ._fusion import LOAD, STORE, Derivative, Fusion
from ._operator import APPLY, LIBRARY, Like, Size, Sizes, dense, like, name_of, remembered, write

Function = Callable[..., Tensor]
Integers = int | Sequence[int] | None

# The kind, whether `norm` counts it as an inverse, and whether its exponent has the other sign.
FAMILIES = {
    "fft": (C2C, False, False),
    "ifft": (C2C, True, True),
    "rfft": (R2C, False, False),
    "irfft": (C2R, True, False),
    "hfft": (C2R, False, True),
    "ihfft": (R2C, True, True),
    "dct": (R2R, False, False),
    "idct": (R2R, True, False),
    "dst": (R2R, False, False),
    "idst": (R2R, True, False),
}


def register(name: str, schema: str, function: Function) -> Any:
    """An operator that is made of others, and so has their rules."""
    LIBRARY.define(f"{name}({schema}) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
    for key in ("CompositeImplicitAutograd", "FuncTorchBatchedDecomposition"):
        LIBRARY.impl(name, function, key)
    return getattr(torch.ops.wingbeat, name).default


def floating(x: Tensor) -> Tensor:
    return x if x.is_floating_point() or x.is_complex() else x.to(torch.get_default_dtype())


def result_type(x: Tensor, real: bool) -> torch.dtype:
    """There is no complex bfloat16, and under autocast float16 is too narrow for a spectrum."""
    dtype = x.dtype.to_real()
    if dtype.itemsize < 4 and (
        torch.is_autocast_enabled(x.device.type) or (dtype == torch.bfloat16 and not real)
    ):
        dtype = torch.float32
    return dtype if real else dtype.to_complex()


def power_of(norm: str | None, inverse: bool) -> int:
    if norm not in (None, "backward", "ortho", "forward"):
        raise RuntimeError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return 1 if norm == "ortho" else 2 * (inverse != (norm == "forward"))


def resolve_dims(ndim: int, dims: Sequence[int]) -> list[int]:
    if any(not -ndim <= dim < ndim for dim in dims):
        raise IndexError(f"dim {list(dims)} is out of range for a tensor of {ndim} dimensions")
    resolved = [dim % ndim for dim in dims]
    if len(set(resolved)) < len(resolved):
        raise RuntimeError(f"dim {list(dims)} names a dimension twice")
    return resolved


def resolve_axes(
    shape: Sizes, s: Sequence[Size] | None, dim: Sequence[int] | None, kind: int
) -> tuple[Axis, ...]:
    dims = resolve_dims(
        len(shape), range(-len(shape if s is None else s), 0) if dim is None else dim
    )
    s = [-1] * len(dims) if s is None else s
    if len(s) != len(dims):
        raise RuntimeError(f"s is {s} and dim is {dim}, but they must have the same length")
    lengths = [shape[d] if n == -1 else n for d, n in zip(dims, s, strict=True)]
    if kind in (R2C, C2R) and not dims:
        raise RuntimeError("a real transform needs at least 1 dimension")
    if kind == C2R and s[-1] == -1:
        lengths[-1] = 2 * (lengths[-1] - 1)
    if any(n < 1 for n in lengths):
        raise RuntimeError(f"a transform needs at least 1 point on each dimension, not {lengths}")
    return tuple(map(Axis, dims, lengths))


@remembered
def describe(
    family: str, x: Like, s: Sizes | None, dim: Sizes | None, norm: str | None, type: int
) -> tuple[Fusion, tuple[str, list[Size]], list[tuple[int, Size]]]:
    """The task, the same as text, and the axes that are too long or empty, with their sides.

    `x` has the layout of the input and the type of the result.
    """
    kind, inverse, backward = FAMILIES[family]
    axes, power = resolve_axes(x.shape, s, dim, kind), power_of(norm, inverse)
    r2r = r2r_kind(family, type) if kind == R2R else 0
    graph = Graph(
        kind, axes, name_of(x.dtype), x.dtype.to_real() == torch.float64, backward, r2r=r2r
    )
    fusion = Fusion(graph, (power,) * len(axes), dense(graph.shapes(x.shape)[STORE], x.strides))
    sides = [(axis.dim, graph.sides(axis)[LOAD]) for axis in axes]
    return fusion, write(fusion), [(d, n) for d, n in sides if not 0 < x.shape[d] <= n]


def transform(
    family: str,
    x: Tensor,
    s: Sequence[Size] | None,
    dim: Sequence[int] | None,
    norm: str | None,
    type: int = 2,
) -> Tensor:
    kind, x = FAMILIES[family][0], floating(x)
    if kind == R2C and x.is_complex():
        raise RuntimeError(f"{family} takes real numbers, not {x.dtype}")
    if kind == R2R and x.is_complex():
        return torch.complex(*(transform(family, y, s, dim, norm, type) for y in (x.real, x.imag)))
    dtype = result_type(x, real=kind in (C2R, R2R))
    s, dim = (None if each is None else tuple(each) for each in (s, dim))
    fusion, text, misfits = describe(family, Like(x.shape, x.stride(), dtype), s, dim, norm, type)
    if not fusion.graph.axes:
        return x.to(dtype, copy=True)
    for d, n in misfits:
        x = x.narrow(d, 0, n) if x.shape[d] > n else x.sum(d, keepdim=True)
    if kind != R2R or norm != "ortho":
        return APPLY([x], *text)
    work = Derivative(fusion, [x], like(x))
    load = work.weigh_ends(ELEMENT, LOAD, math.sqrt(2))
    store = work.weigh_ends(ELEMENT, STORE, math.sqrt(0.5))
    return work.launch(fusion.changed(load=load, store=store), x, dtype)


def deliver(result: Tensor, out: Tensor | None) -> Tensor:
    if out is None:
        return result
    if not torch.can_cast(result.dtype, out.dtype) or out.is_complex() != result.is_complex():
        raise RuntimeError(f"out has type {out.dtype}, but the result has {result.dtype}")
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def named(function: Function, name: str, model: str) -> Function:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As {model}.{name}."
    return function


def listed(n: Size | None) -> list[Size] | None:
    return None if n is None else [n]


def fourier(family: str) -> tuple[Function, Function, Function]:
    """The functions of one, two and any number of dimensions."""
    one = register(
        family,
        "Tensor input, SymInt? n=None, int dim=-1, str? norm=None",
        lambda x, n=None, dim=-1, norm=None: transform(family, x, listed(n), [dim], norm),
    )
    many = register(
        family + "n",
        "Tensor input, SymInt[1]? s=None, int[1]? dim=None, str? norm=None",
        lambda x, s=None, dim=None, norm=None: transform(family, x, s, dim, norm),
    )

    def f1(
        input: Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: str | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor:
        return deliver(one(input, n, dim, norm), out)

    def with_default(default: Integers) -> Function:
        def fn(
            input: Tensor,
            s: Integers = None,
            dim: Integers = default,
            norm: str | None = None,
            *,
            out: Tensor | None = None,
        ) -> Tensor:
            return deliver(many(input, s, dim, norm), out)

        return fn

    return (
        named(f1, family, "torch.fft"),
        named(with_default((-2, -1)), family + "2", "torch.fft"),
        named(with_default(None), family + "n", "torch.fft"),
    )


def trigonometric(family: str) -> tuple[Function, Function]:
    """The functions of one and of any number of dimensions."""
    many = register(
        family + "n",
        "Tensor input, int type=2, SymInt[1]? s=None, int[1]? dim=None, str? norm=None",
        lambda x, type=2, s=None, dim=None, norm=None: transform(family, x, s, dim, norm, type),
    )

    def f1(
        input: Tensor, type: int = 2, n: int | None = None, dim: int = -1, norm: str | None = None
    ) -> Tensor:
        return many(input, type, listed(n), [dim], norm)

    def fn(
        input: Tensor,
        type: int = 2,
        s: Integers = None,
        dim: Integers = None,
        norm: str | None = None,
    ) -> Tensor:
        return many(input, type, s, dim, norm)

    return named(f1, family, "scipy.fft"), named(fn, family + "n", "scipy.fft")


fft, fft2, fftn = fourier("fft")
ifft, ifft2, ifftn = fourier("ifft")
rfft, rfft2, rfftn = fourier("rfft")
irfft, irfft2, irfftn = fourier("irfft")
hfft, hfft2, hfftn = fourier("hfft")
ihfft, ihfft2, ihfftn = fourier("ihfft")
dct, dctn = trigonometric("dct")
idct, idctn = trigonometric("idct")
dst, dstn = trigonometric("dst")
idst, idstn = trigonometric("idst")
