"""The one operator behind all that Wingbeat does in PyTorch.

It takes tensors and a task. The task travels as text, so that PyTorch can cache compiled graphs on
disk, for one version of ours. Only sizes that are symbolic travel beside it.

`wingbeat::apply` has the rules of differentiation. `wingbeat::run` has none, and is what remains in
a graph that has been traced.
"""

import ctypes
import json
import math
import mmap
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache, wraps
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd.forward_ad import _set_fwd_grad_enabled

from .. import _native
from .._arrays import CPU, Host, torch_gpu
from .._cache import CACHE
from .._graph import Axis, Frames, Graph
from .._layout import Layout
from .._program import Expression

T = TypeVar("T")
Size = Any  # an int or a torch.SymInt
Sizes = tuple[Size, ...]


class Like(NamedTuple):
    """What is known of a tensor whose values are not kept."""

    shape: Sizes
    strides: Sizes
    dtype: torch.dtype


def like(x: Tensor) -> Like:
    return Like(tuple(x.shape), x.stride(), x.dtype)


def hint(size: Size) -> Any:
    """The present value of a size, for choices that are right whichever way they go."""
    return size.node.hint or 0 if isinstance(size, torch.SymInt) else size


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Keeps recent results, unless a size is symbolic: those cannot be hashed."""
    cached = lru_cache(maxsize=1024)(function)

    @wraps(function)
    def call(*arguments: Any) -> T:
        try:
            return cached(*arguments)
        except TypeError:
            return function(*arguments)

    return call


def is_tracing() -> bool:
    return torch._guards.TracingContext.try_get() is not None


def dense(shape: Sequence[Size], order: Sequence[Size] | None = None) -> Sizes:
    """Strides without gaps, ranked as `order` is, or else row-major. A stride of 0 ranks first."""
    ranks = [hint(stride) or float("inf") for stride in order or [0] * len(shape)]
    strides, stride = [1] * len(shape), 1
    for dim in sorted(reversed(range(len(shape))), key=ranks.__getitem__):
        strides[dim], stride = stride, stride * shape[dim]
    return tuple(strides)


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


class Tensors(Host):
    def __init__(self, ordinal: int) -> None:
        self.device = CPU if ordinal < 0 else torch_gpu(ordinal)

    def type_named(self, name: str) -> Any:
        return getattr(torch, name)

    def name_of(self, dtype: Any) -> str:
        return name_of(dtype)


class Launch(NamedTuple):
    job: "_native.Job | None"  # None if the result is empty
    reads: list[int]  # the tensors that the job takes: its input, and then those after its output
    nbytes: int
    zeros: tuple[tuple[slice, ...], ...] = ()  # parts of the result that the job does not write


RECORDS: dict[str, Any] = {each.__name__: each for each in (Axis, Frames, Graph, Expression)}


@dataclass(frozen=True)
class Task:
    """Something that the library computes from tensors, with its rules of differentiation."""

    def __init_subclass__(cls) -> None:
        RECORDS[cls.__name__] = cls

    def result(self, *shapes: Sizes, dtype: torch.dtype) -> Like:
        """`dtype` is that of the first tensor."""
        raise NotImplementedError

    def plan(self, arrays: Host, layouts: list[Layout], threads: int, result: Like) -> Launch:
        raise NotImplementedError

    def batched(self, size: Size, tensors: list[Tensor]) -> Tensor:
        """Runs on tensors that have a new first axis, of that size or of 1."""
        raise NotImplementedError

    def keeps(self, needs: Sequence[bool]) -> list[bool]:
        """Which tensors are read to make the gradients that are needed."""
        raise NotImplementedError

    def gradients(
        self, kept: Sequence[Any], likes: Sequence[Like], needs: Sequence[bool], g: Tensor
    ) -> list[Tensor | None]:
        raise NotImplementedError

    def tangent(self, tensors: Sequence[Tensor], tangents: Sequence[Tensor | None]) -> Tensor:
        raise NotImplementedError


@remembered
def write(task: Task) -> tuple[str, list[Size]]:
    sizes: list[Size] = []

    def plain(part: Any) -> Any:
        if isinstance(part, torch.SymInt):
            sizes.append(part)
            return {"size": len(sizes) - 1}
        if isinstance(part, Task | Expression):
            return {type(part).__name__: [plain(getattr(part, f.name)) for f in fields(part)]}
        if not isinstance(part, tuple):
            return part
        items = [plain(each) for each in part]
        return {type(part).__name__: items} if hasattr(part, "_fields") else items

    return json.dumps([_native.version, plain(task)], separators=(",", ":")), sizes


@remembered
def read(text: str, sizes: Sizes) -> Task:
    def record(entry: dict[str, Any]) -> Any:
        ((name, items),) = entry.items()
        if name == "size":
            return sizes[items]
        return RECORDS[name](*(tuple(each) if isinstance(each, list) else each for each in items))

    task: Task = json.loads(text, object_hook=record)[1]
    return task


def apply(task: Task, *tensors: Tensor) -> Tensor:
    return APPLY(list(tensors), *write(task))


# ---- Running -------------------------------------------------------------------------------------


HUGE_PAGE = 2 << 20
C_LIBRARY: Any = ctypes.CDLL(None) if sys.platform == "linux" else None


def ask_for_huge_pages(x: Tensor) -> None:
    """As NumPy does. Faults on fresh small pages take longer than the transform that fills them."""
    start = x.data_ptr() + -x.data_ptr() % mmap.PAGESIZE
    length = x.data_ptr() + x.untyped_storage().nbytes() - start
    C_LIBRARY.madvise(ctypes.c_void_p(start), ctypes.c_size_t(length), mmap.MADV_HUGEPAGE)


class Prepared:
    def __init__(self, text: str, threads: int, sizes: Sizes, *tensors: tuple[Any, ...]) -> None:
        shapes, strides, dtypes, ordinals = zip(*tensors, strict=True)
        if len(set(ordinals)) > 1:
            raise RuntimeError("wingbeat expected all tensors to be on the same device")
        task, self.ordinal = read(text, sizes), ordinals[0]
        self.device = torch.device("cpu" if self.ordinal < 0 else f"cuda:{self.ordinal}")
        self.result = task.result(*shapes, dtype=dtypes[0])
        layouts = [
            Layout(tuple(shape), tuple(s * dtype.itemsize for s in steps), dtype)
            for shape, steps, dtype in zip(shapes, strides, dtypes, strict=True)
        ]
        self.launch = task.plan(Tensors(self.ordinal), layouts, threads, self.result)
        job, self.nbytes = self.launch.job, self.launch.nbytes
        self.work = _native.work_size(job) if job and self.ordinal >= 0 else 0
        nbytes = math.prod(self.result.shape) * self.result.dtype.itemsize
        self.is_huge = self.ordinal < 0 and nbytes >= 2 * HUGE_PAGE and bool(C_LIBRARY)


captured: set[Prepared] = set()  # a CUDA graph uses a plan's kernels and tables for good


def run(tensors: list[Tensor], text: str, sizes: list[int]) -> Tensor:
    threads = 1 if tensors[0].is_cuda else torch.get_num_threads()
    layouts = [(x.shape, x.stride(), x.dtype, x.get_device()) for x in tensors]
    key: tuple[Any, ...] = text, threads, tuple(sizes), *layouts
    prepared = CACHE.find(key) or CACHE.keep(key, Prepared(*key))
    (shape, strides, dtype), (job, reads, _, zeros) = prepared.result, prepared.launch
    out = torch.empty_strided(shape, strides, dtype=dtype, device=prepared.device)
    if job is None:
        return out
    stream = work = 0
    if prepared.is_huge:
        ask_for_huge_pages(out)
    elif prepared.ordinal >= 0:
        stream = torch._C._cuda_getCurrentRawStream(prepared.ordinal)
        if stream and torch._C._cuda_isCurrentStreamCapturing():
            captured.add(prepared)
        if prepared.work:
            area = torch.empty(prepared.work, dtype=torch.uint8, device=prepared.device)
            work = area.data_ptr()
    x, *operands = [tensors[i].data_ptr() for i in reads]
    _native.enqueue(job, stream, work, x, out.data_ptr(), *operands)
    for part in zeros:
        out[part] = 0
    return out


def run_fake(tensors: list[Tensor], text: str, sizes: list[Size]) -> Tensor:
    result = read(text, tuple(sizes)).result(*(x.shape for x in tensors), dtype=tensors[0].dtype)
    return tensors[0].new_empty_strided(result.shape, result.strides, dtype=result.dtype)


# ---- Transformations -----------------------------------------------------------------------------


class Wingbeat(torch.autograd.function._SingleLevelFunction):  # type: ignore[misc]
    """Acts as the autograd kernel of a built-in operator does, on one level of torch.func.

    torch.library.register_autograd offers neither forward mode nor torch.func.grad.
    """

    @staticmethod
    def forward(ctx: Any, text: str, sizes: list[Size], *tensors: Tensor) -> Tensor:
        ctx.task, ctx.likes = read(text, tuple(sizes)), [like(x) for x in tensors]
        keeps = ctx.task.keeps(ctx.needs_input_grad[2:])
        ctx.save_for_backward(*(x if k else None for x, k in zip(tensors, keeps, strict=True)))
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)
        if not torch._C._are_functorch_transforms_active():
            return RUN(list(tensors), text, sizes)
        with (
            torch.enable_grad(),
            _set_fwd_grad_enabled(True),
            torch._C._AutoDispatchBelowAutograd(),
        ):
            return APPLY(list(tensors), text, sizes)

    @staticmethod
    def backward(ctx: Any, g: Tensor | None) -> tuple[Tensor | None, ...]:
        needs = ctx.needs_input_grad[2:]
        if g is None:
            return (None,) * (2 + len(needs))
        return None, None, *ctx.task.gradients(ctx.saved_tensors, ctx.likes, needs, g)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> Tensor:
        return ctx.task.tangent(ctx.saved_tensors, tangents[2:])


def differentiate(tensors: list[Tensor], text: str, sizes: list[Size]) -> Tensor:
    recording = torch.is_grad_enabled() and any(x.requires_grad for x in tensors)
    transformed = torch._C._are_functorch_transforms_active()
    if not (recording or transformed or torch.autograd.forward_ad._current_level >= 0):
        return RUN(tensors, text, sizes)
    with enable_single_level_autograd_function():
        return Wingbeat.apply(text, sizes, *tensors)


def vectorize(
    info: Any, dims: tuple[Any, ...], tensors: list[Tensor], text: str, sizes: list[Size]
) -> tuple[Tensor, int]:
    moved = [
        x[None] if d is None else x.movedim(d, 0) for x, d in zip(tensors, dims[0], strict=True)
    ]
    aligned = [x[(slice(None),) + (None,) * (moved[0].ndim - x.ndim)] for x in moved]
    return read(text, tuple(sizes)).batched(info.batch_size, aligned), 0


LIBRARY = torch.library.Library("wingbeat", "DEF")
for _name in ("apply", "run"):
    LIBRARY.define(
        f"{_name}(Tensor[] tensors, str task, SymInt[] sizes) -> Tensor",
        tags=(torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout),
    )
    LIBRARY.impl(_name, run, "CPU")
    LIBRARY.impl(_name, run, "CUDA")
    torch.library.register_fake(f"wingbeat::{_name}", run_fake, lib=LIBRARY)
LIBRARY.impl("run", torch.library.fallthrough_kernel, "Autograd")
LIBRARY.impl("apply", differentiate, "Autograd")
torch.library.register_vmap("wingbeat::apply", vectorize, lib=LIBRARY)
APPLY, RUN = torch.ops.wingbeat.apply.default, torch.ops.wingbeat.run.default
