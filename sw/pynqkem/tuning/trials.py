"""The latency and throughput of one operation under given settings."""

import copy
import time
from collections.abc import Sequence

import numpy as np

from .. import cuda
from .._backends import BACKENDS, tunings
from .._core.errors import DeviceError
from ..bench import benchmark
from ..inputs import Bytes
from ..kem import KEM

_ROUNDS = 7
_SHORT_CALLS = 3
_LONG_BATCH_SECONDS = 0.002
_DISTURBED = 1.25
"""A mean time this far above the best shows other work on the machine."""


class Trials:
    """Software makes the inputs, and the answers that every trial must give."""

    def __init__(self, kem: KEM, rows: int) -> None:
        self._kem, self._rows = copy.copy(kem), rows  # The copy shares all but the tuning.
        self.is_disturbed = False
        with benchmark.reference(kem.scheme) as software:
            random = np.random.default_rng(0)  # Fixed coins, so that cycle counts repeat.
            sizes = kem.scheme.keygen_coin_bytes, kem.scheme.encaps_coin_bytes
            first, second = (random.integers(0, 256, (rows, size), np.uint8) for size in sizes)
            pks, sks = software.keygen_batch(coins=first)
            cts, sss = software.encaps_batch(pks, coins=second)
        self._inputs = {"keygen": [first], "encaps": [pks, second], "decaps": [sks, cts]}
        self._answers = {"keygen": [pks, sks], "encaps": [cts, sss], "decaps": [sss]}
        self._pinned: dict[str, list[Bytes]] = {}
        if BACKENDS[kem.backend].is_card:  # From ordinary memory, the copies would be timed.
            for operation, answers in self._answers.items():
                self._inputs[operation] = [*map(cuda.to_pinned, self._inputs[operation])]
                self._pinned[operation] = [cuda.pinned_empty(each.shape) for each in answers]

    def cycles(self, operation: str, settings: tunings.Settings) -> int:
        before = self._kem.cycles or 0
        self._seconds(operation, settings, settings[tunings.IN_FLIGHT])
        return (self._kem.cycles or 0) - before

    def seconds(
        self, operation: str, grid: Sequence[tunings.Settings]
    ) -> list[tuple[float, float]]:
        """For each of the settings: of one call, and of each operation in a longer batch.

        The best of several, since other work on the machine only adds time. Each round visits all
        settings, so that a disturbance does not fall on one.
        """
        rounds = [[self._sample(operation, settings) for settings in grid] for _ in range(_ROUNDS)]
        samples = np.array(rounds)
        best, each = samples.min(axis=0), samples[:, :, 1]
        self.is_disturbed |= bool(np.median(each.mean(axis=0) / best[:, 1]) > _DISTURBED)
        return [(float(call), float(one)) for call, one in best]

    def _sample(self, operation: str, settings: tunings.Settings) -> tuple[float, float]:
        size = settings[tunings.IN_FLIGHT]
        once = self._seconds(operation, settings, size)
        calls = min(int(_LONG_BATCH_SECONDS / once), self._rows // size)
        if calls < 2:
            return once, once / size
        each = self._seconds(operation, settings, calls * size) / (calls * size)
        # A short call's first run finds the caches cold.
        again = [self._seconds(operation, settings, size) for _ in range(_SHORT_CALLS)]
        return min(once, *again), each

    def _seconds(self, operation: str, settings: tunings.Settings, rows: int) -> float:
        self._kem.tuning = {operation: settings}
        inputs = [array[:rows] for array in self._inputs[operation]]
        out = [array[:rows] for array in self._pinned.get(operation, [])]
        for array in out:
            array.fill(0)  # Or an earlier trial's answers would pass for this one's.
        start = time.perf_counter()
        outputs = self._run(operation, inputs, out or None)
        seconds = time.perf_counter() - start
        for output, answer in zip(outputs, self._answers[operation], strict=True):
            if not np.array_equal(output, answer[:rows]):
                raise DeviceError(
                    f"{operation} on {self._kem.backend} gave other bytes than software, with"
                    f" {tunings.in_words(settings)}"
                )
        return seconds

    def _run(
        self, operation: str, inputs: Sequence[Bytes], out: Sequence[Bytes] | None
    ) -> Sequence[Bytes]:
        if operation == "keygen":
            return self._kem.keygen_batch(coins=inputs[0], out=out)
        if operation == "encaps":
            return self._kem.encaps_batch(inputs[0], coins=inputs[1], out=out)
        return [self._kem.decaps_batch(*inputs, out=out[0] if out else None)]
