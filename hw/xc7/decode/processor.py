"""The PS7: the circuit's only ports."""

import re

from ..errors import BitstreamError
from .cell import Cell, Fabric
from .logic import ONE, ZERO, Net, ProcessorBit
from .wiring import Site

_AXI = re.compile(r"[MS]AXI(GP\d|HP\d|ACP)")
_IDLE_AT_ONE = ("EMIOUART0RX", "EMIOUART1RX")


class Processor(Cell):
    def __init__(self, fabric: Fabric, site: Site) -> None:
        super().__init__(fabric, site)
        self._inputs: dict[str, list[str]] = {}
        self.outputs: dict[str, list[str]] = {}
        """The pins of each port."""
        for name, port in fabric.wiring.device.processor_ports.items():
            if port["class"] == "normal" and name != "FCLKCLK":
                pins = [f"{name}{bit}" for bit in range(port["width"])]
                ports = self._inputs if port["direction"] == "input" else self.outputs
                ports[name] = pins if len(pins) > 1 else [name]
        self._bits = {
            pin: ProcessorBit(name, bit)
            for name, pins in self.outputs.items()
            for bit, pin in enumerate(pins)
        }

    def output(self, pin: str) -> Net:
        if pin not in self._bits:
            return super().output(pin)
        if axi := _AXI.match(pin):
            self.require_clock(f"{axi[0]}ACLK", False)
        return self._bits[pin]

    def inputs(self) -> dict[str, list[Net]]:
        ports = {name: [self.pin(pin) for pin in pins] for name, pins in self._inputs.items()}
        for name, nets in ports.items():
            axi = _AXI.match(name)
            if axi and name == f"{axi[0]}ACLK" and not self.clock_fault(name, False):
                ports[name] = [ZERO]
            elif axi and any(net is not ZERO for net in nets):
                self.require_clock(f"{axi[0]}ACLK", False)
            elif ONE in nets and name not in _IDLE_AT_ONE:
                # An input that is not routed reads 1, which here may be an interrupt or a request.
                raise BitstreamError(f"{self.site}: the input {name} is stuck at 1, and idles at 0")
        return ports
