"""The known answers on the boards' processors, in software and through the driver."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import hlsflow
from hlsflow import tools
from pynqkem import KEM, known_answers, overlays, targets
from pynqkem._core.catalogue import find_scheme
from pynqkem.bench.benchmark import OPERATIONS, Exchange
from pynqkem.targets import builds
from pynqkem.targets.runner import Runner

SMALLEST = ["NewHope512-CCA", "ML-KEM-512", "FrodoKEM-640-AES"]
HELPERS = ["common/secret.c", "common/error.c", "kem/modulus_check.c"]


@pytest.fixture(params=["vector", "portable"])
def code(request, monkeypatch):
    if request.param == "portable":
        monkeypatch.setenv("PYNQKEM_CPU", "portable")
    return request.param


def test_cpu(run_on, target, code, any_scheme):
    # Ten records fill the lanes of a vector and leave some over.
    with run_on(target, any_scheme) as kem:
        assert known_answers.check(kem, 1 if any_scheme.family == "frodo" else 10).problems() == []


@pytest.mark.parametrize("name", ["NewHope512-CCA", "ML-KEM-768", "Kyber1024", "FrodoKEM-640-AES"])
def test_forged_ciphertexts_give_the_same_secrets_as_here(run_on, target, name):
    with KEM(name, "cpu") as here, run_on(target, here.scheme) as there:
        honest = Exchange(here, 3)
        for operation in OPERATIONS:
            honest.run(operation)
        sks, forged = honest.outputs["sk"], honest.outputs["ct"].copy()
        forged[[0, 2], [0, -1]] ^= 1
        secrets = there.decaps_batch(sks, forged)
        assert np.array_equal(secrets, here.decaps_batch(sks, forged))
        assert (secrets == honest.outputs["sent"]).all(axis=1).tolist() == [False, True, False]


def test_the_word_wise_helpers(target, tmp_path):
    """The wipe and the modulus check have code of their own for ARMv7."""
    library = builds.ROOT / "sw" / "lib"
    sources = [builds.ROOT / "tests" / "lib" / "test_secret.c"]
    sources += [library / "src" / name for name in HELPERS]
    folders = [library / "include", library / "src", builds.ROOT / "hls" / "common"]
    flags = ["-O3", "-DPQK_VECTOR_CODE", *(f"-I{folder}" for folder in folders)]
    tools.run([target.compiler, *flags, *sources, "-o", tmp_path / "test"])
    assert subprocess.run([*builds.emulator(target), tmp_path / "test"]).returncode == 0


@pytest.mark.parametrize("name", SMALLEST)
def test_the_driver_on_csim(run_on, target, name, monkeypatch):
    scheme = find_scheme(name)
    monkeypatch.setenv("CXX", f"{target.triple}-g++")
    simulator = hlsflow.build_csim(overlays.load(scheme.family).design)
    with run_on(target, scheme, ["board", simulator]) as kem:
        assert known_answers.check(kem, 1).problems() == []
        assert all(report.cycles > 0 for report in kem.reports)


def test_a_cortex_a53_without_aes_instructions(tmp_path):
    """Every 64-bit processor of QEMU has them, so they are hidden from the library."""
    target, scheme = targets.find("cortex-a53"), find_scheme("FrodoKEM-640-AES")
    source, hider = Path(__file__).with_name("hide_aes.c"), tmp_path / "hide_aes.so"
    tools.run([target.compiler, "-shared", "-fPIC", source, "-o", hider])

    def instructions(*options):
        command = [*builds.counting_emulator(target), *options, builds.build(target) / "runner"]
        with Runner(command, scheme) as kem:
            assert known_answers.check(kem, 1).problems() == []
            return kem.reports[-1].instructions

    assert instructions("-E", f"LD_PRELOAD={hider}") > 2 * instructions()
