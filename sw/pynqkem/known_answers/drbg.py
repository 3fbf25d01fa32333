"""The generator behind NIST's known-answer files: AES-256 CTR_DRBG with no derivation function.

It only ever sees published seeds. Its AES uses tables, so it must never handle a real secret.
"""

_BLOCK = 16
_KEY = 32
_ROUNDS = 14
SEED_BYTES = _KEY + _BLOCK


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
_SHIFT_ROWS = [(5 * i) % _BLOCK for i in range(_BLOCK)]
_NEXT_ROW = [i - i % 4 + (i + 1) % 4 for i in range(_BLOCK)]


def _xor(a: bytes, b: bytes) -> bytes:
    return (int.from_bytes(a, "big") ^ int.from_bytes(b, "big")).to_bytes(len(a), "big")


def _permute(state: bytes, order: list[int]) -> bytes:
    return bytes([state[i] for i in order])


def _mix_columns(state: bytes) -> bytes:
    """Row r becomes 2 s[r] + 3 s[r+1] + s[r+2] + s[r+3]."""
    following = _permute(state, _NEXT_ROW)
    pairs = _xor(state, following)
    far_pairs = _permute(_permute(pairs, _NEXT_ROW), _NEXT_ROW)
    return _xor(_xor(pairs.translate(_DOUBLED), following), far_pairs)


def _expand_key(key: bytes) -> list[bytes]:
    """FIPS 197 section 5.2."""
    words = [key[i : i + 4] for i in range(0, _KEY, 4)]
    for i in range(8, 4 * (_ROUNDS + 1)):
        word = words[-1].translate(_SBOX) if i % 4 == 0 else words[-1]
        if i % 8 == 0:
            word = bytes([word[1] ^ (1 << (i // 8 - 1)), word[2], word[3], word[0]])
        words.append(_xor(words[-8], word))
    return [b"".join(words[i : i + 4]) for i in range(0, len(words), 4)]


def _encrypt(round_keys: list[bytes], block: bytes) -> bytes:
    state = _xor(block, round_keys[0])
    for number, round_key in enumerate(round_keys[1:], start=1):
        state = _permute(state.translate(_SBOX), _SHIFT_ROWS)
        state = _xor(_mix_columns(state) if number < _ROUNDS else state, round_key)
    return state


class Drbg:
    def __init__(self, seed: bytes) -> None:
        self._round_keys = _expand_key(bytes(_KEY))
        self._counter = 0
        self._update(seed)

    def randombytes(self, count: int) -> bytes:
        """Each call ends by changing the key, so two calls differ from one of twice the size."""
        output = self._stream(count)
        self._update(bytes(SEED_BYTES))
        return output

    def _stream(self, count: int) -> bytes:
        stream = b""
        while len(stream) < count:
            self._counter = (self._counter + 1) % (1 << 128)
            stream += _encrypt(self._round_keys, self._counter.to_bytes(_BLOCK, "big"))
        return stream[:count]

    def _update(self, data: bytes) -> None:
        state = _xor(self._stream(SEED_BYTES), data)
        self._round_keys = _expand_key(state[:_KEY])
        self._counter = int.from_bytes(state[_KEY:], "big")
