"""Opening, naming and closing a KEM."""

import dataclasses
import gc
import platform
import subprocess
import sys
import warnings

import pytest

import hlsflow
import pynqkem
from pynqkem import KEM, BackendUnavailable, ExperimentalWarning, InvalidInput
from pynqkem._backends.simulated.board import SimulatedBoard


def test_the_schemes_and_their_sizes():
    assert [dataclasses.astuple(scheme) for scheme in pynqkem.schemes()[:5]] == [
        ("NewHope512-CPA", "newhope", 928, 896, 1088, 32, 32, 32, False),
        ("NewHope512-CCA", "newhope", 928, 1888, 1120, 32, 64, 32, False),
        ("NewHope1024-CPA", "newhope", 1824, 1792, 2176, 32, 32, 32, False),
        ("NewHope1024-CCA", "newhope", 1824, 3680, 2208, 32, 64, 32, False),
        ("NewHope512-CPA-Trivium", "newhope", 928, 896, 1088, 32, 32, 32, True),
    ]


def test_the_frodo_schemes_and_their_sizes():
    salted = {
        640: (9616, 19888, 9752, 16, 64, 48),
        976: (15632, 31296, 15792, 24, 88, 72),
        1344: (21520, 43088, 21696, 32, 112, 96),
    }
    unsalted = {
        640: (9616, 19888, 9720, 16, 48, 16),
        976: (15632, 31296, 15744, 24, 64, 24),
        1344: (21520, 43088, 21632, 32, 80, 32),
    }
    standard = [
        (f"{variant}-{n}-{generator}", "frodo", *sizes[n], False)
        for variant, sizes in (("FrodoKEM", salted), ("eFrodoKEM", unsalted))
        for n in sizes
        for generator in ("AES", "SHAKE")
    ]
    ours = [(f"FrodoKEM-{n}-Trivium", "frodo", *salted[n], True) for n in salted]
    assert [dataclasses.astuple(scheme) for scheme in pynqkem.schemes()[5:20]] == standard + ours


@pytest.mark.parametrize("name", ["newhope1024cca", "NEW_HOPE-1024_CCA", " NewHope1024-CCA\r\n"])
def test_names_match_loosely(name):
    assert repr(KEM(name, backend="CPU")) == "KEM('NewHope1024-CCA', backend='cpu')"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["NewHope1042-CCA"], "unknown scheme 'NewHope1042-CCA'; did you mean NewHope1024-CCA"),
        (["RSA"], "unknown scheme 'RSA'; expected one of NewHope512-CPA, "),
        (["NewHope512-CPA\0"], "unknown scheme"),
        (["x" * 10**6], r"unknown scheme 'x+\.\.\.x+'; expected"),
        ([512], "the scheme must be a name .* got int"),
        (["NewHope512-CPA", "rlt"], "unknown backend 'rlt'; did you mean rtl"),
        (["NewHope512-CPA", None], "the backend must be a name"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_an_unknown_name_gets_the_nearest(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        KEM(*arguments)


def test_only_an_experimental_scheme_warns():
    with pytest.warns(ExperimentalWarning, match="80 bits") as caught:
        KEM("NewHope512-CPA-Trivium")
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        KEM("NewHope512-CPA")


def test_auto_is_cpu_without_a_board():
    kem = KEM("NewHope512-CPA")
    assert (kem.backend, kem.overlay, kem.cycles, kem.traffic) == ("cpu", None, None, None)


def test_a_backend_that_is_not_here_says_why():
    with pytest.raises(BackendUnavailable, match=r"fpga .* no Zynq board"):
        KEM("NewHope512-CPA", "fpga")


def test_a_named_backend_is_never_replaced(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    obstacle = hlsflow.rtl_obstacle()
    with pytest.raises(BackendUnavailable) as caught:
        KEM("NewHope512-CPA", "rtl")
    assert obstacle in str(caught.value)


def test_calls_without_coins_are_random(any_scheme):
    with KEM(any_scheme) as kem:
        pks, sks = kem.keygen_batch(5)
        cts, sss = kem.encaps_batch([pks[0]] * 5)
        assert kem.keygen() != kem.keygen()
    for rows in (pks, sks[:, -32:], cts, sss):
        assert len(set(map(bytes, rows))) == 5


SMALL_STACK = """
import threading
from concurrent.futures import ThreadPoolExecutor
from pynqkem import KEM, known_answers

def check(name):
    with KEM(name) as kem:
        return known_answers.check(kem, 1).passed

threading.stack_size(64 * 1024)
names = ["NewHope1024-CCA", "FrodoKEM-1344-AES", "FrodoKEM-1344-SHAKE", "FrodoKEM-1344-Trivium"]
print(sum(ThreadPoolExecutor(1).map(check, names)))
"""


@pytest.mark.skipif(platform.machine() == "aarch64", reason="threads there have 128 KiB at least")
def test_a_stack_of_64_kib_is_enough():
    """In a process of its own, which an overflow would end."""
    assert subprocess.check_output([sys.executable, "-c", SMALL_STACK], text=True) == "4\n"


def test_only_rtl_counts_cycles(simulated_backend):
    with KEM("NewHope512-CPA", simulated_backend) as kem:
        cycles, traffic = kem.cycles, kem.traffic
        kem.keygen()
    assert kem.cycles > cycles if simulated_backend == "rtl" else kem.cycles is None
    assert kem.traffic.round_trips == traffic.round_trips + 1
    assert kem.traffic.bytes_from_device == traffic.bytes_from_device + 896 + 928 + 24
    assert kem.overlay == "newhope"


def test_a_closed_kem_says_so(backend):
    with KEM("NewHope512-CPA", backend) as kem:
        pk, _ = kem.keygen()
    kem.close()
    for call in (kem.keygen, kem.__enter__, lambda: kem.encaps(pk), lambda: kem.keygen_batch(0)):
        with pytest.raises(InvalidInput, match="closed"):
            call()


def test_a_forgotten_kem_releases_its_board(monkeypatch):
    allocated_at_close = []

    class Board(SimulatedBoard):
        def close(self):
            allocated_at_close.append(self.allocated_bytes())
            super().close()

    monkeypatch.setattr("pynqkem._backends.simulated.backend.SimulatedBoard", Board)
    KEM("NewHope512-CPA", "csim").keygen()
    gc.collect()
    assert allocated_at_close == [0]
