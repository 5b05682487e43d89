"""Grows a chain down from its transform, through any inverse, to the values that it replaces."""

from typing import NamedTuple

from ..._graph import C2C, C2R, FILTER, FILTER_REAL, R2C
from ..._program import ELEMENT, constant
from .._calculus import is_linear
from .._fusion import STORE, TURN
from .._operator import Sizes, dense
from ._chain import Chain, Grower, Window, bits, hull
from ._route import carry, follow, view_of
from ._values import Unsupported, Value


class End(NamedTuple):
    """A value of the graph that the chain replaces, as a box in the chain's result."""

    value: Value
    box: dict[int, Window]


class Descent(Grower):
    def descend(self, chain: Chain) -> tuple[Chain, list[End], Sizes, str]:
        """The longest chain that can end, what it replaces, its strides, and why it stops."""
        best, gained = None, True
        real = None  # the ending after which all is pointwise and real
        try:
            while True:
                if gained and (ending := self.ending(chain)):
                    best, gained = ending, False
                    if not real or chain.graph.store.operation == "abs2":  # which saves a root
                        real = None if chain.head.dtype.is_complex else ending
                users = chain.head.users
                if chain.head.is_swept and real and real is not best:
                    best = real
                    raise Unsupported(f"Inductor can do the rest along with {chain.head.reader}")
                if chain.head.reader:
                    raise Unsupported(f"it is read by {chain.head.reader}")
                if len(users) > 1 and all(each.kind == "slice" for each in users):
                    best = self.share(chain)
                    raise Unsupported("its slices go separate ways")
                gained |= users[0].kind not in ("permute", "reshape")
                chain = self.step_down(chain)
                if chain.head.dtype.is_complex or chain.head.kind not in (
                    "map",
                    "permute",
                    "reshape",
                ):
                    real = None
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
            return chain.sliced(dim, first, user.shape[dim]).past(user)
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
