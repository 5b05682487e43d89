"""Convolution, with the conventions of scipy.signal.fftconvolve."""

import numpy as np

from . import _arguments, _native
from ._arguments import Integers
from ._arrays import HOST, Array, Host, adopt
from ._cache import CACHE, plan_bytes
from ._layout import Layout, Operand, Shape, layout_of, packed, round_up, split_axes

MODES = ("full", "same", "valid", "circular")  # in the order of wingbeat_mode
SMALL_POINTS = 1 << 16  # up to here, a plan costs more than the work


def result_shape(a: Shape, b: Shape, mode: str, axes: list[int]) -> list[int]:
    shape = []
    for axis, (n, k) in enumerate(zip(a, b, strict=True)):
        if axis not in axes:
            if n != k and 1 not in (n, k):
                raise ValueError(f"shapes {a} and {b} do not broadcast along axis {axis}")
            shape.append(max(n, k))
        elif k > n and mode in ("valid", "circular"):
            raise ValueError(f"in mode {mode!r}, {b} must fit within {a} along the convolved axes")
        else:
            shape.append({"full": n + k - 1, "valid": n - k + 1}.get(mode, n))
    return shape


class Convolution:
    def __init__(
        self, arrays: Host, a: Layout, b: Layout, mode: str, axes: Shape | None, threads: int
    ) -> None:
        chosen = _arguments.lengths_and_axes(a.shape, None, axes)[1]
        if a.shape and not chosen:
            raise ValueError("axes must not be empty")
        # Convolving with a single point is broadcasting it, except where the result is cropped.
        linear = mode in ("full", "valid")
        chosen = [i for i in chosen if b.shape[i] > 1 and (a.shape[i] > 1 or not linear)]
        sizes = [sum(each.shape[i] for i in chosen) for each in (a, b)]
        self.swaps = linear and sizes[1] > sizes[0]
        if self.swaps:
            a, b = b, a
        self.shape = result_shape(a.shape, b.shape, mode, chosen)

        types = [_arguments.number_type(arrays.name_of(each.dtype)) for each in (a, b)]
        is_complex, double = map(any, zip(*types, strict=True))
        self.operands = [Operand(arrays, each, is_complex, double) for each in (a, b)]
        self.job = None
        padded = [round_up(a.shape[i] + b.shape[i]) for i in chosen]
        self.nbytes = 2 * plan_bytes(padded, double)  # one more prepares the filter
        if not chosen:
            return
        strides = [
            [stride * (n > 1) for n, stride in zip(each.shape, operand.strides, strict=True)]
            for each, operand in zip((a, b), self.operands, strict=True)
        ]
        what = MODES.index(mode), not is_complex, double, arrays.device, threads
        shape, filter_shape = [a.shape[i] for i in chosen], [b.shape[i] for i in chosen]
        layout = split_axes(self.shape, chosen, *strides, packed(self.shape))
        self.job = _native.convolution(*what, shape, filter_shape, *layout)

    def apply(self, arrays: Host, *inputs: Array) -> Array:
        x, h = (
            arrays.copy(each, operand.dtype) if operand.copy else each
            for each, operand in zip(inputs[:: -1 if self.swaps else 1], self.operands, strict=True)
        )
        if self.job is None:
            return x * h
        out = arrays.empty(self.shape, x.dtype)
        arrays.run(self.job, x, out, h)
        return out


def convolve(
    in1: Array, in2: Array, mode: str = "full", axes: Integers = None, *, workers: int | None = None
) -> Array:
    """Convolves two arrays along `axes`, by default all, and broadcasts them along the others.

    `mode` is "full", "same" or "valid", as in scipy.signal.fftconvolve, or "circular", which
    gives the shape of `in1`. The arrays may be NumPy's, CuPy's or PyTorch's.
    """
    (arrays, a), (other, b) = adopt(in1), adopt(in2)
    if arrays is not other:
        raise ValueError("in1 and in2 must belong to the same device and library")
    if a.ndim != b.ndim:
        raise ValueError(f"in1 has {a.ndim} dimensions and in2 has {b.ndim}, but they must agree")
    if mode not in MODES:
        raise ValueError(f"mode must be one of {', '.join(MODES)}, not {mode!r}")
    if 0 in a.shape or 0 in b.shape:
        return arrays.empty(0, arrays.type_named("float64"))
    if arrays is HOST and a.ndim == 1 and mode != "circular" and len(a) + len(b) <= SMALL_POINTS:
        return convolve_short_lines(a, b, mode, axes, workers)
    return run(arrays, a, b, mode, axes, workers)


def pad(line: Array) -> Array:
    padded = np.zeros(round_up(len(line)), line.dtype)
    padded[: len(line)] = line
    return padded


def convolve_short_lines(
    a: Array, b: Array, mode: str, axes: Integers, workers: int | None
) -> Array:
    """Planning would cost more than the work, so lines are padded to lengths that share a plan."""
    n, k = len(a), len(b)
    full = run(HOST, pad(a), pad(b), "full", axes, workers)
    count = {"full": n + k - 1, "same": n, "valid": abs(n - k) + 1}[mode]
    first = (n + k - 1 - count) // 2
    return full[first : first + count].copy()


def run(arrays: Host, a: Array, b: Array, mode: str, axes: Integers, workers: int | None) -> Array:
    layouts = layout_of(arrays, a), layout_of(arrays, b)
    options = mode, _arguments.integers(axes, "axes"), _arguments.threads(workers)
    key = arrays, *layouts, *options
    return (CACHE.find(key) or CACHE.keep(key, Convolution(*key))).apply(arrays, a, b)
