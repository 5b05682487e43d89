"""Sharpens a picture, or a blurred test chart, by undoing a Gaussian blur (Wiener's filter).

The cosine transform treats the picture as mirrored at its edges, so they do not ring as they would
if it wrapped around.
"""

import argparse

import numpy as np
import wingbeat
from matplotlib.figure import Figure
from matplotlib.image import imread
from numpy.typing import NDArray

Picture = NDArray[np.float64]  # rows, columns, colours; from 0 to 1
NOISE = 1e-3  # its power beside the picture's: the more there is, the less can be restored


def gaussian_response(picture: Picture, radius: float) -> Picture:
    u, v = (np.pi * np.arange(n) / n for n in picture.shape[:2])
    return np.asarray(np.exp(-0.5 * radius**2 * np.add.outer(u**2, v**2))[..., None])


def filtered(picture: Picture, response: Picture) -> Picture:
    spectrum = wingbeat.dctn(picture, axes=(0, 1))
    return np.asarray(wingbeat.idctn(spectrum * response, axes=(0, 1)).clip(0, 1))


def blurred_chart(radius: float) -> Picture:
    y, x = np.mgrid[-150:150, -200:200]
    spokes = np.sin(36 * np.arctan2(y, x)) > 0
    chart = np.where(spokes[..., None], [0.95, 0.85, 0.6], [0.1, 0.2, 0.4])
    return filtered(chart, gaussian_response(chart, radius))


def read_picture(path: str) -> Picture:
    pixels = np.atleast_3d(imread(path))[..., :3]
    return np.asarray(pixels / (np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", nargs="?")
    parser.add_argument("--radius", type=float, default=3, help="of the blur, in pixels")
    parser.add_argument("--output", default="sharpened.png")
    arguments = parser.parse_args()
    try:
        path = arguments.picture
        picture = read_picture(path) if path else blurred_chart(arguments.radius)
    except (OSError, SyntaxError) as error:  # the latter is Pillow's word for a false PNG
        parser.error(f"{path}: {error}")

    blur = gaussian_response(picture, arguments.radius)
    sharp = filtered(picture, (1 + NOISE) * blur / (blur**2 + NOISE))

    figure = Figure(figsize=(10, 4), layout="constrained")
    for place, (title, shown) in enumerate({"Before": picture, "After": sharp}.items(), 1):
        axes = figure.add_subplot(1, 2, place, title=title, xticks=[], yticks=[])
        axes.imshow(shown, "gray", vmin=0, vmax=1)
    figure.savefig(arguments.output)
    print("Wrote", arguments.output)


if __name__ == "__main__":
    main()
