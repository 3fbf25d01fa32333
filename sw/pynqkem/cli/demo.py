"""pynqkem demo"""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import click

from .. import _backends, known_answers
from .._backends import OverlayChoice, workload
from .._backends.pynq import designs, machine
from .._core import native, progress
from .._core.catalogue import Scheme
from .._core.errors import ExperimentalWarning
from ..bench import benchmark
from ..kem import KEM
from . import options, output, plan
from .exits import CheckFailed


class _Size(NamedTuple):
    records: int
    batch: int


# The whole demo should take well under 20 seconds on rtl.
_SCHEMES = (
    "NewHope512-CPA",
    "NewHope1024-CCA",
    "NewHope512-CPA-Trivium",
    "FrodoKEM-640-AES",
    "ML-KEM-768",
    "Kyber512",
)
_LIGHT = _Size(records=10, batch=64)
_HEAVY = _Size(records=1, batch=2)
_HEAVY_ON_BOARD = _Size(records=1, batch=8)
_CLOCK_MHZ = benchmark.DEFAULT_CLOCK_MHZ

_PATHS = {
    "fpga": "the C driver, the DMA and the fabric of this board",
    "rtl": "the C driver, the simulated DMA and Verilog compiled from the HLS C++",
    "csim": "the C driver, the simulated DMA and the HLS C++",
    "cpu": "the C library, in software",
    "cuda": "the GPU",
}


@click.command("demo")
@options.scheme_arguments(*_SCHEMES)
@click.option(
    "--backend",
    metavar="NAME",
    default="auto",
    help="cpu, fpga, csim or rtl.  [default: the first of fpga, rtl and csim that can run]",
)
@options.overlay
@options.as_json
def command(
    schemes: list[Scheme], backend: str, overlay: OverlayChoice | None, as_json: bool
) -> None:
    """Run key exchanges on the board, or on the simulated one, beside software.

    Checks each scheme against its known answers and against software, then shows its speed. With
    no SCHEME it runs a few of each family. Without a board, the first run builds the simulators,
    which can take minutes.
    """
    named = options.schemes_are_named()
    backend = _choose_backend(backend, overlay, schemes, named)
    if not named:
        schemes = plan.narrow(schemes, backend, overlay)
    heavy = _HEAVY_ON_BOARD if backend == "fpga" else _HEAVY
    sizes = {scheme: heavy if workload.of(scheme).heavy else _LIGHT for scheme in schemes}
    exchanges = {scheme: size.records + size.batch for scheme, size in sizes.items()}
    plan.announce(exchanges, backend, overlay=overlay)
    rows, setups = [], {}
    for place, scheme in plan.numbered(schemes):
        progress.report(f"{place} {scheme.name} on {backend}")
        with KEM(scheme, backend, overlay=overlay) as kem:
            _check_known_answers(kem, sizes[scheme].records)
            rows += _exchange_keys(kem, sizes[scheme].batch)
            setups[scheme.name] = output.Setup.of(kem)

    records = {scheme.name: size.records for scheme, size in sizes.items()}
    if not as_json:
        _print_text(rows, records, backend, setups.values())
        return
    read_back = plan.shared(setup.clock_mhz for setup in setups.values())
    document = {
        "backend": backend,
        "records": plan.shared(records.values()),
        "batch": plan.shared(row.batch for row in rows),
        "clock_mhz": _CLOCK_MHZ if "cycles_per_op" in rows[0].figures else read_back,
        "results": [
            row.as_json(records=records[row.scheme], **setups[row.scheme].as_json()) for row in rows
        ],
    }
    output.print_json("demo", document)


def _choose_backend(
    name: str, overlay: OverlayChoice | None, schemes: list[Scheme], named: bool
) -> str:
    backend = _backends.find(name)
    if backend != "auto":
        return backend
    if plan.choose_backend(backend, overlay, schemes) == "fpga":
        return "fpga"
    if not named and any(designs.is_built(scheme.family) for scheme in schemes):
        return "fpga"
    if machine.has_fpga():
        progress.report("This board cannot run the demo yet; `pynqkem doctor` says why.")
    obstacle = _backends.BACKENDS["rtl"].obstacle()
    if obstacle is None:
        return "rtl"
    progress.report(f"The rtl backend cannot run here: {obstacle}")
    progress.report("Using csim, which runs the same kernels as C++ and counts no cycles.")
    return "csim"


def _check_known_answers(kem: KEM, records: int) -> None:
    if problems := known_answers.check(kem, records).problems():
        where = f"{kem.scheme.name} on {kem.backend}"
        raise CheckFailed(f"wrong answers from {where}: {'; '.join(problems)}")


def _exchange_keys(kem: KEM, batch: int) -> list[output.FigureRow]:
    """The same batch on the backend and in software, which must give the same bytes."""
    # The first KEM of this scheme has given the warning.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ExperimentalWarning)
        software = KEM(kem.scheme, "cpu")
    rows: list[output.FigureRow] = []
    with software:
        tested, reference = benchmark.Exchange(kem, batch), benchmark.Exchange(software, batch)
        for operation in benchmark.OPERATIONS:
            figures = benchmark.throughput(tested, operation, _CLOCK_MHZ)
            shown = {}
            if "cycles_per_op" in figures:
                shown = {name: figures[name] for name in ("cycles_per_op", "ops_per_second")}
            elif kem.backend == "fpga":
                shown = {"ops_per_second": figures["ops_per_second"]}
            rate = benchmark.throughput(reference, operation, _CLOCK_MHZ)["ops_per_second"]
            shown = {"software_ops_per_second": rate, **shown}
            rows.append(output.FigureRow(kem.scheme.name, operation, batch, shown))
    if not (tested.secrets_agree() and tested.same_bytes_as(reference)):
        raise CheckFailed(f"the key exchanges of {kem.scheme.name} went wrong on {kem.backend}")
    return rows


def _print_text(
    rows: list[output.FigureRow],
    records: dict[str, int],
    backend: str,
    setups: Iterable[output.Setup],
) -> None:
    beside = "" if backend == "cpu" else ", byte for byte as in software"
    output.print_text()
    output.print_text(
        f"Key exchanges ran through {_PATHS[backend]}. Each scheme gave its known answers, and a"
        f" batch of further exchanges agreed on their secrets{beside}."
    )
    for scheme, batch in {row.scheme: row.batch for row in rows}.items():
        known = f"{records[scheme]} known record{'' if records[scheme] == 1 else 's'}"
        output.print_text(f"  ok  {scheme}: {known}, {batch} exchanges")
    output.print_text()
    if cycles := rows[0].figures.get("cycles_per_op"):
        fabric = f"Cycles are the simulated board's, transfers included, {cycles.route} route."
    elif backend == "fpga":
        fabric = f"Wall time, the processor's share included. {output.describe(setups)}"
    elif backend == "cuda":
        fabric = "A GPU needs far larger batches; `pynqkem bench --backend cuda` times those."
    else:
        fabric = f"{backend} counts no cycles; rtl does."
    software = f"Software is {native.cpu_code()} code on one core of this machine."
    if cycles:
        software += " A board's ARM is far slower; `pynqkem bench --target` compares with that."
    output.print_text(f"Over a batch with distinct keys. {fabric} {software}")
    output.print_text()
    titles = {
        "software_ops_per_second": "Software\noperations/s",
        "cycles_per_op": "Fabric\ncycles each",
        "ops_per_second": f"Operations/s\nat {_CLOCK_MHZ:g} MHz"
        if cycles
        else "Board\noperations/s",
    }
    output.print_figures(titles, rows)
