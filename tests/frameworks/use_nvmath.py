"""nvmath-python's transforms with a prolog and an epilog, which Numba compiles, beside NumPy's."""

import cmath
from functools import cache, partial

import checks
import cupy as cp
import numpy as np
import nvmath
from checks import compare, noise, wide

# Numba asks for this name, which NumPy 2.5 has dropped.
np.__dict__.setdefault("row_stack", np.vstack)


def weigh(data, offset, weights, unused):
    return data[offset] * weights[offset]


def scale(data, offset, element, factors, unused):
    data[offset] = element * factors[0]


def weigh_slowly(data, offset, weights, unused):
    """The same, at such length that it stays a call."""
    return data[offset] * cmath.sinh(cmath.asinh(cmath.exp(cmath.log(weights[offset] + 0j))))


def scale_slowly(data, offset, element, factors, unused):
    data[offset] = element * cmath.sinh(cmath.asinh(cmath.exp(cmath.log(factors[0] + 0j))))


@cache
def compiled(compiler, function, dtype):
    return compiler(function, dtype, "float64")


def callbacks(function, dtype, shape, axes, prolog=weigh, epilog=scale):
    x, weights = noise(dtype, shape), 1 + noise("f8", shape, 1) ** 2
    if function == "irfft":
        x = np.fft.rfftn(x.real, axes=axes).astype(dtype)
        weights = np.full(x.shape, 0.5)
    reference = {"fft": np.fft.fftn, "rfft": np.fft.rfftn, "irfft": np.fft.irfftn}[function]
    norm = "forward" if function == "irfft" else "backward"
    wanted = 3 * reference(wide(x) * weights, axes=axes, norm=norm)
    result_type = np.dtype(x.real.dtype if function == "irfft" else np.result_type(dtype, "c8"))
    operands = cp.asarray(weights), cp.asarray([3.0])
    load = compiled(nvmath.fft.compile_prolog, prolog, x.dtype.name)
    store = compiled(nvmath.fft.compile_epilog, epilog, result_type.name)
    found = getattr(nvmath.fft, function)(
        cp.asarray(x),
        axes=axes,
        prolog={"ltoir": load, "data": operands[0].data.ptr},
        epilog={"ltoir": store, "data": operands[1].data.ptr},
    )
    compare(found.get(), wanted)


CASES = {
    "one pass": ("fft", "c8", (9, 1024), (1,)),
    "double": ("fft", "c16", (3000, 360), (1,)),
    "two passes": ("fft", "c8", (3, 1 << 18), (1,)),
    "prime": ("fft", "c16", (5, 127), (1,)),
    "2-D": ("fft", "c8", (2, 64, 96), (1, 2)),
    "real": ("rfft", "f4", (5, 1000), (1,)),
    "real inverse": ("irfft", "c16", (5, 512), (1,)),
    "rows of 1": ("fft", "c8", (2039, 1), (1,)),
    "columns of 1": ("fft", "c16", (1, 4637), (0,)),
    "3-D with an axis of 1": ("fft", "c16", (2053, 3, 1), (0, 1, 2)),
}
CALLED = ["one pass", "rows of 1", "columns of 1", "3-D with an axis of 1"]

checks.main(
    {
        **{f"callbacks, {name}": partial(callbacks, *case) for name, case in CASES.items()},
        **{
            f"long callbacks, {name}": partial(callbacks, *CASES[name], weigh_slowly, scale_slowly)
            for name in CALLED
        },
    }
)
