"""Times whole Python calls of wingbeat beside NumPy and SciPy, on one thread each, and prints TSV.

    python_calls.py [calls|changing|fused]

`calls` repeats one call. `changing` gives each call another shape, and starts with no plans. Only
in its first turn has the planner not weighed those lengths before.
`fused` does whole jobs in one plan or two, beside the same steps done apart.
"""

import math
import statistics
import sys
import time
import timeit
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal
import wingbeat
import wingbeat.numpy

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

Call = Callable[[], Any]
Pair = tuple[str, Call, Call]  # a name, our call and theirs


def noise(*shape: int, dtype: str = "float32") -> Any:
    parts = np.random.default_rng(0).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def race(name: str, calls: list[Call], rounds: int = ROUNDS) -> list[float]:
    """The median CPU microseconds of a call in each library, over interleaved rounds."""
    ours, theirs = (call() for call in calls)
    if np.linalg.norm(ours - theirs) > 20 * np.finfo(ours.dtype).eps * np.linalg.norm(theirs):
        raise SystemExit(f"{name} differs from SciPy's")
    timers = [timeit.Timer(call, timer=time.thread_time) for call in calls]
    repeats = math.ceil(TURN_SECONDS / timers[1].timeit(1))
    turns = [[timer.timeit(repeats) for timer in timers] for _ in range(rounds)]
    return [1e6 * statistics.median(times) / repeats for times in zip(*turns, strict=True)]


def measure(name: str, dtype: str, norm: str | None, shape: tuple[int, ...]) -> list[float]:
    stored = (*shape[:-1], shape[-1] // 2 + 1) if name.startswith(("irfft", "hfft")) else shape
    x = noise(*stored, dtype=dtype)
    calls = [partial(getattr(library, name), x, norm=norm) for library in (wingbeat, scipy.fft)]
    return race(f"{name} of {shape}", list(calls))


def repeated_calls() -> None:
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


def changing() -> Iterator[Pair]:
    line, rows = noise(200003, dtype="float64"), noise(300, 512, dtype="float64")
    bins = noise(256, dtype="complex128")
    fft, fftconvolve = scipy.fft, scipy.signal.fftconvolve
    loops: dict[str, tuple[range, Callable[[int], Any]]] = {
        "rfft(x[:m], n=512)": (range(200, 500), lambda m: fft.rfft(line[:m], n=512)),
        "fft(x[:m], n=200003)": (range(1000, 1008), lambda m: fft.fft(line[:m], n=200003)),
        "rfft(x[:8, :m], n=512)": (range(200, 500), lambda m: fft.rfft(rows[:8, :m], n=512)),
        "rfft(x[:m, :8])": (range(1, 300), lambda m: fft.rfft(rows[:m, :8])),
        "rfft(x[:m, :512])": (range(1, 300, 3), lambda m: fft.rfft(rows[:m])),
        "rfft(x[:64, :m], axis=0)": (range(1, 300), lambda m: fft.rfft(rows[:64, :m], axis=0)),
        "rfft(x[:8, :m], axis=0)": (range(1, 300), lambda m: fft.rfft(rows[:8, :m], axis=0)),
        "rfft(x[:m])": (range(200, 500), lambda m: fft.rfft(line[:m])),
        "rfft(x[:m]), m < 200": (range(10, 200), lambda m: fft.rfft(line[:m])),
        "rfft(x[:m]), m > 1000": (range(1000, 2000, 7), lambda m: fft.rfft(line[:m])),
        "irfft(z, m)": (range(200, 500), lambda m: fft.irfft(bins[: m // 2 + 1], m)),
        "rfft(x[:m, :8], axis=0)": (range(100, 300), lambda m: fft.rfft(rows[:m, :8], axis=0)),
        "fft2(x[:m, :m])": (range(8, 70), lambda m: fft.fft2(rows[:m, :m])),
        "fftconvolve(x[:m], h)": (range(900, 1100), lambda m: fftconvolve(line[:m], line[:99])),
    }

    def run(sizes: range, call: Callable[[int], Any], backend: Any) -> Any:
        wingbeat.clear_cache()
        with fft.set_backend(backend):
            for m in sizes:
                result = call(m)
        return result

    def of_first(function: Callable[[Any], Any], m: int) -> Any:
        return function(line[:m])

    for name, loop in loops.items():
        yield name, partial(run, *loop, wingbeat), partial(run, *loop, "scipy")
    for sizes in range(10, 200), range(200, 500):
        calls = [
            partial(run, sizes, partial(of_first, library.rfft), "scipy")
            for library in (wingbeat.numpy, np.fft)
        ]
        yield f"numpy rfft(x[:m]), m < {sizes.stop}", calls[0], calls[1]
    sizes, theirs = loops["fftconvolve(x[:m], h)"]
    ours = partial(run, sizes, lambda m: wingbeat.convolve(line[:m], line[:99]), "scipy")
    yield "convolve(x[:m], h)", ours, partial(run, sizes, theirs, "scipy")


def fused() -> Iterator[Pair]:
    fft, plan = scipy.fft, wingbeat.Plan
    n = 8192
    u, k = noise(8, 64, n), fft.rfft(noise(64, n), 2 * n)
    convolve = plan("rfftfilter", u, s=2 * n, axes=-1, turn=lambda z: z * k, output_count=n)
    yield (
        "long convolution",
        lambda: convolve(u),
        lambda: fft.irfft(fft.rfft(u, 2 * n) * k)[..., :n],
    )

    v, mix, modes = noise(8, 32, 128, 128), noise(32, 32, 24, 12, dtype="complex64"), np.r_[-12:12]
    down = plan("rfftn", v, axes=(2, 3), output_first=(-12, 0), output_count=(24, 12))
    mixed = partial(np.einsum, "ioxy,bixy->boxy", mix, optimize=True)
    up = plan("irfftn", mixed(down(v)), s=(128, 128), axes=(2, 3), input_first=(-12, 0))

    def operator() -> Any:
        whole = np.zeros((8, 32, 128, 65), "complex64")
        whole[:, :, modes, :12] = mixed(fft.rfft2(v)[:, :, modes, :12])
        return fft.irfft2(whole)

    yield "neural operator", lambda: up(mixed(down(v))), operator

    clips, window = noise(16, 160000), np.hanning(1024).astype("float32")

    def power() -> Any:
        padded = np.pad(clips, ((0, 0), (512, 512)), "reflect")
        frames = np.lib.stride_tricks.sliding_window_view(padded, 1024, 1)[:, ::256]
        return (abs(fft.rfft(frames * window)) ** 2).swapaxes(1, 2)

    options: dict[str, Any] = {"window": window, "pad_mode": "reflect"}
    yield "power spectrogram", lambda: wingbeat.spectrogram(clips, 1024, **options), power

    image, coils = noise(4, 1, 320, 320, dtype="complex64"), noise(8, 320, 320, dtype="complex64")
    mask, grid = (noise(320) > 0).astype("float32"), (2, 3)
    options = {"load": lambda x: x * coils, "store": lambda y: y * mask, "center": True}
    encode = plan("fftn", image, axes=grid, **options)
    yield (
        "coils, centred, masked",
        lambda: encode(image),
        lambda: fft.fftshift(fft.fft2(fft.ifftshift(image * coils, grid)), grid) * mask,
    )

    wave, h = noise(8, 512, 512, dtype="complex64"), noise(512, 512, dtype="complex64")
    yield (
        "2-D filter",
        lambda: wingbeat.fftfilter(wave, h, axes=(1, 2)),
        lambda: fft.ifft2(fft.fft2(wave) * h),
    )

    rho, green = noise(128, 128, 128, dtype="float64"), noise(128, 128, 65, dtype="float64")
    yield (
        "Poisson",
        lambda: wingbeat.rfftfilter(rho, green),
        lambda: fft.irfftn(fft.rfftn(rho) * green),
    )

    patches, probe = noise(200, 128, 128, dtype="complex64"), noise(128, 128, dtype="complex64")
    options = {"load": lambda x: x * probe, "store": lambda y: abs(y) ** 2}
    diffract = plan("fftn", patches, axes=(1, 2), **options)
    yield "diffraction", lambda: diffract(patches), lambda: abs(fft.fft2(patches * probe)) ** 2

    tokens, learned, middle = noise(16, 56, 56, 64), noise(56, 29, 64, dtype="complex64"), (1, 2)
    yield (
        "channels-last filter",
        lambda: wingbeat.rfftfilter(tokens, learned, axes=middle),
        lambda: fft.irfft2(fft.rfft2(tokens, axes=middle) * learned, axes=middle),
    )


def main() -> None:
    part = sys.argv[1] if len(sys.argv) > 1 else "calls"
    if part == "calls":
        return repeated_calls()
    if part not in ("changing", "fused"):
        raise SystemExit(__doc__)
    print("job\twingbeat_us\tscipy_us\tspeedup\tin_first_turn")
    for name, *calls in changing() if part == "changing" else fused():
        first = [timeit.timeit(call, timer=time.thread_time, number=1) for call in calls]
        ours, theirs = race(name, calls, rounds=9 if part == "changing" else 5)
        print(f"{name}\t{ours:.0f}\t{theirs:.0f}\t{theirs / ours:.2f}\t{first[1] / first[0]:.2f}")


if __name__ == "__main__":
    main()
