"""usage: plot.py TABLE BENCHMARK PICTURE

Draws error against length: the table that `compare` prints, and cuFFT's complex rows from the
output of `wingbeat bench --tsv`.
"""

import csv
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

LIBRARIES = {
    "fftw": ("FFTW", "#7f7f7f", "x"),
    "cufft": ("cuFFT", "#31a354", "+"),
    "wingbeat_cpu": ("Wingbeat, CPU", "#e6550d", "."),
    "wingbeat_gpu": ("Wingbeat, GPU", "#2171b5", "."),
}
EPSILON = {"f32": 2.0**-23, "f64": 2.0**-52}
LONGEST = 2**20  # as in the table


class Point(NamedTuple):
    library: str
    precision: str
    length: int
    error: float


def is_smooth(n: int) -> bool:
    for prime in (2, 3, 5, 7, 11, 13):
        while n % prime == 0:
            n //= prime
    return n == 1


def read(path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(path).read_text().splitlines(), delimiter="\t"))


def points_of(table: str, benchmark: str) -> Iterator[Point]:
    for row in read(table):
        for library in LIBRARIES.keys() & row.keys():
            yield Point(library, row["precision"], int(row["length"]), float(row[library]))
    for row in read(benchmark):
        case = re.fullmatch(r"c2c (\w+) (\d+) \d+", row["case"])
        if case and int(case[2]) <= LONGEST:
            yield Point("cufft", case[1], int(case[2]), float(row["cufft_error"]))


def draw(axes: Axes, points: list[Point], epsilon: float, slack: int) -> None:
    lengths = np.unique([point.length for point in points])
    axes.plot(lengths, slack * np.sqrt(np.log2(lengths).clip(2)), "k:", label="Wingbeat's bound")
    for library, (label, colour, marker) in LIBRARIES.items():
        own = [(p.length, p.error / epsilon) for p in points if p.library == library]
        axes.plot(*zip(*own, strict=True), marker, color=colour, label=label)
    axes.set_xscale("log", base=2)
    axes.spines[["top", "right"]].set_visible(False)


def main(table: str, benchmark: str, picture: str) -> None:
    points = list(points_of(table, benchmark))
    figure = Figure(figsize=(9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for (left, right), (precision, epsilon) in zip(grid, EPSILON.items(), strict=True):
        chosen = [point for point in points if point.precision == precision]
        draw(left, [point for point in chosen if is_smooth(point.length)], epsilon, 1)
        draw(right, [point for point in chosen if not is_smooth(point.length)], epsilon, 2)
        left.set(title=f"{precision}, no factor above 13", ylabel="Relative L2 error / epsilon")
        right.set(title=f"{precision}, a larger factor")
    grid[0, 0].set_ylim(bottom=0)
    grid[0, 0].legend(frameon=False)
    figure.supxlabel("Length", fontsize="medium")
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
