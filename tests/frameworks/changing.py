"""A program that keeps meeting new sizes, for which Wingbeat interprets most of its kernels."""

import numpy as np
from checks import compare, noise, wide

LONGEST = {1: 100_000, 2: 500, 3: 60}  # by rank


def draw(rng, seed):
    """Returns the name of a function of numpy.fft, its input, and its (s, axes)."""
    rank = int(rng.integers(1, 4))
    s = [int(n) for n in np.exp(rng.uniform(1, np.log(LONGEST[rank]), rank))]
    batch, at = int(rng.integers(1, 9)), int(rng.integers(rank + 1))
    shape, axes = (*s[:at], batch, *s[at:]), [axis for axis in range(rank + 1) if axis != at]
    function, bytes_ = rng.choice(["fftn", "ifftn", "rfftn", "irfftn"]), rng.choice([4, 8])
    x = noise(f"f{bytes_}" if "r" in function else f"c{2 * bytes_}", shape, seed)
    if function == "irfftn":
        x = np.fft.rfftn(x, s, axes).astype(f"c{2 * bytes_}")
    return function, x, (tuple(s), tuple(axes))


def sizes(fft, upload, download, seed=0, count=30):
    """Each size runs once or twice, but every tenth so often that it is worth compiling."""
    rng = np.random.default_rng(seed)
    for i in range(count):
        function, x, arguments = draw(rng, i)
        wanted = getattr(np.fft, function)(wide(x), *arguments)
        for run in range(4 if i % 10 == 9 else 1 + i % 2):
            try:
                found = download(getattr(fft, function)(upload(x * 2**run), *arguments))
                compare(found, wanted * 2**run)
            except Exception as error:
                error.add_note(f"in run {run} of {function}, {x.dtype} {x.shape}, {arguments}")
                raise
