"""One of scipy.fft's transforms with what is fused around it, for arrays of one layout."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from . import _arguments, _native
from ._arguments import Options
from ._arrays import HOST, Array, Host
from ._graph import C2C, C2R, FILTER, FILTER_REAL, R2C, R2R, TYPES, Axis, Frames, Fused, Graph
from ._layout import Layout, Shape, packed
from ._program import ELEMENT, Expression, operand

# The kind of native plan, and whether `norm` counts the transform as an inverse.
FAMILIES = {
    "fft": (C2C, False),
    "ifft": (C2C, True),
    "rfft": (R2C, False),
    "irfft": (C2R, True),
    "hfft": (C2R, False),
    "ihfft": (R2C, True),
    "dct": (R2R, False),
    "idct": (R2R, True),
    "dst": (R2R, False),
    "idst": (R2R, True),
    "fftfilter": (FILTER, True),
    "rfftfilter": (FILTER_REAL, True),
}

# For each wingbeat_r2r with ends that `orthogonalize` weights: those of the input, and the output.
ENDS = {1: ("both", "both"), 2: ("", "first"), 3: ("first", ""), 6: ("", "last"), 7: ("last", "")}


class Framing(NamedTuple):
    """Cuts the one transformed axis into frames of s points, which lie along a new axis before it.

    Frame f starts at sample f hop - pad, and the frames are all that fit with `pad` more samples at
    each end of the signal. Those are zeros, or with `reflect` its mirror images.
    """

    hop: int
    pad: int = 0
    reflect: bool = False


class Fusion(NamedTuple):
    """What surrounds the transform. Each index map has a number for each transformed axis."""

    load: Expression = ELEMENT
    turn: Expression = ELEMENT
    store: Expression = ELEMENT
    dtype: str | None = None
    center: bool = False
    input_first: Shape | None = None
    output_first: Shape | None = None
    output_count: Shape | None = None
    frames: Framing | None = None


PLAIN = Fusion()


def r2r_kind(family: str, type: int) -> int:
    """The wingbeat_r2r. Types 2 and 3 invert each other, and 1 and 4 themselves."""
    if type not in (1, 2, 3, 4):
        raise ValueError(f"type must be 1, 2, 3 or 4, not {type!r}")
    inverted = 5 - type if family[0] == "i" and type in (2, 3) else type
    return inverted + 4 * family.endswith("dst")


def is_backward(family: str) -> bool:
    """Whether each exponent has the other sign than is natural for the kind of plan."""
    kind, inverse = FAMILIES[family]
    return kind in (C2C, R2C, C2R) and inverse != (kind == C2R)


def is_weighted(r2r: int, norm: str | None, orthogonalize: bool | None) -> bool:
    return r2r in ENDS and bool(norm == "ortho" if orthogonalize is None else orthogonalize)


def logical_size(lengths: list[int], r2r: int) -> int:
    """What a transform and its inverse multiply by."""
    extra = {1: -1, 5: 1}.get(r2r, 0)
    return math.prod(2 * max(n + extra, 1) if r2r else n for n in lengths)


def cut(framing: Framing, x: Layout, dims: list[int], size: int) -> tuple[Layout, Frames]:
    """The signal with an axis of length 1 for its frames, and those."""
    hop, pad, reflect = framing
    if len(dims) != 1 or hop < 1 or pad < 0:
        raise ValueError("frames need one transformed axis, a hop from 1 and a pad from 0")
    dim, samples = dims[0], x.shape[dims[0]]
    if samples + 2 * pad < size:
        raise ValueError(f"a frame takes {size} samples, and the signal has {samples + 2 * pad}")
    if reflect and pad >= samples:
        raise ValueError(f"a signal of {samples} samples is too short to reflect {pad} of them")
    shape, strides = ((*each[:dim], n, *each[dim:]) for each, n in ((x.shape, 1), (x.strides, 0)))
    number = (samples + 2 * pad - size) // hop + 1
    return Layout(shape, strides, x.dtype), Frames(dim + 1, dim, number, size, -pad, hop, reflect)


def map_axes(kind: int, dims: list[int], lengths: list[int], fusion: Fusion) -> tuple[Axis, ...]:
    maps = [fusion.input_first, fusion.output_first, fusion.output_count]
    if any(each is not None and len(each) != len(dims) for each in maps):
        raise ValueError(f"an index map needs a number for each of {len(dims)} transformed axes")
    if fusion.center and (fusion.input_first or fusion.output_first):
        raise ValueError("center stands for input_first and output_first: give one or the others")
    axes = []
    for i, (dim, n) in enumerate(zip(dims, lengths, strict=True)):
        halved = [kind == each and dim == dims[-1] for each in (C2R, R2C)]
        firsts = [
            given[i] if given else -(n // 2) * (fusion.center and not half)
            for given, half in zip(maps, halved, strict=False)
        ]
        count, most = maps[2][i] if maps[2] else None, n // 2 + 1 if halved[1] else n
        if count is not None and not 1 <= count <= most:
            raise ValueError(f"output_count is {count} on an axis with {most} results")
        axes.append(Axis(dim, n, firsts[0], firsts[1], count))
    return tuple(axes)


def result_type(graph: Graph, names: list[str], wanted: str | None) -> str:
    """Follows real and complex numbers through the graph. `names` are the types of its arrays."""

    def is_real(program: Expression, element: bool) -> bool:
        return program.is_real(
            lambda leaf: element if leaf == ELEMENT else "complex" not in names[1 + leaf.value]
        )

    if graph.kind in (R2C, R2R, FILTER_REAL) and not is_real(graph.load, "complex" not in names[0]):
        source = names[0] if graph.load == ELEMENT else "the complex ones that load gives"
        raise TypeError(f"this transform takes real numbers, not {source}")
    real = is_real(graph.store, graph.kind in (C2R, R2R, FILTER_REAL))
    if wanted is None:
        return _arguments.type_name(not real, graph.double)
    if wanted not in TYPES:
        raise TypeError(f"dtype is {wanted}, but must be one of {', '.join(TYPES)}")
    if not real and "complex" not in wanted:
        raise TypeError(f"the result is complex, and dtype is {wanted}: let store take a real part")
    return wanted


class Ends(NamedTuple):
    """The elements along one axis of an array that `orthogonalize` multiplies by `factor`."""

    dim: int
    length: int
    places: list[int]
    factor: float

    def weigh(self, x: Array) -> None:
        for place in self.places:
            part = x[(slice(None),) * self.dim + (slice(place, place + 1),)]
            part *= self.factor


def find_ends(which: str, axis: Axis, first: int, count: int, factor: float) -> list[Ends]:
    points = {"": [], "first": [0], "last": [axis.n - 1], "both": [0, axis.n - 1]}[which]
    places = [place for point in points if (place := (point - first) % axis.n) < count]
    return [Ends(axis.dim, count, places, factor)] if places else []


class Transform:
    """`layouts` are those of the input and the operands. `out` is None for a packed result."""

    def __init__(
        self,
        family: str,
        arrays: Host,
        layouts: Sequence[Layout],
        options: Options,
        fusion: Fusion = PLAIN,
        out: Layout | None = None,
        in_place: bool = False,
    ) -> None:
        s, axes, norm, workers, type, orthogonalize = options
        kind, inverse = FAMILIES[family]
        x, *operands = layouts
        lengths, dims = _arguments.lengths_and_axes(x.shape, s, axes)
        plain = fusion is PLAIN or fusion == PLAIN
        if not lengths and (kind not in (C2C, R2R) or not plain):
            raise ValueError(f"{family} needs at least 1 axis to transform")
        if kind == C2R and s is None:
            lengths[-1] = max(2 * (lengths[-1] - 1), 1)
        frames = None
        if fusion.frames:
            size = lengths[-1] // 2 + 1 if kind == C2R else lengths[-1]
            x, frames = cut(fusion.frames, x, dims, size)
            dims = [frames.dim]
        names = [arrays.name_of(each.dtype) for each in layouts]
        is_complex, double = _arguments.number_type(names[0])
        if not plain:  # masks and integers leave the precision to the others
            floats = [each for each in (*names[1:], fusion.dtype or "") if each[:1] in ("f", "c")]
            double = any([double, *(_arguments.number_type(each)[1] for each in floats)])
        r2r = r2r_kind(family, type) if kind == R2R else 0
        scale = _arguments.scale(norm, inverse, logical_size(lengths, r2r))
        threads = _arguments.threads(workers)
        backward = is_backward(family)
        mapped = map_axes(kind, dims, lengths, fusion)
        graph = Graph(kind, mapped, "", double, backward, scale, *fusion[:3], frames, r2r)

        # SciPy transforms the real and the imaginary parts apart, and with no axes does nothing.
        keeps_type = plain and (kind == R2R or not lengths)
        name = _arguments.type_name(is_complex, double)
        name = name if keeps_type else result_type(graph, names, fusion.dtype)
        shapes = graph.shapes(x.shape, *(each.shape for each in operands))
        self.arrays, self.shape, self.dtype = arrays, tuple(shapes[2]), arrays.type_named(name)
        if out is not None and (out.shape, out.dtype) != (self.shape, self.dtype):
            raise ValueError(f"out must be an array like x, of {self.shape} and {self.dtype}")

        self.is_empty = 0 in x.shape
        self.nbytes, self.job, self.is_bare = 1024, None, False
        if self.is_empty and 0 not in self.shape and not plain:
            raise ValueError("the input is empty along a transformed axis")
        if self.is_empty or 0 in self.shape or not lengths:
            return

        size = TYPES[name][1]
        if out is not None and any(stride % size for stride in out.strides):
            raise ValueError("out must have strides that are multiples of its elements")
        strides = packed(self.shape) if out is None else [each // size for each in out.strides]
        graph = graph._replace(dtype=name)

        # Real data needs only a real transform: the rest of its spectrum is a mirror image.
        self.mirror = None
        if plain and kind == C2C and not is_complex and arrays is HOST and not in_place:
            graph = graph._replace(kind=R2C)
            self.mirror = sum(1 << dim for dim in dims), dims[-1]

        self.converts = None
        if keeps_type and is_complex:  # the two parts are a batch along one more axis
            if x.dtype != self.dtype or any(stride % (size // 2) for stride in x.strides):
                self.converts = self.dtype
                x = Layout(x.shape, tuple(size * each for each in packed(x.shape)), x.dtype)
            graph = graph._replace(dtype=_arguments.type_name(False, double))
            x = Layout((*x.shape, 2), (*x.strides, size // 2), arrays.type_named(graph.dtype))
            strides = [2 * stride for stride in strides] + [1]

        self.weighted: list[Ends] = []
        self.weighed_after: list[Ends] = []
        if is_weighted(r2r, norm, orthogonalize):
            graph = self._orthogonalize(graph, shapes, len(x.shape), operands, plain)
        self.weights = self._make_weights() if arrays is HOST and self.weighted else []

        self.fused = Fused(graph, arrays, [x, *operands], threads, strides, in_place)
        if in_place and (self.converts is not None or 0 in self.fused.copies):
            raise ValueError(f"an input of {names[0]} with these strides cannot be used in place")
        self.job, self.nbytes = self.fused.job, self.fused.nbytes
        copies = self.converts is not None or bool(self.fused.copies)
        self.is_bare = plain and arrays is HOST and not copies

    def _orthogonalize(
        self, graph: Graph, shapes: list[list[int]], ndim: int, operands: list[Layout], plain: bool
    ) -> Graph:
        """Adds an operand of weights for each axis. A plain result has its ends weighed after."""
        loaded: list[Ends] = []
        stored: list[Ends] = []
        for axis in graph.axes:
            before, after = ENDS[graph.r2r]
            counts = shapes[0][axis.dim], shapes[2][axis.dim]
            ends = find_ends(before, axis, axis.input_first, min(counts[0], axis.n), math.sqrt(2))
            loaded += [each._replace(length=counts[0]) for each in ends]
            stored += find_ends(after, axis, axis.output_first, counts[1], math.sqrt(0.5))
        if plain:
            self.weighed_after, stored = stored, []
        self.weight_type = self.arrays.type_named(_arguments.type_name(False, graph.double))

        def times_weights(value: Expression, each_axis: list[Ends]) -> Expression:
            for ends in each_axis:
                value = value * operand(len(operands))
                shape = (ends.length, *[1] * (ndim - 1 - ends.dim))
                operands.append(Layout(shape, (4 << graph.double,) * len(shape), self.weight_type))
                self.weighted.append(ends)
            return value

        load = times_weights(graph.load, loaded)
        store = graph.store.substitute({ELEMENT: times_weights(ELEMENT, stored)})
        return graph._replace(load=load, store=store)

    def _make_weights(self) -> list[Array]:
        """On a GPU each call makes its own, so that they follow its stream and its capture."""
        made = [self.arrays.empty(ends.length, self.weight_type) for ends in self.weighted]
        for weights, ends in zip(made, self.weighted, strict=True):
            weights[:] = 1
            for place in ends.places:
                weights[place : place + 1] = ends.factor
        return made

    def packed_layout(self) -> Layout:
        """Of a result that has not been given an array."""
        size = TYPES[self.arrays.name_of(self.dtype)][1]
        steps = zip(self.shape, packed(self.shape), strict=True)
        return Layout(self.shape, tuple(size * step * (n > 1) for n, step in steps), self.dtype)

    def apply(
        self,
        x: Array,
        out: Array = None,
        operands: Sequence[Array] = (),
        scalars: Sequence[float] = (),
    ) -> Array:
        """The caller has made sure of the layouts and of the placement."""
        arrays = self.arrays
        if out is None:
            out = arrays.empty(self.shape, self.dtype)
        if self.is_bare:
            arrays.run(self.job, x, out, *self.weights)
        elif self.job is None:
            if 0 not in self.shape:
                out[...] = 0 if self.is_empty else x
            return out
        else:
            if self.converts is not None:
                x = arrays.copy(x, self.converts)
            operands = [*operands, *(self.weights or self._make_weights())]
            self.fused(x, *operands, scalars=scalars, out=out)
        if self.mirror:
            _native.mirror(out, *self.mirror)
        for ends in self.weighed_after:
            ends.weigh(out)
        return out
