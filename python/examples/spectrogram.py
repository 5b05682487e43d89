"""Draws the spectrogram of a WAV file, or of a made-up bird call."""

import argparse

import numpy as np
import wingbeat
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.io import wavfile

WINDOW, COLUMNS = 512, 1000


def bird_call(rate: int) -> NDArray[np.float64]:
    t = np.arange(2 * rate) / rate
    pitch = 2200 + 1400 * (t * 2.5 % 1) ** 2 + 250 * np.sin(2 * np.pi * 14 * t)
    phase = 2 * np.pi * np.cumsum(pitch) / rate
    call = np.sin(2.5 * np.pi * t) ** 2 * (np.sin(phase) + 0.2 * np.sin(2 * phase))
    return np.asarray(call + 0.01 * np.random.default_rng(0).standard_normal(t.size))


def read_sound(path: str) -> tuple[int, NDArray[np.float64]]:
    rate, sound = wavfile.read(path)
    if len(sound) < WINDOW:
        raise ValueError(f"it has {len(sound)} samples, and a window takes {WINDOW}")
    mono = sound.reshape(len(sound), -1).mean(axis=1)
    return rate, mono - mono.mean()  # 8-bit sound swings about 128


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sound", nargs="?")
    parser.add_argument("--output", default="spectrogram.png")
    arguments = parser.parse_args()
    try:
        rate, mono = read_sound(arguments.sound) if arguments.sound else (22050, bird_call(22050))
    except (OSError, ValueError) as error:
        parser.error(f"{arguments.sound}: {error}")

    hop = min(1 + len(mono) // COLUMNS, WINDOW // 2)
    power = wingbeat.spectrogram(mono, WINDOW, hop)
    decibels = 10 * np.log10(power / (power.max() or 1) + 1e-7)

    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots()
    extent = (0, len(mono) / rate, 0, rate / 2000)
    image = axes.imshow(decibels, "magma", origin="lower", aspect="auto", extent=extent)
    axes.set(xlabel="Time (s)", ylabel="Frequency (kHz)")
    figure.colorbar(image, label="dB")
    figure.savefig(arguments.output)
    print("Wrote", arguments.output)


if __name__ == "__main__":
    main()
