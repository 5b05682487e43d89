"""Plans that the caller keeps."""

import copy
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._arguments import Integers, Options, integers
from ._arrays import Array, Host, adopt, adopt_all, library_named
from ._layout import Layout, layout_of
from ._placement import APART, IN_PLACE, THROUGH_COPY, deliver, place
from ._program import Expression
from ._trace import Tracer, is_number
from ._transform import FAMILIES, Framing, Fusion, Transform

Program = Callable[..., Any] | None
Variant = tuple[tuple[Layout, ...], Layout | None, int]  # the operands, out, and its placement

KINDS = {family + "n" * (not family.endswith("filter")): family for family in FAMILIES}

# Of the state in a pickle, which holds only Python's own types and the operands. A change to it
# takes a new number, and python/tests/test_plan.py keeps a sample of each.
PICKLE_VERSION = 1


def flatten(program: Expression) -> list[tuple[Any, ...]]:
    """Rows of an operation, a leaf's value, and the numbers of the rows that are its arguments."""
    parts = list(program.walk())
    return [(part.operation, part.value, *map(parts.index, part.arguments)) for part in parts]


def unflatten(rows: list[tuple[Any, ...]]) -> Expression:
    parts: list[Expression] = []
    for operation, value, *arguments in rows:
        parts.append(Expression(operation, tuple(parts[i] for i in arguments), value))
    return parts[-1]


def name_type(arrays: Host, dtype: Any) -> str:
    if isinstance(dtype, str) and dtype in ("bfloat16", "complex32"):
        return dtype
    return arrays.name_of(dtype) if str(dtype).startswith("torch.") else np.dtype(dtype).name


class Plan:
    """A transform for arrays with the shape, strides, type and device of `like`.

    `kind` is fftn, ifftn, rfftn, irfftn, hfftn, ihfftn, dctn, idctn, dstn, idstn, fftfilter or
    rfftfilter, and the arguments up to `orthogonalize` are that function's.

    `load`, `turn` and `store` are applied to each element of the input, of a filter's spectrum and
    of the result. Their further parameters name arrays or numbers in `operands`. `dtype` is the
    result's type. Along each transformed axis, element j of the input is point input_first + j, and
    the result holds output_count points from output_first on, both modulo the length. `center`
    puts point 0 in the middle of both. `frames` cuts the axis into frames first.

    Given an `out`, which may be `like` itself, it plans for calls that write to such an array.
    Any number of threads and streams may use a plan at once.
    """

    __module__ = "wingbeat"  # where pickles find it

    def __init__(
        self,
        kind: str,
        like: Array,
        *,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        workers: int | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
        load: Program = None,
        turn: Program = None,
        store: Program = None,
        operands: Mapping[str, Any] | None = None,
        dtype: Any = None,
        center: bool = False,
        input_first: Integers = None,
        output_first: Integers = None,
        output_count: Integers = None,
        frames: Framing | None = None,
        out: Array = None,
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}: {kind!r}")
        is_filter = kind.endswith("filter")
        if is_filter != (turn is not None):
            raise ValueError("fftfilter and rfftfilter need a turn, and no other kind has one")
        if is_filter and norm not in (None, "backward"):
            raise ValueError("a filter has no other norm than 'backward'")
        if frames is not None and s is None:
            raise ValueError("frames need s, which is their length")
        tracer = Tracer(operands or {})
        programs = map(tracer.trace, ("load", "turn", "store"), (load, turn, store))
        loading, turning, storing = programs
        for name in tracer.values:
            if name in ("x", "out"):
                raise ValueError(f"an operand cannot be called {name!r}, as a call's argument is")
            if name not in tracer.named:
                raise TypeError(f"no program has a parameter for the operand {name!r}")
        arrays, (like, *held) = adopt_all(like, *(array for _, array in tracer.operands))
        self._kind, self._arrays = kind, arrays
        self._layout = layout_of(arrays, like)
        self._names = [name for name, _ in tracer.operands]
        self._operands, self._scalars = held, dict(tracer.scalars)
        self._options: Options = (
            integers(s, "s"),
            integers(axes, "axes"),
            norm,
            None if workers is None else operator.index(workers),
            operator.index(type),
            None if orthogonalize is None else bool(orthogonalize),
        )
        self._fusion = Fusion(
            loading,
            turning,
            storing,
            None if dtype is None else name_type(arrays, dtype),
            bool(center),
            integers(input_first, "input_first"),
            integers(output_first, "output_first"),
            integers(output_count, "output_count"),
            frames
            and Framing(operator.index(frames[0]), operator.index(frames[1]), bool(frames[2])),
        )
        if out is None:
            self._prepare(None, APART)
        else:
            placement = place(arrays, out, like, held, reshapes=True)
            self._prepare(layout_of(arrays, out), placement)

    def _prepare(self, out: Layout | None, placement: int) -> None:
        self._first = out, placement
        self._transforms: dict[Variant, Transform | None] = {}
        self._operand_layouts = operands = self._layouts_of(self._operands)
        self._main = self._find(operands, out, placement) or self._make(operands, None, APART)
        # A packed array of the caller's and a new one take the same plan.
        if out is None or (out, placement) == (self._main.packed_layout(), APART):
            for each in (None, self._main.packed_layout()):
                self._transforms[operands, each, APART] = self._main

    def _layouts_of(self, operands: list[Array]) -> tuple[Layout, ...]:
        return tuple([layout_of(self._arrays, each) for each in operands])

    def _make(self, operands: tuple[Layout, ...], out: Layout | None, placement: int) -> Transform:
        what = KINDS[self._kind], self._arrays, (self._layout, *operands), self._options
        made = Transform(*what, self._fusion, out, placement == IN_PLACE)
        self._transforms[operands, out, placement] = made
        return made

    def _find(
        self, operands: tuple[Layout, ...], out: Layout | None, placement: int
    ) -> Transform | None:
        """None if the result must come by way of a new array."""
        if placement == THROUGH_COPY:
            return None
        if (operands, out, placement) in self._transforms:
            return self._transforms[operands, out, placement]
        try:
            return self._make(operands, out, placement)
        except ValueError:
            if placement != IN_PLACE:
                raise
        self._transforms[operands, out, placement] = None  # the two sides do not line up
        return None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._main.shape

    @property
    def dtype(self) -> object:
        """The type of the result."""
        return self._main.dtype

    def __call__(self, x: Array, out: Array = None, **values: Any) -> Array:
        """Transforms `x`, into `out` if given. `values` replace operands for this call."""
        arrays, x = self._arrays, self._admit("x", x)
        if (x.shape, arrays.strides(x), x.dtype) != self._layout != layout_of(arrays, x):
            raise ValueError(f"x has {layout_of(arrays, x)}, but the plan has {self._layout}")
        operands, scalars, layouts = self._operands, self._scalars, self._operand_layouts
        if values:
            operands, scalars = self._replace(values)
            layouts = self._layouts_of(operands)
        numbers = [part for n in scalars.values() for part in parts_of(n)] if scalars else ()
        if out is not None:
            placement = place(arrays, out, x, operands, reshapes=True)
            if transform := self._find(layouts, layout_of(arrays, out), placement):
                return transform.apply(x, out, operands, numbers)
        transform = self._transforms.get((layouts, None, APART)) or self._make(layouts, None, APART)
        result = transform.apply(x, None, operands, numbers)
        return result if out is None else deliver(result, out)

    def _admit(self, name: str, x: Array) -> Array:
        arrays, x = adopt(x)
        if arrays is not self._arrays:
            raise ValueError(f"{name} belongs to another device or library than the plan's")
        return x

    def _replace(self, values: Mapping[str, Any]) -> tuple[list[Array], dict[str, complex]]:
        operands, scalars = list(self._operands), dict(self._scalars)
        for name, value in values.items():
            if name in scalars:
                kind = type(scalars[name])
                if not is_number(value) or (kind is float and np.iscomplexobj(value)):
                    raise TypeError(f"{name} must be a {kind.__name__}, as it was when planning")
                scalars[name] = kind(value)
            elif name in self._names:
                i = self._names.index(name)
                planned, operands[i] = operands[i], self._admit(name, value)
                if (operands[i].shape, operands[i].dtype) != (planned.shape, planned.dtype):
                    raise ValueError(
                        f"{name} must be an array of {planned.shape} and {planned.dtype}"
                    )
            else:
                raise TypeError(f"the plan has no operand {name!r}")
        return operands, scalars

    def __str__(self) -> str:
        """The passes of the plan, and the reasons for them."""
        job = self._main.job
        return "nothing to transform" if job is None else _native.describe(job)

    def __copy__(self) -> "Plan":
        """Shares the native plans, which never change."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, _transforms=copy.copy(self._transforms))
        return other

    def __getstate__(self) -> dict[str, Any]:
        arrays, (out, placement) = self._arrays, self._first

        def plain(layout: Layout) -> tuple[Any, ...]:
            dtype = getattr(layout.dtype, "str", None) or arrays.name_of(layout.dtype)
            return layout.shape, layout.strides, dtype

        fusion = self._fusion._asdict()
        return {
            "version": PICKLE_VERSION,
            "kind": self._kind,
            "library": (arrays.name, arrays.device),
            "layout": plain(self._layout),
            "out": (out and plain(out), placement),
            "options": self._options,
            "programs": {name: flatten(fusion.pop(name)) for name in ("load", "turn", "store")},
            "frames": (frames := fusion.pop("frames")) and tuple(frames),
            "maps": fusion,
            "operands": list(zip(self._names, self._operands, strict=True)),
            "scalars": self._scalars,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Plans again, for the machine that loads it."""
        if state.get("version") != PICKLE_VERSION:
            raise ValueError(
                f"the plan was pickled in format {state.get('version')}, and this version of "
                f"wingbeat reads format {PICKLE_VERSION}"
            )
        arrays = self._arrays = library_named(*state["library"])

        def layout(shape: Any, strides: Any, dtype: str) -> Layout:
            return Layout(shape, strides, arrays.type_named(dtype))

        self._kind, self._options = state["kind"], state["options"]
        self._layout = layout(*state["layout"])
        self._names = [name for name, _ in state["operands"]]
        self._operands = [self._admit("an operand", array) for _, array in state["operands"]]
        self._scalars = state["scalars"]
        programs: dict[str, Any] = {at: unflatten(rows) for at, rows in state["programs"].items()}
        frames = state["frames"] and Framing(*state["frames"])
        self._fusion = Fusion(**programs, **state["maps"], frames=frames)
        out, placement = state["out"]
        self._prepare(out and layout(*out), placement)


def parts_of(number: complex) -> tuple[float, ...]:
    return (number.real, number.imag) if isinstance(number, complex) else (number,)
