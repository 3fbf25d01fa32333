"""A slice (UG474): four LUTs that may be memories, wide muxes, a carry chain, eight flip-flops."""

from functools import cached_property

from .cell import Cell, Fabric
from .logic import ONE, ZERO, Later, LutRam, Net, both, differ, flop, gate, invert, mux, select
from .wiring import Site

_LUTS = "ABCD"
_TABLE_BITS = {lut: [f"{lut}LUT.INIT[{bit:02}]" for bit in range(64)] for lut in _LUTS}
_SOURCES = ("O6", "O5", "XOR", "CY", "F7", "F8", "MC31")


class Slice(Cell):
    def __init__(self, fabric: Fabric, site: Site) -> None:
        super().__init__(fabric, site)
        self._luts: dict[str, tuple[Net, Net]] = {}
        self._last_stages: dict[str, Net] = {}

    def output(self, pin: str) -> Net:
        lut = pin[0]
        if pin == "COUT":
            return self._carries[4]
        if pin == f"{lut}MUX":
            return self._chosen(lut, "OUTMUX", f"{lut}5Q")
        if pin == f"{lut}Q":
            return self._flop(f"{lut}FF", self._chosen(lut, "FFMUX", f"{lut}X"))
        return self._signal(lut, "O6")

    def _chosen(self, lut: str, name: str, own_source: str) -> Net:
        for source in (*_SOURCES, own_source):
            if f"{lut}{name}.{source}" in self.features:
                return self._signal(lut, source)
        raise self.unmodelled(f"{lut}{name} with no input chosen")

    def _signal(self, lut: str, name: str) -> Net:
        index = _LUTS.index(lut)
        if name in ("O5", "O6"):
            if lut not in self._luts:
                self._luts[lut] = self._lut(lut)
            return self._luts[lut][name == "O6"]
        if name == "XOR":
            return differ(self._signal(lut, "O6"), self._carries[index])
        if name == "CY":
            return self._carries[index + 1]
        if name == "F7":
            low, high = self._signal(_LUTS[index + 1], "O6"), self._signal(lut, "O6")
            return mux(self.pin(f"{lut}X"), low, high)
        if name == "F8":
            return mux(self.pin("BX"), self._signal("C", "F7"), self._signal("A", "F7"))
        if name == "MC31":
            return self._shifted_out("A")
        if name == f"{lut}X":
            return self.pin(name)
        from_lut, from_pin = (f"{lut}5FFMUX.IN_{side}" in self.features for side in "AB")
        if from_lut == from_pin:
            raise self.unmodelled(f"{lut}5FFMUX without exactly one input chosen")
        return self._flop(f"{lut}5FF", self._signal(lut, "O5" if from_lut else f"{lut}X"))

    @cached_property
    def _carries(self) -> list[Net]:
        """The carry into each LUT's bit, and the one out of the last."""
        if "PRECYINIT.CIN" in self.features:
            carries = [self.pin("CIN")]
        elif "PRECYINIT.AX" in self.features:
            carries = [self.pin("AX")]
        else:
            carries = [ONE if "PRECYINIT.C1" in self.features else ZERO]
        for lut in _LUTS:
            generate = self._signal(lut, "O5" if f"CARRY4.{lut}CY0" in self.features else f"{lut}X")
            carries.append(mux(self._signal(lut, "O6"), generate, carries[-1]))
        return carries

    def _flop(self, name: str, data: Net) -> Net:
        self.refuse("LATCH")
        self.require_clock("CLK", "CLKINV" in self.features)
        enable = self.pin("CE") if "CEUSEDMUX" in self.features else ONE
        reset = self.pin("SR") if "SRUSEDMUX" in self.features else ZERO
        reset_value = f"{name}.ZRST" not in self.features
        state = flop(data, enable, reset, f"{name}.ZINI" not in self.features, reset_value)
        if "FFSYNC" in self.features:
            return state
        return mux(reset, state, ONE if reset_value else ZERO)

    def _lut(self, lut: str) -> tuple[Net, Net]:
        """O5 and O6. O5 reads the lower half of the table, whatever the sixth input."""
        table = sum(1 << at for at, bit in enumerate(_TABLE_BITS[lut]) if bit in self.features)
        inputs = [self.pin(f"{lut}{number}") for number in range(1, 7)]
        is_ram, is_shifter = (f"{lut}LUT.{mode}" in self.features for mode in ("RAM", "SRL"))
        if not (is_ram or is_shifter):
            self.refuse(f"{lut}LUT.SMALL")
            return gate(table & 0xFFFFFFFF, inputs[:5]), gate(table, inputs)
        if is_ram and is_shifter:
            raise self.unmodelled(f"{lut}LUT as both a RAM and a shift register")
        self.require_clock("CLK", "CLKINV" in self.features)
        low, high = (self._ram if is_ram else self._shift_register)(lut, table, inputs[:5])
        return low, mux(inputs[5], low, high)

    def _ram(self, lut: str, table: int, address: list[Net]) -> tuple[Net, Net]:
        if "DLUT.RAM" not in self.features:
            raise self.unmodelled("a RAM without DLUT, whose inputs are the write address")
        enable = self._write_enable
        # The address bits that choose among the LUTs are those that steer F7BMUX and F8MUX.
        for feature, pin, written_at_one in (("WA7USED", "CX", "AC"), ("WA8USED", "BX", "AB")):
            if feature in self.features:
                chosen = self.pin(pin)
                enable = both(enable, chosen if lut in written_at_one else invert(chosen))
        *where, upper = (self.pin(f"D{number}") for number in range(1, 7))
        data = self._data_in(lut)
        if f"{lut}LUT.SMALL" not in self.features:
            writes = (data, both(enable, invert(upper))), (data, both(enable, upper))
        elif upper is ONE:
            writes = (data, enable), (self.pin(f"{lut}X"), enable)
        else:
            raise self.unmodelled("a RAM of 32 words with D6 not held at 1")
        return (
            LutRam(table & 0xFFFFFFFF, address, [*where, *writes[0]]),
            LutRam(table >> 32, address, [*where, *writes[1]]),
        )

    def _shift_register(self, lut: str, table: int, address: list[Net]) -> tuple[Net, Net]:
        """Each stage takes two bits of the table, and the first input must choose the later."""
        if address[0] is not ONE:
            raise self.unmodelled(f"a shift register with {lut}1 not held at 1")
        stages = [self._data_in(lut)]
        for stage in range(32):
            splits = stage == 16 and f"{lut}LUT.SMALL" in self.features
            data = self.pin(f"{lut}X") if splits else stages[-1]
            stages.append(flop(data, self._write_enable, ZERO, bool(table >> 2 * stage + 1 & 1)))
        self._last_stages[lut] = stages[-1]
        return select(address[1:], stages[1:17]), select(address[1:], stages[17:])

    def _shifted_out(self, lut: str) -> Net:
        if f"{lut}LUT.SRL" not in self.features:
            raise self.unmodelled(f"a cascade from {lut}LUT, which is no shift register,")
        self._signal(lut, "O6")
        return self._last_stages[lut]

    def _data_in(self, lut: str) -> Net:
        if lut == "D" or f"{lut}LUT.DI1MUX.{lut}I" in self.features:
            return self.pin(f"{lut}I")
        if f"{lut}LUT.SRL" in self.features:
            above = _LUTS[_LUTS.index(lut) + 1]
            return Later(self.site, lambda: self._shifted_out(above))
        return self._data_in("B" if lut == "A" else "D")

    @cached_property
    def _write_enable(self) -> Net:
        return self.pin("CE" if "WEMUX.CE" in self.features else "WE")
