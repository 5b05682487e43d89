"""JAX's transforms on the GPU, beside NumPy's and its own on the CPU."""

from functools import partial

import changing
import checks
import jax
import jax.numpy as jnp
import jax.scipy.signal
import numpy as np
from checks import compare, noise, wide

jax.config.update("jax_enable_x64", True)


def as_on_the_cpu(function, x):
    with jax.default_device(jax.devices("cpu")[0]):
        wanted = np.asarray(jax.jit(function)(wide(x)))
    compare(np.asarray(jax.jit(function)(x)), wanted)


def filtered_energy(x):
    spectrum = jnp.fft.rfft2(x)
    ramp = jnp.arange(spectrum.shape[-1], dtype=x.dtype)
    return jnp.square(jnp.fft.irfft2(spectrum * ramp, x.shape[-2:])).sum()


def stft(x):
    return jax.scipy.signal.stft(x, nperseg=400, noverlap=240)[2]


checks.main(
    {
        **checks.transforms(jnp.fft, jnp.asarray, np.asarray),
        "changing sizes": partial(changing.sizes, jnp.fft, jnp.asarray, np.asarray, seed=1),
        "gradient": lambda: as_on_the_cpu(jax.grad(filtered_energy), noise("f4", (3, 40, 50))),
        "vmap": lambda: as_on_the_cpu(jax.vmap(jnp.fft.fft2, 1), noise("c8", (24, 5, 20))),
        "STFT": lambda: as_on_the_cpu(stft, noise("f4", (4, 16000))),
    }
)
