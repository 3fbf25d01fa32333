"""A DSP48E1 (UG479) as gates and flip-flops: its pre-adder, multiplier, adder and cascades.

The logic unit, SIMD, the pattern detector and the carry cascade are refused.
"""

from collections.abc import Sequence
from functools import cached_property, partial

from . import logic
from .cell import Cell
from .logic import ONE, ZERO, Later, Net, both, differ, fault, flop, invert, mux, select

Bus = Sequence[Net]

_INVERTIBLE = ("ALUMODE", "INMODE", "OPMODE")

_sum = logic.function(lambda a, b, gate, carry: a + (b & gate) + carry)
_carry = logic.function(lambda a, b, gate, carry: (a + (b & gate) + carry) >> 1)


class Dsp(Cell):
    def output(self, pin: str) -> Net:
        port = pin.rstrip("0123456789")
        if port in ("P", "PCOUT"):
            bus = self._p
        elif port in ("ACOUT", "BCOUT"):
            first, second = self._a if port == "ACOUT" else self._b
            bus = second if f"Z{pin[0]}REG_2_{pin[0]}CASCREG_1" in self.features else first
        else:
            return super().output(pin)
        return bus[int(pin[len(port) :])]

    def pin(self, name: str) -> Net:
        """The value behind the pin's inverter, if it has one."""
        net = super().pin(name)
        inverter = f"ZIS_{name[:-1]}_INVERTED[{name[-1]}]" if name[:-1] in _INVERTIBLE else None
        inverter = "ZIS_CARRYIN_INVERTED" if name == "CARRYIN" else inverter
        inverted = inverter is not None and inverter not in self.features
        tile, wire = self.site.wire(name)
        ties = [
            pip
            for pip in (f"{wire}.DSP_{level}_{tile.type.name[-1]}" for level in ("GND", "VCC"))
            if pip in tile.type.pips
        ]
        # Vivado holds such a pin only by its tie-off, with the inverter off. Left at the
        # interconnect's default, it has given wrong products on boards.
        if ties and net in (ZERO, ONE):
            if not any(self.fabric.wiring.has(tile, pip) for pip in ties):
                return fault(f"{self.site}: the input {name} has no tie-off and no signal")
            if inverted:
                return fault(f"{self.site}: the input {name} is both tied off and inverted")
        return invert(net) if inverted else net

    @cached_property
    def _a(self) -> tuple[Bus, Bus]:
        return self._operand("A", 30)

    @cached_property
    def _b(self) -> tuple[Bus, Bus]:
        return self._operand("B", 18)

    def _operand(self, name: str, width: int) -> tuple[Bus, Bus]:
        """What follows the first and the second of an input's two registers."""
        cascaded = f"{name}_INPUT[0]" in self.features
        bus: Bus = self.pins(f"{name}CIN" if cascaded else name, width)
        depths = [depth for depth in range(3) if f"{name}REG_{depth}" in self.features]
        if len(depths) != 1:
            raise self.unmodelled(f"{name}REG without exactly one value")
        first: Bus = [fault(str(self.unmodelled(f"{name}1 without {name}REG = 2")))] * width
        if depths == [2]:
            first = bus = self._flops(bus, f"CE{name}1", f"RST{name}")
        return first, bus if depths == [0] else self._flops(bus, f"CE{name}2", f"RST{name}")

    def _product(self) -> Bus:
        from_a1, no_a, with_d, subtract, from_b1 = self._mode("INMODE", 5, "CEINMODE", "RSTINMODE")
        a: Bus = [mux(no_a, mux(from_a1, a2, a1), ZERO) for a1, a2 in zip(*self._a, strict=True)][
            :25
        ]
        b = [mux(from_b1, b2, b1) for b1, b2 in zip(*self._b, strict=True)]
        if "USE_DPORT[0]" in self.features:
            d = [
                both(with_d, bit) for bit in self._register("D", self.pins("D", 25), "CED", "RSTD")
            ]
            total = _add(d, [differ(bit, subtract) for bit in a], subtract)
            a = self._register("AD", total, "CEAD", "RSTD")
        return _extend(self._register("M", _multiply(a, b), "CEM", "RSTM"), 48)

    @cached_property
    def _p(self) -> Bus:
        self.refuse("USE_SIMD_FOUR12", "USE_SIMD_FOUR12_TWO24", "AUTORESET_PATDET_RESET")
        opmode = self._mode("OPMODE", 7, "CECTRL", "RSTCTRL")
        alumode = self._mode("ALUMODE", 4, "CEALUMODE", "RSTALUMODE")
        unknown = [fault(str(self.unmodelled("this OPMODE, ALUMODE or CARRYINSEL")))] * 48
        p = [Later(self.site, partial(self.output, f"P{bit}")) for bit in range(48)]
        c = self._register("C", self.pins("C", 48), "CEC", "RSTC")
        cascade, zeros = self.pins("PCIN", 48), [ZERO] * 48

        # The product is two partial ones, in X and in Y, so both must choose it or neither.
        whole = _select(opmode[2:4], [unknown, self._product(), unknown, unknown])
        x = _select(opmode[0:2], [zeros, whole, p, [*self._b[1], *self._a[1]]])
        rest = _select(opmode[0:2], [unknown, zeros, unknown, unknown])
        y = _select(opmode[2:4], [zeros, rest, [ONE] * 48, c])
        shifted = [_extend(bus[17:], 48) for bus in (cascade, p)]
        z = _select(opmode[4:7], [zeros, cascade, p, c, unknown, *shifted, unknown])

        [carry] = self._register("CARRYIN", [self.pin("CARRYIN")], "CECARRYIN", "RSTALLCARRYIN")
        carry = select(self._mode("CARRYINSEL", 3, "CECTRL", "RSTCTRL"), [carry, *unknown[:7]])
        total = _add(_add(x, y, ZERO), [differ(bit, alumode[0]) for bit in z], carry)
        total = [differ(bit, alumode[1]) for bit in total]
        return self._register("P", _select(alumode[2:], [total, *[unknown] * 3]), "CEP", "RSTP")

    def _mode(self, name: str, width: int, enable: str, reset: str) -> Bus:
        return self._register(name, self.pins(name, width), enable, reset)

    def _register(self, name: str, bus: Bus, enable: str, reset: str) -> Bus:
        return bus if f"Z{name}REG[0]" in self.features else self._flops(bus, enable, reset)

    def _flops(self, bus: Bus, enable: str, reset: str) -> Bus:
        if message := self.clock_fault("CLK", "ZIS_CLK_INVERTED" not in self.features):
            return [fault(message)] * len(bus)
        controls = self.pin(enable), self.pin(reset)
        return [flop(bit, *controls) for bit in bus]


def _select(choice: Bus, buses: Sequence[Bus]) -> Bus:
    return [select(choice, options) for options in zip(*buses, strict=True)]


def _extend(bus: Bus, width: int) -> Bus:
    return [*bus, *[bus[-1]] * (width - len(bus))]


def _add(a: Bus, b: Bus, carry: Net, with_b: Net = ONE) -> Bus:
    total = []
    for a_bit, b_bit in zip(a, b, strict=True):
        total.append(_sum(a_bit, b_bit, with_b, carry))
        carry = _carry(a_bit, b_bit, with_b, carry)
    return total


def _multiply(a: Bus, b: Bus) -> Bus:
    """In two's complement, so the row of b's sign is subtracted."""
    product: list[Net] = [ZERO] * (len(a) + len(b))
    for row, bit in enumerate(b):
        addend = _extend(a, len(product) - row)
        if row == len(b) - 1:
            product[row:] = _add(product[row:], [invert(net) for net in addend], bit, bit)
        else:
            product[row:] = _add(product[row:], addend, ZERO, bit)
    return product
