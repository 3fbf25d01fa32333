"""The backend stops a build only if it was asked for."""

import ctypes
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CMAKE = Path(sys.executable).with_name("cmake")

# What a script named nvcc does before it runs the real one, a variable, and what is then said.
FAULTS = {
    "broken_nvcc": ("echo no luck >&2; exit 1", {}, "no luck"),
    "host_compiler": ("", {"CUDAHOSTCXX": "/bin/false"}, "host compiler"),
    "unknown_card": ("", {"CUDAARCHS": "11"}, "compute_11"),
    "our_sources": ('case "$*" in *src/cuda/*) echo no luck >&2; exit 1; esac', {}, "no luck"),
}
# Compiling the real sources takes a minute, and nvcc_build does that.
EMPTY_SOURCES = """for word; do
  shift; case $word in */src/cuda/*.cu) word=$(dirname "$0")/empty.cu; esac; set -- "$@" "$word"
done"""


@pytest.fixture
def build(nvcc, tmp_path):
    """Configures, and builds a target, with the script first on the PATH."""

    def run(script, variables, target, *options, cmake=CMAKE):
        (tmp_path / "empty.cu").touch()
        (tmp_path / "nvcc").write_text(f'#!/bin/sh\n{script}\nexec {shlex.quote(nvcc)} "$@"\n')
        (tmp_path / "nvcc").chmod(0o755)
        inherited = {name: value for name, value in os.environ.items() if name != "CUDACXX"}
        ours = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "CUDAARCHS": "90-real"}
        folder, said = tmp_path / "build", ""
        for arguments in (
            ["-S", ROOT, "-B", folder, "-DCMAKE_BUILD_TYPE=None", *options],
            ["--build", folder, "--target", target],
        ):
            done = subprocess.run(
                [cmake, *arguments],
                env=inherited | ours | variables,
                capture_output=True,
                text=True,
                check=False,
            )
            said += done.stdout + done.stderr
            if done.returncode:
                break
        return done.returncode, " ".join(said.split())

    return run


def cases():
    marks = {name: pytest.mark.full for name in FAULTS if name != "our_sources"}
    return [pytest.param(*FAULTS[name], id=name, marks=marks.get(name, ())) for name in FAULTS]


@pytest.mark.parametrize(("script", "variables", "reason"), cases())
def test_unasked_it_is_left_out_with_the_reason(build, tmp_path, script, variables, reason):
    status, said = build(script, variables, "pynqkem")
    assert status == 0, said
    assert reason in said.partition("Going on without the cuda backend")[2]
    library = ctypes.CDLL(str(tmp_path / "build/libpynqkem.so"))
    library.pqk_last_error.restype = ctypes.c_char_p
    assert library.pqk_cuda_describe(None) != 0
    assert b"-DPYNQKEM_CUDA=ON" in library.pqk_last_error()


@pytest.mark.parametrize(("script", "variables", "reason"), cases())
def test_asked_for_it_fails_with_the_reason(build, script, variables, reason):
    status, said = build(script, variables, "pynqkem_cuda_objects", "-DPYNQKEM_CUDA=ON")
    assert status != 0
    assert reason in said


@pytest.mark.full
def test_unasked_it_is_built_even_by_a_cmake_that_does_not_know_the_dialect(build, tmp_path):
    """Ubuntu 22.04 has this one. Debian 12's 3.25.1 is the last of the kind."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", tmp_path / "old"]
    subprocess.run([*pip, "cmake==3.22.1"], check=True)
    cmake = tmp_path / "old/cmake/data/bin/cmake"
    cmake.chmod(0o755)
    options = ["pynqkem_cuda_objects", "-DCMAKE_VERBOSE_MAKEFILE=ON"]
    status, said = build(EMPTY_SOURCES, {}, *options, cmake=cmake)
    assert status == 0, said
    assert "-std=c++20" in said
