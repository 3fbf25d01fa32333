"""Forged ciphertexts, the input checks of FIPS 203, and Kyber's lack of them."""

import hashlib

import numpy as np
import pytest

from pynqkem import KEM, InvalidInput
from pynqkem._backends import workload
from pynqkem._core.handle import KemHandle

Q = 3329
LEVELS = (512, 768, 1024)
checked = pytest.mark.parametrize("name", [f"ML-KEM-{level}" for level in LEVELS])
unchecked = pytest.mark.parametrize("name", [f"Kyber{level}" for level in LEVELS])


def h(data):
    return hashlib.sha3_256(data).digest()


def rejection_secret(name, sk, ct):
    return hashlib.shake_256(sk[-32:] + (h(ct) if name.startswith("Kyber") else ct)).digest(32)


def flipped(data, at, bit=1):
    changed = bytearray(data)
    changed[at] ^= bit
    return bytes(changed)


def with_coefficient(key, index, value):
    number = int.from_bytes(key, "little") & ~(0xFFF << 12 * index) | value << 12 * index
    return number.to_bytes(len(key), "little")


def add_q(key, rank):
    """The same key with q added to every coefficient of the leading vector that has room."""
    number = int.from_bytes(key, "little")
    places = [at for at in range(0, 12 * 256 * rank, 12) if (number >> at & 0xFFF) + Q < 4096]
    assert places
    return (number + sum(Q << at for at in places)).to_bytes(len(key), "little")


def refusal(call, *arguments):
    with pytest.raises(InvalidInput) as caught:
        call(*arguments)
    return str(caught.value), caught.value.rows


def test_each_forgery_gives_the_rejection_secret(name, peer, backend, random_rows):
    with KEM(name, backend) as kem:
        pk, sk = kem.keygen(coins=random_rows(64))
        ct, ss = kem.encaps(pk, coins=random_rows(32))
        v_at = len(ct) - (160 if peer.rank == 4 else 128)
        forged = [flipped(ct, at, bit) for at in (0, v_at - 1, v_at, -1) for bit in (0x01, 0x80)]
        forged += [bytes(len(ct)), b"\xff" * len(ct), bytes(random_rows(len(ct)))]
        secrets = kem.decaps_batch(sk, [ct, *forged, ct])
    rejections = [rejection_secret(name, sk, bad) for bad in forged]
    assert list(map(bytes, secrets)) == [ss, *rejections, ss]


@checked
def test_the_modulus_check_starts_at_q(name, peer, backend):
    last = 256 * peer.rank - 1
    with KEM(name, backend) as kem:
        pk = kem.keygen(coins=bytes(64))[0]
        # The seed that ends a key is no coefficient.
        good = [with_coefficient(pk, at, Q - 1) for at in (0, last)] + [pk[:-32] + b"\xff" * 32]
        for key in good:
            assert kem.encaps(key, coins=bytes(32)) == peer.encaps(key, coins=bytes(32))

        bad = [with_coefficient(pk, at, value) for at in (0, last) for value in (Q, 4095)]
        reason = (
            f"the {name} public key fails the modulus check of FIPS 203:"
            " it has a coefficient of 3329 or more"
        )
        assert refusal(kem.encaps, bad[0]) == (reason, [])
        assert refusal(kem.encaps_batch, bad[2:3]) == (f"in row 0, {reason}", [0])
        batch = [bad[0], *good, *bad[1:]]
        assert refusal(kem.encaps_batch, batch) == (f"in rows 0, 4, 5, 6, {reason}", [0, 4, 5, 6])
        assert len(kem.encaps_batch(good)[0]) == 3


@checked
def test_the_hash_check_covers_the_public_key_and_its_hash(name, peer, backend):
    with KEM(name, backend) as kem:
        pk, sk = kem.keygen(coins=bytes(64))
        ct, ss = kem.encaps(pk, coins=bytes(32))
        pk_at = 384 * peer.rank
        bad = [flipped(sk, at) for at in (pk_at, -65, -64, -33)]
        reason = (
            f"the {name} secret key fails the hash check of FIPS 203:"
            " the public key in it does not match the hash in it"
        )
        assert refusal(kem.decaps, bad[0], ct) == (reason, [])
        assert refusal(kem.decaps_batch, [sk, *bad, sk], [ct] * 6) == (
            f"in rows 1, 2, 3, 4, {reason}",
            [1, 2, 3, 4],
        )
        assert refusal(kem.decaps_batch, bad[3], [ct] * 3) == (
            f"{reason}; that one key serves all 3 rows",
            [0, 1, 2],
        )
        # The bytes on either side are not checked.
        assert kem.decaps(flipped(sk, pk_at - 1, 0x40), ct) == rejection_secret(name, sk, ct)
        assert kem.decaps(flipped(sk, -32), ct) == ss


def test_large_coefficients_in_a_secret_key_are_their_residues(name, peer, backend):
    with KEM(name, backend) as kem:
        pk, sk = kem.keygen(coins=bytes(64))
        ct, ss = kem.encaps(pk, coins=bytes(32))
        assert kem.decaps(add_q(sk, peer.rank), ct) == ss


@checked
def test_decaps_has_no_modulus_check(name, peer, backend):
    with KEM(name, backend) as kem:
        pk, sk = kem.keygen(coins=bytes(64))
        large = add_q(pk, peer.rank)
        # Encapsulation by the standard's internal steps, which no public call allows for this key.
        derived = hashlib.sha3_512(bytes(32) + h(large)).digest()
        ct = peer.encrypt(pk, bytes(32), derived[32:])
        owners_sk = sk[: 384 * peer.rank] + large + h(large) + sk[-32:]
        assert kem.decaps(owners_sk, ct) == derived[:32]


@unchecked
def test_kyber_checks_nothing(name, peer, backend, random_rows):
    with KEM(name, backend) as kem:
        pk, sk = kem.keygen(coins=bytes(64))
        large = add_q(pk, peer.rank)
        for key in (large, b"\xff" * len(pk)):
            assert kem.encaps(key, coins=bytes(32)) == peer.encaps(key, coins=bytes(32))

        ct, ss = kem.encaps(large, coins=bytes(32))
        assert kem.decaps(sk, ct) == rejection_secret(name, sk, ct)
        assert kem.decaps(sk[:-64] + h(large) + sk[-32:], ct) == ss
        assert kem.decaps(sk[: 384 * peer.rank] + large + h(large) + sk[-32:], ct) == ss


@pytest.mark.parametrize("backend", ["cpu", "csim"])
def test_bad_rows_are_numbered_across_chunks(backend):
    with KEM("ML-KEM-512", backend) as kem:
        chunk = workload.of(kem.scheme).chunk_rows(backend)
        rows = [0, 7, chunk - 1, chunk, chunk + 1, 2 * chunk]
        pks, sks = KEM(kem.scheme, "cpu").keygen_batch(2 * chunk + 1)
        cts = np.zeros((len(pks), kem.scheme.ciphertext_bytes), np.uint8)
        pks[rows, :2] = 255
        sks[rows, -33] ^= 1
        start = f"in rows 0, 7, {chunk - 1}, {chunk}, {chunk + 1} and 1 more, the ML-KEM-512 "
        for message, bad in (refusal(kem.encaps_batch, pks), refusal(kem.decaps_batch, sks, cts)):
            assert message.startswith(start)
            assert bad == rows
        assert refusal(kem.decaps_batch, sks[0], cts[: chunk + 1])[1] == list(range(chunk + 1))


def test_a_refused_batch_leaves_no_secret_of_its_good_rows(monkeypatch):
    secrets = []
    real_call = KemHandle.call

    def watched_call(handle, function, count, cts, sss, *rest):
        secrets.append(sss)
        real_call(handle, function, count, cts, sss, *rest)

    with KEM("ML-KEM-512", "cpu") as kem:
        pks = kem.keygen_batch(workload.of(kem.scheme).chunk_rows("cpu") + 2)[0]
        pks[1, :2] = 255
        monkeypatch.setattr(KemHandle, "call", watched_call)
        assert refusal(kem.encaps_batch, pks)[1] == [1]
    assert [chunk.any() for chunk in secrets] == [False, False]
