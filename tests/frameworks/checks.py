"""What the programs share: the cases, and a loop in which no failure stops the next check.

The programs know nothing of Wingbeat, and pass on NVIDIA's library too. `PROGRAM.py I N` runs every
Nth check from the Ith on.
"""

import sys
import traceback
from functools import partial

import numpy as np

TOLERANCE = {2: 5e-3, 4: 3e-6, 8: 1e-14}  # by the bytes of one real number


def whole(x):
    return x


# The name of a function of numpy.fft, the input's type and shape, a view of it, and (n or s, axes).
CASES = {
    "1-D": ("fft", "c8", (33, 1024), whole, ()),
    "1-D inverse, double": ("ifft", "c16", (5, 360), whole, ()),
    "1-D prime": ("fft", "c8", (7, 1009), whole, ()),
    "1-D long": ("fft", "c8", (3, 1 << 18), whole, ()),
    "1-D long prime, double": ("ifft", "c16", (65537,), whole, ()),
    "1-D of real data": ("fft", "f4", (6, 100), whole, ()),
    "1-D real": ("rfft", "f4", (9, 4000), whole, ()),
    "1-D real, odd, double": ("rfft", "f8", (9, 375), whole, ()),
    "1-D real inverse": ("irfft", "c8", (4, 513), whole, ()),
    "1-D real inverse, odd": ("irfft", "c16", (4, 50), whole, (99,)),
    "1-D padded": ("rfft", "f4", (4, 300), whole, (512,)),
    "leading axis": ("fft", "c8", (96, 50), whole, (None, 0)),
    "middle axis, real": ("rfft", "f4", (5, 64, 7), whole, (None, 1)),
    "2-D": ("fft2", "c8", (3, 256, 256), whole, ()),
    "2-D real": ("rfft2", "f4", (2, 270, 480), whole, ()),
    "2-D real inverse": ("irfft2", "c8", (2, 48, 33), whole, ()),
    "2-D with an axis of 1": ("fft2", "c8", (4, 1, 64), whole, ()),
    "3-D": ("ifftn", "c8", (32, 48, 64), whole, ()),
    "3-D real, double": ("rfftn", "f8", (20, 30, 50), whole, ()),
    "3-D real inverse": ("irfftn", "c8", (16, 24, 17), whole, ()),
    "outer axes of 4-D": ("fftn", "c8", (8, 12, 5, 3), whole, ((8, 12), (0, 1))),
    "sliced, every other": ("fft", "c8", (10, 256), lambda x: x[::2, ::2], ()),
    "sliced, real, odd offset": ("rfft", "f4", (6, 131), lambda x: x[:, 1:129], ()),
    "sliced 2-D": ("fft2", "c16", (3, 40, 50), lambda x: x[:, 2:34, 5:45], ()),
    "permuted": ("fft", "c8", (128, 20), lambda x: x.swapaxes(0, 1), ()),
    "permuted 2-D, real": ("rfft2", "f4", (30, 4, 36), lambda x: x.swapaxes(0, 1), ()),
    "permuted 3-D": ("fftn", "c8", (10, 12, 14), lambda x: x.swapaxes(0, 2), ()),
}


def noise(dtype, shape, seed=0):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def wide(x):
    return x.astype(np.result_type(x.dtype, np.float64))


def compare(found, wanted, real_bytes=None):
    assert found.shape == wanted.shape, f"shape {found.shape}, not {wanted.shape}"
    error = np.linalg.norm((found - wanted).ravel()) / np.linalg.norm(wanted.ravel())
    assert error < TOLERANCE[real_bytes or found.real.itemsize], f"error {error:.1e}"


def transform(fft, upload, download, case):
    function, dtype, shape, view, arguments = case
    for seed in range(2):  # the second time, the framework reuses its plan
        host = noise(dtype, shape, seed)
        device = upload(host)
        found = download(getattr(fft, function)(view(device), *arguments))
        compare(found, getattr(np.fft, function)(view(wide(host)), *arguments))
        assert np.array_equal(download(device), host), "the input changed"


def transforms(fft, upload, download):
    return {name: partial(transform, fft, upload, download, case) for name, case in CASES.items()}


def main(checks):
    first, step = map(int, sys.argv[1:3]) if len(sys.argv) > 2 else (0, 1)
    for name, check in list(checks.items())[first::step]:
        print(f"BEGIN {name}", flush=True)
        try:
            check()
            print("PASSED", flush=True)
        except Exception:
            print(traceback.format_exc(limit=-2), flush=True)
    with open("/proc/self/maps") as maps:
        print(
            "END",
            *{line.split(maxsplit=5)[5].strip() for line in maps if "libcufft" in line},
            sep="\t",
        )
