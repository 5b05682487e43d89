"""Times whole PyTorch programs with and without torch.compile(..., backend="wingbeat").

Each result is checked against eager mode on the CPU. On a GPU the rival is the fastest of eager
mode, Inductor and, for public code, eager mode under `wingbeat run`; for small tensors it is
Inductor. On the CPU all use one thread, and the rival is the faster of NumPy and SciPy.
"""

import argparse
import fcntl
import fnmatch
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

KINDS = ["convolution", "operator", "spectrogram", "coils"]
KINDS += ["filter", "poisson", "diffraction", "mixer"]
# The slowest to compile come first.
CASES = [
    *(f"public/{name}" for name in ("fno", "spectrogram", "fftconvolve", "fftconvolve_each")),
    *(f"train/{kind}_a" for kind in KINDS[:3]),
    *(f"large/{kind}_{spelling}" for kind in KINDS for spelling in "ab"),
    *(f"small/{kind}_a" for kind in KINDS),
    "small/rfft",
    "small-train/convolution_a",
]
VARIANTS = ("eager", "inductor", "drop-in", "numpy", "scipy", "wingbeat")
Row = dict[str, Any]


def launch(output: Path, names: list[str], options: Row, prefix: list[str]) -> Any:
    """The process starts with a shared lock, so that none times while another still compiles."""
    environment = {"TORCHINDUCTOR_COMPILE_THREADS": "1", "OMP_NUM_THREADS": "1", **os.environ}
    if options["explain"]:
        environment["WINGBEAT_LOG"] = "plan"
    with output.with_name("lock").open("a+") as file, output.open("w") as stdout:
        fcntl.flock(file, fcntl.LOCK_SH)
        script = str(Path(__file__).with_name("measure.py"))
        return subprocess.Popen(
            [*prefix, sys.executable, script, str(file.fileno()), json.dumps(options), *names],
            pass_fds=[file.fileno()],
            env=environment,
            stdout=stdout,
        )


def measure(names: list[str], arguments: argparse.Namespace) -> list[Row]:
    on_gpu = arguments.device == "cuda"
    backends = ["inductor"] * (not arguments.no_inductor) + ["wingbeat"]
    options = {"device": arguments.device, "explain": arguments.explain, "backends": backends}
    count = min(arguments.jobs, len(names))
    shares = [names[i::count] for i in range(count)]
    if names[0] == "public/fno" and count > 1:  # it takes as long as several others
        shares = [names[:1], *(names[1 + i :: count - 1] for i in range(count - 1))]
    jobs: list[tuple[list[str], Row, list[str]]] = [(share, options, []) for share in shares]
    public = [name for name in names if name.startswith("public")]
    if public and on_gpu:
        plain = {**options, "backends": [], "explain": False}
        jobs.append((public, plain, [sys.executable, "-m", "wingbeat", "run"]))
    rows: dict[str, Row] = {name: {"case": name, "failed": "its process died"} for name in names}
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, str(i)) for i in range(len(jobs))]
        processes = [launch(output, *job) for output, job in zip(outputs, jobs, strict=True)]
        for process, output, (_, _, prefix) in zip(processes, outputs, jobs, strict=True):
            process.wait()
            lines = output.read_text().splitlines()
            for row in (json.loads(line) for line in lines if line.startswith('{"case"')):
                if not prefix:
                    rows[row["case"]] = row
                elif "us" in row and "us" in rows[row["case"]]:
                    rows[row["case"]]["us"]["drop-in"] = row["us"]["eager"]
                elif "failed" in row:
                    print(f"{row['case']} under wingbeat run:\n{row['failed']}", file=sys.stderr)
    return list(rows.values())


def gain(row: Row) -> float:
    us = row["us"]
    rivals = [k for k in us if k != "wingbeat"]
    if "scipy" in us:
        rivals = ["numpy", "scipy"]
    elif row["case"].startswith("small") and "inductor" in us:
        rivals = ["inductor"]
    return float(min(us[k] for k in rivals) / us["wingbeat"])


def is_right(row: Row) -> bool:
    """The FNO's convolutions use TF32 on a GPU."""
    return bool(row["error"] < (2e-2 if row["case"] == "public/fno" else 1e-4))


def report(rows: list[Row], explain: bool) -> bool:
    """Prints the table, and tells whether every case ran and was right."""
    timed = [row for row in rows if "us" in row]
    for row in timed if explain else ():
        print(f"==== {row['case']}\n{row['logs']['wingbeat']}")
        for us, count, name in row["kernels"][:12]:
            print(f"{us:10.1f} us {count:4} x {name[:110]}")
    shown = [k for k in VARIANTS if any(k in row["us"] for row in timed)]
    print(f"\n{'microseconds':27}" + "".join(f"{k:>10}" for k in (*shown, "gain", "error")))
    for row in timed:
        times = "".join(f"{row['us'][k]:10.0f}" if k in row["us"] else " " * 10 for k in shown)
        peaks = ", ".join(f"{k} {mib:.0f}" for k, mib in row.get("mib", {}).items())
        notes = "  WRONG" * (not is_right(row)) + f"  peak MiB: {peaks}" * bool(peaks)
        print(f"{row['case']:27}{times}{gain(row):10.2f}{row['error']:10.0e}{notes}")
    large = [row for row in timed if row["case"].startswith("large")]
    if gains := [gain(row) for row in large if "scipy" in row["us"] or "scipy" not in shown]:
        print(
            f"large: geometric mean {statistics.geometric_mean(gains):.2f}, least {min(gains):.2f}"
        )
    for row in rows:
        for what in {"skipped", "failed"} & row.keys():
            print(f"{row['case']} {what}: {row[what]}")
    return all(map(is_right, timed)) and not any("failed" in row for row in rows)


def plot(rows: list[Row], path: Path) -> None:
    import matplotlib.pyplot as plt

    shown = [row for row in rows if "us" in row and not row["case"].startswith("small")][::-1]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "wingbeat"})
    figure, axes = plt.subplots(figsize=(7, 1 + 0.25 * len(shown)), layout="constrained")
    bars = axes.barh([row["case"] for row in shown], [gain(row) for row in shown])
    axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("times as fast as the fastest rival")
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The cases: {' '.join(CASES)}")
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'large/*' or '*coils*'")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--jobs", type=int, default=min(len(os.sched_getaffinity(0)), 16))
    parser.add_argument("--no-inductor", action="store_true", help="save its time to compile")
    parser.add_argument("--explain", action="store_true", help="print plans and kernels' times")
    parser.add_argument("--save", type=Path, help="write the figures as JSON")
    parser.add_argument("--load", type=Path, help="read them instead of measuring")
    parser.add_argument("--plot", type=Path, help="draw the gains, as SVG or PNG")
    arguments = parser.parse_args()
    names = [c for c in CASES if any(fnmatch.fnmatch(c, p) for p in arguments.patterns)]
    if not names or arguments.jobs < 1:
        parser.error("no case matches, or there is no process to run them in")
    rows = json.loads(arguments.load.read_text()) if arguments.load else measure(names, arguments)
    passed = report(rows, arguments.explain and not arguments.load)
    if arguments.save:
        figures = [{k: v for k, v in row.items() if k not in ("logs", "kernels")} for row in rows]
        arguments.save.write_text("[\n" + ",\n".join(map(json.dumps, figures)) + "\n]\n")
    if arguments.plot:
        plot(rows, arguments.plot)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
