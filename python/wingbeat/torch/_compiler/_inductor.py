"""Hands a graph to Inductor, whose code then calls our kernel without the dispatcher.

The trip from Python through the dispatcher and back takes longer than a small transform does.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from torch.fx import GraphModule

from .._operator import RUN, run

# Inductor's modules import torch and no more, and may come from its cache on disk.
torch.ops.wingbeat.run_directly = run


@cache
def register_lowering() -> None:
    from torch._inductor import ir, lowering  # which takes seconds
    from torch._inductor.virtualized import V

    fall_back = lowering.fallback_handler(RUN)

    def lower(*arguments: Any) -> Any:
        before = len(V.graph.operations)
        result = fall_back(*arguments)
        for each in V.graph.operations[before:]:
            if isinstance(each, ir.FallbackKernel) and each.op_overload is RUN:
                each.python_kernel_name = "torch.ops.wingbeat.run_directly"
        return result

    lowering.register_lowering(RUN, type_promotion_kind=None)(lower)


def compile_graph(
    module: GraphModule, inputs: Sequence[Any], mode: str | None, options: dict[str, Any] | None
) -> Any:
    register_lowering()
    return torch._TorchCompileInductorWrapper(mode, options, None)(module, inputs)
