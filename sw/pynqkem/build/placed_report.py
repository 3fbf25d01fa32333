"""A placed design in the terms of its C++: the area of each task, and the worst paths."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import hlsflow
from xc7 import routed

from .._core.figures import Figure
from .placed import Placed

if TYPE_CHECKING:
    from xc7.timing import TimingPath

SHELL = "shell"
"""Stands for a task in whatever lies outside the engine."""

_WORST_PATHS = 5
_Origins = Callable[[str], hlsflow.Source | None]


@dataclass(frozen=True)
class Area:
    luts: int
    """The device's LUTs that hold logic or memory, or that pass a signal to a carry chain."""
    ff: int
    dsp: int
    bram36: float

    def figures(self) -> dict[str, Figure]:
        return {name: estimated(value) for name, value in vars(self).items()}


@dataclass(frozen=True)
class WorstPath:
    period_ns: float
    """That the path needs, with the register's setup time and the clock's skew and jitter."""
    cells_ns: float
    wires_ns: float
    cells: tuple[str, ...]
    """Their kinds, from the register that starts the path to the one that ends it."""
    points: tuple[hlsflow.Source, ...]
    """Its start, the named values on its way, and its end."""


@dataclass(frozen=True)
class PlacedReport:
    fmax_mhz: float
    hold_slack_ns: float
    area: Area
    tasks: dict[str, Area]
    """The largest first."""
    paths: list[WorstPath]
    """The worst first. Of the paths between the same two variables, only the worst is here."""

    def figures(self) -> dict[str, Figure]:
        area = {f"placed_{name}": figure for name, figure in self.area.figures().items()}
        return {"fmax_mhz": estimated(self.fmax_mhz), **area}


def estimated(value: float) -> Figure:
    return Figure(value, "estimated", "open")


def report(design: hlsflow.Design, placed: Placed) -> PlacedReport:
    origins = hlsflow.origins(design)
    cells = {cell.name: cell for cell in routed.read(placed.routed_json).cells}
    readers = {net: cell for cell in cells.values() for net in cell.inputs.values()}
    by_task = defaultdict(list)
    for cell in cells.values():
        # A LUT that nextpnr made for a constant has no name of ours, so it counts with its reader.
        is_constant = cell.name.startswith((routed.GROUND, routed.POWER))
        owner = readers.get(next(iter(cell.outputs.values()), ""), cell) if is_constant else cell
        by_task[_source(origins, owner).task].append(cell)
    tasks = {task: _area(members) for task, members in sorted(by_task.items())}

    paths: dict[tuple[hlsflow.Source, hlsflow.Source], WorstPath] = {}
    for found in placed.timing.paths:
        path = _describe(found, origins, cells)
        paths.setdefault((path.points[0], path.points[-1]), path)
    return PlacedReport(
        fmax_mhz=int(placed.timing.fmax_mhz * 10) / 10,  # Rounded down: the design meets it.
        hold_slack_ns=round(placed.timing.hold_slack_ns, 3),
        area=_area(cells.values()),
        tasks=dict(sorted(tasks.items(), key=lambda task: -task[1].luts)),
        paths=list(paths.values())[:_WORST_PATHS],
    )


def _area(cells: Iterable[routed.Cell]) -> Area:
    cells = list(cells)
    kinds = [cell.kind for cell in cells]
    return Area(
        luts=len({(c.tile, c.site, c.bel[0]) for c in cells if c.bel.endswith("LUT")}),
        ff=sum(kind.startswith("FD") for kind in kinds),
        dsp=kinds.count("DSP48E1"),
        bram36=kinds.count("RAMB36E1") + kinds.count("RAMB18E1") / 2,
    )


def _describe(path: "TimingPath", origins: _Origins, cells: dict[str, routed.Cell]) -> WorstPath:
    first, last = (_source(origins, cells[name]) for name in (path.steps[0].cell, path.end))
    named = (source for step in path.steps if (source := origins(step.net)) and source.variable)
    between = [source for source in dict.fromkeys(named) if source not in (first, last)]
    return WorstPath(
        period_ns=round(path.period_ns, 2),
        cells_ns=round(sum(step.cell_ns for step in path.steps), 2),
        wires_ns=round(sum(step.wire_ns for step in path.steps), 2),
        cells=(*(step.kind for step in path.steps), path.end_kind),
        points=(first, *between, last),
    )


def _source(origins: _Origins, cell: routed.Cell) -> hlsflow.Source:
    """A cell's name tells its task, but a register's variable is in the name of its output."""
    own = origins(cell.name)
    if own is None:
        return hlsflow.Source(SHELL, "", "")
    outputs = (origins(net) for net in cell.outputs.values())
    named = (each for each in (own, *outputs) if each and each.variable and each.task == own.task)
    return next(named, own)
