"""Where an engine's cycles go, on the simulated board."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass

import hlsflow
from hlsflow.probes import Probed, Trace, build_probed

from .. import _backends, overlays
from .._backends.simulated.board import SimulatedBoard
from .._core import progress
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import BackendUnavailable, EngineRefusal
from .._core.handle import KemHandle
from ..bench import benchmark
from ..cosim.packets import Family, KernelKind, Kind
from . import kernel_names
from .activity import Tally, TaskActivity, Wait
from .batch import Batch


@dataclass(frozen=True)
class Stall:
    kernel: str
    job: str
    wait: Wait


@dataclass(frozen=True)
class Span:
    """A stretch of the clock. All its figures are simulated cycles for each operation."""

    cycles: float
    tasks: tuple[TaskActivity, ...]

    @property
    def kernels(self) -> dict[str, TaskActivity]:
        """A kernel's tasks work side by side, so its figures are those of the busiest."""
        names = dict.fromkeys(task.kernel for task in self.tasks)
        return {name: _busiest(t for t in self.tasks if t.kernel == name) for name in names}

    @property
    def bottleneck(self) -> TaskActivity:
        """The busiest kernel. Packing only keeps pace with the one beside it."""
        return _busiest(k for k in self.kernels.values() if k.kernel != kernel_names.PACKING)

    @property
    def tied(self) -> list[str]:
        """The other kernels that are as busy, to within a hundredth. They bound the rate too."""
        busiest = self.bottleneck
        return [
            name
            for name, kernel in self.kernels.items()
            if name not in (busiest.kernel, kernel_names.PACKING)
            and kernel.busy >= 0.99 * busiest.busy
        ]


class _Jobs(dict[str, Span]):
    """REENCRYPT also answers to the names of the jobs whose work it does."""

    def __missing__(self, job: str) -> Span:
        if job in ("DECAPS", "ENCRYPT", "HASH") and "REENCRYPT" in self:
            return self["REENCRYPT"]
        raise KeyError(job)


@dataclass(frozen=True)
class OperationProfile(Span):
    jobs: Mapping[str, Span]
    """The time inside transfers, by their kind of job."""

    @property
    def between_transfers(self) -> float:
        """The driver's register accesses, and the DMA's start."""
        return self.cycles - sum(span.cycles for span in self.jobs.values())

    @property
    def worst_stall(self) -> Stall | None:
        """The longest wait of a job's bottleneck. Other kernels have cycles to spare."""
        stalls = [
            Stall(span.bottleneck.kernel, job, wait)
            for job, span in self.jobs.items()
            for wait in span.bottleneck.waits
        ]
        return max(stalls, key=lambda stall: stall.wait.cycles, default=None)


@dataclass(frozen=True)
class FabricProfile:
    scheme: str
    overlay: str
    batch: int
    operations: Mapping[str, OperationProfile]


def _busiest(tasks: Iterable[TaskActivity]) -> TaskActivity:
    return max(tasks, key=lambda task: (not kernel_names.is_buffer(task.name), task.busy))


def profile_fabric(
    scheme: str | Scheme,
    *,
    overlay: overlays.OverlayArgument | None = None,
    batch: int | None = None,
) -> FabricProfile:
    """Run a batch of each operation on ``rtl``, and count what every task does in every cycle.

    Parameters
    ----------
    scheme : str or Scheme
    overlay : str or path, optional
        A built-in name or an ``overlay.toml``. The first profile of a design builds a simulator.
    batch : int, optional
        The default is that of ``pynqkem bench``, and the most is four times that.
    """
    buffers = Batch(find_scheme(scheme), batch)
    found, count = buffers.scheme, buffers.count
    design = _backends.RTL.find_sources(found.family if overlay is None else overlay)
    _backends.require("rtl")
    probed, handle = _open(found, design)
    tally = Tally(probed.tasks, kernel_names.kernels_of(probed.tasks))
    operations = {}
    with closing(handle):
        for operation in benchmark.OPERATIONS:
            progress.report(f"Profiling {found.name} {operation} on rtl")
            probed.take_traces()
            start = handle.cycles or 0
            _run(handle, operation, buffers)
            cycles = (handle.cycles or 0) - start
            traces, jobs = probed.take_traces(), _Jobs()
            for job in dict.fromkeys(map(_job_of, traces)):
                own = [trace for trace in traces if _job_of(trace) == job]
                inside = sum(len(trace.states) for trace in own) // len(probed.tasks)
                jobs[job] = Span(inside / count, tuple(tally.activities(own, inside, count)))
            tasks = tuple(tally.activities(traces, cycles, count))
            operations[operation] = OperationProfile(cycles / count, tasks, jobs)
    buffers.check()
    return FabricProfile(found.name, design.name, count, operations)


def _open(scheme: Scheme, overlay: overlays.Overlay) -> tuple[Probed, KemHandle]:
    refusal = f"the overlay {overlay.name} cannot run {scheme.name}"
    if not _backends.serves(overlay.family, scheme):
        raise BackendUnavailable(f"{refusal}: it is for the family {overlay.family}")
    try:
        probed = build_probed(overlay.design, progress=progress.report)
        return probed, KemHandle(scheme, SimulatedBoard(probed.simulator))
    except (hlsflow.FlowError, OSError) as error:
        raise BackendUnavailable(f"cannot build {overlay.name} with probes: {error}") from error
    except EngineRefusal as error:
        raise BackendUnavailable(f"{refusal}: {error}") from None


def _run(handle: KemHandle, operation: str, batch: Batch) -> None:
    """The coins are those of `pynqkem bench`, and so are the cycles."""
    scheme, count = batch.scheme, batch.count
    if operation == "keygen":
        coins = benchmark.fixed_coins(scheme, operation, count)
        handle.call("pqk_keygen_batch", count, batch.pks, batch.sks, coins, None)
    elif operation == "encaps":
        coins = benchmark.fixed_coins(scheme, operation, count)
        handle.call("pqk_encaps_batch", count, batch.cts, batch.sent, batch.pks, coins, None)
    else:
        handle.call("pqk_decaps_batch", count, batch.received, batch.sks, count, batch.cts, None)


def _job_of(trace: Trace) -> str:
    _, _, _, family, kind, *_ = trace.first_beat.to_bytes(8, "little")
    return (KernelKind(kind) if family == Family.KERNELS else Kind(kind)).name
