#!/usr/bin/env python3
"""Times whole programs, from start to exit, on NVIDIA's cuFFT and under `wingbeat run`.

Each job prints a figure that both runs must agree on, and the seconds that its main loop took. The
first round fills the caches of files and compiled kernels, so quote the last.
"""

import argparse
import math
import subprocess
import sys
import time
from pathlib import Path

JOBS = ["torch_operator", "cupy_condensate"]


def run(prefix: list[str], job: str) -> tuple[float, float, float]:
    """Returns the job's figure, the seconds of its loop, and the seconds in all."""
    command = [*prefix, sys.executable, str(Path(__file__).with_name(f"{job}.py"))]
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=120).stdout
    figure, loop = map(float, output.split())
    return figure, loop, time.perf_counter() - start


def compare(wingbeat: list[str], job: str) -> bool:
    theirs, ours = run([], job), run(wingbeat, job)
    agree = math.isclose(theirs[0], ours[0], rel_tol=1e-2)
    print(
        f"{job}: cuFFT {theirs[2]:.2f} s (loop {theirs[1]:.2f}), Wingbeat {ours[2]:.2f} s "
        f"(loop {ours[1]:.2f}); results {theirs[0]:.6g} and {ours[0]:.6g}"
        f"{'' if agree else ' DISAGREE'}",
        flush=True,
    )
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    failures = 0
    for job in JOBS:
        try:
            for _ in range(options.rounds):
                failures += not compare([str(options.build / "bin/wingbeat"), "run"], job)
        except subprocess.SubprocessError as error:
            print(f"{job}: {error}")
            failures += 1
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
