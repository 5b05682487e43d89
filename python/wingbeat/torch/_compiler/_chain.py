"""Grows a chain from a transform: first down to its result, then up to its input.

A value joins only if nothing outside the chain uses it, so nothing is computed twice. The chain
keeps, for each axis, the window of the array at its end. An operand notes the windows that held
when it joined, and is cut or rotated to the final ones when the chain is written.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch

from ..._graph import C2C, C2R, FILTER, FILTER_REAL, R2C, TYPES, Axis, Frames, Graph
from ..._program import ELEMENT, Assembly, Expression, combine, constant, operand
from .._calculus import is_linear
from .._fusion import LOAD, STORE, TURN
from .._operator import Size, Sizes, dense, hint, name_of
from . import _values as v
from ._route import Permutation, Regrouping, View, carry, follow, view_of
from ._values import Unsupported, Value

# Fewer than the library takes, since gradients need more of both.
MAX_OPERANDS, MAX_INSTRUCTIONS = 6, 24

Window = tuple[Size, Size]  # the first point, and how many


class Placed(NamedTuple):
    """An operand."""

    value: Value
    rank: int  # to which it broadcasts
    route: tuple[View, ...]  # from there to the transform's axes
    at: int  # which program reads it
    windows: tuple[Window, ...]


class End(NamedTuple):
    """A value of the graph that the chain replaces, as a box in the chain's result."""

    value: Value
    box: dict[int, Window]


@dataclass(frozen=True)
class Chain:
    graph: Graph  # its axes get their windows when the chain is written
    powers: tuple[int, ...]
    bits: int  # of the real numbers that PyTorch computes the transform in
    members: tuple[Value, ...]
    head: Value  # where it is growing
    route: tuple[View, ...]  # from the head to the transform's axes
    windows: tuple[Window, ...]  # of the head
    operands: tuple[Placed, ...] = ()
    padded: bool = False  # the frames have their edge

    def past(self, *values: Value, **changes: object) -> "Chain":
        """Takes in values. The last becomes the head, unless `changes` names another."""
        changes = {"head": values[-1], **changes}
        return replace(self, members=self.members + values, **changes)  # type: ignore[arg-type]

    def axis_at(self, dim: int) -> int:
        """Which of the transform's axes a dimension of the head is."""
        dims, own = [axis.dim for axis in self.graph.axes], follow(self.route, dim)
        if own not in dims:
            raise Unsupported("it indexes an axis that is not transformed")
        return dims.index(own)

    def is_whole(self, i: int, side: int) -> bool:
        return bool(self.windows[i][1] == self.graph.sides(self.graph.axes[i])[side])

    def with_window(self, i: int, shift: Size, count: Size) -> "Chain":
        window = self.windows[i][0] + shift, count
        return replace(self, windows=(*self.windows[:i], window, *self.windows[i + 1 :]))

    def rolled(self, shifts: dict[int, Size], side: int) -> "Chain":
        chain = self
        for dim, shift in shifts.items():
            i = self.axis_at(dim)
            if not self.is_whole(i, side):
                raise Unsupported("it rotates a part of an axis")
            chain = chain.with_window(i, shift if side == LOAD else -shift, self.windows[i][1])
        return chain


def bits(dtype: torch.dtype) -> int:
    return int(8 * dtype.to_real().itemsize)


def start(fft: Value) -> Chain:
    kind, backward, dims, lengths, powers = fft.detail
    graph = Graph(kind, tuple(map(Axis, dims, lengths)), "", bits(fft.dtype) == 64, backward)
    windows = tuple((0, fft.shape[dim]) for dim in dims)
    return Chain(graph, powers, bits(fft.dtype), (fft,), fft, (), windows)


def hull(spans: Sequence[Window], n: Size, wraps: bool) -> Window:
    """The shortest window that holds the spans. It starts after the widest gap."""
    ordered = sorted(spans, key=lambda span: span[0])
    first, reach = ordered[0][0], ordered[0][0]
    gaps = []
    for begin, count in ordered:
        gaps.append((begin - reach, begin))
        reach = max(reach, begin + count)
    width, begin = max(gaps, key=lambda gap: hint(gap[0]))
    if wraps and hint(width) > hint(n - reach + first) and width > 0:
        return begin, n - width
    return first, reach - first


class Grower:
    def __init__(self) -> None:
        self.taken: set[Value] = set()  # by earlier chains

    def is_free(self, value: Value) -> bool:
        return value not in self.taken and not value.reader

    def check_map(
        self, chain: Chain, value: Value, shape: Sizes, may_convert: bool = False
    ) -> None:
        if value.kind != "map" or value in self.taken:
            raise Unsupported(f"the spectrum is needed whole by {value.name}")
        if value.shape != shape:
            raise Unsupported(f"{value.name} broadcasts it")
        if any(each.device != value.device for each in value.inputs):
            raise Unsupported(f"{value.name} has an operand on another device")
        converts = may_convert and value.detail == v.FIRST and name_of(value.dtype) in TYPES
        if bits(value.dtype) != chain.bits and not converts:
            raise Unsupported(f"{value.name} has another precision than the transform")

    def express(
        self, chain: Chain, value: Value, known: dict[Value, Expression], at: int, shape: Sizes
    ) -> tuple[Chain, Expression]:
        """The program of a value. Operands are opened too, where that saves a pass over memory."""
        if value in known:
            return chain, known[value]
        if value in chain.members or (is_conjugation(value) and value not in self.taken):
            pass
        elif self.can_open(chain, value, shape):
            chain = chain.past(value, head=chain.head)
        else:
            known[value] = operand(len(chain.operands))
            placed = Placed(value, len(shape), chain.route, at, chain.windows)
            return replace(chain, operands=(*chain.operands, placed)), known[value]
        leaves = {}
        for i, each in enumerate(value.inputs):
            chain, leaves[operand(i)] = self.express(chain, each, known, at, shape)
        known[value] = value.detail.substitute(leaves)
        return chain, known[value]

    def can_open(self, chain: Chain, value: Value, shape: Sizes) -> bool:
        try:
            self.check_map(chain, value, shape)
        except Unsupported:
            return False
        return not value.reader and len(value.users) == 1 and len(chain.operands) < 3

    def with_program(self, chain: Chain, **program: Expression) -> Chain:
        graph = chain.graph._replace(**program)  # type: ignore[arg-type]
        assembly = Assembly(*graph.programs())
        longest = max(map(len, assembly.code)) // 3
        if assembly.excess() or longest > MAX_INSTRUCTIONS or len(chain.operands) > MAX_OPERANDS:
            raise Unsupported("the pointwise program would be too long")
        return replace(chain, graph=graph)

    # ---- Down to the result ----------------------------------------------------------------------

    def descend(self, chain: Chain) -> tuple[Chain, list[End], Sizes, str]:
        """The longest chain that can end, what it replaces, its strides, and why it stops."""
        best, gained = None, True
        try:
            while True:
                if gained and (ending := self.ending(chain)):
                    best, gained = ending, False
                users = chain.head.users
                if chain.head.reader:
                    raise Unsupported(f"it is read by {chain.head.reader}")
                if len(users) > 1 and all(each.kind == "slice" for each in users):
                    best = self.share(chain)
                    raise Unsupported("its slices go separate ways")
                gained |= users[0].kind not in ("permute", "reshape")
                chain = self.step_down(chain)
        except Unsupported as why:
            if not best:
                raise
            return *best, str(why)

    def step_down(self, chain: Chain) -> Chain:
        user = chain.head.users[0]
        if all(each.kind == "map" for each in chain.head.users):
            return self.map_down(chain)
        if len(chain.head.users) > 1:
            raise Unsupported(
                f"it has several users: {', '.join(u.name for u in chain.head.users)}"
            )
        if user.kind in ("permute", "reshape"):
            return chain.past(user, route=(view_of(user).inverse(), *chain.route))
        if user.kind == "roll":
            return chain.rolled(user.detail, STORE).past(user)
        if user.kind == "slice":
            dim, first = user.detail
            return chain.with_window(chain.axis_at(dim), first, user.shape[dim]).past(user)
        if user.kind == "fft":
            return self.turn(chain, user)
        raise Unsupported(f"{user.name} does not go at the end of a transform")

    def map_down(self, chain: Chain) -> Chain:
        """Takes pointwise users up to where they meet again."""
        head, region, pending = chain.head, [], set(chain.head.users)
        if bits(head.dtype) != chain.bits:
            raise Unsupported("it has been rounded to another type")
        while pending:
            value = min(pending, key=lambda each: each.serial)
            pending.remove(value)
            self.check_map(chain, value, head.shape, may_convert=not pending)
            region.append(value)
            if pending and value.reader:
                raise Unsupported(f"{value.name} is also read by {value.reader}")
            pending |= set(value.users) if pending else set()
        known = {head: chain.graph.store}
        chain, store = self.express(chain.past(*region), region[-1], known, STORE, head.shape)
        return self.with_program(chain, store=store)

    def turn(self, chain: Chain, inverse: Value) -> Chain:
        """Makes a filter of a transform, its store program and the transform that undoes it."""
        graph, detail = chain.graph, inverse.detail
        order = [chain.axis_at(dim) for dim in detail.dims]
        undoes = (graph.kind, detail.kind) == (R2C, C2R) and order[-1] == len(graph.axes) - 1
        undoes |= graph.kind == detail.kind == C2C and graph.backward != detail.backward
        if not undoes or len(order) != len(graph.axes) or bits(inverse.dtype) != chain.bits:
            raise Unsupported(f"{inverse.name} is not its inverse")
        powers, turn = list(chain.powers), graph.store
        if not is_linear(turn) and any(powers):
            if not all(isinstance(axis.n, int) for axis in graph.axes):
                raise Unsupported("a scale of unknown size comes before a nonlinear program")
            scale = 1.0
            for i, axis in enumerate(graph.axes):
                scale, powers[i] = scale * axis.n ** (-powers[i] / 2), 0
            turn = turn.substitute({ELEMENT: ELEMENT * constant(scale)})
        for i, n, power in zip(order, detail.lengths, detail.powers, strict=True):
            side = graph.sides(graph.axes[i])[STORE]
            if graph.axes[i].n != n or not chain.is_whole(i, STORE) or chain.windows[i][0] % side:
                raise Unsupported(f"{inverse.name} gets other points than the transform gave")
            powers[i] += power
        chain = chain.past(
            inverse,
            graph=graph._replace(kind=FILTER if graph.kind == C2C else FILTER_REAL),
            powers=tuple(powers),
            windows=tuple((0, axis.n) for axis in graph.axes),
            operands=tuple(each._replace(at=TURN) for each in chain.operands),
        )
        return self.with_program(chain, turn=turn, store=ELEMENT)

    def ending(self, chain: Chain) -> tuple[Chain, list[End], Sizes] | None:
        value = chain.head
        if not value.alias and not value.reader and [u.kind for u in value.users] == ["pairs"]:
            value = value.users[0]
        if not value.alias or not can_replace(value):
            return None
        strides = value.strides
        if value.kind == "pairs":
            if strides[-1] != 1 or any(stride % 2 for stride in strides[:-1]):
                return None
            strides = tuple(stride // 2 for stride in strides[:-1])
        if not value.alias.buffer.is_exposed():
            strides = dense(chain.head.shape, strides)
        elif is_part_view(value):
            return None  # its strides skip the other part, and half of a sector is slow to write
        own = carry(chain.route, strides)
        return (chain.past(value, head=chain.head), [End(value, {})], own) if own else None

    def share(self, chain: Chain) -> tuple[Chain, list[End], Sizes]:
        """Computes only the window that holds several slices, such as the modes of both signs."""
        ends: list[End] = []
        members: list[Value] = []

        def collect(value: Value, box: dict[int, Window]) -> None:
            slices = [
                user
                for user in value.users
                if user.kind == "slice"
                and follow(chain.route, user.detail[0]) in [axis.dim for axis in chain.graph.axes]
            ]
            if value.reader or len(slices) < len(value.users):
                ends.append(End(value, box))
                return
            for user in slices:
                dim, first = user.detail
                members.append(user)
                collect(user, {**box, dim: (box.get(dim, (0, 0))[0] + first, user.shape[dim])})

        head = chain.head
        collect(head, {})
        if any(not end.value.alias or end.value.alias.buffer.is_exposed() for end in ends):
            raise Unsupported("its slices are returned or written to, and so must share memory")
        shape = list(head.shape)
        for dim in {dim for end in ends for dim in end.box}:
            i, n = chain.axis_at(dim), head.shape[dim]
            spans = [end.box.get(dim, (0, n)) for end in ends]
            first, shape[dim] = hull(spans, n, chain.is_whole(i, STORE))
            chain = chain.with_window(i, first, shape[dim])
            for end, (begin, count) in zip(ends, spans, strict=True):
                end.box[dim] = (begin - first if begin >= first else begin - first + n), count
        strides = carry(chain.route, dense(shape, ends[0].value.strides))
        if not strides or tuple(shape) == head.shape:
            raise Unsupported("its slices need all of it")
        return chain.past(*members, head=head), ends, strides

    # ---- Up to the input -------------------------------------------------------------------------

    def ascend(self, chain: Chain) -> tuple[Chain, str]:
        """The chain whose head is the input, and why it starts there."""
        fft = chain.members[0]
        windows = tuple((0, fft.inputs[0].shape[dim]) for dim in fft.detail.dims)
        best = chain = replace(chain, head=fft.inputs[0], route=(), windows=windows)
        try:
            while True:
                head = chain.head
                if head.kind == "source" or head in self.taken:
                    return best, ""
                if head.reader or any(user not in chain.members for user in head.users):
                    raise Unsupported(f"{head.name} has other users")
                chain = self.step_up(chain)
                best = best if head.kind in ("permute", "reshape") else chain
        except Unsupported as why:
            return best, "" if chain.head.kind in ("slice", "unpairs") else str(why)

    def step_up(self, chain: Chain) -> Chain:
        head = chain.head
        if head.kind in ("permute", "reshape"):
            return chain.past(head, head=head.inputs[0], route=(view_of(head), *chain.route))
        if chain.graph.frames:
            return self.edge_up(chain, chain.graph.frames)
        if head.kind == "map":
            return self.map_up(chain)
        if head.kind == "roll":
            return chain.rolled(head.detail, LOAD).past(head, head=head.inputs[0])
        if head.kind == "patches" and head.inputs:
            return self.patches_up(chain)
        if head.kind == "unfold":
            return self.frames_up(chain)
        raise Unsupported(f"{head.name} does not go at the start of a transform")

    def map_up(self, chain: Chain) -> Chain:
        head, region, leaves = chain.head, [], {chain.head}
        self.check_map(chain, head, head.shape)

        def is_ours(value: Value) -> bool:
            return self.is_free(value) and all(user in region for user in value.users)

        def is_inner(value: Value) -> bool:
            try:
                self.check_map(chain, value, head.shape)
            except Unsupported:
                return False
            return value is head or (is_ours(value) and len(leaves) < 4 and len(region) < 8)

        while inner := [value for value in leaves if is_inner(value)]:
            region.append(max(inner, key=lambda value: value.serial))
            leaves = leaves - {region[-1]} | set(region[-1].inputs)

        def promise(value: Value) -> tuple[object, ...]:
            size = math.prod(map(hint, value.shape))
            return size, is_ours(value) and value.kind != "source", -value.serial

        element = max(leaves, key=promise)
        chain, load = self.express(chain.past(*region), head, {element: ELEMENT}, LOAD, head.shape)
        chain = self.with_program(chain, load=chain.graph.load.substitute({ELEMENT: load}))
        if element.shape != head.shape:
            element = v.same(element, head.shape)
            self.taken.add(element)
        return replace(chain, head=element)

    def patches_up(self, chain: Chain) -> Chain:
        head = chain.head
        if not is_linear(chain.graph.load):
            raise Unsupported(f"the zeros of {head.name} do not stay zeros")
        shape, offsets = list(head.shape), [list(each) for each in head.detail]
        for dim, n in enumerate(head.shape):
            if follow(chain.route, dim) in [axis.dim for axis in chain.graph.axes]:
                i = chain.axis_at(dim)
                spans = [(o[dim], x.shape[dim]) for o, x in zip(offsets, head.inputs, strict=True)]
                first, shape[dim] = hull(spans, n, chain.is_whole(i, LOAD))
                chain = chain.with_window(i, first, shape[dim])
                for each in offsets:
                    each[dim] += -first if each[dim] >= first else n - first
        if len(head.inputs) == 1 and head.inputs[0].shape == tuple(shape):
            return chain.past(head, head=head.inputs[0])
        if tuple(shape) == head.shape:
            raise Unsupported(f"{head.name} has no zeros to leave out")
        pieces = [(tuple(o), x) for o, x in zip(offsets, head.inputs, strict=True)]
        packed = v.patches(head, tuple(shape), pieces)
        self.taken.add(packed)
        return chain.past(head, head=packed)

    def frames_up(self, chain: Chain) -> Chain:
        head, (dim, hop) = chain.head, chain.head.detail
        last, batch_dim = len(head.shape) - 1, follow(chain.route, dim)
        axis = chain.graph.axes[chain.axis_at(last)]
        if batch_dim is None or batch_dim in [each.dim for each in chain.graph.axes]:
            raise Unsupported(f"the frames of {head.name} are no batch")
        frames = Frames(axis.dim, batch_dim, head.shape[dim], head.shape[last], 0, hop)
        signal = head.inputs[0]
        lengthen = Regrouping((*(((n,), (n,)) for n in signal.shape), ((), (1,))))
        swap = Permutation(tuple({dim: last, last: dim}.get(d, d) for d in range(last + 1)))
        graph = chain.graph._replace(frames=frames)
        return chain.past(head, head=signal, graph=graph, route=(lengthen, swap, *chain.route))

    def edge_up(self, chain: Chain, frames: Frames) -> Chain:
        """Takes in what comes before the frames: one padding of the signal, and conversions."""
        head = chain.head
        if head.kind == "map" and head.detail == v.FIRST and head.inputs[0].shape == head.shape:
            self.check_map(chain, head, head.shape)
            return chain.past(head, head=head.inputs[0])
        if head.kind not in ("reflect", "patches") or len(head.inputs) != 1 or chain.padded:
            raise Unsupported(f"{head.name} does not go before frames")
        signal = head.inputs[0]
        longer = [dim for dim, n in enumerate(signal.shape) if n != head.shape[dim]]
        if [follow(chain.route, dim) for dim in longer] != [frames.dim]:
            raise Unsupported(f"{head.name} pads another axis than the frames'")
        if head.kind == "patches" and not is_linear(chain.graph.load):
            raise Unsupported(f"the zeros of {head.name} do not stay zeros")
        before = head.detail[0] if head.kind == "reflect" else head.detail[0][longer[0]]
        frames = frames._replace(start=-before, reflect=head.kind == "reflect")
        return chain.past(head, head=signal, graph=chain.graph._replace(frames=frames), padded=True)


def is_conjugation(value: Value) -> bool:
    """Or the copy by which PyTorch resolves one. In a program, both cost nothing."""
    if value.kind != "map" or value.detail != v.FIRST:
        return value.kind == "map" and value.detail == combine("conjugate", v.FIRST)
    (z,) = value.inputs
    return (
        not value.alias and (z.shape, z.dtype) == (value.shape, value.dtype) and is_conjugation(z)
    )


def is_part_view(value: Value) -> bool:
    if value.kind != "map" or value.detail.operation not in ("real", "imag"):
        return False
    whole = value.inputs[0].alias
    return bool(whole and value.alias and whole.buffer is value.alias.buffer)


def can_replace(value: Value) -> bool:
    """Whether a new tensor can stand for a value, which may be a view or written in place."""
    assert value.alias
    buffer = value.alias.buffer
    if buffer.raw and value.alias is not buffer.aliases[0]:
        return False
    if not buffer.escapes and buffer.written <= value.position:
        return True
    return not any(
        each is not value.alias and each.born <= value.position < each.last_use
        for each in buffer.aliases
    )
