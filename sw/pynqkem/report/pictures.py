"""A report as plots: bars for each table, since a table's numbers share a unit."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .. import plots
from .._core.errors import InvalidInput
from . import texts
from .table import Column, Report, Table, label_text

_BARS_A_PANEL = 40
_MAX_PAGES = 200
_MAX_PANELS = 12


def _plotted(table: Table) -> list[Column]:
    return [column for column in table.columns if not column.is_ratio]


def _bar_count(table: Table) -> int:
    return sum(len(column.parts) for column in _plotted(table))


def plot(table: Table, axes: Any = None) -> plots.Plot:
    """Every column must be in the same unit."""
    columns = [part for column in _plotted(table) for part in column.split()]
    series = {
        column.heading: [cell[0].figure if cell[0] else None for cell in column.cells]
        for column in columns
    }
    groups = [_group(table, index) for index in range(len(table.lines))]
    return plots.bars(table.title, groups, series, digits=columns[0].digits, axes=axes)


def _group(table: Table, index: int) -> str:
    """A bare number says nothing without its label's name."""
    pairs = zip(table.headings, table.lines[index], strict=True)
    return ", ".join(
        label_text(value) if isinstance(value, str) else f"{name} {label_text(value)}"
        for name, value in pairs
        if value is not None
    )


def _panels(table: Table) -> Iterator[Table]:
    """Figures in different units get a panel each."""
    if len(set(table.figure_names)) > 1:
        for piece in table.pieces(1):
            *labels, title = piece.lines[0]
            yield replace(piece, title=str(title), headings=piece.headings[:-1], lines=[labels])
    elif table.has_one_unit:
        yield from table.pieces(max(1, _BARS_A_PANEL // _bar_count(table)))
    else:
        for column in _plotted(table):
            alone = replace(table, title=column.heading, columns=[column], has_one_unit=True)
            yield from _panels(alone)


def _height(table: Table) -> float:
    return plots.bars_height(len(table.lines), _bar_count(table))


def _page(panels: list[Table]) -> plots.Plot:
    page = plots.Plot(heights=[_height(panel) for panel in panels])
    for panel, axes in zip(panels, page.panels, strict=True):
        plot(panel, axes)
    return page


def as_picture(report: Report, suffix: str) -> bytes:
    """A PDF has a page for each plot; a PNG or SVG has them one under another."""
    panels = [panel for table in report.tables for panel in _panels(table) if panel.columns]
    is_pdf = suffix.lower() == ".pdf"
    most = _MAX_PAGES if is_pdf else _MAX_PANELS
    if len(panels) > most:
        raise InvalidInput(
            f"that makes {len(panels)} plots, and a {suffix} file takes {most}; choose fewer with"
            " --figure or --where" + ("" if is_pdf else ", or write a .pdf")
        )
    if is_pdf:
        return plots.encode_pages(_page([panel]) for panel in panels)
    return _page(panels).encode(suffix, description(report))


def description(report: Report) -> str:
    """What a PNG or SVG keeps of its numbers, so that they can be read back."""
    return "\n\n".join(map(texts.markdown_table, report.tables))
