"""scipy.fft's functions. They come in four signatures, so each is made by one of four makers."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from numpy import ndarray

from ._arguments import Integers, check_lengths, integers
from ._arrays import HOST, Array, adopt
from ._layout import Shape
from ._transform import recent_transform

Function = Callable[..., Array]
F = TypeVar("F", bound=Function)

NO_PLAN = "the argument plan is not used, as in SciPy: call a wingbeat.Plan instead"


def transform(
    family: str,
    x: Array,
    s: Shape | None,
    axes: Shape | None,
    norm: str | None,
    workers: int | None,
    type: int = 0,
    orthogonalize: bool | None = None,
) -> Array:
    # A short transform takes less time than a few Python calls, so plain arrays skip two.
    if x.__class__ is ndarray and x.flags.aligned:
        arrays, strides = HOST, x.strides
    else:
        arrays, x = adopt(x)
        strides = arrays.strides(x)
    return recent_transform(
        family, arrays, x.shape, strides, x.dtype, s, axes, norm, workers, type, orthogonalize
    ).apply(x)


def length(n: int) -> Shape:
    n = operator.index(n)
    check_lengths([n])  # -1 has a meaning in s, but not in n
    return (n,)


def named(name: str, function: F) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"scipy.fft.{name}, with its arguments and results, for NumPy, CuPy and PyTorch arrays."
    )
    return function


def along_axis(family: str) -> Function:
    unfolds = family in ("irfft", "hfft")

    def function(
        x: Array,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Any = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(NO_PLAN)
        s = None if n is None else length(n)
        y = transform(family, x, s, (operator.index(axis),), norm, workers)
        if unfolds and n is None and y.shape[axis] == 1:  # SciPy allows this only in n dimensions
            raise ValueError(f"{family} needs n, or at least 2 points along the axis")
        return y

    return named(family, function)


def along_axes(family: str, suffix: str, default: Integers) -> Function:
    def function(
        x: Array,
        s: Integers = None,
        axes: Integers = default,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Any = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(NO_PLAN)
        return transform(family, x, integers(s, "s"), integers(axes, "axes"), norm, workers)

    return named(family + suffix, function)


def typed_along_axis(family: str) -> Function:
    def function(
        x: Array,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        s = None if n is None else length(n)
        return transform(family, x, s, (operator.index(axis),), norm, workers, type, orthogonalize)

    return named(family, function)


def typed_along_axes(family: str) -> Function:
    def function(
        x: Array,
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        s, axes = integers(s, "s"), integers(axes, "axes")
        return transform(family, x, s, axes, norm, workers, type, orthogonalize)

    return named(family + "n", function)


def fourier(family: str) -> tuple[Function, Function, Function]:
    return along_axis(family), along_axes(family, "2", (-2, -1)), along_axes(family, "n", None)


fft, fft2, fftn = fourier("fft")
ifft, ifft2, ifftn = fourier("ifft")
rfft, rfft2, rfftn = fourier("rfft")
irfft, irfft2, irfftn = fourier("irfft")
hfft, hfft2, hfftn = fourier("hfft")
ihfft, ihfft2, ihfftn = fourier("ihfft")
dct, dctn = typed_along_axis("dct"), typed_along_axes("dct")
idct, idctn = typed_along_axis("idct"), typed_along_axes("idct")
dst, dstn = typed_along_axis("dst"), typed_along_axes("dst")
idst, idstn = typed_along_axis("idst"), typed_along_axes("idst")
