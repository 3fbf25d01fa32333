"""A model of the ML-KEM engine's jobs, as hls/common/job_format.h lists them."""

import hashlib
from dataclasses import dataclass

import numpy as np

from . import primitives as kernel
from .primitives import Integers, mlkem_ntt, shake256

Q = 3329
_N = 256
_ROOTS = np.array([pow(17, 2 * i + 1, Q) for i in kernel.bit_reversed(128).tolist()], np.int64)
# Rejection leaves too few of the candidates in so many bytes with a chance below 2^-200.
_MATRIX_BYTES = 6 * 168


def _h(message: bytes) -> bytes:
    return hashlib.sha3_256(message).digest()


def _g(message: bytes) -> bytes:
    return hashlib.sha3_512(message).digest()


def base_multiply(f: Integers, g: Integers) -> Integers:
    """FIPS 203, algorithm 11, along the last axis."""
    f0, f1, g0, g1 = f[..., ::2], f[..., 1::2], g[..., ::2], g[..., 1::2]
    pairs = np.stack([f0 * g0 + f1 * g1 * _ROOTS, f0 * g1 + f1 * g0], axis=-1)
    product: Integers = pairs.reshape(*pairs.shape[:-2], _N) % Q
    return product


def matrix_entry(rho: bytes, row: int, column: int) -> Integers:
    stream = hashlib.shake_128(rho + bytes([column, row])).digest(_MATRIX_BYTES)
    return kernel.uniform(stream, 12, Q)[:_N]


def _transform(vector: Integers, *, inverse: bool = False) -> Integers:
    return np.array([mlkem_ntt(polynomial % Q, inverse=inverse) for polynomial in vector])


def _times(matrix: Integers, vector: Integers) -> Integers:
    product: Integers = base_multiply(matrix, vector).sum(axis=1)
    return product


@dataclass(frozen=True)
class MlKem:
    """Each job takes its input bytes and returns its output bytes."""

    k: int
    kyber: bool = False

    @property
    def params(self) -> int:
        return self.k - 2 | self.kyber << 2

    @property
    def name(self) -> str:
        return f"{_N * self.k}{'-kyber' if self.kyber else ''}"

    @property
    def widths(self) -> tuple[int, int]:
        """du and dv."""
        return (11, 5) if self.k == 4 else (10, 4)

    @property
    def vector_bytes(self) -> int:
        return 384 * self.k

    @property
    def ciphertext_bytes(self) -> int:
        return 32 * (self.widths[0] * self.k + self.widths[1])

    def _matrix(self, rho: bytes) -> Integers:
        indices = range(self.k)
        return np.array([[matrix_entry(rho, i, j) for j in indices] for i in indices])

    def _noise(self, seed: bytes, nonces: range, *, first: bool) -> Integers:
        eta = 3 if first and self.k == 2 else 2
        return np.array(
            [kernel.binomial(shake256(seed + bytes([n]), 64 * eta), eta) for n in nonces]
        )

    def keygen(self, job: bytes) -> bytes:
        seeds = _g(job)
        s, e = np.split(_transform(self._noise(seeds[32:], range(2 * self.k), first=True)), 2)
        t = (_times(self._matrix(seeds[:32]), s) + e) % Q
        pk = kernel.pack(t.ravel(), 12) + seeds[:32]
        return kernel.pack(s.ravel(), 12) + pk + _h(pk)

    def _encrypt(self, r: bytes, m: bytes, pk: bytes) -> bytes:
        t = kernel.unpack(pk[:-32], 12).reshape(1, self.k, _N)
        rows = np.concatenate([self._matrix(pk[-32:]).swapaxes(0, 1), t])
        y = _transform(self._noise(r, range(self.k), first=True))
        errors = self._noise(r, range(self.k, 2 * self.k + 1), first=False)
        sums = _transform(_times(rows, y), inverse=True) + errors
        u, v = sums[:-1].ravel(), sums[-1] + kernel.decompress(kernel.unpack(m, 1), 1, Q)
        parts = zip((u, v), self.widths, strict=True)
        return b"".join(kernel.pack(kernel.compress(x % Q, bits, Q), bits) for x, bits in parts)

    def encrypt(self, job: bytes) -> bytes:
        pk = job[64:]
        return self._encrypt(job[:32], job[32:64], pk) + (b"" if self.kyber else _h(pk))

    def decrypt(self, job: bytes) -> bytes:
        (du, dv), end = self.widths, self.ciphertext_bytes
        u = kernel.decompress(kernel.unpack(job[: end - 32 * dv], du), du, Q).reshape(-1, _N)
        v = kernel.decompress(kernel.unpack(job[end - 32 * dv : end], dv), dv, Q)
        s = kernel.unpack(job[end:], 12).reshape(1, self.k, _N)
        product = _transform(_times(s, _transform(u)), inverse=True)[0]
        return kernel.pack(kernel.compress((v - product) % Q, 1, Q), 1)

    def encaps(self, job: bytes) -> bytes:
        m, pk = _h(job[:32]) if self.kyber else job[:32], job[32:]
        derived = _g(m + _h(pk))
        c = self._encrypt(derived[32:], m, pk)
        return c + (shake256(derived[:32] + _h(c), 32) if self.kyber else derived[:32])

    def decaps(self, job: bytes) -> bytes:
        start = 0 if self.kyber else 32
        hashed = job[: start + self.ciphertext_bytes]
        m = self.decrypt(job[start:-32])
        return m + _g(m + job[-32:]) + (_h(hashed) if self.kyber else shake256(hashed, 32))

    def reencrypt(self, job: bytes) -> bytes:
        end = 32 + self.ciphertext_bytes
        z, c, keys = job[:32], job[32:end], job[end:]
        pk = keys[self.vector_bytes :][: self.vector_bytes + 32]
        m, pk_hash = (
            self.decrypt(c + keys[: self.vector_bytes]),
            keys[-32:] if self.kyber else _h(pk),
        )
        derived = _g(m + pk_hash)
        again = self._encrypt(derived[32:], m, pk)
        if self.kyber:
            return again + shake256(derived[:32] + _h(c), 32) + shake256(z + _h(c), 32)
        return again + derived[:32] + shake256(z + c, 32) + pk_hash

    def input_bytes(self, kind: str) -> int:
        pk, decrypt = self.vector_bytes + 32, self.ciphertext_bytes + self.vector_bytes
        return {
            "keygen": 32 if self.kyber else 33,
            "encrypt": 64 + pk,
            "encaps": 32 + pk,
            "decrypt": decrypt,
            "decaps": decrypt + (32 if self.kyber else 64),
            "reencrypt": decrypt + pk + (64 if self.kyber else 32),
        }[kind]
