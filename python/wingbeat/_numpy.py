"""numpy.fft's transforms, for arrays that do not override NumPy's functions.

They differ from SciPy's in the types and the memory order of results, in `out`, and in what `s` and
`axes` may hold. A call that we refuse is passed on to NumPy's own function. That transforms long
doubles, and answers each mistake with the very exception that the program expects.
"""

import operator
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from ._arguments import MAX_RANK, NUMBERS, length
from ._calls import transform

Function = Callable[..., Any]

# Before NumPy 2, all was computed in double precision and no form of `s` was deprecated.
IS_CURRENT = int(np.__version__.partition(".")[0]) >= 2


def deprecate(message: str) -> None:
    """Blames the caller's line, which decides whether Python shows the warning."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    if IS_CURRENT:
        warnings.warn(f"{message} (since NumPy 2.0)", DeprecationWarning, stacklevel=level)


def read_axes(ndim: int, s: Any, axes: Any) -> tuple[tuple[Any, ...] | None, tuple[int, ...]]:
    """The warnings start as NumPy's do, since programs filter them by their words."""
    lengths = None if s is None else tuple(n if n is None else operator.index(n) for n in s)
    default = range(-ndim if lengths is None else -len(lengths), 0)
    chosen = tuple(map(operator.index, default if axes is None else axes))
    if not chosen or min(chosen) < -ndim or max(chosen) >= ndim:
        raise ValueError(f"axes {chosen} do not suit an array of {ndim} dimensions")
    if lengths is not None and axes is None:
        deprecate("`axes` should not be `None` if `s` is not `None`")
    if lengths is not None and None in lengths:
        deprecate("Passing an array containing `None` values to `s` is deprecated")
    return lengths, tuple(axis % ndim for axis in chosen)


def compute(family: str, a: Any, s: Any, axes: tuple[int, ...], norm: Any, out: Any) -> Any:
    letter, to_real = a.dtype.char, family in ("irfft", "hfft")
    if letter in "efF" and (not IS_CURRENT or (out is not None and out.dtype.char in "dD")):
        a, letter = a.astype(complex if letter == "F" else float), "d"
    if out is not None:
        if out.__class__ is np.ndarray and out.dtype == ("FD", "fd")[to_real][letter not in "efF"]:
            return transform(family, a, (s, axes, norm, None, 0, None), out)
        result = compute(family, a, s, axes, norm, None)
        if out.shape != result.shape:
            raise ValueError(f"out has shape {out.shape}, and the result {result.shape}")
        np.copyto(out, result)
        return out
    if a.ndim < 2 or a.flags.c_contiguous:
        result = transform(family, a, (s, axes, norm, None, 0, None))
    else:  # the result's axes lie in memory in the order of the input's
        order = sorted(range(a.ndim), key=lambda axis: -abs(a.strides[axis]))
        back = sorted(range(a.ndim), key=order.__getitem__)
        options = s, tuple([back[axis] for axis in axes]), norm, None, 0, None
        result = transform(family, a.transpose(order), options).transpose(back)
    # The one result that NumPy gives in half precision.
    return result.astype("e") if letter == "e" and to_real and len(axes) == 1 else result


def one_axis(family: str, a: Any, n: Any, axis: Any, norm: Any, out: Any) -> Any:
    if n is None and family in ("irfft", "hfft"):
        n = 2 * (a.shape[axis] - 1)
    s = None if n is None else length(n)
    return compute(family, a, s, (operator.index(axis),), norm, out)


def axis_by_axis(family: str, a: Any, s: Any, axes: tuple[int, ...], norm: Any, out: Any) -> Any:
    """For a repeated axis, more axes than a plan has, or a length that is left to its default."""
    lengths = [a.shape[axis] if n == -1 else n for n, axis in zip(s, axes, strict=True)]
    others = {"rfft": "fft", "irfft": "ifft"}.get(family, family)
    steps = list(zip([others] * (len(axes) - 1) + [family], lengths, axes, strict=True))
    if family != "irfft":
        steps.reverse()
    for i, (each, n, axis) in enumerate(steps, 1):
        a = one_axis(each, a, n, axis, norm, out if i == len(steps) else None)
    return a


def several_axes(family: str, a: Any, s: Any, axes: Any, norm: Any, out: Any) -> Any:
    s, axes = read_axes(a.ndim, s, axes)
    if s is None and family == "irfft":
        s = (*(a.shape[axis] for axis in axes[:-1]), 2 * (a.shape[axes[-1]] - 1))
    if len(set(axes)) < len(axes) or len(axes) > MAX_RANK or None in (s or ()):
        return axis_by_axis(family, a, s or (-1,) * len(axes), axes, norm, out)
    return compute(family, a, s, axes, norm, out)


def make(name: str, theirs: Function) -> Function:
    """The function of that name. `theirs` is NumPy's own."""
    family = name.rstrip("2n")
    default = (-2, -1) if name.endswith("2") else None
    work = one_axis if name == family else several_axes

    def call(a: Any, lengths: Any, axes: Any, norm: Any, out: Any) -> Any:
        a = np.asarray(a)
        if a.dtype.char in NUMBERS and (out is None or isinstance(out, np.ndarray)):
            try:
                return work(family, a, lengths, axes, norm, out)
            except (ValueError, TypeError, IndexError):
                pass
        return theirs(a, lengths, axes, norm, **({} if out is None else {"out": out}))

    def along_axis(a: Any, n: Any = None, axis: Any = -1, norm: Any = None, out: Any = None) -> Any:
        return call(a, n, axis, norm, out)

    def along_axes(
        a: Any, s: Any = None, axes: Any = default, norm: Any = None, out: Any = None
    ) -> Any:
        return call(a, s, axes, norm, out)

    function = along_axis if name == family else along_axes
    function.__name__ = function.__qualname__ = name
    function.__doc__ = theirs.__doc__
    return function


NAMES = [
    *(family + suffix for family in ("fft", "ifft", "rfft", "irfft") for suffix in ("", "2", "n")),
    "hfft",
    "ihfft",
]
