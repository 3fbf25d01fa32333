"""The record of a run: when the board was idle, and when it was busy with what."""

import json
import math
from collections import Counter
from dataclasses import asdict, dataclass, fields

from .._core import disk
from .._core.catalogue import find_scheme
from .._core.documents import TEXT, Format, list_of, one_of, or_null, record
from .._core.errors import InvalidInput
from ..bench.benchmark import OPERATIONS

MAX_ROUNDS = 50

_AMOUNT = {"type": "number", "minimum": 0, "maximum": 2**53, "description": "a number from 0"}
_COUNT = _AMOUNT | {"type": "integer", "description": "a count"}
_LOAD = record(
    {"backend": TEXT, "operation": one_of(*OPERATIONS), "batch": _COUNT},
    {"clock_mhz": or_null(_AMOUNT)}
    | dict.fromkeys(("overlay", "route", "source_sha256"), or_null(TEXT)),
)
_WINDOW = record(
    {"start": _AMOUNT, "end": _AMOUNT, "operations": _COUNT}, {"load": or_null(_COUNT)}
)
_FORMAT = Format(
    "record of a run",
    record({"scheme": TEXT, "loads": list_of(_LOAD), "windows": list_of(_WINDOW)}),
    "`pynqkem energy --record` writes one",
    kind="pynqkem energy run",
)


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
        document = {"kind": _FORMAT.kind, "format": _FORMAT.version, **asdict(self)}
        return json.dumps(document, indent=1).encode() + b"\n"

    def save(self, path: disk.PathArgument, *, force: bool = False) -> None:
        with disk.Outputs(force) as outputs:
            outputs.add(disk.as_path(path))
            outputs.write(self.encode())


def read_run(path: disk.PathArgument) -> Run:
    """A run as ``Run.save`` or ``pynqkem energy --record`` wrote it."""
    file = disk.as_path(path)
    document = _FORMAT.load(file)
    with disk.blaming(file):
        run = Run(
            find_scheme(document["scheme"]).name,
            tuple(Load(*(entry.get(f.name) for f in fields(Load))) for entry in document["loads"]),
            tuple(
                Window(entry["start"], entry["end"], entry.get("load"), entry["operations"])
                for entry in document["windows"]
            ),
        )
        _check(run)
    return run


def _check(run: Run) -> None:
    idle, busy = run.windows[::2], run.windows[1::2]
    rounds = Counter(window.load for window in busy)
    ends = [-math.inf] + [window.end for window in run.windows]
    rules = {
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
