"""How heavy each scheme is, and the sizes of batches and chunks that follow from that."""

import math
from dataclasses import dataclass
from functools import cache

from .._core.catalogue import Scheme
from . import BACKENDS

_UNIT_CYCLES = 2000
"""A unit of work: about what a NewHope operation costs in the fabric."""

_CARD_BATCH = 1 << 18
_FRODO_N_BY_SECRET_BYTES = {16: 640, 24: 976, 32: 1344}


@dataclass(frozen=True)
class Workload:
    weight: int
    """The units of work in one operation. It serves for planning, and is no figure to report."""
    batch: int
    """Enough operations to hide the filling of the engine's pipeline."""

    @property
    def heavy(self) -> bool:
        return self.weight > 1

    def chunk_rows(self, backend: str) -> int:
        """How much of a batch goes to C at once. Ctrl-C is answered between chunks."""
        return max(self.batch, BACKENDS[backend].chunk_units // self.weight)

    def batch_on(self, backend: str) -> int:
        """For measurements. A card needs far more to fill it: here, about a gigabyte."""
        if not BACKENDS[backend].is_card:
            return self.batch
        return min(_CARD_BATCH, 1 << (self.chunk_rows(backend).bit_length() - 2))

    def tuned_rows(self, backend: str) -> int:
        """The most in flight that the tuner tries unasked."""
        units = BACKENDS[backend].tuned_units
        return units // self.weight if units else self.chunk_rows(backend)

    def simulation_seconds(self, backend: str, operations: int) -> float:
        """Roughly; 0 where nothing is simulated."""
        speed = BACKENDS[backend].cycles_per_second
        return operations * self.weight * _UNIT_CYCLES / speed if speed else 0


@cache
def of(scheme: Scheme) -> Workload:
    if scheme.family == "frodo":
        n = _FRODO_N_BY_SECRET_BYTES[scheme.shared_secret_bytes]
        # 8 n^2 products on 64 multipliers.
        return Workload(weight=math.ceil(n * n / 8 / _UNIT_CYCLES), batch=8)
    return Workload(weight=1, batch=64)
