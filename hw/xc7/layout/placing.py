"""Gives each cell of a packed design its place on the chip."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import DesignError
from ..packed import Packed
from ..routed import POWER, Cell, tiles
from . import program
from .blocks import LANES, Blocks, Kind, Member
from .circuit import Circuit, wire

_HEIGHT = 150  # In switch boxes. A DSP's or a RAM's tile is five high, and has two sites.
_KINDS = {"CLBLL": Kind.SLICE, "CLBLM": Kind.SLICE, "DSP": Kind.DSP, "BRAM": Kind.RAM}
_FIXED = {
    "PS7": ("X32Y51", "PS7_X0Y0"),
    "BUFGCTRL": ("X87Y103", "BUFGCTRL_X0Y0"),
    "PSEUDO_GND": ("X0Y0", ""),
    "PSEUDO_VCC": ("X0Y0", ""),
}


class _Site(NamedTuple):
    tile: str
    half: int
    y: int
    has_memory: bool


class _Column(NamedTuple):
    kind: Kind
    x: int
    sites: list[_Site | None]


def place(
    design: Packed,
    folder: Path,
    *,
    seed: int,
    effort: float,
    wire_limit: float,
    progress: Callable[[str], None],
) -> list[Cell]:
    """`wire_limit` is the length of wire over each switch box above which cells are spread out."""
    groups = Blocks(design)
    anywhere = _Site("", 0, 0, False)
    circuit = Circuit([_placed(cell, groups, anywhere, 0) for cell in design.cells.values()])
    problem = [*circuit.lines(circuit.nets), seed, effort, wire_limit, *_lines(groups, circuit)]
    verdict, numbers, spots = program.run(
        "place", problem, folder, lambda percent: progress(f"Placing: {percent}%")
    )
    if verdict == "full":
        cell = groups.blocks[numbers[0]].members[0].cell
        raise DesignError(f"the design does not fit the xc7z020: no place is left for {cell.name}")
    cells = []
    for cell in design.cells.values():
        site, lane = anywhere, 0
        if cell.name in groups.home:
            index, member = groups.home[cell.name]
            column, row, lane = map(int, spots[index].split())
            site = _columns()[column].sites[row + member.row] or anywhere
        cells.append(_placed(cell, groups, site, lane))
    _halve_paired_luts(cells)
    return cells


def _placed(cell: Cell, groups: Blocks, site: _Site, first_lane: int) -> Cell:
    """A copy of the cell, at that site."""
    if cell.kind in _FIXED:
        (tile, name), bel = _FIXED[cell.kind], cell.kind
    else:
        member = groups.home[cell.name][1]
        tile, name, bel = site.tile, _site_name(member, site.half), _bel(member, first_lane)
    outputs, attributes = dict(cell.outputs), dict(cell.attributes)
    if bel.endswith("5LUT") and "O6" in outputs:
        outputs["O5"] = outputs.pop("O6")
        attributes["X_ORIG_PORT_O5"] = attributes.pop("X_ORIG_PORT_O6")
    return replace(
        cell,
        tile=tile,
        site=name,
        bel=bel,
        inputs=dict(cell.inputs),
        outputs=outputs,
        attributes=attributes,
    )


def _site_name(member: Member, half: int) -> str:
    names = {"DSP48E1": "DSP48_X0Y{}", "RAMB18E1": "RAMB18_X0Y{}", "RAMB36E1": "RAMB36_X0Y0"}
    return names.get(member.bel, "SLICE_X{}Y0").format(half)


def _bel(member: Member, first_lane: int) -> str:
    lane = first_lane + member.lane
    return f"F7{LANES[lane // 2]}MUX" if member.bel == "F7MUX" else member.bel.format(LANES[lane])


def _halve_paired_luts(cells: list[Cell]) -> None:
    """The first LUT of a pair has the upper half of the table, which its sixth pin selects."""
    second = {(cell.tile, cell.site, cell.bel[0]) for cell in cells if cell.bel.endswith("5LUT")}
    for cell in cells:
        if cell.bel.endswith("6LUT") and (cell.tile, cell.site, cell.bel[0]) in second:
            cell.inputs["A6"] = POWER


@cache
def _columns() -> list[_Column]:
    found: dict[tuple[Kind, int, int], list[_Site | None]] = {}
    for tile, entry in tiles().items():
        family, _, side = entry["type"].partition("_")
        if family not in _KINDS or side not in ("L", "R"):
            continue
        kind = _KINDS[family]
        x, y = map(int, entry["name"].rpartition("_X")[2].split("Y"))
        for half in (0, 1):
            if kind == Kind.SLICE:
                sites = found.setdefault((kind, x, half), [None] * _HEIGHT)
                sites[y] = _Site(tile, half, y, family == "CLBLM" and half == 0)
            else:
                sites = found.setdefault((kind, x, 0), [None] * (_HEIGHT * 2 // 5))
                sites[y * 2 // 5 + half] = _Site(tile, half, y + 1 + 2 * half, False)
    return [_Column(kind, x, found[kind, x, half]) for kind, x, half in sorted(found)]


def _lines(groups: Blocks, circuit: Circuit) -> Iterator[object]:
    yield len(_columns())
    for kind, x, sites in _columns():
        yield f"{kind.value} {x} {len(sites)}"
        yield from (f"1 {site.has_memory:d} {site.y}" if site else "0 0 0" for site in sites)
    controls: dict[object, int] = {None: 0}
    yield len(groups.blocks)
    for block in groups.blocks:
        yield f"{block.kind.value} {block.needs_memory:d} {block.lanes} {block.row_stride}"
        yield len(block.rows)
        for row in block.rows:
            pins = len(row.pins) if block.kind == Kind.SLICE else 0
            yield f"{row.slots} {controls.setdefault(row.control, len(controls))} {pins}"
    constant = {pin for net in circuit.constants for pin in net.sinks}
    for number, (cell, pin) in enumerate(circuit.pins):
        if cell.name in groups.home:
            index, member = groups.home[cell.name]
            yield f"{index} {member.row} {(cell.name, pin) in groups.direct:d}"
        else:
            yield "-2" if number in constant else f"-1 {wire(cell, pin)}"
