"""One user: known answers, the clock, the caches, the wrong files, and attaching."""

import json

import numpy as np
import pynq
import pytest
from rigs import BOARDS, gives_known_answers

from pynqkem import KEM, Attached, BackendUnavailable, DeviceError, Kernels

on_each_board = pytest.mark.parametrize("rig", BOARDS, indirect=True)


@on_each_board
def test_every_family_gives_its_known_answers(rig):
    schemes = {"newhope": "NewHope1024-CCA", "mlkem": "ML-KEM-768", "frodo": "FrodoKEM-640-AES"}
    if rig.soc.board_type.name != BOARDS[0]:
        del schemes["frodo"]
    for family, scheme in schemes.items():
        rig.build(family)
        before = rig.device.allocations
        with KEM(scheme, "fpga") as kem:
            assert gives_known_answers(kem)
            assert (kem.overlay, kem.route, kem.cycles) == (family, "open", None)
            assert rig.device.allocations - before == 4
            assert rig.device.is_wiped()
    assert rig.soc.loads == list(schemes)


def test_auto_needs_the_schemes_own_overlay(rig):
    rig.build("mlkem")
    with KEM("Kyber512") as built, KEM("NewHope512-CPA") as other, Kernels() as kernels:
        assert (built.backend, other.backend, kernels.backend) == ("fpga", "cpu", "cpu")
    with pytest.raises(BackendUnavailable, match="pynqkem build newhope --board"):
        KEM("NewHope512-CPA", "fpga")


def test_single_kernels(rig):
    bit, board = rig.build("kernels"), rig.soc.board_type
    polynomial = np.arange(256).reshape(1, 256)
    expected = Kernels("cpu").ntt(polynomial, ring="mlkem")
    for overlay in (None, bit, Attached(dma=board.dma_base, reset=board.reset_base)):
        with Kernels(overlay=overlay) as kernels:
            assert kernels.backend == "fpga"
            assert (kernels.ntt(polynomial, ring="mlkem") == expected).all()
    with KEM("NewHope512-CPA", overlay="kernels") as kem:
        assert gives_known_answers(kem)
    assert rig.soc.loads == ["kernels"]


@on_each_board
@pytest.mark.parametrize(
    ("timed", "divisor", "expected"),
    [
        (100, 16, {"PYNQ-Z2": 100, "KV260": 99.999}),  # PYNQ alone leaves it too slow
        (120, 5, {"PYNQ-Z2": 111.111, "KV260": 115.383}),  # too fast, as is the nearest rate
    ],
)
def test_the_clock_is_the_fastest_that_was_timed(rig, timed, divisor, expected):
    bit = rig.build("mlkem", timed_mhz=timed, divisor=divisor)
    pynq.Overlay(str(bit))
    assert abs(rig.soc.clock_mhz() - timed) > 5
    with KEM("ML-KEM-512", "fpga") as kem:
        due = pytest.approx(expected[rig.soc.board_type.name], abs=0.001)
        assert (kem.clock_mhz, rig.soc.clock_mhz()) == (due, due)
        pynq.Clocks.fclk0_mhz = 250
        assert gives_known_answers(kem)
        assert (rig.soc.clock_mhz(), len(rig.soc.loads)) == (due, 2)


def test_a_clock_that_stays_too_high_is_refused(rig, monkeypatch):
    rig.build("mlkem", timed_mhz=40)
    write = rig.soc.write
    monkeypatch.setattr(rig.soc, "write", lambda at, word: at in rig.soc.words or write(at, word))
    with pytest.raises(BackendUnavailable, match="above the 40 MHz"):
        KEM("ML-KEM-512", "fpga")


@pytest.mark.parametrize("sync", ["flush", "invalidate"])
def test_the_model_notices_a_missing_sync(rig, kem, monkeypatch, sync):
    with monkeypatch.context() as patch:
        patch.setattr(rig.device, sync, lambda *arguments: None)
        with pytest.raises(DeviceError):
            kem.keygen()
    assert gives_known_answers(kem)


def test_syncs_cover_only_the_bytes_used(rig, kem):
    before, rig.device.synced_bytes = kem.traffic, 0
    kem.keygen()
    moved = kem.traffic.bytes_to_device + kem.traffic.bytes_from_device
    moved -= before.bytes_to_device + before.bytes_from_device
    assert (kem.link.is_coherent, rig.device.synced_bytes) == (False, 2 * moved)


def test_a_link_that_damages_bytes_does_not_open(rig, monkeypatch):
    rig.build("mlkem")
    fetch = rig.soc.fetch

    def spoilt(address, size):
        data = bytearray(fetch(address, size))
        if any(data[200:300]):
            data[256] ^= 1
        return bytes(data)

    monkeypatch.setattr(rig.soc, "fetch", spoilt)
    with pytest.raises(DeviceError, match="failed its checksum"):
        KEM("ML-KEM-512", "fpga")


def test_the_wrong_files_are_refused(rig):
    bit = rig.build("mlkem", engine="newhope")
    with pytest.raises(BackendUnavailable, match="holds another design"):
        KEM("ML-KEM-512", "fpga")
    with pytest.raises(BackendUnavailable, match="for the family mlkem"):
        KEM("NewHope512-CPA", overlay=bit)
    rig.build("mlkem", dma=rig.soc.board_type.dma_base + 0x10_0000)
    with pytest.raises(BackendUnavailable, match="has no block `dma`"):
        KEM("ML-KEM-512", "fpga")
    bit.with_suffix(".hwh").write_text("<EDK")
    with pytest.raises(BackendUnavailable, match="PYNQ could not load"):
        KEM("ML-KEM-512", "fpga")
    manifest = bit.with_suffix(".json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"board": "ZCU104"}))
    with pytest.raises(BackendUnavailable, match="built for the ZCU104"):
        KEM("ML-KEM-512", overlay=bit)
    assert rig.soc.loads == ["newhope"]


def test_a_stale_bitstream_runs_with_a_warning(rig):
    manifest = rig.build("mlkem").with_suffix(".json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"source_sha256": "0"}))
    with pytest.warns(UserWarning, match="stale.*pynqkem build mlkem"):
        KEM("ML-KEM-512", "fpga").close()


def attach_to_own_design(rig, **options):
    board = rig.soc.board_type
    engine = Attached(dma=np.uint32(board.dma_base + 0x10_0000), reset=board.reset_base, **options)
    pynq.Overlay(str(rig.build("mine", engine="mlkem", dma=engine.dma)))
    return engine


def test_attaching_programs_and_clocks_nothing(rig):
    engine = attach_to_own_design(rig)
    words = dict(rig.soc.words)
    with pytest.raises(BackendUnavailable, match="no block at 0x50000000"):
        KEM("ML-KEM-512", overlay=Attached(dma=0x5000_0000, reset=engine.reset))
    with pytest.raises(BackendUnavailable, match="cannot run NewHope512-CPA"):
        KEM("NewHope512-CPA", overlay=engine)
    with KEM("ML-KEM-512", overlay=engine) as kem:
        assert gives_known_answers(kem)
        assert (kem.backend, kem.clock_mhz, kem.route) == ("fpga", None, None)
        assert (rig.soc.words, rig.soc.loads) == (words, ["mlkem"])
        pynq.Overlay(str(rig.build("base")))
        with pytest.raises(BackendUnavailable, match="programmed with another design"):
            kem.keygen()
    assert rig.soc.loads == ["mlkem", "base"]
