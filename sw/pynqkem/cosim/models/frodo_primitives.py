"""Models of FrodoKEM's matrix generators and its sampler."""

import functools
import hashlib

import numpy as np
from numpy.typing import NDArray

from .primitives import Integers, trivium_stream, unpack

GENERATORS = ("aes", "shake", "trivium")

CDF_TABLES = {
    640: (4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766),
    976: (5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766),
    1344: (9142, 23462, 30338, 32361, 32725, 32765),
}

Bytes = NDArray[np.uint8]


def cdf_sample(data: bytes, n: int) -> Integers:
    r = unpack(data, 16)
    magnitude: Integers = np.searchsorted(CDF_TABLES[n], r >> 1).astype(np.int64)
    return np.where(r & 1, -magnitude, magnitude)


def _xtime(x: Bytes) -> Bytes:
    doubled: Bytes = ((x << 1) ^ (x >> 7) * 0x1B).astype(np.uint8)
    return doubled


@functools.cache
def _sbox() -> Bytes:
    """FIPS 197, section 5.1.1."""
    powers = np.ones(255, np.uint8)
    for i in range(1, 255):
        powers[i : i + 1] = powers[i - 1 : i] ^ _xtime(powers[i - 1 : i])
    x = np.zeros(256, np.int64)
    x[powers] = powers[-np.arange(255)]
    spread = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4
    return (spread ^ spread >> 8 ^ 0x63).astype(np.uint8)


def aes128(key: bytes, blocks: Bytes) -> Bytes:
    """Encrypt each row of 16 bytes. The axes of the state are block, column and row."""
    round_key, constant = np.frombuffer(key, np.uint8).reshape(4, 4), np.ones(1, np.uint8)
    column, row = np.indices((4, 4))
    state = blocks.reshape(-1, 4, 4) ^ round_key
    for number in range(10):
        twist = _sbox()[np.roll(round_key[3], -1)] ^ np.pad(constant, (0, 3))
        round_key, constant = np.bitwise_xor.accumulate(round_key) ^ twist, _xtime(constant)
        state = _sbox()[state[:, (column + row) % 4, row]]
        if number < 9:
            b, c, d = (np.roll(state, -shift, axis=2) for shift in (1, 2, 3))
            state = _xtime(state ^ b) ^ b ^ c ^ d
        state = state ^ round_key
    return state.reshape(-1, 16)


def matrix_a(seed: bytes, n: int, generator: str) -> Integers:
    """n x n entries of 16 bits."""
    if generator == "aes":
        counters = np.zeros((n, n // 8, 8), "<u2")
        counters[..., 0], counters[..., 1] = np.arange(n)[:, None], np.arange(0, n, 8)
        data = aes128(seed, counters.view(np.uint8)).tobytes()
    elif generator == "shake":
        rows = (hashlib.shake_128(i.to_bytes(2, "little") + seed) for i in range(n))
        data = b"".join(row.digest(2 * n) for row in rows)
    else:
        data = trivium_stream(seed + seed, 0, 2 * n * n)
    return np.frombuffer(data, "<u2").reshape(n, n).astype(np.int64)
