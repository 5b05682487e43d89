"""The protocol through which scipy.fft.set_backend(wingbeat) sends calls here."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _functions

DOMAIN = "numpy.scipy.fft"
LONG_DOUBLES = (np.longdouble, np.clongdouble)
MAX_RANK = 8  # as in wingbeat.h


def is_offered(x: Any) -> bool:
    return not isinstance(x, np.ndarray) or (
        x.ndim <= MAX_RANK and x.dtype.type not in LONG_DOUBLES
    )


def call(method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    scipy_fft = sys.modules["scipy.fft"]
    function = getattr(_functions, method.__name__, None)
    if args and isinstance(args[0], list | tuple):
        args = (np.asarray(args[0]), *args[1:])
    if function is None or not is_offered(args[0] if args else kwargs.get("x")):
        # Returning NotImplemented would fail under set_global_backend, which displaces SciPy's own.
        with scipy_fft.set_backend("scipy", only=True):
            return method(*args, **kwargs)
    if "workers" not in kwargs and len(args) <= function.__code__.co_varnames.index("workers"):
        kwargs = {**kwargs, "workers": scipy_fft.get_workers()}
    return function(*args, **kwargs)
