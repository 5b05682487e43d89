"""Fast Fourier transforms with the interface of scipy.fft.

NumPy arrays are transformed on the CPU. CuPy and PyTorch arrays on a GPU are transformed there, on
the current stream. To speed up code that calls SciPy: scipy.fft.set_global_backend(wingbeat).
"""

# Under `wingbeat run --numpy`, importing NumPy may import our modules. None must be half run then.
import numpy as _numpy_first  # noqa: F401

from . import _backend, _native
from ._cache import cache_info, clear_cache, set_cache_limit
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
    next_fast_len,
    rfft,
    rfft2,
    rfftn,
)
from ._plan import Plan
from ._spectra import fftc, fftfilter, ifftc, istft, rfftfilter, spectrogram, stft
from ._transform import Framing

__all__ = [
    "Framing",
    "Plan",
    "cache_info",
    "clear_cache",
    "convolve",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftc",
    "fftfilter",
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
    "ifftc",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "istft",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftfilter",
    "rfftn",
    "set_cache_limit",
    "spectrogram",
    "stft",
]
__version__ = _native.version
__ua_domain__ = _backend.DOMAIN
__ua_function__ = _backend.call
