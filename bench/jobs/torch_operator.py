"""Trains a Fourier neural operator (Li et al., 2021) to blur 256 x 256 fields, in PyTorch."""

import time

import torch
from torch import nn

SIZE, WIDTH, MODES, LAYERS, BATCH, STEPS = 256, 32, 16, 4, 16, 200


class SpectralLayer(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        shape = (2, WIDTH, WIDTH, MODES, MODES)
        self.weights = nn.Parameter(torch.randn(shape, dtype=torch.complex64) / WIDTH**2)
        self.bypass = nn.Conv2d(WIDTH, WIDTH, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        spectrum = torch.fft.rfft2(x)
        mixed = torch.zeros_like(spectrum)
        for weights, rows in zip(self.weights, (slice(MODES), slice(-MODES, None)), strict=True):
            mixed[..., rows, :MODES] = torch.einsum(
                "bixy,ioxy->boxy", spectrum[..., rows, :MODES], weights
            )
        return nn.functional.gelu(torch.fft.irfft2(mixed) + self.bypass(x))


def main() -> None:
    torch.manual_seed(0)
    layers = [SpectralLayer() for _ in range(LAYERS)]
    model = nn.Sequential(nn.Conv2d(1, WIDTH, 1), *layers, nn.Conv2d(WIDTH, 1, 1)).cuda()
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    start = time.perf_counter()
    for _ in range(STEPS):
        field = torch.randn(BATCH, 1, SIZE, SIZE, device="cuda")
        blurred = nn.functional.avg_pool2d(field, 9, stride=1, padding=4)
        loss = nn.functional.mse_loss(model(field), blurred)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(loss.item(), time.perf_counter() - start)


if __name__ == "__main__":
    main()
