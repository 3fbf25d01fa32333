"""A log's time column as seconds that run forwards."""

import re

import numpy as np

from ..._core.errors import InvalidInput
from ..trace import Floats
from . import clock_times
from .cells import Column
from .columns import CLOCK
from .numbers import NumberReader, unit_needed

_JITTER_SECONDS = 0.05
"""FNIRSI's logger steps back by about 20 ms between packets."""
_UNIX_TIMES = (1e9, 4e9)
"""The years 2001 to 2096."""
_SPREADSHEET_DAYS = (36_526, 73_051)
"""The years 2000 to 2100."""


def read(column: Column, date: Column | None, numbers: NumberReader) -> Floats:
    """From the first row, in the rows' order."""
    if date is not None:
        cells = [f"{day} {time}" for day, time in zip(date.cells, column.cells, strict=True)]
        column = Column(column.heading, cells, column.line_numbers)
    if CLOCK.search(column.cells[0].strip()):
        times = clock_times.seconds(column, numbers.layout.unit("time"))
    else:
        if any(
            re.search(r"(?i)\de\+(09|1\d)", cell) and len(cell) < 13 for cell in column.cells[:3]
        ):
            raise column.refusal(0, "has lost its last digits; export the times in full")
        times, stated = numbers.read(column, "time")
        if not stated:
            times = times * _scale(column, times, numbers.notes)
    times = times - times[0]
    _check_order(column, times)
    return _spread(times, numbers.notes)


def _usual_step(times: Floats) -> float:
    steps = np.diff(times)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _scale(column: Column, values: Floats, notes: list[str]) -> float:
    """For times with no unit."""
    for scale in (1.0, 1e-3, 1e-6, 1e-9):
        is_unix = _UNIX_TIMES[0] < values[0] * scale < _UNIX_TIMES[1]
        if is_unix and _usual_step(values) * scale < 600:
            return scale
    step = _usual_step(values)
    are_days = _SPREADSHEET_DAYS[0] < values[0] < _SPREADSHEET_DAYS[1] and step < 1e-3
    if step >= 10 or 0 < step < 1e-4 or are_days:
        raise unit_needed(column, "time", f"has no unit, and steps of {step:.3g} s are unlikely")
    notes.append(f"Took {column.heading.text!r} to be in seconds; --time-unit says otherwise.")
    return 1.0


def _check_order(column: Column, times: Floats) -> None:
    behind = np.maximum.accumulate(times) - times
    jumps = behind > max(_JITTER_SECONDS, min(_usual_step(times), 1) / 2)
    if jumps.any():
        row = int(jumps.argmax())
        raise column.refusal(
            row,
            f"jumps back in time by {behind[row]:.6g} s, more than a logger's jitter; if the clock"
            " was set or another log starts there, cut the file at that line",
        )
    if times.min() == times.max():
        raise InvalidInput(f"no time passes in {column.heading.text!r}")


def _spread(times: Floats, notes: list[str]) -> Floats:
    """Where a coarse clock gives most of its stamps to several samples, they share its tick."""
    starts = np.flatnonzero(np.diff(times, prepend=-np.inf))
    counts = np.diff(starts, append=len(times))
    if 2 * np.count_nonzero(counts > 1) <= len(counts):
        return times
    if len(counts) < 3:
        raise InvalidInput("the times are too coarse to tell how fast the samples came")
    tick = _usual_step(times)
    # The log starts and ends within a tick, so those two are only partly filled.
    slots = counts.astype(np.float64)
    slots[[0, -1]] = np.maximum(slots[[0, -1]], np.median(counts[1:-1]))
    places = np.arange(len(times), dtype=np.float64) - np.repeat(starts, counts)
    places[: counts[0]] += slots[0] - counts[0]
    notes.append(f"Spread the samples that share a time evenly over {tick:.3g} s.")
    return np.asarray(times + tick * places / np.repeat(slots, counts))
