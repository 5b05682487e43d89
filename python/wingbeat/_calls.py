"""From a call of a function to a plan that has been kept.

On the CPU, many programs never use one shape twice. So what is worked out here depends on no length
or stride, and the extension does the rest. Any other call gets a Transform for its layout.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from . import _arguments, _native
from ._arguments import MAX_RANK, Options
from ._arrays import HOST, Array, Host, adopt, adopt_all
from ._cache import CACHE
from ._graph import C2C, C2R, R2C, R2R, TYPES
from ._layout import Shape, is_distinct, layout_of
from ._placement import APART, IN_PLACE, deliver, place
from ._transform import ENDS, FAMILIES, PLAIN, Fusion, Transform, is_backward, is_weighted, r2r_kind

END_BITS = {"": 0, "first": 1, "last": 2, "both": 3}  # as in plain.c


class Form(NamedTuple):
    """A plain transform of NumPy arrays, but for its lengths. plain.c reads the fields in order."""

    kind: int
    r2r: int
    backward: bool
    half_powers: int
    threads: int
    double: bool
    is_complex: bool
    input_type: int  # a wingbeat_type, if the library is to convert the input as it reads
    input_ends: int
    output_ends: int
    dims: Shape
    result_type: Any
    empty: Any
    cast: Any  # the type that the input must first be given, or None


@lru_cache(maxsize=1024)
def form_of(
    family: str,
    ndim: int,
    dtype: Any,
    given_lengths: int | None,
    axes: Shape | None,
    norm: str | None,
    workers: int | None,
    type: int,
    orthogonalize: bool | None,
) -> Form | None:
    """None for no axes or too many, and for a mistake that a Transform words better."""
    kind, inverse = FAMILIES[family]
    s = None if given_lengths is None else (1,) * given_lengths
    if s is not None and axes is not None and len(s) != len(axes):
        return None
    dims = _arguments.lengths_and_axes((1,) * ndim, s, axes)[1]
    is_complex, double = _arguments.number_type(HOST.name_of(dtype))
    if not 1 <= len(dims) <= MAX_RANK or (is_complex and kind == R2C):
        return None
    r2r = r2r_kind(family, type) if kind == R2R else 0
    ends = ENDS[r2r] if is_weighted(r2r, norm, orthogonalize) else ("", "")
    name = "float16" if dtype == "e" and not ends[0] else _arguments.type_name(is_complex, double)
    converts = name != _arguments.type_name(is_complex or kind == C2R, double)
    return Form(
        kind,
        int(r2r),
        is_backward(family),
        _arguments.half_powers(norm, inverse),
        _arguments.threads(workers),
        double,
        is_complex,
        TYPES[name][0] if converts else 0,
        END_BITS[ends[0]],
        END_BITS[ends[1]],
        tuple(dims),
        np.dtype(_arguments.type_name(is_complex if kind == R2R else kind != C2R, double)),
        np.empty,
        None if dtype == name else np.dtype(name),
    )


def can_overwrite(family: str, arrays: Host, x: Array) -> bool:
    kind, name = FAMILIES[family][0], arrays.name_of(x.dtype)
    real = kind == R2R and name in ("float32", "float64")
    if not real and (kind not in (C2C, R2R) or name not in ("complex64", "complex128")):
        return False
    is_packed = arrays is HOST and x.flags.c_contiguous
    is_ours = x.dtype == arrays.type_named(name) and arrays.is_writable(x)
    return is_ours and (is_packed or is_distinct(arrays, x))


def crop(x: Array, dims: Shape, s: Shape) -> Array:
    """So that a short transform of a long recording does not convert all of it."""
    index = [slice(None)] * x.ndim
    for dim, n in zip(dims, s, strict=True):
        index[dim] = slice(n if n > 0 else None)
    return x[tuple(index)]


def unboxed(options: Options) -> Options:
    """SciPy takes a 0-d array for a number, but an array cannot be part of a key."""
    for i, each in enumerate(options):
        if isinstance(each, ndarray) and each.ndim == 0:
            options = (*options[:i], each.item(), *options[i + 1 :])
    return options


def transform(
    family: str, x: Array, options: Options, out: Array = None, overwrite: bool = False
) -> Array:
    # A short transform takes less time than a few Python calls, so the common ones are kept few.
    if x.__class__ is ndarray:
        arrays = HOST
    else:
        arrays, x = adopt(x)
    in_place = False
    if out is not None:
        placement = place(arrays, out, x)
        in_place = placement == IN_PLACE and can_overwrite(family, arrays, x)
        if placement != APART and not in_place:
            return deliver(transform(family, x, options), out)
    overwrite = out is None and bool(overwrite) and can_overwrite(family, arrays, x)
    if arrays is HOST:
        s, axes, norm, workers, type, orthogonalize = options
        count = None if s is None else len(s)
        try:
            form = form_of(family, x.ndim, x.dtype, count, axes, norm, workers, type, orthogonalize)
        except TypeError:
            if unboxed(options) is options:
                raise
            form = form_of(family, x.ndim, x.dtype, count, *unboxed(options)[1:])
        if form and (out is None or out.dtype == form.result_type):
            if form.cast is not None:
                x = x if s is None else crop(x, form.dims, s)
                x, overwrite = x.astype(form.cast, order="C"), out is None
            return _native.transform(form, x, s, out, overwrite)
    options = unboxed(options)
    if overwrite and keeps_shape(x, options):
        arrays.note_write(x)
        out, in_place = x, True
    given = None if out is None else layout_of(arrays, out)
    key = family, arrays, x.shape, arrays.strides(x), x.dtype, options, given, in_place
    found = CACHE.find(key) or CACHE.keep(
        key, Transform(family, arrays, [layout_of(arrays, x)], options, PLAIN, given, in_place)
    )
    return found.apply(x, out)


def keeps_shape(x: Array, options: Options) -> bool:
    lengths, dims = _arguments.lengths_and_axes(tuple(x.shape), *options[:2])
    return lengths == [x.shape[dim] for dim in dims]


def fused_transform(family: str, given: Sequence[Array], options: Options, fusion: Fusion) -> Array:
    """`given` are the input and the operands."""
    arrays, (x, *operands) = adopt_all(*given)
    layouts = tuple([layout_of(arrays, each) for each in (x, *operands)])
    options = unboxed(options)
    key = family, arrays, layouts, options, fusion
    found = CACHE.find(key) or CACHE.keep(key, Transform(family, arrays, layouts, options, fusion))
    return found.apply(x, None, operands)
