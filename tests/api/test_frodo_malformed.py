"""Forged ciphertexts and odd keys behave as FrodoKEM's specification says."""

import hashlib

import numpy as np
import pytest

from pynqkem import KEM, InvalidInput


class Honest:
    """One exchange in software, and where the parts of its secret key and ciphertext lie."""

    def __init__(self, name):
        with KEM(name, "cpu") as kem:
            self.scheme = scheme = kem.scheme
            self.pk, self.sk = kem.keygen(coins=bytes(range(scheme.keygen_coin_bytes)))
            self.ct, self.ss = kem.encaps(self.pk, coins=bytes(range(scheme.encaps_coin_bytes)))
        self.n = int(scheme.name.split("-")[1])
        self.entry_bits = 15 if self.n == 640 else 16
        self.st = slice(len(self.ss) + len(self.pk), -len(self.ss))
        c_at, salt_at = (8 * self.entry_bits * entries for entries in (self.n, self.n + 8))
        parts = range(c_at), range(c_at, salt_at), range(salt_at, 8 * len(self.ct))
        self.bits_of_parts = [part for part in parts if part]

    def flipped(self, bit):
        """Bits count as Pack writes them, from the top of each byte."""
        forged = bytearray(self.ct)
        forged[bit // 8] ^= 0x80 >> bit % 8
        return bytes(forged)

    def rejection_secret(self, ct):
        xof = hashlib.shake_128 if self.n == 640 else hashlib.shake_256
        return xof(ct + self.sk[: len(self.ss)]).digest(len(self.ss))

    def check_rejection(self, backend, bits):
        forged = [self.flipped(bit) for bit in bits]
        with KEM(self.scheme, backend) as kem:
            secrets = kem.decaps_batch(self.sk, [*forged[:2], self.ct, *forged[2:]])
        expected = list(map(self.rejection_secret, forged))
        assert list(map(bytes, secrets)) == [*expected[:2], self.ss, *expected[2:]]

    def bits_to_flip(self, seeded):
        """The first and last of B1, C and the salt, and so many others of each."""
        generator = np.random.default_rng(self.n)
        return [
            part[at]
            for part in self.bits_of_parts
            for at in (0, -1, *generator.integers(len(part), size=seeded))
        ]


def test_a_flipped_bit_gives_the_rejection_secret_in_software(frodo_scheme):
    honest = Honest(frodo_scheme)
    honest.check_rejection("cpu", honest.bits_to_flip(seeded=6))


def test_every_bit_of_c_and_the_salt_counts():
    """Most flips in C leave the message as it was, so that only the comparison can find them."""
    honest = Honest("FrodoKEM-640-Trivium")
    honest.check_rejection("cpu", [*honest.bits_of_parts[1], *honest.bits_of_parts[2]])


@pytest.mark.parametrize("name", ["FrodoKEM-640-AES", "eFrodoKEM-640-SHAKE"])
def test_a_flipped_bit_gives_the_rejection_secret_in_the_fabric(name, simulated_backend):
    honest = Honest(name)
    honest.check_rejection(simulated_backend, honest.bits_to_flip(seeded=1))


@pytest.mark.parametrize("name", ["FrodoKEM-640-Trivium", "eFrodoKEM-976-AES"])
def test_all_16_bits_of_st_count(name, backend, random_rows):
    """A random St would be rejected however it was read. So this adds large entries that B1 maps
    to 0 mod q: the ciphertext is accepted only if every bit of them is used."""
    honest = Honest(name)
    bits = np.unpackbits(np.frombuffer(honest.ct, np.uint8))[: len(honest.bits_of_parts[0])]
    b1 = bits.reshape(8, honest.n, -1) @ (1 << np.arange(honest.entry_bits)[::-1])
    st = np.frombuffer(honest.sk[honest.st], "<u2").reshape(8, -1)
    large = st + into_kernel(b1, random_rows(8, 2 * honest.n).view("<u2"))
    assert (abs(large.view("<i2").astype(int)) > 15).mean() > 0.99

    keys = np.tile(np.frombuffer(honest.sk, np.uint8), (2, 1))
    keys[0, honest.st] = large.view(np.uint8).ravel()
    keys[1, honest.st] = random_rows(16 * honest.n)
    with KEM(name, backend) as kem:
        secrets = kem.decaps_batch(keys, [honest.ct] * 2)
    assert list(map(bytes, secrets)) == [honest.ss, honest.rejection_secret(honest.ct)]


def into_kernel(matrix, vectors):
    """Changes 8 entries of each vector so that the matrix maps it to 0 mod 2^16 (Gauss-Jordan)."""
    matrix, vectors, pivots = matrix.astype(np.uint16), vectors.copy(), []
    for row in range(len(matrix)):
        pivots.append(np.flatnonzero(matrix[row] & 1)[0])
        scaled = matrix[row] * np.uint16(pow(int(matrix[row, pivots[-1]]), -1, 1 << 16))
        matrix -= np.outer(matrix[:, pivots[-1]], scaled)
        matrix[row] = scaled
    vectors[:, pivots] -= vectors @ matrix.T
    return vectors


def test_any_public_key_gives_the_same_answers_as_software(simulated_backend, random_rows):
    pks, coins = random_rows(2, 9616), random_rows(2, 48)
    pks[0] = 255
    with KEM("FrodoKEM-640-AES", simulated_backend) as kem, KEM(kem.scheme, "cpu") as software:
        assert np.array_equal(
            np.hstack(kem.encaps_batch(pks, coins=coins)),
            np.hstack(software.encaps_batch(pks, coins=coins)),
        )


def test_a_ciphertext_of_the_other_variant_names_its_scheme(frodo_scheme):
    name = frodo_scheme.name
    other = name[1:] if name.startswith("e") else "e" + name.replace("Trivium", "AES")
    ct = Honest(other).ct
    sk, fitting = bytes(frodo_scheme.secret_key_bytes), bytes(frodo_scheme.ciphertext_bytes)
    message = f"of {name} ciphertext.*; ciphertexts of {other} have {len(ct)} bytes"
    with KEM(name) as kem:
        for call, given, rows in [
            (kem.decaps, ct, []),
            (kem.decaps_batch, [fitting, ct], [1]),
            (kem.decaps_batch, [b""] * 6 + [ct], list(range(7))),
            (kem.decaps_batch, np.zeros((2, len(ct)), np.uint8), [0, 1]),
        ]:
            with pytest.raises(InvalidInput, match=message) as caught:
                call(sk, given)
            assert caught.value.rows == rows
        with pytest.raises(InvalidInput, match=f"got {len(ct) + 1} bytes$"):
            kem.decaps(sk, ct + b"\0")
