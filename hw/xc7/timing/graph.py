"""A routed design as a graph of delays. A node is an output port of a cell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import DesignError
from ..routed import GROUND, POWER, Cell, Routed
from . import blocks, clock, slices
from .model import Check, Model
from .sdf import Delay
from .wires import Wires, site_type


class Connection(NamedTuple):
    """A net, from its driver to one pin."""

    driver: int  # A node.
    hop: int
    net: str
    cell: Cell
    pin: str


@dataclass
class Graph:
    wires: Wires = field(default_factory=Wires)
    nodes: list[Cell] = field(default_factory=list)
    edges: list[tuple[Connection, int, Delay]] = field(default_factory=list)  # To a node.
    launches: list[tuple[int, int, Delay]] = field(default_factory=list)  # Node, clock's hop.
    checks: list[tuple[Connection, int, Check]] = field(default_factory=list)  # Clock's hop.
    asynchronous: set[str] = field(default_factory=set)
    least_period: float = clock.BUFFER_PERIOD


def build(routed: Routed) -> Graph:
    """Raises DesignError unless every connected pin has a delay, a check or no effect."""
    buffers = [cell for cell in routed.cells if cell.kind == "BUFGCTRL"]
    if len(buffers) != 1:
        raise DesignError(f"timing needs one clock, on one BUFG, but there are {len(buffers)}")
    builder = _Builder(routed, buffers[0].outputs["O"])
    timed = [(cell, builder.model(cell)) for cell in routed.cells if cell is not buffers[0]]
    for cell, model in timed:
        builder.add_outputs(cell, model)
    for cell, model in timed:
        builder.add_inputs(cell, model)
    return builder.graph


class _Builder:
    def __init__(self, routed: Routed, clock_net: str) -> None:
        self.graph = Graph()
        self._routed, self._clock_net = routed, clock_net
        self._nodes: dict[tuple[str, str], int] = {}  # By cell and port.
        self._drivers: dict[str, tuple[Cell, str, Model]] = {}  # By net.
        self._hops: dict[str, dict[tuple[str, str], int]] = {}

    def model(self, cell: Cell) -> Model:
        if _in_slice(cell):
            found = slices.model(cell, site_type(cell.tile, cell.site))
        else:
            found = blocks.model(cell, self._clock_net)
        if found is None:
            raise DesignError(f"there are no delays for {cell.name}, which is a {cell.kind}")
        for name in cell.parameters:
            if _inverts_clock(name) and cell.number(name):
                raise DesignError(f"{cell.name} takes the clock's falling edge, which is not timed")
        return found

    def add_outputs(self, cell: Cell, model: Model) -> None:
        self.graph.least_period = max(self.graph.least_period, model.least_period)
        for pin, net in cell.outputs.items():
            port = _port(cell, pin)
            self._drivers[net] = cell, pin, model
            if (cell.name, port) in self._nodes:
                continue
            node = self._nodes[cell.name, port] = len(self.graph.nodes)
            self.graph.nodes.append(cell)
            if port in model.launches and self._is_clocked(cell, model.launches[port][0]):
                clock_pin, delay = model.launches[port]
                self.graph.launches.append((node, self._hop(cell, clock_pin), delay))

    def add_inputs(self, cell: Cell, model: Model) -> None:
        for pin, net in cell.inputs.items():
            port = _port(cell, pin)
            if net in (GROUND, POWER) or port in model.idle:
                continue
            if pin in model.clocks or net == self._clock_net:
                if pin not in model.clocks or net != self._clock_net:
                    raise DesignError(f"{cell.name} has {net} on {pin}: only one clock is timed")
                continue
            if port in model.asynchronous:
                self.graph.asynchronous.add(port)
                continue
            if port not in model.through and port not in model.checks:
                raise DesignError(f"there is no delay for the pin {pin} of {cell.name}")
            link = Connection(self._driver(net), self._hop(cell, pin), net, cell, pin)
            for output, delay in model.through.get(port, ()):
                if (node := self._nodes.get((cell.name, output))) is not None:
                    self.graph.edges.append((link, node, delay))
            if check := model.checks.get(port):
                if not self._is_clocked(cell, check.clock):
                    raise DesignError(f"{cell.name} uses {pin}, but has no clock on {check.clock}")
                self.graph.checks.append((link, self._hop(cell, check.clock), check))

    def _driver(self, net: str) -> int:
        if net not in self._drivers:
            raise DesignError(f"nothing drives the net {net}")
        cell, pin, model = self._drivers[net]
        port = _port(cell, pin)
        if port in model.asynchronous:
            self.graph.asynchronous.add(port)
        elif port in model.launches:
            if not self._is_clocked(cell, clock_pin := model.launches[port][0]):
                raise DesignError(f"{cell.name} drives {net}, but has no clock on {clock_pin}")
        elif not _is_lut(cell) and all(
            port != output for arcs in model.through.values() for output, _ in arcs
        ):
            raise DesignError(f"there is no delay for the pin {pin} of {cell.name}")
        return self._nodes[cell.name, port]

    def _is_clocked(self, cell: Cell, pin: str) -> bool:
        return cell.inputs.get(pin) == self._clock_net

    def _hop(self, cell: Cell, pin: str) -> int:
        net = cell.inputs[pin]
        if net not in self._hops:
            self._hops[net] = self.graph.wires.add_net(net, self._routed.pips(net))
        if (hop := self._hops[net].get(wire := _wire(cell, pin))) is not None:
            return hop
        if net in self._drivers and wire == _wire(*self._drivers[net][:2]):
            return Wires.AT_DRIVER
        raise DesignError(f"the net {net} is not routed to the pin {pin} of {cell.name}")


def _in_slice(cell: Cell) -> bool:
    return cell.site.startswith("SLICE")


def _is_lut(cell: Cell) -> bool:
    """A LUT without inputs is a constant, and has no arc."""
    return cell.kind.startswith("LUT")


def _inverts_clock(parameter: str) -> bool:
    return parameter.endswith("_INVERTED") and ("CLK" in parameter or parameter == "IS_C_INVERTED")


def _port(cell: Cell, pin: str) -> str:
    return pin if _in_slice(cell) else blocks.port(cell.kind, pin)


def _wire(cell: Cell, pin: str) -> tuple[str, str]:
    return cell.tile, f"{cell.site}.{slices.pin_wire(cell.bel, pin) if _in_slice(cell) else pin}"
