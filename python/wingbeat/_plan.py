"""Plans that the caller keeps."""

from . import _native
from ._arguments import Integers, integers
from ._arrays import Array, Host, adopt
from ._layout import Layout, packed
from ._transform import FAMILIES, Transform


def layout_of(arrays: Host, x: Array) -> Layout:
    """Libraries disagree on the stride of an axis of length 1, which means nothing."""
    strides = [stride * (n > 1) for n, stride in zip(x.shape, arrays.strides(x), strict=True)]
    return Layout(tuple(x.shape), tuple(strides), x.dtype)


def extent(arrays: Host, x: Array) -> range:
    """The addresses from the lowest byte of `x` to its highest."""
    reaches = [(n - 1) * stride for n, stride in zip(x.shape, arrays.strides(x), strict=True)]
    low, high = sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0)
    return range(arrays.address(x) + low, arrays.address(x) + high + x.itemsize)


class Plan:
    """A transform for arrays with the shape, strides, type and device of `like`.

    `kind` is fftn, ifftn, rfftn, irfftn, hfftn, ihfftn, dctn, idctn, dstn or idstn, and the other
    arguments are that function's. Any number of threads and streams may use a plan at once.
    """

    def __init__(
        self,
        kind: str,
        like: Array,
        *,
        s: Integers = None,
        axes: Integers = None,
        norm: str | None = None,
        workers: int | None = None,
        type: int = 2,
        orthogonalize: bool | None = None,
    ) -> None:
        if not kind.endswith("n") or kind[:-1] not in FAMILIES:
            raise ValueError(
                f"kind must be one of {', '.join(f + 'n' for f in FAMILIES)}: {kind!r}"
            )
        self._arrays, like = adopt(like)
        self._layout = layout_of(self._arrays, like)
        s, axes = integers(s, "s"), integers(axes, "axes")
        self._transform = Transform(
            kind[:-1], self._arrays, self._layout, s, axes, norm, workers, type, orthogonalize
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the result."""
        return self._transform.shape

    @property
    def dtype(self) -> object:
        """The type of the result."""
        return self._transform.dtype

    def __call__(self, x: Array, out: Array = None) -> Array:
        """Transforms `x`, into `out` if given: a packed, row-major array apart from `x`."""
        arrays, x = adopt(x)
        if arrays is not self._arrays:
            raise ValueError("x belongs to another device or library than the plan's")
        if (x.shape, arrays.strides(x), x.dtype) != self._layout != layout_of(arrays, x):
            raise ValueError(f"x has {layout_of(arrays, x)}, but the plan has {self._layout}")
        if out is not None:
            self._check_output(x, out)
        return self._transform.apply(x, out)

    def _check_output(self, x: Array, out: Array) -> None:
        arrays, plain = adopt(out)
        is_itself = hasattr(out, "dtype") and arrays is self._arrays and out.dtype == self.dtype
        if not is_itself or out.shape != self.shape:
            raise ValueError(f"out must be an array like x, of {self.shape} and {self.dtype}")
        if 0 in self.shape:
            return
        steps = zip(self.shape, packed(self.shape), arrays.strides(out), strict=True)
        if any(n > 1 and want * out.itemsize != stride for n, want, stride in steps):
            raise ValueError("out must be packed and row-major")
        if arrays.address(plain) != arrays.address(out):
            raise ValueError("out must be aligned, and no conjugated view")
        a, b = extent(arrays, x), extent(arrays, out)
        if a.start < b.stop and b.start < a.stop:
            raise ValueError("out must not overlap x")

    def __str__(self) -> str:
        """The passes of the plan, and the reasons for them."""
        job = self._transform.job
        return "nothing to transform" if job is None else _native.describe(job)
