"""The xc7z020 as Project X-Ray's database describes it: frames, tiles, wires, sites and bits."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

BUSES = {"CLB_IO_CLK": "", "BLOCK_RAM": ".block_ram"}
"""The configuration buses in the order of their numbers, with the suffix of each one's files."""


class Window(NamedTuple):
    """Where a tile's bits lie in the frames of one bus."""

    first_row: int
    frames: int
    first_word: int
    words: int


class Pattern(NamedTuple):
    """The bits of a feature, each as a frame and a bit within a window."""

    ones: list[tuple[int, int]]
    zeros: list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class SiteType:
    kind: str
    prefix: str
    """What the names of its features start with."""
    wires: dict[str, str]
    """By pin."""


class TileType:
    def __init__(self, database: Path, name: str) -> None:
        self.name = name
        self._database = database
        self.joints: dict[str, dict[int, dict[TileType, list[str]]]] = {}
        """For a wire, its names in a neighbouring tile, by that one's distance and type."""
        self._patterns: dict[str, dict[str, Pattern]] = {}

    def join(self, wire: str, step: int, far: "TileType", far_wire: str) -> None:
        self.joints.setdefault(wire, {}).setdefault(step, {}).setdefault(far, []).append(far_wire)

    def patterns(self, bus: str = "CLB_IO_CLK") -> dict[str, Pattern]:
        if bus not in self._patterns:
            self._patterns[bus] = {
                feature: Pattern(
                    [_position(bit) for bit in bits if bit[0] != "!"],
                    [_position(bit[1:]) for bit in bits if bit[0] == "!"],
                )
                for feature, bits in self._table(f"segbits_{self.name.lower()}{BUSES[bus]}.db")
            }
            self._patterns[bus] |= _single_registers(self._patterns[bus])
        return self._patterns[bus]

    @cached_property
    def pips(self) -> dict[str, tuple[str, str]]:
        """The destination and source of each feature that is a switch."""
        wires = self._description["wires"]
        ends = {feature: feature.partition(".")[::2] for feature in self.patterns()}
        return {feature: pair for feature, pair in ends.items() if pair[0] in wires}

    @cached_property
    def resting_sources(self) -> dict[str, str]:
        """What drives a wire when no bit says otherwise."""
        lines = self._table(f"ppips_{self.name.lower()}.db")
        pairs = [pip.partition(".")[::2] for pip, (kind,) in lines if kind != "hint"]
        if self.patterns():
            pairs += [pair for pip, pair in self.pips.items() if not self.patterns()[pip].ones]
        if self.name.startswith("DSP"):
            # The pins that can be tied off are not listed. Vivado routes to them with no bit here.
            pairs += [
                p for p in self._description["pips"] if p[1].startswith(("DSP_BYP", "DSP_FAN"))
            ]
        # A RAMB36 is its two halves under other names. Only the halves are modelled.
        return {wire: source for wire, source in pairs if "FIFO36" not in source}

    @cached_property
    def sites(self) -> list[SiteType]:
        return [
            SiteType(
                site["type"],
                _feature_prefix(site),
                {pin: end["wire"] for pin, end in site["site_pins"].items() if end},
            )
            for site in self._description["sites"]
        ]

    @cached_property
    def outputs(self) -> dict[str, tuple[SiteType, str]]:
        """The site and pin that drive a wire."""
        found = {}
        for site in self.sites:
            pins = _read(self._database / f"site_type_{site.kind}.json")["site_pins"]
            for pin, wire in site.wires.items():
                if pins[pin]["direction"] == "OUT":
                    found[wire] = (site, pin)
        return found

    @cached_property
    def _description(self) -> dict[str, Any]:
        whole = _read(self._database / f"tile_type_{self.name}.json")
        pips = [(pip["dst_wire"], pip["src_wire"]) for pip in whole["pips"].values()]
        return {"wires": set(whole["wires"]), "pips": pips, "sites": whole["sites"]}

    def _table(self, name: str) -> list[tuple[str, list[str]]]:
        """Each line's feature, less the tile's type, and its other words. Many types have none."""
        file = self._database / name
        lines = map(str.split, file.read_text().splitlines()) if file.exists() else ()
        return [(line[0].partition(".")[2], line[1:]) for line in lines]


@dataclass(frozen=True, eq=False)
class Tile:
    name: str
    type: TileType
    place: int
    windows: dict[str, Window]
    """By bus."""


Wire = tuple[Tile, str]


class Device:
    def __init__(self, database: Path) -> None:
        part = _read(database / "xc7z020clg400-1/part.json")
        self.idcode: int = part["idcode"]
        self.frame_addresses = _frame_addresses(part)
        """In the order of writing. None stands for a frame of padding."""
        self.processor_ports: dict[str, Any] = _read(database / "ps7_ports.json")
        self.required_features = (
            (database / "xc7z020clg400-1/required_features.fasm").read_text().split()
        )

        grid = _read(database / "xc7z020/tilegrid.json")
        types = {name: TileType(database, name) for name in {t["type"] for t in grid.values()}}
        rows = {address: row for row, address in enumerate(self.frame_addresses)}
        self.tiles: dict[str, Tile] = {}
        for name, tile in grid.items():
            windows = {
                bus: Window(rows[int(at["baseaddr"], 16)], at["frames"], at["offset"], at["words"])
                for bus, at in tile["bits"].items()
            }
            place = _place(tile["grid_x"], tile["grid_y"])
            self.tiles[name] = Tile(name, types[tile["type"]], place, windows)
        self._at = {tile.place: tile for tile in self.tiles.values()}

        for joint in _read(database / "xc7z020/tileconn.json"):
            near, far = (types[name] for name in joint["tile_types"])
            step = _place(*joint["grid_deltas"])
            for near_wire, far_wire in joint["wire_pairs"]:
                near.join(near_wire, step, far, far_wire)
                far.join(far_wire, -step, near, near_wire)

    def node(self, wire: Wire) -> list[Wire]:
        """All the names of one piece of metal."""
        wires = [wire]
        for tile, name in wires:
            for step, names in tile.type.joints.get(name, {}).items():
                if far := self._at.get(tile.place + step):
                    for far_name in names.get(far.type, ()):
                        if (far, far_name) not in wires:
                            wires.append((far, far_name))
        return wires


def _place(x: int, y: int) -> int:
    return 1024 * x + y


def _read(file: Path) -> Any:
    return json.loads(file.read_bytes())


def _position(bit: str) -> tuple[int, int]:
    frame, _, index = bit.partition("_")
    return int(frame), int(index)


def _single_registers(patterns: dict[str, Pattern]) -> dict[str, Pattern]:
    """The database lacks a DSP's AREG_1 and BREG_1, for which Vivado sets one bit of the _0's."""
    return {
        f"{name[:-1]}1": Pattern([max(ones)], sorted(ones)[:-1])
        for name, (ones, _) in patterns.items()
        if name.endswith(("AREG_0", "BREG_0"))
    }


def _feature_prefix(site: dict[str, Any]) -> str:
    return {
        "SLICE": f"{site['type']}_X{site['x_coord']}.",
        "RAMB18": f"RAMB18_Y{site['y_coord']}.",
        "DSP48": f"DSP48.DSP_{site['y_coord']}.",
    }.get(site["prefix"], f"{site['prefix']}.{site['prefix']}_{site['name']}.")


def _frame_addresses(part: dict[str, Any]) -> list[int | None]:
    addresses: list[int | None] = []
    for bus_number, bus in enumerate(BUSES):
        for half_number, half in enumerate(("top", "bottom")):
            rows = part["global_clock_regions"][half]["rows"]
            for row in range(len(rows)):
                columns = rows[str(row)]["configuration_buses"][bus]["configuration_columns"]
                for column in range(len(columns)):
                    first = bus_number << 23 | half_number << 22 | row << 17 | column << 7
                    addresses += range(first, first + columns[str(column)]["frame_count"])
                addresses += [None, None]
    return addresses
