"""Whole jobs that are each one plan: filters, centred transforms and short-time transforms."""

import math
import operator
from functools import lru_cache
from typing import Any

import numpy as np

from ._arguments import Integers, integers, number_type, type_name
from ._arrays import HOST, Array, Host, adopt
from ._calls import fused_transform
from ._program import ELEMENT, Expression, combine, operand
from ._transform import Framing, Fusion

TIMES_OPERAND = ELEMENT * operand(0)
CENTRED, FILTERED = Fusion(center=True), Fusion(turn=TIMES_OPERAND)
POWERS = {1: combine("abs", ELEMENT), 2: combine("abs2", ELEMENT)}

# The coefficients of the periodic windows that are sums of cosines (Harris, 1978).
COSINE_SUMS = {
    "boxcar": (1.0,),
    "hann": (0.5, -0.5),
    "hamming": (0.54, -0.46),
    "blackman": (0.42, -0.5, 0.08),
}


def fftfilter(
    x: Array,
    multiplier: Array,
    s: Integers = None,
    axes: Integers = None,
    *,
    workers: int | None = None,
) -> Array:
    """ifftn(fftn(x, s, axes) * multiplier, axes=axes), with no array for the spectrum."""
    options = integers(s, "s"), integers(axes, "axes"), None, workers, 0, None
    return fused_transform("fftfilter", (x, multiplier), options, FILTERED)


def rfftfilter(
    x: Array,
    multiplier: Array,
    s: Integers = None,
    axes: Integers = None,
    *,
    workers: int | None = None,
) -> Array:
    """irfftn(rfftn(x, s, axes) * multiplier, s, axes), where s is x's lengths by default."""
    options = integers(s, "s"), integers(axes, "axes"), None, workers, 0, None
    return fused_transform("rfftfilter", (x, multiplier), options, FILTERED)


def fftc(
    x: Array, axes: Integers = None, norm: str | None = None, *, workers: int | None = None
) -> Array:
    """fftshift(fftn(ifftshift(x))) along `axes`, with no array for either shift."""
    options = None, integers(axes, "axes"), norm, workers, 0, None
    return fused_transform("fft", (x,), options, CENTRED)


def ifftc(
    x: Array, axes: Integers = None, norm: str | None = None, *, workers: int | None = None
) -> Array:
    """fftshift(ifftn(ifftshift(x))) along `axes`, which inverts fftc."""
    options = None, integers(axes, "axes"), norm, workers, 0, None
    return fused_transform("ifft", (x,), options, CENTRED)


@lru_cache(maxsize=8)
def named_window(name: str, size: int) -> Array:
    if name not in COSINE_SUMS:
        raise ValueError(f"window must be an array or one of {', '.join(COSINE_SUMS)}: {name!r}")
    angles = np.arange(size) * (2 * math.pi / size)
    terms = (c * np.cos(k * angles) for k, c in enumerate(COSINE_SUMS[name]))
    return sum(terms, np.zeros(size)) if size > 1 else np.ones(1)


def make_window(arrays: Host, like: Array, window: Any, size: int, n_fft: int) -> Array:
    """In the middle of n_fft points, and in the precision of `like`."""
    if not 1 <= size <= n_fft:
        raise ValueError(f"win_length is {size}, but must be from 1 to n_fft, which is {n_fft}")
    library, window = adopt(named_window(window, size) if isinstance(window, str) else window)
    if tuple(window.shape) != (size,) or number_type(library.name_of(window.dtype))[0]:
        raise ValueError(f"window must be {size} real numbers, as win_length or n_fft says")
    dtype = library.type_named(type_name(False, number_type(arrays.name_of(like.dtype))[1]))
    if size < n_fft or window.dtype != dtype:
        whole, first = library.empty(n_fft, dtype), (n_fft - size) // 2
        whole[:] = 0
        whole[first : first + size] = window
        window = whole
    return arrays.upload(window) if library is HOST else window


def read_lengths(
    n_fft: int, hop_length: int | None, win_length: int | None
) -> tuple[int, int, int]:
    n_fft = operator.index(n_fft)
    size = n_fft if win_length is None else operator.index(win_length)
    hop = size // 4 if hop_length is None else operator.index(hop_length)
    if hop < 1:
        raise ValueError(f"hop_length is {hop}, but must be at least 1")
    return n_fft, hop, size


def short_time(
    x: Array,
    lengths: tuple[int, int, int],
    window: Any,
    center: bool,
    pad_mode: str,
    workers: int | None,
    store: Expression,
) -> Array:
    n_fft, hop, size = lengths
    if pad_mode not in ("constant", "reflect"):
        raise ValueError(f"pad_mode must be 'constant' or 'reflect', not {pad_mode!r}")
    arrays, x = adopt(x)
    framing = Framing(hop, n_fft // 2 if center else 0, pad_mode == "reflect")
    fusion = Fusion(load=TIMES_OPERAND, store=store, frames=framing)
    given = x, make_window(arrays, x, window, size, n_fft)
    options = (n_fft,), (-1,), None, workers, 0, None
    return fused_transform("rfft", given, options, fusion).swapaxes(-1, -2)


def stft(
    x: Array,
    n_fft: int = 2048,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    *,
    workers: int | None = None,
) -> Array:
    """The short-time transform of real signals along the last axis, as librosa.stft gives it.

    The result has the shape (..., n_fft // 2 + 1, frames), and each frame is packed in memory.
    """
    lengths = read_lengths(n_fft, hop_length, win_length)
    return short_time(x, lengths, window, center, pad_mode, workers, ELEMENT)


def spectrogram(
    x: Array,
    n_fft: int = 2048,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    power: float = 2,
    *,
    workers: int | None = None,
) -> Array:
    """abs(stft(x)) ** power, for a power of 1 or 2, with no complex array."""
    if power not in (1, 2):
        raise ValueError(f"power must be 1 or 2, not {power!r}")
    lengths = read_lengths(n_fft, hop_length, win_length)
    return short_time(x, lengths, window, center, pad_mode, workers, POWERS[int(power)])


def overlap_and_add(arrays: Host, frames: Array, number: int, hop: int, least: int) -> Array:
    """The sum of `number` frames, hop apart, in at least `least` samples. One frame serves as all.

    Taken as rows of hop samples, the sum needs one addition for each row of a frame.
    """
    size = frames.shape[-1]
    rows = max(number + (size - 1) // hop, -(-least // hop))
    total = arrays.empty((*frames.shape[:-2], rows, hop), frames.dtype)
    total[...] = 0
    for row, start in enumerate(range(0, size, hop)):
        part = total[..., row : row + number, : min(hop, size - start)]
        part += frames[..., start : start + hop]
    return total.reshape(*frames.shape[:-2], rows * hop)


def istft(
    spectra: Array,
    n_fft: int | None = None,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = "hann",
    center: bool = True,
    length: int | None = None,
    *,
    workers: int | None = None,
) -> Array:
    """Inverts stft by least squares (Griffin and Lim, 1984), as librosa.istft does."""
    arrays, spectra = adopt(spectra)
    if spectra.ndim < 2 or 0 in spectra.shape[-2:]:
        raise ValueError(f"spectra must have bins and then frames, not {tuple(spectra.shape)}")
    n_fft = 2 * (spectra.shape[-2] - 1) if n_fft is None else n_fft
    n_fft, hop, size = read_lengths(n_fft, hop_length, win_length)
    start, number = n_fft // 2 if center else 0, spectra.shape[-1]
    length = n_fft + hop * (number - 1) - 2 * start if length is None else operator.index(length)
    if length < 0:
        raise ValueError(f"length is {length}, but must not be negative")
    end = start + length
    number = max(min(number, -(-end // hop)), 1)  # later frames start past the end
    window = make_window(arrays, spectra, window, size, n_fft)
    given = spectra[..., :number].swapaxes(-1, -2), window
    options = (n_fft,), (-1,), None, workers, 0, None
    frames = fused_transform("irfft", given, options, Fusion(store=TIMES_OPERAND))
    signal = overlap_and_add(arrays, frames, number, hop, end)[..., start:end]
    weights = overlap_and_add(arrays, (window * window)[None], number, hop, end)[start:end]
    # A sample that no window sees stays as it is.
    unseen = weights <= float(np.finfo(arrays.name_of(weights.dtype)).tiny)
    return signal / (weights + unseen)
