"""The generator behind NIST's known-answer files: AES-256 CTR_DRBG with no derivation function."""

import numpy as np

from .aes import BLOCK_BYTES, encrypt

_KEY_BYTES = 32
SEED_BYTES = _KEY_BYTES + BLOCK_BYTES


class Drbg:
    """Only for published seeds, since its AES uses tables."""

    def __init__(self, seed: bytes) -> None:
        self._key, self._counter = bytes(_KEY_BYTES), 0
        self._update(int.from_bytes(seed, "big"))

    def randombytes(self, count: int) -> bytes:
        """Each call ends by changing the key, so two calls differ from one of twice the size."""
        output = self._stream(count)
        self._update(0)
        return output

    def _stream(self, count: int) -> bytes:
        counters = bytearray()
        while len(counters) < count:
            self._counter = (self._counter + 1) % (1 << 128)
            counters += self._counter.to_bytes(BLOCK_BYTES, "big")
        return encrypt(self._key, np.array(counters, np.uint8)).tobytes()[:count]

    def _update(self, data: int) -> None:
        state = int.from_bytes(self._stream(SEED_BYTES), "big") ^ data
        key, self._counter = divmod(state, 1 << 128)
        self._key = key.to_bytes(_KEY_BYTES, "big")
