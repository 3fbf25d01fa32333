"""The record of a run: when the board was idle, and when it was busy with what."""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from .._core import disk
from .._core.catalogue import find_scheme
from .._core.errors import InvalidInput
from ..bench.benchmark import OPERATIONS

MAX_ROUNDS = 50
_KIND = "pynqkem energy run"
_FORMAT = 1
_LIMIT_MIB = 1


@dataclass(frozen=True)
class Load:
    """What keeps the board busy: batches of one operation on one backend."""

    backend: str
    operation: str
    batch: int
    overlay: str | None = None
    clock_mhz: float | None = None
    route: str | None = None
    source_sha256: str | None = None


@dataclass(frozen=True)
class Window:
    start: float
    """In seconds from the start of the run."""
    end: float
    load: int | None = None
    """Its place among the run's loads; None when idle."""
    operations: int = 0

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class Run:
    """Its windows are idle and busy by turns, and the first and last are idle."""

    scheme: str
    loads: tuple[Load, ...]
    windows: tuple[Window, ...]

    @property
    def seconds(self) -> float:
        return self.windows[-1].end

    @property
    def shortest_window(self) -> float:
        return min(window.seconds for window in self.windows)

    def encode(self) -> bytes:
        document = {"kind": _KIND, "format": _FORMAT, **asdict(self)}
        return json.dumps(document, indent=1).encode() + b"\n"

    def save(self, path: disk.PathArgument, *, force: bool = False) -> None:
        with disk.Outputs(force) as outputs:
            outputs.add(disk.as_path(path))
            outputs.write(self.encode())


def read_run(path: disk.PathArgument) -> Run:
    """A run as ``Run.save`` or ``pynqkem energy --record`` wrote it."""
    file = disk.as_path(path)
    data = disk.read(file, "the record of a run", _LIMIT_MIB)
    with disk.blaming(file):
        try:
            document = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"not the JSON that --record writes: {error}") from None
        if not isinstance(document, dict) or document.get("kind") != _KIND:
            raise InvalidInput("not the record of a run; `pynqkem energy --record` writes one")
        if document.get("format") != _FORMAT:
            raise InvalidInput(
                f"its format is {document.get('format')!r}, and this release reads {_FORMAT}"
            )
        run = Run(
            find_scheme(_field(document, "scheme", str)).name,
            tuple(map(_load, _field(document, "loads", list))),
            tuple(map(_window, _field(document, "windows", list))),
        )
        _check(run)
    return run


def _field(entry: object, key: str, *kinds: type | None) -> Any:
    value = entry.get(key) if isinstance(entry, dict) else None
    fits = (None if value is None else type(value)) in kinds
    if not fits or (isinstance(value, int | float) and not 0 <= value < 2**53):
        raise InvalidInput(f"the record is damaged: {key!r} is missing or wrong")
    return value


def _load(entry: object) -> Load:
    return Load(
        _field(entry, "backend", str),
        _field(entry, "operation", str),
        _field(entry, "batch", int),
        _field(entry, "overlay", str, None),
        _field(entry, "clock_mhz", float, int, None),
        _field(entry, "route", str, None),
        _field(entry, "source_sha256", str, None),
    )


def _window(entry: object) -> Window:
    return Window(
        _field(entry, "start", float, int),
        _field(entry, "end", float, int),
        _field(entry, "load", int, None),
        _field(entry, "operations", int),
    )


def _check(run: Run) -> None:
    idle, busy = run.windows[::2], run.windows[1::2]
    rounds = Counter(window.load for window in busy)
    ends = [-math.inf] + [window.end for window in run.windows]
    rules = {
        "its operations are unknown": all(load.operation in OPERATIONS for load in run.loads),
        "its windows are out of order": all(
            before <= window.start < window.end
            for before, window in zip(ends, run.windows, strict=False)
        ),
        "its windows are not idle and busy by turns": len(idle) == len(busy) + 1
        and all(window.load is None for window in idle)
        and all(window.operations for window in busy),
        f"each load needs 2 to {MAX_ROUNDS} windows": bool(busy)
        and set(rounds) == set(range(len(run.loads)))
        and all(2 <= count <= MAX_ROUNDS for count in rounds.values()),
    }
    for problem, holds in rules.items():
        if not holds:
            raise InvalidInput(f"the record is damaged: {problem}")
