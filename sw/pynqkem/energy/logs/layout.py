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
_PLAIN = re.compile(
    "bus|main|supply|input|in|usb|dc|avg|average|mean|total|utc|local|relative|rel|collection"
    "|draw|consumption|usage|offset"
)
_ANOTHER = re.compile(
    "v?shunt|d[pnmt+-]|data|min|max|minimum|maximum|peak|limit|set|setpoint|threshold|range|record"
    "|interval|period|delta|factor|energy|charge|capacity|m?[wa]h|std|zone|apparent|reactive|cap"
    "|budget|rated|nominal|ripple"
)
# These say where on one supply a meter sits, or how it reads. They name no other rail.
SAME_RAIL = "battery|batt?|source|psu|load|out|output|board|dut|measured|reading|value|rms"
# As in "m W" and "milli_amps". The u of "U V" and "u_v" is a voltage's symbol.
_LONE_PREFIX = r"(?<![^\W_])([mnk]|u(?!.v)|milli|micro|nano|kilo)[ _-](?=[vaws]\b|volt|amp|wat|sec)"


@dataclass(frozen=True)
class Unit:
    role: str
    scale: float  # to seconds, watts, volts or amps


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
    rank: int = 0  # 2 if it names its quantity and no more; 1 if it may be wanted; 0 if it is not
    strange_unit: str | None = None  # the words that may change what the numbers mean
    rail: str = ""  # all but the quantity and the unit, as in 12V_power


def parse(text: str) -> Heading:
    """Every word is the quantity, its unit, plain, a rail's name, or else strange."""
    # busVoltage and currentmA are two words each, and mA is one. "Power 1 (W)" names a channel.
    spaced = re.sub(r"(?<=[a-zA-Z]{3})(?=[mMuU\u00b5][avwAVW]$)", " ", text.strip())
    spaced = re.sub(_LONE_PREFIX, r"\1", fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", spaced)))
    spaced = re.sub(r"(?<=[a-z)\]][ _])#?(?=\d( ?[(\[]|_|$))", "ch", spaced.replace("*", " x "))
    words = re.findall(r"\bd[+-]|[^\W_]+|[%\ufffd]\w*", spaced)
    named = [_ROLE_OF[word] for word in words if word in _ROLE_OF]
    # Unless a time is named, "min" is a minimum, and the d of "USB D" no day.
    units = [find_unit(word) for word in words if named or word not in ("min", "d", "h")]
    unit = next((u for u in reversed(units) if u and u.role in (named or ROLES)), None)
    if not (role := unit.role if unit else named and named[-1]):
        return Heading(text)
    words = [word for word in words if not _PLAIN.fullmatch(word)]
    rest = [w for w in words if _ROLE_OF.get(w) != role and not (unit and find_unit(w) == unit)]
    # A rail's name may stand anywhere but where a unit or a factor would.
    start = next((i for i, word in enumerate(words) if _ROLE_OF.get(word) == role), 0)
    tail = [word for word in words[start:] if not re.fullmatch(rf"ch\d+|{SAME_RAIL}", word)]
    bracket = "".join(re.split(r"[(\[]", spaced)[1:][-1:])
    suspects = {w for w in tail if w.isdigit() or find_unit(w) or w in bracket}
    suspects |= {*(tail[-1:] if named else ()), *re.findall(r"\b\d*x\d*\b", " ".join(rest))}
    strange = " ".join(word for word in rest if word in suspects)
    rank = 0 if any(map(_ANOTHER.fullmatch, rest)) else 1 if rest else 2
    return Heading(text, str(role), unit, rank, strange or None, " ".join(rest))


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
        *number, symbol = re.split(r"^(\d{0,9}\.?\d{1,9})", name)
        factor, unit = float(number[1]) if number else 1, find_unit(symbol)
        if unit is None or unit.role != role or not factor:
            raise InvalidInput(f"--{role}-unit: {name!r} is no unit of {role}; {examples(role)}")
        return Unit(role, factor * unit.scale)

    def decimal_mark(self) -> str | None:
        if self.decimal in (None, *DECIMAL_MARKS.values()):
            return self.decimal
        return DECIMAL_MARKS[names.match(str(self.decimal), DECIMAL_MARKS, "decimal mark")]


def examples(role: str) -> str:
    units = {"time": "s, ms, us, min, h or d", "power": "W, mW or uW", "voltage": "V or mV"}
    return f"it takes {units.get(role, 'A, mA or uA')}"
