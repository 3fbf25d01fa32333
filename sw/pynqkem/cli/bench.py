"""pynqkem bench"""

import math
from collections.abc import Iterable

import click

from .. import results, targets
from .._backends import OverlayChoice, workload
from .._core import progress
from .._core.catalogue import Scheme
from .._core.errors import InvalidInput
from ..bench import benchmark
from ..kem import KEM
from . import bench_cuda, bench_target, options, output, plan, saving
from .exits import CheckFailed


def _not_nan(
    context: click.Context, parameter: click.Parameter, value: float | None
) -> float | None:
    if value is not None and math.isnan(value):
        raise click.BadParameter("expected a number.")
    return value


@click.command("bench")
@options.scheme_arguments()
@options.batch
@click.option(
    "--clock",
    metavar="MHZ",
    type=click.FloatRange(1, 1000),
    default=benchmark.DEFAULT_CLOCK_MHZ,
    show_default=True,
    callback=_not_nan,
    help="On rtl, the fabric clock that turns cycles into operations a second.",
)
@click.option(
    "--target",
    metavar="NAME",
    help=f"{' or '.join(targets.TARGETS)}: count that processor's instructions under QEMU, and"
    " estimate the speed-up on a board.",
)
@click.option(
    "--arm-clock",
    metavar="MHZ",
    type=click.FloatRange(1, 10_000),
    callback=_not_nan,
    help="With --target, the processor's clock.  [default: "
    + ", ".join(f"{each.clock_mhz:g} for {name}" for name, each in targets.TARGETS.items())
    + "]",
)
@options.backend
@options.overlay
@saving.option
@options.as_json
def command(
    schemes: list[Scheme],
    batch: int | None,
    clock: float,
    target: str | None,
    arm_clock: float | None,
    backend: str,
    overlay: OverlayChoice | None,
    save: saving.Saver,
    as_json: bool,
) -> None:
    """Show what each operation costs, in a batch and alone.

    On rtl that is cycles of the simulated board, on fpga, cpu and cuda wall time. csim has only
    the bytes and round trips. With no SCHEME it runs them all; on fpga, those that have a
    bitstream. It ignores what `pynqkem tune` stored.

    With --target the backend is what stands beside that processor: rtl unless you name csim, or cpu
    for software alone.
    """
    if target is not None:
        processor = targets.find(target)
        assumed = targets.Assumptions(arm_clock or processor.clock_mhz, clock)
        sizes = _batches(schemes, batch, "cpu")
        bench_target.run(sizes, processor, assumed, backend, overlay, save, as_json)
        return
    if arm_clock is not None:
        raise InvalidInput("--arm-clock needs --target")
    backend = plan.choose_backend(backend, overlay, schemes)
    if not options.schemes_are_named():
        schemes = plan.narrow(schemes, backend, overlay)
    if backend == "fpga" and clock != benchmark.DEFAULT_CLOCK_MHZ:
        progress.report("--clock has no effect on fpga: `pynqkem build --clock` chooses its clock.")
    batches = _batches(schemes, batch, backend)
    if backend == "cuda":
        bench_cuda.run(batches, overlay, save, as_json)
        return
    plan.announce(
        {scheme: size + 1 for scheme, size in batches.items()}, backend, "--batch", overlay
    )
    rows, saved = [], []
    setups = {}
    for place, scheme in plan.numbered(schemes):
        with KEM(scheme, backend, overlay=overlay) as kem:
            progress.report(f"{place} Running {scheme.name} on {backend}")
            measured = _measure(kem, batches[scheme], clock)
            rows += measured
            if save:
                saved += [_as_saved(row, kem, overlay, clock) for row in measured]
            setups[scheme.name] = output.Setup.of(kem)

    if as_json:
        _print_json(rows, backend, clock, setups)
    else:
        _print_text(rows, backend, clock, setups.values())
    save(saved)


def _as_saved(
    row: output.FigureRow, kem: KEM, overlay: OverlayChoice | None, clock: float
) -> results.Row:
    assumed = None if kem.cycles is None else clock
    return results.kem_row(
        kem,
        row.figures,
        overlay=overlay,
        clock_mhz=assumed,
        operation=row.operation,
        batch=row.batch,
    )


def _print_json(
    rows: list[output.FigureRow], backend: str, clock: float, setups: dict[str, output.Setup]
) -> None:
    read_back = plan.shared(setup.clock_mhz for setup in setups.values())
    document = {
        "backend": backend,
        "batch": plan.shared(row.batch for row in rows),
        "clock_mhz": clock if "cycles_per_op" in rows[0].figures else read_back,
        "results": [row.as_json(**setups[row.scheme].as_json()) for row in rows],
    }
    output.print_json("bench", document)


def _batches(schemes: list[Scheme], batch: int | None, backend: str) -> dict[Scheme, int]:
    return {scheme: batch or workload.of(scheme).batch_on(backend) for scheme in schemes}


def _measure(kem: KEM, batch: int, clock: float) -> list[output.FigureRow]:
    many, lone = benchmark.Exchange(kem, batch), benchmark.Exchange(kem, 1)
    rows: list[output.FigureRow] = []
    for operation in benchmark.OPERATIONS:
        figures = benchmark.throughput(many, operation, clock) | benchmark.latency(lone, operation)
        rows.append(output.FigureRow(kem.scheme.name, operation, batch, figures))
    if not (many.secrets_agree() and lone.secrets_agree()):
        raise CheckFailed(f"the shared secrets of {kem.scheme.name} differ on {kem.backend}")
    return rows


def _print_text(
    rows: list[output.FigureRow], backend: str, clock: float, setups: Iterable[output.Setup]
) -> None:
    figures = rows[0].figures
    batches = "batches with distinct keys"
    if "microseconds_per_op" in figures:
        if backend == "fpga":
            output.print_text(
                f"Best wall time on the board, from Python, the processor's share included;"
                f" {batches}. {output.describe(setups)}"
            )
        else:
            output.print_text(
                f"Best wall time on one core of this machine, from Python; {batches}."
            )
        output.print_text()
        titles = {
            "microseconds_per_op": "Microseconds\nin a batch",
            "microseconds_alone": "Microseconds\nalone",
            "ops_per_second": "Operations/s\nin a batch",
        }
        output.print_figures(titles, rows)
        if "round_trips_per_batch" not in figures:
            return
    elif "cycles_per_op" in figures:
        route = figures["cycles_per_op"].route
        output.print_text(f"Cycles of the simulated board, {route} route; {batches}.")
        output.print_text()
        titles = {
            "cycles_per_op": "Cycles each\nin a batch",
            "cycles_alone": "Cycles\nalone",
            "ops_per_second": f"Operations/s\nat {clock:g} MHz",
        }
        output.print_figures(titles, rows)
    else:
        output.print_text(f"{backend} counts no cycles; rtl does. Traffic over {batches}.")
    output.print_text()
    titles = {
        "bytes_to_device_per_op": "Bytes each\nto fabric",
        "bytes_from_device_per_op": "Bytes each\nfrom fabric",
        "round_trips_per_batch": "Round trips\na batch",
    }
    output.print_figures(titles, rows)
