"""Finds one transform, or one convolution, where the graph spells several transforms."""

from dataclasses import replace

from ..._graph import C2C, C2R, R2C
from .._operator import Sizes, hint
from ._values import FIRST, SECOND, Transform, Value, reshape

# With a signal this many times as long as its filter, overlap-save does less work than one long
# transform, and once the signal is past the caches it moves less memory too.
LONG_RATIO, LONG_SIGNAL = 8, 1 << 15
SMOOTH = (2 * 3 * 5 * 7 * 11 * 13) ** 40  # any length with no other prime factor divides it


def is_private(value: Value) -> bool:
    return len(value.users) == 1 and not value.reader


def under_copies(value: Value) -> Value:
    def copies(x: Value) -> bool:
        plain = x.kind == "reshape" or (x.kind == "map" and x.detail == FIRST)
        return plain and (x.inputs[0].shape, x.inputs[0].dtype) == (x.shape, x.dtype)

    while is_private(value) and copies(value):
        value = value.inputs[0]
    return value


def merge_axes(second: Value) -> None:
    """Joins transforms along different axes."""
    first = under_copies(second.inputs[0])
    if first.kind != "fft" or not is_private(first):
        return
    a, b = first.detail, second.detail
    inverse = b.backward or b.kind == C2R
    if set(a.dims) & set(b.dims) or a.kind == C2R or b.kind == R2C or a.backward != inverse:
        return
    if a.kind == R2C:
        a, b = b, a  # the halved axis comes last
    both = (x + y for x, y in zip(a[2:], b[2:], strict=True))
    second.detail, second.inputs = Transform(b.kind, b.backward, *both), first.inputs


def cancel_rolls(after: Value) -> None:
    """With no `dim`, the shifts around a transform or a product rotate the batch there and back."""
    between, before, dims = [], after.inputs[0], set(after.detail)
    while is_private(before) and before.kind in ("fft", "map"):
        between.append(before)
        if before.kind == "fft":
            before, dims = before.inputs[0], dims - set(before.detail.dims)
            continue
        whole = [each for each in before.inputs if each.shape == before.shape]
        if not whole:
            return
        for other in set(before.inputs) - {whole[0]}:
            missing = len(before.shape) - len(other.shape)
            dims = {dim for dim in dims if dim < missing or other.shape[dim - missing] == 1}
        before = whole[0]
    if not between or before.kind != "roll" or not is_private(before):
        return
    dims &= before.detail.keys()
    dims = {dim for dim in dims if (before.detail[dim] + after.detail[dim]) % after.shape[dim] == 0}
    if not dims:
        return
    # New values stand between, since the graph's own tensors there are rotated.
    kept = {dim: shift for dim, shift in before.detail.items() if dim not in dims}
    old, new = before, replace(before, alias=None, detail=kept)
    for value in reversed(between):
        inputs = tuple(new if each is old else each for each in value.inputs)
        old, new = value, replace(value, alias=None, inputs=inputs)
    after.inputs = (new,)
    after.detail = {dim: shift for dim, shift in after.detail.items() if dim not in dims}


def merge_views(values: list[Value]) -> None:
    """A view of a source that is spelled twice, as x[..., 0] is in a complex product, is one."""
    firsts: dict[tuple[Value, str], Value] = {}
    twins: dict[Value, Value] = {}
    for value in values:
        value.inputs = tuple(twins.get(each, each) for each in value.inputs)
        if value.kind == "source":
            twins[value] = value
        elif value.kind in ("slice", "reshape") and value.inputs[0] in twins:
            key = value.inputs[0], str((value.detail, value.shape))  # symbols cannot be hashed
            twins[value] = firsts.setdefault(key, value)


def unpadded(spectrum: Value, inverse: Transform, rank: int) -> Value | None:
    """The signal whose padded transform this is, with `rank` axes."""
    spectrum = under_copies(spectrum)
    if spectrum.kind != "fft" or not is_private(spectrum):
        return None
    kind, backward, dims, lengths, _ = spectrum.detail
    expected, missing = R2C if inverse.kind == C2R else C2C, rank - len(spectrum.shape)
    aligned = tuple(dim + missing for dim in dims)
    if (kind, backward, aligned, lengths) != (expected, False, inverse.dims, inverse.lengths):
        return None
    padded = spectrum.inputs[0]
    if padded.kind != "patches" or len(padded.inputs) != 1 or any(padded.detail[0]):
        return None
    signal = padded.inputs[0]
    others = [dim for dim in range(len(padded.shape)) if dim not in dims]
    if any(signal.shape[dim] != padded.shape[dim] for dim in others):
        return None
    return reshape(signal, (1,) * missing + signal.shape) if missing else signal


def find_convolution(result: Value) -> None:
    """Where nothing wraps around, the length of the transforms is free, and may be a poor one."""
    inverse, product = result.detail, under_copies(result.inputs[0])
    is_inverse = inverse.kind == C2R or inverse.backward
    if not is_inverse or not result.alias or result.dtype.to_real().itemsize < 4:
        return
    if product.kind != "map" or product.detail != FIRST * SECOND or not is_private(product):
        return
    a, b = (unpadded(each, inverse, len(result.shape)) for each in product.inputs)
    if not a or not b or a.dtype != b.dtype or a.dtype != result.dtype:
        return
    spectra = [under_copies(each).detail for each in product.inputs]
    if any(
        sum(each) != 2 for each in zip(inverse.powers, *(s.powers for s in spectra), strict=True)
    ):
        return
    sides: list[Sizes] = [
        (n, a.shape[dim], b.shape[dim])
        for dim, n in zip(inverse.dims, inverse.lengths, strict=True)
    ]
    pays = any(
        SMOOTH % n or (n >= LONG_SIGNAL and max(j, k) >= LONG_RATIO * min(j, k))
        for n, j, k in (map(hint, each) for each in sides)
    )
    if pays and all(j + k - 1 <= n for n, j, k in sides):
        result.kind, result.inputs = "convolution", (a, b)
