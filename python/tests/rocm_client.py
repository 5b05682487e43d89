"""Transforms arrays that look like those of CuPy and PyTorch for ROCm, on the HIP stand-in.

Each has only what Wingbeat uses of it, named as in those libraries' sources.
"""

import contextlib
import ctypes
import sys
from types import SimpleNamespace as Space

import numpy as np

hip = ctypes.CDLL("libamdhip64.so.6")
ORDINAL, DEFAULT_KIND = 1, 4
stream = ctypes.c_void_p()
assert hip.hipSetDevice(ORDINAL) == 0
assert hip.hipStreamCreateWithFlags(ctypes.byref(stream), 1) == 0


class Array:
    def __init__(self, shape, dtype, device=None):
        self.host = np.empty(shape, dtype)
        self.shape, self.dtype, self.ndim = self.host.shape, self.host.dtype, self.host.ndim
        self.strides, self.size = self.host.strides, self.host.size
        self.pointer = ctypes.c_void_p()
        assert hip.hipMalloc(ctypes.byref(self.pointer), ctypes.c_size_t(self.host.nbytes)) == 0
        self.data = Space(ptr=self.pointer.value)
        self.device = Space(id=ORDINAL, index=ORDINAL)

    def move(self, to, source):
        size = ctypes.c_size_t(self.host.nbytes)
        assert hip.hipMemcpyAsync(to, source, size, DEFAULT_KIND, stream) == 0

    def put(self, values):
        self.move(self.pointer, ctypes.c_void_p(values.ctypes.data))

    def get(self):
        self.move(ctypes.c_void_p(self.host.ctypes.data), self.pointer)
        assert hip.hipStreamSynchronize(stream) == 0
        return self.host


class Tensor(Array):
    is_cuda, requires_grad = True, False

    def detach(self):
        return self

    resolve_conj = resolve_neg = detach

    def data_ptr(self):
        return self.pointer.value

    def element_size(self):
        return self.dtype.itemsize

    def stride(self):
        return [stride // self.dtype.itemsize for stride in self.strides]


LIBRARIES = {
    "cupy": Space(
        ndarray=Array,
        empty=Array,
        cuda=Space(
            runtime=Space(is_hip=True),
            Device=lambda ordinal: contextlib.nullcontext(),
            get_current_stream=lambda ordinal: Space(ptr=stream.value),
        ),
    ),
    "torch": Space(
        Tensor=Tensor,
        empty=Tensor,
        version=Space(hip="7.1.25424"),
        device=lambda kind, ordinal: Space(index=ordinal),
        cuda=Space(current_stream=lambda device: Space(cuda_stream=stream.value)),
        autograd=Space(forward_ad=Space(unpack_dual=lambda tensor: Space(tangent=None))),
        **{name: np.dtype(name) for name in ("uint8", "float32", "complex64")},
    ),
}


def main():
    import wingbeat

    values = np.random.default_rng(1).standard_normal((3, 24), np.float32)
    for name, library in LIBRARIES.items():
        sys.modules[name] = library
        x = library.empty(values.shape, values.dtype)
        x.put(values)
        result = wingbeat.rfft(x)
        assert type(result) is type(x)
        np.testing.assert_allclose(result.get(), np.fft.rfft(values), atol=1e-5)
        assert hip.hipGetLastError() == 0
        del sys.modules[name]


if __name__ == "__main__":
    main()
