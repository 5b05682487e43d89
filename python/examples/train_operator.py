"""Trains a small Fourier neural operator to solve the screened Poisson equation u - u'' / 100 = f.

The model is plain PyTorch. The one line that names Wingbeat has each layer transform only the modes
that it keeps, forward and backward. Run it with WINGBEAT_LOG=plan to see what was fused.
"""

import argparse

import torch
from torch import Tensor, nn


class Layer(nn.Module):  # type: ignore[misc]
    """Mixes the channels of the lowest modes, and adds a pointwise mix of its input."""

    def __init__(self, width: int, modes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(width, width, modes, dtype=torch.cfloat) / width)
        self.skip = nn.Conv1d(width, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        low = torch.fft.rfft(x)[..., : self.weight.shape[-1]]
        mixed = torch.einsum("bik,iok->bok", low, self.weight)
        return nn.functional.gelu(torch.fft.irfft(mixed, n=x.shape[-1]) + self.skip(x))


def problems(count: int, points: int, device: str) -> tuple[Tensor, Tensor]:
    """Smooth random sources on a circle, and their exact solutions."""
    k = torch.arange(12, device=device)
    f = torch.randn(count, 1, len(k), dtype=torch.cfloat, device=device) / len(k) ** 0.5
    u = f / (1 + (2 * torch.pi * k) ** 2 / 100)
    return torch.fft.irfft(f, points, norm="forward"), torch.fft.irfft(u, points, norm="forward")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()

    torch.manual_seed(1)
    model = nn.Sequential(nn.Conv1d(1, 16, 1), Layer(16, 16), nn.Conv1d(16, 1, 1))
    model = torch.compile(model.to(arguments.device), backend="wingbeat")
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-2)
    for step in range(arguments.steps + 1):
        f, u = problems(32, 256, arguments.device)
        loss = nn.functional.mse_loss(model(f), u)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 20 == 0:
            print(f"step {step:4}  loss {loss.item():.6f}")


if __name__ == "__main__":
    main()
