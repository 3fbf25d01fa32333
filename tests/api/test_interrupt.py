"""Ctrl-C, as a real signal that arrives while the driver is in the middle of a batch."""

import os
import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest

from pynqkem import KEM
from pynqkem import outputs as outputs_module
from pynqkem._backends import workload

CHUNKS, CHUNK_ROWS = 500, 4


@contextmanager
def interrupted_after(board, ticks):
    """Sends this process SIGINT once the board's clock has run so far, which it does only in C."""
    goal, over = board.ticks + ticks, threading.Event()

    def watch():
        while not over.wait(0.001):
            if board.ticks >= goal:
                os.kill(os.getpid(), signal.SIGINT)
                sent_at.append(board.ticks)
                return

    sent_at, watcher = [], threading.Thread(target=watch)
    # A shell starts its background jobs with the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        watcher.start()
        with pytest.raises(KeyboardInterrupt):
            yield sent_at
    finally:
        over.set()
        watcher.join()
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("name", "operation"),
    [
        ("NewHope512-CCA", "keygen"),
        ("NewHope512-CCA", "encaps"),
        ("ML-KEM-512", "encaps"),
        ("ML-KEM-512", "decaps"),
        ("FrodoKEM-640-AES", "keygen"),
    ],
)
def test_it_ends_the_batch_within_a_chunk_and_leaves_nothing(
    name, operation, kem_on_board, random_rows, monkeypatch
):
    software = KEM(name, "cpu")
    keygen_coins = random_rows(CHUNK_ROWS, software.scheme.keygen_coin_bytes)
    encaps_coins = random_rows(CHUNK_ROWS, software.scheme.encaps_coin_bytes)
    pks, sks = software.keygen_batch(coins=keygen_coins)
    cts, sss = software.encaps_batch(pks, coins=encaps_coins)
    monkeypatch.setattr(workload.Workload, "chunk_rows", lambda *_: CHUNK_ROWS)
    kem, board = kem_on_board(name, "csim")
    call, arguments, expected = {
        "keygen": (lambda coins: kem.keygen_batch(coins=coins)[1], [keygen_coins], sks),
        "encaps": (lambda k, coins: kem.encaps_batch(k, coins=coins)[1], [pks, encaps_coins], sss),
        "decaps": (kem.decaps_batch, [sks, cts], sss),
    }[operation]
    start = board.ticks
    call(*arguments)
    chunk_ticks = board.ticks - start

    outputs = []

    def allocate(count, field):
        outputs.append(np.zeros((count, field.size), np.uint8))
        return outputs[-1]

    with monkeypatch.context() as patch:
        patch.setattr(outputs_module, "allocate", allocate)
        long = [np.tile(rows, (CHUNKS, 1)) for rows in arguments]
        with interrupted_after(board, chunk_ticks * 3 // 2) as sent_at:
            call(*long)
    assert board.ticks - sent_at[0] < 1.5 * chunk_ticks
    assert outputs
    assert not any(output.any() for output in outputs)
    assert board.nonzero_bytes() == 0
    assert np.array_equal(call(*arguments), expected)
