"""Faults and stalls between the driver and the real engine."""

import numpy as np
import pytest

import hlsflow
from pynqkem import KEM, BackendUnavailable, DeviceError, Kernels, known_answers, overlays
from pynqkem._backends.simulated.board import Fault

NAME = "NewHope512-CCA"
# Faults strike in the first of several pieces and transfers, and in later ones.
REQUEST_BEATS = (0, 1, 2, 300, 800, 1500)
RESPONSE_BEATS = (0, 20, 70, 400)
FAULTS = {
    Fault.STUCK_ENGINE: (REQUEST_BEATS, "the engine stalled"),
    Fault.LOST_REQUEST_BEAT: (REQUEST_BEATS, "the engine refused a request"),
    Fault.EARLY_REQUEST_TLAST: (REQUEST_BEATS, "refused a request|stalled|too long"),
    Fault.MISSING_REQUEST_TLAST: ((0, 1500), "the engine stalled|it ended late"),
    Fault.SEND_ERROR: (REQUEST_BEATS, "the DMA halted while sending"),
    Fault.REPROGRAMMED: (REQUEST_BEATS, "the DMA halted while .*: it was stopped"),
    Fault.LOST_RESPONSE_BEAT: (RESPONSE_BEATS, r"the response has \d+ bytes, expected"),
    Fault.EARLY_RESPONSE_TLAST: (RESPONSE_BEATS, "without a trailer|stalled"),
    Fault.MISSING_RESPONSE_TLAST: ((0, 400), "the engine stalled"),
    Fault.RECEIVE_ERROR: (RESPONSE_BEATS, "the DMA halted while receiving"),
}


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name.lower())
def test_a_fault_is_an_error_and_the_next_call_works(
    fault, simulated_backend, kem_on_board, random_rows
):
    with KEM(NAME, "cpu") as software:
        pks, sks = software.keygen_batch(coins=random_rows(5, 64))
        cts, sss = software.encaps_batch(pks, coins=random_rows(5, 32))
    kem, board = kem_on_board(NAME, simulated_backend, transfer_bytes=8192)
    beats, message = FAULTS[fault]
    for after in beats:
        board.inject(fault, after)
        with pytest.raises(DeviceError, match=message):
            kem.decaps_batch(sks, cts)
        assert board.nonzero_bytes() == 0
        assert np.array_equal(kem.decaps_batch(sks, cts), sss)


def test_a_stall_is_found_as_soon_in_a_long_batch(rtl, kem_on_board):
    kem, board = kem_on_board(NAME, rtl)
    board.inject(Fault.STUCK_ENGINE)
    start = kem.cycles
    with pytest.raises(DeviceError, match="stalled"):
        kem.keygen_batch(10_000)
    assert 50_000 < kem.cycles - start < 60_000


@pytest.mark.parametrize("n", [640, 976, 1344])
def test_the_stall_limit_of_frodo_goes_by_size(n, rtl, kem_on_board):
    kem, board = kem_on_board(f"FrodoKEM-{n}-AES", rtl)
    board.inject(Fault.STUCK_ENGINE)
    start = kem.cycles
    with pytest.raises(DeviceError, match="stalled"):
        kem.keygen_batch(100)
    assert 0 < kem.cycles - start - 2 * n * n < 10_000


def test_frodo_recovers_from_a_fault_in_the_middle_of_a_job(simulated_backend, kem_on_board):
    kem, board = kem_on_board("FrodoKEM-640-SHAKE", simulated_backend)
    software = KEM(kem.scheme, "cpu")
    pk, sk = software.keygen(coins=bytes(64))
    ct, ss = software.encaps(pk, coins=bytes(48))
    for fault, after in ((Fault.LOST_REQUEST_BEAT, 2000), (Fault.RECEIVE_ERROR, 600)):
        board.inject(fault, after)
        with pytest.raises(DeviceError):
            kem.decaps(sk, ct)
        assert board.nonzero_bytes() == 0
        assert kem.decaps(sk, ct) == ss


def test_stalls_change_no_byte_of_frodo(simulated_backend, kem_on_board):
    kem, board = kem_on_board("FrodoKEM-640-AES", simulated_backend)
    board.stall(90, seed=90)
    assert known_answers.check(kem, 1).problems() == []


@pytest.mark.parametrize("buffer", range(4))
def test_a_failed_allocation_is_an_error_and_leaks_nothing(buffer, kem_on_board):
    left = []

    def prepare(board):
        close = board.close
        board.close = lambda: (left.append(board.allocated_bytes()), close())
        board.inject(Fault.FAILED_ALLOCATION, buffer)

    with pytest.raises(DeviceError, match="could not allocate 524288 bytes of DMA memory"):
        kem_on_board(NAME, "csim", prepare=prepare)
    assert left == [0]
    assert known_answers.check(kem_on_board(NAME, "csim")[0], 1).passed


def engine(overlay):
    return hlsflow.build_csim(overlays.load(overlay).design)


WRONG_ENGINE = "jobs that the engine does not have|another family"
WRONG_OVERLAYS = [
    (NAME, "mlkem"),
    (NAME, "frodo"),
    ("NewHope1024-CCA", "newhope512-encrypt"),
    ("ML-KEM-768", "newhope"),
    ("ML-KEM-768", "frodo"),
    ("FrodoKEM-640-AES", "newhope"),
    ("FrodoKEM-640-AES", "mlkem"),
]


@pytest.mark.parametrize(("name", "wrong"), WRONG_OVERLAYS)
def test_a_fabric_that_holds_the_wrong_overlay_is_refused(name, wrong, kem_on_board):
    with pytest.raises(BackendUnavailable, match=r"for another family|has no key generation"):
        kem_on_board(name, "csim", prepare=lambda board: board.swap_engine(engine(wrong)))


@pytest.mark.parametrize(("name", "wrong"), [*WRONG_OVERLAYS, ("ML-KEM-768", "kernels")])
def test_an_overlay_swapped_under_an_open_kem(name, wrong, kem_on_board):
    with KEM(name, "cpu") as software:
        pk, sk = software.keygen(coins=bytes(software.scheme.keygen_coin_bytes))
        ct, ss = software.encaps(pk, coins=bytes(software.scheme.encaps_coin_bytes))
    kem, board = kem_on_board(name, "csim")
    board.swap_engine(engine(wrong))
    for call in (kem.keygen, lambda: kem.encaps(pk), lambda: kem.decaps(sk, ct)):
        start = board.ticks
        with pytest.raises(DeviceError, match=WRONG_ENGINE):
            call()
        assert board.ticks - start < 50_000
        assert board.nonzero_bytes() == 0
    board.swap_engine(engine(kem.scheme.family))
    assert kem.decaps(sk, ct) == ss


def test_an_overlay_swapped_under_the_single_kernels():
    with Kernels("csim") as kernels, KEM(NAME, "csim", overlay="kernels") as kem:
        for subject, call in (
            (kernels, lambda: kernels.sha3_256(b"secret").tobytes()),
            (kem, lambda: kem.keygen(coins=bytes(64))),
        ):
            expected, board = call(), subject._handle.board
            board.swap_engine(engine("newhope"))
            with pytest.raises(DeviceError, match=WRONG_ENGINE):
                call()
            assert board.nonzero_bytes() == 0
            board.swap_engine(engine("kernels"))
            assert call() == expected


@pytest.mark.parametrize("percent", [30, 90])
def test_stalls_change_no_byte(scheme, percent, simulated_backend, kem_on_board, random_rows):
    kem, board = kem_on_board(scheme, simulated_backend)
    board.stall(percent, seed=percent)
    keygen_coins = random_rows(6, scheme.keygen_coin_bytes)
    encaps_coins = random_rows(6, scheme.encaps_coin_bytes)

    def everything(kem):
        pks, sks = kem.keygen_batch(coins=keygen_coins)
        cts, sss = kem.encaps_batch(pks, coins=encaps_coins)
        return np.hstack([pks, sks, cts, sss, kem.decaps_batch(sks, cts)])

    assert np.array_equal(everything(kem), everything(KEM(scheme, "cpu")))
    assert board.nonzero_bytes() == 0
