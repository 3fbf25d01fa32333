"""A test that takes `gpu` runs twice: on the emulator, and on a card if there is one."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pynqkem._backends.card import library
from pynqkem._core import native

ROOT = Path(__file__).parents[2]
TOOLS = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def _build(name, *options, **variables):
    """In build/, so that the next run and the other workers find it made."""
    if sys.platform != "linux":
        pytest.skip("CUDA and its emulator need Linux")
    folder, cmake = ROOT / "build" / name, shutil.which("cmake", path=TOOLS)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for command in (
            [cmake, "-S", Path(__file__).parent, "-B", folder, *options],
            [cmake, "--build", folder, "--parallel", str(os.cpu_count())],
        ):
            done = subprocess.run(
                command, capture_output=True, text=True, env=os.environ | variables
            )
            assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture(scope="session")
def emulated_build():
    return _build("cuda-emulated")


@pytest.fixture(scope="session")
def nvcc():
    fetched = ROOT / ".venv/nvcc/nvidia/cu13/bin"
    found = os.environ.get("CUDACXX") or shutil.which("nvcc", path=f"{TOOLS}{os.pathsep}{fetched}")
    if not found:
        pytest.skip("there is no nvcc; scripts/get-nvcc.sh installs one")
    return found


@pytest.fixture(scope="session")
def nvcc_build(nvcc):
    """Any warning fails it, as does a kernel that spills registers, and so secrets, to memory."""
    return _build(
        "cuda-nvcc",
        "-DPYNQKEM_CUDA=ON",
        CUDACXX=nvcc,
        CUDAARCHS="90-real" if library.obstacle() else "native",
        CUDAFLAGS="--Werror=all-warnings",
    )


@pytest.fixture(scope="session")
def card():
    if obstacle := library.obstacle():
        pytest.skip(f"needs an NVIDIA card: {obstacle}")


@pytest.fixture
def use_library(monkeypatch):
    """Puts the library of a build in the installed one's place."""

    def use(folder):
        loaded = native.load(folder / "libpynqkem.so", native._SIGNATURES)
        monkeypatch.setattr(native, "library", lambda: loaded)
        return loaded

    return use


@pytest.fixture
def emulator(emulated_build, use_library):
    """The library, with the controls of emulator/runtime.cu."""
    loaded = use_library(emulated_build)
    yield loaded
    loaded.emulator_reset()


@pytest.fixture(params=["emulator", "card"])
def gpu(request):
    request.getfixturevalue(request.param)
    return request.param
