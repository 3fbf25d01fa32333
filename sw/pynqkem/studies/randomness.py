"""The statistical tests of NIST SP 800-22, through the package sp80022suite: NIST's C code."""

import hashlib
import importlib.util
import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .._core.errors import BackendUnavailable, InvalidInput
from ..kernels import Kernels
from . import display

SEQUENCE_BYTES = 125_000
"""A million bits, the least that all fifteen tests accept."""
MAX_SEQUENCES = 100
LEVEL = 0.01
"""A sequence fails a test below this P-value, as one good sequence in a hundred does."""

_REJECTION = 0.001
_WORKER = Path(__file__).with_name("sp800_22.py")


@dataclass(frozen=True)
class RandomnessVerdict:
    """Of one test."""

    p_values: tuple[float, ...]
    """For each sequence to which the test applies. Of several, the least times their number."""

    @property
    def passed(self) -> int:
        return sum(p >= LEVEL for p in self.p_values)

    @property
    def rejects(self) -> bool:
        """Whether so many failures, or so low a P-value, has under one chance in a thousand."""
        count = len(self.p_values)
        as_many = sum(
            math.comb(count, good) * (1 - LEVEL) ** good * LEVEL ** (count - good)
            for good in range(self.passed + 1)
        )
        return min([as_many, *(p * count for p in self.p_values)]) < _REJECTION

    def __str__(self) -> str:
        if not self.p_values:
            return "does not apply"
        return f"{self.passed} of {len(self.p_values)}" + ", REJECTED" * self.rejects


def obstacle() -> str | None:
    if importlib.util.find_spec("sp80022suite"):
        return None
    return "the statistical tests need `pip install sp80022suite`"


def trivium_stream(kernels: Kernels, seed: bytes, sequences: int) -> bytes:
    """The start of the two ciphers' stream, which is FrodoKEM-Trivium's matrix row by row."""
    size = sequences * SEQUENCE_BYTES
    matrix = kernels.matrix_a(seed, math.isqrt(size // 2) + 1, "trivium")
    return matrix.astype("<u2").tobytes()[:size]


def with_stuck_bit(stream: bytes) -> bytes:
    """A bad stream: as if one of the generator's 128 output wires were stuck at 1."""
    damaged = np.frombuffer(stream, np.uint8).copy()
    damaged[::16] |= 1
    return damaged.tobytes()


def linear_stream(seed: bytes, sequences: int) -> bytes:
    """A bad stream: a shift register with the feedback x^127 + x^63 + 1, and no AND gate."""
    state = int.from_bytes(hashlib.shake_128(seed).digest(16), "little") >> 1
    words = []
    for _ in range(sequences * SEQUENCE_BYTES // 8):
        word = (state ^ state >> 63) % 2**64
        state = state >> 64 | word << 63
        words.append(word)
    return np.array(words, "<u8").tobytes()


def run_tests(stream: bytes) -> dict[str, RandomnessVerdict]:
    """By the test's name. The stream is whole sequences, and a byte's lowest bit comes first."""
    if reason := obstacle():
        raise BackendUnavailable(reason)
    count, spare = divmod(len(stream), SEQUENCE_BYTES)
    if spare or not 1 <= count <= MAX_SEQUENCES:
        raise InvalidInput(
            f"expected 1 to {MAX_SEQUENCES} sequences of {SEQUENCE_BYTES:,} bytes,"
            f" got {len(stream):,} bytes"
        )
    bits = np.unpackbits(np.frombuffer(stream, np.uint8), bitorder="little")
    with tempfile.TemporaryDirectory() as folder:
        # Run by its path, it would find this folder's modules before those that it imports.
        command = [sys.executable, "-c", _WORKER.read_text(encoding="utf-8")]
        done = subprocess.run(command, input=bits.tobytes(), cwd=folder, capture_output=True)
        if done.returncode:
            last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise BackendUnavailable(f"sp80022suite ended with status {done.returncode}: {last}")
        found = json.loads(Path(folder, "p-values.json").read_bytes())
    return {name: RandomnessVerdict(tuple(p_values)) for name, p_values in found.items()}


def table(streams: Mapping[str, bytes]) -> display.Text:
    """The sequences of each stream that pass each test; without the package, how to get it."""
    if reason := obstacle():
        return display.Text(f"Skipped: {reason}.")
    found = [run_tests(stream) for stream in streams.values()]
    lines = [[name, *(str(each[name]) for each in found)] for name in next(iter(found), {})]
    return display.table(["Sequences that pass", *streams], lines)
