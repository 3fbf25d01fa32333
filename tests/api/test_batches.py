"""Batches of every size, in bounded memory."""

import numpy as np
import pytest

from pynqkem import KEM
from pynqkem._core.handle import KemHandle
from pynqkem.bench.benchmark import OPERATIONS, Exchange

DMA_BYTES = 4 * 512 * 1024


def exchanged(kem, count):
    exchange = Exchange(kem, count)
    for operation in OPERATIONS:
        exchange.run(operation)
    assert exchange.secrets_agree()
    return exchange


def test_an_empty_frodo_batch(backend):
    with KEM("eFrodoKEM-976-AES", backend) as kem:
        pks, sks = kem.keygen_batch(0)
        assert kem.decaps_batch(sks, kem.encaps_batch(pks)[0]).shape == (0, 24)


def test_an_empty_batch(backend):
    with KEM("NewHope512-CCA", backend) as kem:
        pks, sks = kem.keygen_batch(0)
        cts, sss = kem.encaps_batch(pks)
        shapes = [rows.shape for rows in (pks, sks, cts, sss)]
        assert shapes == [(0, 928), (0, 1888), (0, 1120), (0, 32)]
        for keys in (sks, [], bytes(1888)):
            assert kem.decaps_batch(keys, []).shape == (0, 32)


def test_one_secret_key_serves_every_row(scheme, backend):
    with KEM(scheme, backend) as kem:
        pk, sk = kem.keygen()
        cts, sss = kem.encaps_batch([pk] * 3)
        assert np.array_equal(kem.decaps_batch(sk, cts), sss)
        assert np.array_equal(kem.decaps_batch([sk], cts), sss)


@pytest.mark.parametrize("count", [1023, 1024, 1025, 2049])
def test_rows_keep_their_place_across_chunks(count, random_rows):
    coins = random_rows(count, 32)
    with KEM("NewHope512-CPA") as kem:
        pks, sks = kem.keygen_batch(coins=coins)
        for row in (0, 1022, count - 2, count - 1):
            assert (bytes(pks[row]), bytes(sks[row])) == kem.keygen(coins=coins[row])
        cts, sss = kem.encaps_batch(np.broadcast_to(pks[0], pks.shape))
        assert np.array_equal(kem.decaps_batch(sks[0], list(cts)), sss)


@pytest.mark.parametrize("name", ["NewHope512-CPA-Trivium", "NewHope1024-CCA"])
def test_batches_across_transfer_boundaries(name, simulated_backend, kem_on_board):
    kem, board = kem_on_board(name, simulated_backend, transfer_bytes=8192)
    with KEM(name, "cpu") as software:
        for count in (1, 2, 3, 4, 5, 8, 9):
            assert exchanged(kem, count).same_bytes_as(exchanged(software, count))
            assert (board.allocated_bytes(), board.nonzero_bytes()) == (4 * 8192, 0)


def test_a_batch_that_outgrows_the_default_buffers(kem_on_board):
    kem, board = kem_on_board("NewHope1024-CCA", "csim", coherent=True)
    before = kem.traffic.round_trips
    assert exchanged(kem, 260).same_bytes_as(exchanged(KEM(kem.scheme), 260))
    # Chunks of 256 and 4 rows; a response has room for 143 keygens, 232 encaps or 229 decaps.
    assert kem.traffic.round_trips - before == 3 * (2 + 1)
    assert board.allocated_bytes() == DMA_BYTES


def test_100_000_rows_in_software():
    with KEM("NewHope512-CPA-Trivium") as kem:
        secrets = exchanged(kem, 100_000).outputs["received"]
    assert len(set(map(bytes, secrets))) == 100_000


@pytest.mark.full
def test_100_000_rows_in_bounded_dma_memory(kem_on_board, random_rows):
    kem, board = kem_on_board("NewHope512-CPA", "csim")
    sk, cts = random_rows(896), random_rows(100_000, 1088)
    assert np.array_equal(kem.decaps_batch(sk, cts), KEM(kem.scheme).decaps_batch(sk, cts))
    assert (board.allocated_bytes(), board.nonzero_bytes()) == (DMA_BYTES, 0)


@pytest.mark.parametrize(
    ("name", "backend", "count", "chunks"),
    [
        ("NewHope1024-CCA", "csim", 300, [256, 44]),
        ("FrodoKEM-640-AES", "csim", 20, [9, 9, 2]),
        ("FrodoKEM-1344-AES", "csim", 17, [8, 8, 1]),
        ("FrodoKEM-640-AES", "cpu", 50, [39, 11]),
        ("FrodoKEM-1344-AES", "cpu", 10, [9, 1]),
    ],
)
def test_chunks_go_by_work(monkeypatch, name, backend, count, chunks):
    seen = []
    monkeypatch.setattr(KemHandle, "call", lambda handle, function, rows, *rest: seen.append(rows))
    KEM(name, backend).keygen_batch(count)
    assert seen == chunks


def test_eight_of_the_largest_frodo_jobs_are_one_transfer_a_kind(kem_on_board):
    kem, board = kem_on_board("FrodoKEM-1344-Trivium", "csim", coherent=True)
    before = kem.traffic.round_trips
    assert exchanged(kem, 8).same_bytes_as(exchanged(KEM(kem.scheme), 8))
    assert kem.traffic.round_trips - before == 3
    assert board.allocated_bytes() == DMA_BYTES


def test_a_frodo_batch_across_transfer_boundaries(simulated_backend, kem_on_board):
    # A transfer takes two jobs, or three or four of the smaller kinds.
    kem, board = kem_on_board("eFrodoKEM-640-SHAKE", simulated_backend, transfer_bytes=40 * 1024)
    assert exchanged(kem, 3).same_bytes_as(exchanged(KEM(kem.scheme), 3))
    assert board.nonzero_bytes() == 0


def test_ctrl_c_ends_a_batch_between_chunks_and_leaves_no_output(monkeypatch):
    secret_keys = []
    real_call = KemHandle.call

    def call_then_interrupt(handle, function, count, pks, sks, *rest):
        real_call(handle, function, count, pks, sks, *rest)
        secret_keys.append(sks)
        assert sks.any()
        if len(secret_keys) == 2:
            raise KeyboardInterrupt

    kem = KEM("NewHope512-CPA")
    with monkeypatch.context() as patch:
        patch.setattr(KemHandle, "call", call_then_interrupt)
        with pytest.raises(KeyboardInterrupt):
            kem.keygen_batch(10_000)
    assert [chunk.any() for chunk in secret_keys] == [False, False]
    assert len(kem.keygen()) == 2
