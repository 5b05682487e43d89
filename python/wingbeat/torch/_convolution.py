"""Linear convolution as a task. The library picks the padded length, or overlap-save.

The gradient of a full convolution is a valid one with the other factor reversed and conjugated, and
that of a valid one is a full or a valid one, so two modes suffice for every order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from .. import _native
from .._arrays import Host
from .._cache import plan_bytes
from .._layout import Layout, split_axes
from ._operator import Launch, Like, Size, Sizes, Task, apply, dense

FULL, VALID = 0, 2  # wingbeat_mode


@dataclass(frozen=True)
class Convolution(Task):
    """Of two tensors with one type and as many axes. If valid, the first is the larger."""

    dims: tuple[int, ...]
    valid: bool = False
    lengths: Sizes | None = None  # zeros follow the result up to these
    strides: Sizes | None = None

    def shape(self, a: Sizes, b: Sizes) -> list[Size]:
        return [
            (m if n == 1 else n) if dim not in self.dims else n - m + 1 if self.valid else n + m - 1
            for dim, (n, m) in enumerate(zip(a, b, strict=True))
        ]

    def result(self, *shapes: Sizes, dtype: torch.dtype) -> Like:
        shape = self.shape(*shapes)
        for dim, n in zip(self.dims, self.lengths or (), strict=False):
            shape[dim] = n
        return Like(tuple(shape), self.strides or dense(shape), dtype)

    def plan(self, arrays: Host, layouts: list[Layout], threads: int, result: Like) -> Launch:
        if 0 in result.shape:
            return Launch(None, [], plan_bytes([], False))
        dims, dtype = list(self.dims), result.dtype
        double = dtype.to_real() == torch.float64
        reads = sorted((0, 1), key=lambda i: -sum(layouts[i].shape[dim] for dim in dims))
        a, b = (layouts[i] for i in reads)
        shape = self.shape(a.shape, b.shape)
        strides = [
            [s // dtype.itemsize * (n > 1) for n, s in zip(each.shape, each.strides, strict=True)]
            for each in (a, b)
        ]
        job = _native.convolution(
            VALID if self.valid else FULL,
            not dtype.is_complex,
            double,
            arrays.device,
            threads,
            [a.shape[dim] for dim in dims],
            [b.shape[dim] for dim in dims],
            *split_axes(shape, dims, *strides, list(result.strides)),
        )
        short = [dim for dim in dims if shape[dim] < result.shape[dim]]
        zeros = tuple((slice(None),) * dim + (slice(shape[dim], None),) for dim in short)
        return Launch(job, reads, plan_bytes([shape[dim] for dim in dims], double), zeros)

    def batched(self, size: Size, tensors: list[Tensor]) -> Tensor:
        return apply(replace(self, dims=tuple(d + 1 for d in self.dims), strides=None), *tensors)

    def keeps(self, needs: Sequence[bool]) -> list[bool]:
        return [needs[1], needs[0]]

    def gradients(
        self, kept: Sequence[Any], likes: Sequence[Like], needs: Sequence[bool], g: Tensor
    ) -> list[Tensor | None]:
        if self.lengths:
            g = g[tuple(map(slice, self.shape(likes[0].shape, likes[1].shape)))]

        def gradient(i: int) -> Tensor:
            other = kept[1 - i].flip(self.dims).conj()
            factors = (other, g) if self.valid and i else (g, other)
            task = Convolution(self.dims, valid=not self.valid or i == 1)
            return apply(task, *factors).sum_to_size(likes[i].shape)

        return [gradient(i) if needs[i] else None for i in (0, 1)]

    def tangent(self, tensors: Sequence[Tensor], tangents: Sequence[Tensor | None]) -> Tensor:
        (a, b), (da, db) = tensors, tangents
        terms = [
            apply(self, x, y) for x, y in ((da, b), (a, db)) if x is not None and y is not None
        ]
        return sum(terms[1:], terms[0])
