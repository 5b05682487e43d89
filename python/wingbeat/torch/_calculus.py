"""Derivatives of pointwise programs, as programs, and their values as PyTorch's own operations.

As in PyTorch, the gradient of a complex value is d/d(real part) + i d/d(imaginary part), so a
product passes its gradient on times the conjugate of the other factor.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import torch

from .._program import ELEMENT, Expression, combine, constant

IsReal = Callable[[Expression], bool]  # of the element and the operands


def reads_element(program: Expression) -> bool:
    return bool(program.reads("element"))


def is_linear(program: Expression) -> bool:
    """Whether real factors and sums of the element pass through it. Then it maps 0 to 0."""
    if not program.arguments or program.operation in ("abs", "abs2"):
        return program == ELEMENT
    a, b = program.arguments[0], program.arguments[-1]
    if program.operation == "multiply" and not reads_element(a):
        return is_linear(b)
    if program.operation in ("multiply", "divide", "mask"):
        return is_linear(a) and not reads_element(b)
    return all(map(is_linear, program.arguments))


def sign(magnitude: Expression, double: bool) -> Expression:
    """z / |z|, and 0 at 0. What is added vanishes in the sum unless |z| is close to underflow."""
    return magnitude.arguments[0] / (magnitude + constant(2.0 ** (-1021 if double else -125)))


def pull_back(
    program: Expression, gradient: Expression, is_real: IsReal, double: bool
) -> dict[Expression, Expression]:
    """The gradient of each part of a program, given that of its result."""

    def conjugate(z: Expression) -> Expression:
        return z if z.is_real(is_real) else combine("conjugate", z)

    def shares(part: Expression, g: Expression) -> tuple[Expression, ...]:
        a, b = part.arguments[0], part.arguments[-1]
        rules: dict[str, Callable[[], tuple[Expression, ...]]] = {
            "add": lambda: (g, g),
            "subtract": lambda: (g, -g),
            "multiply": lambda: (g * conjugate(b), g * conjugate(a)),
            "divide": lambda: (g / conjugate(b), -(g / conjugate(b)) * conjugate(part)),
            "complex": lambda: (combine("real", g), combine("imag", g)),
            "mask": lambda: (combine("mask", g, b), constant(0)),
            "negate": lambda: (-g,),
            "conjugate": lambda: (conjugate(g),),
            "real": lambda: (g,),
            "imag": lambda: (combine("complex", constant(0), g),),
            "abs": lambda: (g * sign(part, double),),
            "abs2": lambda: ((g + g) * a,),
        }
        return rules[part.operation]()

    gradients = {program: gradient}
    for part in reversed(list(program.walk())):
        if part.is_real(is_real) and not gradients[part].is_real(is_real):
            gradients[part] = combine("real", gradients[part])
        if part.arguments:
            for each, share in zip(part.arguments, shares(part, gradients[part]), strict=True):
                gradients[each] = gradients[each] + share if each in gradients else share
    return gradients


def push_forward(
    program: Expression, tangents: Mapping[Expression, Expression], double: bool
) -> Expression | None:
    """The tangent of a program's result, given those of some leaves. None is 0."""
    known = dict(tangents)
    for part in program.walk():
        if not any(each in known for each in part.arguments):
            continue
        a, b = part.arguments[0], part.arguments[-1]
        da, db = (known.get(each, constant(0)) for each in (a, b))
        if part.operation in ("multiply", "divide"):
            terms = [combine(part.operation, da, b)] * (a in known)
            terms += [a * db if part.operation == "multiply" else -(part * db / b)] * (b in known)
            known[part] = sum(terms[1:], terms[0])
        elif part.operation == "mask":
            known[part] = combine("mask", da, b)
        elif part.operation in ("abs", "abs2"):
            slope = sign(part, double) if part.operation == "abs" else a + a
            known[part] = combine("real", combine("conjugate", slope) * da)
        else:
            known[part] = combine(part.operation, *(da, db)[: len(part.arguments)])
    return known.get(program)


def make_complex(a: Any, b: Any) -> Any:
    return a + 1j * b if isinstance(a, float) or isinstance(b, float) else torch.complex(a, b)


def evaluate(program: Expression, leaf: Callable[[Expression], Any], is_real: IsReal) -> Any:
    """Computes a program from tensors, or from the proxies of a graph that is being written."""
    values: dict[Expression, Any] = {}
    for part in program.walk():
        if not part.arguments:
            values[part] = part.value if part.operation == "constant" else leaf(part)
            continue
        real = part.arguments[0].is_real(is_real)
        functions: dict[str, Callable[..., Any]] = {
            "add": operator.add,
            "subtract": operator.sub,
            "multiply": operator.mul,
            "divide": operator.truediv,
            "complex": make_complex,
            "mask": lambda z, mask: torch.where(mask > 0, z, 0.0),
            "negate": operator.neg,
            "conjugate": lambda z: z.conjugate() if isinstance(z, float | complex) else z.conj(),
            "real": (lambda x: x) if real else (lambda z: z.real),
            "imag": (lambda x: x * 0.0) if real else (lambda z: z.imag),
            "abs": operator.abs,
            "abs2": (lambda x: x * x) if real else (lambda z: z.real * z.real + z.imag * z.imag),
        }
        values[part] = functions[part.operation](*(values[each] for each in part.arguments))
    return values[program]
