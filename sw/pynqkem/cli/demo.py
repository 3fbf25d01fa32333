"""pynqkem demo"""

import warnings

import click

from .. import backends, benchmark, known_answers, progress
from ..catalogue import Scheme
from ..errors import ExperimentalWarning
from ..kem import KEM
from . import options, output
from .exits import CheckFailed

_RECORDS = 10
_BATCH = benchmark.DEFAULT_BATCH
_CLOCK_MHZ = benchmark.DEFAULT_CLOCK_MHZ

_PATHS = {
    "rtl": "the C driver, the simulated DMA and Verilog compiled from the HLS C++",
    "csim": "the C driver, the simulated DMA and the HLS C++",
    "cpu": "the C library, in software",
}


@click.command("demo")
@options.scheme_arguments
@click.option(
    "--backend",
    metavar="NAME",
    default="auto",
    help="cpu, csim or rtl.  [default: rtl, or csim where rtl cannot run]",
)
@options.as_json
def command(schemes: list[Scheme], backend: str, as_json: bool) -> None:
    """Run key exchanges on the simulated board, beside software.

    Checks each scheme against its known answers and against software, then shows its speed. The
    first run builds the simulator, which can take minutes.
    """
    backend = _choose_backend(backend)
    rows = []
    for number, scheme in enumerate(schemes, start=1):
        progress.report(f"[{number}/{len(schemes)}] {scheme.name} on {backend}")
        with KEM(scheme, backend) as kem:
            _check_known_answers(kem)
            rows += _exchange_keys(kem)

    if as_json:
        results = [
            {"scheme": scheme, "operation": operation, **figures}
            for scheme, operation, figures in rows
        ]
        clock_mhz = _CLOCK_MHZ if "cycles_per_op" in results[0] else None
        summary = {"backend": backend, "records": _RECORDS, "batch": _BATCH, "clock_mhz": clock_mhz}
        output.print_json("demo", {**summary, "results": results})
    else:
        _print_text(rows, backend)


def _choose_backend(name: str) -> str:
    backend = backends.find(name)
    if backend != "auto":
        return backend
    obstacle = backends.BACKENDS["rtl"].obstacle()
    if obstacle is None:
        return "rtl"
    progress.report(f"The rtl backend cannot run here: {obstacle}")
    progress.report("Using csim, which runs the same kernels as C++ and counts no cycles.")
    return "csim"


def _check_known_answers(kem: KEM) -> None:
    if problems := known_answers.check(kem, _RECORDS).problems():
        where = f"{kem.scheme.name} on {kem.backend}"
        raise CheckFailed(f"wrong answers from {where}: {'; '.join(problems)}")


def _exchange_keys(kem: KEM) -> list[output.FigureRow]:
    """The same batch on the backend and in software, which must give the same bytes."""
    # The first KEM of this scheme has given the warning.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ExperimentalWarning)
        software = KEM(kem.scheme, "cpu")
    rows: list[output.FigureRow] = []
    with software:
        tested, reference = benchmark.Exchange(kem, _BATCH), benchmark.Exchange(software, _BATCH)
        for operation in benchmark.OPERATIONS:
            figures = benchmark.throughput(tested, operation, _CLOCK_MHZ)
            shown = {}
            if "cycles_per_op" in figures:
                shown = {name: figures[name] for name in ("cycles_per_op", "ops_per_second")}
            rate = benchmark.throughput(reference, operation, _CLOCK_MHZ)["ops_per_second"]
            rows.append((kem.scheme.name, operation, {"software_ops_per_second": rate, **shown}))
    if not (tested.secrets_agree() and tested.same_bytes_as(reference)):
        raise CheckFailed(f"the key exchanges of {kem.scheme.name} went wrong on {kem.backend}")
    return rows


def _print_text(rows: list[output.FigureRow], backend: str) -> None:
    beside = "" if backend == "cpu" else ", byte for byte as in software"
    output.print_text()
    output.print_text(f"Key exchanges ran through {_PATHS[backend]}. For each scheme:")
    output.print_text(f"  ok  {_RECORDS} records match the known answers")
    output.print_text(f"  ok  {_BATCH} more exchanges agree on their secrets{beside}")
    output.print_text()
    if cycles := rows[0][2].get("cycles_per_op"):
        fabric = f"Cycles are the simulated board's, transfers included, {cycles.route} route."
    else:
        fabric = f"{backend} counts no cycles; rtl does."
    output.print_text(
        f"Over a batch of {_BATCH} with distinct keys. {fabric}"
        " Software is portable C on one core of this machine."
    )
    output.print_text()
    titles = {
        "software_ops_per_second": "Software\noperations/s",
        "cycles_per_op": "Fabric\ncycles each",
        "ops_per_second": f"Operations/s\nat {_CLOCK_MHZ:g} MHz",
    }
    output.print_figures(titles, rows)
