"""One of scipy.fft's transforms, worked out once for arrays of one layout."""

import math
from functools import lru_cache
from typing import Any

from . import _arguments, _native
from ._arrays import HOST, Array, Host
from ._layout import Layout, Operand, Shape, packed, split_axes

C2C, R2C, C2R, R2R = range(4)  # wingbeat_kind

# The kind of native plan, and whether `norm` counts the transform as an inverse.
FAMILIES = {
    "fft": (C2C, False),
    "ifft": (C2C, True),
    "rfft": (R2C, False),
    "irfft": (C2R, True),
    "hfft": (C2R, False),
    "ihfft": (R2C, True),
    "dct": (R2R, False),
    "idct": (R2R, True),
    "dst": (R2R, False),
    "idst": (R2R, True),
}

# For each wingbeat_r2r with ends that `orthogonalize` weights: those of the input, and the output.
ENDS = {1: ("both", "both"), 2: ("", "first"), 3: ("first", ""), 6: ("", "last"), 7: ("last", "")}

Index = tuple[slice, ...]


def r2r_kind(family: str, type: int) -> int:
    """The wingbeat_r2r. Types 2 and 3 invert each other, and 1 and 4 themselves."""
    if type not in (1, 2, 3, 4):
        raise ValueError(f"type must be 1, 2, 3 or 4, not {type!r}")
    inverted = 5 - type if family[0] == "i" and type in (2, 3) else type
    return inverted + 4 * family.endswith("dst")


def logical_size(lengths: list[int], r2r: int) -> int:
    """What a transform and its inverse multiply by."""
    extra = {1: -1, 5: 1}.get(r2r, 0)
    return math.prod(2 * max(n + extra, 1) if r2r else n for n in lengths)


def ends(which: str, lengths: list[int], axes: list[int]) -> list[Index]:
    def along(n: int) -> slice:
        step = max(n - 1, 1)
        return {"first": slice(1), "last": slice(n - 1, n), "both": slice(0, n, step)}[which]

    return [(slice(None),) * a + (along(n),) for n, a in zip(lengths, axes, strict=True) if which]


def weigh(x: Array, parts: list[Index], factor: float) -> None:
    for index in parts:
        part = x[index]
        part *= factor


class Transform:
    def __init__(
        self,
        family: str,
        arrays: Host,
        layout: Layout,
        s: Shape | None,
        axes: Shape | None,
        norm: str | None,
        workers: int | None,
        type: int,
        orthogonalize: bool | None,
    ) -> None:
        kind, inverse = FAMILIES[family]
        lengths, resolved = _arguments.lengths_and_axes(layout.shape, s, axes)
        is_complex, double = _arguments.number_type(arrays.name_of(layout.dtype))
        if kind == R2C and is_complex:
            raise TypeError(f"{family} takes real numbers, not {layout.dtype}")
        if kind in (R2C, C2R) and not lengths:
            raise ValueError(f"{family} needs at least 1 axis to transform")
        if kind == C2R and s is None:
            lengths[-1] = max(2 * (lengths[-1] - 1), 1)
        r2r = r2r_kind(family, type) if kind == R2R else 0
        scale = _arguments.scale(norm, inverse, logical_size(lengths, r2r))
        threads = _arguments.threads(workers)

        # Real data needs only a real transform: the rest of its spectrum is a mirror image.
        self.mirror = None
        if kind == C2C and not is_complex and lengths and arrays is HOST:
            kind, self.mirror = R2C, (sum(1 << axis for axis in resolved), resolved[-1])

        # Conjugation gives a real transform the other sign in the exponent.
        self.conjugates_input = kind == C2R and not inverse
        self.conjugates_output = kind == R2C and inverse
        weighted = norm == "ortho" if orthogonalize is None else orthogonalize
        first, last = ENDS.get(r2r, ("", "")) if weighted else ("", "")
        self.input_ends, self.output_ends = (ends(e, lengths, resolved) for e in (first, last))

        # With no axes to transform, SciPy gives the input back.
        keeps_type = kind == R2R or not lengths
        complex_in = is_complex if keeps_type else kind != R2C
        complex_out = is_complex if keeps_type else kind != C2R
        changed = self.conjugates_input or bool(self.input_ends)
        self.arrays = arrays
        self.input = Operand(arrays, layout, complex_in, double, copy=changed)
        self.dtype = arrays.type_named(_arguments.type_name(complex_out, double))

        halved = [*lengths[:-1], lengths[-1] // 2 + 1] if lengths else []
        shape = list(layout.shape)
        is_half = kind == R2C and not self.mirror
        for axis, n in zip(resolved, halved if is_half else lengths, strict=True):
            shape[axis] = n
        self.shape = tuple(shape)
        self.is_empty = 0 in layout.shape
        self.job = None
        if self.is_empty or not lengths:
            return

        stored = zip(resolved, halved if kind == C2R else lengths, strict=True)
        counts = [min(n, layout.shape[axis]) for axis, n in stored]
        strides = [self.input.strides, packed(shape)]
        if kind == R2R and is_complex:  # the real and imaginary parts are a batch of two
            shape.append(2)
            strides = [[2 * stride for stride in each] + [1] for each in strides]
        may_destroy = kind == C2R and self.input.copy and arrays is HOST
        what = kind, r2r, kind == C2C and inverse, scale, double, arrays.device, threads
        axes_and_batch = split_axes(shape, resolved, *strides)
        self.job = _native.plan(*what, may_destroy, lengths, counts, *axes_and_batch)

    def apply(self, x: Array, out: Array = None) -> Array:
        """The caller has made sure that both arrays have the right layout."""
        arrays = self.arrays
        if out is None:
            out = arrays.empty(self.shape, self.dtype)
        if self.job is None:
            out[...] = 0 if self.is_empty else x
            return out
        if self.conjugates_input:
            x = arrays.conjugated_copy(x, self.input.dtype)
        elif self.input.copy:
            x = arrays.copy(x, self.input.dtype)
            if self.input_ends:
                weigh(x, self.input_ends, math.sqrt(2))
        arrays.run(self.job, x, out)
        if self.mirror:
            _native.mirror(out, *self.mirror)
        if self.conjugates_output:
            arrays.conjugate(out)
        if self.output_ends:
            weigh(out, self.output_ends, math.sqrt(0.5))
        return out


@lru_cache(maxsize=64)
def recent_transform(
    family: str, arrays: Host, shape: Shape, strides: Shape, dtype: Any, *options: Any
) -> Transform:
    return Transform(family, arrays, Layout(shape, strides, dtype), *options)
