"""Numbers as people's locales write them, and their units."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..._core.errors import InvalidInput
from ..trace import Floats
from .columns import LogColumn
from .layout import LogLayout, Unit, examples, find_unit

_GAPS = " '\u00a0\u202f\u2009\u2019"
_OTHER = {".": ",", ",": "."}
_LARGEST = 1e20
_MOST_WITHOUT_UNIT = {"power": 100, "voltage": 60, "current": 20}
"""A board stays below these in W, V and A, and is above them in mW, mV and mA."""


def _number(mark: str) -> re.Pattern[str]:
    whole = (
        rf"[1-9]\d{{0,2}}(?:[{_OTHER[mark]}{_GAPS}]\d{{2,3}})*[{_OTHER[mark]}{_GAPS}]\d{{3}}|\d*"
    )
    return re.compile(rf"([-+\u2212]?(?:{whole})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?)\s*([^\W\d]*)")


_NUMBER = {mark: _number(mark) for mark in _OTHER}


def marks_shown(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in one way only."""
    shown = set()
    for cell in cells:
        fitting = [mark for mark, number in _NUMBER.items() if number.fullmatch(cell.strip())]
        if len(fitting) == 1:
            shown.update(fitting)
    return shown


@dataclass(frozen=True)
class NumberReader:
    layout: LogLayout
    separator: str
    marks: set[str]
    """Those that the whole log shows."""
    notes: list[str]

    def read(self, column: LogColumn, role: str) -> tuple[Floats, bool]:
        """The values, and whether a unit was stated. If one was, they are in s, W, V or A."""
        heading = column.heading
        unit = self.layout.unit(role) or (heading.unit if heading.role == role else None)
        text = "\n".join(column.cells)
        mark = self._mark(column, text, role, unit)
        values = None
        if _OTHER[mark] not in text and "_" not in text:
            with suppress(ValueError):
                cells = column.cells if mark == "." else text.replace(",", ".").split("\n")
                values = np.fromiter(map(float, cells), np.float64)
        if values is None or len(values) != len(column.cells):
            values, stated = _read_each(column, role, mark, unit)
        else:
            values, stated = values * (unit.scale if unit else 1), unit is not None
        if (wrong := ~(np.abs(values) < _LARGEST)).any():
            raise column.refusal(int(wrong.argmax()), "is not a reading")
        if heading.strange_unit and not self.layout.unit(role) and (unit or not stated):
            raise unit_needed(column, role, "is not wholly understood")
        if not stated and heading.unit:
            raise unit_needed(column, role, f"is in no known unit of {role}")
        return values, stated

    def electrical(self, column: LogColumn, role: str) -> Floats:
        values, stated = self.read(column, role)
        if column.heading.rail and self.layout.column(role) is None:
            self.notes.append(f"Took {column.heading.text!r} for the {role}; see --{role}-column.")
        if not stated:
            usual = float(np.median(np.abs(values)))
            symbol = {"power": "W", "voltage": "V", "current": "A"}[role]
            if usual > _MOST_WITHOUT_UNIT[role]:
                raise unit_needed(column, role, f"has no unit, and {usual:g} {symbol} is unlikely")
            self.notes.append(
                f"Took {column.heading.text!r} to be in {symbol}; --{role}-unit says otherwise."
            )
        return values

    def _mark(self, column: LogColumn, text: str, role: str, unit: Unit | None) -> str:
        if given := self.layout.decimal_mark():
            return given
        present = [mark for mark in _OTHER if mark in text]
        if not present:
            return "."
        for cell in dict.fromkeys(column.cells):
            if own := marks_shown([cell]):
                return own.pop()
        # Every cell is like 1,234. No board takes a thousand volts, amps or watts.
        mark = present[0]
        is_large_unit = role != "time" and unit is not None and unit.scale >= 1
        if not is_large_unit and re.search(r"(?m)^\s*[1-9]\d\d\s*$", text):
            return _OTHER[mark]  # beside a 950, it marks thousands
        if self.marks == {mark} or (is_large_unit and not self.marks):
            return mark
        if self.marks == {_OTHER[mark]} and not is_large_unit:
            return _OTHER[mark]
        if mark == "." and (self.separator != ";" or (unit is None and not self.marks)):
            return mark
        row = next(row for row, cell in enumerate(column.cells) if mark in cell)
        raise column.refusal(
            row, "may have decimals or thousands; --decimal point or --decimal comma settles it"
        )


def unit_needed(column: LogColumn, role: str, problem: str) -> InvalidInput:
    return InvalidInput(
        f"{column.heading.text!r} {problem}; --{role}-unit settles it: {examples(role)},"
        " with or without a factor in front"
    )


def _read_each(column: LogColumn, role: str, mark: str, unit: Unit | None) -> tuple[Floats, bool]:
    """For cells with thousands separators or units of their own, which may change with range."""
    plain = str.maketrans({mark: ".", "\u2212": "-", **dict.fromkeys(_OTHER[mark] + _GAPS)})
    scales = {"": unit.scale if unit else 1.0}
    known, bare, labelled = {}, None, False
    for cell in dict.fromkeys(column.cells):
        match = _NUMBER[mark].fullmatch(cell.strip())
        try:
            if match is None:
                raise ValueError
            value = float(match[1].translate(plain))
        except ValueError:
            raise column.refusal(column.cells.index(cell), "is not a number") from None
        if (ending := match[2]) not in scales:
            own = find_unit(ending)
            if own is None or own.role != role:
                raise column.refusal(column.cells.index(cell), f"is in no known unit of {role}")
            scales[ending] = own.scale
        labelled, bare = labelled or bool(ending), bare if ending or not value else cell
        known[cell] = value * scales[ending]
    if labelled and bare and not unit:
        problem = f"has no unit, though other cells have; --{role}-unit gives it one"
        raise column.refusal(column.cells.index(bare), problem)
    return np.array([known[cell] for cell in column.cells]), labelled or unit is not None
