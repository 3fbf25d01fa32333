"""Checks a KEM against a file of known answers: NIST's .rsp, ACVP or Wycheproof."""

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
from . import acvp, digests, draft, json_sets, rsp, wycheproof
from .digests import Coins, OnProgress
from .json_sets import Members

_LIMIT_MIB = 64
_RECORDS_TO_IDENTIFY = 10
_NEARLY_ALL = 0.9  # of a field's bytes; sibling schemes share at most about half of them


@dataclass(frozen=True)
class Difference:
    record: int
    """The count of an .rsp record, or the tcId of a case in JSON."""
    field: str
    byte: int | None
    """The first that differs, from 0. None where the answer is a verdict on the inputs."""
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
    matches_draft: Callable[[], bool] = lambda: False
    """Whether the draft of FIPS 203 gives every answer, by a check in software."""
    prompt: Path | None = None
    """Where the inputs are, if ``path`` has only the answers."""


def load(path: Path, named: Scheme | None, count: int | None) -> list[Suite]:
    """The first ``count`` records. The whole file must be well formed."""
    return load_all([path], named, count)


def load_all(paths: Sequence[Path], named: Scheme | None, count: int | None) -> list[Suite]:
    """As ``load``, but each ACVP prompt is joined with its expected results."""
    contents = {path: _read(path) for path in paths}
    responses = [
        (path, vector_set)
        for path, (_, vector_sets) in contents.items()
        for vector_set in vector_sets
        if acvp.is_response(vector_set)
    ]
    suites = []
    for path, (records, vector_sets) in contents.items():
        with disk.blaming(path):
            if records:
                suites.append(_rsp_suite(path, records, named, count))
            else:
                suites += _json_suites(path, vector_sets, responses, named, count)
    for path, unpaired in responses:
        with disk.blaming(path):
            list(acvp.cases(unpaired))  # says what it lacks
    return suites


def _read(path: Path) -> tuple[list[rsp.Record], list[Members]]:
    """The records of an .rsp file, or else the vector sets of JSON."""
    data = disk.read(path, "a known-answer file", _LIMIT_MIB)
    text = disk.as_text(data)
    with disk.blaming(path):
        if json_sets.is_json(text):
            return [], json_sets.decode(text)
        if not rsp.may_be_rsp(text):
            found = recognise.describe(data) or "binary data"
            raise InvalidInput(f"no records: expected an .rsp file or ACVP JSON, got {found}")
        return rsp.decode(text), []


def _compare(record: int, field: str, expected: bytes, got: bytes) -> Iterator[Difference]:
    if expected != got:
        byte = next(i for i, (a, b) in enumerate(zip(expected, got, strict=True)) if a != b)
        yield Difference(record, field, byte, f"0x{expected[byte]:02x}", f"0x{got[byte]:02x}")


def _rsp_suite(
    path: Path, records: Sequence[rsp.Record], named: Scheme | None, count: int | None
) -> Suite:
    candidates, chosen = rsp.fitting_schemes(records, named), records[:count]
    standard = draft.standard_of(candidates[0])
    # The draft's keys are Kyber's, but whoever has its vectors meant ML-KEM.
    if standard and not named and _is_of_draft(standard, records[:1]):
        candidates = [standard]
    scheme = _identify(path, records, candidates)
    return Suite(
        path,
        scheme,
        len(chosen),
        "record",
        partial(_check_rsp, chosen),
        lambda: standard is not None and _is_of_draft(standard, chosen),
    )


def _run(
    records: Sequence[rsp.Record],
    kem: KEM,
    on_progress: OnProgress = lambda done: None,
    draw: Callable[[bytes], Coins] | None = None,
) -> list[digests.ComputedRecord]:
    draw = draw or partial(digests.coins, kem.scheme.name)
    seeds = [record.values.get("seed", b"") for record in records]
    coins = [record.coins or draw(record.values["seed"]) for record in records]
    return digests.run(kem, seeds, on_progress, coins)


def _check_rsp(
    records: Sequence[rsp.Record],
    kem: KEM,
    on_progress: OnProgress = lambda done: None,
    draw: Callable[[bytes], Coins] | None = None,
) -> list[Difference]:
    found: list[Difference] = []
    forged = []
    for record, exchange in zip(records, _run(records, kem, on_progress, draw), strict=True):
        for name, value in zip(rsp.FIELDS[1:], exchange.fields[1:], strict=True):
            found += _compare(record.count, name, record.values[name], value)
        if exchange.recovered != exchange.ss:
            found += _compare(record.count, "decaps", record.values["ss"], exchange.recovered)
        if "ct_n" in record.values:
            forged.append((record, exchange.sk))
    if forged:
        secrets = kem.decaps_batch([sk for _, sk in forged], [r.values["ct_n"] for r, _ in forged])
        for (record, _), secret in zip(forged, secrets, strict=True):
            found += _compare(record.count, "ss_n", record.values["ss_n"], secret.tobytes())
    return found


def _is_of_draft(standard: Scheme, records: Sequence[rsp.Record]) -> bool:
    with draft.DraftKEM(standard, "cpu") as kem:
        return any(
            not (_check_rsp(records[:1], kem, draw=draw) or _check_rsp(records, kem, draw=draw))
            for draw in draft.DRAWS
        )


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
        (exchange,) = _run([record], kem)
        pairs = list(zip(rsp.FIELDS[1:], exchange.fields[1:], strict=True))
        # This needs no seed, so it tells even where the seed is damaged.
        with suppress(InvalidInput):
            pairs.append(("ss", kem.decaps(given["sk"], given["ct"])))
    return sum(_nearly_equal(given[name], value) for name, value in pairs)


def _nearly_equal(a: bytes, b: bytes) -> bool:
    return bool(np.mean(np.frombuffer(a, np.uint8) == np.frombuffer(b, np.uint8)) > _NEARLY_ALL)


def _json_suites(
    path: Path,
    vector_sets: Sequence[Members],
    responses: list[tuple[Path, Members]],
    named: Scheme | None,
    count: int | None,
) -> list[Suite]:
    """Takes from ``responses`` those that answer the file's prompts."""
    cases: list[tuple[Path, acvp.AcvpTest]] = []
    for vector_set in vector_sets:
        if wycheproof.is_wycheproof(vector_set):
            cases += ((path, case) for case in wycheproof.cases(vector_set))
        elif responses and acvp.is_prompt(vector_set):
            source, response = _take_response(path, vector_set, responses)
            cases += ((source, case) for case in acvp.cases(vector_set, response))
        elif not acvp.is_response(vector_set):
            cases += ((path, case) for case in acvp.cases(vector_set))

    chosen: dict[tuple[Path, Scheme], list[acvp.AcvpTest]] = {}
    for source, case in [each for each in cases if named in (None, each[1].scheme)][:count]:
        chosen.setdefault((source, case.scheme), []).append(case)
    if named and cases and not chosen:
        present = ", ".join(dict.fromkeys(case.scheme.name for _, case in cases))
        raise InvalidInput(f"the file has no records for {named.name}, only for {present}")
    return [
        Suite(
            source,
            scheme,
            len(some),
            "tcId",
            partial(_check_cases, some),
            partial(_are_of_draft, some),
            prompt=None if source == path else path,
        )
        for (source, scheme), some in chosen.items()
    ]


def _take_response(
    path: Path, prompt: Members, responses: list[tuple[Path, Members]]
) -> tuple[Path, Members]:
    """One from the prompt's own folder comes first."""
    for found in sorted(responses, key=lambda each: each[0].parent != path.parent):
        if acvp.belong_together(prompt, found[1]):
            responses.remove(found)
            return found
    others = ", ".join(str(source) for source, _ in responses)
    raise InvalidInput(f"this prompt's vsId, mode or tcIds are not those of {others}")


def _are_of_draft(cases: Sequence[acvp.AcvpTest]) -> bool:
    with draft.DraftKEM(cases[0].scheme, "cpu") as kem:
        return any("d" in case.values for case in cases) and not _check_cases(cases, kem)


def _check_cases(
    cases: Sequence[acvp.AcvpTest], kem: KEM, on_progress: OnProgress = lambda done: None
) -> list[Difference]:
    batches: dict[tuple[str, bool], list[acvp.AcvpTest]] = {}
    for case in cases:
        batches.setdefault((case.function, "d" in case.values), []).append(case)
    found: list[Difference] = []
    done = 0
    for batch in batches.values():
        if done:
            on_progress(done)
        done += len(batch)
        results = _answers_by_row(kem, batch)
        for row, case in enumerate(batch):
            accepted = row in results
            if accepted != (case.key_is_valid is not False):
                field = next(iter(case.values)) if case.key_is_valid is None else case.verdict_name
                verdicts = ("invalid", "valid") if accepted else ("valid", "invalid")
                found.append(Difference(case.number, field, None, *verdicts))
            for name, value in results.get(row, {}).items():
                if name in case.values:
                    found += _compare(case.number, name, case.values[name], value.tobytes())
    return sorted(found, key=lambda difference: difference.record)


def _answers_by_row(kem: KEM, cases: Sequence[acvp.AcvpTest]) -> dict[int, dict[str, Bytes]]:
    """The KEM's own input checks judge the inputs: a row that it refuses has no answers."""
    rows = list(range(len(cases)))
    while rows:
        try:
            made = _run_batch(kem, [cases[row] for row in rows])
        except InvalidInput as error:
            if not (refused := set(error.rows)):
                raise
            rows = [row for index, row in enumerate(rows) if index not in refused]
        else:
            return {row: {name: made[name][i] for name in made} for i, row in enumerate(rows)}
    return {}


def _run_batch(kem: KEM, cases: Sequence[acvp.AcvpTest]) -> dict[str, Bytes]:
    """Cases of one shape. A key check gives only the key, so zeros stand in for the rest."""

    def column(name: str, size: int = 0) -> list[bytes]:
        return [case.values.get(name, bytes(size)) for case in cases]

    made: dict[str, Bytes] = {}
    if "d" in cases[0].values:
        seeds = [case.values["d"] + case.values["z"] for case in cases]
        made["ek"], made["dk"] = kem.keygen_batch(coins=seeds)
    if cases[0].function.startswith("encapsulation"):
        coins = column("m", kem.scheme.encaps_coin_bytes)
        made["c"], made["k"] = kem.encaps_batch(column("ek"), coins=coins)
    elif cases[0].function.startswith("decapsulation"):
        keys = made["dk"] if made else column("dk")
        made["k"] = kem.decaps_batch(keys, column("c", kem.scheme.ciphertext_bytes))
    return made
