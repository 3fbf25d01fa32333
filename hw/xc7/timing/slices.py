"""The delays in a slice: LUTs, LUT RAM, shift registers, muxes, carry chains and flip-flops."""

import re
from functools import cache

from ..routed import Cell
from . import sdf
from .model import Model, check
from .sdf import NO_DELAY, Arcs, Delay, add

# The database has no synchronous set or reset. These setup times reproduce Vivado's reports on
# this part (0.429 and 0.524 ns at the slice's pin), and the hold time is the data sheet's T_CKSR.
_RESET_SETUP = {"SLICEL": 0.428, "SLICEM": 0.552}
_RESET_HOLD = 0.05

# Hold times at the fast corner as shares of the slow one's: see `model.check`.
_FLIP_FLOP_SHARE = 0.42
_MEMORY_SHARE = 0.48

# A write needs the clock high for 1.25 ns and low for as long, by Vivado's reports.
_WRITE_PERIOD = 2.5

_PIN_WIRES = {
    "CK": "CLKINV_OUT",
    "CLK": "CLKINV_OUT",
    "CE": "CEUSEDMUX_OUT",
    "SR": "SRUSEDMUX_OUT",
    "WE": "WEMUX_OUT",
    "WA7": "WA7USED_OUT",
    "WA8": "WA8USED_OUT",
    "CIN": "CIN",
    "CYINIT": "PRECYINIT_OUT",
    **{f"WA{i}": f"D{i}" for i in range(1, 7)},
}
_MUX_WIRES = {
    "F7AMUX": {"0": "B6LUT_O6", "1": "A6LUT_O6", "S0": "AX"},
    "F7BMUX": {"0": "D6LUT_O6", "1": "C6LUT_O6", "S0": "CX"},
    "F8MUX": {"0": "F7BMUX_OUT", "1": "F7AMUX_OUT", "S0": "BX"},
}


@cache
def pin_wire(bel: str, pin: str) -> str:
    """The slice's wire that a bel's pin is on."""
    letter = bel[0]
    if bel in _MUX_WIRES and pin in _MUX_WIRES[bel]:
        return _MUX_WIRES[bel][pin]
    if pin in _PIN_WIRES:
        return _PIN_WIRES[pin]
    if bel == "CARRY4" and pin[0] in "SD":
        return "ABCD"[int(pin[-1])] + ("6LUT_O6" if pin[0] == "S" else "CY0_OUT")
    if pin == "Q":
        return f"{bel}_Q" if bel[1] == "5" else f"{letter}Q"
    inputs = {
        "D": f"{bel}MUX_OUT",
        "DI1": "DI" if letter == "D" else f"{letter}DI1MUX_OUT",
        "DI2": f"{letter}X",
        **{f"A{i}": f"{letter}{i}" for i in range(1, 7)},
    }
    return inputs.get(pin, f"{bel}_{pin}")


def site_pip(site_type: str, source: str, destination: str) -> Delay:
    """The delay of a multiplexer inside a site. Raises KeyError for one that has none."""
    # A block's inverters, and these few ways through a slice, are part of the cells' own arcs.
    if not site_type.startswith("SLICE"):
        if destination.endswith("INV_OUT"):
            return NO_DELAY
        raise KeyError(destination)
    shifts_on = source.endswith("MC31") and destination.endswith("DI1MUX_OUT")
    if shifts_on or source == "CIN" or destination in ("WA7USED_OUT", "WA8USED_OUT"):
        return NO_DELAY
    links = _links(site_type)
    start, letter = re.sub(r"_(O[56]|Q|OUT|MC31)$", "", source).lower(), destination[0].lower()
    if destination.endswith("CY0_OUT") and source.endswith("X"):
        # The most by which this way into the carry chain is slower than that from the LUT.
        most = links[start, f"di{'abcd'.index(letter)}"][sdf.SLOW_MAX]
        return 0.0, most, 0.0, most
    ends = {
        "CLKINV_OUT": "aff",
        "CEUSEDMUX_OUT": "aff",
        "SRUSEDMUX_OUT": "aff",
        "PRECYINIT_OUT": "carry4",
        "WEMUX_OUT": "lut" if source == "CE" else "wemux",
        f"{destination[0]}CY0_OUT": "carry4",
        f"{destination[0]}DI1MUX_OUT": f"{letter}6lut",
    }
    return links[start, ends.get(destination, destination.removesuffix("MUX_OUT").lower())]


def model(cell: Cell, site_type: str) -> Model | None:
    """None for a cell that has no delays."""
    if cell.kind in ("FDRE", "FDSE"):
        return _flip_flop(site_type, cell.bel)
    if cell.bel == "CARRY4":
        return _carry(site_type)
    if cell.bel in _MUX_WIRES:
        return _mux(site_type, cell.bel)
    if not re.fullmatch(r"LUT[1-6]|RAM[DS](32|64E)|SRL16E|SRLC32E", cell.kind):
        return None
    # The two LUTs of a pair share their pins, and nextpnr connects both to all of them.
    idle = frozenset(
        pin
        for pin in cell.inputs
        if pin[0] == "A" and not cell.attributes.get(f"X_ORIG_PORT_{pin}", "").strip()
    )
    return _lut(site_type, cell.bel, cell.kind[:3], idle)


@cache
def _lut(site_type: str, bel: str, use: str, idle: frozenset[str]) -> Model:
    cells, size, instance = sdf.read(site_type.lower()), bel[1], f"{site_type}/{bel}"
    table = f"LUT{size}" if site_type == "SLICEL" else f"LUT_OR_MEM{size}LRAM"
    found = Model(idle=idle)
    for (start, end), delay in cells[table, instance].paths.items():
        if start != "CLK" and start not in idle:
            found.through[start] = [(end, delay)]
    if use == "LUT":
        return found
    arcs, memory = Arcs(), f"LUT_OR_MEM{size}{'LRAM' if use == 'RAM' else 'SHFREG'}"
    arcs.include(cells[memory, site_type])
    arcs.include(cells[memory, instance])
    found.clocks, found.least_period = frozenset({"CLK"}), _WRITE_PERIOD
    found.launches = {end: (at, delay) for (at, end), delay in arcs.paths.items() if at == "CLK"}
    for (pin, clock), setup in arcs.setup.items():
        found.checks[pin] = check(clock, setup, arcs.hold[pin, clock], _MEMORY_SHARE)
    return found


@cache
def _flip_flop(site_type: str, bel: str) -> Model:
    arcs = sdf.read(site_type.lower())["FF_INIT" if bel[1] == "5" else "REG_INIT_FF", site_type]
    return Model(
        launches={"Q": ("CK", arcs.paths["CLK", "Q"])},
        checks={
            "D": check("CK", arcs.setup["DIN", "CLK"], arcs.hold["DIN", "CLK"], _FLIP_FLOP_SHARE),
            "CE": check("CK", arcs.setup["CE", "CLK"], arcs.hold["CE", "CLK"]),
            "SR": check("CK", _RESET_SETUP[site_type], _RESET_HOLD),
        },
        clocks=frozenset({"CK"}),
    )


@cache
def _carry(site_type: str) -> Model:
    arcs = Arcs()
    for variant in ("CARRY4", "CARRY4_LFF", "CARRY4_LBOTH", "CARRY4_O5"):  # L: by its load.
        arcs.include(sdf.read(site_type.lower())[variant, site_type])
    found = Model()
    for (start, end), delay in arcs.paths.items():
        if start[0] == "S":
            delay = add(delay, _links(site_type)[f"{'abcd'[int(start[1])]}6lut", "carry4"])
        found.through.setdefault(start, []).append((end, delay))
    return found


@cache
def _mux(site_type: str, bel: str) -> Model:
    arcs, found = sdf.read(site_type.lower())["SELMUX2_1", f"{site_type}/{bel}"], Model()
    for (start, end), delay in arcs.paths.items():
        if (wire := _MUX_WIRES[bel][start]).endswith("_O6"):
            delay = add(delay, _links(site_type)[wire[:5].lower(), bel.lower()])
        found.through[start] = [(end, delay)]
    return found


@cache
def _links(site_type: str) -> dict[tuple[str, str], Delay]:
    """The delays between a slice's bels and pins, each over all the loads that it may have."""
    links = Arcs()
    for (kind, _), arcs in sdf.read(site_type.lower()).items():
        if kind == "ROUTING_BEL":
            for (start, end), delay in arcs.paths.items():
                links.include(Arcs({(start, re.sub(r"(?<=ff|ux)l[12]?$", "", end)): delay}))
    return links.paths
