"""The nets whose effect the processor can see, and an order in which to evaluate them."""

from collections.abc import Iterable, Sequence

from ..errors import BitstreamError
from .logic import ONE, ZERO, Flop, Gate, Later, LutRam, Net, Ram, RamBit, gate


class Levels:
    def __init__(self, roots: Iterable[Net]) -> None:
        self.gates: dict[Gate, int] = {ZERO: 0, ONE: 0}
        """Each with its level, which is above those of the gates that it reads."""
        self.flops: list[Flop] = []
        self.rams: list[Ram] = []
        self._plain: dict[Net, Net] = {ZERO: ZERO, ONE: ONE}
        # The nets that are being worked on, each an input of the one before, with their own inputs.
        self._open: dict[Net, Sequence[Net]] = {}
        self._stack = list(roots)
        self._clocked: list[Net] = []
        while self._stack:
            self._step()
            if not self._stack:
                self._stack, self._clocked = self._clocked, []

    def plain(self, nets: Iterable[Net]) -> list[Net]:
        """The same values, with buffers and constants folded away."""
        return [self._plain.get(net, net) for net in nets]

    def _step(self) -> None:
        net = self._stack[-1]
        if net in self._plain:
            self._stack.pop()
        elif net in self._open:
            self._plain[net] = self._finish(net, self.plain(self._open.pop(net)))
        else:
            inputs = net.inputs if isinstance(net, Gate) else ()
            self._open[net] = inputs = [net.make()] if isinstance(net, Later) else inputs
            if any(source in self._open for source in inputs):
                place = [other.place for other in self._open if isinstance(other, Later)][-1]
                raise BitstreamError(f"{place}: its logic is in a loop with no flip-flop")
            self._stack += inputs

    def _finish(self, net: Net, inputs: list[Net]) -> Net:
        if isinstance(net, Later):
            return inputs[0]
        if isinstance(net, LutRam):
            self._clocked += net.write
        elif isinstance(net, Gate):
            net = gate(net.table, inputs)
        elif isinstance(net, Flop):
            self.flops.append(net)
            self._clocked += net.inputs
        elif isinstance(net, RamBit) and net.ram not in self.rams:
            self.rams.append(net.ram)
            for port in net.ram.ports:
                self._clocked += [*port.control, *port.data, *port.write_mask]
        if isinstance(net, Gate) and net not in self.gates:
            below = [self.gates[source] for source in inputs if isinstance(source, Gate)]
            self.gates[net] = 1 + max(below, default=0)
        return net
