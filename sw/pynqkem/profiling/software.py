"""Where the time of the cpu backend goes, by step, and what offloading a step could gain."""

import ctypes
import math
import os
import threading
from collections.abc import Mapping
from ctypes import POINTER, byref, c_double, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache

from .._core import native, progress
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import BackendUnavailable, InvalidInput
from ..bench.benchmark import OPERATIONS
from .batch import Batch

STEPS = {
    "randomness": "Randomness",
    "hashing": "Hashing",
    "matrix_a": "Matrix A",
    "noise_bytes": "Bytes for the noise",
    "sampling": "Sampling",
    "matmul": "Matmul with A",
    "ntt": "NTT",
    "products": "Products",
    "rest": "The rest",
}
"""Each step's title, in the order of step_marks.h."""

PARTITION = {
    "newhope": ("matrix_a", "noise_bytes", "sampling", "ntt"),
    "frodo": ("matrix_a", "matmul"),
    "mlkem": ("sampling", "ntt"),
}
"""By family, the steps that the ``kernels`` overlay takes."""

DEFAULT_SAMPLES = 4000
_MOST_SAMPLES = 100_000
_SAMPLERS: dict[int, threading.Lock] = {}
"""By process, since a forked child may inherit one that is held."""


@dataclass(frozen=True)
class StepTimes:
    """One operation, measured."""

    microseconds: float
    """For each item of the fastest batch, taken with the timer off."""
    samples: Mapping[str, int]
    """How often the timer found each step running."""

    def share(self, *steps: str) -> float:
        """The fraction of the time that these steps take together."""
        if unknown := [step for step in steps if step not in self.samples]:
            raise InvalidInput(f"there is no step {unknown[0]!r} in {', '.join(self.samples)}")
        return sum(self.samples[step] for step in set(steps)) / sum(self.samples.values())

    def error(self, *steps: str) -> float:
        """The standard error of ``share``, from the number of samples."""
        share = self.share(*steps)
        return math.sqrt(share * (1 - share) / sum(self.samples.values()))

    def bound(self, *steps: str) -> float:
        """Amdahl's bound: the speed-up if these steps took no time, and moving their data none."""
        left = 1 - self.share(*steps)
        return 1 / left if left else math.inf


@dataclass(frozen=True)
class SoftwareProfile:
    scheme: str
    code: str
    """What the cpu backend runs here: "avx2", "neon" or "portable"."""
    batch: int
    partition: tuple[str, ...]
    """The steps that the ``kernels`` overlay takes."""
    operations: Mapping[str, StepTimes]


class _BatchStruct(ctypes.Structure):
    _fields_ = (
        ("kem", c_void_p),
        ("operation", c_int),
        ("count", c_size_t),
        *((name, c_void_p) for name in ("pks", "sks", "cts", "sss")),
    )


@cache
def _library() -> ctypes.CDLL:
    profile = (c_int, [POINTER(_BatchStruct), c_int, POINTER(c_double), POINTER(c_int)])
    signatures = {**native._SIGNATURES, "pqk_profile": profile}
    return native.load(native.installed("pynqkem_profile"), signatures)


def _check(status: int) -> None:
    if status:
        raise BackendUnavailable(_library().pqk_last_error().decode(errors="replace"))


def profile_software(
    scheme: str | Scheme, *, batch: int | None = None, samples: int = DEFAULT_SAMPLES
) -> SoftwareProfile:
    """Run each operation on ``cpu``, in one thread, while a timer samples which step is running.

    Parameters
    ----------
    scheme : str or Scheme
    batch : int, optional
        The default is that of ``pynqkem bench``, and the most is four times that.
    samples : int
        The fewest for each operation. The timer takes 5,000 a second.
    """
    buffers = Batch(find_scheme(scheme), batch)
    found = buffers.scheme
    if not isinstance(samples, int) or not 1 <= samples <= _MOST_SAMPLES:
        raise InvalidInput(f"samples must be from 1 to {_MOST_SAMPLES:,}, got {samples!r}")
    library, kem, operations = _library(), c_void_p(), {}
    _check(library.pqk_open_cpu(byref(kem), library.pqk_scheme_find(found.name.encode())))
    try:
        for operation in OPERATIONS:
            progress.report(f"Profiling {found.name} {operation} on cpu")
            operations[operation] = _measure(kem, operation, buffers, samples)
    finally:
        library.pqk_close(kem)
    buffers.check()
    code = library.pqk_cpu_code().decode()
    return SoftwareProfile(found.name, code, buffers.count, PARTITION[found.family], operations)


def _measure(kem: c_void_p, operation: str, batch: Batch, samples: int) -> StepTimes:
    secrets = batch.received if operation == "decaps" else batch.sent
    addresses = [rows.ctypes.data for rows in (batch.pks, batch.sks, batch.cts, secrets)]
    request = _BatchStruct(kem, OPERATIONS.index(operation), batch.count, *addresses)
    seconds, hits = c_double(), (c_int * len(STEPS))()
    with _SAMPLERS.setdefault(os.getpid(), threading.Lock()):
        _check(_library().pqk_profile(request, samples, seconds, hits))
    absent = "ntt" if batch.scheme.family == "frodo" else "matmul"
    by_step = {step: count for step, count in zip(STEPS, hits, strict=True) if step != absent}
    return StepTimes(seconds.value * 1e6 / batch.count, by_step)
