"""Checks a KEM against the digests of NIST's known-answer records."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from . import workload
from .drbg import SEED_BYTES, Drbg
from .kem import KEM

RECORD_COUNTS = (1, 10, 100)
"""The numbers of records that have a digest."""


@dataclass(frozen=True)
class Result:
    scheme: str
    records: int
    sha256: str
    expected_sha256: str
    decaps_failures: list[int]
    """The records whose ciphertext did not decapsulate to their shared secret."""

    @property
    def passed(self) -> bool:
        return not self.problems()

    def problems(self) -> list[str]:
        found = []
        if self.sha256 != self.expected_sha256:
            found.append(f"the digest should be {self.expected_sha256}")
        if self.decaps_failures:
            found.append(
                f"decaps gave another secret in {len(self.decaps_failures)} of {self.records}"
                f" records, first in record {self.decaps_failures[0]}"
            )
        return found


@cache
def _answers() -> dict[str, Any]:
    text = Path(__file__).with_suffix(".json").read_text(encoding="utf-8")
    return dict(json.loads(text)["schemes"])


@cache
def _seeds(records: int) -> list[bytes]:
    generator = Drbg(bytes(range(SEED_BYTES)))
    return [generator.randombytes(SEED_BYTES) for _ in range(records)]


@cache
def _draw(seed: bytes, keygen: tuple[int, ...], encaps: tuple[int, ...]) -> tuple[bytes, bytes]:
    """A record's coins, given the sizes of the scheme's randombytes calls."""
    generator = Drbg(seed)
    keygen_coins = b"".join(map(generator.randombytes, keygen))
    return keygen_coins, b"".join(map(generator.randombytes, encaps))


def records_to_cover(count: int) -> int:
    """How many records must run for a digest to vouch for the first ``count``."""
    return min(records for records in RECORD_COUNTS if records >= count)


def check(kem: KEM, records: int, on_progress: Callable[[int], None] = lambda done: None) -> Result:
    """Run the first 1, 10 or 100 records through all three operations.

    Between chunks, ``on_progress`` is told how many records are done.
    """
    answer = _answers()[kem.scheme.name]
    draws = tuple(answer["keygen_draws"]), tuple(answer["encaps_draws"])
    step = workload.of(kem.scheme).chunk_rows(kem.backend)
    digest = hashlib.sha256()
    failures: list[int] = []
    for start in range(0, records, step):
        if start:
            on_progress(start)
        seeds = _seeds(records)[start : start + step]
        keygen_coins, encaps_coins = zip(*(_draw(seed, *draws) for seed in seeds), strict=True)
        pks, sks = kem.keygen_batch(coins=keygen_coins)
        cts, sss = kem.encaps_batch(pks, coins=encaps_coins)
        wrong = (kem.decaps_batch(sks, cts) != sss).any(axis=1)

        for seed, *fields in zip(seeds, pks, sks, cts, sss, strict=True):
            digest.update(seed + b"".join(field.tobytes() for field in fields))
        failures += [record for record, failed in enumerate(wrong, start) if failed]
    expected = answer["sha256"][str(records)]
    return Result(kem.scheme.name, records, digest.hexdigest(), expected, failures)
