"""A step as cells joined bit by bit. Slices, concatenations and extensions are only wiring."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ..lowering.graph import Origin


@dataclass(eq=False)
class Cell:
    """Logic, or else something ``clocked``: a port, a register, a RAM or a DSP."""

    origin: Origin
    width: int
    operands: list["Operand"] = field(default_factory=list)
    verilog: str = ""
    """A format string over the operands and ``name``: an expression, or whole statements."""
    clocked: bool = False
    launch: float = 0.0
    """When the output of a clocked cell is steady."""

    @cached_property
    def bits(self) -> "Signal":
        return tuple((self, bit) for bit in range(self.width))


Bit = tuple[Cell, int] | int
Signal = tuple[Bit, ...]
"""Lowest bit first. A number is a constant bit."""


@dataclass(eq=False)
class Operand:
    signal: Signal
    delay: float
    """From it to the cell's output, or to the clock edge if the cell is clocked."""
    lead: int = 0
    """How many stages ahead of its cell it is needed."""

    @cached_property
    def wires(self) -> list[tuple[Cell, int]]:
        return [bit for bit in self.signal if not isinstance(bit, int)]

    @cached_property
    def sources(self) -> list[Cell]:
        return list(dict.fromkeys(cell for cell, _ in self.wires))


def constant(value: int, width: int) -> Signal:
    return tuple(value >> bit & 1 for bit in range(width))


def joined(signals: Iterable[Signal]) -> Signal:
    """The first is lowest."""
    return tuple(bit for signal in signals for bit in signal)


def sources(cell: Cell) -> list[Cell]:
    return [source for operand in cell.operands for source in operand.sources]


def behind(roots: Iterable[Cell], stop: Container[Cell] = ()) -> set[Cell]:
    """The roots and all that they depend on, in this step or an earlier one, up to ``stop``."""
    found, pending = set(), list(roots)
    while pending:
        if (cell := pending.pop()) not in found:
            found.add(cell)
            pending += [] if cell in stop else sources(cell)
    return found
