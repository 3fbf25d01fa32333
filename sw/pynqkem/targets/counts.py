"""Counts the instructions of each operation, in software alone or beside an overlay.

Beside an overlay, the target's own driver works a simulated board in this process.
"""

import dataclasses
import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from hlsflow import cache

from .. import _backends, inputs
from .._backends import workload
from .._backends.simulated.backend import Simulated
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import BackendUnavailable, DeviceError, InvalidInput
from ..bench import benchmark
from ..bench.benchmark import OPERATIONS, Exchange
from ..kem import KEM
from ..overlays import OverlayArgument
from . import builds, processors
from .assumptions import Assumptions
from .remote import RemoteBoard
from .runner import Runner, RunnerReply
from .timed import TimedBoard

MAX_BATCH = 1000
_RESULT = "result.json"


class WrongBytes(DeviceError):
    """A target's outputs are not those of this machine."""


@dataclass(frozen=True)
class Cost:
    """Of one operation. All are simulated, and the cycles are those of the open route."""

    instructions: float
    """For each item of a batch."""
    instructions_alone: int
    cycles: float | None
    """Of the fabric, for each item of a batch. None unless the backend is rtl."""
    cycles_alone: int | None


@dataclass(frozen=True)
class Counts:
    scheme: Scheme
    target: processors.Target
    overlay: str | None
    batch: int
    costs: dict[str, Cost]
    """For "keygen", "encaps" and "decaps"."""
    stack_bytes: int
    """The most that one of them, or opening the KEM, takes."""
    simulator: Path | None = None
    """Of the overlay's Verilog."""


def count(
    scheme: str | Scheme,
    target: str | processors.Target,
    overlay: OverlayArgument | None = None,
    *,
    batch: int | None = None,
    backend: str = "rtl",
) -> Counts:
    """The instructions that a board's processor spends on each operation. Results are cached.

    Parameters
    ----------
    scheme : str or Scheme
    target : str or Target
        ``"cortex-a9"`` or ``"cortex-a53"``.
    overlay : str or path, optional
        Without one the processor does everything. With one, such as ``"mlkem"`` or ``"kernels"``,
        the count is of its share: not the device, polling or cache maintenance.
    batch : int, optional
        From 1 to 1,000. The default is 64, or 8 for FrodoKEM.
    backend : str
        What simulates the overlay: ``"rtl"``, or ``"csim"``, which is quicker but has no cycles.

    Raises
    ------
    InvalidInput
        A name is unknown, or the batch is out of range.
    BackendUnavailable
        A tool is missing, or the overlay cannot run the scheme.
    DeviceError
        The target gives other bytes than this machine.
    """
    found, processor = find_scheme(scheme), processors.find(target)
    size = workload.of(found).batch if batch is None else inputs.count(batch)
    if not 1 <= size <= MAX_BATCH:
        raise InvalidInput(f"a batch on a target has from 1 to {MAX_BATCH:,} items, not {size:,}")
    simulated = _backends.BACKENDS.get(backend := _backends.find(backend))
    if not isinstance(simulated, Simulated):
        raise InvalidInput(f"an overlay beside a target runs on rtl or csim, not on {backend}")
    loaded = None if overlay is None else simulated.find_sources(overlay)
    builds.counting_emulator(processor)

    simulator = None
    if loaded:
        simulated.require()
        simulator = simulated.simulator(loaded)
    try:
        reports = run_calls(found, processor, size, simulator)
    except BackendUnavailable as error:
        if not loaded:
            raise
        raise BackendUnavailable(f"the overlay {loaded.name} {error}") from None

    has_cycles = simulator is not None and simulated.counts_cycles
    costs = {
        operation: Cost(
            instructions=many.instructions / size,
            instructions_alone=one.instructions,
            cycles=many.cycles / size if has_cycles else None,
            cycles_alone=one.cycles if has_cycles else None,
        )
        for operation, (many, one) in by_operation(reports).items()
    }
    stack_bytes = max(report.stack_bytes for report in reports)
    name = loaded.name if loaded else None
    return Counts(
        found, processor, name, size, costs, stack_bytes, simulator if has_cycles else None
    )


def by_operation(reports: list[RunnerReply]) -> dict[str, tuple[RunnerReply, RunnerReply]]:
    """The call with a batch, and the call with one item."""
    return {
        operation: (reports[many], reports[many + len(OPERATIONS)])
        for many, operation in enumerate(OPERATIONS, start=1)
    }


def run_calls(
    scheme: Scheme,
    target: processors.Target,
    batch: int,
    simulator: Path | None,
    timing: tuple[Assumptions, str] | None = None,
) -> list[RunnerReply]:
    """The opening, a batch of each operation, and then each alone. ``timing`` names the link."""
    command = [*builds.counting_emulator(target), str(builds.build(target) / "runner")]

    def fill(folder: Path) -> None:
        board: RemoteBoard | None = None
        if simulator:
            board = TimedBoard(simulator, *timing) if timing else RemoteBoard(simulator)
        with Runner(command, scheme, board or ["cpu"]) as runner:
            sha256 = _exchange(runner, batch)
        reports = [dataclasses.astuple(report) for report in runner.reports]
        (folder / _RESULT).write_text(json.dumps({"reports": reports, "sha256": sha256}))

    # The paths stand for contents, since they are in the cache too.
    key = [scheme.name, str(batch), *command, str(simulator), repr(timing)]
    key.append(os.environ.get("PYNQKEM_CPU", ""))
    code = cache.contents(*Path(__file__).parent.glob("*.py"), Path(benchmark.__file__))
    result = json.loads((cache.entry("counts", [*key, *code], fill) / _RESULT).read_text())
    with benchmark.reference(scheme) as software:
        if result["sha256"] != _exchange(software, batch):
            raise WrongBytes(f"{scheme.name} gives other bytes on {target.name} than it does here")
    return [RunnerReply(*report) for report in result["reports"]]


def _exchange(kem: KEM | Runner, batch: int) -> str:
    digest = hashlib.sha256()
    for size in (batch, 1):
        exchange = Exchange(cast(KEM, kem), size)  # It needs only the calls that both have.
        for operation in OPERATIONS:
            exchange.run(operation)
        for rows in exchange.outputs.values():
            digest.update(rows.tobytes())
    return digest.hexdigest()
