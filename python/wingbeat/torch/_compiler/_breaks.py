"""Tells Dynamo how to trace two functions at which it would break the graphs of public models."""

import sys
from typing import Any

import torch
from torch._dynamo import callback_handler
from torch._dynamo.trace_rules import get_torch_obj_rule_map
from torch._dynamo.variables import SkipFunctionVariable

_substituted: set[Any] = set()


def is_instance(obj: Any, target_type: Any) -> Any:
    """For torch.jit.isinstance, which cuts torchaudio's spectrogram into four graphs."""
    if type(target_type) is type and target_type not in (list, tuple, dict):
        return isinstance(obj, target_type)
    return torch._jit_internal._isinstance(obj, target_type)


if get_torch_obj_rule_map().get(torch.jit.isinstance) is SkipFunctionVariable:
    del get_torch_obj_rule_map()[torch.jit.isinstance]
    torch.compiler.substitute_in_graph(torch.jit.isinstance)(is_instance)


def substitute_einsum(*_: Any) -> None:
    """neuraloperator mixes its modes with TensorLy, which searches for an order in Python.

    The graph would break between a layer's two transforms, with both whole spectra as its results.
    torch.einsum means the same, and asks the same library for the order.
    """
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


def mend_breaks() -> None:
    """TensorLy may be imported after we are, and torch.compiler.reset forgets callbacks."""
    substitute_einsum()
    if substitute_einsum not in callback_handler.start_callbacks:
        callback_handler.register_start_callback(substitute_einsum)
