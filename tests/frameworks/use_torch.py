"""PyTorch's transforms on the GPU, beside NumPy's and its own on the CPU."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import changing
import checks
import numpy as np
import torch
from checks import compare, noise, wide

GPU = "cuda"


def upload(x):
    return torch.tensor(x, device=GPU)


def download(x):
    return x.detach().cpu().resolve_conj().numpy()


def as_on_the_cpu(function, x):
    compare(download(function(upload(x))), download(function(torch.tensor(wide(x)))))


def gradient(loss):
    return lambda x: torch.autograd.grad(loss(x.requires_grad_()), x)[0]


def filtered_energy(x):
    spectrum = torch.fft.rfft2(x, norm="ortho")
    ramp = torch.arange(spectrum.shape[-1], device=x.device)
    return torch.fft.irfft2(spectrum * ramp, x.shape[-2:]).square().sum()


def quartic(z):
    return torch.fft.fftn(z).abs().pow(4).sum()


def stft(x):
    window = torch.hann_window(400, dtype=x.dtype, device=x.device)
    return torch.stft(x, 400, 160, window=window, return_complex=True)


def istft(x):
    window = torch.hann_window(400, dtype=x.dtype, device=x.device)
    return torch.istft(stft(x), 400, 160, window=window)


def half():
    x = noise("f2", (8, 512))
    found = torch.view_as_real(torch.fft.rfft(upload(x))).float()
    compare(download(torch.view_as_complex(found)), np.fft.rfft(wide(x)), real_bytes=2)


def side_stream():
    x = noise("c8", (4, 1 << 16))
    with torch.cuda.stream(torch.cuda.Stream()):
        compare(download(torch.fft.fft(upload(x) * 2)), np.fft.fft(wide(x) * 2))


def graph(shape=(2, 1 << 17)):
    x = upload(noise("c8", shape))
    torch.fft.fft(x)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        y = torch.fft.fft(x)
    for seed in (1, 2):
        host = noise("c8", x.shape, seed)
        x.copy_(upload(host))
        captured.replay()
        compare(download(y), np.fft.fft(wide(host)))


def two_graphs():
    """Both come from one cached plan, run side by side, and outlive the cache."""
    inputs = [upload(noise("c8", (32, 512, 512), seed)) for seed in range(2)]
    alone = [torch.fft.fft2(x) for x in inputs]
    graphs, outputs = [torch.cuda.CUDAGraph() for _ in inputs], []
    for captured, x in zip(graphs, inputs, strict=True):
        with torch.cuda.graph(captured):
            outputs.append(torch.fft.fft2(x))
    torch.backends.cuda.cufft_plan_cache.clear()
    streams = [torch.cuda.Stream() for _ in inputs]
    for i in range(20):
        with torch.cuda.stream(streams[i % 2]):
            graphs[i % 2].replay()
    torch.cuda.synchronize()
    assert all(map(torch.equal, outputs, alone))


def changing_sizes_in_graphs():
    """The first plan to be captured has only been interpreted."""
    for first in (1000, 50_000):
        for n in range(first, first + 6):
            torch.fft.fft(upload(noise("c8", (3, n))))
        graph((3, first + 6))


def changing_sizes_on_threads():
    def job(seed):
        with torch.cuda.stream(torch.cuda.Stream()):
            changing.sizes(torch.fft, upload, download, seed, count=12)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(job, (3, 4, 5, 5)))


checks.main(
    {
        **checks.transforms(torch.fft, upload, download),
        "gradient, real": lambda: as_on_the_cpu(
            gradient(filtered_energy), noise("f4", (3, 40, 50))
        ),
        "gradient, complex": lambda: as_on_the_cpu(gradient(quartic), noise("c16", (6, 10, 14))),
        "STFT": lambda: as_on_the_cpu(stft, noise("f4", (4, 16000))),
        "inverse STFT": lambda: as_on_the_cpu(istft, noise("f4", (4, 16000))),
        "overlapping frames": lambda: as_on_the_cpu(
            lambda x: torch.fft.rfft(x.unfold(0, 256, 64)), noise("f4", (8192,))
        ),
        "half": half,
        "side stream": side_stream,
        "CUDA graph": graph,
        "two CUDA graphs": two_graphs,
        "changing sizes": partial(changing.sizes, torch.fft, upload, download),
        "changing sizes, in graphs": changing_sizes_in_graphs,
        "changing sizes, on threads": changing_sizes_on_threads,
    }
)
