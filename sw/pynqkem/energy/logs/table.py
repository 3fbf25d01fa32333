"""From a log's text to its headings and rows, whatever separates the cells and stands around."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..._core.errors import InvalidInput
from . import headings
from .layout import find_unit

_HEAD_LINES = 500
_LONGEST_LINE = 10_000
_SEPARATORS = ("\t", ";", "|", ",", " ")
_COMMENT = ("#", "//", "%", '"#')
_COMMENT_LEAD = re.compile(r"^\s*(?:#+=?|//|%)\s*(?:\w+\s*[=:]\s*)?")
_SPREADSHEET_ERROR = re.compile(r'"?#(?:N/A|[A-Z/0]+[!?])"?[,;\t]')
_EMPTY = ' \t;|,"\0\x1a\ufeff'
_VALUE = re.compile(r"[-+\u2212]?[.,]?\d|.*\d:\d\d")
# Spaces separate, but not before a unit or AM, nor between a date and its time.
_JOINED = r"(?<=\d)\s+(?:[mu\u00b5]?[VAWs]|[AP]M)\b|(?<=\d)\s+\d+:\d\d|\s+[(\[]"
_LOOSE_CELL = re.compile(rf"(?:{_JOINED}|\S)+")

Splitter = Callable[[Iterable[str]], Iterator[list[str]]]


@dataclass
class Table:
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


def _splitter(separator: str) -> Splitter:
    if separator == " ":
        return lambda lines: (line.split() for line in lines)
    return lambda lines: csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _split_loosely(lines: Iterable[str]) -> Iterator[list[str]]:
    return (_LOOSE_CELL.findall(line) for line in lines)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT) and not _SPREADSHEET_ERROR.match(line)


def read(text: str) -> Table:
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
    return Table(separator, split, names, lines, numbers, terminated)


def _is_sample(line: str, split: Splitter) -> bool:
    return not _is_comment(line) and sum(map(is_value, cells(line, split))) >= 2


def _find_layout(head: Sequence[str]) -> tuple[str, Splitter, list[str], int]:
    """The separator, its splitter, the headings, and the first line after them."""
    samples = {
        separator: [i for i, line in enumerate(head) if _is_sample(line, _splitter(separator))]
        for separator in _SEPARATORS
    }
    most = max(map(len, samples.values()))
    if not most:
        raise InvalidInput("found no rows with a time and a reading")
    found = [
        _find_header(head, separator, places)
        for separator, places in samples.items()
        if 2 * len(places) >= most
    ]
    return max(found, key=lambda layout: _roles(layout[2]))


def _roles(names: Sequence[str]) -> int:
    return len({headings.parse(name).role for name in names} - {None})


def _find_header(
    head: Sequence[str], separator: str, samples: Sequence[int]
) -> tuple[str, Splitter, list[str], int]:
    split = _splitter(separator)
    shapes = {i: tuple(map(is_value, cells(head[i], split))) for i in samples}
    usual = max(shapes.values(), key=list(shapes.values()).count)
    first = next(i for i, shape in shapes.items() if shape == usual)

    def names(index: int, how: Splitter) -> list[str]:
        return cells(_COMMENT_LEAD.sub("", head[index]), how)

    def merit(index: int) -> tuple[bool, bool, int, int]:
        row = names(index, split)
        return _roles(row) >= 2, len(row) == len(usual), _roles(row), index

    above = [i for i in range(first) if len(names(i, split)) >= 2 and i not in shapes]
    above = [i for i in above if not _are_units(names(i, split))] or above
    place = max(above, key=merit, default=None)
    if place is None or not any(merit(place)[:2]):
        if separator == " ":
            split = _split_loosely
        return separator, split, [], first

    header = names(place, split)
    if separator == " " and (len(header) != len(usual) or not all(usual)):
        loose = names(place, _split_loosely)
        if len(header) != len(usual) or len(loose) == len(cells(head[first], _split_loosely)):
            split, header = _split_loosely, loose
    if place + 1 < first and _are_units(units := names(place + 1, split)):
        units += [""] * len(header)
        pairs = zip(header, (unit.strip("()[]") for unit in units), strict=False)
        return separator, split, [f"{n} ({u})" if u else n for n, u in pairs], place + 2
    # A subtitle or a rule may stand below the header.
    start = next(
        i for i in range(place + 1, first + 1) if any(map(is_value, cells(head[i], split)))
    )
    return separator, split, header, start


def _are_units(row: Sequence[str]) -> bool:
    units = [cell for cell in row if find_unit(cell.strip("()[]"))]
    named = [cell for cell in row if headings.parse(cell).role and cell not in units]
    return bool(units) and not named and not any(map(is_value, row))


def _from_json(lines: list[str], numbers: list[int], terminated: bool) -> Table:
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

    return Table("", split, keys, lines, numbers, terminated)
