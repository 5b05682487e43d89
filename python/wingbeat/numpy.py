"""All of numpy.fft, with its arguments, types and errors: import wingbeat.numpy as fft."""

from functools import wraps
from typing import Any

import numpy as np
from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq

from . import _numpy

_PLAIN = np.ndarray.__array_function__


def _offer(name: str) -> _numpy.Function:
    theirs = getattr(np.fft, name)
    ours = _numpy.make(name, theirs)

    @wraps(ours)
    def function(a: Any, *args: Any, **kwargs: Any) -> Any:
        # Dask, CuPy and the libraries of units know NumPy's own function, and answer for it.
        overrides = getattr(type(a), "__array_function__", _PLAIN) is not _PLAIN
        return (theirs if overrides else ours)(a, *args, **kwargs)

    function.__module__ = __name__
    return function


fft, fft2, fftn = map(_offer, ("fft", "fft2", "fftn"))
ifft, ifft2, ifftn = map(_offer, ("ifft", "ifft2", "ifftn"))
rfft, rfft2, rfftn = map(_offer, ("rfft", "rfft2", "rfftn"))
irfft, irfft2, irfftn = map(_offer, ("irfft", "irfft2", "irfftn"))
hfft, ihfft = map(_offer, ("hfft", "ihfft"))

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]
