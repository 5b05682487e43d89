"""Eight common expressions around a transform, each in two of the ways that people write it.

The letter `a` or `b` names a spelling, and each has a size of its own. `on_arrays` has the first
spelling for NumPy's arrays, with `fft` either numpy.fft or scipy.fft.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from torch.fft import (
    fft2,
    fftn,
    fftshift,
    ifft2,
    ifftn,
    ifftshift,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

R, C, D = torch.float32, torch.complex64, torch.float64
Spec = tuple[tuple[int, ...], torch.dtype]


def convolution_a(u: Tensor, k: Tensor) -> Tensor:
    n = u.shape[-1]
    return irfft(rfft(u, n=2 * n) * rfft(k, n=2 * n), n=2 * n)[..., :n]


def convolution_b(u: Tensor, k: Tensor, skip: Tensor) -> Tensor:
    n = u.shape[-1]
    spectrum = rfft(F.pad(k, (0, n))) / (2 * n)
    return irfft(spectrum * rfft(F.pad(u, (0, n))), norm="forward")[..., :n] + u * skip[:, None]


def operator_a(x: Tensor, w1: Tensor, w2: Tensor) -> Tensor:
    m = w1.shape[-1]
    z = rfft2(x)
    out = torch.zeros(z.shape, dtype=z.dtype, device=x.device)
    out[:, :, :m, :m] = torch.einsum("bixy,ioxy->boxy", z[:, :, :m, :m], w1)
    out[:, :, -m:, :m] = torch.einsum("bixy,ioxy->boxy", z[:, :, -m:, :m], w2)
    return irfft2(out, s=x.shape[-2:])


def operator_b(x: Tensor, w: Tensor) -> Tensor:
    m, middle = w.shape[-1], x.shape[-2] // 2
    z = fftshift(rfftn(x, dim=(2, 3), norm="forward"), dim=2)
    out = torch.zeros_like(z)
    low = ..., slice(middle - m, middle + m), slice(m)
    out[low] = torch.einsum("bixy,ioxy->boxy", z[low], w)
    return irfftn(ifftshift(out, dim=2), s=x.shape[-2:], dim=(2, 3), norm="forward")


def spectrogram_a(x: Tensor, window: Tensor) -> Tensor:
    n = len(window)
    return torch.stft(x, n, n // 4, window=window, return_complex=True).abs() ** 2


def spectrogram_b(x: Tensor, window: Tensor) -> Tensor:
    z = rfft(x.unfold(-1, len(window), 160) * window, n=512)
    return z.real.square() + z.imag.square()


def coils_a(image: Tensor, weights: Tensor, mask: Tensor) -> Tensor:
    z = fft2(ifftshift(image * weights, dim=(-2, -1)), norm="ortho")
    return fftshift(z, dim=(-2, -1)) * mask


def coils_b(image: Tensor, weights: Tensor, mask: Tensor) -> Tensor:
    h, w = image.shape[-2] // 2, image.shape[-1] // 2
    return mask * fftn((weights * image).roll((-h, -w), (2, 3)), dim=(2, 3)).roll((h, w), (2, 3))


def filter_a(u: Tensor, h: Tensor) -> Tensor:
    return ifft2(fft2(u) * h)


def filter_b(u: Tensor, h: Tensor) -> Tensor:
    return ifftn(h.conj() * fftn(u, dim=(1, 2), norm="ortho"), dim=(1, 2), norm="ortho")


def poisson_a(f: Tensor, inverse: Tensor) -> Tensor:
    return irfftn(rfftn(f, dim=(1, 2, 3)) * inverse, s=f.shape[1:], dim=(1, 2, 3))


def poisson_b(f: Tensor, k2: Tensor) -> Tensor:
    z = -rfftn(f, dim=(-3, -2, -1)) / k2
    z[..., 0, 0, 0] = 0
    return irfftn(z, s=f.shape[-3:])


def diffraction_a(patches: Tensor, probe: Tensor) -> Tensor:
    return fft2(patches * probe).abs() ** 2


def diffraction_b(patches: Tensor, probe: Tensor) -> Tensor:
    z = fftshift(fft2(probe * patches, norm="ortho"), dim=(-2, -1))
    return torch.view_as_real(z).pow(2).sum(-1)


def mixer_a(x: Tensor, w: Tensor) -> Tensor:
    z = rfft2(x, dim=(1, 2), norm="ortho") * torch.view_as_complex(w)
    return irfft2(z, s=x.shape[1:3], dim=(1, 2), norm="ortho")


def mixer_b(x: Tensor, w: Tensor) -> Tensor:
    return irfft2(w * rfft2(x.permute(0, 3, 1, 2))).permute(0, 2, 3, 1).contiguous()


# The first axis of the first tensor is the batch, which the benchmark shrinks for the CPU.
LARGE: dict[Callable[..., Tensor], list[Spec]] = {
    convolution_a: [((16, 768, 4096), R), ((768, 4096), R)],
    convolution_b: [((64, 512, 1024), R), ((512, 1024), R), ((512,), R)],
    operator_a: [((20, 32, 256, 256), R), ((32, 32, 16, 16), C), ((32, 32, 16, 16), C)],
    operator_b: [((48, 64, 128, 128), R), ((64, 64, 24, 12), C)],
    spectrogram_a: [((192, 160000), R), ((1024,), R)],
    spectrogram_b: [((64, 480000), R), ((400,), R)],
    coils_a: [((24, 1, 320, 320), C), ((16, 320, 320), C), ((320, 320), R)],
    coils_b: [((32, 1, 256, 256), C), ((12, 256, 256), C), ((256,), R)],
    filter_a: [((128, 512, 512), C), ((512, 512), C)],
    filter_b: [((24, 1024, 1024), C), ((1024, 1024), C)],
    poisson_a: [((2, 256, 256, 256), D), ((256, 256, 129), D)],
    poisson_b: [((4, 192, 192, 192), D), ((192, 192, 97), D)],
    diffraction_a: [((3000, 128, 128), C), ((128, 128), C)],
    diffraction_b: [((512, 256, 256), C), ((256, 256), C)],
    mixer_a: [((768, 14, 14, 384), R), ((14, 8, 384, 2), R)],
    mixer_b: [((128, 56, 56, 96), R), ((96, 56, 29), C)],
}

SMALL: dict[Callable[..., Tensor], list[Spec]] = {
    convolution_a: [((2, 8, 128), R), ((8, 128), R)],
    operator_a: [((2, 4, 32, 32), R), ((4, 4, 4, 4), C), ((4, 4, 4, 4), C)],
    spectrogram_a: [((1, 4000), R), ((256,), R)],
    coils_a: [((1, 1, 32, 32), C), ((4, 32, 32), C), ((32, 32), R)],
    filter_a: [((1, 64, 64), C), ((64, 64), C)],
    poisson_a: [((1, 16, 16, 16), D), ((16, 16, 9), D)],
    diffraction_a: [((4, 32, 32), C), ((32, 32), C)],
    mixer_a: [((1, 14, 14, 16), R), ((14, 8, 16, 2), R)],
}


def on_arrays(fft: Any) -> dict[Callable[..., Tensor], Callable[..., Any]]:
    def convolution(u: Any, k: Any) -> Any:
        n = u.shape[-1]
        return fft.irfft(fft.rfft(u, 2 * n) * fft.rfft(k, 2 * n), 2 * n)[..., :n]

    def operator(x: Any, w1: Any, w2: Any) -> Any:
        m, z = w1.shape[-1], fft.rfft2(x)
        out = np.zeros_like(z)
        for rows, w in ((slice(m), w1), (slice(-m, None), w2)):
            out[:, :, rows, :m] = np.einsum("bixy,ioxy->boxy", z[:, :, rows, :m], w, optimize=True)
        return fft.irfft2(out, x.shape[-2:])

    def spectrogram(x: Any, window: Any) -> Any:
        n = len(window)
        padded = np.pad(x, ((0, 0), (n // 2, n // 2)), "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, n, axis=1)[:, :: n // 4]
        return (abs(fft.rfft(frames * window)) ** 2).swapaxes(1, 2)

    def coils(image: Any, weights: Any, mask: Any) -> Any:
        z = fft.fft2(fft.ifftshift(image * weights, (-2, -1)), norm="ortho")
        return fft.fftshift(z, (-2, -1)) * mask

    def poisson(f: Any, inverse: Any) -> Any:
        return fft.irfftn(fft.rfftn(f, axes=(1, 2, 3)) * inverse, f.shape[1:], (1, 2, 3))

    def mixer(x: Any, w: Any) -> Any:
        z = fft.rfft2(x, axes=(1, 2), norm="ortho") * w.view(np.complex64)[..., 0]
        return fft.irfft2(z, x.shape[1:3], (1, 2), norm="ortho")

    return {
        convolution_a: convolution,
        operator_a: operator,
        spectrogram_a: spectrogram,
        coils_a: coils,
        filter_a: lambda u, h: fft.ifft2(fft.fft2(u) * h),
        poisson_a: poisson,
        diffraction_a: lambda patches, probe: abs(fft.fft2(patches * probe)) ** 2,
        mixer_a: mixer,
    }
