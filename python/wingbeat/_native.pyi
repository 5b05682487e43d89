from typing import Any, NewType

Job = NewType("Job", object)
version: str
piece_radix: int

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
# Given several jobs, run takes the first axis of the input and the output in pieces: job i is for
# piece_radix ** i items. Given a list of a job and a width, it takes each item along the first axis
# in packed strips of that many columns, which are what the job is for.
def run(job: Job | tuple[Job, ...] | list[Job | int], /, *arrays: Any) -> None: ...
def enqueue(job: Job, stream: int, work: int, /, *addresses: float) -> None: ...
def keep_work(limit: int, /) -> None: ...  # frees the spare work area, and bounds the next
def mirror(spectrum: Any, transformed: int, halved: int, /) -> None: ...
def work_size(job: Job, /) -> int: ...
def describe(job: Job, /) -> str: ...
def log(entry: str, /) -> None: ...
