"""Models of the kernels, written from their definitions."""

import functools
import hashlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...known_answers import aes

Integers = NDArray[np.int64]

HASH_FUNCTIONS = ("shake_128", "shake_256", "sha3_256", "sha3_512")
"""In the order of ``pqk_hash_function``."""

GENERATORS = ("aes", "shake", "trivium")
"""Of FrodoKEM's matrix."""

CDF_TABLES = {
    640: (4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766),
    976: (5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766),
    1344: (9142, 23462, 30338, 32361, 32725, 32765),
}

_WORD = (1 << 64) - 1
_NEWHOPE_GAMMA = {512: 10968, 1024: 7}


def shake256(message: bytes, length: int) -> bytes:
    return hashlib.shake_256(message).digest(length)


def digest(function: int, message: bytes, length: int) -> bytes:
    """For SHA-3, ``length`` is at most the function's own."""
    name = HASH_FUNCTIONS[function]
    if name.startswith("sha3"):
        return hashlib.new(name, message).digest()[:length]
    return (hashlib.shake_128 if name == "shake_128" else hashlib.shake_256)(message).digest(length)


def trivium_words(key: bytes, iv: bytes) -> Iterator[bytes]:
    """The key stream of a 10-byte key and IV, 8 bytes at a time."""
    a, b, c = int.from_bytes(key, "little") << 13, int.from_bytes(iv, "little") << 4, 7
    warm_up = 18
    while True:
        t1, t2, t3 = a ^ a >> 27, b ^ b >> 15, c ^ c >> 45
        a, b, c = (
            a >> 64 | ((t3 ^ (c >> 2 & c >> 1) ^ a >> 24) & _WORD) << 29,
            b >> 64 | ((t1 ^ (a >> 2 & a >> 1) ^ b >> 6) & _WORD) << 20,
            c >> 64 | ((t2 ^ (b >> 2 & b >> 1) ^ c >> 24) & _WORD) << 47,
        )
        warm_up -= 1
        if warm_up < 0:
            yield ((t1 ^ t2 ^ t3) & _WORD).to_bytes(8, "little")


def trivium_stream(seed: bytes, domain: int, length: int) -> bytes:
    """Two ciphers, keyed by the halves of a 32-byte seed, give 8 bytes each in turn."""
    halves = seed[:16], seed[16:]
    ciphers = [
        trivium_words(h[:10], h[10:] + bytes([domain, c, 0, 0])) for c, h in enumerate(halves)
    ]
    return b"".join(next(ciphers[i % 2]) for i in range(-(-length // 8)))[:length]


def pack(values: Integers, width: int) -> bytes:
    bits = (values[:, None] >> np.arange(width)) & 1
    return np.packbits(bits.astype(np.uint8).ravel(), bitorder="little").tobytes()


def unpack(data: bytes, width: int) -> Integers:
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    values: Integers = bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))
    return values


def uniform(data: bytes, width: int, q: int) -> Integers:
    """The residues of the candidates that are below the largest multiple of q."""
    candidates = unpack(data, width)
    return candidates[candidates < (1 << width) // q * q] % q


def binomial(data: bytes, eta: int) -> Integers:
    ones: Integers = unpack(data, 1).reshape(-1, 2, eta).sum(axis=2)
    return ones[:, 0] - ones[:, 1]


def cdf_sample(data: bytes, n: int) -> Integers:
    r = unpack(data, 16)
    magnitude: Integers = np.searchsorted(CDF_TABLES[n], r >> 1).astype(np.int64)
    return np.where(r & 1, -magnitude, magnitude)


def matrix_a(seed: bytes, n: int, generator: str) -> Integers:
    """FrodoKEM's n x n entries of 16 bits."""
    if generator == "aes":
        counters = np.zeros((n, n // 8, 8), "<u2")
        counters[..., 0], counters[..., 1] = np.arange(n)[:, None], np.arange(0, n, 8)
        data = aes.encrypt(seed, counters.view(np.uint8)).tobytes()
    elif generator == "shake":
        rows = (hashlib.shake_128(i.to_bytes(2, "little") + seed) for i in range(n))
        data = b"".join(row.digest(2 * n) for row in rows)
    else:
        data = trivium_stream(seed + seed, 0, 2 * n * n)
    return np.frombuffer(data, "<u2").reshape(n, n).astype(np.int64)


def compress(x: Integers, bits: int, q: int) -> Integers:
    rounded: Integers = ((x << bits) + q // 2) // q
    return rounded % (1 << bits)


def decompress(t: Integers, bits: int, q: int) -> Integers:
    return (t * q + (1 << (bits - 1))) >> bits


def bit_reversed(count: int) -> Integers:
    width = count.bit_length() - 1
    return np.array([int(f"{i:0{width}b}"[::-1], 2) for i in range(count)], np.int64)


def _powers(root: int, exponents: Integers, order: int, q: int) -> Integers:
    return np.array([pow(root, e, q) for e in range(order)], np.int64)[exponents % order]


@functools.cache
def _newhope_matrix(n: int, *, inverse: bool) -> Integers:
    q, index = 12289, np.arange(n, dtype=np.int64)
    odd = 2 * index + 1
    if inverse:
        return _powers(_NEWHOPE_GAMMA[n], -np.outer(index, odd), 2 * n, q) * pow(n, -1, q) % q
    return _powers(_NEWHOPE_GAMMA[n], np.outer(odd, bit_reversed(n)), 2 * n, q)


def newhope_ntt(x: Integers, *, inverse: bool = False) -> Integers:
    """The forward transform takes its input as bit-reversed; the inverse gives natural order."""
    return _newhope_matrix(len(x), inverse=inverse) @ x % 12289


def mlkem_ntt(x: Integers, *, inverse: bool = False) -> Integers:
    """FIPS 203, section 4.3: the even and the odd coefficients are transformed apart."""
    q, exponents = 3329, np.outer(2 * bit_reversed(128) + 1, np.arange(128, dtype=np.int64))
    if inverse:
        matrix = _powers(17, -exponents.T, 256, q) * pow(128, -1, q)
    else:
        matrix = _powers(17, exponents, 256, q)
    return (matrix @ x.reshape(128, 2) % q).ravel()


def ntt(x: Integers, *, inverse: bool = False) -> Integers:
    """In the ring that has polynomials of this length."""
    return (mlkem_ntt if len(x) == 256 else newhope_ntt)(x, inverse=inverse)
