"""Writes chains into Dynamo's graph.

New nodes are added, and later uses of each replaced tensor are pointed at them. Nothing is removed:
AOTAutograd drops the nodes that have lost their users, writes included.
"""

import itertools
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.fx import Graph, Node, Proxy
from torch.fx.proxy import GraphAppendingTracer
from torch.utils._sympy.interp import sympy_interp
from torch.utils._sympy.reference import PythonReferenceAnalysis

from ..._graph import TYPES, Frames
from .._calculus import evaluate
from .._convolution import Convolution
from .._fusion import LOAD, STORE, TURN, Fusion, number_type
from .._operator import APPLY, Size, Sizes, Task, name_of, write
from ._chain import Chain, Placed, Window
from ._descent import End
from ._record import example
from ._route import move
from ._trace import Trace
from ._values import Alias, Unsupported, Value, resized


def carve(x: Any, shape: Sizes, boxes: list[dict[int, Window]]) -> list[Any]:
    """Boxes of a tensor. The gradient of a split is one cat; that of slices is a sum of copies."""
    for dim in boxes[0]:
        spans: list[Window] = []
        for box in boxes:
            spans += [box[dim]] * (box[dim] not in spans)
        spans.sort()
        stops = list(itertools.accumulate((n for _, n in spans), initial=0))
        if len(spans) > 1 and stops == [*(first for first, _ in spans), shape[dim]]:
            parts = x.split_with_sizes([n for _, n in spans], dim)
            found: dict[int, Any] = {}
            for i, span in enumerate(spans):
                members = [j for j, box in enumerate(boxes) if box[dim] == span]
                rest = [{d: w for d, w in boxes[j].items() if d != dim} for j in members]
                found.update(zip(members, carve(parts[i], shape, rest), strict=True))
            return [found[j] for j in range(len(boxes))]
    pieces = [x] * len(boxes)
    for j, box in enumerate(boxes):
        for dim, (first, n) in box.items():
            pieces[j] = pieces[j] if n == shape[dim] else pieces[j].narrow(dim, first, n)
    return pieces


def crop(chain: Chain, x: Any, shape: Sizes) -> Any:
    """Cuts the batch, but not of a tensor that broadcasts or has only the part that is wanted."""
    whole = chain.members[0].shape
    for dim, (first, count) in chain.crops:
        if (own := dim - len(whole) + len(shape)) >= 0 and shape[own] == whole[dim]:
            x = x.narrow(own, first, count)
    return x


def keep_frames(frames: Frames, length: Size, first: Size, number: Size) -> Frames:
    start = frames.start + first * frames.hop
    if start >= length or start + (number - 1) * frames.hop + frames.size <= 0:
        raise Unsupported("its frames hold nothing but padding")
    return frames._replace(number=number, start=start)


class Writer(GraphAppendingTracer):  # type: ignore[misc]
    def __init__(self, graph: Graph, trace: Trace) -> None:
        super().__init__(graph)
        self.trace = trace
        self.position = 0
        self.replacements: dict[Alias, list[tuple[int, Node]]] = {}

    def after(self, position: int) -> Any:
        return self.graph.inserting_before(self.trace.nodes[position + 1])

    def call(self, function: Any, *args: Any, **kwargs: Any) -> Proxy:
        return self.create_proxy("call_function", function, args, kwargs)

    def create_arg(self, argument: Any) -> Any:
        """Symbolic sizes are computed from those that the graph has."""
        if not isinstance(argument, torch.SymInt | torch.SymFloat):
            return super().create_arg(argument)
        wanted = argument.node.expr
        known: dict[Any, Proxy] = {}
        for node in self.trace.nodes[: self.position + 1]:
            if isinstance(example(node), torch.SymInt | torch.SymFloat):
                known.setdefault(example(node).node.expr, Proxy(node, self))
        if wanted in known:
            return known[wanted].node
        if not wanted.free_symbols <= known.keys():
            raise Unsupported(f"the graph does not have the size {wanted}")
        if wanted.is_Integer:
            return int(wanted)
        return super().create_arg(sympy_interp(PythonReferenceAnalysis, known, wanted))

    # ---- Values ----------------------------------------------------------------------------------

    def fetch(self, value: Value) -> Any:
        if not value.alias:
            return self.compute(value)
        earlier = [n for at, n in self.replacements.get(value.alias, ()) if at <= value.position]
        x = Proxy((earlier or value.alias.nodes[:1])[-1], self)
        if value.alias.buffer.written <= value.position:
            return x
        with self.after(value.position):  # it is overwritten before we, or the gradient, read it
            return x.clone()

    def compute(self, value: Value) -> Any:
        """A value that lay inside one node."""
        kind, detail, shape = value.kind, value.detail, list(value.shape)
        if kind == "patches":
            return self.assemble(value, [(0, n) for n in shape])
        ones = partial(self.call, torch.ones, dtype=value.dtype, device=value.device)
        if kind == "number":
            return ones(()) * detail
        if kind == "hole":
            x = ones(shape)
            self.call(operator.setitem, x, tuple(slice(*span) for span in detail), 0)
            return x
        if kind == "map":
            double = value.dtype.to_real() == torch.float64
            inputs = [self.readable(each, double) for each in value.inputs]
            is_real = [not each.dtype.is_complex for each in value.inputs]
            x = evaluate(detail, lambda o: inputs[o.value], lambda o: is_real[o.value])
            return x.to(value.dtype).expand(shape)
        x = self.fetch(value.inputs[0])
        ways = {
            "permute": lambda: x.permute(detail),
            "reshape": lambda: x.reshape(shape),
            "slice": lambda: x.narrow(*detail, shape[detail[0]]),
            "roll": lambda: x.roll(list(detail.values()), list(detail)) if detail else x,
            "reflect": lambda: self.call(torch.ops.aten.reflection_pad1d.default, x, list(detail)),
            "unfold": lambda: x.unfold(detail[0], shape[-1], detail[1]),
            "pairs": lambda: torch.view_as_real(x.resolve_conj()),
            "unpairs": lambda: torch.complex(x[..., 0], x[..., 1]),
        }
        if kind not in ways:
            raise Unsupported(f"it needs a value from within {value.name}")
        return ways[kind]()

    def assemble(self, value: Value, box: list[Window]) -> Any:
        """A box of patches, as nested cats: a write would copy the whole for each piece."""
        inside = [
            (offsets, piece)
            for offsets, piece in zip(value.detail, value.inputs, strict=True)
            if all(
                o < a + n and a < o + m
                for o, m, (a, n) in zip(offsets, piece.shape, box, strict=True)
            )
        ]
        if not inside:
            return self.call(
                torch.zeros, [n for _, n in box], dtype=value.dtype, device=value.device
            )
        offsets, piece = inside[-1]
        for dim, (o, m, (a, n)) in enumerate(zip(offsets, piece.shape, box, strict=True)):
            cuts = [a, *(cut for cut in (o, o + m) if a < cut < a + n), a + n]
            if len(cuts) > 2:
                spans = [(begin, end - begin) for begin, end in itertools.pairwise(cuts)]
                parts = [self.assemble(value, list(resized(tuple(box), dim, s))) for s in spans]
                return torch.cat(parts, dim)
        x = self.fetch(piece)
        for dim, (o, m, (a, n)) in enumerate(zip(offsets, piece.shape, box, strict=True)):
            x = x if m == n else x.narrow(dim, a - o, n)
        return x

    def readable(self, value: Value, double: bool) -> Any:
        x = self.fetch(value)
        return x if name_of(value.dtype) in TYPES else x.to(number_type(double, True))

    def operand(self, chain: Chain, placed: Placed, windows: Sequence[Window]) -> Any:
        x, shape = self.readable(placed.value, chain.graph.double), placed.value.shape
        if placed.route and len(shape) < placed.rank:
            shape = (1,) * (placed.rank - len(shape)) + shape
            x = x.reshape(shape)
        x, shape = move(placed.route, x, shape)
        x, rank = crop(chain, x, shape), len(chain.members[0].shape)
        for axis, (had, _), (first, count) in zip(
            chain.graph.axes, placed.windows, windows, strict=True
        ):
            dim = axis.dim - rank
            if -dim > len(shape) or shape[dim] == 1:
                continue
            start = (first - had) % chain.graph.sides(axis)[placed.at]
            if start + count > shape[dim]:
                x, start = x.roll(-start, dim), 0
            x = x if count == shape[dim] else x.narrow(dim, start, count)
        return x

    # ---- Replacements ----------------------------------------------------------------------------

    def apply(self, task: Task, *tensors: Any) -> Any:
        return self.call(APPLY, list(tensors), *write(task))

    def replace(self, value: Value, new: Proxy) -> None:
        assert value.alias
        earlier = self.replacements.setdefault(value.alias, [])
        for node in value.alias.nodes + [node for _, node in earlier]:
            for user in list(node.users):
                if self.trace.positions.get(user, -1) > value.position:
                    user.replace_input_with(node, new.node)
        earlier.append((value.position, new.node))

    def convolution(self, value: Value) -> None:
        self.position = value.position
        task = Convolution(value.detail.dims, False, value.detail.lengths, value.strides)
        with self.after(self.position):
            self.replace(value, self.apply(task, *map(self.fetch, value.inputs)))

    def chain(self, top: Chain, bottom: Chain, ends: list[End], strides: Sizes) -> Fusion:
        """`top` is the chain with its head at the input, and `bottom` with it at the result."""
        axes = tuple(
            axis._replace(input_first=a, output_first=b, output_count=count)
            for axis, (a, _), (b, count) in zip(
                top.graph.axes, top.windows, bottom.windows, strict=True
            )
        )
        graph = top.graph._replace(axes=axes, dtype=name_of(bottom.head.dtype))
        whole = [(0, graph.sides(axis)[TURN]) for axis in axes]
        windows = {LOAD: top.windows, TURN: whole, STORE: bottom.windows}
        self.position = min(end.value.position for end in ends)
        with self.after(self.position):
            x, shape = move(top.route, self.readable(top.head, graph.double), top.head.shape)
            for dim, (first, count) in top.crops:
                if (f := graph.frames) and dim == f.batch_dim:
                    graph = graph._replace(frames=keep_frames(f, shape[f.dim], first, count))
                else:
                    x, shape = x.narrow(dim, first, count), resized(shape, dim, count)
            task = Fusion(graph, top.powers, strides)
            operands = [self.operand(top, each, windows[each.at]) for each in top.operands]
            back = [view.inverse() for view in reversed(bottom.route)]
            result, shape = move(
                back, self.apply(task, x, *operands), tuple(graph.shapes(shape)[STORE])
            )
            result = torch.view_as_real(result) if ends[0].value.kind == "pairs" else result
            news = carve(result, shape, [end.box for end in ends])
        for end, new in zip(ends, news, strict=True):
            self.replace(end.value, new)
        return task
