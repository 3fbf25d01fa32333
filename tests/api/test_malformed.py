"""Coefficients of q or more, and forged ciphertexts, behave as NewHope's specification says."""

import hashlib

import numpy as np
import pytest

from pynqkem import KEM
from pynqkem.cosim.cases.newhope import SECOND_BLOCK_SEED
from pynqkem.cosim.models.newhope import NewHope

Q = 12289
sizes = pytest.mark.parametrize("n", [512, 1024])


def shake(*parts, size=32):
    return hashlib.shake_256(b"".join(map(bytes, parts))).digest(size)


def unpack(data, width):
    bits = np.unpackbits(np.frombuffer(bytes(data), np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def add_q(data, n):
    """The same bytes with q added to every coefficient of the leading polynomial that has room."""
    values = unpack(data[: n * 14 // 8], 14)
    assert (values + Q < 1 << 14).any()
    values[values + Q < 1 << 14] += Q
    bits = (values[:, np.newaxis] >> np.arange(14)) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes() + data[n * 14 // 8 :]


def rejection_secret(sk, ct):
    return shake(sk[-32:], shake(ct))


def decrypt(n, sks, cts):
    """PKE.Dec from its definition, for each row."""
    gamma_inverse, n_inverse, threshold = (3656, 12265, 6144) if n == 512 else (8778, 12277, Q)
    powers = np.array([pow(gamma_inverse, exponent, Q) for exponent in range(2 * n)])
    inverse_ntt = powers[np.outer(2 * np.arange(n) + 1, np.arange(n)) % (2 * n)] * n_inverse % Q
    split = n * 14 // 8
    products = [
        unpack(sk, 14) * unpack(ct[:split], 14) % Q for sk, ct in zip(sks, cts, strict=True)
    ]
    hints = np.array([(unpack(ct[split:], 3) * Q + 4) // 8 for ct in cts])
    # The sums stay below 2^38, so floating point is exact.
    x = (np.array(products, float) @ inverse_ntt - hints) % Q
    distances = abs(x - 6144).reshape(len(cts), -1, 256).sum(axis=1)
    return np.packbits(distances < threshold, axis=1, bitorder="little")


@sizes
def test_cpa_takes_large_coefficients_as_their_residues(n, backend):
    with KEM(f"NewHope{n}-CPA", backend) as kem:
        pk, sk = kem.keygen(coins=bytes(32))
        ct, ss = kem.encaps(pk, coins=bytes(32))
        assert kem.encaps(add_q(pk, n), coins=bytes(32)) == (ct, ss)
        assert kem.decaps(add_q(sk, n), add_q(ct, n)) == ss


@sizes
def test_a_public_seed_that_needs_a_second_block(n, backend, random_rows):
    pk, coins = random_rows(n * 14 // 8).tobytes() + SECOND_BLOCK_SEED, bytes(32)
    with KEM(f"NewHope{n}-CPA", backend) as kem:
        assert b"".join(kem.encaps(pk, coins=coins)) == NewHope(n).encaps(coins + pk)


@sizes
def test_cpa_decrypts_any_bytes_by_the_definition(n, backend, random_rows):
    with KEM(f"NewHope{n}-CPA", backend) as kem:
        # Enough rows that several bits fall right on the threshold.
        sks = random_rows(150, kem.scheme.secret_key_bytes)
        cts = random_rows(150, kem.scheme.ciphertext_bytes)
        sks[0], cts[0], sks[1], cts[1] = 255, 255, 0, 0
        secrets = kem.decaps_batch(sks, cts)
    assert list(map(bytes, secrets)) == [shake(message) for message in decrypt(n, sks, cts)]


@sizes
def test_cca_hashes_a_public_key_as_received(n, backend):
    with KEM(f"NewHope{n}-CCA", backend) as kem:
        pk, sk = kem.keygen(coins=bytes(64))
        large = add_q(pk, n)
        ct, ss = kem.encaps(large, coins=bytes(32))

        expanded = shake(b"\x08", shake(b"\x04", bytes(32)), shake(large), size=96)
        assert ct[-32:] == expanded[64:]
        assert ss == shake(expanded[:32], shake(ct))
        assert kem.decaps(sk, ct) == rejection_secret(sk, ct)
        owners_sk = add_q(sk[: n * 14 // 8], n) + large + shake(large) + sk[-32:]
        assert kem.decaps(owners_sk, ct) == ss


@sizes
def test_cca_rejects_each_forgery_and_only_those(n, backend, random_rows):
    with KEM(f"NewHope{n}-CCA", backend) as kem:
        pk, sk = kem.keygen(coins=random_rows(64))
        ct, ss = kem.encaps(pk, coins=random_rows(32))
        # The first and last byte of each part: u, v and d.
        places = [0, n * 14 // 8 - 1, n * 14 // 8, len(ct) - 33, len(ct) - 32, len(ct) - 1]
        forged = [
            ct[:at] + bytes([ct[at] ^ bit]) + ct[at + 1 :] for at in places for bit in (0x01, 0x80)
        ]
        forged += [add_q(ct, n), bytes(len(ct)), b"\xff" * len(ct), bytes(random_rows(len(ct)))]
        secrets = kem.decaps_batch(sk, [ct, *forged, ct])
    assert list(map(bytes, secrets)) == [ss, *(rejection_secret(sk, bad) for bad in forged), ss]


def test_any_bytes_give_the_same_answers_as_software(scheme, simulated_backend, random_rows):
    pks, coins = random_rows(4, scheme.public_key_bytes), random_rows(4, scheme.encaps_coin_bytes)
    sks, cts = random_rows(4, scheme.secret_key_bytes), random_rows(4, scheme.ciphertext_bytes)
    pks[0], sks[0], cts[0] = 255, 255, 255
    with KEM(scheme, simulated_backend) as kem, KEM(scheme, "cpu") as software:
        assert np.array_equal(
            np.hstack(kem.encaps_batch(pks, coins=coins)),
            np.hstack(software.encaps_batch(pks, coins=coins)),
        )
        assert np.array_equal(kem.decaps_batch(sks, cts), software.decaps_batch(sks, cts))
