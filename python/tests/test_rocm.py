import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_rocm_arrays_go_to_their_own_gpu_even_beside_one_of_nvidias():
    tests = Path(os.environ.get("WINGBEAT_BUILD", "")) / "tests"
    if not (tests / "standin_hip" / "libamdhip64.so.6").exists():
        pytest.skip("needs the HIP stand-in")
    environment = os.environ | {
        "LD_LIBRARY_PATH": f"{tests / 'standin_hip'}:{tests / 'standin'}",
        "STANDIN_HIP_GPUS": "gfx1100,gfx942",
        "WINGBEAT_CACHE": "off",
    }
    client = Path(__file__).with_name("rocm_client.py")
    subprocess.run([sys.executable, client], env=environment, check=True, timeout=120)
