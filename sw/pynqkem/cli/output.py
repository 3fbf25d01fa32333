"""Results, as text or as JSON, on standard output."""

import dataclasses
import json
import textwrap
from collections.abc import Iterable, Mapping, Sequence

import click
from rich import box
from rich.console import Console
from rich.table import Table

from ..figures import Figure

_JSON_FORMAT = 1
_WIDTH = 80


@dataclasses.dataclass(frozen=True)
class FigureRow:
    scheme: str
    operation: str
    batch: int
    figures: Mapping[str, Figure]

    def as_json(self, **more: object) -> dict[str, object]:
        labels = {"scheme": self.scheme, "operation": self.operation, "batch": self.batch}
        return {**labels, **more, **self.figures}


def print_json(command: str, body: Mapping[str, object]) -> None:
    """Dataclasses, such as figures, become objects."""
    document = {"format": _JSON_FORMAT, "command": command, **body}
    click.echo(json.dumps(document, indent=2, default=dataclasses.asdict))


def print_text(paragraph: str = "") -> None:
    click.echo(textwrap.fill(paragraph, _WIDTH, break_on_hyphens=False))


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
    Console(width=_WIDTH, markup=False, emoji=False, highlight=False).print(table)


def print_figures(titles: Mapping[str, str], rows: Sequence[FigureRow]) -> None:
    """A row for each scheme and operation, and a column for each titled figure that they have."""
    first = rows[0].figures
    keys = [key for key in titles if key in first]
    cells = []
    for index, row in enumerate(rows):
        repeated = index > 0 and rows[index - 1].scheme == row.scheme
        numbers = [_number(row.figures[key].value) for key in keys]
        cells.append(["" if repeated else row.scheme, row.operation, f"{row.batch:,}", *numbers])
    headings = [f"{titles[key]}\n{first[key].source}" for key in keys]
    print_table(["Scheme", "Step", "Batch", *headings], cells, text_columns=2)


def _number(value: float) -> str:
    return f"{value:,.1f}" if isinstance(value, float) and value < 100 else f"{value:,.0f}"
