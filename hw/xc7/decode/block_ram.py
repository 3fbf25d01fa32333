"""A RAMB18E1 (UG473). A RAMB36E1 is two of them, one with the even bits and one with the odd.

FIFOs, ECC, cascades, and the widths 1 and 9 of a RAMB36E1, which do not halve, are refused.
"""

from functools import cached_property

from .cell import Cell, Fabric
from .logic import ONE, ZERO, Net, Ram, RamBit, RamPort, both, flop, invert
from .wiring import Site

_DATA_BITS = {2: 2, 4: 4, 9: 8, 18: 16}
_PARITY = 32

# For each port, the names of its pins.
_PINS = {
    "A": {
        "clock": "CLKARDCLK",
        "enable": "ENARDEN",
        "reset": "RSTRAMARSTRAM",
        "address": "ADDRARDADDR",
        "register clock": "REGCLKARDRCLK",
        "register enable": "REGCEAREGCE",
        "register reset": "RSTREGARSTREG",
    },
    "B": {
        "clock": "CLKBWRCLK",
        "enable": "ENBWREN",
        "reset": "RSTRAMB",
        "address": "ADDRBWRADDR",
        "register clock": "REGCLKB",
        "register enable": "REGCEB",
        "register reset": "RSTREGB",
    },
}
# The lower half can also be a FIFO, after which some of its pins are named.
_FIFO_PINS = {
    "CLKARDCLK": "RDCLK",
    "CLKBWRCLK": "WRCLK",
    "ENARDEN": "RDEN",
    "ENBWREN": "WREN",
    "RSTRAMARSTRAM": "RST",
    "RSTREGARSTREG": "RSTREG",
    "REGCEAREGCE": "REGCE",
    "REGCLKARDRCLK": "RDRCLK",
}
_WHOLE_TILE_MODES = (
    "EN_SYN",
    "FIRST_WORD_FALL_THROUGH",
    *(f"RAMB36.EN_ECC_{way}" for way in ("READ", "WRITE")),
    *(f"RAMB36.RAM_EXTENSION_{port}_LOWER" for port in "AB"),
    *(f"RAMB36.BRAM36_{way}_WIDTH_{port}_1" for way in ("READ", "WRITE") for port in "AB"),
)


class BlockRam(Cell):
    def __init__(self, fabric: Fabric, site: Site) -> None:
        super().__init__(fabric, site)
        self._is_lower = site.type.kind == "FIFO18E1"
        self._reads_wide = "SDP_READ_WIDTH_36" in self.features
        self._writes_wide = "SDP_WRITE_WIDTH_36" in self.features
        self.features |= {mode for mode in _WHOLE_TILE_MODES if fabric.wiring.has(site.tile, mode)}
        self.refuse("FIFO_MODE", *_WHOLE_TILE_MODES)
        if "IN_USE" not in self.features:
            raise self.unmodelled("reading a block RAM that is not in use")

    def output(self, pin: str) -> Net:
        if not pin.startswith("DO"):
            return super().output(pin)
        is_parity = pin.startswith("DOP")
        index = int(pin.removeprefix("DO").lstrip("ABDOP"))
        # The lower half numbers the outputs of both sides in one run, as a wide port does.
        per_side = 2 if is_parity else 16
        index += per_side * ("B" in pin)
        side = "AB"[index // per_side]
        port, index = ("A", index) if self._reads_wide else (side, index % per_side)
        if index >= self._width("READ", port) // (8 if is_parity else 1):
            raise self.unmodelled(f"the output {pin}, which is beyond the port's width,")
        self._require(port, "clock")
        latch = RamBit(self._ram, "AB".index(port), index + _PARITY * is_parity)
        return self._registered(latch, port) if f"DO{side}_REG" in self.features else latch

    def _registered(self, latch: Net, port: str) -> Net:
        self._require(port, "register clock")
        enable = self.pin(self._site_pin(_PINS[port]["register enable"]))
        reset = self._control(port, "register reset")
        if f"RSTREG_PRIORITY_{port}_REGCE" in self.features:
            reset = both(reset, enable)
        return flop(latch, enable, reset, self._fill("INIT", port), self._fill("SRVAL", port))

    @cached_property
    def _ram(self) -> Ram:
        if self._reads_wide and self._control("A", "reset") is not ZERO:
            raise self.unmodelled("a reset of a port of 36 bits")
        return Ram(self._contents(), [self._port("A"), self._port("B")])

    def _port(self, port: str) -> RamPort:
        enable = self._control(port, "enable")
        mask = self._write_mask(port)
        if enable is not ZERO:
            if self.pin(f"ADDR{port}TIEHIGH1") is not ONE:
                raise self.unmodelled(f"ADDR{port}TIEHIGH1 not held at 1")
            if any(bit is not ZERO for bit in mask):
                self._require(port, "clock")
        read_bits, write_bits = self._width("READ", port), self._width("WRITE", port)
        sides = "AB" if self._writes_wide else port
        data = [net for side in sides for net in self.pins(f"DI{side}DI", 16)]
        parity = [net for side in sides for net in self.pins(f"DIP{side}DIP", 2)]
        word = _word(data, parity)
        modes = [
            m for m in ("READ_FIRST", "NO_CHANGE") if f"WRITE_MODE_{port}_{m}" in self.features
        ]
        if len(modes) > 1:
            raise self.unmodelled(f"port {port} with two write modes")
        hasty = "RDADDR_COLLISION_HWCONFIG_PERFORMANCE" in self.features
        return RamPort(
            control=[*self.pins(_PINS[port]["address"], 14), enable, self._control(port, "reset")],
            data=[
                ZERO if written is ZERO else bit for bit, written in zip(word, mask, strict=True)
            ],
            write_mask=mask,
            read_bits=read_bits,
            write_bits=write_bits,
            mode=modes[0] if modes else "WRITE_FIRST",
            spoils_reads=hasty or modes != ["READ_FIRST"],
            initial=(1 << 36) - 1 if self._fill("INIT", port) else 0,
            reset_value=(1 << 36) - 1 if self._fill("SRVAL", port) else 0,
        )

    def _write_mask(self, port: str) -> list[Net]:
        """A pin enables four bits, so that the same pin of both halves enables a byte."""
        pins = self.pins("WEA", 4) if port == "A" else self.pins("WEBWE", 8)
        bits = self._width("WRITE", port)
        used = (8 if port == "B" else 0) if self._writes_wide else 4
        # A narrow word may lie in any part of a wide one, so its enables must be repeated.
        period = max(bits // 4, 1)
        if pins != [pins[at % period] if at < used else ZERO for at in range(len(pins))]:
            raise self.unmodelled(f"this wiring of port {port}'s write enables")
        parity = pins[0 if self._is_lower else 1 :: 2]
        return _word([pins[bit // 4] for bit in range(bits)], parity[: bits // 8])

    def _width(self, way: str, port: str) -> int:
        """In bits of data."""
        named = [w for w in _DATA_BITS if f"{way}_WIDTH_{port}_{w}" in self.features]
        if (way, port) == ("READ", "A") and self._reads_wide:
            return self._wide(way, "B")
        if (way, port) == ("WRITE", "B") and self._writes_wide:
            return self._wide(way, "AB")
        return _DATA_BITS[named[0]] if named else 1

    def _wide(self, way: str, ports: str) -> int:
        if not self.features.issuperset(f"{way}_WIDTH_{port}_18" for port in ports):
            raise self.unmodelled(f"SDP_{way}_WIDTH_36 with these widths of the ports")
        return 32

    def _fill(self, name: str, port: str) -> bool:
        """The value of every bit of INIT or SRVAL. The order of their bits is in doubt."""
        sides = "AB" if self._reads_wide else port
        ones = {
            f"Z{name}_{side}[{bit}]" not in self.features for side in sides for bit in range(18)
        }
        if len(ones) > 1:
            raise self.unmodelled(f"{name}_{port} with both zeros and ones")
        return ones.pop()

    def _contents(self) -> list[int]:
        words = [0] * 512
        for feature in self.features:
            if feature.startswith("INIT"):  # INIT_3F[255] or INITP_07[255]
                at = 256 * int(feature[-7:-5], 16) + int(feature[-4:-1])
                if feature.startswith("INITP"):
                    words[at // 4] |= 1 << _PARITY + at % 4
                else:
                    words[at // 32] |= 1 << at % 32
        return words

    def _control(self, port: str, role: str) -> Net:
        name = _PINS[port][role]
        net = self.pin(self._site_pin(name))
        return net if f"ZINV_{name}" in self.features else invert(net)

    def _require(self, port: str, clock: str) -> None:
        name = _PINS[port][clock]
        self.require_clock(self._site_pin(name), f"ZINV_{name}" not in self.features)

    def _site_pin(self, name: str) -> str:
        return _FIFO_PINS.get(name, name) if self._is_lower else name


def _word(data: list[Net], parity: list[Net]) -> list[Net]:
    return [*data, *[ZERO] * (_PARITY - len(data)), *parity, *[ZERO] * (4 - len(parity))]
