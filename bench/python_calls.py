"""Times whole Python calls of wingbeat beside scipy.fft, on one thread each, and prints TSV."""

import math
import statistics
import time
import timeit
from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np
import scipy.fft
import wingbeat

SHAPES: dict[str, list[tuple[int, ...]]] = {
    "line": [(n,) for n in (8, 64, 256, 1000, 1024, 4096, 10007, 44100, 65536, 2**20)],
    "batch": [(128, 8), (1000, 64), (300, 1000), (16, 16384)],  # along the last axis
    "grid": [(32, 32), (256, 256), (1080, 1920), (64, 64, 64)],
}
CALLS = [
    ("fft", "complex64", None),
    ("fft", "complex128", None),
    ("fft", "float64", None),
    ("ifft", "complex128", None),
    ("rfft", "float32", None),
    ("rfft", "float64", None),
    ("irfft", "complex128", None),
    ("hfft", "complex128", None),
    ("ihfft", "float64", None),
    ("dct", "float32", None),
    ("dct", "float64", None),
    ("idct", "float64", "ortho"),
    ("dst", "float64", None),
]
ROUNDS, TURN_SECONDS = 21, 0.003


def measure(name: str, dtype: str, norm: str | None, shape: tuple[int, ...]) -> list[float]:
    """The median CPU microseconds of a call in each library, over interleaved rounds."""
    stored = (*shape[:-1], shape[-1] // 2 + 1) if name.startswith(("irfft", "hfft")) else shape
    x = np.random.default_rng(0).standard_normal(stored).astype(dtype)
    calls = [partial(getattr(library, name), x, norm=norm) for library in (wingbeat, scipy.fft)]
    ours, theirs = (call() for call in calls)
    if np.linalg.norm(ours - theirs) > 20 * np.finfo(dtype).eps * np.linalg.norm(theirs):
        raise SystemExit(f"{name} of {shape} differs from SciPy's")
    timers = [timeit.Timer(call, timer=time.thread_time) for call in calls]
    repeats = math.ceil(TURN_SECONDS / timers[1].timeit(1))
    rounds = [[timer.timeit(repeats) for timer in timers] for _ in range(ROUNDS)]
    return [1e6 * statistics.median(times) / repeats for times in zip(*rounds, strict=True)]


def main() -> None:
    print("call\ttype\tnorm\tshape\twingbeat_us\tscipy_us\tspeedup")
    speedups: dict[str, list[float]] = defaultdict(list)
    for (family, dtype, norm), (form, shapes) in product(CALLS, SHAPES.items()):
        for shape in shapes:
            name = family + "n" * (form == "grid")
            ours, theirs = measure(name, dtype, norm, shape)
            size, speedup = "x".join(map(str, shape)), theirs / ours
            print(f"{name}\t{dtype}\t{norm}\t{size}\t{ours:.2f}\t{theirs:.2f}\t{speedup:.2f}")
            kind = "Fourier" if family.endswith("fft") else "cosine and sine"
            speedups[f"{kind}, {'short ' * (math.prod(shape) < 1024)}{form}"].append(speedup)
    for group, each in speedups.items():
        print(f"# {group}: mean {statistics.geometric_mean(each):.2f}, least {min(each):.2f}")


if __name__ == "__main__":
    main()
