"""pynqkem kat"""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import click

from .. import _backends, known_answers
from .._backends import OverlayChoice, workload
from .._core import catalogue, disk, progress
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import InvalidInput
from ..kem import KEM
from ..known_answers import digests, draft, rsp, vector_files
from ..known_answers.vector_files import Difference, Suite
from . import options, output, plan
from .exits import CheckFailed

_ALL = digests.RECORD_COUNTS[-1]
_MISMATCHES_SHOWN = 10


@click.command("kat")
@click.argument("arguments", metavar="[SCHEME or FILE]...", nargs=-1)
@click.option(
    "--count",
    metavar="N",
    type=int,
    help="Check the first N records. For a SCHEME, N is rounded up to 1, 10 or 100."
    "  [default: all; 1 for a FrodoKEM SCHEME on csim and rtl]",
)
@click.option("--scheme", metavar="NAME", help="The scheme of each FILE.  [default: worked out]")
@click.option("--write", metavar="FILE", help="Save the records of one SCHEME as an .rsp file.")
@click.option("--force", is_flag=True, help="Let --write overwrite a file.")
@options.backend
@options.overlay
@options.as_json
def command(
    arguments: tuple[str, ...],
    count: int | None,
    scheme: str | None,
    write: str | None,
    force: bool,
    backend: str,
    overlay: OverlayChoice | None,
    as_json: bool,
) -> None:
    """Check schemes against their known answers.

    For a SCHEME, runs NIST's known-answer records through keygen, encaps and decaps, and compares
    their SHA-256 with the built-in one. A FILE is a NIST .rsp file, or ACVP or Wycheproof JSON, and
    is compared byte by byte; give an ACVP prompt together with its expected results. With neither
    it checks every scheme; on fpga, those that have a bitstream.
    """
    schemes, paths = sort_out(arguments)
    named = None if scheme is None else find_scheme(scheme)
    if named and not paths:
        schemes = list(dict.fromkeys([*schemes, named]))
    if write is not None and (paths or len(schemes) != 1):
        raise InvalidInput("--write needs exactly one SCHEME, and no FILE to check")
    if everything := not schemes and not paths:
        schemes = list(catalogue.schemes())
    if count is not None and not 1 <= count <= (_ALL if schemes else count):
        raise InvalidInput(f"--count must be {f'1<=x<={_ALL}' if schemes else '1 or more'}")

    backend = _backends.find(backend)
    suites = vector_files.load_all(paths, named, count)
    backend = plan.choose_backend(backend, overlay, [*schemes, *(s.scheme for s in suites)])
    if everything:
        schemes = plan.narrow(schemes, backend, overlay)
    run = _Checker(backend, overlay, as_json)
    if write is None:
        run.check(_choose_records(schemes, count, run.backend) if schemes else {}, suites)
    else:
        run.write(schemes[0], count or _ALL, disk.as_path(write), force)
    run.finish()


def _choose_records(schemes: list[Scheme], count: int | None, backend: str) -> dict[Scheme, int]:
    if count is not None:
        records = digests.records_to_cover(count)
        if records != count:
            progress.report(
                f"No digest covers just {count} records, so checking the first {records}."
            )
        return dict.fromkeys(schemes, records)
    simulated = _backends.BACKENDS[backend].is_simulated
    slow = [scheme for scheme in schemes if simulated and workload.of(scheme).heavy]
    if slow:
        progress.report(f"FrodoKEM is slow on {backend}, so it gets 1 record; --count gives more.")
    return {scheme: 1 if scheme in slow else _ALL for scheme in schemes}


@dataclass
class _Checker:
    """Prints each result as it comes, and keeps them for the end."""

    backend: str
    overlay: OverlayChoice | None
    as_json: bool
    results: list[dict[str, Any]] = field(default_factory=list)

    def check(self, records: dict[Scheme, int], suites: list[Suite]) -> None:
        exchanges = dict(records)
        for suite in suites:
            exchanges[suite.scheme] = exchanges.get(suite.scheme, 0) + suite.records
        plan.announce(exchanges, self.backend, "--count", self.overlay)

        places = (place for place, _ in plan.numbered([*records, *(s.scheme for s in suites)]))
        for scheme, count in records.items():
            with self._open(scheme, next(places)) as kem:
                self._add_digest(known_answers.check(kem, count, _on_progress(kem, count)))
        for suite in suites:
            with self._open(suite.scheme, next(places)) as kem:
                mismatches = suite.check(kem, _on_progress(kem, suite.records))
            result, lines = describe(suite, mismatches), explain(suite, mismatches)
            if mismatches and suite.matches_draft():
                result["matches_draft"] = True
                lines.append(draft.NOTE)
            self._add(result, lines)

    def write(self, scheme: Scheme, count: int, path: Path, force: bool) -> None:
        """Only records that match the built-in digest are written."""
        with disk.Outputs(force) as outputs:
            outputs.add(path)
            records = digests.records_to_cover(count)
            plan.announce({scheme: records}, self.backend, overlay=self.overlay)
            with self._open(scheme, "[1/1]") as kem:
                seeds = known_answers.standard_seeds(records)
                exchanges = known_answers.run(kem, seeds, _on_progress(kem, records))
            result = known_answers.judge(scheme.name, exchanges)
            if result.passed:
                outputs.write(rsp.encode(scheme, (each.fields for each in exchanges[:count])))
                progress.report(f"Wrote {_records(count)} to {path}")
        self._add_digest(result)

    def finish(self) -> None:
        failed = [result for result in self.results if not result["passed"]]
        if self.as_json:
            body = {"backend": self.backend, "passed": not failed, "results": self.results}
            output.print_json("kat", body)
        wrong = [result["scheme"] for result in failed if "file" not in result]
        problems = [f"wrong answers from {', '.join(wrong)}"] if wrong else []
        problems += [f"{r['file']} differs from {r['scheme']}" for r in failed if "file" in r]
        if problems:
            raise CheckFailed(f"{'; '.join(problems)} on {self.backend}")

    def _open(self, scheme: Scheme, place: str) -> KEM:
        kem = KEM(scheme, self.backend, overlay=self.overlay)
        if kem.overlay:
            progress.report(f"{place} Checking {scheme.name} on {self.backend}")
        return kem

    def _add_digest(self, result: known_answers.DigestCheck) -> None:
        lines = [f"sha256 {result.sha256}", *result.problems()]
        self._add(asdict(result) | {"passed": result.passed}, lines)

    def _add(self, result: dict[str, Any], lines: list[str]) -> None:
        self.results.append(result)
        if not self.as_json:
            verdict, records = "ok" if result["passed"] else "FAIL", _records(result["records"])
            click.echo(f"{verdict:<4}  {result['scheme']}: {records} on {self.backend}")
            for line in lines:
                click.echo(f"      {line}")


def _on_progress(kem: KEM, records: int) -> digests.OnProgress:
    if not kem.overlay:
        return lambda done: None
    return lambda done: progress.report(f"      {done} of {records} records")


def _records(count: int) -> str:
    return f"{count} record{'' if count == 1 else 's'}"


def sort_out(arguments: Sequence[str]) -> tuple[list[Scheme], list[Path]]:
    """A word is first a scheme's name, so that the working folder cannot change its sense."""
    schemes, paths = [], []
    for argument in arguments:
        try:
            schemes.append(find_scheme(argument))
        except InvalidInput:
            if not (os.path.lexists(argument) or os.sep in argument or "." in argument):
                raise
            paths.append(disk.as_path(argument))
    return list(dict.fromkeys(schemes)), list(dict.fromkeys(paths))


def describe(suite: Suite, mismatches: Sequence[Difference]) -> dict[str, Any]:
    """The result of a file, as JSON gives it."""
    return {
        "scheme": suite.scheme.name,
        "file": click.format_filename(suite.path),
        **({"prompt": click.format_filename(suite.prompt)} if suite.prompt else {}),
        "records": suite.records,
        "mismatches": [asdict(mismatch) for mismatch in mismatches],
        "passed": not mismatches,
    }


def explain(suite: Suite, mismatches: Sequence[Difference]) -> list[str]:
    """The lines of text under the verdict."""
    files = [click.format_filename(path) for path in (suite.prompt, suite.path) if path]
    lines = [f"from {' and '.join(files)}"]
    for mismatch in mismatches[:_MISMATCHES_SHOWN]:
        byte = "" if mismatch.byte is None else f", byte {mismatch.byte}"
        lines.append(
            f"{suite.record_name} {mismatch.record}, {mismatch.field}{byte}:"
            f" the file says {mismatch.expected}, but the result is {mismatch.got}"
        )
    if (more := len(mismatches) - _MISMATCHES_SHOWN) > 0:
        lines.append(f"and {more} more; --json lists them all")
    return lines
