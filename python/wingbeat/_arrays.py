"""The little that we need from NumPy, CuPy and PyTorch, behind one interface.

Results and work areas come from the array's own library, so they follow its allocator's rules
for streams and for graph capture. Neither CuPy nor PyTorch is imported unless the caller has.
"""

import importlib
import sys
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from . import _native

Array = Any
CPU, FIRST_HIP_GPU, FIRST_GPU = 1, 128, 256  # as in wingbeat.h


@lru_cache(maxsize=64)
def numpy_name(dtype: Any) -> str:
    return str(dtype.name)  # which NumPy takes microseconds to work out


class Host:
    """NumPy arrays, and whatever NumPy can make one of."""

    name, device = "numpy", CPU
    empty: Any = np.empty
    run: Any = _native.run

    def type_named(self, name: str) -> Any:
        return np.dtype(name)

    def name_of(self, dtype: Any) -> str:
        return numpy_name(dtype)

    def copy(self, x: Array, dtype: Any) -> Array:
        """A packed, row-major copy."""
        return x.astype(dtype, order="C")

    def strides(self, x: Array) -> tuple[int, ...]:
        """In bytes."""
        return tuple(x.strides)

    def address(self, x: Array) -> int:
        return int(x.ctypes.data)

    def may_overlap(self, a: Array, b: Array) -> bool:
        return np.may_share_memory(a, b)

    def is_writable(self, x: Array) -> bool:
        return bool(x.flags.writeable)

    def note_write(self, x: Array) -> None:
        """Tells the library that an array of the caller's has changed."""

    def upload(self, x: Array) -> Array:
        """A NumPy array as one of this library's."""
        return x


class Gpu(Host):
    """Arrays on one GPU, with work queued on the stream that their library is using."""

    def stream(self) -> int:
        raise NotImplementedError

    def copy(self, x: Array, dtype: Any) -> Array:
        result = self.empty(x.shape, dtype)
        result[...] = x
        return result

    def extent(self, x: Array) -> range:
        """The addresses from the lowest byte of `x` to its highest."""
        reaches = [(n - 1) * stride for n, stride in zip(x.shape, self.strides(x), strict=True)]
        low, high = sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0)
        return range(self.address(x) + low, self.address(x) + high + x.itemsize)

    def may_overlap(self, a: Array, b: Array) -> bool:
        first, second = self.extent(a), self.extent(b)
        return first.start < second.stop and second.start < first.stop

    def is_writable(self, x: Array) -> bool:
        return True

    def run(self, job: "_native.Job", *arrays: Array, scalars: Sequence[float] = ()) -> None:
        size = _native.work_size(job)
        work = self.empty(size, self.type_named("uint8")) if size else None
        addresses = map(self.address, arrays)
        _native.enqueue(job, self.stream(), self.address(work) if size else 0, *addresses, *scalars)


class CuPy(Gpu):
    name = "cupy"

    def __init__(self, ordinal: int) -> None:
        self.cupy = sys.modules["cupy"]
        self.ordinal = ordinal
        self.device = (FIRST_HIP_GPU if self.cupy.cuda.runtime.is_hip else FIRST_GPU) + ordinal

    def empty(self, shape: Any, dtype: Any) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return self.cupy.empty(shape, dtype)

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def upload(self, x: Array) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return self.cupy.asarray(x)

    def stream(self) -> int:
        return int(self.cupy.cuda.get_current_stream(self.ordinal).ptr)


def torch_gpu(ordinal: int) -> int:
    """The native device that PyTorch calls cuda:ordinal, as it does on ROCm too."""
    return (FIRST_HIP_GPU if sys.modules["torch"].version.hip else FIRST_GPU) + ordinal


class Torch(Gpu):
    name = "torch"

    def __init__(self, ordinal: int) -> None:
        self.torch = sys.modules["torch"]
        self.place = self.torch.device("cuda", ordinal)
        self.device = torch_gpu(ordinal)

    def empty(self, shape: Any, dtype: Any) -> Array:
        return self.torch.empty(shape, dtype=dtype, device=self.place)

    def type_named(self, name: str) -> Any:
        return getattr(self.torch, name)

    def name_of(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def strides(self, x: Array) -> tuple[int, ...]:
        size = x.element_size()
        return tuple([size * stride for stride in x.stride()])

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def note_write(self, x: Array) -> None:
        if not x.is_inference():  # so that autograd refuses to use what it saved of x
            self.torch.autograd.graph.increment_version(x)

    def upload(self, x: Array) -> Array:
        return self.torch.tensor(x, device=self.place)

    def stream(self) -> int:
        return int(self.torch.cuda.current_stream(self.place).cuda_stream)


HOST = Host()
_cupy_on = cache(CuPy)
_torch_on = cache(Torch)


def library_named(name: str, device: int) -> Host:
    """The inverse of reading `name` and `device` from one."""
    if name == Host.name:
        return HOST
    make = {CuPy.name: _cupy_on, Torch.name: _torch_on}[name]
    importlib.import_module(name)
    return make(device - (FIRST_GPU if device >= FIRST_GPU else FIRST_HIP_GPU))


def has_gradient(tensor: Array) -> bool:
    torch = sys.modules["torch"]
    backward = tensor.requires_grad and torch.is_grad_enabled()
    return bool(backward or torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None)


def is_plain_gpu_array(x: Any) -> bool:
    """Whether `x` is on a GPU, and holds nothing but its values."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    if torch and type(x) is torch.Tensor:
        return bool(x.is_cuda) and not has_gradient(x)
    return cupy is not None and type(x) is cupy.ndarray


def adopt(x: Array) -> tuple[Host, Array]:
    """The library that `x` belongs to, and `x` as an array whose memory holds its values."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    if cupy and isinstance(x, cupy.ndarray):
        return _cupy_on(x.device.id), x
    if torch and isinstance(x, torch.Tensor):
        if has_gradient(x):
            raise ValueError(
                "wingbeat's functions record no gradients: detach the tensor, or use those of "
                "wingbeat.torch"
            )
        x = x.detach().resolve_conj().resolve_neg()
        if x.is_cuda:
            return _torch_on(x.device.index), x
    x = np.asarray(x)
    return HOST, x if x.flags.aligned else x.copy()


def adopt_all(*given: Array) -> tuple[Host, tuple[Array, ...]]:
    libraries, adopted = zip(*map(adopt, given), strict=True)
    if any(each is not libraries[0] for each in libraries):
        raise ValueError("the arrays of one call must belong to the same device and library")
    return libraries[0], adopted
