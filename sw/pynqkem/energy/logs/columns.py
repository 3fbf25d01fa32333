"""Choosing a log's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._core.errors import InvalidInput
from . import headings
from .headings import Heading
from .layout import LogLayout, find_unit, fold
from .table import Table, is_value

CLOCK = re.compile(r"\d:\d\d|\dT\d{6}|(?<![\d.])\d\d?\.\d\d\.\d\d(?:[.,]\d+)?$")
_TIME_OF_DAY = re.compile(r"[\d:.,]+\s*([AaPp]\.?[Mm]\.?)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+|[A-Za-z]{3}.*\d|^\d{8}$")


@dataclass(frozen=True)
class Choice:
    places: dict[str, int]
    """By role. There is a time, perhaps a date, and a power or a current or both."""
    headings: list[Heading]


def choose(table: Table, layout: LogLayout) -> Choice:
    first = _typical_row(table)
    names = table.headings + [""] * (len(first) - len(table.headings))
    first += [""] * (len(names) - len(first))
    found = [
        _describe(i, name, cell) for i, (name, cell) in enumerate(zip(names, first, strict=True))
    ]
    listing = ", ".join(repr(heading.text) for heading in found[:30])

    def candidates(role: str) -> list[int]:
        if (name := layout.column(role)) is not None:
            return [_named(name, role, found, listing)]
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
    else:
        places["power"] = only("power", ", or --voltage-column and --current-column")
        if layout.power_column is None and counts[1:] == [1, 1]:
            pair = {role: only(role) for role in ("voltage", "current")}
            if all(found[place].unit or layout.unit(role) for role, place in pair.items()):
                places |= pair
    if len(set(places.values())) < len(places):
        raise InvalidInput(f"one column cannot hold two quantities; the columns are {listing}")
    return Choice(places, found)


def _typical_row(table: Table) -> list[str]:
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
    heading = headings.parse(name) if name else Heading(f"column {place + 1}")
    if heading.role is None:
        if CLOCK.search(cell):
            return replace(heading, role="time", rank=1)
        if (ending := re.search(r"\d\s*(\D+)$", cell)) and (unit := find_unit(ending[1])):
            return replace(heading, role=unit.role, rank=1)
    return heading


def _named(name: str, role: str, found: Sequence[Heading], listing: str) -> int:
    texts = [fold(heading.text) for heading in found]
    bare = [re.sub(r"\s*[(\[].*", "", text) for text in texts]
    for known in (texts, bare, [str(place + 1) for place in range(len(found))]):
        if known.count(fold(name)) == 1:
            return known.index(fold(name))
    raise InvalidInput(
        f"--{role}-column: {name!r} is not one column's heading, nor its number from 1; the"
        f" columns are {listing}"
    )
