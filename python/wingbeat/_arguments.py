"""The arguments that scipy.fft's functions share, with SciPy's rules and kinds of error."""

import operator
import os
from collections.abc import Iterable
from typing import Any

Integers = int | Iterable[int] | None

MAX_RANK, MAX_POINTS = 8, 1 << 40  # as in wingbeat.h
NUMBERS = "?bBhHiIlLqQefdFD"  # NumPy's letters for all numbers but long doubles

# s, axes, norm, workers, type and orthogonalize. A plain tuple, since each call makes one.
Options = tuple[
    tuple[int, ...] | None, tuple[int, ...] | None, str | None, int | None, int, bool | None
]


def integers(value: Any, name: str) -> tuple[int, ...] | None:
    if value is None:
        return None
    try:
        many = hasattr(value, "__iter__") and getattr(value, "ndim", 1) > 0
        return tuple(map(operator.index, value)) if many else (operator.index(value),)
    except TypeError:
        raise ValueError(f"{name} must be an integer or integers, not {value!r}") from None


def resolve_axes(axes: tuple[int, ...], ndim: int) -> list[int]:
    if any(not -ndim <= axis < ndim for axis in axes):
        raise AxisError(f"axes {axes} are out of range for an array of {ndim} dimensions")
    resolved = [axis % ndim for axis in axes]
    if len(set(resolved)) < len(resolved):
        raise ValueError(f"axes {axes} name an axis twice")
    return resolved


class AxisError(ValueError, IndexError):
    """SciPy raises the one for `axes` and the other for `axis`."""


def lengths_and_axes(
    shape: tuple[int, ...], s: tuple[int, ...] | None, axes: tuple[int, ...] | None
) -> tuple[list[int], list[int]]:
    if axes is None:
        axes = tuple(range(-len(shape if s is None else s), 0))
    resolved = resolve_axes(axes, len(shape))
    if s is None:
        s = (-1,) * len(axes)
    if len(s) != len(axes):
        raise ValueError(f"s is {s} and axes is {axes}, but they must have the same length")
    lengths = [shape[axis] if n == -1 else n for n, axis in zip(s, resolved, strict=True)]
    check_lengths(lengths)
    return lengths, resolved


def check_lengths(lengths: list[int]) -> None:
    if min(lengths, default=1) < 1:
        raise ValueError(f"a transform needs at least 1 point on each axis, not {lengths}")


def length(n: int) -> tuple[int]:
    """The argument n as an s, in which -1 would have a meaning."""
    n = operator.index(n)
    if n < 1:
        check_lengths([n])
    return (n,)


def half_powers(norm: str | None, inverse: bool) -> int:
    """How often the result is divided by the square root of its points."""
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    return 1 if norm == "ortho" else 2 * (inverse != (norm == "forward"))


def scale(norm: str | None, inverse: bool, points: int) -> float:
    return (1.0, float(points**-0.5), 1 / points)[half_powers(norm, inverse)]


def threads(workers: int | None) -> int:
    if workers is None:
        return 1
    cores, count = os.cpu_count() or 1, operator.index(workers)
    if count == 0 or count < -cores:
        raise ValueError(f"workers must be positive, or from -1 to {-cores}, not {count}")
    return min(count, 1024) if count > 0 else cores + 1 + count


def number_type(name: str) -> tuple[bool, bool]:
    """Whether data of the type so named is computed as complex, and in double precision."""
    if name in ("float96", "float128", "complex192", "complex256"):
        raise TypeError(f"{name} is not offered: convert the array to double precision")
    single = name in ("float16", "bfloat16", "float32", "complex32", "complex64")
    return name.startswith("complex"), not single


def type_name(is_complex: bool, double: bool) -> str:
    return (("float32", "float64"), ("complex64", "complex128"))[is_complex][double]
