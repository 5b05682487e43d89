"""Draws the output of `wingbeat bench --tsv`: each case's speedup over a peer, by family.

wingbeat bench --tsv bench/gpu.tsv > results.tsv
python bench/plot.py results.tsv speed.svg --title "H100, 512 MiB batches"
"""

import argparse
import csv
import math
import sys
from pathlib import Path
from statistics import geometric_mean

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

PEERS = {"cufft": "cuFFT", "fftw": "FFTW", "mkl": "MKL", "r2c": "Wingbeat's real transform"}


def read_speedups(path: Path, peer: str | None) -> tuple[str, dict[str, list[float]]]:
    """The peer, by default the file's first, and the speedups over it in each family."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    present = [name for name in PEERS if rows and f"{name}_us" in rows[0]]
    peer = peer or next(iter(present), None)
    if peer is None or peer not in present:
        raise ValueError(f"{path} is not the output of 'wingbeat bench --tsv' with that peer")
    families: dict[str, list[float]] = {}
    for row in rows:
        speedup = float(row[f"{peer}_us"]) / float(row["wingbeat_us"])
        if math.isfinite(speedup):
            families.setdefault(row["family"], []).append(speedup)
    if not families:
        raise ValueError(f"{path} has no case that both libraries ran")
    return peer, families


def draw(families: dict[str, list[float]], peer: str, title: str) -> Figure:
    everything = [speedup for speedups in families.values() for speedup in speedups]
    rows = {**families, "all": everything}
    figure = Figure(figsize=(8, 1.3 + 0.33 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for y, speedups in enumerate(rows.values()):
        spread = [y + 0.4 * (i * 0.618 % 1 - 0.5) for i in range(len(speedups))]
        colours = ["#2171b5" if speedup >= 1 / 1.05 else "#cb181d" for speedup in speedups]
        axes.scatter(speedups, spread, s=14, c=colours, alpha=0.6, linewidths=0)
        mean = geometric_mean(speedups)
        axes.plot([mean, mean], [y - 0.35, y + 0.35], color="black")
        axes.text(1.01, y, f"{mean:.2f}x", transform=axes.get_yaxis_transform(), va="center")
    axes.axvline(1, color="grey", linewidth=0.8, zorder=0)
    axes.set_xscale("log")
    low, high = min(0.9, *everything) / 1.05, max(1.5, *everything) * 1.05
    axes.set_xticks([0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 8, 15, 30])
    axes.set_xlim(low, high)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}x"))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.set_xlabel(f"Speed relative to {PEERS[peer]} (dots: cases; bars: geometric means)")
    axes.set_title(title)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path, help="an .svg, .png or .pdf file to write")
    parser.add_argument("--peer", choices=PEERS)
    parser.add_argument("--title", default="")
    arguments = parser.parse_args()
    try:
        peer, families = read_speedups(arguments.results, arguments.peer)
        with mpl.rc_context({"svg.fonttype": "none", "text.parse_math": False}):
            draw(families, peer, arguments.title).savefig(arguments.picture)
    except (OSError, ValueError) as error:
        sys.exit(f"plot.py: {error}")


if __name__ == "__main__":
    main()
