"""Counts the instructions of each operation, in software alone or beside an overlay.

Beside an overlay, this machine first runs the operations on the simulated board and records the
transfers on a tape. The target then runs them on the tape, so that all it does is its own share.
"""

import dataclasses
import hashlib
import json
import os
from collections.abc import Callable, Iterable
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
from ..overlays import Overlay, OverlayArgument
from . import builds, processors
from .runner import Runner, RunnerReply

MAX_BATCH = 1000
_RESULT, _TAPE = "result.json", "tape"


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


@dataclass(frozen=True)
class _Run:
    """The opening, a batch of each operation, and then each alone."""

    reports: list[RunnerReply]
    sha256: str
    """Of all the outputs."""
    folder: Path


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
    emulator = builds.counting_emulator(processor)

    recording = _record(found, size, loaded, simulated) if loaded else None
    device = ["tape", str(recording.folder / _TAPE)] if recording else ["cpu"]
    command = [*emulator, str(builds.build(processor) / "runner")]
    key = [*command, *device, os.environ.get("PYNQKEM_CPU", "")]
    run = _cached(found, size, key, lambda folder: Runner(command, found, device))
    with benchmark.reference(found) as software:
        expected = _exchange(software, size)
    if run.sha256 != expected:
        raise WrongBytes(f"{found.name} gives other bytes on {processor.name} than it does here")

    timed = recording.reports if recording and simulated.counts_cycles else None
    costs = {
        operation: Cost(
            instructions=run.reports[many].instructions / size,
            instructions_alone=run.reports[many + len(OPERATIONS)].instructions,
            cycles=timed[many].cycles / size if timed else None,
            cycles_alone=timed[many + len(OPERATIONS)].cycles if timed else None,
        )
        for many, operation in enumerate(OPERATIONS, start=1)
    }
    stack_bytes = max(report.stack_bytes for report in run.reports)
    return Counts(found, processor, loaded.name if loaded else None, size, costs, stack_bytes)


def _record(scheme: Scheme, batch: int, overlay: Overlay, backend: Simulated) -> _Run:
    backend.require()
    simulator = backend.simulator(overlay)
    runner = builds.build(None) / "runner"
    try:
        return _cached(
            scheme,
            batch,
            [str(runner), str(simulator)],
            lambda folder: Runner([runner], scheme, ["board", simulator, folder / _TAPE]),
        )
    except BackendUnavailable as error:
        raise BackendUnavailable(f"the overlay {overlay.name} {error}") from None


def _cached(
    scheme: Scheme, batch: int, key: Iterable[str], start: Callable[[Path], Runner]
) -> _Run:
    """The paths in ``key`` stand for contents, since they are in the cache too."""

    def fill(folder: Path) -> None:
        with start(folder) as runner:
            sha256 = _exchange(runner, batch)
        reports = [dataclasses.astuple(report) for report in runner.reports]
        (folder / _RESULT).write_text(json.dumps({"reports": reports, "sha256": sha256}))

    code = cache.contents(Path(__file__), Path(benchmark.__file__))
    folder = cache.entry("counts", [scheme.name, str(batch), *key, *code], fill)
    result = json.loads((folder / _RESULT).read_text())
    return _Run([RunnerReply(*report) for report in result["reports"]], result["sha256"], folder)


def _exchange(kem: KEM | Runner, batch: int) -> str:
    digest = hashlib.sha256()
    for size in (batch, 1):
        exchange = Exchange(cast(KEM, kem), size)  # It needs only the calls that both have.
        for operation in OPERATIONS:
            exchange.run(operation)
        for rows in exchange.outputs.values():
            digest.update(rows.tobytes())
    return digest.hexdigest()
