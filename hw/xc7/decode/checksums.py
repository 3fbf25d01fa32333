"""The two checks that a bitstream carries: a CRC over its writes, and a code in each frame."""

import numpy as np
import numpy.typing as npt

Words = npt.NDArray[np.uint32]

FRAME_WORDS = 101
ECC_WORD = 50
ECC_MASK = 0x1FFF

_CASTAGNOLI = np.uint32(0x82F63B78)
_BITS = np.uint32(1) << np.arange(32, dtype=np.uint32)


def crc(registers: Words, values: Words) -> int:
    """CRC-32C from zero, over each value's 32 bits and then its register's 5, lowest first."""
    # The CRC is linear. So neighbours are joined in pairs, the earlier carried past the later.
    terms = _shift(_shift(values, 32) ^ registers, 5)
    carry = _shift(_BITS, 37)
    while len(terms) > 1:
        terms = np.pad(terms, (len(terms) % 2, 0))
        terms = _apply(carry, terms[0::2]) ^ terms[1::2]
        carry = _apply(carry, carry)
    return int(terms.sum())


def ecc(frames: Words) -> Words:
    """What belongs under ``ECC_MASK`` in word ``ECC_WORD`` of each row: a Hamming code."""
    word = np.arange(FRAME_WORDS, dtype=np.uint32)
    # Positions count up to 0x1FFF and skip those near a power of two, which the code itself has.
    position = (0x1320 + 32 * (word + (word > 6) + (word > 37))).astype(np.uint32)
    data = frames.copy()
    data[:, ECC_WORD] &= ~np.uint32(ECC_MASK)
    code: Words = np.bitwise_xor.reduce(_parity(data) * position, axis=1)
    code ^= _apply(np.arange(32, dtype=np.uint32), np.bitwise_xor.reduce(data, axis=1))
    return code ^ (_parity(code & np.uint32(0xFFF)) << np.uint32(12))


def _shift(states: Words, steps: int) -> Words:
    for _ in range(steps):
        states = (states >> 1) ^ ((states & 1) * _CASTAGNOLI)
    return states


def _apply(columns: Words, vectors: Words) -> Words:
    """A matrix over GF(2), times each vector."""
    products = np.zeros_like(vectors)
    for bit, column in enumerate(columns):
        products ^= ((vectors >> bit) & 1) * column
    return products


def _parity(words: Words) -> Words:
    for distance in (16, 8, 4, 2, 1):
        words = words ^ (words >> np.uint32(distance))
    return words & np.uint32(1)
