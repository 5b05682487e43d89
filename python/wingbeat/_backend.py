"""Which calls of scipy.fft come here, and the protocol of scipy.fft.set_backend(wingbeat)."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions
from ._arguments import MAX_RANK, NUMBERS
from ._arrays import Array, is_plain_gpu_array

DOMAIN = "numpy.scipy.fft"
FEWEST_FOR_THREADS = 1 << 12  # elements: even an irfft of fewer takes one thread

# An array with one of these belongs to a library that may expect its own kind of array back.
PROTOCOLS = ("__array_namespace__", "__array_function__", "__dlpack__")


def offered(x: Any) -> Array | None:
    """`x` as an array, if we can transform it and give the result back in kind."""
    if not isinstance(x, np.ndarray):
        if is_plain_gpu_array(x):
            return x
        if any(hasattr(type(x), name) for name in PROTOCOLS):
            return None
        x = np.asarray(x)
    return x if x.ndim <= MAX_RANK and x.dtype.char in NUMBERS else None


def attempt(
    function: Callable[..., Any],
    args: tuple[Any, ...],
    kwargs: dict[str, Any],
    default_workers: Callable[[], int],
) -> Array | None:
    """The result of one of our functions for a call of SciPy's, or None to leave that to SciPy."""
    x = offered(args[0] if args else kwargs.get("x"))
    if x is None:
        return None
    # Asking SciPy for its default takes as long as a short transform.
    is_short = x.__class__ is np.ndarray and x.size < FEWEST_FOR_THREADS and len(args) < 2
    if (not is_short or "n" in kwargs or "s" in kwargs) and kwargs.get("workers") is None:
        workers = default_workers()
        if workers > 1:
            at = function.__code__.co_varnames.index("workers")
            if len(args) <= at:
                kwargs = {**kwargs, "workers": workers}
            elif args[at] is None:
                args = (*args[:at], workers, *args[at + 1 :])
    try:
        return function(x, *args[1:], **kwargs) if args else function(**kwargs)
    except (ValueError, TypeError, NotImplementedError):
        return None  # SciPy raises the very exception that the program expects


def call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    scipy_fft = sys.modules["scipy.fft"]
    function = _functions.TRANSFORMS.get(method.__name__)
    result = attempt(function, args, kwargs, scipy_fft.get_workers) if function else None
    if result is not None:
        return result
    # Returning NotImplemented would fail under set_global_backend, which displaces SciPy's own.
    with scipy_fft.set_backend("scipy", only=True):
        return method(*args, **kwargs)
