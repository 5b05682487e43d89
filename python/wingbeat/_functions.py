"""scipy.fft's functions. They come in four signatures, so each is made by one of four makers."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

from ._arguments import MAX_POINTS, Integers, integers, length
from ._arrays import Array
from ._calls import transform

Function = Callable[..., Array]
F = TypeVar("F", bound=Function)

NO_PLAN = "the argument plan is not used, as in SciPy: call a wingbeat.Plan instead"

TRANSFORMS: dict[str, Function] = {}  # by name


def named(name: str, function: F) -> F:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = (
        f"scipy.fft.{name}, with its arguments and results, for NumPy, CuPy and PyTorch arrays."
        "\n\nThe result is written to `out` if that is given."
    )
    TRANSFORMS[name] = function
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
        out: Array = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(NO_PLAN)
        s = None if n is None else length(n)
        options = s, (operator.index(axis),), norm, workers, 0, None
        y = transform(family, x, options, out, overwrite_x)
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
        out: Array = None,
    ) -> Array:
        if plan is not None:
            raise NotImplementedError(NO_PLAN)
        options = integers(s, "s"), integers(axes, "axes"), norm, workers, 0, None
        return transform(family, x, options, out, overwrite_x)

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
        *,
        out: Array = None,
    ) -> Array:
        s = None if n is None else length(n)
        options = s, (operator.index(axis),), norm, workers, type, orthogonalize
        return transform(family, x, options, out, overwrite_x)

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
        *,
        out: Array = None,
    ) -> Array:
        options = integers(s, "s"), integers(axes, "axes"), norm, workers, type, orthogonalize
        return transform(family, x, options, out, overwrite_x)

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


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up with no prime factor above 7. If `real`, an even one."""
    target = operator.index(target)
    if not 0 <= target <= MAX_POINTS:
        raise ValueError(f"target is {target}, but must be from 0 to {MAX_POINTS}")
    if target < 2:
        return target
    starts = [2 if real else 1]
    for prime in (3, 5, 7):
        for start in starts:  # which grows meanwhile
            if start < target:
                starts.append(start * prime)
    return min(start << ((target - 1) // start).bit_length() for start in starts)
