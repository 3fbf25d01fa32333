"""pynqkem kat"""

from dataclasses import asdict

import click

from .. import backends, known_answers, progress, workload
from ..catalogue import Scheme
from ..kem import KEM
from . import options, output, plan
from .exits import CheckFailed

_ALL = known_answers.RECORD_COUNTS[-1]


@click.command("kat")
@options.scheme_arguments()
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, _ALL),
    help="Check at least the first N records. Digests exist for 1, 10 and 100."
    "  [default: 100; 1 for FrodoKEM on csim and rtl]",
)
@options.backend
@options.overlay
@options.as_json
def command(
    schemes: list[Scheme], count: int | None, backend: str, overlay: str | None, as_json: bool
) -> None:
    """Check schemes against their known answers.

    Runs NIST's known-answer records through keygen, encaps and decaps, and compares their SHA-256
    with the built-in one. With no SCHEME it checks them all.
    """
    backend = backends.resolve(backend)
    records = _choose_records(schemes, count, backend)
    plan.announce(records, backend, "--count")

    results = []
    for place, scheme in plan.numbered(schemes):
        with KEM(scheme, backend, overlay=overlay) as kem:
            results.append(_check(kem, records[scheme], place))
        if not as_json:
            _print_result(results[-1], backend)

    failed = [result.scheme for result in results if not result.passed]
    if as_json:
        described = [asdict(result) | {"passed": result.passed} for result in results]
        output.print_json("kat", {"backend": backend, "passed": not failed, "results": described})
    if failed:
        raise CheckFailed(f"wrong answers from {', '.join(failed)} on {backend}")


def _choose_records(schemes: list[Scheme], count: int | None, backend: str) -> dict[Scheme, int]:
    if count is not None:
        records = known_answers.records_to_cover(count)
        if records != count:
            progress.report(
                f"No digest covers just {count} records, so checking the first {records}."
            )
        return dict.fromkeys(schemes, records)
    simulated = backends.BACKENDS[backend].cycles_per_second is not None
    slow = [scheme for scheme in schemes if simulated and workload.of(scheme).heavy]
    if slow:
        progress.report(f"FrodoKEM is slow on {backend}, so it gets 1 record; --count gives more.")
    return {scheme: 1 if scheme in slow else _ALL for scheme in schemes}


def _check(kem: KEM, records: int, place: str) -> known_answers.Result:
    if not kem.overlay:
        return known_answers.check(kem, records)
    progress.report(f"{place} Checking {kem.scheme.name} on {kem.backend}")
    return known_answers.check(
        kem, records, lambda done: progress.report(f"      {done} of {records} records")
    )


def _print_result(result: known_answers.Result, backend: str) -> None:
    records = f"{result.records} record{'' if result.records == 1 else 's'}"
    click.echo(f"{'ok' if result.passed else 'FAIL':<4}  {result.scheme}: {records} on {backend}")
    for line in (f"sha256 {result.sha256}", *result.problems()):
        click.echo(f"      {line}")
