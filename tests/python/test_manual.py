"""Runs the snippets of README.md and docs/.

- A `c` block with a main() is built against the drop-in or native library, and must exit with 0.
- The `python` blocks of a page run in order, as one program. Those for PyTorch or a GPU need it.
- In an `sh` block, each line that asks the wingbeat command about one case must succeed.
- An `sh` block that starts with `cc`, and a `cmake` block that finds the package, build a program
  against a fresh installation.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["WINGBEAT_BUILD"])
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
LIBRARIES = {"cufft": ["-lcufft"], "fftw3": ["-lfftw3", "-lfftw3f"]}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def each(language, wanted):
    return [
        pytest.param(block, id=f"{page.name}-{i}")
        for page in PAGES
        for i, block in enumerate(blocks(page, language))
        if re.search(wanted, block, re.MULTILINE)
    ]


@pytest.mark.parametrize("source", each("c", r"^int main\("))
def test_c(source, tmp_path):
    if "mpi.h" in source or "cufftMp.h" in source:
        pytest.skip("needs several processes")
    (tmp_path / "snippet.c").write_text(source)
    flags = [f"-I{ROOT}/include", f"-I{ROOT}/include/wingbeat"]
    for folder in (BUILD / "lib", BUILD / "lib" / "wingbeat"):
        flags += [f"-L{folder}", f"-Wl,-rpath,{folder}"]
    flags += [flag for name, each in LIBRARIES.items() if f"<{name}" in source for flag in each]
    command = ["cc", "-Wall", "-Werror", "snippet.c", *flags, "-lwingbeat", "-lm"]
    subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run(["./a.out"], cwd=tmp_path, check=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder with the programs that the manual names, where Wingbeat is installed."""
    prefix = tmp_path / "prefix"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    monkeypatch.setenv("PATH", str(prefix / "bin"), os.pathsep)
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("pkgconfig"))))
    (tmp_path / "tone.c").write_text(blocks(ROOT / "docs/getting-started.md", "c")[0])
    (tmp_path / "program.c").symlink_to(ROOT / "tests/install/consumer/drop_in.c")
    (tmp_path / "include").symlink_to(ROOT / "include")
    (tmp_path / "build").symlink_to(BUILD)
    return tmp_path


@pytest.mark.parametrize("block", each("sh", r"\Acc "))
def test_compiling(block, project):
    subprocess.run(["sh", "-ec", block], cwd=project, check=True)


@pytest.mark.parametrize("block", each("cmake", r"^find_package\(wingbeat"))
def test_cmake(block, project):
    start = "cmake_minimum_required(VERSION 3.18)\nproject(tone C)\n"
    (project / "CMakeLists.txt").write_text(start + block)
    script = "cmake -S . -B built; cmake --build built; built/tone"
    subprocess.run(["sh", "-ec", script], cwd=project, check=True)


def can_run(block):
    probes = {
        "torch": "torch.cuda.is_available()" if "cuda" in block else "True",
        "cupy": "cupy.is_available()",
    }
    return all(
        subprocess.run([sys.executable, "-c", f"import {name}; assert {probe}"]).returncode == 0
        for name, probe in probes.items()
        if f"import {name}" in block
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_python(page, tmp_path):
    program = "\n".join(filter(can_run, blocks(page, "python")))
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


COMMAND = r"^(?:build/bin/)?wingbeat ((?:info|check|(?:plan|bench) \w+ b?f\d\d )[^|>\n]*)"


@pytest.mark.parametrize("block", each("sh", COMMAND))
def test_command(block):
    for line in re.findall(COMMAND, block, re.MULTILINE):
        arguments = shlex.split(line, comments=True)
        brief = ["--no-peer", "--rounds=1"] if arguments[0] == "bench" else []
        subprocess.run([BUILD / "bin" / "wingbeat", *arguments, *brief], check=True)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_anchors(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text()):
        assert anchor in anchors(page.parent / target if target else page), f"{target}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)[^)\s]*\)", page.read_text()):
        if re.fullmatch(r"[\w./-]+[./][\w./-]*", target):
            assert (page.parent / target).exists(), target
