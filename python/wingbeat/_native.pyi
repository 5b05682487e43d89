from collections.abc import Hashable
from typing import Any, NewType

Job = NewType("Job", object)
version: str

Pointwise = tuple[
    list[int],  # input_first
    list[int],  # output_first
    list[int],  # output_count
    list[int],  # empty, or the frames' edge, axis, batch_axis, length, start and hop
    int,  # input_type
    int,  # output_type
    list[list[int]],  # the load, turn and store programs: 3 numbers for each instruction
    list[tuple[int, list[int], list[int]]],  # each operand's type, strides and batch strides
    int,  # how many scalars each call gives
    list[float],  # the scalars that follow those
]

# Numbers are those of wingbeat.h. Strides count elements: the input's, then any filter's, then the
# output's.
def plan(
    kind: int,
    r2r: int,
    direction: int,
    scale: float,
    precision: int,
    device: int,
    threads: int,
    in_place: bool,
    shape: list[int],
    input_count: list[int],
    strides: list[list[int]],
    batch_shape: list[int],
    batch_strides: list[list[int]],
    pointwise: Pointwise,
    /,
) -> Job: ...
def convolution(
    mode: int,
    real: bool,
    precision: int,
    device: int,
    threads: int,
    shape: list[int],
    filter_shape: list[int],
    strides: list[list[int]],
    batch_shape: list[int],
    batch_strides: list[list[int]],
    /,
) -> Job: ...

# Each takes the input, the output, the operands or the filter, and then the scalars. The arrays are
# the host's for run, and addresses for enqueue. A job for the CPU brings its own work area.
def run(job: Job, /, *arrays: Any) -> None: ...
def enqueue(job: Job, stream: int, work: int, /, *addresses: float) -> None: ...
def mirror(spectrum: Any, transformed: int, halved: int, /) -> None: ...
def work_size(job: Job, /) -> int: ...
def describe(job: Job, /) -> str: ...
def log(entry: str, /) -> None: ...
def plans_made() -> int: ...

# `form` is a Form of _calls.py, made for x and s. `out` has the result's type, and is x or lies
# apart from it, with no two elements in one place. With `overwrite`, x serves as `out` if it can.
def transform(
    form: tuple[Any, ...], x: Any, s: tuple[int, ...] | None, out: Any, overwrite: bool, /
) -> Any: ...

# The cache. A new limit also frees the work area.
def find(key: Hashable, /) -> Any: ...
def keep(key: Hashable, value: object, nbytes: int, /) -> None: ...
def set_cache_limit(nbytes: int, /) -> None: ...
def clear_cache() -> None: ...
def cache_info() -> tuple[int, int, int]: ...
def plan_bytes(lengths: list[int], double: bool, kind: int = 5, r2r: int = 0, /) -> int: ...
