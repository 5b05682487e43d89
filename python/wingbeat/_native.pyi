from typing import Any, NewType

Job = NewType("Job", object)
version: str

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
    may_destroy: bool,
    shape: list[int],
    input_count: list[int],
    strides: list[list[int]],
    batch_shape: list[int],
    batch_strides: list[list[int]],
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

# Each takes the input, the output, and any filter: as host arrays, or as addresses on a GPU.
def run(job: Job, /, *arrays: Any) -> None: ...
def enqueue(job: Job, stream: int, work: int, /, *addresses: int) -> None: ...
def mirror(spectrum: Any, transformed: int, halved: int, /) -> None: ...
def work_size(job: Job, /) -> int: ...
def describe(job: Job, /) -> str: ...
