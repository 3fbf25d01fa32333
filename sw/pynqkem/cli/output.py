"""Results, as text or as JSON, on standard output."""

from __future__ import annotations

import dataclasses
import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console
from rich.table import Table

from .._core.figures import Figure

if TYPE_CHECKING:
    from ..kem import KEM
    from ..results import Label, Row

_JSON_FORMAT = 1
WIDTH = 80


def as_item(row: Row, *labels: str, **more: object) -> dict[str, object]:
    """An item of a command's ``results``: the named labels, or else all, beside the figures."""
    chosen = {name: row.labels.get(name) for name in labels} or row.labels
    return {**chosen, **more, **row.figures}


def describe_fabric(rows: Iterable[Row]) -> str:
    """A sentence on the overlays of a real board."""
    return describe(Setup(row.labels.get("overlay"), row.clock_mhz, row.route) for row in rows)


def print_json(command: str, body: Mapping[str, object]) -> None:
    """Dataclasses, such as figures, become objects."""
    document = {"format": _JSON_FORMAT, "command": command, **body}
    click.echo(json.dumps(document, indent=2, default=dataclasses.asdict))


def print_text(paragraph: str = "") -> None:
    click.echo(textwrap.fill(paragraph, WIDTH, break_on_hyphens=False))


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1
) -> None:
    """The first ``text_columns`` are set left, and the rest, which are numbers, right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for index, heading in enumerate(headings):
        table.add_column(
            heading, justify="left" if index < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    Console(width=WIDTH, markup=False, emoji=False, highlight=False).print(table)


def print_figures(titles: Mapping[str, str], rows: Sequence[Row | FigureRow]) -> None:
    """A row for each scheme and operation, and a column for each titled figure that they have."""
    first = rows[0].figures
    keys = [key for key in titles if key in first]
    cells = []
    for index, row in enumerate(rows):
        scheme, operation, batch = (row.labels[name] for name in ("scheme", "operation", "batch"))
        repeated = index > 0 and rows[index - 1].labels["scheme"] == scheme
        numbers = [_number(row.figures[key].value) for key in keys]
        cells.append(["" if repeated else str(scheme), str(operation), f"{batch:,}", *numbers])
    headings = [f"{titles[key]}\n{first[key].source}" for key in keys]
    print_table(["Scheme", "Step", "Batch", *headings], cells, text_columns=2)


def _number(value: float) -> str:
    return f"{value:,.1f}" if isinstance(value, float) and value < 100 else f"{value:,.0f}"


# Released names. Commands give their Rows to the functions above.


@dataclasses.dataclass(frozen=True)
class FigureRow:
    scheme: str
    operation: str
    batch: int
    figures: Mapping[str, Figure]

    @property
    def labels(self) -> dict[str, Label]:
        return {"scheme": self.scheme, "operation": self.operation, "batch": self.batch}

    def as_json(self, **more: object) -> dict[str, object]:
        return {**self.labels, **more, **self.figures}


@dataclasses.dataclass(frozen=True)
class Setup:
    """What a scheme's figures were taken on."""

    overlay: Label
    clock_mhz: float | None
    route: str | None

    @classmethod
    def of(cls, kem: KEM) -> Setup:
        return cls(kem.overlay, kem.clock_mhz, kem.route)

    def as_json(self) -> dict[str, object]:
        clock = {} if self.clock_mhz is None else {"clock_mhz": self.clock_mhz}
        return {"overlay": self.overlay, **clock}


def describe(setups: Iterable[Setup]) -> str:
    """A sentence on the overlays of a real board."""
    parts = [
        f"{setup.overlay} at {setup.clock_mhz:g} MHz as read back, {setup.route} route"
        if setup.clock_mhz
        else f"the engine {setup.overlay}, whose clock and route are unknown"
        for setup in dict.fromkeys(setups)
    ]
    return f"The fabric ran {'; '.join(parts)}."
