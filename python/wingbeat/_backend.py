"""Which calls of scipy.fft come here, and the protocol of scipy.fft.set_backend(wingbeat)."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions
from ._arrays import Array, is_plain_gpu_array

DOMAIN = "numpy.scipy.fft"
TYPES = "?bBhHiIlLqQefdFD"  # NumPy's letters for all numbers but long doubles
MAX_RANK = 8  # as in wingbeat.h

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
    return x if x.ndim <= MAX_RANK and x.dtype.char in TYPES else None


def call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    scipy_fft = sys.modules["scipy.fft"]
    function = getattr(_functions, method.__name__, None)
    x = offered(args[0] if args else kwargs.get("x"))
    if function is None or x is None:
        # Returning NotImplemented would fail under set_global_backend, which displaces SciPy's own.
        with scipy_fft.set_backend("scipy", only=True):
            return method(*args, **kwargs)
    kwargs = dict(kwargs)
    if "workers" not in kwargs and len(args) <= function.__code__.co_varnames.index("workers"):
        kwargs["workers"] = scipy_fft.get_workers()
    return function(x, *args[1:], **kwargs) if args else function(**kwargs)
