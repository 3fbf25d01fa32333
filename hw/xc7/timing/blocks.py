"""The delays of the large blocks: DSPs, block RAMs and the processor's ports."""

import re
from functools import cache

from ..routed import Cell
from . import sdf
from .model import Model, check
from .sdf import Arcs

_DSP_REGISTERS = (
    *("AREG", "BREG", "CREG", "DREG", "ADREG", "MREG", "PREG", "ACASCREG", "BCASCREG"),
    *("ALUMODEREG", "CARRYINREG", "CARRYINSELREG", "INMODEREG", "OPMODEREG"),
)
_DSP_MODES = {
    "A_INPUT": "DIRECT",
    "B_INPUT": "DIRECT",
    "USE_DPORT": "FALSE",
    "USE_MULT": "MULTIPLY",
    "USE_PATTERN_DETECT": "NO_PATDET",
}
_DSP_CONTROLS = frozenset(
    [f"CE{name}" for name in ("A1", "A2", "AD", "B1", "B2", "CARRYIN")]
    + [f"RST{name}" for name in ("A", "B", "ALLCARRYIN")]
    + [use + name for use in ("CE", "RST") for name in ("ALUMODE", "CTRL", "INMODE", *"CDMP")]
)
_DSP_UNUSED = {
    ("USE_DPORT", "FALSE"): "D",
    ("A_INPUT", "CASCADE"): "A",
    ("B_INPUT", "CASCADE"): "B",
}
# The database names each set of a DSP's arcs by the settings under which it applies.
_CONDITION = re.compile(rf"({'|'.join([*_DSP_REGISTERS, *_DSP_MODES])})_(NO_PATDET|[A-Z0-9]+)")

# By the database's name, a RAM's input on port A and on port B.
_RAM_INPUTS = {
    "ADDR{}U": ("ADDRARDADDR", "ADDRBWRADDR"),
    "WE{}U": ("WEA", "WEBWE"),
    "EN{}U": ("ENARDEN", "ENBWREN"),
    "RSTRAM{}U": ("RSTRAMARSTRAM", "RSTRAMB"),
    "RSTREG{}U": ("RSTREGARSTREG", "RSTREGB"),
    "REGCE{}U": ("REGCEAREGCE", "REGCEB"),
}
_RAM_PERIOD = 2.944  # In its slowest mode, by Vivado's reports on this part.
_RAM_DATA_SHARE = {"RF": 0.39, "WF": 0.45}  # See `model.check`.

_PS7_ASYNCHRONOUS = frozenset(
    {"FCLKCLK", "FCLKRESETN", "IRQF2P", "MAXIGP0ARESETN", "SAXIACPARESETN", "SAXIHP0ARESETN"}
    | {"EMIOGPIOI", "EMIOGPIOO", "EMIOGPIOTN"}
)


@cache
def port(kind: str, pin: str) -> str:
    """The bus that a pin belongs to."""
    if pin in _DSP_CONTROLS:
        return pin
    bus = pin.rstrip("0123456789")
    return re.sub("[LU]$", "", bus) if kind == "RAMB36E1" else bus


def model(cell: Cell, clock_net: str) -> Model | None:
    """None for a cell that has no delays."""
    if cell.kind == "DSP48E1":
        settings = {name: str(cell.number(name, 1)) for name in _DSP_REGISTERS}
        settings |= {name: cell.word(name, default) for name, default in _DSP_MODES.items()}
        if settings["USE_DPORT"] == "FALSE":  # The pre-adder's registers are then on no path.
            settings |= {"ADREG": "0", "DREG": "0"}
        return _dsp(frozenset(settings.items()))
    if cell.kind in ("RAMB18E1", "RAMB36E1"):
        return _ram(cell, clock_net)
    return _ps7() if cell.kind == "PS7" else None


@cache
def _dsp(settings: frozenset[tuple[str, str]]) -> Model:
    found = _from_arcs(_dsp_arcs(dict(settings)), frozenset({"CLK"}))
    unused = {bus for setting, bus in _DSP_UNUSED.items() if setting in settings}
    found.idle = (_DSP_CONTROLS | unused) - found.checks.keys()
    # The database has no delay from one of a DSP's registers to the next. None can be longer
    # than the way from the first register to an output, with the later ones left out.
    unregistered = _dsp_arcs(dict(settings) | {"MREG": "0", "PREG": "0"})
    found.least_period = max(delay[sdf.SLOW_MAX] for delay in unregistered.paths.values())
    return found


def _dsp_arcs(settings: dict[str, str]) -> Arcs:
    found = Arcs()
    for (kind, _), arcs in sdf.read("DSP_L").items():
        conditions = dict(reversed(_CONDITION.findall(kind)))  # One name gives DREG twice.
        if all(settings[name] == value for name, value in conditions.items()):
            found.include(arcs)
    return found


def _ram(cell: Cell, clock_net: str) -> Model:
    """Both ports have the same delays and, here, the same clock."""
    cells = {kind.removeprefix("RAMBFIFO36E1"): a for (kind, _), a in sdf.read("BRAM_L").items()}
    clocks = sorted(pin for pin in cell.inputs if "CLK" in pin)
    clock = next((pin for pin in clocks if cell.inputs[pin] == clock_net), "CLKARDCLK")
    found = Model(clocks=frozenset(clocks), least_period=_RAM_PERIOD)

    controls = Arcs()
    for name in ("", "_ISFIFO_FALSE", "_DOB_REG_U_1"):
        controls.include(cells[name])
    for name, ports in _RAM_INPUTS.items():
        key = name.format("BWREN" if name[0] == "E" else "B"), "CLKBWRCLKU"
        found.checks |= dict.fromkeys(ports, check(clock, controls.setup[key], controls.hold[key]))

    modes = {cell.word(f"WRITE_MODE_{side}", "WRITE_FIRST") for side in "AB"}
    mode = "RF" if modes == {"READ_FIRST"} else "WF"
    data = cells[f"RAM_MODE_RAMB18TDP_U_WRITE_MODE_U_{mode}_EN_ECC_READ_FALSE_EN_ECC_WRITE_FALSE"]
    key = "DIBDIU", "CLKBWRCLKU"
    written = check(clock, data.setup[key], data.hold[key], _RAM_DATA_SHARE[mode])
    found.checks |= dict.fromkeys(("DIADI", "DIBDI", "DIPADIP", "DIPBDIP"), written)

    for side in "AB":
        registered = cell.number(f"DO{side}_REG")
        read = cells[f"RAM_MODE_U_RAMB18TDP_U_DOB_REG_U_{registered}_EN_ECC_READ_FALSE"]
        launch = clock, read.paths["CLKBWRCLKU", "DOBDOU"]
        found.launches |= dict.fromkeys((f"DO{side}DO", f"DOP{side}DOP"), launch)
    return found


@cache
def _ps7() -> Model:
    arcs = sdf.read("PSS2")["PS7", "PS7"]
    clocks = {start for start, _ in arcs.paths} | {clock for _, clock in arcs.setup}
    found = _from_arcs(arcs, frozenset(clocks))
    found.asynchronous = _PS7_ASYNCHRONOUS
    return found


def _from_arcs(arcs: Arcs, clocks: frozenset[str]) -> Model:
    found = Model(clocks=clocks)
    for (start, end), delay in arcs.paths.items():
        if start in clocks:
            found.launches[end] = start, delay
        else:
            found.through.setdefault(start, []).append((end, delay))
    for (pin, clock), setup in arcs.setup.items():
        found.checks[pin] = check(clock, setup, arcs.hold[pin, clock])
    return found
