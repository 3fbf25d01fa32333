"""The two ways to measure: with a sensor on the board, or with a run and a meter's log of it."""

import math
from dataclasses import replace

from .. import _backends
from .._backends import OverlayChoice
from .._core.catalogue import Scheme, find_scheme
from .._core.disk import PathArgument
from .._core.errors import DeviceError, InvalidInput
from . import alignment, hwmon, measurement, nvml
from .clock import Clock
from .logs import read_log
from .measurement import Measurement
from .pattern import Pattern, play, prepared
from .runs import Run, read_run
from .sensors import Sampler, Sensor
from .trace import Trace

SENSOR_SECONDS = 1.0
METER_SECONDS = 4.0
"""Enough for a USB meter that gives one sample a second."""
_SAMPLE_SECONDS = 0.02
_LEAST_BUSY_WINDOWS = 12
"""A pattern of fewer may fit the log of another run by chance."""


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
    if sensor in (None, nvml.NAME) and _backends.find(backend) == "cuda":
        _backends.require("cuda")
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
    measurement.check_readings(run, trace, DeviceError)
    return Measurement(measurement.rows(run, trace, 0, DeviceError), run, trace)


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
    slack = measurement.margin(run, log)
    if log.seconds < run.seconds - 2 * slack:
        raise InvalidInput(
            f"{log.name} does not cover the run: it spans {log.seconds:.4g} s, and the run"
            f" {run.seconds:.4g} s. If its times were misread, give --time-unit"
        )
    measurement.check_readings(run, log, InvalidInput)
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
    return Measurement(measurement.rows(run, log, offset, InvalidInput), run, log, offset, fit)
