"""The protocol through which scipy.fft.set_backend(wingbeat) sends calls here."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions

DOMAIN = "numpy.scipy.fft"
LONG_DOUBLES = (np.longdouble, np.clongdouble)


def call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NotImplemented leaves the call to SciPy: Hankel transforms, and long doubles."""
    function = getattr(_functions, method.__name__, None)
    dtype = getattr(args[0] if args else kwargs.get("x"), "dtype", None)
    if function is None or getattr(dtype, "type", None) in LONG_DOUBLES:
        return NotImplemented
    if "workers" not in kwargs and len(args) <= function.__code__.co_varnames.index("workers"):
        kwargs = {**kwargs, "workers": sys.modules["scipy.fft"].get_workers()}
    return function(*args, **kwargs)
