"""Pointwise programs as expressions, and their translation to the instructions of wingbeat.h."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

MAX_INSTRUCTIONS, MAX_OPERANDS, MAX_SCALARS = 32, 8, 16  # as in wingbeat.h

# In the order of wingbeat_operation.
OPERATIONS = (
    *("element", "operand", "scalar"),
    *("add", "subtract", "multiply", "divide", "complex", "mask"),
    *("negate", "conjugate", "real", "imag", "abs", "abs2"),
)
SIGNS = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}


@dataclass(frozen=True, slots=True)
class Expression:
    """One of OPERATIONS or "constant". A leaf's `value` is its number, or the constant."""

    operation: str
    arguments: tuple["Expression", ...] = ()
    value: Any = None

    def __add__(self, other: "Expression") -> "Expression":
        return combine("add", self, other)

    def __sub__(self, other: "Expression") -> "Expression":
        return combine("subtract", self, other)

    def __mul__(self, other: "Expression") -> "Expression":
        return combine("multiply", self, other)

    def __truediv__(self, other: "Expression") -> "Expression":
        return combine("divide", self, other)

    def __neg__(self) -> "Expression":
        return combine("negate", self)

    def __str__(self) -> str:
        if self.operation in SIGNS:
            return "(" + f" {SIGNS[self.operation]} ".join(map(str, self.arguments)) + ")"
        if self.arguments:
            return f"{self.operation}({', '.join(map(str, self.arguments))})"
        if self.operation == "constant":
            return f"{self.value:g}"
        return "x" if self == ELEMENT else f"{self.operation[0]}{self.value}"

    def walk(self) -> Iterator["Expression"]:
        """Each distinct part once, after its arguments."""
        seen: set[Expression] = set()

        def visit(part: Expression) -> Iterator[Expression]:
            if part not in seen:
                seen.add(part)
                for argument in part.arguments:
                    yield from visit(argument)
                yield part

        return visit(self)

    def reads(self, operation: str) -> list[Any]:
        """The values of the leaves of one kind."""
        return [part.value for part in self.walk() if part.operation == operation]

    def substitute(self, parts: Mapping["Expression", "Expression"]) -> "Expression":
        if self in parts or not self.arguments:
            return parts.get(self, self)
        return combine(self.operation, *(each.substitute(parts) for each in self.arguments))

    def is_real(self, leaf_is_real: Callable[["Expression"], bool]) -> bool:
        """`leaf_is_real` is asked about the element and the operands."""
        if self.operation in ("element", "operand"):
            return leaf_is_real(self)
        if self.operation in ("complex", "real", "imag", "abs", "abs2"):
            return self.operation != "complex"
        return all(each.is_real(leaf_is_real) for each in self.arguments)


ELEMENT = Expression("element")


def operand(number: int) -> Expression:
    return Expression("operand", value=number)


def scalar(number: int) -> Expression:
    """A real number that each call gives."""
    return Expression("scalar", value=number)


def constant(value: complex) -> Expression:
    """It reaches the library as a scalar too, so that kernels do not depend on its value."""
    if isinstance(value, complex):
        return combine("complex", constant(value.real), constant(value.imag))
    return Expression("constant", value=float(value))


def combine(operation: str, *arguments: Expression) -> Expression:
    """Applies an operation. The usual spellings of a squared magnitude all give abs2."""
    a, b = arguments[0], arguments[-1]
    if operation == "conjugate" and a.operation == "conjugate":
        return a.arguments[0]
    if operation in ("real", "imag") and a.operation == "complex":
        return a.arguments[operation == "imag"]
    if operation == "multiply" and a == b and a.operation == "abs":
        return Expression("abs2", a.arguments)
    if operation == "real" and a.operation == "multiply":
        for z, other in (a.arguments, a.arguments[::-1]):
            if other == Expression("conjugate", (z,)):
                return Expression("abs2", (z,))
    if operation == "add" and a.operation == "multiply" and a.arguments[0].arguments:
        z = a.arguments[0].arguments[0]
        parts = Expression("real", (z,)), Expression("imag", (z,))
        if {a, b} == {Expression("multiply", (part, part)) for part in parts}:
            return Expression("abs2", (z,))
    return Expression(operation, arguments)


class Assembly:
    """The programs of one problem, as instructions. They share its operands and scalars.

    An operand that two programs read is listed twice, since each has indices of its own.
    """

    def __init__(self, *programs: Expression) -> None:
        self.given_scalars = 1 + max((i for p in programs for i in p.reads("scalar")), default=-1)
        self.constants = list(dict.fromkeys(c for p in programs for c in p.reads("constant")))
        self.operands = [(at, i) for at, p in enumerate(programs) for i in p.reads("operand")]
        self.code = [self._assemble(at, program) for at, program in enumerate(programs)]

    def _assemble(self, at: int, program: Expression) -> list[int]:
        numbers: dict[Expression, int] = {}
        code: list[int] = []
        for part in program.walk():
            operation, arguments = part.operation, [numbers[each] for each in part.arguments]
            if operation == "operand":
                arguments = [self.operands.index((at, part.value))]
            elif operation == "scalar":
                arguments = [part.value]
            elif operation == "constant":
                operation = "scalar"
                arguments = [self.given_scalars + self.constants.index(part.value)]
            numbers[part] = len(numbers)
            code += [OPERATIONS.index(operation), *arguments, 0, 0][:3]
        return code

    def excess(self) -> str | None:
        """Which of the library's limits the programs pass, if any."""
        for count, most, what in (
            (max(map(len, self.code)) // 3, MAX_INSTRUCTIONS, "instructions in one program"),
            (len(self.operands), MAX_OPERANDS, "operands"),
            (self.given_scalars + len(self.constants), MAX_SCALARS, "scalars and constants"),
        ):
            if count > most:
                return f"{count} {what}, where the most is {most}"
        return None
