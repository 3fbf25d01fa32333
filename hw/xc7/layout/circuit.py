"""A design's pins, nets and delays, as the placer and the router read them. See circuit.hpp."""

from collections.abc import Iterator
from typing import NamedTuple

from ..routed import GROUND, POWER, Cell
from ..timing import blocks, slices
from ..timing.model import Model
from .blocks import LANES

_NEVER = -1_000_000
_FAST, _SLOW = 0, 3  # In a delay's four corners.
# From a LUT's pins A1 to A6 to its table, at the two corners, in ns. Lanes differ a little.
_LUT_PINS = ((0.16, 0.52), (0.15, 0.5), (0.09, 0.33), (0.07, 0.27), (0.03, 0.11), (0.0, 0.01))


class Pin(NamedTuple):
    cell: Cell
    name: str


class Net(NamedTuple):
    name: str
    source: int | None  # A pin, unless the net is constant.
    sinks: list[int]


class Circuit:
    """All but the clock, which has its own wires, and the constants, which need no timing."""

    def __init__(self, cells: list[Cell]) -> None:
        (buffer,) = (cell for cell in cells if cell.kind == "BUFGCTRL")
        self._clock = buffer.outputs["O"]
        self.pins: list[Pin] = []
        self._times: list[str] = []
        self._arcs: list[str] = []
        sources: dict[str, int] = {}
        sinks: dict[str, list[int]] = {}
        for cell in cells:
            first = len(self.pins)
            for name, net in (cell.inputs | cell.outputs).items():
                if net in (self._clock, buffer.inputs["I0"]) or cell.kind.startswith("PSEUDO"):
                    continue
                if name in cell.inputs:
                    sinks.setdefault(net, []).append(len(self.pins))
                else:
                    sources[net] = len(self.pins)
                self.pins.append(Pin(cell, name))
            self._add_times(cell, range(first, len(self.pins)))
        self.constants = [Net(name, None, sinks.pop(name, [])) for name in (GROUND, POWER)]
        self.nets = [Net(name, sources[name], pins) for name, pins in sinks.items()]

    def lines(self, nets: list[Net]) -> Iterator[object]:
        yield from counted(list(_site_delays()))
        yield from counted(self._times)
        yield from counted(self._arcs)
        yield len(nets)
        for name, source, sinks in nets:
            yield f"{-1 if source is None else source} {int(name == POWER)} {len(sinks)}"
            yield from sinks

    def _model(self, cell: Cell) -> Model:
        if cell.kind in ("BUFGCTRL", "PSEUDO_GND", "PSEUDO_VCC"):
            return Model()
        if cell.site.startswith("SLICE"):
            found = slices.model(cell, "SLICEM" if cell.kind.startswith("RAM") else "SLICEL")
        else:
            found = blocks.model(cell, self._clock)
        return found or Model()

    def _add_times(self, cell: Cell, pins: range) -> None:
        model, in_slice = self._model(cell), cell.site.startswith("SLICE")
        names = {pin: self.pins[pin].name for pin in pins}
        ports = {pin: n if in_slice else blocks.port(cell.kind, n) for pin, n in names.items()}
        # A bus's pins have the same delays. The arcs go to one, which passes them on to the rest.
        leaders: dict[str, int] = {}
        for pin, port in ports.items():
            launch = early = setup = hold = _NEVER
            if names[pin] in cell.outputs:
                if leaders.setdefault(port, pin) != pin:
                    self._arcs.append(f"{leaders[port]} {pin} 0 0")
                if port in model.launches:
                    early, launch = _picoseconds(model.launches[port][1])
            elif check := model.checks.get(port):
                setup, hold = round(1000 * check.setup), round(1000 * check.fast_hold)
            self._times.append(f"{early} {launch} {setup} {hold}")
        for pin, port in ports.items():
            if cell.inputs.get(names[pin], GROUND) not in (GROUND, POWER):
                for output, delay in model.through.get(port, ()):
                    if output in leaders:
                        fast, slow = _picoseconds(delay)
                        self._arcs.append(f"{pin} {leaders[output]} {fast} {slow}")


def counted(items: list[str]) -> Iterator[object]:
    yield len(items)
    yield from items


def wire(cell: Cell, pin: str) -> str:
    """The wire of a placed cell's pin, as nextpnr names it."""
    in_site = slices.pin_wire(cell.bel, pin) if cell.site.startswith("SLICE") else pin
    return f"{cell.tile}/{cell.site}.{in_site}"


def _picoseconds(delay: tuple[float, float, float, float]) -> tuple[int, int]:
    return round(1000 * delay[_FAST]), round(1000 * delay[_SLOW])


def _site_delays() -> Iterator[str]:
    """nextpnr's database has none of the delays inside a slice."""
    ways = [("CE", "CEUSEDMUX_OUT"), ("SR", "SRUSEDMUX_OUT")]
    for i, (lane, mux) in enumerate(zip(LANES, ("F7AMUX", "F8MUX", "F7BMUX", ""), strict=True)):
        ways += [(f"{lane}X", f"{lane}FFMUX_OUT"), (f"{lane}X", f"{lane}CY0_OUT")]
        ways += [(f"{lane}5LUT_O5", f"{lane}CY0_OUT")]
        sources = [
            f"{lane}6LUT_O6",
            f"{lane}5LUT_O5",
            f"CARRY4_O{i}",
            *([f"{mux}_OUT"] * bool(mux)),
        ]
        ways += [(start, f"{lane}{end}") for start in sources for end in ("MUX", "FFMUX_OUT")]
        for k, (fast, slow) in enumerate(_LUT_PINS, 1):
            yield f">{lane}{k} {round(1000 * fast)} {round(1000 * slow)}"
    for start, end in ways:
        fast, slow = _picoseconds(slices.site_pip("SLICEL", start, end))
        yield f"{start}>{end} {fast} {slow}"
