"""Groups a packed design's cells into the blocks that the placer moves. See sites.hpp."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from .. import luts
from ..errors import DesignError
from ..packed import CARRY, FLIP_FLOP, LUT, MUX, Packed
from ..routed import GROUND, POWER, Cell

LANES = "ABCD"
_TAKES_LUT, _TAKES_FLIP_FLOP, _TAKES_BYPASS = 0x001, 0x010, 0x100  # In lane A.
_CASCADE = re.compile(r"([ABP]C|CARRYCASC|MULTSIGN)(IN|OUT)\d*")


class Kind(IntEnum):
    SLICE = 0
    DSP = 1
    RAM = 2


class Member(NamedTuple):
    cell: Cell
    row: int
    lane: int
    bel: str  # With {} for the lane's letter.


@dataclass
class Row:
    slots: int = 0
    control: tuple[str | None, ...] | None = None
    pins: set[str] = field(default_factory=set)  # The nets that come in or go out.


@dataclass
class Block:
    kind: Kind = Kind.SLICE
    lanes: int = len(LANES)
    needs_memory: bool = False
    row_stride: int = 1
    rows: list[Row] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)

    def take(self, row: int, slots: int) -> None:
        self.rows += (Row() for _ in range(row + 1 - len(self.rows)))
        self.rows[row].slots |= slots


class Blocks:
    """`direct` has the cell and pin of each input that is wired inside its block."""

    def __init__(self, design: Packed) -> None:
        self.blocks: list[Block] = []
        self.home: dict[str, tuple[int, Member]] = {}
        self.direct: set[tuple[str, str]] = set()
        self._drivers, self._users = design.drivers(), design.users()
        self._add_lut_rams([cell for cell in design.of_type(LUT) if not luts.is_logic(cell)])
        for cell in design.of_type(CARRY):
            if "CIN" not in cell.inputs:
                self._add_chain(cell)
        for cell in sorted(design.of_type(MUX), key=lambda cell: cell.kind, reverse=True):
            self._add_mux_tree(cell)
        for cell in design.cells.values():
            self._add_other(cell)
        for cell in design.of_type(FLIP_FLOP):
            self._add_flip_flop(cell)
        self._count_pins()

    def _new(self, block: Block) -> int:
        self.blocks.append(block)
        return len(self.blocks) - 1

    def _join(self, index: int, member: Member, slots: int = 0) -> None:
        self.blocks[index].members.append(member)
        self.blocks[index].take(member.row, slots << member.lane)
        self.home[member.cell.name] = index, member

    def _add_lut_rams(self, cells: list[Cell]) -> None:
        """nextpnr names each LUT of a RAM by its port: DPR0 to DPR3, or ADDRn and DPRn if deep."""
        rams: dict[str, list[Cell]] = {}
        for cell in cells:
            rams.setdefault(cell.name.rpartition("/")[0], []).append(cell)
        for name, parts in rams.items():
            index = self._new(Block(needs_memory=True))
            self.blocks[index].take(0, 0xF * _TAKES_BYPASS)
            is_deep = any(cell.name == f"{name}/ADDR0" for cell in parts)
            for cell in parts:
                port, number, half = re.findall(r"/([A-Z]+)(\d)(_0)?", cell.name)[-1]
                lane = (3 if port == "ADDR" else 1) - int(number) if is_deep else int(number)
                self._join(index, Member(cell, 0, lane, "{}5LUT" if half else "{}6LUT"), _TAKES_LUT)

    def _add_chain(self, cell: Cell) -> None:
        index, row = self._new(Block()), 0
        while True:
            self._join(
                index, Member(cell, row, 0, CARRY), _TAKES_BYPASS * ("CYINIT" in cell.inputs)
            )
            for lane in range(len(LANES)):
                if f"S{lane}" in cell.inputs:
                    self._add_carry_bit(index, cell, row, lane)
            if "CO3" not in cell.outputs:
                return
            ((cell, pin),) = self._users[cell.outputs["CO3"]]
            self.direct.add((cell.name, pin))
            row += 1

    def _add_carry_bit(self, index: int, carry: Cell, row: int, lane: int) -> None:
        select = self._drivers[carry.inputs[f"S{lane}"]][0]
        self._join(index, Member(select, row, lane, "{}6LUT"), _TAKES_LUT)
        self.direct.add((carry.name, f"S{lane}"))
        if (net := carry.inputs.get(f"DI{lane}")) is None:
            return
        data = self._drivers[net][0]
        pins = {*select.inputs.values(), *data.inputs.values()}
        if luts.is_logic(data) and len(self._users[net]) == 1 and len(pins) <= luts.PAIR_PINS:
            self._join(index, Member(data, row, lane, "{}5LUT"))
            self.direct.add((carry.name, f"DI{lane}"))
        else:
            self.blocks[index].take(row, _TAKES_BYPASS << lane)

    def _add_mux_tree(self, cell: Cell) -> None:
        if cell.name in self.home:
            return
        first = cell
        while first.kind.startswith("MUX") and "1" in first.inputs:
            first = self._drivers[first.inputs["1"]][0]
        if first.name in self.home:  # A deep LUT RAM.
            index, member = self.home[first.name]
            self._add_mux(index, cell, member.lane)
        else:
            self._add_mux(self._new(Block(lanes=4 if cell.kind == "MUXF8" else 2)), cell, 0)

    def _add_mux(self, index: int, cell: Cell, lane: int) -> None:
        wide = cell.kind == "MUXF8"
        member = Member(cell, 0, lane + wide, "F8MUX" if wide else "F7MUX")
        self._join(index, member, _TAKES_BYPASS)
        for pin, at in (("1", lane), ("0", lane + 1 + wide)):
            source = self._drivers[cell.inputs[pin]][0] if pin in cell.inputs else cell
            self.direct.add((cell.name, pin))
            if wide and source.kind == "MUXF7" and source.name not in self.home:
                self._add_mux(index, source, at)
            elif not wide and luts.is_logic(source) and source.name not in self.home:
                self._join(index, Member(source, 0, at, "{}6LUT"), _TAKES_LUT)
            elif wide or not self.blocks[index].needs_memory:
                raise DesignError(f"the inputs of {cell.name} do not come from its own slice")

    def _add_other(self, cell: Cell) -> None:
        if cell.name in self.home:
            return
        if luts.is_logic(cell):
            self._join(self._new(Block(lanes=1)), Member(cell, 0, 0, "{}6LUT"), _TAKES_LUT)
        elif cell.kind in ("RAMB18E1", "RAMB36E1"):
            halves = 2 if cell.kind == "RAMB36E1" else 1
            index = self._new(Block(Kind.RAM, row_stride=halves))
            self._join(index, Member(cell, 0, 0, cell.kind), _TAKES_LUT)
            self.blocks[index].take(halves - 1, _TAKES_LUT)
        elif cell.kind == "DSP48E1" and not any(map(_CASCADE.fullmatch, cell.inputs)):
            self._add_cascade(cell)

    def _add_cascade(self, cell: Cell) -> None:
        index, row = self._new(Block(Kind.DSP)), 0
        while True:
            self._join(index, Member(cell, row, 0, cell.kind), _TAKES_LUT)
            nets = [net for pin, net in cell.outputs.items() if _CASCADE.fullmatch(pin)]
            if not nets:
                return
            self.direct.update((user.name, pin) for net in nets for user, pin in self._users[net])
            cell, row = self._users[nets[0]][0][0], row + 1

    def _add_flip_flop(self, cell: Cell) -> None:
        """Beside the cell that feeds it if it can be, else alone, fed past a LUT."""
        control = tuple(cell.inputs.get(pin) for pin in ("CK", "CE", "SR"))
        source, pin = self._drivers[cell.inputs["D"]]
        index, member = self.home.get(source.name, (-1, None))
        if member and self.blocks[index].kind == Kind.SLICE and pin != "Q":
            lane = int(pin[-1]) if source.kind == CARRY else member.lane
            row = self.blocks[index].rows[member.row]
            if not row.slots & _TAKES_FLIP_FLOP << lane and row.control in (None, control):
                row.control = control
                self._join(index, Member(cell, member.row, lane, "{}FF"), _TAKES_FLIP_FLOP)
                self.direct.add((cell.name, "D"))
                return
        index = self._new(Block(lanes=1, rows=[Row(control=control)]))
        self._join(index, Member(cell, 0, 0, "{}FF"), _TAKES_FLIP_FLOP | _TAKES_BYPASS)

    def _count_pins(self) -> None:
        """A flip-flop's controls do not count, since the slice shares them."""
        for net, users in self._users.items():
            for cell, pin in users:
                if (cell.name, pin) in self.direct or pin in ("CK", "CLK", "CE", "SR"):
                    continue
                for name in (cell.name, self._drivers[net][0].name):
                    if name in self.home and net not in (GROUND, POWER):
                        index, member = self.home[name]
                        self.blocks[index].rows[member.row].pins.add(net)
