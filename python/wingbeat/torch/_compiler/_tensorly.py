"""Keeps TensorLy's einsum, which neuraloperator contracts its modes with, inside the graph.

TensorLy searches for an order of contraction in Python that Dynamo cannot trace. The graph would
break between a layer's two transforms, with both whole spectra as its results, and nothing could be
left out. torch.einsum means the same, and asks the same library for the order.
"""

import sys
from typing import Any

import torch
from torch._dynamo import callback_handler

_substituted: set[Any] = set()


def substitute_einsum(*_: Any) -> None:
    tensorly = sys.modules.get("tensorly")
    original = getattr(tensorly, "einsum", None)
    if not tensorly or original in _substituted or tensorly.get_backend() != "pytorch":
        return

    def einsum(equation: str, *operands: Any) -> Any:
        if all(isinstance(each, torch.Tensor) for each in operands):
            return torch.einsum(equation, *operands)
        return tensorly.backend.current_backend().einsum(equation, *operands)

    torch.compiler.substitute_in_graph(original, skip_signature_check=True)(einsum)
    _substituted.add(original)


def watch_for_tensorly() -> None:
    """It may be imported after we are, and torch.compiler.reset forgets callbacks."""
    substitute_einsum()
    if substitute_einsum not in callback_handler.start_callbacks:
        callback_handler.register_start_callback(substitute_einsum)
