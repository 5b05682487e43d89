"""torch.compile(..., backend="wingbeat") as users call it, and what must be left alone."""

import copy
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from compiling import C, Compiled, R, assert_close, check, draw
from torch.fft import fft, ifft, irfft, rfft
from torch.utils.checkpoint import checkpoint

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_operator.py"


def test_the_example_learns_through_inductor(device):
    """It never imports Wingbeat, so the entry point has to work."""
    command = [sys.executable, EXAMPLE, "--device", device, "--steps", "60"]
    done = subprocess.run(
        command, env={**os.environ, "WINGBEAT_LOG": "plan"}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    losses = [float(line.split()[-1]) for line in done.stdout.splitlines()]
    assert losses[-1] < losses[0] / 5
    assert "torch.compile: fused" in done.stderr
    assert "left alone" not in done.stderr


def test_inductor_gets_its_options(device):
    def function(u, h):
        return ifft(fft(u, 12) * h)[:, :5].t()

    options = (
        {"mode": "reduce-overhead"} if device == "cuda" else {"options": {"size_asserts": True}}
    )
    compiled = torch.compile(function, backend="wingbeat", **options)
    for rows in (3, 3, 3, 4, 5):
        u, h = (x.to(device) for x in draw(((rows, 7), C), ((12,), C)))
        actual, expected = compiled(u, h), function(u, h)
        assert_close(actual, expected)
        assert actual.stride() == expected.stride()
    with pytest.raises(Exception, match="no_such_option"):
        torch.compile(lambda x: x + 1, backend="wingbeat", options={"no_such_option": 1})(u)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_complex_tensors_are_saved_beside_a_convolution():
    def function(x, k, w):
        z = torch.fft.rfft2(torch.nn.functional.conv2d(x, k))[..., :3, :3]
        return torch.fft.irfft2(torch.einsum("bixy,ioxy->boxy", z, w), (8, 8))

    compiled = Compiled(function)
    compiled.call = torch.compile(
        function, backend="wingbeat", options={"force_layout_optimization": True}
    )
    inputs = draw(((2, 3, 8, 8), R), ((4, 3, 1, 1), R), ((4, 5, 3, 3), C))
    check(function, inputs, "cuda", compiled=compiled)


class Reversing(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x * 2

    @staticmethod
    def backward(ctx, g):
        return -g


def without_gradients(x, h):
    z = rfft(x)
    with torch.no_grad():
        frozen = z * h
    return irfft(frozen * z)


def input_overwritten(x, h):
    z = rfft(x * 2)
    x.sin_()
    return irfft(z * h) + x


def operand_overwritten(x, h):
    g = h.detach().clone()
    z = rfft(x) + g
    g.zero_()
    return irfft(z), g


def view_taken_before_a_write(x, h):
    z = rfft(x)
    low = z[:, :2]
    z.add_(h)
    return low, irfft(z)


def overlapping_results(x, h):
    z = rfft(x) * h
    return z[:, :3], z[:, 2:4]


def written_through_a_slice(x, h):
    z = rfft(x)
    a, b = z[:, :3], z[:, 2:4]
    a.mul_(2)
    return b * h[:2]


def rounded_on_purpose(x, h):
    return irfft((rfft(x) * h).to(torch.complex64).to(C)), rfft(x.half().double())


def wider_than_the_transform(x, h):
    return rfft(x.float().round().detach()[:, :2], 2) + h[:2] * 1e-9


@pytest.mark.parametrize(
    "function",
    [
        without_gradients,
        input_overwritten,
        operand_overwritten,
        view_taken_before_a_write,
        overlapping_results,
        written_through_a_slice,
        rounded_on_purpose,
        wider_than_the_transform,
        lambda x, h: irfft(Reversing.apply(rfft(x)) * h),
        lambda x, h: irfft(rfft(x).detach() * h),
        lambda x, h: checkpoint(lambda a, b: irfft(rfft(a) * b), x, h, use_reentrant=False),
        lambda x, h: rfft(x * 0).abs() + rfft(x * 1e-200).abs() * h.real,
        lambda x, h: irfft(rfft(x * (x > 0)) * (h.real > 0)),
        lambda x, h: irfft(rfft(x) * h)[:, :3].as_strided((2, 8), (8, 1)),
        lambda x, h: torch.fft.fftshift(fft(x)) * h[0],
        lambda x, h: torch.vmap(lambda row: irfft(rfft(row) * h))(x),
    ],
)
def test_meaning_is_kept(function, device):
    check(function, draw(((3, 8), R), ((5,), C)), device)


def test_the_gradients_of_a_whole_einsum(device):
    inputs = [x.to(device).requires_grad_() for x in draw(((2, 3, 4), C), ((3, 5, 4), C))]

    def contract(a, b):
        return torch.ops.wingbeat.contract("bik,iok->bok", a, b, False)

    assert torch.autograd.gradgradcheck(contract, inputs, fast_mode=True)


def test_scalars_that_change(device):
    def function(x, step):
        return irfft(rfft(x) * step / x.shape[-1])

    compiled = Compiled(function)
    for n, step in ((8, 0.5), (10, 0.0), (12, 3.0), (14, -1.0)):
        x = torch.randn(2, n, dtype=R, device=device)
        assert_close(compiled.call(x, step), function(x, step))
    assert not any("fft" in each for each in compiled.forward)


def test_autocast(device):
    def function(x, w):
        with torch.autocast(device, torch.bfloat16):
            return irfft(rfft((x @ w).float()) * 2) @ w

    x, w = (each.to(device) for each in draw(((3, 8), torch.float32), ((8, 8), torch.float32)))
    compiled = Compiled(function)
    assert_close(compiled.call(x, w), function(x, w))
    assert compiled.forward.count("run") == 1


def test_the_log_says_why(device):
    def function(x):
        return rfft(x).exp(), torch.stft(x, 4, pad_mode="circular", return_complex=True)

    report = "\n".join(check(function, draw(((3, 8), R)), device).report)
    assert "exp is not fused" in report
    assert "left alone stft" in report


def test_torchaudio(device):
    torchaudio = pytest.importorskip("torchaudio")
    spectrogram = torchaudio.transforms.Spectrogram(n_fft=16, normalized=True).double()
    models = {"cpu": spectrogram, device: copy.deepcopy(spectrogram).to(device)}

    def function(x):
        return models[x.device.type](x)

    compiled = check(function, draw(((2, 2, 50), R)), device)
    assert compiled.forward.count("run") == 1
    assert set(compiled.unfused()) <= {"pow", "sum", "sqrt"}
    compiled = check(torchaudio.functional.fftconvolve, draw(((2, 30), R), ((1, 8), R)), device)
    assert compiled.forward == ["run"]


@pytest.mark.parametrize("factorization", [None, "tucker"])
def test_neuraloperator(factorization, device):
    layers = pytest.importorskip("neuralop.layers.spectral_convolution")
    from wingbeat.torch._compiler import mend_breaks

    mend_breaks()
    layer = layers.SpectralConv(3, 3, (4, 4), factorization=factorization)
    models = {"cpu": layer, device: copy.deepcopy(layer).to(device)}
    compiled = check(
        lambda x: models[x.device.type](x), draw(((2, 3, 9, 8), torch.float32)), device
    )
    assert compiled.forward.count("run") == 2
    assert not {"roll", "zeros", "slice_scatter", "add"} & set(compiled.forward)
