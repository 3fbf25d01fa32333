"""What a result is made of."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from importlib.metadata import version

from .._backends import host
from .._core.figures import Figure

Label = str | int | float | bool | None


@dataclass(frozen=True)
class Row:
    labels: Mapping[str, Label]
    """What was run: scheme, operation, backend, overlay, batch, a design's parameters..."""
    figures: Mapping[str, Figure]
    """Named with their units, such as ``cycles_per_op``."""
    source_sha256: str | None = None
    """Of the overlay's sources and parameters; None for software."""
    clock_mhz: float | None = None
    """The clock that was read back, or that the estimated figures assume."""
    route: str | None = None

    def matches(self, labels: Mapping[str, Label]) -> bool:
        """None stands for a label that the row lacks."""
        return all(self.labels.get(name) == value for name, value in labels.items())


@dataclass(frozen=True)
class Result:
    command: str
    rows: tuple[Row, ...]
    version: str = ""
    """Of pynqkem. Like the date, it is empty where the file does not tell."""
    date: str = ""
    machine: Mapping[str, str] = field(default_factory=dict)
    """Such as processor, system, board and card."""
    notes: tuple[str, ...] = ()
    """Sentences that a reader of the figures needs, such as which bits are counted."""

    @classmethod
    def now(
        cls,
        command: str,
        rows: Iterable[Row],
        *,
        machine: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
    ) -> "Result":
        """Of today and this machine. ``machine`` adds to its description, say a "card"."""
        today = datetime.now(timezone.utc).date().isoformat()
        described = {**host.describe(), **(machine or {})}
        return cls(command, tuple(rows), version("pynqkem"), today, described, tuple(notes))

    def select(self, **labels: Label) -> list[Row]:
        """The rows that have all these labels."""
        return [row for row in self.rows if row.matches(labels)]
