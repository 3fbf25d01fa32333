"""Taking the chosen columns' cells out of a log's rows."""

import csv
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from ..._core.errors import InvalidInput
from .columns import Choice
from .headings import Heading
from .table import Table, is_value

_LONGEST_FOOTER = 20
_ROWS_TO_COMPARE = 5


@dataclass(frozen=True)
class Column:
    heading: Heading
    cells: Sequence[str]
    line_numbers: Sequence[int]

    def refusal(self, row: int, problem: str) -> InvalidInput:
        cell = reprlib.repr(self.cells[row].strip())
        line = self.line_numbers[row]
        return InvalidInput(f"line {line}: {cell} in {self.heading.text!r} {problem}")


def extract(table: Table, choice: Choice) -> dict[str, Column]:
    _drop_ending(table, choice)
    if len(table.lines) < 2:
        raise InvalidInput("the log needs at least two samples")
    places = list(choice.places.values())
    widths = [len(row) for row in table.rows(stop=20)]
    width = max(max(set(widths), key=widths.count), max(places) + 1)
    room = max(width, len(table.headings))
    pick = itemgetter(*places)
    picked: list[str] = []  # flat, since a million tuples would keep the collector busy
    try:
        for row in table.split(table.lines):
            if len(row) != width:
                short = len(row) < (width if table.separator == " " else max(places) + 1)
                if short or any(map(is_value, row[room:])):
                    raise csv.Error(f"has {len(row)} cells, and the other rows have {width}")
            picked += pick(row)
        if len(picked) != len(table.lines) * len(places):
            unclosed = next((i for i, line in enumerate(table.lines) if line.count('"') % 2), 0)
            del picked[unclosed * len(places) :]
            raise csv.Error("has a quote that is not closed")
    except csv.Error as error:
        row_number = min(len(picked) // len(places), len(table.lines) - 1)
        line = reprlib.repr(table.lines[row_number])
        raise InvalidInput(f"line {table.line_numbers[row_number]}: {line} {error}") from None
    return {
        role: Column(choice.headings[place], picked[i :: len(places)], table.line_numbers)
        for i, (role, place) in enumerate(choice.places.items())
    }


def _drop_ending(table: Table, choice: Choice) -> None:
    """Leaves out a summary below the samples, and a last line that was cut short."""
    time, last_needed = choice.places["time"], max(choice.places.values())

    def drop(reason: str) -> None:
        table.lines.pop()
        table.notes.append(f"Left out line {table.line_numbers.pop()}, which {reason}.")

    for _ in range(min(_LONGEST_FOOTER, len(table.lines) - 1)):
        (row,) = table.rows(-1)
        if len(row) > time and re.match(r"[-+.,]?\d|\w{3,9},? \w+[, ].*\d:\d\d", row[time]):
            break
        drop("is no sample")
        table.is_terminated = True
    if len(table.lines) < 2:
        return
    *before, last = table.rows(-20)
    if len(last) <= last_needed:
        drop("is cut short")
    elif not table.is_terminated and len(last) == last_needed + 1:
        # The cut may lie within the last cell, where it shows only in that cell's length.
        lengths = [len(row[last_needed]) for row in before if len(row) > last_needed]
        if len(last) < min(map(len, before)) or (
            len(lengths) >= _ROWS_TO_COMPARE and len(last[-1]) < min(lengths)
        ):
            drop("seems cut short")
