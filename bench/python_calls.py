"""Times whole Python calls of wingbeat beside scipy.fft, on one thread each, and prints TSV."""

import math
import statistics
import time
import timeit
from functools import partial

import numpy as np
import scipy.fft
import wingbeat

LENGTHS = [(8,), (64,), (256,), (1000,), (1024,), (4096,), (10007,), (44100,), (65536,), (2**20,)]
GRIDS = [(32, 32), (256, 256), (1080, 1920), (64, 64, 64)]
CALLS = [
    ("fft", "complex64"),
    ("fft", "complex128"),
    ("fft", "float64"),
    ("ifft", "complex128"),
    ("rfft", "float32"),
    ("rfft", "float64"),
    ("irfft", "complex128"),
    ("hfft", "complex128"),
    ("ihfft", "float64"),
    ("dct", "float32"),
    ("dct", "float64"),
    ("dst", "float64"),
]
ROUNDS, TURN_SECONDS = 9, 0.003


def measure(name: str, dtype: str, shape: tuple[int, ...]) -> list[float]:
    """The median CPU microseconds of a call in each library, over interleaved rounds."""
    stored = (*shape[:-1], shape[-1] // 2 + 1) if name.startswith(("irfft", "hfft")) else shape
    x = np.random.default_rng(0).standard_normal(stored).astype(dtype)
    calls = [partial(getattr(library, name), x) for library in (wingbeat, scipy.fft)]
    ours, theirs = (call() for call in calls)
    if np.linalg.norm(ours - theirs) > 20 * np.finfo(dtype).eps * np.linalg.norm(theirs):
        raise SystemExit(f"{name} of {shape} differs from SciPy's")
    timers = [timeit.Timer(call, timer=time.thread_time) for call in calls]
    repeats = math.ceil(TURN_SECONDS / timers[1].timeit(1))
    rounds = [[timer.timeit(repeats) for timer in timers] for _ in range(ROUNDS)]
    return [1e6 * statistics.median(times) / repeats for times in zip(*rounds, strict=True)]


def main() -> None:
    print("call\ttype\tshape\twingbeat_us\tscipy_us\tspeedup")
    speedups: dict[bool, list[float]] = {False: [], True: []}
    for family, dtype in CALLS:
        for shape in LENGTHS + GRIDS:
            name = family + "n" * (len(shape) > 1)
            ours, theirs = measure(name, dtype, shape)
            speedups[math.prod(shape) >= 1024].append(theirs / ours)
            size = "x".join(map(str, shape))
            print(f"{name}\t{dtype}\t{size}\t{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.2f}")
    for large, each in speedups.items():
        mean, which = statistics.geometric_mean(each), "from" if large else "below"
        print(f"# {which} 1024 points: geometric mean {mean:.2f}, least {min(each):.2f}")


if __name__ == "__main__":
    main()
