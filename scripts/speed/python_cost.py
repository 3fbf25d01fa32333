"""Finds how much of a batch from Python is spent outside the C library."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import click
from batches import Batch, library_calls, race, save_option, save_rows, seconds_option

from pynqkem import KEM
from pynqkem._core import native, progress
from pynqkem._core.catalogue import Scheme
from pynqkem._core.figures import Figure
from pynqkem.cli import options, output
from pynqkem.results import Row

BATCH = 1000


def share_outside_c(operation: str, python_call: Callable[[], object], seconds: float) -> float:
    """Both times come from the same call. They are wall times, which are far cheaper to read."""
    name = f"pqk_{operation}_batch"
    function, inside = getattr(native.library(), name), []

    def timed(*arguments: object) -> object:
        start = time.perf_counter()
        status = function(*arguments)
        inside.append(time.perf_counter() - start)
        return status

    shares: list[float] = []
    end = time.perf_counter() + seconds
    with mock.patch.object(native.library(), name, timed):
        while len(shares) < 3 or time.perf_counter() < end:
            inside.clear()
            start = time.perf_counter()
            result = python_call()
            whole = time.perf_counter() - start
            del result  # Freeing it is the caller's work, in C as well.
            shares.append(1 - sum(inside) / whole)
    return statistics.median(shares)


def compare(scheme: Scheme, seconds: float) -> list[Row]:
    batch = Batch(scheme, BATCH)
    rows = []
    with KEM(scheme, "cpu") as kem:
        python_calls = {
            "keygen": lambda: kem.keygen_batch(coins=batch.keygen_coins),
            "encaps": lambda: kem.encaps_batch(batch.pks, coins=batch.encaps_coins),
            "decaps": lambda: kem.decaps_batch(batch.sks, batch.cts),
        }
        for operation, c_call in library_calls(batch).items():
            in_c, in_python = race([c_call, python_calls[operation]], seconds)
            share = share_outside_c(operation, python_calls[operation], seconds)
            figures = {
                "c_microseconds_per_op": Figure(in_c * 1e6 / BATCH, "measured"),
                "microseconds_per_op": Figure(in_python * 1e6 / BATCH, "measured"),
                "python_percent": Figure(100 * share, "measured"),
            }
            labels = {"scheme": scheme.name, "operation": operation, "batch": BATCH}
            rows.append(Row(labels, figures))
    return rows


@click.command("python", help=__doc__)
@options.scheme_arguments("NewHope512-CPA", "ML-KEM-512", "ML-KEM-768")
@seconds_option
@save_option
@options.as_json
def command(schemes: list[Scheme], seconds: float, save: Path | None, as_json: bool) -> None:
    rows = []
    for scheme in schemes:
        progress.report(f"Timing {scheme.name}")
        rows += compare(scheme, seconds)
    save_rows(save, rows, json={} if as_json else None)
    if as_json:
        return
    output.print_text(
        "Least processor time on one core of this machine, and the median share that is spent"
        " outside C. From C the buffers are used again; from Python they are new, and the system"
        " may have to map their pages while C writes to them."
    )
    output.print_text()
    titles = {
        "c_microseconds_per_op": "Microseconds\nfrom C",
        "microseconds_per_op": "Microseconds\nfrom Python",
        "python_percent": "Python's\nshare, %",
    }
    output.print_figures(titles, rows)
