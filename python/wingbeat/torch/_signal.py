"""The short-time transforms of PyTorch, and the convolution of torchaudio, as operators."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._graph import C2C, C2R, R2C, Axis, Frames, Graph
from .._program import ELEMENT, operand
from ._convolution import Convolution
from ._frames import overlap_add
from ._functions import floating, register, resolve_dims, result_type
from ._fusion import Fusion, number_type
from ._operator import Size, apply, name_of


def require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def framing(
    x: Tensor, n_fft: Size, hop: Size | None, size: Size | None, window: Tensor | None
) -> tuple[Size, Tensor]:
    """The hop, and the window in the middle of n_fft points."""
    hop, size = n_fft // 4 if hop is None else hop, n_fft if size is None else size
    require(hop > 0, "hop_length must be positive")
    require(0 < size <= n_fft, "win_length must be from 1 to n_fft")
    if window is None:
        window = x.new_ones(size, dtype=x.dtype.to_real())
    require(window.shape == (size,), "window must have the shape (win_length,)")
    before = (n_fft - size) // 2
    return hop, floating(window if size == n_fft else pad(window, (before, n_fft - size - before)))


def _stft(
    x: Tensor,
    n_fft: Size,
    hop_length: Size | None,
    win_length: Size | None,
    window: Tensor | None,
    center: bool,
    pad_mode: str,
    normalized: bool,
    onesided: bool | None,
) -> Tensor:
    require(x.ndim > 0, "stft takes a tensor of at least 1 dimension")
    x = floating(x)
    hop, window = framing(x, n_fft, hop_length, win_length, window)
    real = not (x.is_complex() or window.is_complex())
    require(real or not onesided, "a complex signal or window has no one-sided spectrum")
    margin = n_fft // 2 if center else 0
    if margin and pad_mode not in ("reflect", "constant"):
        padded = pad(x.reshape(1, -1, x.shape[-1]), (margin, margin), pad_mode)
        x, margin = padded.view(*x.shape[:-1], -1), 0
    length, last, reflect = x.shape[-1], x.ndim, center and pad_mode == "reflect"
    require(not reflect or margin < length, "the signal is too short to reflect n_fft / 2 samples")
    require(n_fft <= length + 2 * margin, "n_fft must not exceed the length of the signal")
    dtype = result_type(x, real=False)
    if window.dtype.to_real() != x.dtype.to_real():
        dtype = torch.promote_types(dtype, result_type(window, real=False))
    number = (length + 2 * margin - n_fft) // hop + 1
    graph = Graph(
        R2C if real and onesided is not False else C2C,
        (Axis(last, n_fft),),
        name_of(dtype),
        dtype == torch.complex128,
        load=ELEMENT * operand(0),
        frames=Frames(last, last - 1, number, n_fft, -margin, hop, reflect),
    )
    return apply(Fusion(graph, (int(normalized),)), x.unsqueeze(-2), window).mT


def can_look(x: Tensor) -> bool:
    """Whether the values of `x` are there to be read."""
    capturing = x.is_cuda and torch.cuda.is_current_stream_capturing()
    return type(x) is Tensor and not (capturing or torch._C._are_functorch_transforms_active())


def _istft(
    z: Tensor,
    n_fft: Size,
    hop_length: Size | None,
    win_length: Size | None,
    window: Tensor | None,
    center: bool,
    normalized: bool,
    onesided: bool | None,
    length: Size | None,
    return_complex: bool,
) -> Tensor:
    require(z.is_complex() and z.ndim > 1, "istft takes a complex tensor [..., bin, frame]")
    hop, window = framing(z, n_fft, hop_length, win_length, window)
    require(hop <= (n_fft if win_length is None else win_length), "hop_length exceeds win_length")
    onesided = z.shape[-2] != n_fft if onesided is None else onesided
    bins = n_fft // 2 + 1 if onesided else n_fft
    require(z.shape[-2] == bins, "the number of bins does not suit n_fft and onesided")
    require(not (return_complex and onesided), "a complex signal has no one-sided spectrum")
    require(return_complex or not window.is_complex(), "a complex window needs return_complex")
    double = z.dtype == torch.complex128
    graph = Graph(
        C2C if return_complex else C2R,
        (Axis(z.ndim - 1, n_fft),),
        name_of(number_type(double, not return_complex)),
        double,
        backward=return_complex,
        store=ELEMENT * operand(0),
    )
    spectra = z.mT if return_complex else z.mT[..., : n_fft // 2 + 1]
    sums = overlap_add(apply(Fusion(graph, (2 - normalized,)), spectra, window), hop)
    squares = window.to(number_type(double, not window.is_complex())).square()
    envelope = overlap_add(squares.expand(z.shape[-1], n_fft), hop)
    start = n_fft // 2 if center else 0
    kept = slice(start, sums.shape[-1] - start if length is None else start + length)
    if can_look(envelope):
        require(bool((envelope[kept].abs() > 1e-11).all()), "the windows leave samples uncovered")
    x = (sums[..., kept] / envelope[kept]).to(result_type(z, real=not return_complex))
    return x if length is None else pad(x, (0, length - x.shape[-1]))


def _fftconvolve(x: Tensor, y: Tensor, mode: str, dim: list[int]) -> Tensor:
    if mode not in ("full", "same", "valid"):
        raise ValueError(f"mode must be 'full', 'same' or 'valid', not {mode!r}")
    if x.ndim != y.ndim:
        raise ValueError(f"x has {x.ndim} dimensions and y has {y.ndim}, but they must agree")
    dims = resolve_dims(x.ndim, dim)
    for d, (n, m) in enumerate(zip(x.shape, y.shape, strict=True)):
        if (n == 0 or m == 0) if d in dims else (n != m and n != 1 and m != 1):
            raise ValueError(f"shapes {x.shape} and {y.shape} do not suit each other along {d}")
    x, y = floating(x), floating(y)
    dtype = torch.promote_types(x.dtype, y.dtype)
    computed = number_type(dtype.to_real() == torch.float64, not dtype.is_complex)
    a, b = x.to(computed), y.to(computed)
    if mode == "valid" and any(a.shape[d] < b.shape[d] for d in dims):
        a, b = b, a
        if any(a.shape[d] < b.shape[d] for d in dims):
            raise ValueError(f"in mode 'valid', one of {x.shape} and {y.shape} must hold the other")
    result = apply(Convolution(tuple(dims), mode == "valid"), a, b)
    for d in dims if mode == "same" else ():
        result = result.narrow(d, (y.shape[d] - 1) // 2, x.shape[d])
    return result if torch.is_autocast_enabled(x.device.type) else result.to(dtype)


FRAMING = "Tensor input, SymInt n_fft, SymInt? hop_length, SymInt? win_length, Tensor? window"
STFT = register(
    "stft", f"{FRAMING}, bool center, str pad_mode, bool normalized, bool? onesided", _stft
)
ISTFT = register(
    "istft",
    f"{FRAMING}, bool center, bool normalized, bool? onesided, SymInt? length, bool return_complex",
    _istft,
)
FFTCONVOLVE = register("fftconvolve", "Tensor x, Tensor y, str mode, int[1] dim", _fftconvolve)


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Tensor:
    """As torch.stft, with any number of batch dimensions. The result is complex by default."""
    z = STFT(input, n_fft, hop_length, win_length, window, center, pad_mode, normalized, onesided)
    return torch.view_as_real(z) if return_complex is False else z


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """As torch.istft, with any number of batch dimensions."""
    options = center, normalized, onesided, length, return_complex
    return ISTFT(input, n_fft, hop_length, win_length, window, *options)


def fftconvolve(x: Tensor, y: Tensor, mode: str = "full", dim: int | Sequence[int] = -1) -> Tensor:
    """As torchaudio.functional.fftconvolve, along one or more dimensions, real or complex."""
    return FFTCONVOLVE(x, y, mode, dim)
