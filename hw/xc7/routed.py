"""A placed and routed design, as nextpnr writes it, and the grid of tiles that it lies on."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from . import tools

GROUND, POWER = "$PACKER_GND_NET", "$PACKER_VCC_NET"


@dataclass(frozen=True)
class Cell:
    name: str
    kind: str  # The primitive in the netlist: LUT3, FDRE, RAMD32, DSP48E1, ...
    tile: str  # By its place in the grid: X53Y55.
    site: str  # Within the tile: SLICE_X0Y0.
    bel: str  # Within the site: C5LUT.
    parameters: dict[str, str]
    attributes: dict[str, str]
    inputs: dict[str, str]  # The net on each connected pin.
    outputs: dict[str, str]

    def number(self, parameter: str, default: int = 0) -> int:
        """A parameter that Yosys wrote in binary. Undefined bits count as 0."""
        digits = self.parameters.get(parameter)
        return default if digits is None else int(digits.replace("x", "0"), 2)

    def word(self, parameter: str, default: str) -> str:
        return self.parameters.get(parameter, default).strip()


@dataclass(frozen=True)
class Routed:
    cells: list[Cell]
    routes: dict[str, str]  # By net: "wire;pip;strength;...", in no order.

    def pips(self, net: str) -> Iterator[tuple[str, str, str]]:
        """Tile, destination and source of each pip of a net. A site's wires are SITE.WIRE."""
        for pip in self.routes[net].split(";")[1::3]:
            if pip:
                tile, destination, source = pip.split("/")
                yield tile, destination, source


def read(routed_json: Path) -> Routed:
    (module,) = json.loads(routed_json.read_bytes())["modules"].values()
    nets = {bit: name for name, net in module["netnames"].items() for bit in net["bits"]}
    cells = []
    for name, cell in module["cells"].items():
        if cell["type"] in ("PSEUDO_GND", "PSEUDO_VCC"):
            continue
        attributes = cell["attributes"]
        tile, place = attributes["NEXTPNR_BEL"].split("/")
        site, bel = place.split(".", 1)
        inputs: dict[str, str] = {}
        outputs: dict[str, str] = {}
        for pin, bits in cell["connections"].items():
            if bits:
                side = outputs if cell["port_directions"][pin] == "output" else inputs
                side[pin] = nets[bits[0]]
        kind = attributes.get("X_ORIG_TYPE", cell["type"])
        cells.append(
            Cell(name, kind, tile, site, bel, cell["parameters"], attributes, inputs, outputs)
        )
    routes = {
        name: net["attributes"].get("ROUTING", "") for name, net in module["netnames"].items()
    }
    return Routed(cells, routes)


@cache
def tiles() -> dict[str, dict[str, Any]]:
    """The database's entry for each tile, with its `name` added, by its place in the grid."""
    grid = json.loads((tools.database() / "xc7z020" / "tilegrid.json").read_bytes())
    return {f"X{t['grid_x']}Y{t['grid_y']}": {**t, "name": name} for name, t in grid.items()}
