"""Readies Yosys's netlist for nextpnr, and refuses one that the chip cannot hold."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from .errors import DesignError

# What the xc7z020 has, and what each kind of cell takes of it. The placer leaves the second
# flip-flop beside each LUT unused, and does not pair small LUTs.
_RESOURCES: dict[str, tuple[int, dict[str, int]]] = {
    "LUTs": (53_200, {r"LUT\d|INV": 1, "RAM(32M|64M|128X1D|256X1S)": 4, "RAM128X1S": 2}),
    "flip-flops": (53_200, {"FD[RS]E": 1}),
    "slices with LUT RAM": (4_350, {r"RAM\d+\w+": 1}),
    "carry cells": (13_300, {"CARRY4": 1}),
    "wide multiplexers": (39_900, {"MUXF[78]": 1}),
    "DSPs": (220, {"DSP48E1": 1}),
    "halves of block RAMs": (280, {"RAMB18E1": 1, "RAMB36E1": 2}),
    "clocks": (1, {"BUFG": 1}),
    "processors": (1, {"PS7": 1}),
}
# Left open, an input of the processor would read 1. A serial line idles at 1.
_IDLE_HIGH = ("EMIOUART0RX", "EMIOUART1RX")


def prepare(cells_json: Path, prepared_json: Path) -> dict[str, int]:
    """Writes the netlist that nextpnr packs, and returns the number of cells of each kind."""
    modules = json.loads(cells_json.read_bytes())["modules"]
    (top,) = (module for module in modules.values() if "top" in module["attributes"])
    counts = Counter(cell["type"] for cell in top["cells"].values())
    _check_fit(counts)
    if top["ports"] or not counts["PS7"] or not counts["BUFG"]:
        raise DesignError("a design needs a PS7 and a BUFG for its clock, and may have no ports")
    for name, cell in top["cells"].items():
        cell["attributes"] = {}
        cell["connections"] = {
            port: ["0" if bit in ("x", "z") else bit for bit in bits]
            for port, bits in cell["connections"].items()
        }
        if cell["type"].startswith("FD") and cell["parameters"].get("INIT", "x") == "x":
            cell["parameters"]["INIT"] = "1" if cell["type"] == "FDSE" else "0"
        elif cell["type"] == "PS7":
            _tie_open_inputs(cell, modules["PS7"]["ports"])
        elif re.fullmatch(r"RAM\d+\w+", cell["type"]):
            _prepare_lut_ram(name, cell)
    for net in top["netnames"].values():
        net["attributes"] = {}
    prepared_json.write_text(json.dumps({"modules": {"top": top}}))
    return dict(counts)


def _check_fit(counts: Counter[str]) -> None:
    unknown, excess = set(counts), []
    for resource, (present, takers) in _RESOURCES.items():
        needed = 0
        for pattern, each in takers.items():
            kinds = {kind for kind in counts if re.fullmatch(pattern, kind)}
            needed += each * sum(counts[kind] for kind in kinds)
            unknown -= kinds
        if needed > present:
            excess.append(f"{needed:,} {resource}, of {present:,}")
    if excess:
        raise DesignError(f"the design does not fit the xc7z020: it needs {'; '.join(excess)}")
    if unknown:
        raise DesignError(f"cells of these kinds cannot be placed: {', '.join(sorted(unknown))}")


def _tie_open_inputs(cell: dict[str, Any], ports: dict[str, Any]) -> None:
    for name, port in ports.items():
        if port["direction"] == "input" and not cell["connections"].get(name):
            cell["connections"][name] = ["1" if name in _IDLE_HIGH else "0"] * len(port["bits"])
            cell["port_directions"][name] = "input"


def _prepare_lut_ram(name: str, cell: dict[str, Any]) -> None:
    """nextpnr drops a LUT RAM's contents, and puts narrow ones in slices that it does not name."""
    if any("1" in value for key, value in cell["parameters"].items() if key.startswith("INIT")):
        raise DesignError(f"{name} is a LUT RAM with initial contents, which cannot be written")
    if not re.fullmatch("RAM(32|64)X1[SD]", cell["type"]):
        return
    old = cell["connections"]
    written = [old.get(f"A{i}", ["1"])[0] for i in range(6)]
    read = [old.get(f"DPRA{i}", [written[i]])[0] for i in range(6)]
    inputs = {"WCLK": old["WCLK"], "WE": old["WE"], "ADDRD": written}
    inputs |= {f"ADDR{lane}": read for lane in "ABC"} | {f"DI{lane}": old["D"] for lane in "CD"}
    outputs = {"DOC": old.get("DPO", []), "DOD": old.get("SPO") or old.get("O", [])}
    cell["type"], cell["parameters"] = "RAM64M", {}
    cell["connections"] = {port: bits for port, bits in (inputs | outputs).items() if bits}
    cell["port_directions"] = {
        port: "input" if port in inputs else "output" for port in cell["connections"]
    }
