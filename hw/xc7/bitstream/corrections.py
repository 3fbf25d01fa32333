"""What nextpnr's FASM lacks or has wrong, mended to what Vivado writes for the same cells."""

import re
from collections.abc import Iterable, Iterator

from .. import tools
from ..errors import DesignError
from ..routed import GROUND, POWER, Cell, Routed, tiles
from .fasm import features

# The switch box does not reach these pins' constants: the DSP's tile has a tie-off for each.
_TIED_IN_TILE = (*(("INMODE", i) for i in range(5)), ("ALUMODE", 2), ("ALUMODE", 3), ("OPMODE", 6))
_DSP_REGISTERS = ("AD", "ALUMODE", "CARRYIN", "CARRYINSEL", "C", "D", "INMODE", "M", "OPMODE", "P")
# The features that are written anew here, whatever nextpnr made of them.
_REWRITTEN = re.compile(r".*\.DSP48\.DSP_\d\.(Z[A-Z]+REG\[0\]|Z?[AB]REG_.*)")

# nextpnr or the database has no bits for any other value of these.
_ONLY_VALUES = {
    "DSP48E1": {"USE_SIMD": "ONE48", "USE_PATTERN_DETECT": "NO_PATDET"},
    "RAMB36E1": {
        "RAM_EXTENSION_A": "NONE",
        "RAM_EXTENSION_B": "NONE",
        "EN_ECC_READ": "FALSE",
        "EN_ECC_WRITE": "FALSE",
    },
}
_RAM_OUTPUT_VALUES = ("INIT_A", "INIT_B", "SRVAL_A", "SRVAL_B")
_REGISTER_CLOCKS = {"A": "REGCLKARDRCLK", "B": "REGCLKB"}


def corrected(written: Iterable[str], design: Routed) -> list[str]:
    """Raises DesignError for a cell whose bits would be wrong and cannot be mended."""
    wanted = [name for name in written if ".DSP48." not in name or not _REWRITTEN.fullmatch(name)]
    wanted += features((tools.database() / tools.PART / "required_features.fasm").read_text())
    for cell in design.cells:
        for name, only in _ONLY_VALUES.get(cell.kind, {}).items():
            if cell.word(name, only) != only:
                raise _refusal(cell, f"{name} other than {only}")
        if cell.kind.startswith("SRL") and cell.number("INIT"):
            raise _refusal(cell, "initial contents other than 0")
        mend = {"DSP48E1": _dsp, "RAMB18E1": _ram, "RAMB36E1": _ram}.get(cell.kind)
        if mend is not None:
            wanted += (f"{tiles()[cell.tile]['name']}.{name}" for name in mend(cell))
    return wanted


def _dsp(cell: Cell) -> Iterator[str]:
    half, side = f"DSP_{cell.site[-1]}", tiles()[cell.tile]["type"][-1]
    for bus, index in _TIED_IN_TILE:
        if (value := _constant(cell, bus, index)) is not None:
            yield f"{half}_{bus}{index}.DSP_{'VCC' if value else 'GND'}_{side}"
            yield f"DSP48.{half}.ZIS_{bus}_INVERTED[{index}]"
    for name in _DSP_REGISTERS:
        if not cell.number(f"{name}REG", 1):
            yield f"DSP48.{half}.Z{name}REG[0]"
    for operand, selector in (("A", 0), ("B", 4)):
        stages = cell.number(f"{operand}REG", 1)
        if stages == 1 and _constant(cell, "INMODE", selector) != 0:
            raise _refusal(cell, f"{operand}REG 1 and INMODE[{selector}] other than 0")
        yield f"DSP48.{half}.{operand}REG_{stages}"
        if (stages, cell.number(f"{operand}CASCREG", 1)) != (2, 1):
            yield f"DSP48.{half}.Z{operand}REG_2_{operand}CASCREG_1"


def _constant(cell: Cell, bus: str, index: int) -> int | None:
    """A pin's value after its inverter, if it has a constant one."""
    net = cell.inputs.get(f"{bus}{index}", GROUND)
    if net not in (GROUND, POWER):
        return None
    inverted = (
        cell.number(f"IS_{bus}[{index}]_INVERTED") | cell.number(f"IS_{bus}_INVERTED") >> index
    )
    return (net == POWER) ^ inverted & 1


def _ram(cell: Cell) -> Iterator[str]:
    whole = cell.kind == "RAMB36E1"
    halves = ["RAMB18_Y0", "RAMB18_Y1"] if whole else [f"RAMB18_Y{cell.site[-1]}"]
    for name in _RAM_OUTPUT_VALUES:
        if cell.number(name):
            raise _refusal(cell, f"{name} other than 0")
    # nextpnr interleaves these two enables, though it puts every other pair side by side.
    enables = {cell.inputs.get(f"WEBWE{pin}") for pin in range(4)}
    if not whole and cell.number("WRITE_WIDTH_B") == 18 and len(enables) > 1:
        raise _refusal(cell, "an enable for each byte of port B")
    for flag in ("EMPTY", "FULL"):  # Of the FIFO, which is off.
        yield from (f"ZALMOST_{flag}_OFFSET[{bit}]" for bit in range(13))
    for side, clock in _REGISTER_CLOCKS.items():
        for width in (f"READ_WIDTH_{side}", f"WRITE_WIDTH_{side}"):
            if whole and cell.number(width) in (1, 9):  # An odd bit, which the halves share.
                yield f"RAMB36.BRAM36_{width}_1"
        if cell.number(f"DO{side}_REG"):
            pins = [f"{clock}L", f"{clock}U"] if whole else [clock]
            if any(cell.inputs.get(pin, GROUND) in (GROUND, POWER) for pin in pins):
                raise _refusal(cell, f"DO{side}_REG but no clock routed to {clock}")
            priority = cell.word(f"RSTREG_PRIORITY_{side}", "RSTREG")
            for half in halves:
                yield from (f"{half}.ZINV_{clock}", f"{half}.RSTREG_PRIORITY_{side}_{priority}")


def _refusal(cell: Cell, what: str) -> DesignError:
    return DesignError(f"cannot write the bits of {cell.name}: it is a {cell.kind} with {what}")
