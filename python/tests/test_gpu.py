"""CuPy and PyTorch arrays. Each library is skipped unless it is installed and sees a GPU."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wingbeat
from agreement import FOURIER, REAL_TO_REAL, assert_same, noise


class CuPy:
    def __init__(self):
        self.xp = pytest.importorskip("cupy")
        self.available, self.put, self.get = (
            self.xp.is_available(),
            self.xp.asarray,
            self.xp.asnumpy,
        )

    def new_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def synchronize(self):
        self.xp.cuda.Device().synchronize()


class Torch:
    def __init__(self):
        self.xp = pytest.importorskip("torch")
        self.available, self.synchronize = self.xp.cuda.is_available(), self.xp.cuda.synchronize

    def put(self, x):
        return self.xp.from_numpy(x).cuda()

    def get(self, x):
        return x.cpu().numpy()

    def new_stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())


def usable(library):
    if not library.available:
        pytest.skip("no GPU")
    return library


@pytest.fixture(params=[CuPy, Torch])
def gpu(request):
    return usable(request.param())


@pytest.fixture
def torch():
    return usable(Torch()).xp


@pytest.mark.parametrize("family", FOURIER + REAL_TO_REAL)
def test_results_stay_on_the_gpu(gpu, rng, family):
    x = noise(rng, (3, 20, 48), "f4" if family in ("rfft", "ihfft", "dct") else "c16")
    on_gpu = gpu.put(x)
    for name, view, options in [
        (family, lambda a: a, {}),
        (family, lambda a: a[1:, :, ::2].swapaxes(0, 2), {"axis": 0, "n": 30}),
        (family + "n", lambda a: a, {"axes": (1, 2), "norm": "ortho"}),
    ]:
        y = getattr(wingbeat, name)(view(on_gpu), **options)
        assert type(y) is type(on_gpu) and y.device == on_gpu.device
        assert_same(gpu.get(y), getattr(scipy.fft, name)(view(x), **options))
    np.testing.assert_array_equal(gpu.get(on_gpu), x)


def test_other_types_and_empty_arrays(gpu, rng):
    for x in (noise(rng, (4, 16), "i4"), noise(rng, (4, 16), "f2"), np.zeros((0, 16), "f4")):
        assert_same(gpu.get(wingbeat.fft(gpu.put(x))), scipy.fft.fft(x))


def test_convolve(gpu, rng):
    a, b = noise(rng, (5, 3000), "f4"), noise(rng, (1, 33), "f4")
    found = wingbeat.convolve(gpu.put(a), gpu.put(b), "same", axes=1)
    assert_same(gpu.get(found), scipy.signal.fftconvolve(a, b, "same", axes=1))
    with pytest.raises(ValueError, match="same device"):
        wingbeat.convolve(gpu.put(a), b)


def test_work_follows_the_callers_stream(gpu, rng):
    x = noise(rng, (256, 65536), "c8")
    on_gpu = gpu.put(x)
    plan = wingbeat.Plan("fftn", on_gpu, axes=1)
    out = plan(on_gpu)
    gpu.synchronize()
    with gpu.new_stream():
        for _ in range(201):  # keeps the stream busy well past the call
            on_gpu *= -1
        found = gpu.get(plan(on_gpu, out)[-1])
    assert_same(found, scipy.fft.fft(-x[-1]))


def test_a_strided_tensor_is_not_copied(torch):
    x = torch.randn(2048, 512, dtype=torch.complex64, device="cuda")[::2].T
    plan = wingbeat.Plan("fftn", x, axes=0)
    out = plan(x)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    plan(x, out)
    assert torch.cuda.max_memory_allocated() - before < out.nbytes
    torch.testing.assert_close(out, torch.fft.fft(x, dim=0), rtol=1e-4, atol=1e-4)


def test_lazy_conjugates_gradients_and_graphs(torch):
    x = torch.randn(8, 1009, dtype=torch.complex128, device="cuda")
    torch.testing.assert_close(wingbeat.fft(x.conj()), torch.fft.fft(x.conj()))
    with pytest.raises(ValueError, match="no gradients"):
        wingbeat.fft(x.clone().requires_grad_())
    plan, graph = wingbeat.Plan("fftn", x, axes=1), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = plan(x)
    x.normal_()
    graph.replay()
    torch.testing.assert_close(y, torch.fft.fft(x))


def test_out_and_overwrite_x(gpu, rng):
    x = noise(rng, (6, 6, 40), "c8")
    on_gpu, expected = gpu.put(x), scipy.fft.fft(x)
    for out in (gpu.put(0 * x), gpu.put(0 * x).swapaxes(0, 1), on_gpu.swapaxes(0, 1)):
        assert wingbeat.fft(on_gpu, out=out) is out
        assert_same(gpu.get(out), expected)
    on_gpu = gpu.put(x)
    wingbeat.idctn(on_gpu, norm="ortho", overwrite_x=True)
    assert_same(gpu.get(on_gpu), scipy.fft.idctn(x, norm="ortho"))


def test_a_spectrogram_and_its_inverse(gpu, rng):
    x = noise(rng, (2, 3000), "f4")
    assert_same(gpu.get(wingbeat.spectrogram(gpu.put(x), 256)), wingbeat.spectrogram(x, 256))
    assert_same(gpu.get(wingbeat.istft(wingbeat.stft(gpu.put(x), 256), length=3000)), x)


def test_autograd_learns_that_a_saved_tensor_was_overwritten(torch):
    x, w = torch.ones(8, device="cuda"), torch.ones(8, device="cuda", requires_grad=True)
    loss = (x * w).sum()
    wingbeat.dct(x, overwrite_x=True)
    with pytest.raises(RuntimeError, match="modified by an inplace"):
        loss.backward()
