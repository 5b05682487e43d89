"""How a result reaches an array of the caller's: directly, in place, or by way of a new array."""

from collections.abc import Sequence

from ._arrays import HOST, Array, Host, adopt
from ._layout import is_distinct, layout_of

APART, IN_PLACE, THROUGH_COPY = range(3)


def place(
    arrays: Host, out: Array, x: Array, operands: Sequence[Array] = (), reshapes: bool = False
) -> int:
    """If `reshapes`, any `out` that starts where x does is in place, and all of x may change."""
    library, plain = adopt(out)
    if library is not arrays or getattr(out, "dtype", None) != plain.dtype:
        raise ValueError("out must be an array of the same device and library as x")
    is_packed = arrays is HOST and out.flags.c_contiguous
    if not arrays.is_writable(out) or not (is_packed or 0 in out.shape or is_distinct(arrays, out)):
        raise ValueError("out must be writable, with no two elements in one place")
    arrays.note_write(out)
    if plain is not out and arrays.address(plain) != arrays.address(out):
        return THROUGH_COPY  # it is not aligned, or a conjugated view
    if not is_packed and any(stride % out.itemsize for stride in arrays.strides(out)):
        return THROUGH_COPY
    if operands and any(arrays.may_overlap(each, out) for each in operands):
        return THROUGH_COPY
    if out is x:
        return IN_PLACE
    if not arrays.may_overlap(x, out):
        return APART
    same_start = arrays.address(x) == arrays.address(out)
    if same_start and (reshapes or layout_of(arrays, x) == layout_of(arrays, out)):
        return IN_PLACE
    return THROUGH_COPY


def deliver(result: Array, out: Array) -> Array:
    if (result.shape, result.dtype) != (out.shape, out.dtype):
        raise ValueError(f"out must be an array like x, of {result.shape} and {result.dtype}")
    out[...] = result
    return out
