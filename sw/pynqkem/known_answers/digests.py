"""Checks a KEM against the digests of NIST's known-answer records."""

import hashlib
import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .._backends import workload
from .._core.catalogue import Scheme
from .._core.errors import ExperimentalWarning
from ..kem import KEM
from .drbg import SEED_BYTES, Drbg

RECORD_COUNTS = (1, 10, 100)
"""The numbers of records that have a digest."""

OnProgress = Callable[[int], None]
"""Is told, between chunks, how many records are done."""
Coins = tuple[bytes, bytes]
"""Those of a record's keygen, and of its encaps."""


@dataclass(frozen=True)
class ComputedRecord:
    """One record, as a KEM computes it from the seed."""

    seed: bytes
    pk: bytes
    sk: bytes
    ct: bytes
    ss: bytes
    recovered: bytes
    """What decaps made of ``sk`` and ``ct``."""

    @property
    def fields(self) -> tuple[bytes, ...]:
        return self.seed, self.pk, self.sk, self.ct, self.ss


@dataclass(frozen=True)
class DigestCheck:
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
    text = Path(__file__).with_name("digests.json").read_text(encoding="utf-8")
    return dict(json.loads(text)["schemes"])


@cache
def standard_seeds(records: int) -> list[bytes]:
    generator = Drbg(bytes(range(SEED_BYTES)))
    return [generator.randombytes(SEED_BYTES) for _ in range(records)]


@cache
def _draw(seed: bytes, keygen: tuple[int, ...], encaps: tuple[int, ...]) -> Coins:
    """Schemes whose randombytes calls have the same sizes share the result."""
    generator = Drbg(seed)
    keygen_coins = b"".join(map(generator.randombytes, keygen))
    return keygen_coins, b"".join(map(generator.randombytes, encaps))


def coins(scheme: str, seed: bytes) -> Coins:
    answer = _answers()[scheme]
    return _draw(seed, tuple(answer["keygen_draws"]), tuple(answer["encaps_draws"]))


def reference(scheme: str | Scheme, backend: str = "cpu", overlay: str | None = None) -> KEM:
    """An untuned KEM to check or compare with. No key of it is used, so it gives no warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ExperimentalWarning)
        kem = KEM(scheme, backend, overlay=overlay)
    kem.tuning = {}
    return kem


def records_to_cover(count: int) -> int:
    """How many records must run for a digest to vouch for the first ``count``."""
    return min(records for records in RECORD_COUNTS if records >= count)


def run(
    kem: KEM,
    seeds: Sequence[bytes],
    on_progress: OnProgress = lambda done: None,
    given: Sequence[Coins] | None = None,
) -> list[ComputedRecord]:
    """Put each seed through all three operations. ``given`` replaces the coins that they draw."""
    drawn = given or [coins(kem.scheme.name, seed) for seed in seeds]
    step = workload.of(kem.scheme).chunk_rows(kem.backend)
    exchanges = []
    for start in range(0, len(seeds), step):
        if start:
            on_progress(start)
        chunk = seeds[start : start + step]
        keygen_coins, encaps_coins = zip(*drawn[start : start + step], strict=True)
        pks, sks = kem.keygen_batch(coins=keygen_coins)
        cts, sss = kem.encaps_batch(pks, coins=encaps_coins)
        for seed, *rows in zip(chunk, pks, sks, cts, sss, kem.decaps_batch(sks, cts), strict=True):
            exchanges.append(ComputedRecord(seed, *(row.tobytes() for row in rows)))
    return exchanges


def judge(scheme: str, exchanges: Sequence[ComputedRecord]) -> DigestCheck:
    """Compare the first 1, 10 or 100 standard records with their digest."""
    digest = hashlib.sha256()
    for exchange in exchanges:
        digest.update(b"".join(exchange.fields))
    failures = [record for record, each in enumerate(exchanges) if each.recovered != each.ss]
    expected = _answers()[scheme]["sha256"][str(len(exchanges))]
    return DigestCheck(scheme, len(exchanges), digest.hexdigest(), expected, failures)


def check(kem: KEM, records: int, on_progress: OnProgress = lambda done: None) -> DigestCheck:
    return judge(kem.scheme.name, run(kem, standard_seeds(records), on_progress))
