"""Hands a graph to Inductor, whose code then calls our kernel without the dispatcher.

The trip from Python through the dispatcher and back takes longer than a small transform does.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch.fx import GraphModule

from .._operator import RUN, run
from ._contraction import CONTRACT, contract
from ._record import target_name

# Inductor's modules import torch and no more, and may come from its cache on disk.
torch.ops.wingbeat.run_directly = run
torch.ops.wingbeat.contract_directly = contract


@cache
def call_directly(op: Any) -> None:
    from torch._inductor import ir, lowering  # which takes seconds
    from torch._inductor.virtualized import V

    fall_back = lowering.fallback_handler(op)

    def lower(*arguments: Any) -> Any:
        before = len(V.graph.operations)
        result = fall_back(*arguments)
        for each in V.graph.operations[before:]:
            if isinstance(each, ir.FallbackKernel) and each.op_overload is op:
                each.python_kernel_name = f"torch.ops.{op.overloadpacket}_directly"
        return result

    lowering.register_lowering(op, type_promotion_kind=None)(lower)


@cache
def leave_complex_layouts() -> None:
    """Near a convolution, Inductor saves 4-D tensors with their channels last. For a complex one
    that takes a kernel which Triton cannot express, and the compilation fails."""
    from torch._inductor.graph import GraphLowering

    find = GraphLowering.find_nodes_prefer_channels_last

    def find_real(graph: Any) -> Any:
        nodes = find(graph)
        values = [(node, node.meta.get("val")) for node in nodes]
        return type(nodes)(n for n, x in values if not (torch.is_tensor(x) and x.is_complex()))

    GraphLowering.find_nodes_prefer_channels_last = find_real


def only_convolves_lines(module: GraphModule) -> bool:
    """Then the 4-D tensors are for the transforms, and gain nothing from channels last."""
    names = {target_name(node) for node in module.graph.nodes}
    return "apply.default" in names and {n for n in names if n.startswith("conv")} == {"conv1d"}


def compile_graph(
    module: GraphModule, inputs: Sequence[Any], mode: str | None, options: dict[str, Any] | None
) -> Any:
    call_directly(RUN)
    call_directly(CONTRACT)
    leave_complex_layouts()
    if only_convolves_lines(module):
        options = {"layout_optimization": False, **(options or {})}
    return torch._TorchCompileInductorWrapper(mode, options, None)(module, inputs)
