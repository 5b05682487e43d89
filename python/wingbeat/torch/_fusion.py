"""A graph as a task, and its derivatives as more graphs.

With y = store(T(load(x))), the gradient of x is load'(T*(store'(g))): the adjoint transform with
the windows exchanged, and the pulled-back programs at its two ends. Nothing but the inputs is
saved. Where a derivative needs a value from inside, such as the spectrum under a magnitude, that is
computed again, which takes less time than storing and loading it.

PyTorch's own gradient of rfft fills a whole spectrum with zeros and takes a complex transform. Here
it is a C2R that gives half weight to each bin that stands for two.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from .._arrays import Host
from .._graph import C2C, C2R, FILTER, FILTER_REAL, R2C, R2R, Axis, Fused, Graph
from .._layout import Layout
from .._program import ELEMENT, Assembly, Expression, operand
from .._transform import ENDS, logical_size
from . import _frames
from ._calculus import IsReal, evaluate, is_linear, pull_back, push_forward, reads_element
from ._operator import (
    Launch,
    Like,
    Size,
    Sizes,
    Task,
    apply,
    dense,
    hint,
    is_tracing,
    like,
    name_of,
)

LOAD, TURN, STORE = range(3)
GRADIENT = operand(-1)  # stands for the gradient of a program's result
TRANSPOSED = {2: 3, 3: 2, 6: 7, 7: 6}  # each other wingbeat_r2r is its own


def number_type(double: bool, real: bool) -> torch.dtype:
    dtype = torch.float64 if double else torch.float32
    return dtype if real else dtype.to_complex()


@dataclass(frozen=True)
class Fusion(Task):
    """The first tensor is the input, with the whole batch, and the others are the operands."""

    graph: Graph
    powers: tuple[int, ...]  # the result is also divided by sqrt(n) to this power, for each axis
    strides: Sizes | None = None  # of the result

    def changed(self, **fields: Any) -> "Fusion":
        return replace(self, graph=self.graph._replace(**fields))

    def result(self, *shapes: Sizes, dtype: torch.dtype) -> Like:
        shape = tuple(self.graph.shapes(shapes[0])[STORE])
        return Like(shape, self.strides or dense(shape), getattr(torch, self.graph.dtype))

    def plan(self, arrays: Host, layouts: list[Layout], threads: int, result: Like) -> Launch:
        sizes = [logical_size([axis.n], self.graph.r2r) for axis in self.graph.axes]
        scale = math.prod(n ** (-p / 2) for n, p in zip(sizes, self.powers, strict=True))
        fused = Fused(self.graph._replace(scale=scale), arrays, layouts, threads, result.strides)
        if fused.copies:
            raise TypeError(f"wingbeat cannot read tensors of {[each.dtype for each in layouts]}")
        return Launch(fused.job, [0, *fused.reads], fused.nbytes)

    def batched(self, size: Size, tensors: list[Tensor]) -> Tensor:
        f = self.graph.frames
        graph = self.graph._replace(
            axes=tuple(axis._replace(dim=axis.dim + 1) for axis in self.graph.axes),
            frames=f and f._replace(dim=f.dim + 1, batch_dim=f.batch_dim + 1),
        )
        x = tensors[0].expand(size, *tensors[0].shape[1:])
        return apply(Fusion(graph, self.powers), x, *tensors[1:])

    def keeps(self, needs: Sequence[bool]) -> list[bool]:
        linear = all(map(is_linear, (self.graph.load, self.graph.turn, self.graph.store)))
        return [any(needs[1:]) or not linear] + [True] * (len(needs) - 1)

    def gradients(
        self, kept: Sequence[Any], likes: Sequence[Like], needs: Sequence[bool], g: Tensor
    ) -> list[Tensor | None]:
        return Backward(self, kept, likes, needs).run(g)

    def tangent(self, tensors: Sequence[Tensor], tangents: Sequence[Tensor | None]) -> Tensor:
        work = Derivative(self, tensors, like(tensors[0]))
        graph, shapes = self.graph, work.shapes
        given = {operand(i): work.add(t) for i, t in enumerate(tangents[1:]) if t is not None}

        def through(at: int, element: Tensor | None, real: bool) -> Tensor:
            seeds = given if element is None else {**given, ELEMENT: work.add(element)}
            program = push_forward(work.programs[at], seeds, graph.double)
            if program is None:
                return tensors[0].new_zeros(shapes[at], dtype=number_type(graph.double, real))
            return work.evaluate(work.with_element(at, program), real).expand(shapes[at])

        dx = tangents[0]
        if dx is not None and graph.frames:
            dx = _frames.cut(dx, graph.frames)
        loaded = through(LOAD, dx, graph.kind in (R2C, R2R, FILTER_REAL))
        turn = ELEMENT
        if work.is_filter:
            seeds = {**given, ELEMENT: GRADIENT}
            turn = push_forward(graph.turn, seeds, graph.double) or GRADIENT - GRADIENT
            turn = work.with_element(TURN, turn).substitute({GRADIENT: ELEMENT})
        plain = self.changed(load=ELEMENT, turn=turn, store=ELEMENT, frames=None)
        dtype = getattr(torch, graph.dtype)
        return through(STORE, work.launch(plain, loaded), not dtype.is_complex).to(dtype)


def first_half(fusion: Fusion) -> Fusion:
    """What gives a filter's spectrum."""
    axes = tuple(Axis(axis.dim, axis.n, axis.input_first) for axis in fusion.graph.axes)
    kind = C2C if fusion.graph.kind == FILTER else R2C
    return fusion.changed(kind=kind, axes=axes, turn=ELEMENT, store=ELEMENT)


class Derivative:
    """The tensors that the programs of one derivative read, and the means to run those."""

    def __init__(self, fusion: Fusion, tensors: Sequence[Any], x: Like) -> None:
        self.fusion, self.graph = fusion, fusion.graph
        self.x, self.like, self.operands = tensors[0], x, list(tensors[1:])
        self.programs = self.graph.load, self.graph.turn, self.graph.store
        self.shapes = self.graph.shapes(x.shape)
        self.is_filter = self.graph.kind in (FILTER, FILTER_REAL)
        self.elements: dict[int, Expression] = {}
        self.awaited: list[Tensor] = []  # operands that no program reads
        self.order = list(x.strides)  # what we make is laid out as the input is
        if f := self.graph.frames:
            self.order[f.batch_dim] = hint(self.order[f.dim]) + 0.5

    @property
    def device(self) -> torch.device:
        return (self.operands[-1] if self.x is None else self.x).device

    def add(self, tensor: Tensor) -> Expression:
        self.operands.append(tensor)
        return operand(len(self.operands) - 1)

    def is_real(self, element: bool, gradient: bool = False) -> IsReal:
        fixed = {ELEMENT: element, GRADIENT: gradient}
        return lambda leaf: (
            fixed[leaf] if leaf in fixed else not self.operands[leaf.value].is_complex()
        )

    def with_element(self, at: int, program: Expression) -> Expression:
        """Turns the element, which is that of the forward program `at`, into an operand."""
        if reads_element(program) and at not in self.elements:
            if at == LOAD:
                element = _frames.cut(self.x, self.graph.frames) if self.graph.frames else self.x
            elif at == TURN:
                unscaled = replace(self.fusion, powers=(0,) * len(self.graph.axes))
                element = self.launch(first_half(unscaled), self.x)
            else:
                element = self.launch(self.fusion.changed(store=ELEMENT), self.x)
            self.elements[at] = self.add(element)
        return program.substitute({ELEMENT: self.elements.get(at, ELEMENT)})

    def evaluate(self, program: Expression, real: bool | None = None) -> Tensor:
        """Of a program that reads only operands."""
        double, is_real = self.graph.double, self.is_real(False)
        value = evaluate(
            program, lambda o: self.operands[o.value].to(number_type(double, is_real(o))), is_real
        )
        dtype = number_type(double, program.is_real(is_real) if real is None else real)
        if isinstance(value, Tensor):
            return value.to(dtype)
        return torch.full((), value, dtype=dtype, device=self.device)

    def launch(self, fusion: Fusion, x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """Runs a graph on the operands that it reads. By default the result is not rounded."""
        graph = fusion.graph
        if Assembly(*graph.programs()).excess():
            result = self.launch_apart(fusion, x)
            return result.to(dtype or result.dtype)
        if dtype is None:
            real = graph.store.is_real(self.is_real(graph.kind in (C2R, R2R, FILTER_REAL)))
            dtype = number_type(graph.double, real)
        programs = graph.load, graph.turn, graph.store
        read = list(dict.fromkeys(i for each in programs for i in each.reads("operand")))
        numbers = {operand(old): operand(new) for new, old in enumerate(read)}
        load, turn, store = (each.substitute(numbers) for each in programs)
        graph = graph._replace(load=load, turn=turn, store=store, dtype=name_of(dtype))
        strides = dense(graph.shapes(x.shape)[STORE], self.order)
        operands = [self.operands[i] for i in read] + self.awaited
        return apply(Fusion(graph, fusion.powers, strides), x, *operands)

    def launch_apart(self, fusion: Fusion, x: Tensor) -> Tensor:
        """Derivatives are longer than their programs, and can pass the library's limits."""
        graph = fusion.graph

        def sweep(program: Expression, element: Tensor) -> Tensor:
            return self.evaluate(program.substitute({ELEMENT: self.add(element)})).expand_as(
                element
            )

        x = sweep(graph.load, _frames.cut(x, graph.frames) if graph.frames else x)
        plain = fusion.changed(load=ELEMENT, turn=ELEMENT, store=ELEMENT, frames=None)
        if graph.kind in (FILTER, FILTER_REAL):
            x = self.launch(first_half(replace(plain, powers=(0,) * len(graph.axes))), x)
            x = sweep(graph.turn, x)
            axes = tuple(axis._replace(input_first=0) for axis in graph.axes)
            kind = C2C if graph.kind == FILTER else C2R
            plain = plain.changed(kind=kind, axes=axes, backward=graph.backward != (kind == C2C))
        return sweep(graph.store, self.launch(plain, x))

    def weights(
        self, axis: Axis, side: int, ends: Sequence[Size], end: float, rest: float
    ) -> Expression:
        """An operand with one value at the points `ends` of an axis, and another elsewhere."""
        first = (axis.input_first, 0, axis.output_first)[side]
        points = torch.arange(self.shapes[side][axis.dim], device=self.device)
        points = (points + first) % self.graph.sides(axis)[side]
        weights = torch.full_like(points, rest, dtype=number_type(self.graph.double, True))
        weights = weights.masked_fill((points == ends[0]) | (points == ends[-1]), end)
        shape = [-1] + [1] * (len(self.like.shape) - 1 - axis.dim)
        return self.add(weights.view(shape))

    def weigh_bins(self, program: Expression, side: int, factor: float) -> Expression:
        """Multiplies the bins of half a spectrum that stand for two."""
        axis = self.graph.axes[-1]
        return program * self.weights(axis, side, (0, (1 - axis.n % 2) * (axis.n // 2)), 1, factor)

    def weigh_ends(self, program: Expression, side: int, factor: float) -> Expression:
        """Multiplies the points that keep a cosine or sine transform from being orthogonal."""
        which = ENDS.get(self.graph.r2r, ("", ""))[side == STORE]
        for axis in self.graph.axes if which else ():
            ends = {"first": (0,), "last": (axis.n - 1,), "both": (0, axis.n - 1)}[which]
            program = program * self.weights(axis, side, ends, factor, 1)
        return program


class Backward(Derivative):
    def __init__(
        self, fusion: Fusion, kept: Sequence[Any], likes: Sequence[Like], needs: Sequence[bool]
    ) -> None:
        super().__init__(fusion, kept, likes[0])
        self.leaves = [ELEMENT, *map(operand, range(len(likes) - 1))]
        self.likes = dict(zip(self.leaves, likes, strict=True))
        self.needs = [leaf for leaf, need in zip(self.leaves, needs, strict=True) if need]
        self.found: dict[Expression, Tensor] = {}

    def needed(self, at: int) -> list[Expression]:
        parts = set(self.programs[at].walk()) - (set() if at == LOAD else {ELEMENT})
        return [leaf for leaf in self.needs if leaf in parts]

    def pulled(self, at: int, element: bool, gradient: bool) -> dict[Expression, Expression]:
        is_real = self.is_real(element, gradient)
        return pull_back(self.programs[at], GRADIENT, is_real, self.graph.double)

    def give(self, leaf: Expression, gradient: Tensor, at: int) -> None:
        shape, _, dtype = self.likes[leaf]
        if list(gradient.shape) != self.shapes[at]:
            gradient = gradient.expand(self.shapes[at])
        if leaf == ELEMENT and (f := self.graph.frames):
            gradient = _frames.fold(gradient, f, shape[f.dim])
        gradient = gradient.sum_to_size(shape).to(dtype)
        self.found[leaf] = self.found[leaf] + gradient if leaf in self.found else gradient

    def run(self, g: Tensor) -> list[Tensor | None]:
        given = {GRADIENT: self.add(g)}
        if is_tracing():  # or the partitioner may move what we compute again to the forward pass
            self.awaited = [g.detach()]
        pulled = self.pulled(STORE, self.graph.kind in (C2R, R2R, FILTER_REAL), not g.is_complex())
        for leaf in self.needed(STORE):
            program = pulled[leaf].substitute(given)
            if reads_element(program):
                self.give(leaf, self.launch(self.fusion.changed(store=program), self.x), STORE)
            else:
                self.give(leaf, self.evaluate(program), STORE)
        if ELEMENT in pulled and self.needed(LOAD) + self.needed(TURN):
            program = pulled[ELEMENT]
            if not reads_element(program):
                self.transpose(g, program.substitute({GRADIENT: ELEMENT}))
            elif there_and_back := self.as_filter(program.substitute(given)):
                self.finish(there_and_back, self.x)
            else:
                store = program.substitute(given)
                self.transpose(self.launch(self.fusion.changed(store=store), self.x), ELEMENT)
        return [self.found.get(leaf) for leaf in self.leaves]

    def returning(self, axis: Axis, first: Size) -> Axis:
        return Axis(axis.dim, axis.n, first, axis.input_first, self.shapes[LOAD][axis.dim])

    def as_filter(self, turn: Expression) -> Fusion | None:
        """The transform, the gradient of its result and the adjoint together are a filter."""
        graph, powers = self.graph, self.fusion.powers
        whole = all(
            axis.output_first == 0 and self.shapes[STORE][axis.dim] == graph.sides(axis)[STORE]
            for axis in graph.axes
        )
        if graph.kind not in (C2C, R2C) or not whole or (any(powers) and not is_linear(turn)):
            return None
        graph = graph._replace(
            kind=FILTER if graph.kind == C2C else FILTER_REAL,
            axes=tuple(self.returning(axis, axis.input_first) for axis in graph.axes),
            turn=turn if graph.kind == C2C else self.weigh_bins(turn, STORE, 0.5),
            store=ELEMENT,
        )
        return Fusion(graph, tuple(2 * power for power in powers))

    def transpose(self, source: Tensor, load: Expression) -> None:
        """`load` makes the gradient of the transform's result from `source`."""
        graph = self.graph
        load = self.weigh_bins(load, STORE, 0.5) if graph.kind == R2C else load
        adjoint = self.fusion.changed(
            kind={R2C: C2R, C2R: R2C}.get(graph.kind, graph.kind),
            axes=tuple(self.returning(axis, axis.output_first) for axis in graph.axes),
            backward=graph.backward != (graph.kind == C2C),
            r2r=TRANSPOSED.get(graph.r2r, graph.r2r),
            frames=None,
            load=self.weigh_ends(load, STORE, 2),
            store=ELEMENT,
        )
        if self.is_filter:
            pulled = self.pulled(TURN, False, False)
            for leaf in self.needed(TURN):
                store = self.with_element(TURN, pulled[leaf]).substitute({GRADIENT: ELEMENT})
                store = self.weigh_bins(store, TURN, 2) if graph.kind == FILTER_REAL else store
                self.give(leaf, self.launch(first_half(adjoint).changed(store=store), source), TURN)
            if not self.needed(LOAD):
                return
            turn = self.with_element(TURN, pulled.get(ELEMENT, GRADIENT - GRADIENT))
            adjoint = adjoint.changed(turn=turn.substitute({GRADIENT: ELEMENT}))
        store = self.weigh_bins(ELEMENT, LOAD, 2) if graph.kind == C2R else ELEMENT
        self.finish(adjoint.changed(store=self.weigh_ends(store, LOAD, 0.5)), source)

    def finish(self, adjoint: Fusion, source: Tensor) -> None:
        """`adjoint` makes the gradient of the load program's result from `source`."""
        real = self.graph.kind in (R2C, R2R, FILTER_REAL)
        pulled = self.pulled(LOAD, not self.like.dtype.is_complex, real)
        programs = {leaf: self.with_element(LOAD, pulled[leaf]) for leaf in self.needed(LOAD)}
        if len(programs) > 1:
            given = {GRADIENT: self.add(self.launch(adjoint, source))}
            for leaf, program in programs.items():
                self.give(leaf, self.evaluate(program.substitute(given)), LOAD)
            return
        ((leaf, program),) = programs.items()
        adjoint = adjoint.changed(store=program.substitute({GRADIENT: adjoint.graph.store}))
        is_final = leaf == ELEMENT and not self.graph.frames
        self.give(leaf, self.launch(adjoint, source, self.like.dtype if is_final else None), LOAD)
