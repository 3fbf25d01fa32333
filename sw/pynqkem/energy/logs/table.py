"""From a log's text to its headings and rows, whatever separates the cells and stands around."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import mode

from ..._core.errors import InvalidInput
from .layout import find_unit, parse

_HEAD_LINES, _LONGEST_LINE = 500, 10_000
# Its mark, and a label as in "#= header=". A spreadsheet's #DIV/0! is a cell.
_COMMENT = re.compile(r'^\s*(?:"?#+=?(?!N/A|[A-Z/0]+[!?])|//|%)\s*(?:\w+\s*[=:]\s*)?')
# A number or a date, perhaps with a unit, or a time of day. 12V_power is none.
_VALUE = re.compile(r"[-+\u2212]?[.,]?\d[-+\d.,/'\u2019\sEeTZ]*[^\s\d_]*$|.*\d:\d\d")
# Spaces separate, but not before a unit or AM, nor between a date and its time.
_JOINED = r"(?<=\d)\s+(?:[mu\u00b5]?[VAWs]|[AP]M)\b|(?<=\d)\s+\d+:\d\d|\s+[(\[]"

Splitter = Callable[[Iterable[str]], Iterator[list[str]]]


@dataclass
class LogTable:
    """``lines`` should hold a sample each. ``is_terminated`` says that the last has its end."""

    separator: str
    split: Splitter
    headings: list[str]
    lines: list[str]
    line_numbers: list[int]
    is_terminated: bool
    notes: list[str] = field(default_factory=list)

    def rows(self, start: int | None = None, stop: int | None = None) -> list[list[str]]:
        return [cells(line, self.split) for line in self.lines[start:stop]]

    def typical_row(self) -> list[str]:
        rows = sorted(self.rows(stop=9), key=lambda row: sum(map(is_value, row))) or [[]]
        return rows[len(rows) // 2]

    def keep(self, rows: list[int]) -> None:
        self.is_terminated |= rows[-1:] != [len(self.lines) - 1]
        self.lines = [self.lines[row] for row in rows]
        self.line_numbers = [self.line_numbers[row] for row in rows]


def is_value(cell: str) -> bool:
    return _VALUE.match(cell) is not None


def cells(line: str, split: Splitter) -> list[str]:
    found = [cell.strip() for cell in next(split([line]), [])]
    while found and not found[-1]:
        found.pop()
    return found


def read(text: str) -> LogTable:
    every = text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if "\0" in text.rstrip("\0") or max(map(len, every)) > _LONGEST_LINE:
        raise InvalidInput("not a text log; save a spreadsheet as CSV first")
    numbers = [number for number, line in enumerate(every, 1) if line.strip(' \t;|,"\x1a\ufeff')]
    lines = [every[number - 1] for number in numbers]
    if not lines:
        raise InvalidInput("the log is empty")
    is_terminated, head = numbers[-1] < len(every), lines[:_HEAD_LINES]
    if head[0].lstrip().startswith("{"):
        keys = [key for key, value in _object(head[0]).items() if type(value) not in (dict, list)]
        if not keys:
            raise InvalidInput("a log in JSON needs one object on each line; is this the --run?")
        return LogTable("", partial(_json_rows, keys), keys, lines, numbers, is_terminated)

    ways = [(mark, split, _samples(head, split)) for mark, split in _splitters(head)]
    if not (most := max(len(samples) for *_, samples in ways)):
        raise InvalidInput("found no rows with a time and a reading")
    # A decimal comma makes rows of values too, so the header has the last word.
    headed = [(*way, *_header(head, *way[1:])) for way in ways if 2 * len(way[2]) >= most]
    separator, split, samples, headings, start, _ = max(headed, key=lambda way: way[-1])
    table = LogTable(separator, split, headings, lines, numbers, is_terminated)
    # A logger that appends to its file writes its title and header again.
    above = {head[row] for row in range(start) if row not in samples}
    rows = range(start, len(lines))
    table.keep([i for i in rows if lines[i] not in above and not _COMMENT.match(lines[i])])
    return table


def _splitters(head: list[str]) -> Iterator[tuple[str, Splitter]]:
    for separator in "\t;|,":
        yield separator, partial(csv.reader, delimiter=separator, skipinitialspace=True)
    if any(re.search(_JOINED, line) for line in head):
        yield " ", partial(map, re.compile(rf"(?:{_JOINED}|\S)+").findall)
    yield " ", partial(map, str.split)


def _samples(head: list[str], split: Splitter) -> dict[int, tuple[bool, ...]]:
    """The lines that have two values or more, with which of their cells those are."""
    shapes = enumerate(tuple(map(is_value, cells(line, split))) for line in head)
    return {i: shape for i, shape in shapes if sum(shape) >= 2 and not _COMMENT.match(head[i])}


def _header(
    head: list[str], split: Splitter, samples: dict[int, tuple[bool, ...]]
) -> tuple[list[str], int, tuple[int, ...]]:
    """The line above the samples that best names them, the first line below it, and its merit."""
    usual = mode(samples.values())
    first = next(i for i in samples if samples[i] == usual)
    rows = [cells(_COMMENT.sub("", line), split) for line in head[: first + 1]]
    roles = [len({parse(name).role for name in row} - {None}) for row in rows]
    widths = range(len(usual), len(next(split([head[first]]))) + 1)  # Last cells may be empty.
    merits = [(n >= 2, len(row) in widths, n) for n, row in zip(roles, rows, strict=True)]
    above = [i for i in range(first) if len(rows[i]) >= 2 and i not in samples]
    place = max(above, key=lambda i: (not _are_units(rows[i]), merits[i], i), default=None)
    if place is None or not any(merits[place][:2]):
        return [], first, ()
    if _are_units(rows[place + 1]):
        pairs = zip(rows[place], rows[place + 1] + [""] * len(rows[place]), strict=False)
        return [f"{n} ({u.strip('()[]')})" if u else n for n, u in pairs], place + 2, merits[place]
    # A subtitle or a rule may stand below the header.
    start = next(i for i in range(place + 1, first + 1) if any(map(is_value, rows[i])))
    return rows[place], start, merits[place]


def _are_units(row: list[str]) -> bool:
    others = [cell for cell in row if not find_unit(cell.strip("()[]"))]
    return others != row and not any(is_value(cell) or parse(cell).role for cell in others)


def _object(line: str) -> dict[str, object]:
    with suppress(ValueError, RecursionError, TypeError):
        return {**json.loads(line)}
    return {}


def _json_rows(keys: list[str], lines: Iterable[str]) -> Iterator[list[str]]:
    return ([str(found.get(key, "")) for key in keys] for found in map(_object, lines))
