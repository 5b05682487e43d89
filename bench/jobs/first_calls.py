#!/usr/bin/env python3
"""Times two jobs that meet a new size at each call, on cuFFT and under `wingbeat run`.

Each run is a process with an empty cache of compiled kernels. Its clock starts once PyTorch is
imported, the context exists and PyTorch's own kernels are loaded, but before any transform.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CALLS = 30
TOLERANCE = 1e-4

# Takes a function that makes an array of noise, and draws one call.
Job = Callable[[Callable[..., Any], random.Random], Callable[[], list[Any]]]


def images(noise: Callable[..., Any], draw: random.Random) -> Callable[[], list[Any]]:
    import torch

    size = draw.randint(60, 250), draw.randint(60, 250)
    x = noise(1, 192, *size)

    def call() -> list[Any]:
        spectrum = torch.fft.rfft2(x)
        return [torch.view_as_real(spectrum), torch.fft.irfft2(spectrum, s=size)]

    return call


def clips(noise: Callable[..., Any], draw: random.Random) -> Callable[[], list[Any]]:
    from torchaudio.functional import fftconvolve

    clip, room = noise(1, draw.randint(16_000, 160_000)), noise(1, 8000)
    return lambda: [fftconvolve(clip, room)]


JOBS: dict[str, Job] = {"images": images, "clips": clips}


def work(job: Job, device: str) -> None:
    """Prints the seconds of each call, and for each result its norm and a random projection."""
    import torch

    def noise(*shape: int) -> Any:
        return torch.randn(shape, device=device)

    def wait() -> None:
        if device == "cuda":
            torch.cuda.synchronize()

    torch.manual_seed(0)
    draw = random.Random(0)
    z = torch.view_as_complex(noise(64, 64, 2))
    (z * z).T.contiguous().mul_(0.5)
    torch.nn.functional.pad(noise(1, 64), (0, 64)).mul_(0.5)
    seconds, figures = [], []
    for _ in range(CALLS):
        call = job(noise, draw)
        wait()
        start = time.perf_counter()
        results = call()
        wait()
        seconds.append(time.perf_counter() - start)
        figures += [(y.norm().item(), (y * noise(*y.shape)).sum().item()) for y in results]
    json.dump({"seconds": seconds, "figures": figures}, sys.stdout)


def run(prefix: list[str], job: str, device: str) -> Any:
    command = [*prefix, sys.executable, __file__, "--work", job, "--device", device]
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "CUDA_CACHE_PATH": cache}
        done = subprocess.run(
            command, env=environment, check=True, stdout=subprocess.PIPE, timeout=60
        )
    return json.loads(done.stdout)


def summary(seconds: list[float]) -> str:
    median = sorted(seconds)[len(seconds) // 2]
    return (
        f"{sum(seconds):.2f} s (median call {1e3 * median:.1f} ms, worst {1e3 * max(seconds):.0f})"
    )


def compare(wingbeat: list[str], job: str, device: str) -> bool:
    theirs, ours = run([], job, device), run(wingbeat, job, device)
    agree = all(
        math.dist(a, b) <= TOLERANCE * a[0]
        for a, b in zip(theirs["figures"], ours["figures"], strict=True)
    )
    print(
        f"{job}: cuFFT {summary(theirs['seconds'])}, Wingbeat {summary(ours['seconds'])}; "
        f"results {'agree' if agree else 'DISAGREE'}",
        flush=True,
    )
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--job", choices=JOBS, help="only this one")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--work", choices=JOBS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.work:
        work(JOBS[options.work], options.device)
        return 0
    failures = 0
    for job in [options.job] if options.job else JOBS:
        try:
            wingbeat = [str(options.build / "bin/wingbeat"), "run"]
            failures += not compare(wingbeat, job, options.device)
        except (OSError, subprocess.SubprocessError) as error:
            print(f"{job}: {error}")
            failures += 1
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
