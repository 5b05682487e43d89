"""wingbeat.torch against torch.fft and SciPy, and under PyTorch's transformations."""

import itertools

import pytest
import scipy.fft
import scipy.signal
import torch
import wingbeat.torch as wt
from compiling import C, Compiled, R, assert_close, check, draw
from torch.autograd import gradcheck, gradgradcheck
from wingbeat._graph import C2C, C2R, FILTER, FILTER_REAL, R2C, Axis, Frames, Graph
from wingbeat._program import ELEMENT, combine, constant, operand
from wingbeat.torch._fusion import Fusion
from wingbeat.torch._operator import apply, write

FAMILIES = {"fft": C, "ifft": C, "rfft": R, "irfft": C, "hfft": C, "ihfft": R}
NORMS = None, "ortho", "forward"


def test_it_has_all_of_torch_fft():
    assert {name for name in torch.fft.__all__ if name != "Tensor"} <= set(wt.__all__)


@pytest.mark.parametrize("family", FAMILIES)
def test_values(family, device):
    calls = [("", {}), ("", {"n": 9, "dim": 0}), ("", {"n": 3}), ("2", {}), ("n", {})]
    calls += [("2", {"s": (7, 4)}), ("n", {"s": (-1, 5), "dim": (2, 0)}), ("n", {"dim": 1})]
    for dtype in {FAMILIES[family], torch.float32, torch.int32}:
        x = (3 * torch.randn(4, 6, 5, dtype=C if dtype == C else R)).to(dtype).transpose(0, 1)
        for (suffix, options), norm in zip(calls, itertools.cycle(NORMS)):
            ours, theirs = (getattr(module, family + suffix) for module in (wt, torch.fft))
            assert_close(ours(x.to(device), **options, norm=norm), theirs(x, **options, norm=norm))


def test_edges(device):
    z = torch.randn(3, 4, dtype=C, device=device)
    assert_close(wt.fft(z.conj()), torch.fft.fft(z.conj()))
    assert_close(wt.rfft(z.conj().imag), torch.fft.rfft(-z.imag))
    assert_close(wt.fft(z[:, :0], n=2), z.new_zeros(3, 2))
    assert wt.fft(z[:0]).shape == (0, 4)
    out = z.new_empty(0)
    assert wt.ifft2(z, out=out) is out
    assert_close(out, torch.fft.ifft2(z))
    with torch.inference_mode():
        assert_close(wt.fft(z), torch.fft.fft(z))
    for call, error, words in [
        (lambda: wt.rfft(z), RuntimeError, "real numbers"),
        (lambda: wt.fft(z, n=0), RuntimeError, "at least 1 point"),
        (lambda: wt.fft(z, dim=2), IndexError, "out of range"),
        (lambda: wt.fftn(z, dim=(1, -1)), RuntimeError, "twice"),
        (lambda: wt.fft(z, norm="unit"), RuntimeError, "norm"),
        (lambda: wt.stft(z.real, 16), RuntimeError, "too short"),
        (lambda: wt.istft(z, 4, 4, window=z.real[0] * 0), RuntimeError, "uncovered"),
        (lambda: wt.fftconvolve(z, z[:2]), ValueError, "do not suit"),
    ]:
        with pytest.raises(error, match=words):
            call()


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_cosines_and_sines(name, device):
    (x,), (z,) = draw(((4, 5), R)), draw(((4, 5), C))
    for type, norm in itertools.product((1, 2, 3, 4), NORMS):
        expected = getattr(scipy.fft, name)(z.numpy(), type, 6, 0, norm)
        assert_close(getattr(wt, name)(z.to(device), type, 6, 0, norm), torch.tensor(expected))
        expected = getattr(scipy.fft, name + "n")(x.numpy(), type, (3, 6), norm=norm)

        def function(x, type=type, norm=norm):
            return getattr(wt, name + "n")(x, type, (3, 6), norm=norm)

        assert_close(function(x.to(device)), torch.tensor(expected))
        assert gradcheck(function, x.to(device).clone().requires_grad_(), fast_mode=True)


@pytest.mark.parametrize(
    "dtype, options",
    [
        (R, {}),
        (R, {"hop_length": 5, "win_length": 11, "normalized": True}),
        (R, {"center": False, "onesided": False}),
        (R, {"pad_mode": "constant"}),
        (R, {"pad_mode": "circular"}),
        (C, {"hop_length": 3}),
    ],
)
def test_short_time_transforms(dtype, options, device):
    x, window = draw(((2, 50), dtype), ((options.get("win_length", 16),), R))
    z = torch.stft(x, 16, window=window, return_complex=True, **options)
    assert_close(wt.stft(x.to(device), 16, window=window.to(device), **options), z)
    options = {key: value for key, value in options.items() if key != "pad_mode"}
    for length in (None, 37):
        options.update(length=length, return_complex=dtype == C)
        expected = torch.istft(z, 16, window=window, **options)
        assert_close(wt.istft(z.to(device), 16, window=window.to(device), **options), expected)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolution(mode, device):
    a, b = draw(((2, 9, 20), R), ((1, 4, 7), C))
    for x, y in [(a, b), (a, b.real), (b.real.expand(2, -1, -1), a)]:
        expected = scipy.signal.fftconvolve(x.numpy(), y.numpy(), mode, (1, 2))
        assert_close(
            wt.fftconvolve(x.to(device), y.to(device), mode, (1, 2)), torch.tensor(expected)
        )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_16_bits_at_any_length(dtype, device):
    x = torch.randn(3, 37, device=device).to(dtype).requires_grad_()
    z = wt.rfft(x)
    assert z.dtype == (torch.complex32 if dtype == torch.float16 else torch.complex64)
    assert_close(z.to(torch.complex64), torch.fft.rfft(x.float()), 2e-3)
    wt.irfft(z, 37).sum().backward()
    assert_close(x.grad, torch.ones_like(x))
    with torch.autocast(device, dtype):
        y = x.float() @ torch.eye(37, device=device)
        assert_close(wt.rfft(y), torch.fft.rfft(x.float()))
        assert wt.dct(y).dtype == torch.float32


def fused(kind, axes, **fields):
    dtype = fields.pop("dtype", "float64" if kind in (C2R, FILTER_REAL) else "complex128")
    task = Fusion(Graph(kind, axes, dtype, True, **fields), (1,) * len(axes))
    return lambda *tensors: apply(task, *tensors)


X, A, B = ELEMENT, operand(0), operand(1)
LONG = X
for _ in range(2):
    LONG = (LONG * A + B) / (combine("abs", LONG - B) + constant(1))
DIFFERENTIABLE = {
    "fft": (lambda x: wt.fft(x, 7, 0), [((5, 2), R)]),
    "ifftn": (lambda x: wt.ifftn(x, (2, 5)), [((3, 4), C)]),
    "rfft2": (lambda x: wt.rfft2(x, (3, 6), norm="ortho"), [((3, 4), R)]),
    "irfft2": (lambda x: wt.irfft2(x), [((3, 4), C)]),
    "hfft": (lambda x: wt.hfft(x, 7), [((2, 3), C)]),
    "ihfft": (lambda x: wt.ihfft(x), [((2, 5), R)]),
    "dct": (lambda x: wt.dct(x, norm="ortho"), [((2, 5), R)]),
    "stft": (lambda x, w: wt.stft(x, 6, 2, window=w), [((2, 11), R), ((6,), R)]),
    "istft": (lambda z, w: wt.istft(z, 6, 2, window=w), [((4, 5), C), ((6,), R)]),
    "full": (lambda x, y: wt.fftconvolve(x, y, "same"), [((2, 3), R), ((1, 7), R)]),
    "valid": (lambda x, y: wt.fftconvolve(x, y, "valid"), [((1, 7), C), ((2, 3), C)]),
    "power": (
        fused(
            R2C,
            (Axis(1, 6),),
            dtype="float64",
            frames=Frames(1, 0, 4, 6, -3, 3, True),
            load=X * A,
            store=combine("abs2", X) * B,
        ),
        [((1, 10), R), ((6,), R), ((4,), R)],
    ),
    "filter": (
        fused(FILTER_REAL, (Axis(0, 4, 3, 1, 2), Axis(1, 6, 0, 5, 4)), turn=X / A, store=X * B),
        [((3, 5), R), ((4, 4), C), ((4,), R)],
    ),
    "nonlinear": (
        fused(FILTER, (Axis(1, 5),), backward=True, turn=X * combine("abs", X + A), load=X * X * B),
        [((2, 4), C), ((5,), C), ((2, 1), R)],
    ),
    "masks": (
        fused(FILTER, (Axis(1, 5),), load=combine("mask", X, A), turn=combine("mask", X / B, A)),
        [((2, 5), R), ((5,), R), ((5,), C)],
    ),
    "long": (fused(C2C, (Axis(0, 4),), load=LONG, store=LONG), [((4,), C), ((4,), C), ((1,), C)]),
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_derivatives(name, device):
    function, specs = DIFFERENTIABLE[name]
    inputs = [x.to(device).requires_grad_() for x in draw(*specs)]
    assert gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(function, inputs, check_fwd_over_rev=True, fast_mode=True)


@pytest.mark.parametrize("name", DIFFERENTIABLE)
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap(name, device):
    function, specs = DIFFERENTIABLE[name]
    for mapped in range(len(specs)):
        inputs = [x.to(device) for x in draw(*specs)]
        many = torch.stack([inputs[mapped] * k for k in (1, 2, 3)], -1)

        def of_one(x, inputs=inputs, mapped=mapped):
            return function(*inputs[:mapped], x, *inputs[mapped + 1 :])

        assert_close(torch.vmap(of_one, -1)(many), torch.stack([*map(of_one, many.unbind(-1))]))


def test_torch_func(device):
    (x,) = draw(((6,), R))

    def loss(module):
        return lambda x: module.irfft(module.rfft(x, 8) ** 2).sin().sum()

    for transformation in (torch.func.grad, torch.func.jacfwd, torch.func.hessian):
        assert_close(transformation(loss(wt))(x.to(device)), transformation(loss(torch.fft))(x))


def test_opcheck(device):
    x, z, w = (
        each.to(device).requires_grad_() for each in draw(((2, 12), R), ((4, 5), C), ((6,), R))
    )
    task = Fusion(Graph(R2C, (Axis(1, 16),), "complex128", True), (0,))
    ops = torch.ops.wingbeat
    for op, arguments in [
        (ops.apply, ([x], *write(task))),
        (ops.rfft, (x, 16)),
        (ops.ifftn, (z,)),
        (ops.dctn, (x, 2, None, [1], "ortho")),
        (ops.stft, (x, 6, 2, None, w, True, "reflect", False, None)),
        (ops.istft, (z, 6, 2, None, w, True, False, None, None, False)),
        (ops.fftconvolve, (x, w[None].detach(), "same", [-1])),
    ]:
        assert set(torch.library.opcheck(op.default, arguments).values()) == {"SUCCESS"}


def test_compiled(device):
    def function(x, w):
        y = wt.istft(wt.stft(wt.dct(x), 8, window=w), 8, window=w)
        return wt.fftconvolve(wt.irfft(wt.rfft(y) * 2), w[None], "same")

    inputs = draw(((2, 20), R), ((8,), R))
    assert "real filter" in str(check(function, inputs, device).report)
    torch.compiler.reset()
    check(function, inputs, device, compiled=Compiled(function, fullgraph=True, dynamic=True))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_graph():
    import wingbeat

    x = torch.randn(4, 1 << 18, device="cuda")
    wt.irfft(wt.rfft(x))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        y = wt.irfft(wt.rfft(x) * 2)
    wingbeat.clear_cache()
    x.normal_()
    graph.replay()
    assert_close(y, 2 * x)
