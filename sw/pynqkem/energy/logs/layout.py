"""What a log's columns hold: the units, what a heading says, and what a user can say instead."""

import math
import re
from dataclasses import dataclass

from ..._core import names
from ..._core.errors import InvalidInput

ROLES = ("time", "power", "voltage", "current")
DECIMAL_MARKS = {"point": ".", "comma": ","}

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "n": 1e-9, "k": 1e3}
_PREFIXES |= {"milli": 1e-3, "micro": 1e-6, "nano": 1e-9, "kilo": 1e3}
_UNIT = re.compile(
    rf"({'|'.join(_PREFIXES)})(?:(?P<time>s|secs?|seconds?)|(?P<power>w|watts?)"
    r"|(?P<voltage>v|vdc|volts?)|(?P<current>a|amps?|amperes?))"
)
_SECONDS = {"mins?|minutes?": 60.0, "h|hr|hours?": 3600.0, "d|days": 86400.0}

_NAMES = {
    "time": "time timestamp stamp t ts date datetime elapsed epoch unix uptime clock zeit uhrzeit"
    " datum zeitstempel temps heure tiempo hora fecha tempo",
    "power": "power pwr p pin pout pbus leistung puissance potencia potenza",
    "voltage": "voltage u vbus vin vout vcc vdd spannung tension tensione",
    "current": "current curr cur i ibus iin iout intensity strom courant corriente corrente",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_PLAIN = (
    "bus main supply input in usb dc avg average mean total utc local relative rel collection"
    " draw consumption usage offset"
)
_OTHER = (
    "shunt vshunt dp dn dm d+ d- data min max minimum maximum peak limit set setpoint threshold"
    " range record interval period delta dt factor energy charge capacity wh mwh ah mah std zone"
    " apparent reactive cap budget rated nominal ripple"
)
# As in "m W" and "milli_amps". The u of "U V" and "u_v" is a voltage's symbol.
_LONE_PREFIX = re.compile(
    r"(?<![^\W_])([mnk]|u(?!.v)|milli|micro|nano|kilo)[ _-](?=[vaws]\b|volt|amp|watt|sec)"
)


@dataclass(frozen=True)
class Unit:
    role: str
    scale: float
    """To seconds, watts, volts or amps."""


def fold(text: str) -> str:
    """Letter case means nothing, since no board draws megawatts. Both spellings of micro are u."""
    return text.casefold().replace("\N{GREEK SMALL LETTER MU}", "u").strip()


def find_unit(text: str) -> Unit | None:
    if match := _UNIT.fullmatch(fold(text)):
        return Unit(str(match.lastgroup), _PREFIXES[match[1]])
    spelt = (scale for words, scale in _SECONDS.items() if re.fullmatch(words, fold(text)))
    return next((Unit("time", scale) for scale in spelt), None)


@dataclass(frozen=True)
class Heading:
    text: str
    role: str | None = None
    unit: Unit | None = None
    rank: int = 0
    """2 if it names its quantity and no more; 1 if it may be the one wanted; 0 if it is another."""
    strange_unit: str | None = None
    """The words that are not understood, and may change what the numbers mean."""
    rail: str = ""
    """The other words, as in 12V_power."""


def parse(text: str) -> Heading:
    """Every word is the quantity, its unit, plain, a rail's name, or else strange."""
    # busVoltage and currentmA are two words each, and mA is one.
    spaced = re.sub(r"(?i)(?<=[a-z]{3})(?=[mu\u00b5][avw]$)", " ", text.strip())
    spaced = _LONE_PREFIX.sub(r"\1", fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", spaced)))
    words = re.findall(r"\bd[+-]|[^\W_]+|[%\ufffd]\w*", spaced)
    roles = {i: _ROLE_OF[word] for i, word in enumerate(words) if word in _ROLE_OF}
    units = {
        i: unit
        for i, word in enumerate(words)
        if (unit := find_unit(word))
        # Unless a time is named, "min" is a minimum, and the d of "USB D" no day.
        and (unit.role in roles.values() or not (roles or word in ("min", "d", "h")))
    }
    if not (roles or units):
        return Heading(text)
    unit = units[max(units)] if units else None
    role = unit.role if unit else roles[max(roles)]
    named = [i for i in roles if roles[i] == role]
    known = [*named, *(i for i in units if units[i] == unit)]
    rest = {i: w for i, w in enumerate(words) if i not in known and w not in _PLAIN.split()}
    bracket = re.search(r"[(\[][^(\[]*$", spaced)

    def is_strange(place: int, word: str) -> bool:
        is_channel = re.fullmatch("[1-9]", word) and re.search(rf"[a-z] {word} ?[(\[]", spaced)
        if is_channel or re.fullmatch(r"ch\d+", word):  # as in "Power 1 (W)" and "Power [W] CH1"
            return False
        if named and place < named[0]:
            return bool(re.fullmatch(r"x\d+|\d+x", word))
        stands_for_unit = (named and place > max(known)) or (bracket and word in bracket[0])
        return bool(stands_for_unit or find_unit(word) or re.fullmatch(r"x?\d+x?", word))

    strange = " ".join(word for place, word in rest.items() if is_strange(place, word))
    rank = 0 if {*rest.values()} & {*_OTHER.split()} else 1 if rest else 2
    return Heading(text, role, unit, rank, strange or None, " ".join(rest.values()))


@dataclass(frozen=True)
class LogLayout:
    """Settles what a log leaves open. Each attribute has a command-line option of its name.

    A column is given by its heading, or by its number from 1. A unit overrules the heading's.
    It may have a factor, as in ``"0.1 mA"``. ``volts`` is the supply's voltage, for a log of
    current alone; ``decimal`` is ``"point"`` or ``"comma"``. Where the rows of several sensors take
    turns, ``series`` is ``"COLUMN=VALUE"``; ``"all"`` says that they are one sensor's.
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
    series: str | None = None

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
        if self.series not in (None, "all") and "=" not in str(self.series):
            raise InvalidInput(f"--series takes COLUMN=VALUE or all, got {self.series!r}")

    @property
    def asks_for_current(self) -> bool:
        return (self.volts, self.voltage_column, self.current_column) != (None, None, None)

    def column(self, role: str) -> str | None:
        name = getattr(self, f"{role}_column")
        return None if name is None else str(name)

    def unit(self, role: str) -> Unit | None:
        if (name := getattr(self, f"{role}_unit")) is None:
            return None
        match = re.match(r"\d{0,9}\.?\d{1,9}", name)
        factor, symbol = (float(match[0]), name[match.end() :]) if match else (1, name)
        unit = find_unit(symbol)
        if unit is None or unit.role != role or not factor:
            raise InvalidInput(f"--{role}-unit: {name!r} is no unit of {role}; {examples(role)}")
        return Unit(role, factor * unit.scale)

    def decimal_mark(self) -> str | None:
        if self.decimal is None:
            return None
        by_mark = {mark: name for name, mark in DECIMAL_MARKS.items()}
        name = by_mark.get(self.decimal, self.decimal)
        return DECIMAL_MARKS[names.match(name, DECIMAL_MARKS, "decimal mark")]


def examples(role: str) -> str:
    units = {"time": "s, ms, us, min, h or d", "power": "W, mW or uW", "voltage": "V or mV"}
    return f"it takes {units.get(role, 'A, mA or uA')}"
