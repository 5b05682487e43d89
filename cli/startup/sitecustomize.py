"""`wingbeat run --numpy` puts this folder first on PYTHONPATH, so each Python starts here.

Nothing is imported until the program imports numpy.fft or scipy.fft. Any Python 3 may read this
file, and it must leave one that we cannot serve working.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))

# From lib/wingbeat/python to the package: in a wheel, and in a build folder.
PACKAGES = ("../../..", "../../../python/wingbeat")


def find_package() -> None:
    """The program may run in an environment that lacks the package which holds the command."""
    if "wingbeat" in sys.modules:
        return
    known = importlib.util.find_spec("wingbeat")
    if known and known.origin:  # a mere folder of that name has none
        return
    for folder in PACKAGES:
        folder = os.path.normpath(os.path.join(HERE, folder))
        if os.path.exists(os.path.join(folder, "_switch.py")):
            spec = importlib.util.spec_from_file_location("wingbeat", f"{folder}/__init__.py")
            assert spec and spec.loader
            sys.modules["wingbeat"] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(sys.modules["wingbeat"])
            return


def switch(module: ModuleType) -> None:
    try:
        if sys.hexversion < 0x030B0000:
            raise ImportError("it needs Python 3.11 or later")
        find_package()
        switches = importlib.import_module("wingbeat._switch").SWITCHES
    except ImportError as error:
        print(f"wingbeat: {module.__name__} is left as it is: {error}", file=sys.stderr)
    else:
        switches[module.__name__](module)


class Finder:
    """Has the usual finders find the two modules, and switches each once it has run."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in ("numpy.fft", "scipy.fft"):
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_switch(module: ModuleType) -> None:
                run(module)
                if module.__name__ == name:  # a loader may serve other modules too
                    switch(module)

            spec.loader.exec_module = run_and_switch  # type: ignore[method-assign]
        return spec


def run_hidden_sitecustomize() -> None:
    """Python runs only the first module of this name, and the system may have one of its own."""
    own = [i for i, folder in enumerate(sys.path) if os.path.abspath(folder) == HERE]
    later = sys.path[max(own, default=-1) + 1 :]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


sys.meta_path.insert(0, Finder())
run_hidden_sitecustomize()
