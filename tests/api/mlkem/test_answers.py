"""ML-KEM and Kyber give their known answers, and exchange keys with other software."""

import dataclasses

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem

import pynqkem
from pynqkem import KEM, known_answers


def test_the_schemes_and_their_sizes():
    sizes = {512: (800, 1632, 768), 768: (1184, 2400, 1088), 1024: (1568, 3168, 1568)}
    assert [dataclasses.astuple(scheme) for scheme in pynqkem.schemes()[-6:]] == [
        (f"{variant}{level}", "mlkem", *sizes[level], 32, 64, 32, False)
        for variant in ("ML-KEM-", "Kyber")
        for level in sizes
    ]


def test_all_100_records(name, backend):
    with KEM(name, backend) as kem:
        assert known_answers.check(kem, 100).problems() == []


@pytest.mark.parametrize("count", [10, pytest.param(100, marks=pytest.mark.full)])
def test_the_records_on_the_compact_overlay(name, count, simulated_backend):
    with KEM(name, simulated_backend, overlay="mlkem-compact") as kem:
        assert known_answers.check(kem, count).problems() == []


def test_keys_and_ciphertexts_cross_with_kyber_py(name, peer, backend, random_rows):
    with KEM(name, backend) as kem:
        for owner, sender in ((kem, peer), (peer, kem)):
            pk, sk = owner.keygen(coins=random_rows(64))
            ct, ss = sender.encaps(pk, coins=random_rows(32))
            assert owner.decaps(sk, ct) == sender.decaps(sk, ct) == ss


@pytest.mark.parametrize("level", [768, 1024])
def test_keys_and_ciphertexts_cross_with_cryptography(level, backend, random_rows):
    seed = bytes(random_rows(64))
    their_sk = getattr(mlkem, f"MLKEM{level}PrivateKey").from_seed_bytes(seed)
    with KEM(f"ML-KEM-{level}", backend) as kem:
        ct, ss = kem.encaps(their_sk.public_key().public_bytes_raw())
        assert their_sk.decapsulate(ct) == ss

        pk, sk = kem.keygen(coins=seed)
        assert pk == their_sk.public_key().public_bytes_raw()
        ss, ct = getattr(mlkem, f"MLKEM{level}PublicKey").from_public_bytes(pk).encapsulate()
        assert kem.decaps(sk, ct) == ss
        assert kem.decaps(sk, ct[::-1]) == their_sk.decapsulate(ct[::-1]) != ss


@pytest.mark.parametrize("name", ["ML-KEM-1024", "Kyber512"])
def test_a_batch_across_transfer_boundaries(name, simulated_backend, kem_on_board, random_rows):
    kem, board = kem_on_board(name, simulated_backend, transfer_bytes=8192)
    coins = random_rows(7, 64)
    pks, sks = kem.keygen_batch(coins=coins)
    cts, sss = kem.encaps_batch(pks, coins=coins[:, 32:])
    assert np.array_equal(kem.decaps_batch(sks, cts), sss)
    assert board.nonzero_bytes() == 0
    with KEM(name, "cpu") as software:
        assert np.array_equal(software.keygen_batch(coins=coins)[1], sks)
        assert np.array_equal(software.encaps_batch(pks, coins=coins[:, 32:])[0], cts)
