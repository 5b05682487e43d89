"""One process of the benchmark. It compiles its cases beside the others, and times them alone.

usage: measure.py LOCK OPTIONS CASE...    with OPTIONS as JSON; it prints a JSON line for each case
"""

import copy
import fcntl
import json
import os
import statistics
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

import expressions
import numpy as np
import torch
from expressions import LARGE, SMALL, R, Spec
from torch import Tensor

Step = Callable[[], list[Tensor]]
CLIPS: Spec = (64, 160000), R
CPU_SHRINK = 8


def model_of(case: str) -> tuple[Any, list[Spec]]:
    group, name = case.split("/")
    if name == "fno":
        from neuralop.models import FNO

        fno = FNO(n_modes=(32, 32), in_channels=3, out_channels=1, hidden_channels=64)
        return fno, [((16, 3, 128, 128), R)]
    if group == "public":
        import torchaudio

        if name == "spectrogram":
            return torchaudio.transforms.Spectrogram(n_fft=1024), [CLIPS]
        filters = 1 if name == "fftconvolve" else 64
        return torchaudio.functional.fftconvolve, [CLIPS, ((filters, 8000), R)]
    if name == "rfft":
        return lambda x: torch.fft.rfft(x), [((4, 256), R)]
    function = getattr(expressions, name)
    return function, (SMALL if group.startswith("small") else LARGE)[function]


def step_of(case: str, model: Any, inputs: list[Tensor], call: Any) -> Step:
    """One call, or one step of training. It gives the result and any gradients."""
    if case == "public/fno":
        parameters = list(model.parameters())
        optimizer = torch.optim.Adam(parameters, lr=0)  # so that every variant meets the same model

        def train() -> list[Tensor]:
            optimizer.zero_grad()
            y = call(*inputs)
            y.square().mean().backward()
            optimizer.step()
            return [y, *(each.grad for each in parameters)]

        return train
    if "train" not in case:
        return lambda: [call(*inputs)]
    leaves = [x.detach().requires_grad_(x.ndim > 1) for x in inputs]  # a window is not learned
    wanted = [x for x in leaves if x.requires_grad]
    with torch.no_grad():
        g = model(*inputs).clone()

    def differentiate() -> list[Tensor]:
        y = call(*leaves)
        return [y, *torch.autograd.grad(y, wanted, g)]

    return differentiate


def error_of(actual: list[Tensor], expected: list[Tensor]) -> float:
    pairs = zip(actual, expected, strict=True)
    errors = [
        (a.detach().cpu() - b.detach()).abs().max() / b.detach().abs().max() for a, b in pairs
    ]
    return float(torch.stack([each.double() for each in errors]).max())


class Case:
    def __init__(self, name: str, options: dict[str, Any]) -> None:
        self.name, self.options, self.device = name, options, options["device"]
        self.row: dict[str, Any] = {"case": name}
        torch.manual_seed(1)
        self.model, specs = model_of(name)
        self.inputs = [torch.randn(shape, dtype=dtype) for shape, dtype in specs]
        if "poisson" in name:
            self.inputs[1] = self.inputs[1].abs() + 1
        if self.device == "cpu" and not name.startswith("small"):
            batch = max(len(self.inputs[0]) // CPU_SHRINK, 1)
            for i in range(1 + name.endswith("each")):
                self.inputs[i] = self.inputs[i][:batch].clone()
        self.placed = self.model
        if isinstance(self.model, torch.nn.Module):
            self.placed = copy.deepcopy(self.model).to(self.device)
        self.calls = {"eager": self.placed}
        for backend in options["backends"]:
            self.calls[backend] = torch.compile(self.placed, backend=backend, dynamic=False)

    def steps(self) -> dict[str, Step]:
        inputs = [x.to(self.device) for x in self.inputs]
        steps = {k: step_of(self.name, self.placed, inputs, f) for k, f in self.calls.items()}
        if self.device == "cpu" and self.name.startswith("large"):
            import scipy.fft

            arrays = [x.numpy() for x in inputs]
            for name, fft in (("numpy", np.fft), ("scipy", scipy.fft)):
                if function := expressions.on_arrays(fft).get(self.model):
                    steps[name] = partial(lambda f: [torch.from_numpy(f(*arrays))], function)
        return steps

    def logged(self, variant: str, step: Step) -> list[Tensor]:
        """Runs a step, and keeps what the library writes to standard error meanwhile."""
        with tempfile.TemporaryFile("w+") as log:
            stderr = os.dup(2)
            os.dup2(log.fileno(), 2)
            try:
                results = step()
            finally:
                os.dup2(stderr, 2)
                os.close(stderr)
            log.seek(0)
            self.row.setdefault("logs", {})[variant] = log.read()
        return results

    def prepare(self) -> None:
        """Compiles, and checks against the CPU: cuFFT differs on spectra that are not Hermitian."""
        for variant, step in self.steps().items():
            try:
                results = self.logged(variant, step)
            except Exception as error:
                if variant != "inductor":
                    raise
                self.row["skipped"] = f"Inductor alone, which raised {error!r:.200}"
                del self.calls[variant]
            if variant in ("wingbeat", "scipy"):
                expected = step_of(self.name, self.model, self.inputs, self.model)()
                self.row["error"] = float(
                    np.max([self.row.get("error", 0), error_of(results, expected)])
                )

    def wait(self) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()

    def seconds(self, step: Step, calls: int) -> float:
        clock = time.process_time if self.device == "cpu" else time.perf_counter
        self.wait()
        start = clock()
        for _ in range(calls):
            step()
        self.wait()
        return (clock() - start) / calls

    def time(self) -> None:
        steps = self.steps()
        for step in steps.values():
            self.seconds(step, 2 if self.device == "cuda" else 1)
        calls = {k: max(int(0.02 / self.seconds(step, 1)), 1) for k, step in steps.items()}
        rounds = [{k: self.seconds(f, calls[k]) for k, f in steps.items()} for _ in range(5)]
        self.row["us"] = {k: 1e6 * statistics.median(each[k] for each in rounds) for k in steps}
        if self.device == "cuda" and ("train" in self.name or "fno" in self.name):
            self.row["mib"] = {k: self.peak(step) / 2**20 for k, step in steps.items()}
        if self.options["explain"] and "wingbeat" in steps:
            self.row["kernels"] = self.kernels(steps["wingbeat"])

    def peak(self, step: Step) -> int:
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        step()
        return int(torch.cuda.max_memory_allocated() - before)

    def kernels(self, step: Step) -> list[tuple[float, int, str]]:
        """The microseconds, number and name of each kernel, or on the CPU of each operator."""
        activity = getattr(torch.profiler.ProfilerActivity, self.device.upper())
        with torch.profiler.profile(activities=[activity]) as profile:
            step()
            self.wait()
        field = "self_device_time_total" if self.device == "cuda" else "self_cpu_time_total"
        events = [(getattr(e, field), e.count, e.key) for e in profile.key_averages()]
        return sorted((each for each in events if each[0] > 0), reverse=True)


def main() -> None:
    lock, options, names = int(sys.argv[1]), json.loads(sys.argv[2]), sys.argv[3:]
    torch.set_num_threads(1)
    cases = []

    def attempt(name: str, action: Callable[[], None]) -> None:
        try:
            action()
        except ModuleNotFoundError as error:
            print(json.dumps({"case": name, "skipped": str(error)}), flush=True)
        except Exception:
            print(json.dumps({"case": name, "failed": traceback.format_exc()}), flush=True)
        torch.cuda.empty_cache()

    def prepare(name: str) -> None:
        case = Case(name, options)
        case.prepare()
        cases.append(case)

    def finish(case: Case) -> None:
        case.time()
        print(json.dumps(case.row), flush=True)

    for name in names:
        attempt(name, partial(prepare, name))
    fcntl.flock(lock, fcntl.LOCK_UN)
    fcntl.flock(lock, fcntl.LOCK_EX)
    for case in cases:
        attempt(case.name, partial(finish, case))
    os._exit(0)  # at once, since the lock lasts until the process is gone


if __name__ == "__main__":
    main()
