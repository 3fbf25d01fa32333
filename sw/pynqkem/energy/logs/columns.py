"""Choosing a log's columns and rows, and taking their cells out."""

import csv
import re
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import eq, itemgetter
from statistics import mode

from ..._core.errors import InvalidInput
from .layout import Heading, LogLayout, find_unit, fold, parse
from .table import LogTable, is_value

CLOCK = re.compile(r"\d:\d\d|\dT\d{6}|(?<![\d.])\d\d?\.\d\d\.\d\d(?:[.,]\d+)?$")
_TIME_OF_DAY = re.compile(r"[\d:.,]+\s*([AaPp]\.?[Mm]\.?)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+|[A-Za-z]{3}.*\d|^\d{8}$")
_LONGEST_FOOTER = 20
_ROWS_TO_COMPARE = 5


@dataclass(frozen=True)
class Choice:
    places: dict[str, int]
    """By role. There is a time, perhaps a date, and a power or a current or both."""
    headings: list[Heading]


@dataclass(frozen=True)
class LogColumn:
    heading: Heading
    cells: Sequence[str]
    line_numbers: Sequence[int]

    def refusal(self, row: int, problem: str) -> InvalidInput:
        cell = reprlib.repr(self.cells[row].strip())
        line = self.line_numbers[row]
        return InvalidInput(f"line {line}: {cell} in {self.heading.text!r} {problem}")


def choose(table: LogTable, layout: LogLayout) -> Choice:
    first = _typical_row(table)
    names = table.headings + [""] * (len(first) - len(table.headings))
    first += [""] * (len(names) - len(first))
    found = [
        _describe(i, name, cell) for i, (name, cell) in enumerate(zip(names, first, strict=True))
    ]
    listing = _listing(found)

    def candidates(role: str) -> list[int]:
        if (name := layout.column(role)) is not None:
            return [_named(name, f"--{role}-column", found)]
        fitting = {i: h.rank for i, h in enumerate(found) if h.role == role and is_value(first[i])}
        return [i for i, rank in fitting.items() if rank and rank == max(fitting.values())]

    def only(role: str, advice: str = "") -> int:
        places = candidates(role)
        if not places:
            raise InvalidInput(
                f"found no {role} among the columns {listing}; give --{role}-column{advice}"
            )
        if len(places) > 1:
            rivals = " or ".join(repr(found[place].text) for place in places)
            raise InvalidInput(f"the {role} may be {rivals}; --{role}-column settles it")
        return places[0]

    dates = [i for i, h in enumerate(found) if h.role == "time" and _is_date(first[i], h)]
    times = [i for i in candidates("time") if i not in dates]
    # Several times tell the same story; one with a unit has the least to be guessed.
    times.sort(key=lambda i: (found[i].unit is None, not CLOCK.search(first[i])))
    places = {"time": times[0] if times and found[times[0]].rank == 2 else only("time")}
    time = first[places["time"]]
    if dates and CLOCK.search(time) and _TIME_OF_DAY.fullmatch(time):
        places["date"] = dates[0]

    counts = [len(candidates(role)) for role in ("power", "voltage", "current")]
    if layout.power_column is None and (layout.asks_for_current or (counts[2] and not counts[0])):
        places["current"] = only("current")
        if layout.volts is None:
            places["voltage"] = only("voltage", ", or the supply's voltage with --volts")
            volts, amps = found[places["voltage"]], found[places["current"]]
            if volts.rail and amps.rail not in ("", volts.rail) and not layout.asks_for_current:
                raise InvalidInput(
                    f"{volts.text!r} and {amps.text!r} may be of different rails;"
                    " --voltage-column and --current-column say that they belong together"
                )
    else:
        places["power"] = only("power", ", or --voltage-column and --current-column")
        if layout.power_column is None and counts[1:] == [1, 1]:
            pair = {role: only(role) for role in ("voltage", "current")}
            clear = [i for i, h in enumerate(found) if h.unit and not h.strange_unit]
            if all(place in clear or layout.unit(role) for role, place in pair.items()):
                places |= pair
    if len(set(places.values())) < len(places):
        raise InvalidInput(f"one column cannot hold two quantities; the columns are {listing}")
    return Choice(places, found)


def _typical_row(table: LogTable) -> list[str]:
    rows = table.rows(stop=10)
    shapes = [sum(map(is_value, row)) for row in rows]
    row = rows[shapes.index(max(shapes, key=lambda n: (shapes.count(n), n)))] if rows else []
    may_be_split = table.separator == " " or (table.separator == "," and "." not in "".join(row))
    if may_be_split and table.headings and any(map(is_value, row[len(table.headings) :])):
        raise InvalidInput(
            f"the header has {len(table.headings)} cells and the rows have {len(row)}; if"
            " the separator also stands inside numbers, save the log with semicolons or tabs"
        )
    return row


def _is_date(cell: str, heading: Heading) -> bool:
    named = re.search("dat|fecha", fold(heading.text))
    return bool(named and _DATE.search(cell) and not re.search(r":|T\d|\d \d\d?\.", cell))


def _describe(place: int, name: str, cell: str) -> Heading:
    """Where the heading says nothing, the cell may: by its unit, or by being a clock time."""
    heading = parse(name) if name else Heading(f"column {place + 1}")
    if heading.role is None:
        if CLOCK.search(cell):
            return replace(heading, role="time", rank=1)
        if (ending := re.search(r"\d\s*(\D+)$", cell)) and (unit := find_unit(ending[1])):
            return replace(heading, role=unit.role, rank=1)
    return heading


def _listing(found: Sequence[Heading]) -> str:
    return ", ".join(repr(heading.text) for heading in found[:30])


def _named(name: str, option: str, found: Sequence[Heading]) -> int:
    texts = [fold(heading.text) for heading in found]
    bare = [re.sub(r"\s*[(\[].*", "", text) for text in texts]
    for known in (texts, bare, [str(place + 1) for place in range(len(found))]):
        if known.count(fold(name)) == 1:
            return known.index(fold(name))
    raise InvalidInput(
        f"{option}: {name!r} is not one column's heading, nor its number from 1; the columns are"
        f" {_listing(found)}"
    )


def keep_series(table: LogTable, choice: Choice, series: str) -> None:
    name, _, value = series.partition("=")
    place = _named(name, "--series", choice.headings)
    kept = [i for i, row in enumerate(table.rows()) if row[place : place + 1] == [value.strip()]]
    if not kept:
        raise InvalidInput(f"--series: no row has {value!r} in {choice.headings[place].text!r}")
    table.is_terminated |= kept[-1] < len(table.lines) - 1
    table.lines = [table.lines[i] for i in kept]
    table.line_numbers = [table.line_numbers[i] for i in kept]


def require_one_series(table: LogTable, choice: Choice) -> None:
    """Refuses a column of labels that take turns, as when a tool logs several cards."""
    rows = table.rows(stop=200)
    for place, heading in enumerate(choice.headings):
        # FNIRSI's logger numbers the samples of each packet.
        if heading.role or place in choice.places.values() or "sample" in fold(heading.text):
            continue
        cells = [row[place] for row in rows if len(row) > place]
        labels = list(dict.fromkeys(cells))
        later = cells[len(labels) :]
        recurring, staying = sum(map(eq, cells, later)), sum(map(eq, cells, cells[1:]))
        if 2 <= len(labels) <= recurring and recurring > 0.8 * len(later) > 4 * staying:
            raise InvalidInput(
                f"{heading.text!r} takes {len(labels)} values by turns, so the rows may be of"
                f" several sensors; --series '{heading.text}={labels[0]}' chooses one, and"
                " --series all says that they are one's"
            )


def extract(table: LogTable, choice: Choice) -> dict[str, LogColumn]:
    _drop_ending(table, choice)
    if len(table.lines) < 2:
        raise InvalidInput("the log needs at least two samples")
    places = list(choice.places.values())
    width = max(mode(map(len, table.rows(stop=20))), max(places) + 1)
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
        role: LogColumn(choice.headings[place], picked[i :: len(places)], table.line_numbers)
        for i, (role, place) in enumerate(choice.places.items())
    }


def _drop_ending(table: LogTable, choice: Choice) -> None:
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
