"""pynqkem kat"""

from dataclasses import asdict

import click

from .. import backends, known_answers, progress
from ..catalogue import Scheme
from ..kem import KEM
from . import options, output
from .exits import CheckFailed

_ALL = known_answers.RECORD_COUNTS[-1]


@click.command("kat")
@options.scheme_arguments
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, _ALL),
    default=_ALL,
    show_default=True,
    help="Check at least the first N records. Digests exist for 1, 10 and 100.",
)
@options.backend
@options.overlay
@options.as_json
def command(
    schemes: list[Scheme], count: int, backend: str, overlay: str | None, as_json: bool
) -> None:
    """Check schemes against their known answers.

    Runs NIST's known-answer records through keygen, encaps and decaps, and compares their SHA-256
    with the built-in one. With no SCHEME it checks them all.
    """
    backend = backends.resolve(backend)
    records = known_answers.records_to_cover(count)
    if records != count:
        progress.report(f"No digest covers just {count} records, so checking the first {records}.")

    results = []
    for scheme in schemes:
        with KEM(scheme, backend, overlay=overlay) as kem:
            if kem.overlay:
                progress.report(f"Checking {scheme.name} on {backend}")
            results.append(known_answers.check(kem, records))
        if not as_json:
            _print_result(results[-1], backend)

    failed = [result.scheme for result in results if not result.passed]
    if as_json:
        described = [asdict(result) | {"passed": result.passed} for result in results]
        output.print_json("kat", {"backend": backend, "passed": not failed, "results": described})
    if failed:
        raise CheckFailed(f"wrong answers from {', '.join(failed)} on {backend}")


def _print_result(result: known_answers.Result, backend: str) -> None:
    records = f"{result.records} record{'' if result.records == 1 else 's'}"
    click.echo(f"{'ok' if result.passed else 'FAIL':<4}  {result.scheme}: {records} on {backend}")
    for line in (f"sha256 {result.sha256}", *result.problems()):
        click.echo(f"      {line}")
