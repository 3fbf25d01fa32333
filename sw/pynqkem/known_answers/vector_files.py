"""Checks a KEM against a file of known answers: NIST's .rsp, or ACVP's JSON."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from .._core import disk, progress
from .._core.catalogue import Scheme
from .._core.errors import InvalidInput
from ..files import recognise
from ..inputs import Bytes
from ..kem import KEM
from . import acvp, digests, rsp
from .digests import OnProgress

_LIMIT_MIB = 64
_RECORDS_TO_IDENTIFY = 10
_NEARLY_ALL = 0.9  # of a field's bytes; sibling schemes share at most about half of them


@dataclass(frozen=True)
class Difference:
    record: int
    """The count of an .rsp record, or the tcId of an ACVP case."""
    field: str
    byte: int | None
    """The first that differs, from 0. None where the answer is a verdict on a key."""
    expected: str
    got: str


@dataclass(frozen=True)
class Suite:
    """The records of one scheme in one file."""

    path: Path
    scheme: Scheme
    records: int
    record_name: str
    """What the file calls a record's number."""
    check: Callable[[KEM, OnProgress], list[Difference]]


def load(path: Path, named: Scheme | None, count: int | None) -> list[Suite]:
    """The first ``count`` records. The whole file must be well formed."""
    data = disk.read(path, "a known-answer file", _LIMIT_MIB)
    text = disk.as_text(data)
    with disk.blaming(path):
        if acvp.is_json(text):
            return _acvp_suites(path, acvp.decode(text), named, count)
        if not rsp.may_be_rsp(text):
            found = recognise.describe(data) or "binary data"
            raise InvalidInput(f"no records: expected an .rsp file or ACVP JSON, got {found}")
        records = rsp.decode(text)
        scheme = _identify(path, records, rsp.fitting_schemes(records, named))
    chosen = records[:count]
    return [Suite(path, scheme, len(chosen), "record", partial(_check_rsp, chosen))]


def _compare(record: int, field: str, expected: bytes, got: bytes) -> Iterator[Difference]:
    if expected != got:
        byte = next(i for i, (a, b) in enumerate(zip(expected, got, strict=True)) if a != b)
        yield Difference(record, field, byte, f"0x{expected[byte]:02x}", f"0x{got[byte]:02x}")


def _check_rsp(
    records: Sequence[rsp.Record], kem: KEM, on_progress: OnProgress
) -> list[Difference]:
    exchanges = digests.run(kem, [record.values["seed"] for record in records], on_progress)
    found: list[Difference] = []
    for record, exchange in zip(records, exchanges, strict=True):
        for name, value in zip(rsp.FIELDS, exchange.fields, strict=True):
            found += _compare(record.count, name, record.values[name], value)
        if exchange.recovered != exchange.ss:
            found += _compare(record.count, "decaps", record.values["ss"], exchange.recovered)
    return found


def _identify(path: Path, records: Sequence[rsp.Record], candidates: Sequence[Scheme]) -> Scheme:
    """The candidate that explains most of a record. Later records settle a draw."""
    for record in records[:_RECORDS_TO_IDENTIFY]:
        if len(candidates) > 1:
            scores = {scheme: _fields_explained(scheme, record) for scheme in candidates}
            candidates = [scheme for scheme in scores if scores[scheme] == max(scores.values())]
    if len(candidates) > 1:
        progress.report(
            f"{path} has the sizes of {' and '.join(scheme.name for scheme in candidates)}, but its"
            " records do not tell which it is. Taking the first; --scheme names another."
        )
    return candidates[0]


def _fields_explained(scheme: Scheme, record: rsp.Record) -> int:
    """How many fields the scheme reproduces, but for a few damaged bytes."""
    given = record.values
    with digests.reference(scheme) as kem:
        (exchange,) = digests.run(kem, [given["seed"]])
        pairs = list(zip(rsp.FIELDS, exchange.fields, strict=True))
        # This needs no seed, so it tells even where the seed is damaged.
        with suppress(InvalidInput):
            pairs.append(("ss", kem.decaps(given["sk"], given["ct"])))
    return sum(_nearly_equal(given[name], value) for name, value in pairs)


def _nearly_equal(a: bytes, b: bytes) -> bool:
    return bool(np.mean(np.frombuffer(a, np.uint8) == np.frombuffer(b, np.uint8)) > _NEARLY_ALL)


def _acvp_suites(
    path: Path, cases: Sequence[acvp.AcvpTest], named: Scheme | None, count: int | None
) -> list[Suite]:
    by_scheme: dict[Scheme, list[acvp.AcvpTest]] = {}
    for case in [case for case in cases if named in (None, case.scheme)][:count]:
        by_scheme.setdefault(case.scheme, []).append(case)
    if named and not by_scheme:
        present = ", ".join(dict.fromkeys(case.scheme.name for case in cases))
        raise InvalidInput(f"the file has no records for {named.name}, only for {present}")
    return [
        Suite(path, scheme, len(chosen), "tcId", partial(_check_acvp, chosen))
        for scheme, chosen in by_scheme.items()
    ]


def _check_acvp(
    cases: Sequence[acvp.AcvpTest], kem: KEM, on_progress: OnProgress
) -> list[Difference]:
    found: list[Difference] = []
    done = 0
    for function, (inputs, answers) in acvp.FUNCTIONS.items():
        batch = [case for case in cases if case.function == function]
        if done and batch:
            on_progress(done)
        done += len(batch)
        results = _answers_by_row(kem, batch)
        for row, case in enumerate(batch):
            accepted = row in results
            if accepted != (case.key_is_valid is not False):
                field = inputs[0] if case.key_is_valid is None else acvp.VERDICT
                verdicts = ("invalid", "valid") if accepted else ("valid", "invalid")
                found.append(Difference(case.number, field, None, *verdicts))
            elif case.key_is_valid is None:
                for name, value in zip(answers, results[row], strict=True):
                    found += _compare(case.number, name, case.values[name], value.tobytes())
    return sorted(found, key=lambda difference: difference.record)


def _answers_by_row(kem: KEM, cases: Sequence[acvp.AcvpTest]) -> dict[int, tuple[Bytes, ...]]:
    """The KEM's own input checks judge the keys: a row that it refuses has no answers."""
    rows = list(range(len(cases)))
    while rows:
        try:
            columns = _run_batch(kem, [cases[row] for row in rows])
        except InvalidInput as error:
            if not (refused := set(error.rows)):
                raise
            rows = [row for index, row in enumerate(rows) if index not in refused]
        else:
            return dict(zip(rows, zip(*columns, strict=True), strict=True))
    return {}


def _run_batch(kem: KEM, cases: Sequence[acvp.AcvpTest]) -> tuple[Bytes, ...]:
    """Cases of one function. A key check gives only the key, so zeros stand in for the rest."""

    def column(name: str, size: int = 0) -> list[bytes]:
        return [case.values.get(name, bytes(size)) for case in cases]

    if cases[0].function == "keyGen":
        return kem.keygen_batch(coins=[case.values["d"] + case.values["z"] for case in cases])
    if cases[0].function.startswith("encapsulation"):
        return kem.encaps_batch(column("ek"), coins=column("m", kem.scheme.encaps_coin_bytes))
    return (kem.decaps_batch(column("dk"), column("c", kem.scheme.ciphertext_bytes)),)
