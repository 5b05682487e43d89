"""A transform with all that can be fused around it, and the plan that runs it.

    input -> frames -> load -> window -> transform [-> turn -> inverse] -> scale -> window -> store

Lambdas and PyTorch's graphs are two ways to fill a Graph. All of its arrays have the same axes, and
broadcast as in NumPy. An operand has the indices of the array that its program meets: the framed
input, the spectrum or the output.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from . import _native
from ._arrays import HOST, Array, Host, adopt_all
from ._cache import CACHE, plan_bytes
from ._layout import Layout, Shape, packed, split_axes
from ._program import ELEMENT, Assembly, Expression, combine

C2C, R2C, C2R, R2R, FILTER, FILTER_REAL = range(6)  # wingbeat_kind

# The wingbeat_type and the size of each type that the library reads and writes.
TYPES = {
    "float32": (1, 4),
    "float64": (2, 8),
    "float16": (3, 2),
    "bfloat16": (4, 2),
    "complex64": (5, 8),
    "complex128": (6, 16),
    "complex32": (7, 4),
}


class Axis(NamedTuple):
    """A transformed axis. On each side, element j is point first + j, modulo the side's length.

    Points that the input lacks are zeros, and elements past the side's length are ignored.
    """

    dim: int  # from 0
    n: int  # for a real transform, the length of the real side
    input_first: int = 0
    output_first: int = 0
    output_count: int | None = None  # None is the side's length


class Frames(NamedTuple):
    """Along `dim`, element j of frame f is sample start + f hop + j of the input.

    The frames lie along `batch_dim`, where the input has length 1.
    """

    dim: int
    batch_dim: int
    number: int
    size: int
    start: int
    hop: int
    reflect: bool = False  # or else zeros lie past the ends


class Graph(NamedTuple):
    kind: int
    axes: tuple[Axis, ...]  # a real transform halves the last
    dtype: str  # of the result: one of TYPES
    double: bool = False  # the precision of the arithmetic
    backward: bool = False  # each exponent has the other sign than is natural for `kind`
    scale: float = 1.0  # not 0
    load: Expression = ELEMENT
    turn: Expression = ELEMENT
    store: Expression = ELEMENT
    frames: Frames | None = None
    r2r: int = 0  # the wingbeat_r2r of every axis

    def sides(self, axis: Axis) -> tuple[int, int, int]:
        """The lengths of the input's side, of a filter's spectrum and of the output's side."""
        n, kind = axis.n, self.kind
        half = n // 2 + 1 if axis.dim == self.axes[-1].dim else n
        return (
            half if kind == C2R else n,
            half if kind == FILTER_REAL else n,
            half if kind == R2C else n,
        )

    def shapes(self, x: Sequence[int], *operands: Sequence[int]) -> list[list[int]]:
        """The shapes that the load, the turn and the store meet, given those of the arrays."""
        shape = list(x)
        if self.frames:
            shape[self.frames.dim] = self.frames.size
            shape[self.frames.batch_dim] = self.frames.number
        dims = [axis.dim for axis in self.axes]
        for each in operands:
            for dim, n in zip(reversed(range(len(shape))), reversed(each), strict=False):
                if dim not in dims and shape[dim] == 1:
                    shape[dim] = n
        turn, store = list(shape), list(shape)
        for axis in self.axes:
            _, turn[axis.dim], length = self.sides(axis)
            store[axis.dim] = length if axis.output_count is None else axis.output_count
        return [shape, turn, store]

    def programs(self) -> tuple[Expression, Expression, Expression]:
        """As the library takes them. It has both signs only for C2C; conjugates give the rest."""
        load, turn, store = self.load, self.turn, self.store
        if self.backward and self.kind != C2C:
            conjugated = {ELEMENT: combine("conjugate", ELEMENT)}
            if self.kind in (C2R, FILTER):
                load = combine("conjugate", load)
            if self.kind in (FILTER, FILTER_REAL):
                turn = combine("conjugate", turn.substitute(conjugated))
            if self.kind in (R2C, FILTER):
                store = store.substitute(conjugated)
        return load, turn, store


assemble = lru_cache(maxsize=256)(Assembly)  # most plans have the same three empty programs


def broadcast(shape: Shape, strides: Sequence[int], to: list[int], name: str) -> list[int]:
    """The strides of an array that stands for one of shape `to`."""
    missing = len(to) - len(shape)
    if missing < 0 or any(n not in (1, m) for n, m in zip(shape, to[missing:], strict=True)):
        raise ValueError(f"{name} has shape {shape}, which does not broadcast to {tuple(to)}")
    return [0] * missing + [s * (n > 1) for n, s in zip(shape, strides, strict=True)]


class Fused:
    """The plan of a graph, for an input and operands with the given layouts, in that order.

    `strides` are the result's, in elements. By default it is packed.
    """

    def __init__(
        self,
        graph: Graph,
        arrays: Host,
        layouts: Sequence[Layout],
        threads: int = 1,
        strides: Sequence[int] | None = None,
        in_place: bool = False,
    ) -> None:
        assembly = assemble(*graph.programs())
        if excess := assembly.excess():
            raise ValueError(f"the pointwise programs have {excess}")
        shapes = graph.shapes(*(layout.shape for layout in layouts))
        self.arrays = arrays
        self.shape, self.dtype = tuple(shapes[2]), arrays.type_named(graph.dtype)
        self.reads = [1 + i for _, i in assembly.operands]  # the arrays that follow the output
        self.copies: dict[int, Any] = {}  # the type of each array that must be copied first
        self.job = None
        self.nbytes = plan_bytes(
            [axis.n for axis in graph.axes], graph.double, graph.kind, graph.r2r
        )
        if 0 in self.shape:
            return
        types, steps = zip(*(self._admit(graph, *each) for each in enumerate(layouts)), strict=True)
        x = layouts[0].shape
        every = [[s * (n > 1) for n, s in zip(x, steps[0], strict=True)]]
        every.append(packed(self.shape) if strides is None else list(strides))
        for at, i in assembly.operands:
            every.append(broadcast(layouts[1 + i].shape, steps[1 + i], shapes[at], f"operand {i}"))

        dims, f = [axis.dim for axis in graph.axes], graph.frames
        apart = [f.batch_dim] if f else []  # the frames must not merge with another batch axis
        inner, batch, outer = split_axes(self.shape, dims + apart, *every)
        frames = []
        if f:
            frames = [f.reflect, dims.index(f.dim), len(batch), x[f.dim], f.start, f.hop]
            batch.append(self.shape[f.batch_dim])
            for along_axes, along_batch in zip(inner, outer, strict=True):
                along_batch.append(along_axes.pop())

        is_filter = graph.kind in (FILTER, FILTER_REAL)
        code = [[] if program == [0, 0, 0] else program for program in assembly.code]
        self.job = _native.plan(
            graph.kind,
            graph.r2r,
            graph.kind == C2C and graph.backward,
            graph.scale,
            graph.double,
            arrays.device,
            threads,
            in_place,
            [axis.n for axis in graph.axes],
            [min(shapes[0][axis.dim], graph.sides(axis)[0]) for axis in graph.axes],
            inner[:2],
            batch,
            outer[:2],
            (
                [axis.input_first % graph.sides(axis)[0] for axis in graph.axes],
                [axis.output_first % graph.sides(axis)[2] for axis in graph.axes],
                [self.shape[dim] for dim in dims],
                frames,
                types[0],
                TYPES[graph.dtype][0],
                [code[0], assembly.code[1] if is_filter else [], code[2]],
                list(zip([types[i] for i in self.reads], inner[2:], outer[2:], strict=True)),
                assembly.given_scalars,
                assembly.constants,
            ),
        )

    def _admit(self, graph: Graph, i: int, layout: Layout) -> tuple[int, list[int]]:
        """The wingbeat_type and the strides with which array i reaches the library."""
        name = self.arrays.name_of(layout.dtype)
        if name in TYPES and layout.dtype == self.arrays.type_named(name):
            number, size = TYPES[name]
            if not any(stride % size for stride in layout.strides):
                return number, [stride // size for stride in layout.strides]
        names = ("complex64", "complex128") if "complex" in name else ("float32", "float64")
        self.copies[i] = self.arrays.type_named(names[graph.double])
        return TYPES[names[graph.double]][0], packed(layout.shape)

    def __call__(self, *given: Array, scalars: Sequence[float] = (), out: Array = None) -> Array:
        """The caller has made sure of the layouts, and that `out` is placed as planned."""
        arrays, job = self.arrays, self.job
        if out is None:
            out = arrays.empty(self.shape, self.dtype)
        if job is None:
            return out
        if self.copies:
            copies = self.copies
            given = (
                *(arrays.copy(x, copies[i]) if i in copies else x for i, x in enumerate(given)),
            )
        ordered = given[0], out, *[given[i] for i in self.reads]
        if arrays is HOST:
            _native.run(job, *ordered, *scalars)
        else:
            arrays.run(job, *ordered, scalars=scalars)
        return out


def run(graph: Graph, *given: Array, scalars: Sequence[float] = (), threads: int = 1) -> Array:
    """Runs a graph on its input and operands, with a plan that is kept for the next call."""
    arrays, adopted = adopt_all(*given)
    layouts = tuple([Layout(tuple(x.shape), arrays.strides(x), x.dtype) for x in adopted])
    key = graph, arrays, layouts, threads
    return (CACHE.find(key) or CACHE.keep(key, Fused(*key)))(*adopted, scalars=scalars)
