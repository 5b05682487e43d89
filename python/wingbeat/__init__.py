"""Fast Fourier transforms with the interface of scipy.fft.

NumPy arrays are transformed on the CPU. CuPy and PyTorch arrays on a GPU are transformed there, on
the current stream. To speed up code that calls SciPy: scipy.fft.set_global_backend(wingbeat).
"""

from . import _backend, _native
from ._convolve import convolve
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
from ._plan import Plan

__all__ = [
    "Plan",
    "convolve",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftn",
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
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]
__version__ = _native.version
__ua_domain__ = _backend.DOMAIN
__ua_function__ = _backend.call
