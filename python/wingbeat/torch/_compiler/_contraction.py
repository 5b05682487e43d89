"""Keeps each complex einsum, such as the mixing of a neural operator's modes, as one call.

Traced, it is a dozen views and copies around a bmm, and its gradient twice that. Inductor runs each
of those from Python, since they are complex, and that takes longer than the transforms beside them.
"""

import re
from typing import Any

import torch
from torch import Tensor
from torch.fx import Node

from .._operator import LIBRARY
from ._record import example, is_plain


def contract(equation: str, a: Tensor, b: Tensor, conjugate: bool) -> Tensor:
    return torch.einsum(equation, a, b.conj() if conjugate else b)


def save(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.terms, needs = re.split(",|->", inputs[0]), ctx.needs_input_grad
    ctx.conjugate = inputs[3]
    ctx.save_for_backward(inputs[1] if needs[2] else None, inputs[2] if needs[1] else None)


def differentiate(ctx: Any, g: Tensor) -> tuple[Tensor | None, ...]:
    (i, j, k), (a, b) = ctx.terms, ctx.saved_tensors
    ga = None if b is None else CONTRACT(f"{k},{j}->{i}", g, b, not ctx.conjugate)
    if a is None:
        return None, ga, None, None
    if ctx.conjugate:
        return None, ga, CONTRACT(f"{i},{k}->{j}", a, g, True), None
    return None, ga, CONTRACT(f"{k},{i}->{j}", g, a, True), None


LIBRARY.define("contract(str equation, Tensor a, Tensor b, bool conjugate) -> Tensor")
LIBRARY.impl("contract", contract, "CompositeExplicitAutograd")
torch.library.register_fake("wingbeat::contract", contract, lib=LIBRARY)
torch.library.register_autograd(
    "wingbeat::contract", differentiate, setup_context=save, lib=LIBRARY
)
CONTRACT = torch.ops.wingbeat.contract.default


def keep_whole(node: Node) -> None:
    """Replaces a node if it is a product of matrices, and so are both its gradients."""
    if node.target is not torch.einsum or len(node.args) != 3 or not isinstance(node.args[0], str):
        return
    equation, result = node.args[0].replace(" ", ""), example(node)
    tensors = [*map(example, node.args[1:]), result]
    terms = re.fullmatch(r"([a-zA-Z]+),([a-zA-Z]+)->([a-zA-Z]+)", equation)
    if not terms or not all(isinstance(x, Tensor) and is_plain(x) for x in tensors):
        return
    if not result.is_complex() or any(x.dtype != result.dtype for x in tensors):
        return
    lengths: dict[str, list[Any]] = {}
    for term, x in zip(terms.groups(), tensors, strict=True):
        if len(set(term)) < len(term):
            return
        for letter, n in zip(term, x.shape, strict=True):
            lengths.setdefault(letter, []).append(n)
    if any(len(each) < 2 or each[0] != each[1] for each in lengths.values()):
        return
    if all(letter in terms[3] for letter in lengths):
        return
    node.target, node.args = CONTRACT, (equation, *node.args[1:], False)
