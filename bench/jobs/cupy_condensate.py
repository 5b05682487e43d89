"""Evolves a trapped Bose-Einstein condensate on 256^3 points by the split-step method, in CuPy."""

import time

import cupy as cp

SIZE, BOX, STEPS, DT, COUPLING = 256, 16.0, 3000, 5e-4, 5.0

potential_step = cp.ElementwiseKernel(
    "float32 trap, float32 coupling, float32 dt",
    "complex64 psi",
    """const float density = psi.real() * psi.real() + psi.imag() * psi.imag();
       psi *= exp(complex<float>(0.0f, -dt * (trap + coupling * density)));""",
    "potential_step",
)


def squared_radius(axis: cp.ndarray) -> cp.ndarray:
    square = (axis * axis).astype(cp.float32)
    return square[:, None, None] + square[None, :, None] + square[None, None, :]


def main() -> None:
    r2 = squared_radius(cp.linspace(-BOX / 2, BOX / 2, SIZE, endpoint=False))
    k2 = squared_radius(2 * cp.pi * cp.fft.fftfreq(SIZE, BOX / SIZE))
    kinetic = (cp.exp(-0.5j * DT * k2) / SIZE**3).astype(cp.complex64)
    psi, trap = cp.exp(-r2 / 2).astype(cp.complex64), r2 / 2
    start = time.perf_counter()
    for _ in range(STEPS):
        potential_step(trap, cp.float32(COUPLING), cp.float32(DT), psi)
        spectrum = cp.fft.fftn(psi)
        spectrum *= kinetic
        psi = cp.fft.ifftn(spectrum, norm="forward")
    density = cp.abs(psi) ** 2
    print(float((density * r2).sum() / density.sum()), time.perf_counter() - start)


if __name__ == "__main__":
    main()
