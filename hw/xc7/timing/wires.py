"""The delay of a net to each site wire that it reaches: its pips' own delays, and Elmore's."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import tools
from ..errors import DesignError
from ..routed import tiles
from . import slices
from .sdf import NO_DELAY, Delay, add

_NS_PER_OHM_FEMTOFARAD = 1e-6
_ROW = 1000  # A place in the grid is y * _ROW + x.
_LUT_INPUT = re.compile(r"SLICE_X\dY0\.[A-D][1-6]")


class _Switch(NamedTuple):
    delay: Delay
    ohms: float
    femtofarads: float  # What a buffer adds to the load of the wire before it.
    buffered: bool


@dataclass(frozen=True)
class _TileType:
    pips: dict[tuple[str, str], dict[str, Any]]  # By (destination, source).
    pins: dict[str, dict[str, Any]]  # The sites' pins, by the tile's wire.
    wires: dict[str, tuple[float, float]]  # Ohms and femtofarads.
    site_types: dict[str, str]


class Wires:
    """The routing trees of a design. A hop is one pip and the node of wires that it drives."""

    AT_DRIVER = 0  # The hop of no delay with which every tree begins.

    def __init__(self) -> None:
        self._pips = [("", "", "")]
        self._parents = [-1]
        self._switches = [_Switch(NO_DELAY, 0.0, 0.0, True)]
        self._nodes = [(0.0, 0.0)]

    def add_net(self, net: str, pips: Iterable[tuple[str, str, str]]) -> dict[tuple[str, str], int]:
        """The net's hop that ends on each wire of a site, by tile and SITE.WIRE."""
        grid, places = _grid(), _places()
        on_site: dict[tuple[str, str], int] = {}
        on_tile: dict[tuple[int, str], int] = {}
        by_pin: dict[tuple[str, str], int] = {}
        pips = list(pips)
        for hop, (tile, destination, source) in enumerate(pips, len(self._pips)):
            place = places[tile]
            self._switches.append(_switch(grid[place], destination, source))
            if "." not in destination:
                self._nodes.append(_claim_node(place, destination, hop, on_tile))
                continue
            self._nodes.append((0.0, 0.0))
            if _LUT_INPUT.fullmatch(destination):
                # The router may swap a LUT's inputs. The tile's wire names the one in the silicon.
                by_pin[tile, destination[:-2] + source[-2:]] = hop
            else:
                on_site[tile, destination] = hop

        roots = {(t, s) for t, _, s in pips if "." in s and (t, s) not in on_site}
        if len(roots) > 1:
            raise DesignError(f"the routing of the net {net} has {len(roots)} beginnings")
        on_site |= dict.fromkeys(roots, self.AT_DRIVER)
        for tile, _, source in pips:
            parent = on_site[tile, source] if "." in source else on_tile.get((places[tile], source))
            if parent is None:
                raise DesignError(f"nothing drives {tile}/{source}, in the routing of {net}")
            self._parents.append(parent)
        self._pips += pips
        return on_site | by_pin

    def way_back(self, hop: int) -> Iterator[tuple[int, str, str]]:
        """A hop and those before it, up to the driver, each with its pip's tile and destination."""
        while self._parents[hop] >= 0:
            yield hop, *self._pips[hop][:2]
            hop = self._parents[hop]

    def delays(self) -> NDArray[np.float64]:
        """From its net's driver to the end of each hop: a row a hop, a column a corner."""
        parents = np.array(self._parents)
        own = np.array([switch.delay for switch in self._switches])
        drive, entry, buffered = np.array([switch[1:] for switch in self._switches]).T
        ohms, femtofarads = np.array(self._nodes).T

        # A pass transistor lets the load behind it through, and a buffer hides it.
        load, previous = np.zeros(len(parents)), None
        while previous is None or not np.array_equal(load, previous):
            seen = np.where(buffered, entry, femtofarads + load)
            load, previous = (
                np.bincount(parents + 1, seen, len(parents) + 1)[1:].astype(float),
                load,
            )
        elmore = drive * (femtofarads + load) + ohms * (femtofarads / 2 + load)
        total: NDArray[np.float64] = own + _NS_PER_OHM_FEMTOFARAD * elmore[:, None]

        # Each pass doubles the number of ancestors that a hop has summed.
        while (below := np.flatnonzero(parents >= 0)).size:
            total[below] += total[parents[below]]
            parents[below] = parents[parents[below]]
        return total


def site_type(tile: str, site: str) -> str:
    return _tile_type(tiles()[tile]["type"]).site_types[site]


def _claim_node(
    place: int, wire: str, hop: int, owners: dict[tuple[int, str], int]
) -> tuple[float, float]:
    """Marks every wire joined to this one as the hop's, and sums their ohms and femtofarads."""
    grid, joins = _grid(), _joins()
    ohms = femtofarads = 0.0
    pending = [(place, wire)]
    owners[place, wire] = hop
    for place, wire in pending:
        kind = grid[place]
        if found := _tile_type(kind).wires.get(wire):
            ohms += found[0]
            femtofarads += found[1]
        for step, by_type in joins[kind].get(wire, {}).items():
            for other in by_type.get(grid.get(place + step, ""), ()):
                if (key := (place + step, other)) not in owners:
                    owners[key] = hop
                    pending.append(key)
    return ohms, femtofarads


@cache
def _switch(kind: str, destination: str, source: str) -> _Switch:
    tile = _tile_type(kind)
    try:
        if "." in source and "." in destination:
            site, to = destination.split(".")
            delay = slices.site_pip(tile.site_types[site], source.split(".")[1], to)
            return _Switch(delay, 0.0, 0.0, True)
        if "." in source:
            pin = tile.pins[destination]
            return _Switch(_delay(pin), float(pin["res"]), 0.0, True)
        if "." in destination:
            pin = tile.pins[source]
            return _Switch(_delay(pin), 0.0, float(pin["cap"]), True)
        pip = tile.pips[destination, source]
    except KeyError:
        raise DesignError(
            f"the database has no delay from {source} to {destination} in a {kind}"
        ) from None
    figures = pip["src_to_dst" if pip["src_wire"] == source else "dst_to_src"]
    if pip["is_pseudo"] == "1":  # Through a site, as a LUT that only passes a signal on.
        entry, leaving = tile.pins[source], tile.pins[destination]
        delay = add(add(_delay(entry), _delay(figures)), _delay(leaving))
        return _Switch(delay, float(leaving["res"]), float(entry["cap"]), True)
    ohms = float(figures["res"] or 0)
    if pip["is_pass_transistor"]:
        return _Switch(_delay(figures) if figures["delay"] else NO_DELAY, ohms, 0.0, False)
    return _Switch(_delay(figures), ohms, float(figures["in_cap"] or 0), True)


def _delay(figures: dict[str, Any]) -> Delay:
    fast_min, fast_max, slow_min, slow_max = map(float, figures["delay"])
    return fast_min, fast_max, slow_min, slow_max


@cache
def _tile_type(kind: str) -> _TileType:
    data = json.loads((tools.database() / f"tile_type_{kind}.json").read_bytes())
    pips = {}
    for pip in data["pips"].values():
        pips[pip["dst_wire"], pip["src_wire"]] = pip
        if pip["is_directional"] == "0":
            pips[pip["src_wire"], pip["dst_wire"]] = pip
    return _TileType(
        pips,
        {pin["wire"]: pin for site in data["sites"] for pin in site["site_pins"].values() if pin},
        {name: (float(w["res"]), float(w["cap"])) for name, w in data["wires"].items() if w},
        {f"{site['prefix']}_{site['name']}": site["type"] for site in data["sites"]},
    )


@cache
def _places() -> dict[str, int]:
    return {name: tile["grid_y"] * _ROW + tile["grid_x"] for name, tile in tiles().items()}


@cache
def _grid() -> dict[int, str]:
    return {place: tiles()[name]["type"] for name, place in _places().items()}


@cache
def _joins() -> dict[str, dict[str, dict[int, dict[str, list[str]]]]]:
    """By tile type, wire, step in the grid and the type of the tile there: the wires it joins."""
    joins: dict[str, dict[str, dict[int, dict[str, list[str]]]]] = defaultdict(dict)
    for rule in json.loads((tools.database() / "xc7z020" / "tileconn.json").read_bytes()):
        (dx, dy), (here, there) = rule["grid_deltas"], rule["tile_types"]
        step = dy * _ROW + dx
        for near, far in rule["wire_pairs"]:
            joins[here].setdefault(near, {}).setdefault(step, {}).setdefault(there, []).append(far)
            joins[there].setdefault(far, {}).setdefault(-step, {}).setdefault(here, []).append(near)
    return joins
