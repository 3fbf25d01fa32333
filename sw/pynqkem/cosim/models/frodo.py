"""A model of the FrodoKEM engine's jobs, as hls/common/job_format.h lists them."""

import hashlib
from dataclasses import dataclass

import numpy as np

from . import primitives as kernel
from .primitives import GENERATORS, Integers, cdf_sample, matrix_a

SIZES = (640, 976, 1344)
_ROWS = 8
_SEED_A = 16


def _split(data: bytes, *lengths: int) -> list[bytes]:
    """Parts of these lengths, and the rest."""
    ends = np.cumsum([0, *lengths]).tolist()
    return [data[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True)]


@dataclass(frozen=True)
class Frodo:
    """Each job takes its input bytes and returns its output bytes."""

    n: int
    generator: str
    salted: bool = True

    @property
    def params(self) -> int:
        return SIZES.index(self.n) | GENERATORS.index(self.generator) << 2 | self.salted << 4

    @property
    def name(self) -> str:
        return f"{self.n}-{self.generator}{'' if self.salted else '-unsalted'}"

    @property
    def entry_bits(self) -> int:
        return 15 if self.n == 640 else 16

    @property
    def message_bits(self) -> int:
        return 2 + SIZES.index(self.n)

    @property
    def secret_bytes(self) -> int:
        return 8 * self.message_bits

    @property
    def salt_bytes(self) -> int:
        return 2 * self.secret_bytes * self.salted

    @property
    def seed_bytes(self) -> int:
        return self.salt_bytes or self.secret_bytes

    @property
    def public_key_bytes(self) -> int:
        return _SEED_A + self.entry_bits * self.n

    @property
    def c_bytes(self) -> int:
        return self.entry_bits * (self.n + _ROWS)

    def _xof(self, message: bytes, length: int) -> bytes:
        return (hashlib.shake_128 if self.n == 640 else hashlib.shake_256)(message).digest(length)

    def _noise(self, tag: int, seed: bytes, count: int) -> Integers:
        return cdf_sample(self._xof(bytes([tag]) + seed, 2 * count), self.n)

    def pack(self, matrix: Integers) -> bytes:
        bits = matrix.reshape(-1, 1) >> np.arange(self.entry_bits)[::-1] & 1
        return np.packbits(bits.astype(np.uint8)).tobytes()

    def _unpack(self, data: bytes) -> Integers:
        bits = np.unpackbits(np.frombuffer(data, np.uint8)).reshape(-1, self.entry_bits)
        values: Integers = bits.astype(np.int64) @ (1 << np.arange(self.entry_bits)[::-1])
        return values

    def keygen(self, job: bytes) -> bytes:
        z, seed = _split(job, _SEED_A)
        seed_a = self._xof(z, _SEED_A)
        st, e = np.split(self._noise(0x5F, seed, 2 * _ROWS * self.n), 2)
        b = matrix_a(seed_a, self.n, self.generator) @ st.reshape(_ROWS, -1).T
        pk = seed_a + self.pack(b.ravel() + e)
        return st.astype("<i2").tobytes() + pk + self._xof(pk, self.secret_bytes)

    def encrypt(self, job: bytes) -> bytes:
        seed_a, b, mu, seed = _split(job, _SEED_A, self.entry_bits * self.n, self.secret_bytes)
        large = _ROWS * self.n
        s, e1, e2 = np.split(self._noise(0x96, seed, 2 * large + _ROWS**2), [large, 2 * large])
        s = s.reshape(_ROWS, -1)
        b1 = (s @ matrix_a(seed_a, self.n, self.generator)).ravel() + e1
        encoded = kernel.unpack(mu, self.message_bits) << (self.entry_bits - self.message_bits)
        c = (s @ self._unpack(b).reshape(-1, _ROWS)).ravel() + e2 + encoded
        return self.pack(b1) + self.pack(c)

    def decrypt(self, job: bytes) -> bytes:
        st, b1, c = _split(job, 2 * _ROWS * self.n, self.entry_bits * self.n)
        product = self._unpack(b1).reshape(_ROWS, -1) @ kernel.unpack(st, 16).reshape(_ROWS, -1).T
        shift = self.entry_bits - self.message_bits
        rounded = (self._unpack(c) - product.ravel() + (1 << (shift - 1))) >> shift
        return kernel.pack(rounded, self.message_bits)

    def _coins(self, pk_hash: bytes, mu: bytes, salt: bytes) -> bytes:
        return self._xof(pk_hash + mu + salt, self.seed_bytes + self.secret_bytes)

    def encaps(self, job: bytes) -> bytes:
        pk, mu, salt = _split(job, self.public_key_bytes, self.secret_bytes)
        seed, k = _split(self._coins(self._xof(pk, self.secret_bytes), mu, salt), self.seed_bytes)
        ct = self.encrypt(pk + mu + seed) + salt
        return ct + self._xof(ct + k, self.secret_bytes)

    def decaps(self, job: bytes) -> bytes:
        to_decrypt, salt, pk_hash = _split(job, self.input_bytes("decrypt"), self.salt_bytes)
        mu = self.decrypt(to_decrypt)
        return mu + self._coins(pk_hash, mu, salt)

    def reencrypt(self, job: bytes) -> bytes:
        secret = self.secret_bytes
        sizes = 2 * _ROWS * self.n, self.c_bytes, self.salt_bytes, secret, secret
        st, c, salt, s, pk_hash, pk = _split(job, *sizes)
        mu, seed, k = _split(self.decaps(st + c + salt + pk_hash), secret, self.seed_bytes)
        again = self.encrypt(pk + mu + seed)
        return again + self._xof(again + salt + k, secret) + self._xof(c + salt + s, secret)

    def input_bytes(self, kind: str) -> int:
        decrypt = 2 * _ROWS * self.n + self.c_bytes
        return {
            "keygen": _SEED_A + self.seed_bytes,
            "encrypt": self.public_key_bytes + self.secret_bytes + self.seed_bytes,
            "encaps": self.public_key_bytes + self.secret_bytes + self.salt_bytes,
            "decrypt": decrypt,
            "decaps": decrypt + self.salt_bytes + self.secret_bytes,
            "reencrypt": decrypt + self.salt_bytes + 2 * self.secret_bytes + self.public_key_bytes,
        }[kind]
