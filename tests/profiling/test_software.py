"""Profiles of the cpu backend. Shares are measured, so these ask only which steps show at all."""

import ctypes
import json
import math
import signal
import sys

import pytest

from pynqkem import InvalidInput, profiling, results
from pynqkem._core import native

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sampler needs Linux")

RING = {"hashing", "matrix_a", "noise_bytes", "sampling", "ntt", "products", "rest"}


def seen(times):
    return {step for step, count in times.samples.items() if count}


@pytest.fixture(params=["best", "portable"])
def code(request, monkeypatch):
    monkeypatch.setenv("PYNQKEM_CPU", request.param)
    return native.cpu_code()


@pytest.mark.parametrize("scheme", ["ML-KEM-768", "NewHope512-CPA"])
def test_a_ring_scheme_shows_each_of_its_steps(scheme, code):
    profile = profiling.profile_software(scheme, samples=2500)
    assert profile.code == code
    assert seen(profile.operations["encaps"]) >= RING
    decaps = profile.operations["decaps"]
    assert "randomness" not in seen(decaps)
    assert ("matrix_a" in seen(decaps)) == (scheme != "NewHope512-CPA")


@pytest.mark.usefixtures("code")
def test_frodo_s_time_is_in_the_partition_s_steps():
    profile = profiling.profile_software("FrodoKEM-640-SHAKE", batch=1, samples=1000)
    for times in profile.operations.values():
        assert seen(times) >= {"hashing", "matrix_a", "noise_bytes", "matmul"}
        assert times.share(*profile.partition) > 0.5


def test_amdahl_s_bound():
    times = profiling.StepTimes(8.0, {"ntt": 50, "sampling": 25, "rest": 25})
    assert (times.bound("ntt"), times.bound("ntt", "sampling", "ntt")) == (2, 4)
    assert times.bound(*times.samples) == math.inf
    assert times.error("ntt") == 0.05
    with pytest.raises(InvalidInput, match="no step 'NTT'"):
        times.share("NTT")


def test_the_normal_library_has_no_marks():
    assert not hasattr(native.library(), "pqk_profile")
    assert b"pqk_current_step" not in native.installed("pynqkem").read_bytes()
    assert hasattr(ctypes.CDLL(str(native.installed("pynqkem_profile"))), "pqk_profile")


def test_the_program_s_own_signal_handler_is_put_back():
    calls = []
    before = signal.signal(signal.SIGPROF, lambda *_: calls.append(1))
    try:
        profiling.profile_software("ML-KEM-512", samples=10)
        signal.raise_signal(signal.SIGPROF)
    finally:
        signal.signal(signal.SIGPROF, before)
    assert calls == [1]


def test_the_command_prints_and_saves(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(profiling.profile_software.__kwdefaults__, "samples", 200)
    assert "Partition" in cli("profile", "kyber512").stdout
    run = cli("profile", "kyber512", "--json", "--save", tmp_path / "run.json")
    encaps = json.loads(run.stdout)["operations"][1]
    assert sum(step["percent"]["value"] for step in encaps["steps"]) == pytest.approx(100)
    [row] = results.load(tmp_path / "run.json").select(operation="encaps", step="partition")
    assert row.figures["amdahl_bound"].value == encaps["partition"]["amdahl_bound"]["value"]
