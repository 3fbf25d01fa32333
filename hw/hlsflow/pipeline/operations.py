"""Reads XLS's operations as cells, each with its Verilog and its delays."""

import re
from collections.abc import Sequence

from ..errors import FlowError
from ..lowering.graph import Origin
from ..rom import table_literal
from ..xls_ir import Function
from . import delays
from .cells import Cell, Operand, Signal, constant, joined

_LINE = re.compile(r"  (?:ret )?(\S+): (?:bits\[(\d+)\])?.*? = (\w+)\((.*)\)")
_ARGUMENT = re.compile(r"(?:(\w+)=)?(\[[^\]]*\]|[^, ]+)")
_GATES = {"and": "&", "or": "|", "xor": "^", "nand": "&", "nor": "|"}
_ORDERS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SHIFTS = {
    "shll": "{0} << {1}",
    "shrl": "{0} >> {1}",
    "shra": "$signed({0}) >>> {1}",
    "dynamic_bit_slice": "{0} >> {1}",
}
_NARROWEST_DSP_PRODUCT = 9  # Yosys builds a narrower one of LUTs


class Logic:
    """The cells of a function, each after those that it uses, and the function's outputs."""

    def __init__(self, function: Function, inputs: list[Signal], origins: list[Origin]) -> None:
        self.cells: list[Cell] = []
        self.products: list[Cell] = []
        """Those that take a DSP."""
        self._signals = {**dict(zip(function.parameters, inputs, strict=True)), "spare": (0,)}
        self._tables: dict[str, list[int]] = {}
        self._origin = Origin("", "")
        for line in function.optimised():
            found = _LINE.fullmatch(line)
            if found is None:
                raise FlowError(f"cannot read this line of XLS's: {line}")
            name, width, op, text = found.groups()
            arguments = _ARGUMENT.findall(text)
            keys = {key: value.strip("[]") for key, value in arguments if key}
            if "pos" in keys:
                self._origin = origins[int(keys["pos"].split(",")[1])]
            if op == "literal" and "value=[" in text:
                self._tables[name] = [int(entry, 0) for entry in keys["value"].split(", ")]
            elif op == "array_index":
                entries, index = self._tables[arguments[0][1]], self._signals[keys["indices"]]
                self._signals[name] = self._look_up(entries, index, int(width))
            else:
                args = [self._signals[value] for key, value in arguments if not key]
                if op == "tuple":
                    self.outputs = args[:-1]
                else:
                    self._signals[name] = self._operation(op, int(width), args, keys)

    def _add(self, width: int, verilog: str, operands: Sequence[Signal], delay: float) -> Signal:
        """A narrow operand is spread over the result's bits, which takes longer."""
        timed = [
            Operand(signal, delay + delays.fan_out(max(1, width // max(1, len(set(signal))))))
            for signal in operands
        ]
        self.cells.append(Cell(self._origin, width, timed, verilog))
        return self.cells[-1].bits

    def _operation(self, op: str, width: int, args: list[Signal], keys: dict[str, str]) -> Signal:
        if (wiring := _wiring(op, width, args, keys)) is not None:
            return wiring
        if op in ("sel", "priority_sel", "one_hot_sel"):
            names = [*keys["cases"].split(", "), *([keys["default"]] if "default" in keys else [])]
            return self._select(op, args[0], [self._signals[name] for name in names])
        if op in ("umul", "smul"):
            return self._multiply(op, width, args)
        if op in ("one_hot", "encode", "decode", "bit_slice_update"):
            return self._expand(op, width, args, keys)
        if op == "invoke":
            rom = f"wire [{width - 1}:0] {{name}};\n  {keys['to_apply']} {{name}}_rom"
            verilog = rom + " (.index({0}), .entry({name}));"
            return self._add(width, verilog, args, delays.table(len(args[0])))
        verilog, delay = _expression(op, args)
        return self._add(width, verilog, args, delay)

    def _gate(self, op: str, *args: Signal) -> Signal:
        return self._operation(op, 1 if op.endswith("reduce") else len(args[0]), list(args), {})

    def _choose(self, choice: Signal, otherwise: Signal, chosen: Signal) -> Signal:
        return self._add(
            len(chosen), "{0} ? {1} : {2}", [choice, chosen, otherwise], delays.LUT / 2
        )

    def _select(self, op: str, index: Signal, cases: list[Signal]) -> Signal:
        """The last case may be a default."""
        if op == "one_hot_sel":
            masked = zip(index, cases, strict=True)
            return self._gate("or", *(self._gate("and", (bit,) * len(c), c) for bit, c in masked))
        if op == "priority_sel":
            chain = "".join(f"{{{2 * i}}} ? {{{2 * i + 1}}} : " for i in range(len(index)))
            pairs = [each for bit, c in zip(index, cases, strict=False) for each in ((bit,), c)]
            verilog, delay = f"{chain}{{{len(pairs)}}}", delays.logic(len(pairs) + 1)
            return self._add(len(cases[0]), verilog, [*pairs, cases[-1]], delay)
        for bit in self._clamped(index, len(cases)):
            cases = [*cases, cases[-1]]
            cases = [
                low if low is high else self._choose((bit,), low, high)
                for low, high in zip(cases[::2], cases[1::2], strict=False)
            ] + [cases[-1]]
        return cases[0]

    def _clamped(self, index: Signal, count: int) -> Signal:
        """With just the bits that `count` needs. An index past those gives all ones."""
        bits = max(1, (count - 1).bit_length())
        if len(index) <= bits:
            return index
        return self._gate("or", index[:bits], self._gate("or_reduce", index[bits:]) * bits)

    def _look_up(self, entries: list[int], index: Signal, width: int) -> Signal:
        index = self._clamped(index, len(entries))
        entries = (entries + entries[-1:] * (1 << len(index)))[: 1 << len(index)]
        literal, stride_bits = table_literal(entries, width)
        start = f"{{{{{{0}}, {stride_bits}'b0}}}}"
        verilog = (
            f"localparam {{name}}_table = {literal};\n"
            f"  wire [{width - 1}:0] {{name}} = {{name}}_table[{start}+:{width}];"
        )
        return self._add(width, verilog, [index], delays.table(len(index)))

    def _multiply(self, op: str, width: int, args: list[Signal]) -> Signal:
        verilog = "{0} * {1}" if op == "umul" else "$signed({0}) * $signed({1})"
        if width < _NARROWEST_DSP_PRODUCT or min(map(len, args)) < 2:
            return self._add(width, verilog, args, delays.LUT + delays.carry(width))
        product = self._add(width, verilog, args, delays.DSP_THROUGH)
        self.products.append(self.cells[-1])
        return product

    def _expand(self, op: str, width: int, args: list[Signal], keys: dict[str, str]) -> Signal:
        """Operations that Verilog lacks."""
        x = args[0]
        if op == "decode":
            return self._operation("shll", width, [constant(1, width), x], {})
        if op == "encode":
            members = ([b for at, b in enumerate(x) if at >> bit & 1] for bit in range(width))
            return joined(self._gate("or_reduce", (0, *bits)) for bits in members)
        if op == "one_hot":
            way = 1 if keys["lsb_prio"] == "true" else -1
            bits = (*x[::way], 1)
            *first, none = joined(
                self._gate(
                    "and", (bit,), self._gate("not", self._gate("or_reduce", (0, *bits[:i])))
                )
                for i, bit in enumerate(bits)
            )
            return (*first[::way], none)
        start, update = args[1], args[2][:width]
        mask, placed = (
            self._operation("shll", width, [bits + (0,) * (width - len(bits)), start], {})
            for bits in ((1,) * len(update), update)
        )
        return self._gate("or", self._gate("and", x, self._gate("not", mask)), placed)


def _wiring(op: str, width: int, args: list[Signal], keys: dict[str, str]) -> Signal | None:
    match op:
        case "literal":
            return constant(int(keys["value"], 0), width)
        case "identity" | "concat":
            return joined(reversed(args))
        case "bit_slice":
            return args[0][int(keys["start"]) :][:width]
        case "zero_ext" | "sign_ext":
            filler = args[0][-1] if op == "sign_ext" else 0
            return args[0] + (filler,) * (width - len(args[0]))
        case "reverse":
            return args[0][::-1]
    return None


def _expression(op: str, args: list[Signal]) -> tuple[str, float]:
    width = len(args[0])
    varying = len({bit for signal in args for bit in signal} - {0, 1})
    if op in _GATES:
        terms = f" {_GATES[op]} ".join(f"{{{i}}}" for i in range(len(args)))
        return f"~({terms})" if op[0] == "n" else terms, delays.logic(len(args))
    if op == "not":
        return "~{0}", 0.0
    if op.endswith("_reduce"):
        return _GATES[op.removesuffix("_reduce")] + "{0}", delays.logic(varying)
    if op in ("eq", "ne"):
        return "{0} == {1}" if op == "eq" else "{0} != {1}", delays.logic(varying)
    if op in ("add", "sub", "neg"):
        return {"add": "{0} + {1}", "sub": "{0} - {1}", "neg": "-{0}"}[op], delays.carry(width)
    if op[1:] in _ORDERS:
        a, b = ("$signed({0})", "$signed({1})") if op[0] == "s" else ("{0}", "{1}")
        delay = delays.logic(varying) if varying <= 6 else delays.carry(width)
        return f"{a} {_ORDERS[op[1:]]} {b}", delay
    if op in _SHIFTS:
        levels = min(len(set(args[1]) - {0, 1}), width.bit_length() + 1)
        return _SHIFTS[op], levels * delays.LUT / 2
    raise FlowError(f"XLS made the operation {op}, which has no Verilog here")
