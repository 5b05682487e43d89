"""The little that we need from NumPy, CuPy and PyTorch, behind one interface.

Results and work areas come from the array's own library, so they follow its allocator's rules
for streams and for graph capture. Neither CuPy nor PyTorch is imported unless the caller has.
"""

import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from . import _native

Array = Any
CPU, FIRST_GPU = 1, 256  # as in wingbeat.h


class Host:
    """NumPy arrays, and whatever NumPy can make one of."""

    device = CPU
    empty: Any = np.empty
    run: Any = _native.run

    def type_named(self, name: str) -> Any:
        return np.dtype(name)

    def name_of(self, dtype: Any) -> str:
        return str(dtype.name)

    def copy(self, x: Array, dtype: Any) -> Array:
        """A packed, row-major copy."""
        return x.astype(dtype, order="C")

    def conjugate(self, x: Array) -> None:
        np.conjugate(x, x)

    def conjugated_copy(self, x: Array, dtype: Any) -> Array:
        return np.conjugate(x, dtype=dtype, order="C", casting="unsafe")

    def strides(self, x: Array) -> tuple[int, ...]:
        """In bytes."""
        return tuple(x.strides)

    def address(self, x: Array) -> int:
        return int(x.ctypes.data)


class Gpu(Host):
    """Arrays on one GPU, with work queued on the stream that their library is using."""

    def stream(self) -> int:
        raise NotImplementedError

    def copy(self, x: Array, dtype: Any) -> Array:
        result = self.empty(x.shape, dtype)
        result[...] = x
        return result

    def conjugate(self, x: Array) -> None:
        imaginary = x.imag
        imaginary *= -1

    def conjugated_copy(self, x: Array, dtype: Any) -> Array:
        result = self.copy(x, dtype)
        self.conjugate(result)
        return result

    def run(self, job: "_native.Job", *arrays: Array, scalars: Sequence[float] = ()) -> None:
        size = _native.work_size(job)
        work = self.empty(size, self.type_named("uint8")) if size else None
        addresses = map(self.address, arrays)
        _native.enqueue(job, self.stream(), self.address(work) if size else 0, *addresses, *scalars)


class CuPy(Gpu):
    def __init__(self, ordinal: int) -> None:
        self.cupy = sys.modules["cupy"]
        self.ordinal = ordinal
        self.device = FIRST_GPU + ordinal

    def empty(self, shape: Any, dtype: Any) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return self.cupy.empty(shape, dtype)

    def address(self, x: Array) -> int:
        return int(x.data.ptr)

    def stream(self) -> int:
        return int(self.cupy.cuda.get_current_stream(self.ordinal).ptr)


class Torch(Gpu):
    def __init__(self, ordinal: int) -> None:
        self.torch = sys.modules["torch"]
        self.place = self.torch.device("cuda", ordinal)
        self.device = FIRST_GPU + ordinal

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

    def stream(self) -> int:
        return int(self.torch.cuda.current_stream(self.place).cuda_stream)


HOST = Host()
_cupy_on = cache(CuPy)
_torch_on = cache(Torch)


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
                "wingbeat's functions record no gradients: detach the tensor, or use torch.fft "
                "under 'wingbeat run'"
            )
        x = x.detach().resolve_conj().resolve_neg()
        if x.is_cuda:
            return _torch_on(x.device.index), x
    x = np.asarray(x)
    return HOST, x if x.flags.aligned else x.copy()
