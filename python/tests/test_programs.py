"""The examples, and the package as a command."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import wingbeat
from matplotlib.image import imread
from PIL import Image
from scipy.io import wavfile


def example(name):
    return runpy.run_path(Path(__file__).parents[1] / "examples" / f"{name}.py")


def test_the_module_runs_the_command():
    printed = subprocess.check_output([sys.executable, "-m", "wingbeat", "--version"], text=True)
    assert printed == f"wingbeat {wingbeat.__version__}\n"


@pytest.mark.parametrize("name", ["spectrogram", "sharpen"])
def test_an_example_ends_in_a_picture(name, tmp_path, monkeypatch, capsys):
    main = example(name)["main"]
    monkeypatch.setattr(sys, "argv", [name, "--output", str(tmp_path / "out.png")])
    main()
    assert imread(tmp_path / "out.png")[..., :3].std() > 0.1

    monkeypatch.setattr(sys, "argv", [name, __file__])
    with pytest.raises(SystemExit):
        main()
    assert f"error: {__file__}: " in capsys.readouterr().err


def test_a_picture_reads_alike_at_any_depth(tmp_path):
    ramp = np.arange(256, dtype="u1").reshape(16, 16)
    for name, pixels in [("8.png", ramp), ("8.tif", ramp), ("16.tif", ramp.astype("u2") * 257)]:
        Image.fromarray(pixels).save(tmp_path / name)
        picture = example("sharpen")["read_picture"](tmp_path / name)
        np.testing.assert_allclose(picture[..., 0], ramp / 255, atol=1e-6)


def test_a_sound_reads_alike_at_any_depth(tmp_path):
    read, wave = example("spectrogram")["read_sound"], np.tile([50, -50], 300)
    for samples in ((wave + 128).astype("u1"), np.c_[wave, wave].astype("i2")):
        wavfile.write(tmp_path / "sound.wav", 8000, samples)
        np.testing.assert_array_equal(read(tmp_path / "sound.wav")[1], wave)
    wavfile.write(tmp_path / "sound.wav", 8000, np.zeros(100))
    with pytest.raises(ValueError, match="100 samples"):
        read(tmp_path / "sound.wav")
