"""Reads Dynamo's graph as values.

If we have rules for all the operators that a node calls, its result is a value.
If not, what it takes is marked as read, and what it gives is a
source. A write gives its tensor a new value, and makes the other aliases sources from then on.

The graph itself is not changed here. Working on it, and not on AOTAutograd's, lets the fused
operator bring its own gradient.
"""

import operator
from typing import Any

import torch
from torch import Tensor
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx import Graph, Node
from torch.utils._pytree import tree_leaves, tree_map_only

from . import _values as v
from ._aten import RULES, start_of
from ._record import SYMBOLS, Call, Recording, example, is_plain, storage, target_name, tensors_in
from ._values import Alias, Buffer, Unsupported, Value

# Whether these give a view or a copy depends on the strides.
MAY_COPY = {"reshape", "reshape_as", "flatten", "ravel", "contiguous", "to"}


def is_switch(node: Node) -> bool:
    """Whether a node may switch gradients or autocast. Nothing is fused across those."""
    if example(node) is None and not node.all_input_nodes:
        return target_name(node) != "_log_api_usage_once"
    return target_name(node) in ("_exit_autocast", "requires_grad_", "detach_")


class Trace:
    def __init__(self, graph: Graph) -> None:
        self.nodes = list(graph.nodes)
        self.positions = {node: i for i, node in enumerate(self.nodes)}
        self.held: dict[Node, Any] = {}  # an Alias, or a list of them
        self.buffers: dict[int, Buffer] = {}  # by the storage of Dynamo's examples
        self.examples = {node: example(node) for node in self.nodes}  # ours, where we have run it
        self.read: list[Value] = []  # by nodes that we do not look into
        self.refusals: dict[Node, str] = {}
        examples = [x for node in self.nodes for x in tensors_in(example(node)) if is_plain(x)]
        mode = FakeTensorMode(shape_env=examples[0].fake_mode.shape_env if examples else None)
        with mode, enable_python_dispatcher():
            for node, position in self.positions.items():
                self.node, self.position = node, position
                self.visit(node)

    def values(self) -> list[Value]:
        """Those that the results depend on, in order, and with their users filled in."""
        live, pending = set(self.read), list(self.read)
        while pending:
            for each in set(pending.pop().inputs) - live:
                live.add(each)
                pending.append(each)
        ordered = sorted(live, key=lambda value: value.serial)
        for value in ordered:
            value.users = []
            for each in dict.fromkeys(value.inputs):
                each.users.append(value)
        return ordered

    def aliases_of(self, node: Node) -> list[Alias]:
        return [each for each in tree_leaves(self.held.get(node)) if each]

    def visit(self, node: Node) -> None:
        taken = [each for source in node.all_input_nodes for each in self.aliases_of(source)]
        result = example(node)
        if node.target is operator.getitem and isinstance(self.held.get(node.args[0]), list):
            self.examples[node] = self.examples[node.args[0]][node.args[1]]
            self.hold(node, self.held[node.args[0]][node.args[1]])
        elif node.op in ("placeholder", "get_attr"):
            self.hold(node, self.unknown(result, self.buffers))
        elif node.op == "output":
            for each in taken:
                self.mark(each.value or each.buffer.latest, "the caller")
                each.buffer.escapes = True
        elif target_name(node) == "item":
            self.skip(taken, [], Unsupported("it gives a number"))
        elif (taken or tensors_in(result)) and not isinstance(result, (*SYMBOLS, torch.Size)):
            self.call(node, taken)
        if node.op.startswith("call") and is_switch(node):
            self.forget()

    def forget(self) -> None:
        for each in filter(None, tree_leaves(list(self.held.values()))):
            if each.last_use > self.position:
                self.mark(each.value, f"what follows {self.node.name}")
            each.value = None

    def mark(self, value: Value | None, reader: str) -> None:
        if value:
            value.reader = value.reader or reader
            self.read.append(value)

    def unknown(self, result: Any, buffers: dict[int, Buffer]) -> Any:
        if isinstance(result, list | tuple):
            return [self.unknown(each, buffers) for each in result]
        if not isinstance(result, Tensor):
            return None
        key = storage(result) if is_plain(result) else 0  # the others may all be one
        return Alias(buffers.setdefault(key, Buffer(ours=False)))

    def hold(self, node: Node, held: Any) -> None:
        self.held[node] = held
        for each in self.aliases_of(node):
            if each not in each.buffer.aliases:
                each.buffer.aliases.append(each)
                each.born = self.position
            each.last_use = max([each.last_use, *map(self.positions.__getitem__, node.users)])
        if isinstance(held, Alias):
            held.nodes.append(node)
            self.settle(held)

    def settle(self, alias: Alias, position: int | None = None) -> None:
        """Notes where a new value can be found in the graph."""
        value = alias.value
        if value and not value.alias and alias.nodes:
            value.alias, value.strides = alias, self.examples[alias.nodes[0]].stride()
            value.position = self.position if position is None else position
            value.name = self.node.name

    def value_of(self, alias: Alias, x: Tensor) -> Value:
        if not alias.value:
            if not alias.nodes:
                raise Unsupported("it reads a list of tensors")
            self.mark(alias.buffer.latest, self.node.name)
            alias.value = Value("source", (), tuple(x.shape), x.dtype, x.device)
            self.settle(alias, self.position - 1)
            alias.value.name = alias.nodes[0].name
        return alias.value

    def touch(self, buffer: Buffer, latest: Value | None = None) -> None:
        buffer.written, buffer.latest = self.position, latest
        for each in buffer.aliases:
            each.value = None

    def skip(self, taken: list[Alias], written: list[Alias], why: Unsupported) -> None:
        self.refusals[self.node] = str(why)
        reader = f"{self.node.name} ({why})"
        for each in taken:
            self.mark(each.value or each.buffer.latest, reader)
            each.buffer.raw |= "as_strided" in target_name(self.node)
        for each in written:
            self.mark(each.buffer.latest, reader)
            self.touch(each.buffer)

    def call(self, node: Node, taken: list[Alias]) -> None:
        try:
            recording = Recording(node, self.examples)
        except Unsupported as why:
            self.skip(taken, taken, why)
            self.hold(node, self.unknown(example(node), self.buffers))
            return
        given = [
            pair
            for source, fakes in recording.given.items()
            for pair in zip(tensors_in(fakes), self.aliases_of(source), strict=True)
        ]
        self.examples[node] = recording.result
        try:
            held = self.follow(recording, {id(x): alias for x, alias in given})
        except Unsupported as why:
            if all(torch.Tag.pointwise in call.op.tags for call in recording.calls):
                for value in filter(None, (alias.value for alias in taken if recording.calls)):
                    value.is_swept = True
            self.skip(taken, [alias for x, alias in given if storage(x) in recording.written], why)
            buffers = {storage(x): alias.buffer for x, alias in given}
            held = self.unknown(recording.result, buffers)
        self.hold(node, held)
        for x, alias in zip(tensors_in(example(node)), self.aliases_of(node), strict=True):
            self.buffers.setdefault(storage(x), alias.buffer)
            for each in taken if target_name(node) in MAY_COPY else ():
                if alias.buffer is not each.buffer:
                    each.buffer.copies.append(alias.buffer)

    def follow(self, recording: Recording, aliases: dict[int, Alias]) -> Any:
        """Applies the rules, and gives the aliases that the node returns."""
        node, result = self.node, recording.result
        for call in recording.calls:
            if call.op.namespace != "aten" or call.name not in (*RULES, "lift_fresh"):
                raise Unsupported(f"{call.name} is not fused")
            if "out" in call.op._overloadname:
                raise Unsupported("it has out=")
        if not recording.calls and (target_name(node)[-1] == "_" or not isinstance(result, Tensor)):
            raise Unsupported("it computes nothing")
        constants: dict[int, Any] = {}
        for call in recording.calls:
            if call.name != "lift_fresh":
                self.step(call, aliases, constants)
            elif node.target is operator.setitem:
                constants[id(call.result)] = node.args[-1]
        if any(id(x) not in aliases for x in tensors_in(result)):
            raise Unsupported("it makes a tensor in an unknown way")
        if isinstance(result, list | tuple):
            return [aliases.get(id(x)) for x in result]
        return aliases.get(id(result))

    def step(self, call: Call, aliases: dict[int, Alias], constants: dict[int, Any]) -> None:
        op, args, kwargs, made, out = call

        def meaning(x: Tensor) -> Any:
            if isinstance(constants.get(id(x)), int | float | complex):
                return constants[id(x)]
            if id(x) not in aliases:
                raise Unsupported("it has a constant tensor")
            return self.value_of(aliases[id(x)], x)

        for x in tensors_in((args, out)):
            if any(n == 0 for n in x.shape):
                raise Unsupported("a tensor is empty")
        if not all(x.is_floating_point() or x.is_complex() for x in tensors_in(out)):
            raise Unsupported("it gives no floating-point numbers")
        name = call.name
        first = aliases.get(id(args[0])) if args else None
        arguments, keywords = tree_map_only(Tensor, meaning, (args, kwargs))
        if name == "copy" and not isinstance(arguments[1], Value):
            name, arguments = "fill", arguments[:2]
        value = RULES[name](out, *arguments, **keywords)
        for each in tree_leaves(value):
            each.name = each.name or self.node.name

        if first and torch.Tag.inplace_view in op.tags:
            first.value, first.part = value, None
        elif first and op._schema.is_mutable:
            self.assign(first, value)
        elif first and name == "detach":
            aliases[id(made)] = first
        elif first and (op.is_view or name == "_unsafe_view"):
            for x, each in zip(tensors_in(made), tree_leaves(value), strict=True):
                aliases[id(x)] = Alias(first.buffer, each, part=part_of(first, name, arguments, x))
        else:
            aliases[id(made)] = alias = Alias(Buffer(), value)
            alias.part = alias, [(0, n) for n in value.shape], list(range(len(value.shape)))

    def assign(self, alias: Alias, value: Value) -> None:
        if not alias.buffer.ours:
            raise Unsupported("it writes to a tensor from elsewhere")
        whole, box, _ = alias.part or (alias, [], [])
        if whole is alias:
            if not alias.part:  # the rest of the buffer lives on
                for each in alias.buffer.aliases:
                    if each is not alias and each.last_use > self.position:
                        self.mark(each.value, self.node.name)
            latest = v.same(value) if value.alias else value
        elif whole.value and whole.part:
            counts = tuple(count for _, count in box)
            piece = v.patches(value, counts, []) if v.is_zero(value) else v.reshape(value, counts)
            latest = v.write(whole.value, tuple(start for start, _ in box), piece)
            latest.name = self.node.name
        else:
            raise Unsupported("it writes to a tensor that we lost track of")
        self.touch(alias.buffer, latest)
        whole.value = latest
        self.settle(whole)


def part_of(parent: Alias, name: str, arguments: tuple[Any, ...], made: Tensor) -> Any:
    """Where a view lies in the whole, if it is a box."""
    if not parent.part or name not in ("slice", "select", "alias"):
        return None
    whole, box, dims = parent.part[0], list(parent.part[1]), list(parent.part[2])
    if name in ("slice", "select"):
        defaults: tuple[Any, ...] = 0, None
        x, dim, start = (*arguments, *defaults[len(arguments) - 1 :])[:3]
        count = made.shape[dim] if name == "slice" else 1
        box[dims[dim]] = box[dims[dim]][0] + start_of(x, dim, start), count
        if name == "select":
            del dims[dim]
    return whole, box, dims
