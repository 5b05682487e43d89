"""From a call of a function to a plan that has been kept.

On the CPU, planning can cost ten short transforms, and many programs never use one shape twice. So
a plan depends neither on the length of an input that is padded or cropped, nor on a batch along the
first axes. The input is fitted to the transform by a copy, and the batch is run as pieces of 1, 16,
256... transforms, by its digits. A batch along the last axis sets every stride, so a small array is
run as strips of a few columns. Earlier calls never decide which plans run, or a result's bits.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy import ndarray

from . import _arguments, _native
from ._arguments import Options
from ._arrays import HOST, Array, Host, adopt, adopt_all
from ._cache import CACHE
from ._graph import C2C, C2R, R2R
from ._layout import Layout, Shape, is_distinct, layout_of, packed
from ._placement import APART, IN_PLACE, deliver, place
from ._transform import FAMILIES, PLAIN, Fusion, Transform

# A piece with this many points fills the vectors and hides its call, so a larger one gains nothing.
PIECE_POINTS = 1 << 17
PIECE_BITS = _native.piece_radix.bit_length() - 1
# From here on a batch gains from threads, and one plan must share all of it among them.
THREADED_POINTS = 1 << 15
# Up to here a plan costs more than the transform.
SMALL_POINTS = 1 << 16
# The columns of a strip fill the vectors, and are few enough to stay in the cache.
WIDE_STRIP, NARROW_STRIP = 32, 8
# So many points are copied, or transformed in vain, in a few microseconds.
CHEAP_POINTS = 1 << 12


@lru_cache(maxsize=1024)
def outline(
    family: str, ndim: int, s: Shape | None, axes: Shape | None
) -> tuple[tuple[tuple[int, int], ...], int, bool]:
    """The input's lengths that `s` fixes, with their axes; how many axes come before the first
    transformed one; and whether any comes after the last."""
    lengths, dims = _arguments.lengths_and_axes((1,) * ndim, s, axes)
    if math.prod(lengths) > _arguments.MAX_POINTS:
        raise ValueError(f"{lengths} is past the limit of {_arguments.MAX_POINTS} points")
    if FAMILIES[family][0] == C2R and lengths:
        lengths[-1] = lengths[-1] // 2 + 1
    fixed = [(dim, n) for dim, n, given in zip(dims, lengths, s or (), strict=False) if given != -1]
    return tuple(fixed), min(dims, default=0), max(dims, default=ndim) < ndim - 1


def fit(x: Array, fixed: tuple[tuple[int, int], ...]) -> Array:
    """Pads or crops the input."""
    if x.ndim == 1:
        n = fixed[0][1]
        if len(x) >= n:
            return x[:n]
        fitted = np.zeros(n, x.dtype)
        fitted[: len(x)] = x
        return fitted
    shape, common = list(x.shape), [slice(None)] * x.ndim
    for dim, n in fixed:
        common[dim], shape[dim] = slice(min(n, shape[dim])), n
    fitted = np.zeros(shape, x.dtype)
    index = tuple(common)
    fitted[index] = x[index]
    return fitted


def can_overwrite(family: str, arrays: Host, x: Array) -> bool:
    kind, name = FAMILIES[family][0], arrays.name_of(x.dtype)
    real = kind == R2R and name in ("float32", "float64")
    if not real and (kind not in (C2C, R2R) or name not in ("complex64", "complex128")):
        return False
    return x.dtype == arrays.type_named(name) and arrays.is_writable(x) and is_distinct(arrays, x)


def find_transform(
    family: str, arrays: Host, x: Array, options: Options, out: Array, in_place: bool
) -> Transform:
    given = None if out is None else layout_of(arrays, out)
    key = family, arrays, x.shape, arrays.strides(x), x.dtype, options, given, in_place
    found: Transform | None = CACHE.find(key)
    return found or CACHE.keep(
        key, Transform(family, arrays, [layout_of(arrays, x)], options, PLAIN, given, in_place)
    )


class Pieces:
    """The transforms of 16^level items along the first axis, and of each smaller power."""

    def __init__(self, largest: Transform, smaller: "Pieces | None") -> None:
        assert largest.job is not None
        self.transform, self.item_shape = largest, largest.shape[1:]
        self.jobs: tuple[_native.Job, ...] = (*(smaller.jobs if smaller else ()), largest.job)
        self.is_shortcut = False  # whether all calls that match its key would come here anyway
        self.nbytes: int = largest.nbytes + (smaller.nbytes if smaller else 0)


def level_of(x: Array) -> int:
    """That of the largest piece of a batch."""
    count, size = len(x), x.size
    most: int = count if size <= PIECE_POINTS else PIECE_POINTS * count // size or 1
    return (most.bit_length() - 1) // PIECE_BITS


def find_pieces(
    family: str, x: Array, options: Options, out: Array, in_place: bool, level: int
) -> Pieces:
    given = None if out is None else (out.shape[1:], out.strides, out.dtype)
    key = level, family, x.shape[1:], x.strides, x.dtype, options, given, in_place
    found: Pieces | None = CACHE.find(key)
    if found:
        return found

    def piece(a: Array) -> Layout:
        return Layout((1 << PIECE_BITS * level, *a.shape[1:]), a.strides, a.dtype)

    to = None if out is None else piece(out)
    largest = Transform(family, HOST, [piece(x)], options, PLAIN, to, in_place)
    smaller = find_pieces(family, x, options, out, in_place, level - 1) if level else None
    return CACHE.keep(key, Pieces(largest, smaller))


@lru_cache(maxsize=1024)
def for_merged(options: Options, ndim: int, leading: int) -> Options:
    """The options for one thread, and for an array whose leading axes have become one."""
    s, axes, norm, workers, *rest = options
    _arguments.threads(workers)
    dims = _arguments.lengths_and_axes((1,) * ndim, s, axes)[1]
    return s, tuple(dim - leading + 1 for dim in dims), norm, None, *rest  # type: ignore[return-value]


def run_batch(
    family: str, x: Array, options: Options, out: Array, in_place: bool, leading: int
) -> Array:
    """The first `leading` axes are not transformed."""
    if leading > 1 and not (x.flags.c_contiguous and (out is None or out.flags.c_contiguous)):
        leading = 1
    if leading > 1 or options[3] is not None:
        options = for_merged(options, x.ndim, leading)
    rows, written = x, out
    if leading > 1:
        rows = x.reshape(-1, *x.shape[leading:])
        written = None if out is None else out.reshape(len(rows), *out.shape[leading:])
    pieces = find_pieces(family, rows, options, written, in_place, level_of(rows))
    pieces.is_shortcut = outline(family, rows.ndim, *options[:2])[1:] == (1, False)
    if out is None:
        out = written = np.empty(x.shape[:leading] + pieces.item_shape, pieces.transform.dtype)
        if leading > 1:
            written = out.reshape(len(rows), *pieces.item_shape)
    pieces.transform.apply(rows, written, (), (), pieces.jobs)
    return out


def strip_width(x: Array) -> int:
    """0 if the array is better off with a plan of its own, which spares it two copies."""
    width, size = x.shape[-1], x.size
    if (
        width <= 4
        or not 0 < size <= SMALL_POINTS
        or (size > CHEAP_POINTS and width.bit_count() == 1)
    ):
        return 0
    return (
        WIDE_STRIP
        if width > WIDE_STRIP or size * WIDE_STRIP <= CHEAP_POINTS * width
        else NARROW_STRIP
    )


def run_strips(
    family: str, x: Array, options: Options, out: Array, leading: int, width: int
) -> Array:
    """Neither the first `leading` axes nor the last is transformed."""
    shape = x.shape
    key = width, leading, family, shape[leading:-1], x.dtype, options
    found: Transform | None = CACHE.find(key)
    if not found:
        strip = 1, *shape[leading:-1], width
        layout = Layout(strip, tuple([x.itemsize * each for each in packed(strip)]), x.dtype)
        merged = for_merged(options, x.ndim, leading)
        found = CACHE.keep(key, Transform(family, HOST, [layout], merged))
    item = found.shape[1:-1] + shape[-1:]
    whole = shape[:leading] + item
    is_direct = out is not None and (out.shape, out.dtype) == (whole, found.dtype)
    is_direct = is_direct and (leading < 2 or out.flags.c_contiguous)
    result = out if is_direct else np.empty(whole, found.dtype)
    if leading:
        sides = x.reshape(-1, *shape[leading:]), result.reshape(-1, *item)
    else:
        sides = x[None], result[None]
    found.apply(*sides, (), (), [found.job, width])
    return result if is_direct or out is None else deliver(result, out)


def transform(
    family: str, x: Array, options: Options, out: Array = None, overwrite: bool = False
) -> Array:
    # A short transform takes less time than a few Python calls, so the common ones are kept few.
    if x.__class__ is ndarray and x.flags.aligned:
        arrays = HOST
    else:
        arrays, x = adopt(x)
    shape = x.shape
    if options[0]:
        fixed = outline(family, len(shape), options[0], options[1])[0]
        for dim, n in fixed:
            if shape[dim] != n:
                x, overwrite = fit(x, fixed) if arrays is HOST else x, False
                shape = x.shape
                break
    if out is not None:
        placement = place(arrays, out, x)
        if placement == APART or (placement == IN_PLACE and can_overwrite(family, arrays, x)):
            return choose_plans(family, arrays, x, options, out, placement == IN_PLACE)
        return deliver(transform(family, x, options), out)
    if overwrite and can_overwrite(family, arrays, x):
        arrays.note_write(x)
        return choose_plans(family, arrays, x, options, x, True)
    if arrays is HOST:
        is_columns = options[1] == (0,) and len(shape) > 1 and options[3] is None
        if is_columns and (width := strip_width(x)):
            return run_strips(family, x, options, None, 0, width)
        strides, dtype = x.strides, x.dtype
        if found := CACHE.find((family, HOST, shape, strides, dtype, options, None, False)):
            return found.apply(x)
        if len(shape) > 1:
            key = level_of(x), family, shape[1:], strides, dtype, options, None, False
            if (pieces := CACHE.find(key)) and pieces.is_shortcut:
                out = np.empty((shape[0], *pieces.item_shape), pieces.transform.dtype)
                return pieces.transform.apply(x, out, (), (), pieces.jobs)
    return choose_plans(family, arrays, x, options, None, False)


def choose_plans(
    family: str, arrays: Host, x: Array, options: Options, out: Array, in_place: bool
) -> Array:
    if arrays is HOST and x.ndim > 1 and x.size:
        _, leading, trailing = outline(family, x.ndim, options[0], options[1])
        is_threaded = options[3] not in (None, 1) and x.size >= THREADED_POINTS
        is_wide = trailing and (not leading or x.shape[-1] > NARROW_STRIP)  # or else pieces win
        if is_wide and not is_threaded and (width := strip_width(x)):
            return run_strips(family, x, options, out, leading, width)
        # Where the first axis is the inner one in memory, its neighbours must share a plan.
        is_outer = leading and abs(x.strides[0]) >= abs(x.strides[-1])
        is_alike = out is None or (out.ndim == x.ndim and out.shape[:leading] == x.shape[:leading])
        if is_outer and is_alike and not is_threaded:
            return run_batch(family, x, options, out, in_place, leading)
    return find_transform(family, arrays, x, options, out, in_place).apply(x, out)


def fused_transform(family: str, given: Sequence[Array], options: Options, fusion: Fusion) -> Array:
    """`given` are the input and the operands."""
    arrays, (x, *operands) = adopt_all(*given)
    layouts = tuple([layout_of(arrays, each) for each in (x, *operands)])
    key = family, arrays, layouts, options, fusion
    found = CACHE.find(key) or CACHE.keep(key, Transform(family, arrays, layouts, options, fusion))
    return found.apply(x, None, operands)
