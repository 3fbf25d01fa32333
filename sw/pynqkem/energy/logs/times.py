"""A log's time column as seconds that run forwards."""

import re
from datetime import datetime

import numpy as np
from dateutil import parser

from ..._core.errors import InvalidInput
from ..trace import Floats
from .columns import CLOCK, LogColumn
from .layout import Unit
from .numbers import NumberReader, unit_needed

_JITTER_SECONDS = 0.05
"""FNIRSI's logger steps back by about 20 ms between packets."""
_UNIX_TIMES = (1e9, 4e9)
"""The years 2001 to 2096."""
_SPREADSHEET_DAYS = (36_526, 73_051)
"""The years 2000 to 2100."""
_DAY = 86400
_NO_DATE = datetime(1904, 2, 29)
_ORDERS = parser.parserinfo(yearfirst=True), parser.parserinfo(dayfirst=True), parser.parserinfo()
_CLOCK_FIELDS = re.compile(r"(?<![\d:])(\d{1,4}):(\d\d?)(?::(\d\d?))?(?:([.,:])(\d+))?")
_NO_COLONS = re.compile(
    r"(?<=\dT)(\d\d)(\d\d)(\d\d)|(?<![\d.])(\d\d?)\.(\d\d)\.(\d\d)(?![^ ]* +\d|\d)"
)
"""As in 20250314T235959 and 23.59.59."""
_CLUTTER = re.compile(
    r"[_\u5e74\u6708\u65e5]|^\+ |(?<=\d)[-T] |(?<=[-+]\d{4}) [A-Z]+|(UTC|GMT)(?=[-+])"
)
"""Separators that dateutil lacks, and a zone's name beside its offset, which it misreads."""


def read(column: LogColumn, date: LogColumn | None, numbers: NumberReader) -> Floats:
    """From the first row, in the rows' order."""
    if date is not None:
        cells = [f"{day} {time}" for day, time in zip(date.cells, column.cells, strict=True)]
        column = LogColumn(column.heading, cells, column.line_numbers)
    if CLOCK.search(column.cells[0].strip()):
        times = seconds(column, numbers.layout.unit("time"))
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


def _scale(column: LogColumn, values: Floats, notes: list[str]) -> float:
    """For times with no unit."""
    for scale in (1.0, 1e-3, 1e-6, 1e-9):
        is_unix = _UNIX_TIMES[0] < values[0] * scale < _UNIX_TIMES[1]
        if is_unix and _usual_step(values) * scale < 600:
            return scale
    step = _usual_step(values)
    are_days = _SPREADSHEET_DAYS[0] < values[0] < _SPREADSHEET_DAYS[1] and step < 1e-3
    if step >= 10 or 0 < step < 1e-4 or are_days or values[0] > _UNIX_TIMES[1]:
        problem = f"has no unit, and steps of {step:.3g} s from {values[0]:.6g} s are unlikely"
        raise unit_needed(column, "time", problem)
    notes.append(f"Took {column.heading.text!r} to be in seconds; --time-unit says otherwise.")
    return 1.0


def _check_order(column: LogColumn, times: Floats) -> None:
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


def seconds(column: LogColumn, unit: Unit | None) -> Floats:
    """Of dates and times of day. ``unit`` is that of the last field of a time like 12:34."""
    in_minutes = _is_minutes_and_seconds(column, unit)
    # dateutil is slow, so it gets each stamp without its minutes and seconds, and each only once.
    first_rows: dict[str, int] = {}
    hours, within = [], []
    for row, cell in enumerate(column.cells):
        if ":" not in cell:
            cell = _NO_COLONS.sub(r"\1\4:\2\5:\3\6", cell)
        if (match := _CLOCK_FIELDS.search(cell)) is None:
            raise column.refusal(row, "is not a time like those before it")
        hour, minute, second, mark, digits = match.groups("")
        if max(int(minute), int(second or 0) - 1) > 59:
            raise column.refusal(row, "is not a time of day")
        if in_minutes and not second:
            hour, minute, second = "0", hour, minute
        # After a colon it is a count of milliseconds.
        fraction = float(f"0.{digits.zfill(3) if mark == ':' else digits}")
        within.append(int(minute) * 60 + int(second or 0) + fraction)
        stamp = f"{cell[: match.start()]} {hour}:00 {cell[match.end() :]}"
        hours.append(first_rows.setdefault(stamp, row))
    starts, is_dated = _hour_starts(column, first_rows)
    times: Floats = starts[np.searchsorted(list(first_rows.values()), hours)] + np.array(within)
    if is_dated:
        return times
    # Only a step that lands just past midnight is one; any other is time that jumps.
    period = 3600 if in_minutes else _DAY
    turns = np.diff(times, prepend=times[0]) / period
    passed, jittered_back = (turns > -1) & (turns < -23 / 24), (turns < 1) & (turns > 23 / 24)
    return np.asarray(times + period * (np.cumsum(passed) - np.cumsum(jittered_back)))


def _zone(_name: str | None, offset: int | None) -> int:
    """Only differences matter, so this machine's own zone must play no part."""
    return offset or 0


def _hour_starts(column: LogColumn, rows: dict[str, int]) -> tuple[Floats, bool]:
    """And whether they have dates. 01/02 and 02/02 are read in the order that makes neighbours."""
    stamps = [_CLUTTER.sub(" ", stamp).strip() for stamp in rows]
    if all(re.fullmatch(r"\d+:00", stamp) for stamp in stamps):  # It may count past 24 hours.
        return np.array([3600.0 * int(stamp[:-3]) for stamp in stamps]), False
    readings = []
    dated: dict[bool, int] = {}
    for order in _ORDERS[:1] if re.match(r"\d{4}", stamps[0]) else _ORDERS:
        starts = []
        for stamp, row in zip(stamps, rows.values(), strict=True):
            try:
                moment = parser.parse(stamp, order, default=_NO_DATE, tzinfos=_zone)
                starts.append(moment.timestamp())
            except (ValueError, ArithmeticError):
                problem = "is no date or time that is understood; --time-column chooses another"
                raise column.refusal(row, problem) from None
            dated.setdefault(moment.date() != _NO_DATE.date(), row)
        readings.append(np.array(starts) - starts[0])
    if len(dated) > 1:
        raise column.refusal(max(dated.values()), "is not a time like those before it")
    best = min(readings, key=lambda reading: float(np.abs(reading).max()))
    leaps = np.abs(np.diff(best, prepend=0)) > _DAY
    if leaps.any() and any((reading != best).any() for reading in readings):
        problem = "may have its day or its month first; write dates like 2025-03-14"
        raise column.refusal(list(rows.values())[leaps.argmax()], problem)
    return best, True in dated


def _is_minutes_and_seconds(column: LogColumn, unit: Unit | None) -> bool:
    cell = column.cells[0].strip()
    if not re.fullmatch(r"\d+:\d\d([.,]\d+)?", cell):
        return False
    if unit is not None:
        return unit.scale != 60
    spelt = re.search(r"(?i)(h+:m+(?!:|m))|m+:s+", column.heading.text)
    if spelt is None and not any(re.search("[.,]", cell) for cell in column.cells):
        problem = (
            "may be minutes and seconds (--time-unit s) or hours and minutes (--time-unit min)"
        )
        raise column.refusal(0, problem)
    return spelt is None or spelt[1] is None
