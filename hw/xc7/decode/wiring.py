"""Which output drives a pin, found by following the switches back from it."""

from collections.abc import Iterator
from typing import NamedTuple

from ..errors import BitstreamError
from .device import Device, SiteType, Tile, Wire
from .features import Features


class Site(NamedTuple):
    tile: Tile
    type: SiteType

    def __str__(self) -> str:
        return f"{self.tile.name}.{self.type.prefix[:-1]}"

    def wire(self, pin: str) -> Wire:
        return self.tile, self.type.wires[pin]


class Output(NamedTuple):
    site: Site
    pin: str


class Wiring:
    def __init__(self, device: Device, features: Features) -> None:
        self.device = device
        self._features = features
        # For each name of a node that a switch drives, the source of that switch.
        self._switched: dict[Wire, Wire] = {}
        self._drivers: dict[Wire, Output | None] = {}
        for tile, names in features.items():
            pips = tile.type.pips
            for name in sorted(names & pips.keys()):
                self._close(tile, *pips[name])

    def has(self, tile: Tile, feature: str) -> bool:
        return feature in self._features.get(tile, ())

    def features(self, site: Site) -> set[str]:
        prefix = site.type.prefix
        names = self._features.get(site.tile, ())
        return {name[len(prefix) :] for name in names if name.startswith(prefix)}

    def driver(self, wire: Wire) -> Output | None:
        """None if the wire floats."""
        passed = []
        for step in self.path(wire):
            if step in self._drivers:
                found = self._drivers[step]
                break
            passed.append(step)
        else:
            found = self._output_on(passed[-1])
        self._drivers.update(dict.fromkeys(passed, found))
        return found

    def path(self, wire: Wire) -> Iterator[Wire]:
        """The wire, and then the source of each switch on the way to its driver."""
        passed = set()
        step: Wire | None = wire
        while step:
            if step in passed:
                raise BitstreamError(f"{step[0].name}: the wire {step[1]} drives itself")
            passed.add(step)
            yield step
            step = self._switched.get(step) or self._resting_source(step)

    def _close(self, tile: Tile, wire: str, source: str) -> None:
        if other := self._switched.get((tile, wire)):
            raise BitstreamError(
                f"{tile.name}: the wire {wire} has two drivers, {source} and "
                f"{other[1]} of {other[0].name}"
            )
        self._switched.update(dict.fromkeys(self.device.node((tile, wire)), (tile, source)))

    def _resting_source(self, wire: Wire) -> Wire | None:
        for tile, name in self.device.node(wire):
            # The database also lists ways through a clock buffer, which hold only if it is on.
            if name in tile.type.resting_sources and name not in tile.type.outputs:
                return tile, tile.type.resting_sources[name]
        return None

    def _output_on(self, wire: Wire) -> Output | None:
        for tile, name in self.device.node(wire):
            if name in tile.type.outputs:
                site_type, pin = tile.type.outputs[name]
                return Output(Site(tile, site_type), pin)
        return None
