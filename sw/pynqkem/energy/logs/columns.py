"""Choosing a log's columns and rows, and taking their cells out."""

import re
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from operator import eq, itemgetter

from ..._core.errors import InvalidInput
from .layout import ROLES, SAME_RAIL, Heading, LogLayout, find_unit, fold, parse
from .table import LogTable, is_value

CLOCK = re.compile(r"\d:\d\d|\dT\d{6}|(?<![\d.])\d\d?\.\d\d\.\d\d(?:[.,]\d+)?$")
_DATE_ALONE = re.compile(r"(?!.*(:|T\d|\d \d\d?\.))(\d+[-/.]\d+[-/.]\d+|.*[A-Za-z]{3}.*\d|\d{8}$)")
_LONGEST_FOOTER, _ROWS_TO_COMPARE = 20, 5


@dataclass(frozen=True)
class Choice:
    places: dict[str, int]  # by role: a time, perhaps a date, and a power or a current or both
    headings: list[Heading]


@dataclass(frozen=True)
class LogColumn:
    heading: Heading
    cells: Sequence[str]
    line_numbers: Sequence[int]

    def refusal(self, row: int, problem: str) -> InvalidInput:
        line, cell = self.line_numbers[row], reprlib.repr(self.cells[row].strip())
        return InvalidInput(f"line {line}: {cell} in {self.heading.text!r} {problem}")


def choose(table: LogTable, layout: LogLayout) -> Choice:
    pairs = list(zip_longest(table.headings, table.typical_row(), fillvalue=""))
    found = [_describe(place, *pair) for place, pair in enumerate(pairs)]
    fits = {role: _fitting(role, layout.column(role), found) for role in ROLES}
    if fits["time"] and found[fits["time"][0]].rank == 2:
        # Several times tell the same story; one with a unit has the least to be guessed.
        fits["time"].sort(key=lambda i: (not found[i].unit, not CLOCK.search(pairs[i][1])))
        del fits["time"][1:]

    pair = [role for role in ("voltage", "current") if role == "current" or layout.volts is None]
    if layout.power_column is not None:
        wanted = ["power"]
    elif layout.asks_for_current or (fits["current"] and not fits["power"]):
        wanted = pair[::-1]
    else:  # Volts and amps check the power, if they are beyond doubt.
        doubts = (len(fits[r]) != 1 or not _is_clear(found[fits[r][0]], layout) for r in pair)
        wanted = ["power"] if any(doubts) else ["power", *pair]
    places = {role: _only(role, fits[role], found) for role in ["time", *wanted]}
    time, dates = pairs[places["time"]][1], _fitting("date", None, found)
    if dates and CLOCK.search(time) and re.fullmatch(r"(?i)[\d:.,]+\s*([ap]\.?m\.?)?", time):
        places["date"] = dates[0]

    if wanted == ["current", "voltage"] and not layout.asks_for_current:
        rails = {re.sub("^[uvi]", "", found[places[role]].rail) for role in pair} - {""}  # V1, I1
        if len(rails) > 1 and not all(re.fullmatch(SAME_RAIL, rail) for rail in rails):
            raise InvalidInput(
                f"{_listing(found[places[role]] for role in pair)} may be of different rails;"
                " --voltage-column and --current-column say that they belong together"
            )
    if len(set(places.values())) < len(places):
        raise InvalidInput(f"one column cannot hold two quantities; there are {_listing(found)}")
    return Choice(places, found)


def _describe(place: int, name: str, cell: str) -> Heading:
    """Where the heading says nothing, the cell may: by its unit, or by being a clock time."""
    heading = parse(name) if name else Heading(f"column {place + 1}")
    if heading.role == "time" and re.search("dat|fecha", fold(name)) and _DATE_ALONE.match(cell):
        return replace(heading, role="date", rank=1)
    if heading.role is None:
        unit = find_unit("s" if CLOCK.search(cell) else re.sub(r"^.*\d", "", cell))
        heading = replace(heading, role=unit.role, rank=1) if unit and is_value(cell) else heading
    return heading if is_value(cell) else replace(heading, rank=0)


def _is_clear(heading: Heading, layout: LogLayout) -> bool:
    return bool(layout.unit(str(heading.role)) or (heading.unit and not heading.strange_unit))


def _fitting(role: str, name: str | None, found: list[Heading]) -> list[int]:
    if name is not None:
        return [_named(name, f"--{role}-column", found)]
    ranks = [heading.rank if heading.role == role else 0 for heading in found]
    return [place for place, rank in enumerate(ranks) if 0 < rank == max(ranks)]


def _only(role: str, places: list[int], found: list[Heading]) -> int:
    if len(places) == 1:
        return places[0]
    problem = f"the {role} may be any of" if places else f"found no {role} among the columns"
    others = {"voltage": ", or --volts", "power": ", or --voltage-column and --current-column"}
    listing = _listing([found[place] for place in places] or found)
    raise InvalidInput(f"{problem} {listing}; give --{role}-column{others.get(role, '')}")


def _listing(found: Iterable[Heading]) -> str:
    return ", ".join([repr(heading.text) for heading in found][:30])


def _named(name: str, option: str, found: list[Heading]) -> int:
    texts = [fold(heading.text) for heading in found]
    bare = [re.sub(r"\s*[(\[].*", "", text) for text in texts]
    for known in (texts, bare, [str(place + 1) for place in range(len(found))]):
        if known.count(fold(name)) == 1:
            return known.index(fold(name))
    raise InvalidInput(f"{option}: {name!r} is not one of {_listing(found)}, nor its number from 1")


def keep_series(table: LogTable, choice: Choice, series: str | None) -> None:
    """With no series named, refuses labels that take turns, as when a tool logs several cards."""
    if series is None:
        for place, cells in enumerate(zip_longest(*table.rows(stop=200))):
            if place < len(choice.headings) and place not in choice.places.values():
                _require_no_turns(choice.headings[place], cells)
    elif series != "all":
        name, _, value = series.partition("=")
        place = _named(name, "--series", choice.headings)
        table.keep([i for i, row in enumerate(table.rows()) if value.strip() in row[place:][:1]])
        if not table.lines:
            raise InvalidInput(f"--series: no row has {value!r} in {choice.headings[place].text!r}")


def _require_no_turns(heading: Heading, cells: Sequence[str | None]) -> None:
    if heading.role or "sample" in fold(heading.text):  # FNIRSI numbers those of each packet.
        return
    cells = [cell for cell in cells if cell is not None]
    turn = len(set(cells))
    recurring, staying = sum(map(eq, cells, cells[turn:])), sum(map(eq, cells, cells[1:]))
    if 2 <= turn <= recurring and recurring > 0.8 * (len(cells) - turn) > 4 * staying:
        raise several_series(f"{heading.text!r} takes {turn} values", f"{heading.text}={cells[0]}")


def several_series(sign: str, example: str = "COLUMN=VALUE") -> InvalidInput:
    return InvalidInput(
        f"{sign}, so the rows may be of several sensors by turns; --series '{example}' chooses"
        " one, and --series all says that they are one's"
    )


def extract(table: LogTable, choice: Choice) -> dict[str, LogColumn]:
    places, usual = list(choice.places.values()), table.typical_row()
    _drop_ending(table, choice.places["time"], max(places))
    if len(table.lines) < 2:
        raise InvalidInput("the log needs at least two samples")
    # Between spaces an empty cell shifts the rest, and "2,5" between commas is two cells.
    least = len(usual) if table.separator == " " else max(places) + 1
    may_be_split = table.separator == " " or (table.separator == "," and "." not in "".join(usual))
    most = (may_be_split and len(table.headings)) or len(choice.headings)
    pick = itemgetter(*places)
    picked: list[str] = []  # flat, since a million tuples would keep the collector busy
    rows = table.split(table.lines)
    if any('"' in line for line in table.lines):  # An open quote must not swallow the next line.
        rows = (next(table.split([line + "\n"])) for line in table.lines)
    for number, line, row in zip(table.line_numbers, table.lines, rows, strict=True):
        if len(row) < least or (len(row) > most and any(map(is_value, row[most:]))):
            raise InvalidInput(
                f"line {number}: {reprlib.repr(line)} has {len(row)} cells, not {most}; if the"
                " separator also stands inside numbers, save the log with semicolons or tabs"
            )
        if row[-1].endswith("\n"):
            raise InvalidInput(f"line {number}: {reprlib.repr(line)} leaves a quote open")
        picked += pick(row)
    return {
        role: LogColumn(choice.headings[place], picked[i :: len(places)], table.line_numbers)
        for i, (role, place) in enumerate(choice.places.items())
    }


def _drop_ending(table: LogTable, time: int, last_needed: int) -> None:
    """Leaves out a summary below the samples, and a last line that was cut short."""
    for _ in range(min(_LONGEST_FOOTER, len(table.lines) - 1)):
        *before, last = table.rows(-20)
        is_timed = re.match(r"[-+.,]?\d|\w{3,9},? \w+[, ].*\d:\d\d", "".join(last[time:][:1]))
        # The cut may lie within the last cell, where it shows only in that cell's length.
        lengths = [len(row[last_needed]) for row in before if len(row) > last_needed]
        is_shorter = len(lengths) >= _ROWS_TO_COMPARE and len("".join(last[-1:])) < min(lengths)
        is_open = not table.is_terminated and len(last) == last_needed + 1
        is_cut = is_open and (is_shorter or len(last) < min(map(len, before)))
        if is_timed and len(last) > last_needed and not is_cut:
            return
        reason = "seems cut short" if is_timed else "is no sample"
        table.notes.append(f"Left out line {table.line_numbers.pop()}, which {reason}.")
        table.lines.pop()
        table.is_terminated = True
        if is_timed:
            return
