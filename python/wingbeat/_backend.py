"""Which calls of scipy.fft come here, and the protocol of scipy.fft.set_backend(wingbeat)."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import ndarray

from ._arguments import NUMBERS
from ._arrays import Array, is_plain_gpu_array
from ._functions import TRANSFORMS

Args = tuple[Any, ...]
Keywords = dict[str, Any]

DOMAIN = "numpy.scipy.fft"
FEWEST_FOR_THREADS = 1 << 12  # elements: even an irfft of fewer takes one thread

# An array with one of these belongs to a library that may expect its own kind of array back.
PROTOCOLS = ("__array_namespace__", "__array_function__", "__dlpack__")


def offered(x: Any) -> Array | None:
    """`x` as an array, if we can transform it and give the result back in kind."""
    if not isinstance(x, ndarray):
        if is_plain_gpu_array(x):
            return x
        if any(hasattr(type(x), name) for name in PROTOCOLS):
            return None
        x = np.asarray(x)
    return x if x.dtype.char in NUMBERS else None


def with_workers(
    function: Callable[..., Any], args: Args, kwargs: Keywords
) -> tuple[Args, Keywords]:
    """The arguments, with SciPy's default where they leave the count of threads open."""
    if kwargs.get("workers") is None and (workers := sys.modules["scipy.fft"].get_workers()) > 1:
        at = function.__code__.co_varnames.index("workers")
        if len(args) <= at:
            return args, {**kwargs, "workers": workers}
        if args[at] is None:
            return (*args[:at], workers, *args[at + 1 :]), kwargs
    return args, kwargs


def attempt(function: Callable[..., Any], args: Args, kwargs: Keywords) -> Array | None:
    """The result of one of our functions for a call of SciPy's, or None to leave that to SciPy."""
    x: Any = args[0] if args else kwargs.get("x")
    # The checks below take as long as a short transform, and most such calls need none of them.
    if (
        x.__class__ is not ndarray
        or x.size >= FEWEST_FOR_THREADS
        or len(args) != 1
        or (kwargs and ("n" in kwargs or "s" in kwargs))
        or x.dtype.char not in NUMBERS
    ):
        x = offered(x)
        if x is None:
            return None
        args, kwargs = with_workers(function, (x, *args[1:]) if args else args, kwargs)
    try:
        return function(*args, **kwargs)
    except (ValueError, TypeError, NotImplementedError):
        return None  # SciPy raises the very exception that the program expects


def call(method: Callable[..., Any], args: Args, kwargs: Keywords) -> Any:
    function = TRANSFORMS.get(method.__name__)
    result = attempt(function, args, kwargs) if function else None
    if result is not None:
        return result
    # Returning NotImplemented would fail under set_global_backend, which displaces SciPy's own.
    with sys.modules["scipy.fft"].set_backend("scipy", only=True):
        return method(*args, **kwargs)
