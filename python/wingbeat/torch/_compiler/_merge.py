"""Finds one transform, or one convolution, where the graph spells several transforms."""

from ..._cache import SMOOTH
from ..._graph import C2C, C2R, R2C
from .._operator import Sizes, hint
from ._values import FIRST, SECOND, Transform, Value, derive, reshape, roll

# With a signal this many times as long as its filter, overlap-save does less work than one long
# transform, and once the signal is past the caches it moves less memory too.
LONG_RATIO, LONG_SIGNAL = 8, 1 << 15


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


def cancel_rolls(fft: Value) -> None:
    """With no `dim`, ifftshift and fftshift also rotate the batch, there and back."""
    before, after = fft.inputs[0], fft.users[0] if is_private(fft) else fft
    if before.kind != "roll" or after.kind != "roll" or not is_private(before):
        return
    dims = (before.detail.keys() & after.detail.keys()) - set(fft.detail.dims)
    dims = {dim for dim in dims if (before.detail[dim] + after.detail[dim]) % fft.shape[dim] == 0}
    if dims:
        # New values stand between, since the graph's own tensors there are rotated.
        rolled = roll(before.inputs[0], {d: s for d, s in before.detail.items() if d not in dims})
        after.inputs = (derive("fft", rolled, fft.detail, fft.shape, fft.dtype),)
        after.detail = {dim: shift for dim, shift in after.detail.items() if dim not in dims}
        rolled.serial, rolled.name = before.serial, before.name
        after.inputs[0].serial, after.inputs[0].name = fft.serial, fft.name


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
