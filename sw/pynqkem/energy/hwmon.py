"""The power rails that Linux shows under /sys/class/hwmon, PMBus regulators among them."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .._backends.pynq import machine
from .._core import names
from .._core.errors import BackendUnavailable, InvalidInput
from .sensors import NoSensor

# In order of preference: the KV260's module input, and the ZCU104's 12 V input.
_BOARD_INPUTS = ("ina260_u14", "12V", "ina260", "ina226")
# PYNQ's names for the outputs of the ZCU104's regulators, by bus address, from the first on.
_ZCU104_OUTPUTS = {"0043": "INT 1V8 1V2 MGTA", "0044": "3V3 1V13 5V0 FMC MGTRA"}
_NO_SENSOR = (
    "found no power sensor here; use an external meter, with --record and then --run and --log,"
    " or the model, with --estimate"
)


@dataclass(frozen=True)
class Rail:
    name: str
    files: tuple[Path, ...]
    """One in microwatts, or two in millivolts and milliamps."""

    def watts(self) -> float:
        return math.prod(int(file.read_text()) for file in self.files) / 1e6


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace").strip()
    except OSError:
        return ""


def _inputs(chip: Path, kind: str) -> dict[str, Path]:
    """By label, or by channel where the driver gives none."""
    found = {}
    for file in sorted(chip.glob(f"{kind}[0-9]*")):
        channel, _, ending = file.name.partition("_")
        if ending in ("average", "input"):  # the second replaces the first
            found[_text(chip / f"{channel}_label") or channel] = file
    return found


def _channels(chip: Path) -> Iterator[tuple[str, tuple[Path, ...]]]:
    if powers := _inputs(chip, "power"):
        yield from ((label, (file,)) for label, file in powers.items())
        return
    voltages = _inputs(chip, "in")
    for label, current in _inputs(chip, "curr").items():
        # PMBus pairs iout1 with vout1; other drivers pair curr1 with in1.
        if re.match("i(in|out)", label):
            voltage = voltages.get(f"v{label[1:]}")
        else:
            voltage = chip / current.name.replace("curr", "in")
        if voltage is not None and voltage.exists():
            yield label, (voltage, current)


def _zcu104_name(chip: Path, name: str, label: str) -> str | None:
    """By label, since pout1 is power2 to the generic PMBus driver and power6 to the IRPS5401's."""
    if name == "ina226":  # It has no address in its name, so it is the only one.
        return "12V"
    outputs = _ZCU104_OUTPUTS.get((chip / "device").resolve().name[-4:], "").split()
    return {f"pout{n}": output for n, output in enumerate(outputs, 1)}.get(label)


def _is_zcu104() -> bool:
    try:
        return machine.board_type().name.casefold() == "zcu104"
    except BackendUnavailable:
        return False


def rails() -> list[Rail]:
    """Named after their chip, with its bus address and the channel where those are needed."""
    chips = {chip: _text(chip / "name") for chip in machine.ROOT.glob("sys/class/hwmon/hwmon*")}
    namesakes = Counter(chips.values())
    found = []
    for chip, name in chips.items():
        if namesakes[name] > 1:
            # The hwmon number changes from boot to boot, and the address does not.
            device = chip / "device"
            name = f"{name}@{device.resolve().name if device.is_symlink() else chip.name}"
        channels = dict(_channels(chip))
        for label, files in channels.items():
            plain = f"{name}:{label}" if len(channels) > 1 else name
            known = _zcu104_name(chip, name, label) if _is_zcu104() else None
            found.append(Rail(known or plain, files))
    return sorted(found, key=lambda rail: rail.name)


def find_rail(name: str | None = None) -> Rail:
    """The rail of that name; by default, the board's input.

    A PC's sensors, such as its battery's, are used only when named.
    """
    by_name = {rail.name: rail for rail in rails()}
    if by_name and name is not None:
        return by_name[names.match(name, by_name, "rail")]
    for known in _BOARD_INPUTS:
        if known in by_name:
            return by_name[known]
    if not by_name or not machine.has_fpga():
        raise NoSensor(_NO_SENSOR)
    raise InvalidInput(
        f"no rail is known to be this board's input; choose one with --rail: {', '.join(by_name)}"
    )
