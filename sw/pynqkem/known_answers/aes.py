"""AES encryption, FIPS 197, for published seeds. It uses tables, so it must never see a secret."""

import numpy as np

from ..inputs import Bytes

BLOCK_BYTES = 16


def _double(byte: int) -> int:
    """Times x in GF(2^8), FIPS 197 section 4.2."""
    return (byte << 1) ^ (0x11B if byte & 0x80 else 0)


def _make_sbox() -> bytes:
    """FIPS 197 section 5.1.1: the inverse in GF(2^8), then an affine map."""
    powers = [1]  # of x + 1, which generates the field
    while len(powers) < 255:
        powers.append(powers[-1] ^ _double(powers[-1]))
    inverses = {0: 0} | {power: powers[-exponent] for exponent, power in enumerate(powers)}

    def affine(byte: int) -> int:
        spread = byte ^ (byte << 1) ^ (byte << 2) ^ (byte << 3) ^ (byte << 4)
        return (spread & 0xFF) ^ (spread >> 8) ^ 0x63

    return bytes(affine(inverses[byte]) for byte in range(256))


_SBOX = _make_sbox()
_DOUBLED = bytes(_double(byte) for byte in range(256))
# The state has row r of column c at 4c + r.
_SHIFT_ROWS = np.array([(5 * i) % BLOCK_BYTES for i in range(BLOCK_BYTES)])
_NEXT_ROW = np.array([i - i % 4 + (i + 1) % 4 for i in range(BLOCK_BYTES)])


def _look_up(table: bytes, state: Bytes) -> Bytes:
    return np.frombuffer(state.tobytes().translate(table), np.uint8).reshape(state.shape)


def _mix_columns(state: Bytes) -> Bytes:
    """Row r becomes 2 s[r] + 3 s[r+1] + s[r+2] + s[r+3]."""
    following = state[_NEXT_ROW]
    pairs = state ^ following
    mixed: Bytes = _look_up(_DOUBLED, pairs) ^ following ^ pairs[_NEXT_ROW[_NEXT_ROW]]
    return mixed


def _round_keys(key: bytes) -> Bytes:
    """FIPS 197 section 5.2."""
    words = [key[i : i + 4] for i in range(0, len(key), 4)]
    key_words, constant = len(words), 1
    for i in range(key_words, 4 * (key_words + 7)):
        is_substituted = i % key_words == 0 or (key_words == 8 and i % 4 == 0)
        word = words[-1].translate(_SBOX) if is_substituted else words[-1]
        if i % key_words == 0:
            word = bytes([word[1] ^ constant, word[2], word[3], word[0]])
            constant = _double(constant)
        words.append(bytes(a ^ b for a, b in zip(words[-key_words], word, strict=True)))
    return np.frombuffer(b"".join(words), np.uint8).reshape(-1, BLOCK_BYTES, 1)


def encrypt(key: bytes, blocks: Bytes) -> Bytes:
    """A row for each 16 bytes of ``blocks``. Within, each block is a column of the state."""
    first, *middle, last = _round_keys(key)
    state = blocks.reshape(-1, BLOCK_BYTES).T ^ first
    for round_key in middle:
        state = _mix_columns(_look_up(_SBOX, state[_SHIFT_ROWS])) ^ round_key
    return np.ascontiguousarray((_look_up(_SBOX, state[_SHIFT_ROWS]) ^ last).T)
