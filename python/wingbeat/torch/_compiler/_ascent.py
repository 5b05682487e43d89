"""Grows a chain up from its transform to the tensor that it loads."""

import math
from dataclasses import replace

import torch

from ..._graph import Frames
from ..._program import ELEMENT
from .._calculus import is_linear
from .._fusion import LOAD
from .._operator import hint
from . import _values as v
from ._chain import Chain, Grower, hull
from ._route import Permutation, Regrouping, follow, view_of
from ._values import Unsupported, Value


class Ascent(Grower):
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
        head, leaves = chain.head, {chain.head}
        region: list[Value] = []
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
            grows = is_ours(value) and value.kind != "source"
            return size, value.dtype != torch.bool and value.kind != "hole", grows, -value.serial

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
