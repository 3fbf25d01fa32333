"""A task as a Verilog module.

A step starts, and takes its items, in a cycle when those are there and its outputs have room. From
then on it moves a stage in every cycle: nothing stalls, and no register of the pipeline has an
enable. Under ``wipe`` every stream is written, and every RAM read and written; see wiping.py.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..errors import CompileError
from ..fifos import Fifo, choose_fifo, is_wide_register
from ..lowering.graph import Node, Origin
from ..lowering.network import Ram, Stream, Task
from ..rom import Rom
from .cells import Cell, Signal
from .schedule import Schedule, ScheduleError
from .step import Step

MODULE = "task_module"
RAM_PORTS = ("read", "read_address", "write", "write_address", "write_data")


@dataclass(frozen=True)
class Module:
    text: str
    """It is named MODULE. Ports are named by position, so equal tasks give equal text."""
    fifos: dict[Stream, Fifo]
    """What each of its outputs needs."""
    registered: list[Stream]
    """The inputs whose items must come from flip-flops."""
    roms: list[Rom]
    origins: dict[str, Origin]
    """Of each signal. Its copy in a later stage adds ``_s`` and the stage's number."""
    feeding: dict[Stream | Ram, list[Stream | Ram]]
    """For each stream and RAM that it writes, those whose data can get there in reset."""


def identifier(name: str) -> str:
    """A C++ name in the letters that Verilog allows. A suffix keeps it from any keyword."""
    return re.sub(r"^(?=\d)|\W+", "_", name, flags=re.ASCII)


def build_module(task: Task, origins: dict[Node, Origin]) -> Module:
    step = Step(task, origins)
    outputs = dict(zip((write.stream for write in task.writes), step.outputs, strict=True))
    try:
        schedule = Schedule(step, [c for stream, c in outputs.items() if is_wide_register(stream)])
    except ScheduleError:
        raise CompileError(
            f"{task.location}: error: {task.name} cannot take a step in every cycle. The address"
            " of a RAM read, or a stream that it reads, depends on a RAM read of the same step or"
            " on state that such a read sets."
        ) from None
    fifos = {
        stream: choose_fifo(stream, schedule.stage[cell], schedule.is_early(cell.operands[0]))
        for stream, cell in outputs.items()
    }
    schedule.save_registers(outputs[s].operands[0] for s, fifo in fifos.items() if fifo.booked)
    registered = [
        read.stream
        for read, cells in zip(task.reads, step.inputs, strict=True)
        if any(map(schedule.is_pressed, cells.fields))
    ]
    writer = _Writer(step, schedule.stage)
    text = writer.text(list(fifos.values()))
    named = {name: cell.origin for cell, name in writer.names.items()}
    written: list[tuple[Stream | Ram, Cell]] = [*outputs.items()]
    written += zip(task.rams, step.rams, strict=True)
    feeding: dict[Stream | Ram, list[Stream | Ram]] = {}
    for store, cell in written:
        inputs, rams = step.feeding(cell.operands[-1])
        feeding[store] = [*(task.reads[i].stream for i in inputs), *(task.rams[i] for i in rams)]
    return Module(text, fifos, registered, step.roms, named, feeding)


class _Writer:
    def __init__(self, step: Step, stage: dict[Cell, int]) -> None:
        self._step, self._stage = step, stage
        self.names = {
            cell: f"{identifier(cell.origin.name) or 'value'}_{number}"
            for number, cell in enumerate(step.cells)
        }
        self._ports = ["input wire clk", "input wire rst", "input wire wipe"]
        self._carried: dict[tuple[Cell, int], set[int]] = {}
        """The bits of a cell that a later stage has a copy of."""

    def text(self, fifos: list[Fifo]) -> str:
        step, stages = self._step, range(1, max(self._stage.values()) + 1)
        registers = {cell: step.registers[cell] for cell in step.cells if cell in step.registers}
        body = [*self._shown(), *self._logic(), *self._handshakes(fifos), *self._rams()]
        updates = [
            f"{self._when(cell, 0)}) {self.names[cell]} <= {self._operand(cell, 1)};"
            for cell in registers
        ]
        copies = [
            (cell, stage, f"[{max(bits)}:{min(bits)}]")
            for (cell, stage), bits in self._carried.items()
        ]
        lines = [
            *(f"reg [{cell.width - 1}:0] {self.names[cell]};" for cell in registers),
            *(f"reg {span} {self._name(cell, stage)};" for cell, stage, span in copies),
            *(f"reg {_valid(stage)};" for stage in stages),
            *body,
            "always @(posedge clk) begin",
            *(f"  {self._name(c, s)} <= {self._name(c, s - 1)}{span};" for c, s, span in copies),
            "  if (rst) begin",
            *(f"    {_valid(stage)} <= 1'b0;" for stage in stages),
            *(f"    {self.names[c]} <= {c.width}'h{value:x};" for c, value in registers.items()),
            "  end else begin",
            *(f"    {_valid(stage)} <= {_valid(stage - 1)};" for stage in stages),
            *(f"    if ({update}" for update in updates),
            "  end",
            "end",
        ]
        ports = ",\n".join(f"    {port}" for port in self._ports)
        return "\n  ".join([f"module {MODULE} (\n{ports}\n);", *lines]) + "\nendmodule\n"

    def _port(self, direction: str, name: str, width: int = 1) -> str:
        self._ports.append(f"{direction} wire [{width - 1}:0] {name}")
        return name

    def _drive(self, port: str, value: str, width: int = 1) -> str:
        return f"assign {self._port('output', port, width)} = {value};"

    def _wire(self, cell: Cell, value: str) -> str:
        return f"wire [{cell.width - 1}:0] {self.names[cell]} = {value};"

    def _shown(self) -> Iterator[str]:
        for i, cells in enumerate(self._step.inputs):
            ends = list(itertools.accumulate(cell.width for cell in cells.fields))
            data = self._port("input", f"in{i}_data", ends[-1])
            yield self._wire(cells.empty, "!" + self._port("input", f"in{i}_valid"))
            for cell, end in zip(cells.fields, ends, strict=True):
                yield self._wire(cell, f"{data}[{end - 1}:{end - cell.width}]")
        for i, ram in enumerate(self._step.rams):
            yield self._wire(ram, self._port("input", f"ram{i}_read_data", ram.width))

    def _logic(self) -> Iterator[str]:
        for cell in self._step.cells:
            if cell.verilog:
                operands = [self._operand(cell, i) for i in range(len(cell.operands))]
                text = cell.verilog.format(*operands, name=self.names[cell])
                yield text if "{name}" in cell.verilog else self._wire(cell, text)

    def _handshakes(self, fifos: list[Fifo]) -> Iterator[str]:
        """The probes look for ``step`` and for the wires that end in ``_waits``."""
        waits, moves = {}, []
        for i, cells in enumerate(self._step.inputs):
            waits[f"in{i}_waits"] = f"{self._operand(cells.take, 0)} && !in{i}_valid"
            moves.append(self._drive(f"in{i}_take", self._when(cells.take, 0)))
        for i, (cell, fifo) in enumerate(zip(self._step.outputs, fifos, strict=True)):
            room, claim = self._port("input", f"out{i}_room"), self._when(cell, 0)
            waits[f"out{i}_waits"] = f"!{room}"
            if fifo.booked:
                wanted = self._signal(cell.operands[0].signal, 0)
                waits[f"out{i}_waits"], claim = f"{wanted} && !{room}", f"step && {wanted}"
            width = len(cell.operands[1].signal)
            moves.append(self._drive(f"out{i}_claim", claim))
            moves.append(self._drive(f"out{i}_push", f"wipe || {self._when(cell, 0)}"))
            moves.append(self._drive(f"out{i}_data", self._operand(cell, 1), width))
        yield from (f"wire {name} = {test};" for name, test in waits.items())
        yield f"wire step = !({' || '.join(waits)});"
        yield from moves

    def _rams(self) -> Iterator[str]:
        for i, ram in enumerate(self._step.rams):
            for at, port in enumerate(RAM_PORTS):
                is_enable = port in ("read", "write")
                value = f"wipe || {self._when(ram, at)}" if is_enable else self._operand(ram, at)
                yield self._drive(f"ram{i}_{port}", value, len(ram.operands[at].signal))

    def _when(self, cell: Cell, enable: int) -> str:
        stage = self._stage[cell] - cell.operands[enable].lead
        return f"{_valid(stage)} && {self._operand(cell, enable)}"

    def _operand(self, cell: Cell, number: int) -> str:
        operand = cell.operands[number]
        return self._signal(operand.signal, self._stage[cell] - operand.lead)

    def _name(self, cell: Cell, stage: int) -> str:
        return self.names[cell] + (f"_s{stage}" if stage > self._stage[cell] else "")

    def _signal(self, signal: Signal, stage: int) -> str:
        """As a stage sees it. This also orders the registers that carry it there."""
        parts, at = [], 0
        while at < len(signal):
            bit = signal[at]
            if isinstance(bit, int):
                digits = list(itertools.takewhile(lambda b: isinstance(b, int), signal[at:]))
                count = len(digits)
                parts.append(f"{count}'h{int(''.join(map(str, digits[::-1])), 2):x}")
            else:
                cell, low = bit
                name, count = self._name(cell, stage), _run(signal[at:], cell.bits[low:])
                for later in range(self._stage[cell] + 1, stage + 1):
                    self._carried.setdefault((cell, later), set()).update((low, low + count - 1))
                text = name if count == cell.width else f"{name}[{low + count - 1}:{low}]"
                if count == 1 and (count := _run(signal[at:], (bit,) * len(signal))) > 1:
                    text = f"{{{count}{{{text}}}}}"
                parts.append(text)
            at += count
        return parts[0] if len(parts) == 1 else "{" + ", ".join(reversed(parts)) + "}"


def _valid(stage: int) -> str:
    return f"step_s{stage}" if stage else "step"


def _run(signal: Signal, pattern: Signal) -> int:
    """How many of their first bits agree."""
    pairs = zip(signal, pattern, strict=False)
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
