"""A task's ``static`` variables: registers, or RAMs where a long array is indexed by data."""

import re
from dataclasses import dataclass, field

from .graph import Graph, Node
from .llvm_types import Type
from .memory import Cells, Memory, Pointer, Value, Variable
from .network import Ram, Register
from .unsupported import UnsupportedError

# A static array with more elements than this, indexed by data, is a RAM.
MOST_REGISTERS = 32

_ENABLE, _ADDRESS, _DATA = range(3)


def number(value: Value | None) -> Node:
    if value is None:
        raise UnsupportedError("a variable is used before it is set")
    if not isinstance(value, Node):
        raise UnsupportedError("a pointer cannot be used as data or kept between steps")
    return value


def flag(graph: Graph) -> Cells:
    """Cells that outlive every branch, whose first is false until something sets it."""
    return Cells(values={_ENABLE: graph.false}, serial=-1)


class RamPorts:
    """The one read and the one write that a step may make to an array."""

    def __init__(self, memory: Memory, name: str, element: Type) -> None:
        self._memory, self._name, self.element = memory, name, element
        graph = memory.graph
        self._answers = {at: graph.input(leaf.bits) for at, leaf in element.leaves.items()}
        self._reads = {at: flag(graph) for at in element.leaves}
        self._writes = {at: flag(graph) for at in element.leaves}

    def read(self, address: Node, offset: int) -> Node:
        if self._writes[offset].values[_ENABLE] is not self._memory.graph.false:
            raise UnsupportedError(f"the RAM '{self._name}' is read after it is written")
        self._use(self._reads[offset], address, "read")
        return self._answers[offset]

    def write(self, address: Node, offset: int, value: Value | None) -> None:
        if value is not None:
            self._use(self._writes[offset], address, "written")
            self._memory.set(self._writes[offset], _DATA, number(value))

    def _use(self, port: Cells, address: Node, verb: str) -> None:
        if port.values.get(_ADDRESS, address) is not address:
            raise UnsupportedError(f"the RAM '{self._name}' is {verb} at two addresses in one step")
        self._memory.set(port, _ENABLE, self._memory.graph.true)
        self._memory.set(port, _ADDRESS, address)

    def finish(self) -> list[Ram]:
        """Fields with the same addresses and enables share a RAM. Unread ones have none."""
        rams: dict[tuple[Node, ...], Ram] = {}
        for offset, answer in self._answers.items():
            read, write = self._reads[offset].values, self._writes[offset].values
            if _ADDRESS not in read:
                continue
            if _ADDRESS not in write:
                if self.element.leaves[offset].maybe_padding:
                    continue
                raise UnsupportedError(f"the RAM '{self._name}' is never written; make it const")
            key = tuple(
                number(port[cell]) for port in (read, write) for cell in (_ENABLE, _ADDRESS)
            )
            ram = rams.setdefault(key, Ram(self._name, key[0], key[1], [], key[2], key[3], []))
            ram.read_fields.append(answer)
            ram.write_fields.append(number(write[_DATA]))
        return list(rams.values())


@dataclass(eq=False)
class RamWord(Variable):
    """One element of a RAM, as a variable."""

    ports: RamPorts = field(kw_only=True)
    address: Node = field(kw_only=True)

    def read(self, offset: int) -> Value | None:
        return self.ports.read(self.address, offset)

    def write(self, memory: Memory, offset: int, value: Value | None) -> None:
        self.ports.write(self.address, offset, value)


class Static(Variable):
    def __init__(self, memory: Memory, symbol: str, of: Type, initial: dict[int, Value]) -> None:
        super().__init__(source_name(symbol), of.size, of.leaves, serial=-1)
        self._memory, self._initial = memory, initial
        self._held = {at: memory.graph.input(leaf.bits) for at, leaf in of.leaves.items()}
        self.values = dict(self._held)
        self._touched: set[int] = set()
        self._rams: dict[range, RamPorts] = {}

    def read(self, offset: int) -> Value | None:
        self._touched.add(offset)
        return super().read(offset)

    def write(self, memory: Memory, offset: int, value: Value | None) -> None:
        self._touched.add(offset)
        if value is not None:
            super().write(memory, offset, number(value))

    def ram_word(self, start: int, count: int, element: Type, index: Node) -> Pointer:
        span = range(start, start + count * element.size)
        if span not in self._rams:
            self._rams[span] = RamPorts(self._memory, self.name, element)
        address = self._memory.graph.resize(index, (count - 1).bit_length())
        ports = self._rams[span]
        return Pointer(
            RamWord(self.name, element.size, element.leaves, ports=ports, address=address)
        )

    def rams(self) -> list[Ram]:
        for span in self._rams:
            if any(at in span for at in self._touched):
                raise UnsupportedError(f"the RAM '{self.name}' is also indexed by a constant")
            if any(number(self._initial[at]).number for at in span if at in self._initial):
                raise UnsupportedError(f"the RAM '{self.name}' cannot have initial values")
        return [ram for ports in self._rams.values() for ram in ports.finish()]

    def registers(self) -> list[Register]:
        return [
            Register(
                self.name, self._held[at], number(self._initial[at]).number, number(self.values[at])
            )
            for at in sorted(self._touched)
        ]


def source_name(symbol: str) -> str:
    """A variable's name in C++: the last name in its mangled symbol."""
    for found in re.finditer(r"(?=([1-9]\d*)([A-Za-z_]\w*)$)", symbol):
        length, rest = int(found[1]), found[2]
        if length <= len(rest) and re.fullmatch(r"E?(_\d+)?", rest[length:]):
            return rest[:length]
    return re.sub(r"\W", "_", symbol[1:])
