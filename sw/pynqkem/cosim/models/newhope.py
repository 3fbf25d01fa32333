"""A model of the NewHope engine's jobs, as hls/common/job_format.h lists them."""

import hashlib
from dataclasses import dataclass

import numpy as np

from . import primitives as kernel
from .primitives import Integers, newhope_ntt, shake256

Q = 12289
_STREAM_COEFS = 64
# Rejection leaves too few of these candidates with a chance below 2^-200.
_SPARE = 4


@dataclass(frozen=True)
class NewHope:
    """Each job takes its input bytes and returns its output bytes."""

    n: int
    trivium: bool = False
    cca: bool = False

    @property
    def params(self) -> int:
        return (self.n == 1024) | self.trivium << 1 | self.cca << 2

    @property
    def name(self) -> str:
        return f"{self.n}-{'cca' if self.cca else 'cpa'}{'-trivium' if self.trivium else ''}"

    @property
    def packed_bytes(self) -> int:
        return 14 * self.n // 8

    @property
    def ciphertext_bytes(self) -> int:
        return self.packed_bytes + 3 * self.n // 8

    def public_polynomial(self, seed: bytes) -> Integers:
        if self.trivium:
            stream = kernel.trivium_stream(seed, 0, 2 * self.n * _SPARE)
            return kernel.uniform(stream, 16, Q)[: self.n]
        streams = (
            hashlib.shake_128(seed + bytes([i])).digest(2 * _STREAM_COEFS * _SPARE)
            for i in range(self.n // _STREAM_COEFS)
        )
        return np.concatenate([kernel.uniform(s, 16, Q)[:_STREAM_COEFS] for s in streams])

    def noise(self, seed: bytes, nonce: int) -> Integers:
        if self.trivium:
            return kernel.binomial(kernel.trivium_stream(seed, 1 + nonce, 2 * self.n), 8)
        streams = range(self.n // _STREAM_COEFS)
        data = b"".join(shake256(seed + bytes([nonce, i]), 2 * _STREAM_COEFS) for i in streams)
        return kernel.binomial(data, 8)

    def _masked(self, public_seed: bytes, noise_seed: bytes) -> tuple[Integers, bytes]:
        """A secret s in the NTT domain, and a s + e packed."""
        s, e = (newhope_ntt(self.noise(noise_seed, nonce)) for nonce in (0, 1))
        return s, kernel.pack((self.public_polynomial(public_seed) * s + e) % Q, 14)

    def keygen(self, coins: bytes) -> bytes:
        seeds = shake256(b"\x01" + coins, 64)
        s, b = self._masked(seeds[:32], seeds[32:])
        pk = b + seeds[:32]
        return kernel.pack(s, 14) + pk + (shake256(pk, 32) if self.cca else b"")

    def encrypt(self, job: bytes) -> bytes:
        coins, m, b, public_seed = job[:32], job[32:64], job[64:-32], job[-32:]
        t, u = self._masked(public_seed, coins)
        encoded = np.tile(kernel.unpack(m, 1), self.n // 256) * (Q // 2)
        v = newhope_ntt(kernel.unpack(b, 14) * t % Q, inverse=True) + self.noise(coins, 2) + encoded
        return u + kernel.pack(kernel.compress(v % Q, 3, Q), 3)

    def decrypt(self, job: bytes) -> bytes:
        c, sk = job[: self.ciphertext_bytes], job[self.ciphertext_bytes :]
        u, v = kernel.unpack(c[: self.packed_bytes], 14), kernel.unpack(c[self.packed_bytes :], 3)
        product = newhope_ntt(kernel.unpack(sk, 14) * u % Q, inverse=True)
        x = (product - kernel.decompress(v, 3, Q)) % Q
        distance = np.abs(x - Q // 2).reshape(-1, 256).sum(axis=0)
        return kernel.pack((distance < (Q if self.n == 1024 else Q // 2)).astype(np.int64), 1)

    def encaps(self, job: bytes) -> bytes:
        random, pk = job[:32], job[32:]
        if not self.cca:
            seeds = shake256(b"\x02" + random, 64)
            return self.encrypt(seeds[32:] + seeds[:32] + pk) + shake256(seeds[:32], 32)
        m = shake256(b"\x04" + random, 32)
        derived = shake256(b"\x08" + m + shake256(pk, 32), 96)
        ct = self.encrypt(derived[32:64] + m + pk) + derived[64:]
        return ct + shake256(derived[:32] + shake256(ct, 32), 32)

    def decaps(self, job: bytes) -> bytes:
        if not self.cca:
            return shake256(self.decrypt(job), 32)
        end = self.ciphertext_bytes + 32
        ct, sk, pk_hash = job[:end], job[end:-32], job[-32:]
        m = self.decrypt(ct[:-32] + sk)
        return m + shake256(b"\x08" + m + pk_hash, 96) + shake256(ct, 32)

    def reencrypt(self, job: bytes) -> bytes:
        pk_at = 64 + self.ciphertext_bytes + self.packed_bytes
        derived = self.decaps(job[32:pk_at] + job[-32:])
        m, key, coins, d, ct_hash = (derived[at : at + 32] for at in range(0, 160, 32))
        secrets = shake256(key + ct_hash, 32) + shake256(job[:32] + ct_hash, 32)
        return self.encrypt(coins + m + job[pk_at:-32]) + d + secrets

    def input_bytes(self, kind: str) -> int:
        pk, decrypt = self.packed_bytes + 32, self.ciphertext_bytes + self.packed_bytes
        sizes = {"keygen": 32, "encrypt": 64 + pk, "encaps": 32 + pk, "decrypt": decrypt}
        sizes["reencrypt"] = decrypt + pk + 96
        return sizes.get(kind, decrypt + (64 if self.cca else 0))
