"""The library with nvcc and without, and what it says where it cannot run."""

import ctypes
import subprocess

import pytest

from pynqkem import KEM, BackendUnavailable, Kernels, cuda
from pynqkem._backends.card import library


def test_nvcc_s_library_needs_no_driver_and_shows_only_our_calls(nvcc_build):
    def listing(*command):
        return subprocess.check_output([*command, nvcc_build / "libpynqkem.so"], text=True)

    exported = listing("nm", "--dynamic", "--defined-only", "--format=just-symbols").split()
    assert "pqk_open_cuda" in exported
    assert [name for name in exported if not name.startswith("pqk_")] == []
    needed = [line for line in listing("readelf", "--dynamic").splitlines() if "NEEDED" in line]
    assert needed
    assert [line for line in needed if "cuda" in line] == []


def test_without_a_driver_it_says_so_and_cpu_still_works(nvcc_build, use_library, cli):
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        use_library(nvcc_build)
    else:
        pytest.skip("this machine has a driver")
    with pytest.raises(BackendUnavailable, match="no NVIDIA driver is installed; install"):
        KEM("ML-KEM-768", "cuda")
    with pytest.raises(BackendUnavailable, match="no NVIDIA driver"):
        cuda.pinned_empty(1)
    assert cli("kat", "ML-KEM-768", "--backend", "cpu").exit_code == 0


@pytest.mark.parametrize(
    "command", ["bench", "kat", "tune Kyber512", "energy", "demo", "keygen", "steps"]
)
def test_without_nvcc_every_command_says_what_to_install(cli, command, tmp_path):
    if "built without CUDA" not in (library.obstacle() or ""):
        pytest.skip("the installed library has the CUDA code")
    arguments = command.split() + ["--backend", "cuda"] * (command != "steps")
    if command == "keygen":
        arguments += ["Kyber512", "--public", tmp_path / "pk", "--secret", tmp_path / "sk"]
    done = cli(*arguments)
    assert done.exit_code == 3
    assert "install the CUDA toolkit" in " ".join(done.stderr.split())


def test_a_hidden_card_is_named_as_the_cause(emulator, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(BackendUnavailable, match=r"sees no card.*CUDA_VISIBLE_DEVICES"):
        KEM("ML-KEM-768", "cuda")


def test_an_unknown_family_is_refused(emulated_build):
    done = subprocess.run([emulated_build / "unknown_family"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_what_the_backend_lacks_is_refused(gpu):
    with pytest.raises(BackendUnavailable, match="only the standard schemes"):
        KEM("FrodoKEM-640-Trivium", "cuda")
    with pytest.raises(ValueError, match="cuda backend has no overlay"):
        KEM("ML-KEM-768", "cuda", overlay="mlkem")
    with pytest.raises(BackendUnavailable, match="pynqkem steps"):
        Kernels("cuda")
