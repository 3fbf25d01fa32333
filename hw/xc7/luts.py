"""Tidies the LUTs of a packed design.

nextpnr writes a wrong table for a LUT that has one net on two inputs, and a constant on an input
can come to the same. It also puts a LUT that only passes a signal on before most inputs of a carry
chain, and Yosys leaves small LUTs in series where two modules meet.
"""

from collections import Counter
from typing import NamedTuple

from .packed import CARRY, FLIP_FLOP, Packed
from .routed import GROUND, POWER, Cell

PINS = 6
PAIR_PINS = 5  # The two LUTs before one bit of a carry chain share these.


class Function(NamedTuple):
    """Bit i of the table is the output when input k has the value of bit k of i."""

    inputs: tuple[str, ...]
    table: int

    def of(self, values: dict[str, int]) -> int:
        return self.table >> sum(values[net] << k for k, net in enumerate(self.inputs)) & 1

    def folded(self) -> "Function":
        """The same, without inputs that are constant, repeated or of no effect."""
        live = tuple(net for net in dict.fromkeys(self.inputs) if net not in (GROUND, POWER))
        found = self if live == self.inputs else self._over(live, {})
        rows = range(1 << len(live))
        needed = tuple(
            net
            for k, net in enumerate(live)
            if any((found.table >> i ^ found.table >> (i ^ 1 << k)) & 1 for i in rows)
        )
        return found if needed == live else found._over(needed, {})

    def merged(self, net: str, driver: "Function") -> "Function":
        """The same, with the function that drives one input in that input's place."""
        inputs = dict.fromkeys((*(other for other in self.inputs if other != net), *driver.inputs))
        return self._over(tuple(inputs), {net: driver}).folded()

    def _over(self, inputs: tuple[str, ...], drivers: dict[str, "Function"]) -> "Function":
        table, values = 0, dict.fromkeys(self.inputs, 0) | {GROUND: 0, POWER: 1}
        for row in range(1 << len(inputs)):
            values.update((net, row >> k & 1) for k, net in enumerate(inputs))
            values.update((net, driver.of(values)) for net, driver in drivers.items())
            table |= self.of(values) << row
        return Function(inputs, table)


def is_logic(cell: Cell) -> bool:
    return cell.kind.startswith("LUT")


def function(cell: Cell) -> Function:
    """Of a LUT whose pins have not been swapped."""
    size = int(cell.attributes["X_ORIG_TYPE"][3:])
    inputs = tuple(cell.inputs.get(f"A{k + 1}", GROUND) for k in range(size))
    return Function(inputs, cell.number("INIT"))


def connect(cell: Cell, pins: dict[str, str]) -> None:
    """Puts a LUT's inputs, in their order, on these pins. nextpnr permutes the table to match."""
    for pin in cell.inputs:
        cell.attributes.pop(f"X_ORIG_PORT_{pin}", None)
    cell.inputs.clear()
    cell.inputs.update(pins)
    cell.attributes.update((f"X_ORIG_PORT_{pin}", f"I{k}") for k, pin in enumerate(pins))


def tidy(design: Packed) -> None:
    _drop_idle_pins(design)
    _sweep(design)
    luts = {cell.outputs["O6"]: cell for cell in design.cells.values() if is_logic(cell)}
    functions = {net: function(cell).folded() for net, cell in luts.items()}
    _merge(design, functions)
    for net, (inputs, table) in functions.items():
        size = max(len(inputs), 1)
        connect(luts[net], {f"A{k + 1}": source for k, source in enumerate(inputs)})
        luts[net].attributes["X_ORIG_TYPE"] = f"LUT{size}"
        luts[net].parameters["INIT"] = f"{table if inputs else 3 * table:0{1 << size}b}"
    _sweep(design)


def _drop_idle_pins(design: Packed) -> None:
    """A slice has these constants within, so they need no wire."""
    idle = {FLIP_FLOP: {"CE": POWER, "SR": GROUND}, CARRY: {"CYINIT": GROUND}}
    for cell in design.cells.values():
        for pin, constant in idle.get(design.type(cell), {}).items():
            if cell.inputs.get(pin) == constant:
                del cell.inputs[pin]


def _sweep(design: Packed) -> None:
    """Removes outputs that nothing reads, and the LUTs and carry bits that then do nothing."""
    readers = Counter(net for cell in design.cells.values() for net in cell.inputs.values())
    drivers = design.drivers()
    pending = [net for net in drivers if not readers[net]]
    while pending:
        cell, pin = drivers[net := pending.pop()]
        if net in (GROUND, POWER) or cell.outputs.pop(pin, None) is None:
            continue
        unused = _unused_carry_inputs(cell) if cell.kind == CARRY else []
        if not cell.outputs and (cell.kind in (CARRY, "MUXF7", "MUXF8") or is_logic(cell)):
            unused = list(cell.inputs)
            del design.cells[cell.name]
        for source in map(cell.inputs.pop, unused):
            readers[source] -= 1
            if not readers[source] and source in drivers:
                pending.append(source)


def _unused_carry_inputs(cell: Cell) -> list[str]:
    if "CO3" in cell.outputs:
        return []
    top = max((int(pin[-1]) for pin in cell.outputs), default=0)
    above = [f"S{i}" for i in range(top + 1, 4)] + [f"DI{i}" for i in range(top, 4)]
    return [pin for pin in above if pin in cell.inputs]


def _merge(design: Packed, functions: dict[str, Function]) -> None:
    """Takes into each LUT those before it, where that needs no further LUT."""
    readers = Counter(net for cell in design.cells.values() for net in cell.inputs.values())

    def absorb(net: str, beside: tuple[str, ...], pins: int, *, shared: bool) -> None:
        for source in functions[net].inputs:
            own, driver = functions[net], functions.get(source)
            if driver is None or source not in own.inputs:
                continue
            inputs = {*own.inputs, *driver.inputs} - {source}
            grows = len(inputs) > len(own.inputs)
            if len(inputs.union(beside)) <= pins and (shared or not grows or readers[source] == 1):
                functions[net] = own.merged(source, driver)
                readers.subtract((*own.inputs, *(driver.inputs if readers[source] == 1 else ())))
                readers.update(functions[net].inputs)
                return absorb(net, beside, pins, shared=shared)
        return None

    bits = [(cell, i) for cell in design.of_type(CARRY) for i in range(4) if f"S{i}" in cell.inputs]
    in_chains = {cell.inputs.get(f"{bus}{i}") for cell, i in bits for bus in ("S", "DI")}
    for net in functions:
        if net not in in_chains:
            absorb(net, (), PINS, shared=False)
    for cell, i in bits:
        select, data = cell.inputs[f"S{i}"], cell.inputs.get(f"DI{i}")
        if data is None:
            absorb(select, (), PINS, shared=True)
        elif i == 0 and "CYINIT" in cell.inputs:  # That takes the input which bypasses the LUTs.
            absorb(select, functions[data].inputs, PAIR_PINS, shared=True)
        else:
            absorb(select, (), PINS, shared=True)
            absorb(data, functions[select].inputs, PAIR_PINS, shared=True)
            inputs, table = functions[data]
            crowded = len({*inputs, *functions[select].inputs}) > PAIR_PINS
            if crowded and not inputs:
                cell.inputs[f"DI{i}"] = POWER if table else GROUND
            elif crowded and (len(inputs), table) == (1, 0b10):
                cell.inputs[f"DI{i}"] = inputs[0]
