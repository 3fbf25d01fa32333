"""From a log's text to its headings and rows, whatever separates the cells and stands around."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import mode

from ..._core.errors import InvalidInput
from .layout import find_unit, parse

_HEAD_LINES = 500
_LONGEST_LINE = 10_000
_COMMENT = ("#", "//", "%", '"#')
_COMMENT_LEAD = re.compile(r"^\s*(?:#+=?|//|%)\s*(?:\w+\s*[=:]\s*)?")
_SPREADSHEET_ERROR = re.compile(r'"?#(?:N/A|[A-Z/0]+[!?])"?[,;\t]')
_EMPTY = ' \t;|,"\0\x1a\ufeff'
# A number or a date, perhaps with a unit, or a time of day. 12V_power is none.
_VALUE = re.compile(r"[-+\u2212]?[.,]?\d[-+\d.,/'\u2019\sEeTZ]*[^\s\d_]*$|.*\d:\d\d")
# Spaces separate, but not before a unit or AM, nor between a date and its time.
_JOINED = r"(?<=\d)\s+(?:[mu\u00b5]?[VAWs]|[AP]M)\b|(?<=\d)\s+\d+:\d\d|\s+[(\[]"
_LOOSE_CELL = re.compile(rf"(?:{_JOINED}|\S)+")

Splitter = Callable[[Iterable[str]], Iterator[list[str]]]
_Merit = tuple[bool, bool, int]


@dataclass
class LogTable:
    separator: str
    split: Splitter
    headings: list[str]
    """Empty where the log has none."""
    lines: list[str]
    """Those that should hold a sample each."""
    line_numbers: list[int]
    is_terminated: bool
    """Whether the last line has its line end."""
    notes: list[str] = field(default_factory=list)

    def rows(self, start: int | None = None, stop: int | None = None) -> list[list[str]]:
        return [cells(line, self.split) for line in self.lines[start:stop]]


def is_value(cell: str) -> bool:
    return _VALUE.match(cell) is not None


def cells(line: str, split: Splitter) -> list[str]:
    found = [cell.strip() for cell in next(split([line]), [])]
    while found and not found[-1]:
        found.pop()
    return found


def _splitters(head: Sequence[str]) -> Iterator[tuple[str, Splitter]]:
    """In order of preference."""
    for separator in "\t;|,":
        yield separator, partial(csv.reader, delimiter=separator, skipinitialspace=True)
    if any(re.search(_JOINED, line) for line in head):
        yield " ", partial(map, _LOOSE_CELL.findall)
    yield " ", partial(map, str.split)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT) and not _SPREADSHEET_ERROR.match(line)


def read(text: str) -> LogTable:
    every = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a").split("\n")
    if "\0" in text.rstrip("\0") or max(map(len, every)) > _LONGEST_LINE:
        raise InvalidInput("not a text log; save a spreadsheet as CSV first")
    numbers = [number for number, line in enumerate(every, 1) if line.strip(_EMPTY)]
    lines = [every[number - 1] for number in numbers]
    if not lines:
        raise InvalidInput("the log is empty")
    terminated = numbers[-1] < len(every)
    if lines[0].lstrip().startswith("{"):
        return _from_json(lines, numbers, terminated)

    separator, split, names, start = _find_layout(lines[:_HEAD_LINES])
    # A logger that appends to its file writes its title and header again.
    above = {line for line in lines[:start] if not _is_sample(line, split)}
    kept = [
        index
        for index in range(start, len(lines))
        if lines[index] not in above and not _is_comment(lines[index])
    ]
    lines, numbers = [lines[index] for index in kept], [numbers[index] for index in kept]
    return LogTable(separator, split, names, lines, numbers, terminated)


def _is_sample(line: str, split: Splitter) -> bool:
    return not _is_comment(line) and sum(map(is_value, cells(line, split))) >= 2


def _find_layout(head: Sequence[str]) -> tuple[str, Splitter, list[str], int]:
    """The separator, its splitter, the headings, and the first line after them."""
    ways = [
        (separator, split, [i for i, line in enumerate(head) if _is_sample(line, split)])
        for separator, split in _splitters(head)
    ]
    most = max(len(samples) for _, _, samples in ways)
    if not most:
        raise InvalidInput("found no rows with a time and a reading")
    found = [
        (separator, split, *_find_header(head, split, samples))
        for separator, split, samples in ways
        if 2 * len(samples) >= most
    ]
    return max(found, key=lambda way: way[-1])[:-1]


def _find_header(
    head: Sequence[str], split: Splitter, samples: Sequence[int]
) -> tuple[list[str], int, _Merit]:
    """Of the lines above the samples, the last that names quantities and is as wide as they are."""
    shapes = {i: tuple(map(is_value, cells(head[i], split))) for i in samples}
    usual = mode(shapes.values())
    first = next(i for i, shape in shapes.items() if shape == usual)
    rows = [cells(_COMMENT_LEAD.sub("", line), split) for line in head[: first + 1]]

    def merit(index: int) -> _Merit:
        roles = len({parse(name).role for name in rows[index]} - {None})
        return roles >= 2, len(rows[index]) == len(usual), roles

    above = [i for i in reversed(range(first)) if len(rows[i]) >= 2 and i not in shapes]
    place = max([i for i in above if not _are_units(rows[i])] or above, key=merit, default=None)
    if place is None or not any(merit(place)[:2]):
        return [], first, (False, False, 0)
    if _are_units(rows[place + 1]):
        units = [unit.strip("()[]") for unit in rows[place + 1]] + [""] * len(rows[place])
        header = [f"{n} ({u})" if u else n for n, u in zip(rows[place], units, strict=False)]
        return header, place + 2, merit(place)
    # A subtitle or a rule may stand below the header.
    start = next(i for i in range(place + 1, first + 1) if any(map(is_value, rows[i])))
    return rows[place], start, merit(place)


def _are_units(row: Sequence[str]) -> bool:
    units = [cell for cell in row if find_unit(cell.strip("()[]"))]
    named = [cell for cell in row if parse(cell).role and cell not in units]
    return bool(units) and not named and not any(map(is_value, row))


def _from_json(lines: list[str], numbers: list[int], terminated: bool) -> LogTable:
    """One object a line, whose keys are the headings."""

    def entry(line: str) -> dict[str, object]:
        try:
            found = json.loads(line)
        except (ValueError, RecursionError):
            return {}
        return found if isinstance(found, dict) else {}

    keys = [key for key, value in entry(lines[0]).items() if not isinstance(value, dict | list)]
    if not keys:
        raise InvalidInput("a log in JSON needs one object on each line; is this the --run?")

    def split(some: Iterable[str]) -> Iterator[list[str]]:
        return ([str(found.get(key, "")) for key in keys] for found in map(entry, some))

    return LogTable("", split, keys, lines, numbers, terminated)
