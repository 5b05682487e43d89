#!/usr/bin/env python3
"""Runs programs of PyTorch, CuPy, JAX and nvmath-python under `wingbeat run`. It needs a GPU.

A check counts only if its result is right and the log shows that Wingbeat's kernels made it, with
its callbacks inlined unless they are long, and with some interpreted if its sizes keep changing.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FRAMEWORKS = ["torch", "cupy", "jax", "nvmath"]
SHARES = 4  # processes for each framework: they plan in parallel, and a fault spoils only one
ENVIRONMENT = {
    "WINGBEAT_LOG": "trace",
    "WINGBEAT_KERNELS": "auto",
    "CUDA_CACHE_DISABLE": "1",  # kernels that the driver has on disk are never interpreted
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "OMP_NUM_THREADS": "1",
    "PYTHONFAULTHANDLER": "1",
}


def fault_of(name, section, earlier):
    """What is wrong with the output of one check, or None. Its kernels may be `earlier` ones."""
    refusal = re.search(r"^wingbeat: cufft.* = CUFFT_(?!SUCCESS).*", section, re.M)
    if refusal:
        return refusal[0]
    if not re.search("^PASSED$", section, re.M):
        return "did not pass"
    if not re.search(r"^wingbeat: cufft\w*Exec.* = CUFFT_SUCCESS$", section, re.M):
        return "right, but Wingbeat did not run it"
    if re.search(r"^wingbeat: plan \S+ on the CPU", section, re.M):
        return "right, but it ran on the CPU"
    if name.startswith("changing sizes") and "kernels interpreted" not in section:
        return "right, but nothing was interpreted"
    if name.endswith("in graphs") and "an interpreted plan is compiled" not in section:
        return "right, but no interpreted plan was captured"
    called = re.search(r"^wingbeat: callback .* not inlined.*", section, re.M)
    if name.startswith("callbacks") and called:
        return f"right, but {called[0]}"
    if name.startswith("callbacks") and " is inlined" not in earlier + section:
        return "right, but no callback was inlined"
    if name.startswith("long callbacks") and " not inlined" not in earlier + section:
        return "right, but no callback was called"
    return None


def excerpt(section):
    """The last planning call, and the last lines that are not routine."""
    lines = [line for line in section.splitlines() if line.strip()]
    planning = [line for line in lines if re.match(r"wingbeat: cufft\w*Plan", line)]
    unusual = [
        line for line in lines if not re.search(r"= (CUFFT_SUCCESS|WINGBEAT_OK)|plan_destroy", line)
    ]
    return "".join(f"\n    {line[:220]}" for line in planning[-1:] + unusual[-5:])


def run_share(options, framework, share):
    """Returns how many checks passed, and a description of each failure."""
    program = Path(__file__).with_name(f"use_{framework}.py")
    command = [
        "timeout",
        str(options.seconds),
        options.build / "bin/wingbeat",
        "run",
        sys.executable,
        "-B",
        program,
        str(share),
        str(SHARES),
    ]
    process = subprocess.run(
        command,
        env={**os.environ, **ENVIRONMENT},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if options.log:
        with options.log.open("a") as log:
            log.write(f"==== {framework} {share}\n{process.stdout}")
    passed, failures, earlier = 0, [], ""
    for section in re.split("^BEGIN ", process.stdout, flags=re.M)[1:]:
        name, _, output = section.partition("\n")
        fault = fault_of(name, output, earlier)
        earlier += output
        passed += fault is None
        if fault:
            failures.append(f"{name}: {fault[:220]}{excerpt(output)}")
    end = re.search("^END\t?(.*)", process.stdout, re.M)
    if process.returncode or not end:
        failures.append(f"exit status {process.returncode}{excerpt(process.stdout[-4000:])}")
    elif any(Path(path).parent.name != "wingbeat" for path in end[1].split("\t")):
        failures.append(f"another cuFFT was loaded: {end[1]}")
    return passed, failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", choices=FRAMEWORKS, action="append")
    parser.add_argument("--seconds", type=int, default=60, help="the limit for each process")
    parser.add_argument("--log", type=Path, help="a file to which all output is added")
    options = parser.parse_args()
    frameworks = options.only or [name for name in FRAMEWORKS if importlib.util.find_spec(name)]
    if not options.only and frameworks != FRAMEWORKS:
        print("not installed:", *(name for name in FRAMEWORKS if name not in frameworks))
    start, status = time.monotonic(), int(not frameworks)
    with ThreadPoolExecutor(len(FRAMEWORKS) * SHARES) as pool:
        runs = {
            framework: [pool.submit(run_share, options, framework, i) for i in range(SHARES)]
            for framework in frameworks
        }
        for framework, shares in runs.items():
            passed = sum(share.result()[0] for share in shares)
            failures = [failure for share in shares for failure in share.result()[1]]
            seconds = time.monotonic() - start
            print(f"{framework}: {passed} passed, {len(failures)} failed, {seconds:.0f} s")
            for i, failure in enumerate(failures):
                print("  FAIL", failure if i < 3 else failure.partition("\n")[0][:100], flush=True)
            status |= bool(failures)
    return status


if __name__ == "__main__":
    sys.exit(main())
