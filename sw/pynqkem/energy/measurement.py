"""From a run and the power during it to each operation's energy, with its spread."""

import statistics
from dataclasses import dataclass

from .._core.catalogue import Scheme, find_scheme
from .._core.errors import Error
from .._core.figures import Figure
from ..results import Label, Row
from . import bits
from .runs import Load, Run, Window
from .trace import Trace

_SETTLING = 0.1
"""The share of the shortest window that is left out at each end of every window."""
_SETTLING_SAMPLES = 0.75
"""The same in samples, for a slow meter, whose reading at an edge mixes both sides."""


@dataclass(frozen=True)
class Measurement:
    rows: tuple[Row, ...]
    """One for each operation and backend. A figure whose name ends in ``_spread`` is the standard
    deviation over the rounds."""
    run: Run
    trace: Trace
    offset: float = 0.0
    """The time in the trace at which the run starts."""
    fit: float | None = None
    """Where a log was aligned by the pattern: the share of its variance that the run explains."""


def margin(run: Run, trace: Trace) -> float:
    return max(_SETTLING * run.shortest_window, _SETTLING_SAMPLES * trace.interval)


def check_readings(run: Run, trace: Trace, refusal: type[Error]) -> None:
    if trace.is_constant:
        raise refusal(f"{trace.name} never changed: it read {trace.watts[0]:g} W throughout")
    needed = (2 + 2 * _SETTLING_SAMPLES) * trace.interval
    if run.shortest_window < needed:
        raise refusal(
            f"{trace.name} has a sample every {trace.interval:.3g} s, too few for windows of"
            f" {run.shortest_window:.3g} s; run again with --seconds {1.2 * needed:.3g} or more"
        )


def rows(run: Run, trace: Trace, offset: float, refusal: type[Error]) -> tuple[Row, ...]:
    """``refusal`` is raised where the trace cannot give them."""
    scheme = find_scheme(run.scheme)
    parts = [_part(run, window, trace, offset, refusal) for window in run.windows]
    found = []
    for index, load in enumerate(run.loads):
        rounds = []
        for place, window in enumerate(run.windows):
            if window.load != index:
                continue
            before, busy, after = parts[place - 1 : place + 2]
            if all(p.is_constant and p.watts[0] == busy.watts[0] for p in (before, busy, after)):
                raise refusal(
                    f"{trace.name} never changed before, during or after {load.operation} on"
                    f" {load.backend}, {window.start:.1f} s into the run: it is stuck at"
                    f" {busy.watts[0]:g} W, or does not see that load"
                )
            # Idle on both sides, so that a slow drift, as from warming up, cancels.
            idle = (before.mean_watts + after.mean_watts) / 2
            rounds.append((busy.mean_watts, idle, window.operations / window.seconds))
        found.append(_row(scheme, load, _figures(scheme, load, rounds)))
    return tuple(found)


def _row(scheme: Scheme, load: Load, figures: dict[str, Figure]) -> Row:
    labels: dict[str, Label] = {
        "scheme": scheme.name,
        "operation": load.operation,
        "backend": load.backend,
        "batch": load.batch,
        **({"overlay": load.overlay} if load.overlay else {}),
        **bits.labels(scheme, load.operation),
    }
    return Row(labels, figures, load.source_sha256, load.clock_mhz, load.route)


def _part(run: Run, window: Window, trace: Trace, offset: float, refusal: type[Error]) -> Trace:
    edge = margin(run, trace)
    start, end = offset + window.start + edge, offset + window.end - edge
    part = trace.between(start, end)
    where = f"between {window.start:.1f} and {window.end:.1f} s into the run"
    if part is None or (len(part.times) + 1) * trace.interval < (end - start) / 2:
        raise refusal(f"{trace.name} does not cover the run: samples are missing {where}")
    if part.mean_watts <= 0:
        raise refusal(f"{trace.name} read no power {where}; was it disconnected?")
    return part


def _figures(
    scheme: Scheme, load: Load, rounds: list[tuple[float, float, float]]
) -> dict[str, Figure]:
    """From each round's busy watts, idle watts and operations a second."""
    figures: dict[str, Figure] = {}
    for part, joules in {
        "": [busy / rate for busy, _, rate in rounds],
        "_above_idle": [(busy - idle) / rate for busy, idle, rate in rounds],
    }.items():
        for ending, value in (("", statistics.mean(joules)), ("_spread", statistics.stdev(joules))):
            figures |= bits.figures(
                scheme, load.operation, value, "measured", load.route, suffix=part + ending
            )
    columns = zip(*rounds, strict=True)
    for name, values in zip(("watts", "idle_watts", "ops_per_second"), columns, strict=True):
        figures[name] = Figure(statistics.mean(values), "measured", load.route)
    return figures
