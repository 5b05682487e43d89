"""Each spelling must agree with eager mode, and leave nothing but views outside our operators."""

import pytest
import torch
import torch.nn.functional as F
import wingbeat.torch as wt
from compiling import C, Compiled, R, check, draw
from torch.fft import (
    fft,
    fft2,
    fftn,
    fftshift,
    hfft,
    ifft,
    ifft2,
    ifftshift,
    ihfft,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)

CASES = {}


def case(plans, *specs, leaves=()):
    """`plans` counts our operators in the forward pass; `leaves` names the others that remain."""

    def register(function):
        CASES[function.__name__] = function, plans, specs, set(leaves)
        return function

    return register


SIGNALS = ((2, 3, 10), R), ((3, 10), R)
FIELD = ((2, 6, 5), C), ((6, 5), C)
CLIP = ((3, 70), R), ((16,), R)
MODES = ((2, 3, 8, 8), R), ((3, 4, 2, 3), C), ((3, 4, 2, 3), C)
MIXING = {"contract", "cat"}


@case(2, *SIGNALS)
def long_convolution(u, k):
    n = u.shape[-1]
    return irfft(rfft(u, n=2 * n) * rfft(k, n=2 * n), n=2 * n)[..., :n]


@case(2, *SIGNALS, ((3,), R))
def long_convolution_with_pad_and_skip(u, k, d):
    k_f = rfft(F.pad(k, (0, 10))) / 20
    y = irfft(k_f.unsqueeze(0) * rfft(torch.cat([u, torch.zeros_like(u)], -1)), norm="forward")
    return y.narrow(-1, 0, 10) + u * d.unsqueeze(-1)


@case(2, ((2, 10, 3), R), ((2, 10, 3), R), ((10, 3), R))
def gated_convolution_with_channels_last(u, gate, k):
    z = rfft((u * gate).transpose(1, 2), n=20)
    z *= rfft(k, n=20, dim=0).t()
    return irfft(z).chunk(2, -1)[0].transpose(1, 2).contiguous()


@case(2, *SIGNALS)
def correlation(u, k):
    return irfft(rfft(u, n=20) * rfft(k, n=20).conj())


@case(1, ((2, 30), R), ((1, 8), R))
def convolution_of_a_prime_length(x, y):
    return irfft(rfft(x, n=37) * rfft(y, n=37), n=37)[..., 3:33]


@case(1, ((2, 9, 12), C), ((5, 4), C))
def convolution_with_room_to_spare(x, y):
    return ifft2(fft2(y, s=(17, 19)) * fft2(x, s=(17, 19)))


@case(2, *MODES, leaves=MIXING)
def modes_by_assignment(x, w1, w2):
    z = rfft2(x)
    out = torch.zeros(2, 4, 8, 5, dtype=C, device=x.device)
    out[:, :, :2, :3] = torch.einsum("bixy,ioxy->boxy", z[:, :, :2, :3], w1)
    out[:, :, -2:, :3] = torch.einsum("bixy,ioxy->boxy", z[:, :, -2:, :3], w2)
    return irfft2(out, s=(8, 8))


@case(2, *MODES, leaves=MIXING)
def modes_by_cat(x, w1, w2):
    z = rfftn(x, dim=(2, 3), norm="ortho")[..., :3]
    low = torch.cat([z[:, :, :2], z[:, :, 6:]], 2)
    mixed = torch.einsum("bixy,ioxy->boxy", low, torch.cat([w1, w2], 2))
    out = torch.cat([mixed[:, :, :2], mixed.new_zeros(2, 4, 4, 3), mixed[:, :, 2:]], 2)
    return irfftn(out, s=(8, 8), dim=(2, 3), norm="ortho")


@case(2, *MODES[:2], leaves=MIXING)
def modes_by_shift(x, w):
    z = fftshift(rfft2(x), dim=-2)[..., 3:5, :3]
    return irfft2(ifftshift(F.pad(torch.einsum("bixy,ioxy->boxy", z, w), (0, 2, 3, 3)), dim=-2))


@case(2, ((1, 6, 6, 6), R), ((2, 2, 2), C), leaves={"cat", "mul"})
def modes_in_three_dimensions(x, w):
    z = rfftn(x, dim=(-3, -2, -1))
    out = torch.zeros_like(z)
    for i in (slice(2), slice(-2, None)):
        for j in (slice(2), slice(-2, None)):
            out[:, i, j, :2] = z[:, i, j, :2] * w
    return irfftn(out, s=(6, 6, 6))


POWERS = {
    "abs": lambda z: z.abs() ** 2,
    "pow": lambda z: torch.abs(z).pow(2.0),
    "square": lambda z: z.abs().square(),
    "parts": lambda z: z.real**2 + z.imag**2,
    "pairs": lambda z: torch.view_as_real(z).pow(2).sum(-1),
    "conjugate": lambda z: (z * z.conj()).real / 3,
    "magnitude": lambda z: z.abs(),
    "norm": lambda z: torch.view_as_real(z).norm(dim=-1),
}
for name, power in POWERS.items():
    CASES[f"power_by_{name}"] = (
        lambda x, w, power=power: power(torch.stft(x, 16, 4, window=w, return_complex=True)),
        *(1, CLIP, set()),
    )


@case(1, *CLIP)
def power_by_unfold(x, w):
    frames = F.pad(x[:, None], (8, 8), "reflect")[:, 0].unfold(-1, 16, 5)
    return rfft(w * frames, n=20).abs().square().transpose(1, 2)


@case(1, *CLIP, leaves={"cat", "zeros"})
def stft_with_a_short_window(x, w):
    z = torch.stft(x, 20, 7, 16, w, pad_mode="constant", normalized=True, return_complex=True)
    return z.reshape(1, 3, 11, -1)[..., :-1, :].abs() ** 2


@case(1, *CLIP)
def power_without_the_last_frame(x, w):
    return torch.stft(x, 16, 4, window=w, return_complex=True)[..., :-1].abs() ** 2


@case(1, *CLIP, ((3, 9, 18), C), ((9, 13), R))
def inner_frames_of_one_clip(x, w, before, after):
    return (torch.stft(x, 16, 4, window=w, return_complex=True) * before)[1, :, 3:-2] * after


@case(1, *CLIP)
def stft_of_our_own(x, w):
    return wt.stft(x, 16, window=w, center=False, return_complex=False)


@case(1, ((2, 1, 6, 5), C), ((3, 6, 5), C), ((6, 5), R))
def coils(image, weights, mask):
    centred = ifftshift(image * weights, dim=(-2, -1))
    return mask * fftshift(fft2(centred, norm="ortho"), dim=(-2, -1))


@case(1, *FIELD, ((6, 1), R))
def coils_by_roll(image, weights, mask):
    z = fftn(torch.roll(weights * image, (-3, -2), (1, 2)), dim=(1, 2))
    return z.roll(3, 1).roll(2, 2).mul(mask)


@case(1, ((2, 6, 5, 2), R), ((6, 5, 1), R))
def coils_as_pairs(x, mask):
    def roll(x, shift, dim):
        n = x.shape[dim]
        return torch.cat([x.narrow(dim, n - shift, shift), x.narrow(dim, 0, n - shift)], dim)

    z = fft2(torch.view_as_complex(roll(roll(x, 3, 1), 3, 2)))
    return roll(roll(torch.view_as_real(z), 3, 1), 2, 2) * mask + 0.0


@case(1, ((2, 1, 6, 5, 2), R), ((2, 3, 6, 5, 2), R), ((5, 1), R))
def coils_by_parts(x, s, mask):
    real = x[..., 0] * s[..., 0] - x[..., 1] * s[..., 1]
    imag = x[..., 0] * s[..., 1] + x[..., 1] * s[..., 0]
    z = fft2(torch.view_as_complex(torch.stack((real, imag), -1).roll((3, 3), (2, 3))))
    return torch.view_as_real(z).roll((3, 2), (2, 3)) * mask


@case(1, ((3, 6, 5), C), ((6, 5), C), leaves={"roll"})
def filtering_between_shifts_of_every_axis(u, h):
    return fftshift(ifft2(ifftshift(fftshift(fft2(ifftshift(u))) * h)))


@case(1, ((3, 4, 5), C), ((4, 5), R), leaves={"gt", "_to_copy"})
def shifts_of_every_axis(u, mask):
    return torch.where(mask > 0, fftshift(fft2(ifftshift(u))), 0)


@case(1, ((3, 8), R), ((5,), R), leaves={"gt", "_to_copy"})
def masking(x, mask):
    return irfft(rfft(x).masked_fill(mask > 0, 0))


@case(1, ((3, 8), R), ((5,), C), leaves={"add", "tanh"})
def a_sum_that_inductor_can_fuse(x, h):
    return torch.tanh(irfft(rfft(x) * h) + x)


@case(1, *FIELD)
def filtering(u, h):
    return ifft2(fft2(u) * h)


@case(1, *FIELD)
def filtering_axis_by_axis(u, h):
    return ifft(ifft(h.conj() * fft(fft(u, dim=1), dim=2), dim=1)).abs()


@case(1, *FIELD, leaves={"roll"})
def filtering_centred(u, h):
    return ifft2(ifftshift(fftshift(fft2(u), (1, 2)) * h, (1, 2)))


@case(1, *FIELD)
def filtering_backwards(u, h):
    return fft2(ifft2(u, norm="ortho").mul_(h))


@case(1, *FIELD)
def phase_correlation(u, h):
    z = fft2(u, norm="ortho") * h
    return ifft2(z / (z.abs() + 0.1))


@case(1, ((4, 5, 6), R), ((4, 5, 4), R))
def poisson(f, k2):
    return irfftn(-rfftn(f) / k2, s=f.shape)


FILLING = {"clone", "lift_fresh_copy", "copy", "fill", "slice_scatter", "ones"}


@case(1, ((4, 5, 6), R), leaves={*FILLING, "arange"})
def poisson_without_the_mean(f):
    z = -(rfftn(f.detach()) / torch.arange(80, dtype=R, device=f.device).view(4, 5, 4)) * 2
    z[0, 0, 0] = 0
    return irfftn(z) + f


@case(1, ((4, 5, 6), R), ((4, 5, 4), R), leaves={"gt", "_to_copy"})
def poisson_by_where(f, k2):
    return irfftn(torch.where(k2 > 0, -rfftn(f) / k2, 0), s=f.shape)


@case(1, ((4, 5, 6), R), ((4, 5, 4), C), ((6,), R), leaves={"gt", "_to_copy"})
def masks_on_both_sides(f, h, mask):
    z = rfftn(f.masked_fill(mask > 0, 0)) / h
    return irfftn(torch.where(h.real > 0, torch.zeros_like(z), z))


@case(1, ((3, 16), R), leaves=FILLING)
def band_pass(x):
    z = rfft(x)
    z[:, :2] = 0
    z[..., 6:].zero_()
    return irfft(z)


@case(1, ((4, 5, 6), R), ((4, 5, 6), R))
def poisson_in_complex(f, k2):
    return torch.fft.ifftn(fftn(f) * (1 / k2)).real


@case(1, *FIELD)
def diffraction(patches, probe):
    return fftshift(fft2(probe * patches).abs() ** 2, dim=(-2, -1))


@case(1, ((2, 24, 3), torch.bfloat16), ((4, 4, 3, 2), torch.float32))
def global_filter(x, w):
    z = rfft2(x.view(2, 4, 6, 3).to(torch.float32), dim=(1, 2), norm="ortho")
    y = irfft2(z * torch.view_as_complex(w), s=(4, 6), dim=(1, 2), norm="ortho")
    return y.reshape(2, 24, 3).to(x.dtype)


@case(1, ((2, 4, 6, 3), R), ((3, 4, 4), C))
def global_filter_by_permute(x, w):
    z = rfft2(x.permute(0, 3, 1, 2).contiguous()).flatten(0, 1).view(2, 3, 4, 4)
    return irfft2(w * z).permute(0, 2, 3, 1).contiguous()


@case(3, ((6, 8), R), ((6, 1), R), ((5,), R), leaves={"mul"})
def two_derivatives(u, kx, ky):
    z = rfft2(u)
    return irfft2(1j * kx * z), irfft2(z * ky * 1j)


@case(1, ((3, 9), R), ((5,), C))
def hermitian(x, h):
    return hfft(ihfft(x) * h, 9)


@pytest.mark.parametrize("name", CASES)
def test_spelling(name, device):
    function, plans, specs, leaves = CASES[name]
    compiled = check(function, draw(*specs), device)
    assert set(compiled.unfused()) <= leaves, compiled.report
    assert compiled.forward.count("run") == plans, compiled.report
    assert not any("fft" in each for each in compiled.backward)


def erasing(z, valid):
    z[1] = 0
    return z


@pytest.mark.parametrize(
    "hide",
    [
        lambda z, valid: torch.where(valid, z, 0),
        lambda z, valid: z.masked_fill(~valid, 0),
        lambda z, valid: torch.where(z.isfinite(), z, 0),
        erasing,
    ],
)
def test_a_mask_hides_nans_and_leaves_a_phase_of_zero(hide, device):
    def both(x, valid):
        x = x / valid
        return irfft(hide(rfft(x), valid)), hide(fft(x), valid)[1].angle()

    (x,), valid = draw(((3, 8), R)), torch.tensor([[True], [False], [True]])
    assert "run" in check(both, [x, valid], device, differentiate=False).forward


@pytest.mark.parametrize(
    "function, shapes",
    [
        (long_convolution, lambda n: [((n - 7, 3, n), R), ((3, n), R)]),
        (CASES["power_by_abs"][0], lambda n: [((n - 7, 5 * n), R), ((16,), R)]),
        (coils, lambda n: [((2, 1, n, n + 4), C), ((3, n, n + 4), C), ((n, n + 4), R)]),
    ],
)
def test_changing_shapes_stay_fused_in_one_graph(function, shapes, device):
    compiled = Compiled(function, dynamic=True, fullgraph=True)
    for n in (12, 15, 20):
        check(function, draw(*shapes(n)), device, compiled=compiled)
    assert compiled.graphs == 1
    assert "run" in compiled.forward
    assert not any("fft" in each for each in compiled.forward + compiled.backward)
