"""What a user can say about a log, and the units that it may be in."""

import math
from dataclasses import dataclass

from ..._core import names
from ..._core.errors import InvalidInput

ROLES = ("time", "power", "voltage", "current")
DECIMAL_MARKS = {"point": ".", "comma": ","}

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "k": 1e3}
_WORDS = {"": 1.0, "milli": 1e-3, "micro": 1e-6, "nano": 1e-9, "kilo": 1e3}
_SPELLINGS = {
    "time": ("s sec secs", "second sec"),
    "power": ("w", "watt"),
    "voltage": ("v vdc", "volt"),
    "current": ("a", "amp ampere"),
}


@dataclass(frozen=True)
class Unit:
    role: str
    scale: float
    """To seconds, watts, volts or amps."""


def _units() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for role, (symbols, words) in _SPELLINGS.items():
        for symbol in symbols.split():
            units |= {prefix + symbol: Unit(role, scale) for prefix, scale in _PREFIXES.items()}
        for word in words.split():
            for spelling in (word, f"{word}s"):
                units |= {prefix + spelling: Unit(role, scale) for prefix, scale in _WORDS.items()}
    for words, scale in (
        ("millis", 1e-3),
        ("micros", 1e-6),
        ("min mins minute minutes", 60.0),
        ("h hr hour hours", 3600.0),
        ("d days", 86400.0),
    ):
        units |= dict.fromkeys(words.split(), Unit("time", scale))
    return units


_UNITS = _units()


def fold(text: str) -> str:
    """Letter case means nothing, since no board draws megawatts. Both spellings of micro are u."""
    return text.casefold().replace("\N{GREEK SMALL LETTER MU}", "u").strip()


def find_unit(text: str) -> Unit | None:
    return _UNITS.get(fold(text))


@dataclass(frozen=True)
class LogLayout:
    """Settles what a log leaves open. Each attribute has a command-line option of its name.

    A column is given by its heading, or by its number from 1. A unit overrules the heading's.
    ``volts`` is the supply's voltage, for a log of current alone; ``decimal`` is ``"point"`` or
    ``"comma"``.
    """

    time_column: str | int | None = None
    power_column: str | int | None = None
    voltage_column: str | int | None = None
    current_column: str | int | None = None
    time_unit: str | None = None
    power_unit: str | None = None
    voltage_unit: str | None = None
    current_unit: str | None = None
    volts: float | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for role in ROLES:
            self.unit(role)
        self.decimal_mark()
        if self.volts is not None and not 0 < self.volts < math.inf:
            raise InvalidInput(f"--volts must be above 0, got {self.volts}")
        if self.volts is not None and self.voltage_column is not None:
            raise InvalidInput("give --volts or --voltage-column, not both")
        if self.power_column is not None and self.asks_for_current:
            raise InvalidInput("--power-column leaves no use for a voltage or a current")

    @property
    def asks_for_current(self) -> bool:
        return (self.volts, self.voltage_column, self.current_column) != (None, None, None)

    def column(self, role: str) -> str | None:
        name = getattr(self, f"{role}_column")
        return None if name is None else str(name)

    def unit(self, role: str) -> Unit | None:
        if (name := getattr(self, f"{role}_unit")) is None:
            return None
        unit = find_unit(name)
        if unit is None or unit.role != role:
            raise InvalidInput(f"--{role}-unit: {name!r} is no unit of {role}; {examples(role)}")
        return unit

    def decimal_mark(self) -> str | None:
        if self.decimal is None:
            return None
        by_mark = {mark: name for name, mark in DECIMAL_MARKS.items()}
        name = by_mark.get(self.decimal, self.decimal)
        return DECIMAL_MARKS[names.match(name, DECIMAL_MARKS, "decimal mark")]


def examples(role: str) -> str:
    units = {"time": "s, ms, us, min, h or d", "power": "W, mW or uW", "voltage": "V or mV"}
    return f"it takes {units.get(role, 'A, mA or uA')}"
