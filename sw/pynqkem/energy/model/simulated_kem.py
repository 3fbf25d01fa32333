"""A KEM on a simulator that ``KEM`` itself would not build, such as one with counters."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ..._backends.simulated.board import SimulatedBoard
from ..._core.catalogue import Scheme
from ..._core.handle import KemHandle
from ...inputs import Bytes


class SimulatedKem:
    """It has the batch calls, with given coins, that benchmarks and known answers use."""

    backend = "rtl"

    def __init__(self, scheme: Scheme, simulator: Path) -> None:
        self.scheme, self.handle = scheme, KemHandle(scheme, SimulatedBoard(simulator))

    def keygen_batch(self, *, coins: Iterable[bytes]) -> list[Bytes]:
        sizes = self.scheme.public_key_bytes, self.scheme.secret_key_bytes
        return self._call("pqk_keygen_batch", sizes, _rows(coins))

    def encaps_batch(self, pks: Bytes, *, coins: Iterable[bytes]) -> list[Bytes]:
        sizes = self.scheme.ciphertext_bytes, self.scheme.shared_secret_bytes
        return self._call("pqk_encaps_batch", sizes, pks, _rows(coins))

    def decaps_batch(self, sks: Bytes, cts: Bytes) -> Bytes:
        sizes = (self.scheme.shared_secret_bytes,)
        return self._call("pqk_decaps_batch", sizes, sks, len(sks), cts)[0]

    def close(self) -> None:
        self.handle.close()

    def _call(
        self, function: str, sizes: Iterable[int], rows: Bytes, *more: Bytes | int
    ) -> list[Bytes]:
        outputs = [np.empty((len(rows), size), np.uint8) for size in sizes]
        self.handle.call(function, len(rows), *outputs, rows, *more, np.zeros(len(rows), np.intc))
        return outputs


def _rows(rows: Iterable[bytes]) -> Bytes:
    return np.array([np.frombuffer(row, np.uint8) for row in rows])
