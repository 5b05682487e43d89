"""Cutting a signal into frames, and its adjoint, as PyTorch's own operations."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._graph import Frames
from ._operator import Size, is_tracing

# Up to this many frames over one sample, Inductor sums shifted slices in one kernel. Its own
# unfold_backward uses atomic additions, which are slower and change from run to run.
MAX_OVERLAP = 16


def cut(x: Tensor, f: Frames) -> Tensor:
    x = x.movedim((f.batch_dim, f.dim), (-2, -1)).squeeze(-2)
    length, end = x.shape[-1], f.start + (f.number - 1) * f.hop + f.size
    before, after = max(-f.start, 0), max(end - length, 0)
    if f.reflect:
        ends = x[..., 1 : 1 + before].flip(-1), x[..., length - 1 - after : length - 1].flip(-1)
        x = torch.cat([ends[0], x, ends[1]], -1)
    else:
        x = pad(x, (before, after))
    frames = x[..., before + f.start : before + end].unfold(-1, f.size, f.hop)
    return frames.movedim((-2, -1), (f.batch_dim, f.dim))


def overlap_add(frames: Tensor, hop: Size) -> Tensor:
    """Sums [..., frame, sample] into [..., sample]."""
    *batch, number, size = frames.shape
    length, overlap = (number - 1) * hop + size, (size + hop - 1) // hop
    if not is_tracing() or frames.is_complex() or overlap > MAX_OVERLAP:
        return torch.ops.aten.unfold_backward(frames, [*batch, length], len(batch), size, hop)
    hops = pad(frames, (0, overlap * hop - size)).unflatten(-1, (overlap, hop))
    shifted = [pad(hops[..., i, :], (0, 0, i, overlap - 1 - i)) for i in range(overlap)]
    return sum(shifted[1:], shifted[0]).flatten(-2)[..., :length]


def fold(frames: Tensor, f: Frames, length: Size) -> Tensor:
    """The adjoint of `cut`, for a signal of that length."""
    sums = overlap_add(frames.movedim((f.batch_dim, f.dim), (-2, -1)), f.hop)
    after = f.start + sums.shape[-1] - length
    x = pad(sums, (f.start, -after))
    if f.reflect and f.start < 0:
        outside = pad(sums, (0, -f.start - sums.shape[-1]))
        x = x + pad(outside.flip(-1), (1, length - 1 + f.start))
    if f.reflect and after > 0:
        x = x + pad(sums[..., -after:].flip(-1), (length - 1 - after, 1))
    return x.unsqueeze(-2).movedim((-2, -1), (f.batch_dim, f.dim))
