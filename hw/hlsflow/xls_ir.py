"""One task as an XLS proc.

Each thing that a task reads is two channels in one pipeline stage: its data, which is always valid,
and a handshake that is taken only when the step reads. XLS would otherwise put an AND gate on every
bit of a conditional read.
"""

import re
from dataclasses import dataclass

from .lowering.graph import Node, cone
from .lowering.network import Ram, Task
from .rom import Rom

_RENAMED = {"mul": "umul", "shl": "shll", "lshr": "shrl", "ashr": "shra"}
_LATEST_STAGE = 100


@dataclass
class Proc:
    text: str
    constraints: list[str]
    roms: list[Rom]


def identifier(name: str) -> str:
    """A C++ name in the letters that XLS and Verilog allow. A suffix keeps it from any keyword."""
    return re.sub(r"^(?=\d)|\W+", "_", name, flags=re.ASCII)


class _Emitter:
    """Channels are named by position, so equal tasks give equal text."""

    def __init__(self) -> None:
        self.channels: list[str] = []
        self.lines: list[str] = []
        self.constraints: list[str] = []
        self.names: dict[Node, str] = {}
        self.roms: list[Rom] = []
        self.start = self.add("token", "after_all()")

    def add(self, of: str, expression: str) -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"  {name}: {of} = {expression}")
        return name

    def _declare(self, channel: str, width: int, ops: str) -> None:
        self.channels.append(
            f"chan {channel}(bits[{width}], id={len(self.channels)}, kind=streaming, ops={ops},"
            " flow_control=ready_valid)"
        )

    def order(self, first: str, then: str, least: int, most: int) -> None:
        self.constraints.append(f"{first}:{then}:{least}:{most}")

    def _receive(self, channel: str, width: int, token: str, condition: str = "") -> str:
        self._declare(channel, width, "receive_only")
        return self.add(
            f"(token, bits[{width}])", f"receive({token}, {condition}channel={channel})"
        )

    def look(self, channel: str, fields: list[Node]) -> None:
        """Name the fields of an always-valid channel."""
        width = sum(field.width for field in fields)
        word = self.add(
            f"bits[{width}]", f"tuple_index({self._receive(channel, width, self.start)}, index=1)"
        )
        low = 0
        for part in fields:
            expression = f"bit_slice({word}, start={low}, width={part.width})"
            self.names[part] = self.add(f"bits[{part.width}]", expression)
            low += part.width

    def take(self, channel: str, enable: Node, token: str) -> str:
        received = self._receive(channel, 1, token, f"predicate={self.value(enable)}, ")
        return self.add("token", f"tuple_index({received}, index=0)")

    def send(self, channel: str, enable: Node, fields: list[Node], token: str) -> str:
        width = sum(field.width for field in fields)
        self._declare(channel, width, "send_only")
        parts = ", ".join(self.value(field) for field in reversed(fields))
        word = self.add(f"bits[{width}]", f"concat({parts})")
        return self.add(
            "token", f"send({token}, {word}, predicate={self.value(enable)}, channel={channel})"
        )

    def after(self, tokens: list[str]) -> str:
        return self.add("token", f"after_all({', '.join(tokens)})")

    def value(self, root: Node) -> str:
        for node in cone(root, skip=self.names):
            self.names[node] = self.add(f"bits[{node.width}]", self._expression(node))
        return self.names[root]

    def _expression(self, node: Node) -> str:
        args = [self.names[arg] for arg in node.args]
        if node.known:
            return f"literal(value={node.number})"
        if node.op == "slice":
            return f"bit_slice({args[0]}, start={node.number}, width={node.width})"
        if node.op in ("zext", "sext"):
            op = "zero_ext" if node.op == "zext" else "sign_ext"
            return f"{op}({args[0]}, new_bit_count={node.width})"
        if node.op != "select":
            return f"{_RENAMED.get(node.op, node.op)}({', '.join(args)})"
        index, *cases = args
        if rom := Rom.of(node):
            if rom not in self.roms:
                self.roms.append(rom)
            entry = self.add(f"bits[{rom.width}]", f"invoke({index}, to_apply={rom.name})")
            return f"zero_ext({entry}, new_bit_count={node.width})"
        if len(cases) > 2 and all(case.known for case in node.args[1:]):
            numbers = [case.number for case in node.args[1:]]
            table = self.add(f"bits[{node.width}][{len(cases)}]", f"literal(value={numbers})")
            return f"array_index({table}, indices=[{index}])"
        # XLS writes a many-way select as a chain of comparisons. A tree maps to far fewer LUTs.
        for bit in range((len(cases) - 1).bit_length()):
            choice = self.add("bits[1]", f"bit_slice({index}, start={bit}, width=1)")
            pairs = (cases[at : at + 2] for at in range(0, len(cases), 2))
            cases = [
                self.add(f"bits[{node.width}]", f"sel({choice}, cases=[{pair[0]}, {pair[-1]}])")
                for pair in pairs
            ]
        return f"identity({cases[0]})"


def _use_ram(emitter: _Emitter, name: str, ram: Ram, token: str) -> list[tuple[str, list[Node]]]:
    asked = emitter.send(f"{name}_request", ram.read_enable, [ram.read_address], token)
    answered = emitter.take(f"{name}_answer_take", ram.read_enable, asked)
    word = [*ram.write_fields, ram.write_address]
    emitter.send(f"{name}_write", ram.write_enable, word, answered)
    emitter.order(f"{name}_request:send", f"{name}_answer_take:recv", 1, 1)
    emitter.order(f"{name}_answer:recv", f"{name}_answer_take:recv", 0, 0)
    # Any later, and the step after next could read the old word.
    emitter.order(f"{name}_request:send", f"{name}_write:send", 1, 1)
    return [
        (f"{name}_request", [ram.read_enable, ram.read_address]),
        (f"{name}_write", [ram.write_enable, *word]),
    ]


def emit_proc(task: Task) -> Proc:
    emitter = _Emitter()
    state = [f"{identifier(r.name)}_{i}" for i, r in enumerate(task.registers)]
    emitter.names.update(zip((r.value for r in task.registers), state, strict=True))
    for i, read in enumerate(task.reads):
        emitter.look(f"in{i}", [read.empty, *read.fields])
        emitter.order(f"in{i}:recv", f"in{i}_take:recv", 0, 0)
    for i, ram in enumerate(task.rams):
        emitter.look(f"ram{i}_answer", ram.read_fields)

    taken = [emitter.take(f"in{i}_take", r.enable, emitter.start) for i, r in enumerate(task.reads)]
    token = emitter.after(taken)
    sends = []
    for i, ram in enumerate(task.rams):
        sends += _use_ram(emitter, f"ram{i}", ram, token)
    for i, write in enumerate(task.writes):
        emitter.send(f"out{i}", write.enable, write.fields, token)
        sends.append((f"out{i}", [write.enable, *write.fields]))
    for name, register in zip(state, task.registers, strict=True):
        emitter.add("()", f"next_value(param={name}, value={emitter.value(register.next)})")

    # empty() can change while a stage waits, and with it which items the step reads. A send that
    # depends on either must see a latched copy.
    for i, polled in enumerate(task.reads):
        guarded = (read for read in task.reads if polled.empty in cone(read.enable))
        unsteady = {polled.empty, *(part for read in guarded for part in read.fields)}
        for channel, roots in sends:
            if unsteady.intersection(cone(*roots)):
                emitter.order(f"in{i}:recv", f"{channel}:send", 1, _LATEST_STAGE)

    parameters = ", ".join(
        f"{name}: bits[{r.value.width}]" for name, r in zip(state, task.registers, strict=True)
    )
    initial = f"init={{{', '.join(str(r.initial) for r in task.registers)}}}"
    head = f"top proc task({parameters}, {initial}) {{" if state else "top proc task() {"
    functions = [rom.xls_function() for rom in emitter.roms]
    text = "\n".join(["package task", *emitter.channels, *functions, head, *emitter.lines, "}", ""])
    return Proc(text, emitter.constraints, emitter.roms)
