"""Writes the file that the simulator loads. simulator/layout.h describes it."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from .levels import Levels
from .logic import ZERO, LutRam, Net, ProcessorBit, Ram, RamBit

_MAGIC = b"xc7circ1"
_MODES = ("WRITE_FIRST", "READ_FIRST", "NO_CHANGE")
# By the reset's value: the next state, for the data, the enable, the reset and the state.
_FLOP_TABLES = (0x0B08, 0xFBF8)
_NO_GROUP = 0xFFFFFFFF


def write(inputs: Mapping[str, Sequence[Net]], outputs: Iterable[str]) -> bytes:
    """The circuit that drives these inputs of the processor from its outputs."""
    return _Writer(Levels(net for nets in inputs.values() for net in nets)).write(inputs, outputs)


class _Writer:
    def __init__(self, levels: Levels) -> None:
        self._levels = levels
        self._numbers: dict[Net, int] = {}
        self._groups: dict[object, int] = {}  # of a port of the processor or of a RAM
        self._initial: list[int] = []
        self._tables: list[int] = []
        self._slots = 0
        self._reads: list[tuple[Net, int]] = []  # a net, and the bit of the slots that follows it

    def write(self, inputs: Mapping[str, Sequence[Net]], outputs: Iterable[str]) -> bytes:
        levels = self._levels
        self._place([(f, _FLOP_TABLES[f.reset_value], f.inputs) for f in levels.flops])
        for at, flop in enumerate(levels.flops):
            self._initial[at // 64] |= flop.initial << at % 64
        flop_groups = len(self._initial)
        by_level = sorted(levels.gates, key=levels.gates.__getitem__)
        for _, gates in groupby(by_level, key=levels.gates.__getitem__):
            self._place([(gate, gate.table, gate.inputs) for gate in gates])
        logic_groups = len(self._initial)

        lut_writes = [
            struct.pack("<II", self._numbers[gate], self._word(gate.write))
            for gate in by_level
            if isinstance(gate, LutRam)
        ]
        rams = [self._ram(ram) for ram in levels.rams]
        words = {name: self._word(nets) for name, nets in inputs.items()}
        words |= {name: self._word([]) for name in outputs}
        sources = np.array([self._number(net) for net, _ in self._reads], "<u4")
        readers = np.array([bit for _, bit in self._reads], "<u4")[sources.argsort(kind="stable")]
        counts = np.bincount(sources, minlength=64 * len(self._initial))
        ports = [
            struct.pack("<32sII", name.encode(), word, self._groups.get(name, _NO_GROUP))
            for name, word in words.items()
        ]
        sizes = [flop_groups, logic_groups, len(self._initial), self._slots // 8]
        sizes += [len(rams), len(ports), len(lut_writes), len(readers)]
        return b"".join(
            [
                struct.pack("<8s8I", _MAGIC, *sizes),
                np.array(self._initial + self._tables, "<u8").tobytes(),
                *rams,
                *ports,
                *lut_writes,
                np.concatenate([[0], counts.cumsum()]).astype("<u4").tobytes(),
                readers.tobytes(),
            ]
        )

    def _place(self, elements: Sequence[tuple[Net, int, Sequence[Net]]]) -> None:
        """Fills whole groups with elements that do not need each other's new values."""
        for net, table, inputs in elements:
            self._numbers[net] = len(self._tables)
            self._tables.append(table)
            self._follow(inputs, slots=1)
        self._tables += [0] * (-len(self._tables) % 64)
        self._slots = len(self._tables)
        self._initial += [0] * (self._slots // 64 - len(self._initial))

    def _follow(self, nets: Sequence[Net], slots: int) -> None:
        for bit, net in enumerate(self._levels.plain(nets)):
            if net is not ZERO:
                self._reads.append((net, 8 * self._slots + bit))
        self._slots += slots

    def _word(self, nets: Sequence[Net]) -> int:
        self._follow(nets, slots=8)
        return self._slots // 8 - 1

    def _ram(self, ram: Ram) -> bytes:
        record = struct.pack("<512Q", *ram.words)
        for port in ram.ports:
            words = [self._word(nets) for nets in (port.control, port.data, port.write_mask)]
            group = self._group(port)
            self._initial[group] = port.initial
            shape = (port.read_bits, port.write_bits, _MODES.index(port.mode), port.spoils_reads)
            record += struct.pack("<Q8I", port.reset_value, *words, group, *shape)
        return record

    def _group(self, source: object) -> int:
        if source not in self._groups:
            self._groups[source] = len(self._initial)
            self._initial.append(0)
        return self._groups[source]

    def _number(self, net: Net) -> int:
        if isinstance(net, ProcessorBit):
            return 64 * self._group(net.port) + net.bit
        if isinstance(net, RamBit):
            return 64 * self._group(net.ram.ports[net.port]) + net.bit
        return self._numbers[net]
