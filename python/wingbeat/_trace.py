"""Turns Python functions into pointwise programs, by calling them once on stand-ins for numbers."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from ._arrays import Array
from ._program import ELEMENT, MAX_INSTRUCTIONS, Expression, combine, constant, operand, scalar

# Walks over an expression meet a shared part each time that it is used, so this bounds their time.
MAX_PARTS = 512


def refuse(operation: str) -> NoReturn:
    raise TypeError(
        f"{operation} is not among the operations of a pointwise program: + - * /, whole powers, "
        "abs, conj, real and imag. What does not depend on the element can be an operand"
    )


def binary(operation: str) -> tuple[Callable[..., "Value"], Callable[..., "Value"]]:
    """The method, and the reflected one."""
    return lambda a, b: a.tracer.apply(operation, a, b), lambda a, b: a.tracer.apply(
        operation, b, a
    )


def unary(operation: str) -> Callable[..., "Value"]:
    return lambda a: a.tracer.apply(operation, a)


def lacking(operation: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: refuse(operation)


class Value:
    """What a traced function gets in the place of a number."""

    def __init__(self, tracer: "Tracer", expression: Expression, parts: int = 1) -> None:
        self.tracer, self.expression, self.parts = tracer, expression, parts

    __add__, __radd__ = binary("add")
    __sub__, __rsub__ = binary("subtract")
    __mul__, __rmul__ = binary("multiply")
    __truediv__, __rtruediv__ = binary("divide")
    __neg__, __abs__ = unary("negate"), unary("abs")
    conj = conjugate = unary("conjugate")
    real, imag = property(unary("real")), property(unary("imag"))

    def __pos__(self) -> "Value":
        return self

    def __pow__(self, exponent: Any) -> "Value":
        if not isinstance(exponent, numbers.Real) or not float(exponent).is_integer():
            refuse(f"** {exponent}" if isinstance(exponent, numbers.Number) else "** of a variable")
        n = int(float(exponent))
        if n <= 1:
            return self if n == 1 else 1 / self**-n if n else self.tracer.lift(1)
        half = self ** (n // 2)
        return half * half * self if n % 2 else half * half

    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = lacking("comparison")
    __hash__ = object.__hash__
    __bool__ = lacking("a condition")
    __floordiv__ = __rfloordiv__ = lacking("//")
    __mod__ = __rmod__ = lacking("%")
    __matmul__ = __rmatmul__ = lacking("@")
    __rpow__ = lacking("** of a variable")
    __getitem__ = lacking("indexing")
    __float__ = __complex__ = __int__ = lacking("conversion to a number, as by math or cmath,")
    __array__ = lacking("conversion to an array")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # libraries probe for their protocols
            raise AttributeError(name)
        refuse(f".{name}")

    def call(self, name: str, arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> "Value":
        """A function of NumPy's, CuPy's or PyTorch's."""
        if name not in FUNCTIONS:
            refuse(name)
        if keywords:
            refuse(f"{name} with {', '.join(keywords)}")
        first = self.tracer.lift(arguments[0])
        result: Value = FUNCTIONS[name](first, *arguments[1:])
        return result

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> "Value":
        return self.call(ufunc.__name__ + f".{method}" * (method != "__call__"), inputs, keywords)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> "Value":
        return self.call(function.__name__, args, kwargs)

    def __cupy_override_elementwise_kernel__(self, kernel: Any, *args: Any, **kwargs: Any) -> Any:
        return self.call(kernel.name.removeprefix("cupy_"), args, kwargs)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": Value.__add__,
    "subtract": Value.__sub__,
    "multiply": Value.__mul__,
    "divide": Value.__truediv__,
    "true_divide": Value.__truediv__,
    "power": Value.__pow__,
    "square": lambda a: a * a,
    "reciprocal": lambda a: 1 / a,
    "positive": Value.__pos__,
    "negative": Value.__neg__,
    "conjugate": Value.conj,
    "absolute": Value.__abs__,
    "fabs": Value.__abs__,
    "real": lambda a: a.real,
    "imag": lambda a: a.imag,
}


def is_number(value: Any) -> bool:
    return isinstance(value, numbers.Complex)


class Tracer:
    """Traces the programs of one plan, which share their operands and scalars.

    `values` has an array or a number for each name that the functions may have as a parameter.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.named: dict[str, Value] = {}
        self.operands: list[tuple[str | None, Array]] = []  # one that a function holds has no name
        self.scalars: list[tuple[str, complex]] = []  # a complex one takes two of the library's

    def add_operand(self, name: str | None, array: Array) -> Value:
        held = [i for i, each in enumerate(self.operands) if each[0] == name and each[1] is array]
        if not held:
            self.operands.append((name, array))
        return Value(self, operand(held[0] if held else len(self.operands) - 1))

    def add_scalar(self, name: str, number: complex) -> Value:
        first = sum(1 + isinstance(each, complex) for _, each in self.scalars)
        if isinstance(number, numbers.Real):
            self.scalars.append((name, float(number)))
            return Value(self, scalar(first))
        self.scalars.append((name, complex(number)))
        return Value(self, combine("complex", scalar(first), scalar(first + 1)))

    def lift(self, value: Any) -> Value:
        if isinstance(value, Value):
            if value.tracer is not self:
                raise TypeError("a program uses a value that was traced for another plan")
            return value
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if is_number(value):
            number = float(value) if isinstance(value, numbers.Real) else complex(value)
            return Value(self, constant(number))
        if not hasattr(value, "shape"):
            raise TypeError(f"a pointwise program works on numbers and arrays, not on {value!r}")
        return self.add_operand(None, value)

    def apply(self, operation: str, *arguments: Any) -> Value:
        values = [self.lift(each) for each in arguments]
        parts = 1 + sum(each.parts for each in values)
        if parts > MAX_PARTS:
            raise ValueError(f"a program may have at most {MAX_INSTRUCTIONS} instructions")
        return Value(self, combine(operation, *(each.expression for each in values)), parts)

    def lookup(self, name: str) -> Value:
        if name not in self.named:
            value = self.values[name]
            self.named[name] = (self.add_scalar if is_number(value) else self.add_operand)(
                name, value
            )
        return self.named[name]

    def trace(self, where: str, function: Callable[..., Any] | None) -> Expression:
        if function is None:
            return ELEMENT
        if not callable(function):
            raise TypeError(f"{where} must be a function of the element, not {function!r}")
        rest = []
        if inspect.isfunction(function) or inspect.ismethod(function) or hasattr(function, "func"):
            rest = list(inspect.signature(function).parameters.values())[1:]
        keywords = {}
        for parameter in rest:
            if parameter.name in self.values:
                keywords[parameter.name] = self.lookup(parameter.name)
            elif parameter.default is parameter.empty:
                raise TypeError(f"{where} takes {parameter.name!r}, but operands has no such name")
        return self.lift(function(Value(self, ELEMENT), **keywords)).expression
