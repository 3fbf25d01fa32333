"""What Kernels accepts and refuses, and how it fails."""

import re
from dataclasses import astuple

import numpy as np
import pytest

from pynqkem import Attached, BackendUnavailable, DeviceError, InvalidInput, Kernels
from pynqkem._backends.simulated.board import Fault
from pynqkem.kernels.library import KernelsHandle
from pynqkem.overlays import OVERLAYS

SEED = bytes(16)
POLYS = np.arange(3 * 256).reshape(3, 256) % 100
S = np.ones((4, 8), int)


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        list,
        np.asfortranarray,
        lambda x: np.repeat(x.astype(np.uint16), 2, axis=1)[:, ::2],
        lambda x: np.frombuffer(b"\0" + x.astype("<u2").tobytes(), "<u2", offset=1).reshape(3, -1),
        *(lambda x, to=to: x.astype(to) for to in ("i1", "u1", ">u2", "u8", object)),
    ],
)
def test_any_form_of_integers(software, convert):
    assert np.array_equal(software.ntt(convert(POLYS), "ML-KEM"), software.ntt(POLYS, "mlkem"))
    assert np.array_equal(software.cbd(convert(POLYS)), software.cbd(POLYS))
    s = np.ones((256, 8), np.uint8)
    assert np.array_equal(software.matmul(convert(POLYS), s), POLYS @ s)


def test_one_row_gives_one_row(software):
    assert np.array_equal(software.ntt(POLYS[1], "mlkem"), software.ntt(POLYS, "mlkem")[1])
    assert np.array_equal(software.cbd(POLYS[1].tolist()), software.cbd(POLYS)[1])
    assert np.array_equal(software.sha3_256(POLYS[1]), software.sha3_256(POLYS)[1])
    assert software.matmul([1, 2, 3, 4], S).tolist() == [10] * 8


def test_no_rows_give_no_rows(kernels):
    before = kernels.traffic
    assert kernels.ntt([]).shape == kernels.intt(np.empty((0, 512))).shape == (0, 512)
    assert kernels.matmul([], S).shape == (0, 8)
    assert kernels.cbd([]).shape == kernels.cbd(b"").shape == (0,)
    assert kernels.sha3_256([]).shape == (0, 32)
    assert kernels.traffic == before


def test_operands_are_left_alone(kernels):
    polys, s = POLYS.astype(np.uint16), np.full((256, 8), -3, np.int16)
    kernels.ntt(polys, "mlkem"), kernels.intt(polys, "mlkem"), kernels.matmul(polys, s)
    assert np.array_equal(polys, POLYS)
    assert (s == -3).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda k: k.ntt([0] * 511 + [12289]), "polys[511] is outside 0..12288"),
        (lambda k: k.ntt([0] * 511 + [1 << 80]), "polys[511] is outside"),
        (lambda k: k.intt(np.full(512, -1, np.int8)), "polys[0] is outside 0..12288, as are 511"),
        (lambda k: k.ntt(POLYS), "has 512 coefficients, but polys has the shape (3, 256)"),
        (lambda k: k.ntt(np.zeros(512)), ".astype(int)"),
        (lambda k: k.ntt([[0] * 512, [0]]), "polys must"),
        (lambda k: k.ntt(None), "got None"),
        (lambda k: k.ntt(POLYS, "newhope"), "unknown ring"),
        (lambda k: k.matmul([[0, 0, 65536, 0]], S), "a[0, 2] is outside 0..65535"),
        (lambda k: k.matmul([[0] * 4], S * 16), "s[0, 0] is outside -15..15"),
        (lambda k: k.matmul([[0] * 5], S), "a has 5 columns, but s has 4 rows"),
        (lambda k: k.matmul([[0] * 8], S.T), "s must have the shape (n, 8)"),
        (lambda k: k.a_times_s(SEED, S), "multiple of 16"),
        (lambda k: k.matrix_a(SEED[1:], 16), "a seed of 16 bytes, got 15 bytes"),
        (lambda k: k.matrix_a(SEED, -1), "n must be 0 or more"),
        (lambda k: k.matrix_a(SEED, 16.0), "n must be an integer"),
        (lambda k: k.matrix_a(SEED, 1 << 64), "8192 on cpu"),
        (lambda k: k.matrix_a(SEED, 16, "des"), "unknown generator"),
        (lambda k: k.cbd(SEED, 4), "eta must be 2, 3 or 8"),
        (lambda k: k.cbd(SEED, 3), "a multiple of 3 bytes"),
        (lambda k: k.cbd([1, 256]), "data[1] is outside 0..255"),
        (lambda k: k.newhope_noise(SEED * 2, 255), "within 0..254"),
        (lambda k: k.newhope_a(SEED * 2, "mlkem"), "unknown ring of NewHope"),
        (lambda k: k.sha3_256("abc"), ".encode()"),
        (lambda k: k.shake128(b"", 1 << 70), "does not fit in memory"),
    ],
)
def test_refusals(software, call, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        call(software)


def test_a_refusal_lists_the_rows(software):
    with pytest.raises(InvalidInput, match=r"polys\[0, 1\]") as caught:
        software.ntt(POLYS * [[4000], [1], [-1]], "mlkem")
    assert caught.value.rows == [0, 2]


def test_the_limits_of_the_fabric():
    with Kernels("csim") as k:
        with pytest.raises(InvalidInput, match="at most 1344 in the fabric"):
            k.matrix_a(SEED, 1345)
        with pytest.raises(InvalidInput, match="at most 524280 bytes"):
            k.sha3_256(bytes(524_281))


def test_what_it_tells_of_itself(kernels, backend):
    cycles, traffic = kernels.cycles, kernels.traffic
    kernels.ntt(POLYS, "mlkem")
    assert kernels.backend == backend
    assert kernels.cycles > cycles if backend == "rtl" else kernels.cycles is None
    if backend == "cpu":
        assert (kernels.overlay, kernels.traffic) == (None, None)
    else:
        moved = np.subtract(astuple(kernels.traffic), astuple(traffic)).tolist()
        assert (kernels.overlay, moved) == ("kernels", [16 + 3 * 528, 3 * 528 + 8, 1])


def test_a_closed_one_refuses_even_nothing(software):
    software.close()
    for call in (software.ntt, software.cbd, software.sha3_256):
        with pytest.raises(InvalidInput, match="closed"):
            call([])


def test_other_overlays_are_refused():
    with pytest.raises(BackendUnavailable, match="mlkem"):
        Kernels("csim", overlay="mlkem")
    with pytest.raises(InvalidInput, match="no overlay"):
        Kernels("cpu", overlay="kernels")
    with pytest.raises(InvalidInput, match="is for the fpga backend"):
        Kernels("csim", overlay=Attached(dma=0x4040_0000, reset=0x4120_0000))


def test_the_engine_is_asked_whatever_its_description_says(tmp_path):
    file = tmp_path / "mistaken.toml"
    file.write_text(
        (OVERLAYS / "mlkem/overlay.toml").read_text().replace('y = "mlkem"', 'y = "kernels"')
    )
    with pytest.raises(BackendUnavailable, match="mistaken has no single kernels; "):
        Kernels("csim", overlay=file)


def test_the_engine_passes_the_self_test(simulated_backend, monkeypatch):
    monkeypatch.setattr("pynqkem._backends.simulated.board.SimulatedBoard.needs_self_test", True)
    with Kernels(simulated_backend) as k:
        assert k.traffic.round_trips > 20
        assert k.link.is_coherent


@pytest.mark.parametrize("fault", [Fault.STUCK_ENGINE, Fault.LOST_RESPONSE_BEAT, Fault.SEND_ERROR])
def test_a_fault_is_an_error_and_the_next_call_works(fault, boards, software):
    with Kernels("csim") as k:
        boards[0].inject(fault, 20)
        with pytest.raises(DeviceError):
            k.ntt(POLYS, "mlkem")
        assert boards[0].nonzero_bytes() == 0
        assert np.array_equal(k.ntt(POLYS, "mlkem"), software.ntt(POLYS, "mlkem"))


@pytest.mark.parametrize(
    "call",
    [
        lambda k: k.ntt(np.zeros((4000, 512), np.uint16)),
        lambda k: k.matmul(np.zeros((2, 1 << 20), np.uint16), np.zeros((1 << 20, 8), np.int8)),
        lambda k: k.cbd(bytes(1 << 22)),
        lambda k: k.sha3_256(np.zeros((10_000, 0), np.uint8)),
    ],
)
def test_long_work_returns_to_python_for_ctrl_c(software, call, monkeypatch):
    calls = []
    monkeypatch.setattr(KernelsHandle, "call", lambda *arguments: calls.append(arguments[1]))
    call(software)
    assert len(calls) >= 4
