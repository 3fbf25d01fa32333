"""The two ways to measure: with a sensor on the board, or with a run and a meter's log of it."""

import math
import statistics
from dataclasses import dataclass, replace

from .. import _backends
from .._backends import OverlayChoice
from .._core.catalogue import Scheme, find_scheme
from .._core.disk import PathArgument
from .._core.errors import DeviceError, Error, InvalidInput
from .._core.figures import Figure
from ..results import Label, Row
from . import alignment, bits, hwmon, nvml
from .logs import read_log
from .pattern import Pattern, play, prepared
from .runs import Load, Run, Window, read_run
from .sensors import Clock, Sampler, Sensor
from .trace import Trace

SENSOR_SECONDS = 1.0
METER_SECONDS = 4.0
"""Enough for a USB meter that gives one sample a second."""
_SAMPLE_SECONDS = 0.02
_LEAST_BUSY_WINDOWS = 12
"""A pattern of fewer may fit the log of another run by chance."""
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


def measure(
    scheme: str | Scheme,
    backend: str = "auto",
    *,
    overlay: OverlayChoice | None = None,
    sensor: Sensor | str | None = None,
    pattern: Pattern | None = None,
    clock: Clock | None = None,
) -> Measurement:
    """Measure each operation's energy on the backend and in software, with a sensor.

    ``sensor`` is a rail's name, a ``PowerSensor`` or an ``EnergyCounter``; by default, the board's
    input, or on cuda the card's counter.
    Raises ``NoSensor`` if there is none, and ``DeviceError`` if it fails or never changes.
    """
    scheme, pattern, clock = find_scheme(scheme), pattern or Pattern(), clock or Clock()
    named = _backends.BACKENDS.get(_backends.find(backend))
    if sensor in (None, nvml.NAME) and named and named.is_card:
        named.require()
        sensor = nvml.CardCounter()
    elif sensor is None or isinstance(sensor, str):
        sensor = hwmon.find_rail(sensor)
    sampler = Sampler(sensor, clock)
    sampler.sample()
    sampler.check()
    period = min(_SAMPLE_SECONDS, (pattern.seconds or SENSOR_SECONDS) / 20)
    with prepared(scheme, backend, overlay, pattern) as work, clock.every(period, sampler.sample):
        run, origin = play(work, pattern, SENSOR_SECONDS, clock, sampler.check)
    trace = sampler.trace(origin)
    check_readings(run, trace, DeviceError)
    return Measurement(rows(run, trace, 0, DeviceError), run, trace)


def record(
    scheme: str | Scheme,
    backend: str = "auto",
    *,
    overlay: OverlayChoice | None = None,
    pattern: Pattern | None = None,
    clock: Clock | None = None,
) -> Run:
    """Run the load pattern while an external meter logs the board's power."""
    pattern = pattern or Pattern()
    with prepared(scheme, backend, overlay, pattern) as work:
        rounds = max(pattern.rounds, math.ceil(_LEAST_BUSY_WINDOWS / len(work)))
        pattern = replace(pattern, rounds=rounds)
        return play(work, pattern, METER_SECONDS, clock or Clock())[0]


def from_log(
    run: Run | PathArgument, log: Trace | PathArgument, *, offset: float | None = None
) -> Measurement:
    """Each operation's energy from a recorded run and a meter's log of it, on any machine.

    ``offset`` is the seconds from the log's first row to the run's start; by default it is found
    from the load pattern. Raises ``InvalidInput`` if that is unclear, or the log misses any window.
    """
    if offset is not None and not math.isfinite(offset):
        raise InvalidInput(f"the offset must be a number of seconds, got {offset}")
    run = run if isinstance(run, Run) else read_run(run)
    log = log if isinstance(log, Trace) else read_log(log)
    slack = margin(run, log)
    if log.seconds < run.seconds - 2 * slack:
        raise InvalidInput(
            f"{log.name} does not cover the run: it spans {log.seconds:.4g} s, and the run"
            f" {run.seconds:.4g} s. If its times were misread, give --time-unit"
        )
    check_readings(run, log, InvalidInput)
    fit = None
    if offset is None:
        offset, fit = alignment.find_offset(run, log)
    for missing, how in (
        (-offset, "starts {:.1f} s after"),
        (offset + run.seconds - log.seconds, "ends {:.1f} s before"),
    ):
        if missing > slack:
            raise InvalidInput(
                f"{log.name} does not cover the run: it {how.format(missing)} the run does"
            )
    offset += float(log.times[0])
    return Measurement(rows(run, log, offset, InvalidInput), run, log, offset, fit)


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
