"""Matrices with entries that three blocks of SHAKE128 do not fill, as one in 120 is."""

import hashlib

import numpy as np
import pytest

from pynqkem import KEM

# The least d, as a little-endian number, that suits each of the five places in short_entries.
# Then two for which three blocks give entry (0, 1) all coefficients but one, and just enough.
SEEDS = {
    "ML-KEM-512": [156, 74, 144, 23189, 19053, 72, 643],
    "ML-KEM-768": [16, 33, 223, 39477, 11414, 152, 119],
    "ML-KEM-1024": [210, 308, 65, 9191, 17780, 1371, 168],
    "Kyber512": [84, 280, 130, 37519, 7096, 865, 168],
    "Kyber768": [84, 130, 67, 37519, 23262, 865, 168],
    "Kyber1024": [84, 42, 7, 37519, 4001, 865, 168],
}


def short_entries(rank):
    """Key generation goes along the rows and encryption down the columns."""
    last = rank - 1
    return {
        "first": [(0, 0)],
        "middle": [(rank // 2, last // 2)],
        "last": [(last, last)],
        "neighbours in a row": [(0, 0), (0, 1)],
        "neighbours in a column": [(last - 1, last), (last, last)],
    }


def coins_of(name):
    return [d.to_bytes(32, "little") + bytes(32) for d in SEEDS[name]]


def kept_of_three_blocks(rho, row, column):
    stream = hashlib.shake_128(rho + bytes([column, row])).digest(3 * 168)
    number = int.from_bytes(stream, "little")
    return sum((number >> at) & 0xFFF < 3329 for at in range(0, 8 * len(stream), 12))


def test_the_seeds_need_a_fourth_block(name, peer):
    suffix = b"" if name.startswith("Kyber") else bytes([peer.rank])
    rhos = [hashlib.sha3_512(coins[:32] + suffix).digest()[:32] for coins in coins_of(name)]
    for rho, (place, entries) in zip(rhos[:-2], short_entries(peer.rank).items(), strict=True):
        assert all(kept_of_three_blocks(rho, *entry) < 256 for entry in entries), place
    assert [kept_of_three_blocks(rho, 0, 1) for rho in rhos[-2:]] == [255, 256]
    with KEM(name, "cpu") as kem:
        assert [bytes(pk[-32:]) for pk in kem.keygen_batch(coins=coins_of(name))[0]] == rhos


@pytest.mark.parametrize(
    ("backend", "overlay"),
    [
        ("cpu", None),
        ("csim", None),
        ("rtl", None),
        ("csim", "mlkem-compact"),
        pytest.param("rtl", "mlkem-compact", marks=pytest.mark.full),
    ],
    indirect=["backend"],
)
def test_they_give_the_answers_of_kyber_py(name, peer, backend, overlay, random_rows):
    coins, messages = coins_of(name), random_rows(len(SEEDS[name]), 32)
    with KEM(name, backend, overlay=overlay) as kem:
        pks, sks = kem.keygen_batch(coins=coins)
        cts, sss = kem.encaps_batch(pks, coins=messages)
        assert np.array_equal(kem.decaps_batch(sks, cts), sss)
        for row, (pk, sk, ct, ss) in enumerate(zip(pks, sks, cts, sss, strict=True)):
            # Alone, a job's long entry meets an empty pipeline rather than a full one.
            alone = kem.keygen(coins=coins[row])
            assert alone == (bytes(pk), bytes(sk)) == peer.keygen(coins=coins[row])
            alone = kem.encaps(pk, coins=messages[row])
            assert alone == (bytes(ct), bytes(ss)) == peer.encaps(pk, coins=messages[row])
