"""usage: plot.py TABLE PICTURE

Draws the table that `compare` prints: error against length, for each library that it has.
"""

import sys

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


def is_smooth(n: int) -> bool:
    for prime in (2, 3, 5, 7, 11, 13):
        while n % prime == 0:
            n //= prime
    return n == 1


def draw(axes: Axes, rows: np.ndarray, epsilon: float, slack: int) -> None:
    lengths = rows["length"]
    axes.plot(lengths, slack * np.sqrt(np.log2(lengths).clip(2)), "k:", label="Wingbeat's bound")
    for column, (label, colour, marker) in LIBRARIES.items():
        if np.isfinite(rows[column]).any():
            axes.plot(lengths, rows[column] / epsilon, marker, color=colour, label=label)
    axes.set_xscale("log", base=2)
    axes.spines[["top", "right"]].set_visible(False)


def main(table: str, picture: str) -> None:
    rows = np.genfromtxt(table, names=True, dtype=None, encoding="utf-8")
    smooth = np.array([is_smooth(n) for n in rows["length"]])
    figure = Figure(figsize=(9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex=True, sharey=True)
    for (left, right), (precision, epsilon) in zip(grid, EPSILON.items(), strict=True):
        chosen = rows["precision"] == precision
        draw(left, rows[chosen & smooth], epsilon, 1)
        draw(right, rows[chosen & ~smooth], epsilon, 2)
        left.set(title=f"{precision}, no factor above 13", ylabel="Relative L2 error / epsilon")
        right.set(title=f"{precision}, primes")
    grid[0, 0].set_ylim(bottom=0)
    grid[0, 0].legend(frameon=False)
    figure.supxlabel("Length", fontsize="medium")
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(picture)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
