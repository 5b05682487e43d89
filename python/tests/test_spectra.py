"""Filters, centred transforms and short-time transforms."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
import wingbeat
from agreement import assert_same, noise, to_host

SETTINGS = [
    {"n_fft": 64},
    {"n_fft": 45, "hop_length": 7, "window": "hamming", "pad_mode": "reflect"},
    {"n_fft": 64, "hop_length": 10, "win_length": 41, "window": "blackman"},
    {"n_fft": 32, "hop_length": 32, "window": "boxcar", "center": False},
    {"n_fft": 50, "hop_length": 20, "window": np.kaiser(50, 3), "center": False},
]


def apart(
    x, n_fft, hop_length=None, win_length=None, window="hann", center=True, pad_mode="constant"
):
    size = win_length or n_fft
    window = scipy.signal.get_window(window, size) if isinstance(window, str) else window
    window = np.pad(window, ((n_fft - size) // 2, (n_fft - size + 1) // 2))
    x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(n_fft // 2 * center,) * 2], pad_mode)
    frames = np.lib.stride_tricks.sliding_window_view(x, n_fft, -1)[
        ..., :: hop_length or size // 4, :
    ]
    return scipy.fft.rfft(frames * window.astype(x.dtype)).swapaxes(-1, -2)


def for_inverse(settings):
    return {name: value for name, value in settings.items() if name != "pad_mode"}


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize(("shape", "dtype"), [((350,), "f8"), ((2, 3, 417), "f4")])
def test_short_time_transforms(rng, xp, settings, shape, dtype):
    x = noise(rng, shape, dtype)
    there, expected = xp.asarray(x), apart(x, **settings)
    spectra = wingbeat.stft(there, **settings)
    assert type(spectra) is type(there)
    assert_same(spectra, expected)
    assert_same(wingbeat.spectrogram(there, **settings), abs(expected) ** 2)
    assert_same(wingbeat.spectrogram(there, power=1, **settings), abs(expected))
    assert_same(wingbeat.istft(spectra, length=320, **for_inverse(settings)), x[..., :320])


@pytest.mark.parametrize("settings", SETTINGS)
def test_librosa_agrees(rng, settings):
    librosa = pytest.importorskip("librosa")
    x = noise(rng, (2, 500), "f8")
    spectra = librosa.stft(x, **settings)
    assert_same(wingbeat.stft(x, **settings), spectra)
    changed = spectra * rng.random(spectra.shape)
    for length in (None, 333, 500, 700):
        options = for_inverse(settings) | {"length": length}
        expected = librosa.istft(changed, **options)
        np.testing.assert_allclose(wingbeat.istft(changed, **options), expected, 1e-9, 1e-12)


def test_samples_that_no_window_sees_are_zeros(xp):
    spectra = wingbeat.stft(xp.ones(40), 8, 12, window="boxcar", center=False)
    found = to_host(wingbeat.istft(spectra, 8, 12, window="boxcar", center=False, length=50))
    np.testing.assert_allclose(found, [i % 12 < 8 and i < 32 for i in range(50)], atol=1e-15)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_fft": 64, "center": False}, "a frame takes 64 samples"),
        ({"n_fft": 64, "pad_mode": "reflect"}, "too short to reflect"),
        ({"n_fft": 8, "pad_mode": "edge"}, "pad_mode must be"),
        ({"n_fft": 8, "hop_length": 0}, "hop_length is 0"),
        ({"n_fft": 8, "win_length": 9}, "win_length is 9"),
        ({"n_fft": 8, "window": "kaiser"}, "an array or one of"),
        ({"n_fft": 8, "window": np.ones(7)}, "8 real numbers"),
        ({"n_fft": 8, "power": 3}, "power must be"),
    ],
)
def test_a_mistake_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        wingbeat.spectrogram(np.ones(20), **options)


@pytest.mark.parametrize(("dtype", "held"), [("f4", "f4"), ("f4", "c8"), ("f8", "c16")])
def test_filters(rng, xp, dtype, held):
    x, h = noise(rng, (3, 10, 15), dtype), noise(rng, (12, 15), held)
    there, s, axes = xp.asarray(x), (12, 15), (1, 2)
    expected = scipy.fft.ifft2(scipy.fft.fft2(x, s) * h)
    assert_same(wingbeat.fftfilter(there, xp.asarray(h), s, axes), expected)
    expected = scipy.fft.irfft2(scipy.fft.rfft2(x, s) * h[:, :8], s)
    assert_same(wingbeat.rfftfilter(there, xp.asarray(h)[:, :8], s, axes), expected)
    with pytest.raises(ValueError, match="does not broadcast"):
        wingbeat.rfftfilter(there, xp.asarray(h), s, axes)


@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("axes", [None, (2, 0), -2])
def test_centred_transforms(rng, xp, dtype, axes):
    x = noise(rng, (5, 8, 15), dtype)
    for ours, theirs in ((wingbeat.fftc, scipy.fft.fftn), (wingbeat.ifftc, scipy.fft.ifftn)):
        expected = np.fft.fftshift(theirs(np.fft.ifftshift(x, axes), axes=axes, norm="ortho"), axes)
        assert_same(ours(xp.asarray(x), axes, "ortho"), expected)
