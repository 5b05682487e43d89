"""Wingbeat for PyTorch, on CPU and CUDA tensors.

torch.compile(model, backend="wingbeat") fuses the work around a model's transforms into them. The
functions here are those of torch.fft and a few more, as operators with gradients of any order,
forward mode and vmap. They take float16 and bfloat16 at any length.
"""

from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from ._compiler import backend
from ._functions import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from ._signal import fftconvolve, istft, stft

__all__ = [
    "backend",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "stft",
]
