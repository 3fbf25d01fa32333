"""A design that nextpnr has packed into the chip's own cells, in a form that can be edited."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from .routed import Cell

LUT, FLIP_FLOP, CARRY, MUX = "SLICE_LUTX", "SLICE_FFX", "CARRY4", "SELMUX2_1"


class Packed:
    """Its cells have no place yet."""

    def __init__(self, packed_json: Path) -> None:
        (self._module,) = json.loads(packed_json.read_bytes())["modules"].values()
        nets = {bit: name for name, net in self._module["netnames"].items() for bit in net["bits"]}
        self.cells: dict[str, Cell] = {}
        for name, cell in self._module["cells"].items():
            attributes = cell["attributes"]
            kind = attributes.get("X_ORIG_TYPE", cell["type"])
            made = self.cells[name] = Cell(
                name, kind, "", "", "", cell["parameters"], attributes, {}, {}
            )
            for pin, bits in sorted(cell["connections"].items()):
                if bits:
                    is_output = cell["port_directions"][pin] == "output"
                    (made.outputs if is_output else made.inputs)[pin] = nets[bits[0]]

    def type(self, cell: Cell) -> str:
        """nextpnr's name for the kind of place that the cell needs."""
        return str(self._module["cells"][cell.name]["type"])

    def of_type(self, wanted: str) -> list[Cell]:
        return [cell for cell in self.cells.values() if self.type(cell) == wanted]

    def drivers(self) -> dict[str, tuple[Cell, str]]:
        """The cell and pin that drive each net."""
        return {
            net: (cell, pin) for cell in self.cells.values() for pin, net in cell.outputs.items()
        }

    def users(self) -> defaultdict[str, list[tuple[Cell, str]]]:
        """The cells and pins that read each net."""
        found = defaultdict(list)
        for cell in self.cells.values():
            for pin, net in cell.inputs.items():
                found[net].append((cell, pin))
        return found

    def write(self, path: Path, cells: list[Cell], routes: dict[str, str]) -> None:
        """Writes these cells, which have their places, and the routes of their nets."""
        bits: dict[str, int] = {}
        written: dict[str, Any] = {}
        for cell in cells:
            bel = f"{cell.tile}/{cell.site}{'.' if cell.site else ''}{cell.bel}"
            pins = cell.inputs | cell.outputs
            written[cell.name] = {
                "type": self.type(cell),
                "parameters": cell.parameters,
                "attributes": cell.attributes | {"NEXTPNR_BEL": bel},
                "port_directions": {p: "input" if p in cell.inputs else "output" for p in pins},
                "connections": {
                    p: [bits.setdefault(net, len(bits) + 2)] for p, net in pins.items()
                },
            }
        nets = {
            net: {"bits": [bit], "attributes": {"ROUTING": routes[net]} if net in routes else {}}
            for net, bit in bits.items()
        }
        # These override the command line. Only router1 takes constants that are routed already.
        settings = self._module["settings"] | {"router": "router1"}
        module = self._module | {"cells": written, "netnames": nets, "settings": settings}
        path.write_text(json.dumps({"modules": {"top": module}}))
