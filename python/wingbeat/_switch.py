"""Puts our functions in the place of numpy.fft's and scipy.fft's, for `wingbeat run --numpy`.

Each module is changed as its import ends, before anything else has seen its functions. Calls reach
us directly, and not through SciPy's backends.
"""

import contextlib
import importlib
from collections.abc import Callable, Iterator
from functools import update_wrapper, wraps
from types import ModuleType
from typing import Any

from . import _backend, _functions, _numpy


def switch_numpy(module: ModuleType) -> None:
    # Libraries of arrays note NumPy's functions in tables, and must be handed the one that they
    # noted. So ours are made to dispatch as NumPy's do.
    core = "numpy._core" if _numpy.IS_CURRENT else "numpy.core"
    dispatch = importlib.import_module(f"{core}.overrides").array_function_dispatch

    def of_axis(a: Any, n: Any = None, axis: Any = None, norm: Any = None, out: Any = None) -> Any:
        return a, out

    def of_axes(a: Any, s: Any = None, axes: Any = None, norm: Any = None, out: Any = None) -> Any:
        return a, out

    for name in _numpy.NAMES:
        dispatched = dispatch(of_axis if name.endswith("fft") else of_axes, module=module.__name__)
        setattr(module, name, dispatched(_numpy.make(name, getattr(module, name))))


class Choice:
    """Whether the program has chosen a backend of its own, which then gets its calls."""

    def __init__(self, module: ModuleType) -> None:
        self.for_good = False
        self.blocks: list[Any] = []  # in any thread: SciPy knows which of them holds in this one
        watches = self.in_block, self.globally, self.globally
        names = "set_backend", "set_global_backend", "register_backend"
        for name, watch in zip(names, watches, strict=True):
            if hasattr(module, name):
                setattr(module, name, watch(getattr(module, name)))

    def in_block(self, set_backend: Callable[..., Any]) -> Callable[..., Any]:
        @contextlib.contextmanager
        def noted(block: Any) -> Iterator[None]:
            self.blocks.append(block)
            try:
                with block:
                    yield
            finally:
                self.blocks.remove(block)

        return wraps(set_backend)(lambda *args, **kwargs: noted(set_backend(*args, **kwargs)))

    def globally(self, choose: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(choose)
        def noted(backend: Any, *args: Any, **kwargs: Any) -> None:
            choose(backend, *args, **kwargs)
            self.for_good = not isinstance(backend, str)  # the one name is SciPy's default

        return noted


class Replacement:
    """Stands for one of SciPy's functions, and is equal to it: backends such as CuPy's note the
    functions of scipy.fft in tables, and are then handed SciPy's own."""

    def __init__(self, module: ModuleType, name: str, choice: Choice) -> None:
        self.theirs, self.ours = getattr(module, name), _functions.TRANSFORMS[name]
        self.choice = choice
        update_wrapper(self, self.theirs, updated=())
        self.__module__ = module.__name__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not (self.choice.for_good or self.choice.blocks):
            result = _backend.attempt(self.ours, args, kwargs)
            if result is not None:
                return result
        return self.theirs(*args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.theirs

    def __hash__(self) -> int:
        return hash(self.theirs)

    def __reduce__(self) -> str:
        return self.ours.__name__  # as a function is pickled


def switch_scipy(module: ModuleType) -> None:
    choice = Choice(module)
    for name in _functions.TRANSFORMS:
        setattr(module, name, Replacement(module, name, choice))


SWITCHES = {"numpy.fft": switch_numpy, "scipy.fft": switch_scipy}
