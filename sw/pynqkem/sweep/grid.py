"""A grid of design points: an overlay, with other values for its parameters."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral

from .._core import names
from .._core.catalogue import Scheme, find_scheme, schemes
from .._core.errors import InvalidInput
from ..overlays import Overlay

MAX_POINTS = 1024
GENERATOR_FAMILY = "generator"
"""Of the designs that are one generator alone, and so run no scheme."""

Settings = Mapping[str, Iterable[int | str]]
"""The values to try, by a parameter's name."""

_LANES, _GENERATOR = "lanes", "generator"
_MULTIPLIERS, _MULTIPLIERS_A_LANE = "FRODO_MULTIPLIERS", 8
_DEFAULT_SCHEMES = {"newhope": "NewHope512-CPA", "mlkem": "ML-KEM-768"}
_DEFAULT_SCHEME = "FrodoKEM-640-SHAKE"
_GENERATOR_ENDING = re.compile(r"-(AES|SHAKE|Trivium)$")
_OVERRIDABLE = re.compile(rb"^#ifndef (\w+)\s+#define \1 +\d", re.MULTILINE)


@dataclass(frozen=True)
class DesignPoint:
    name: str
    """Such as "keccak_cores=2 multipliers=64"."""
    parameters: dict[str, int]
    """Those that the grid sets."""
    overlay: Overlay


def expand(
    overlay: Overlay, settings: Settings, named: Iterable[str | Scheme]
) -> tuple[list[DesignPoint], list[Scheme]]:
    """Every combination, and the schemes to run on each."""
    known, axes = _parameters(overlay), _axes(overlay, settings)
    chosen = _schemes(overlay, named, axes.pop(_GENERATOR, ()))
    numbers = {name: _integers(name, values) for name, values in axes.items()}
    if _LANES in numbers:
        if _MULTIPLIERS in numbers:
            raise InvalidInput("a lane is 8 multipliers, so set lanes or multipliers, not both")
        numbers[_MULTIPLIERS] = [_MULTIPLIERS_A_LANE * lanes for lanes in numbers.pop(_LANES)]
    if (count := math.prod(map(len, numbers.values()))) > MAX_POINTS:
        raise InvalidInput(f"the grid has {count:,} points, and the limit is {MAX_POINTS:,}")

    points = []
    for values in itertools.product(*numbers.values()):
        given = dict(zip(numbers, values, strict=True))
        name = " ".join(f"{known[key]}={value}" for key, value in given.items()) or overlay.name
        design = replace(overlay.design, defines={**overlay.design.defines, **given})
        points.append(DesignPoint(name, given, replace(overlay, design=design)))
    return points, chosen


def _parameters(overlay: Overlay) -> dict[str, str]:
    """Each macro that the description sets or the top level lets it set, with its short name."""
    in_source = [name.decode() for name in _OVERRIDABLE.findall(overlay.design.source.read_bytes())]
    prefix = f"{overlay.family.upper()}_"
    return {
        name: name.removeprefix(prefix).lower() for name in [*overlay.design.defines, *in_source]
    }


def _axes(overlay: Overlay, settings: Settings) -> dict[str, Sequence[int | str]]:
    known = _parameters(overlay)
    meanings = {short: name for name, short in known.items()}
    meanings |= {_LANES: _LANES} if _MULTIPLIERS in known else {}
    if overlay.family.casefold() in ("newhope", "frodo", "kernels"):
        meanings[_GENERATOR] = _GENERATOR
    if settings and not meanings:
        raise InvalidInput(f"the overlay {overlay.name} has no parameters")

    axes: dict[str, Sequence[int | str]] = {}
    for typed, values in settings.items():
        short = re.sub(rf"^{re.escape(overlay.family)}[-_]", "", typed, flags=re.IGNORECASE)
        name = meanings[names.match(short, meanings, "parameter")]
        if name in axes:
            raise InvalidInput(f"the parameter {typed} is given twice")
        if isinstance(values, str) or not isinstance(values, Iterable):
            values = [values]
        axes[name] = list(dict.fromkeys(itertools.islice(values, MAX_POINTS + 1)))
        if not 1 <= len(axes[name]) <= MAX_POINTS:
            raise InvalidInput(f"the parameter {typed} needs from 1 to {MAX_POINTS:,} values")
    return axes


def _integers(name: str, values: Sequence[object]) -> list[int]:
    whole = [int(value) for value in values if isinstance(value, Integral)]
    if len(whole) < len(values):
        raise InvalidInput(f"{name} takes whole numbers, got {', '.join(map(str, values)):.80}")
    return whole


def _schemes(
    overlay: Overlay, named: Iterable[str | Scheme], generators: Sequence[object]
) -> list[Scheme]:
    """A generator is chosen by each job, so that axis stands for a scheme's relatives."""
    family, chosen = overlay.family.casefold(), [find_scheme(name) for name in named]
    if family == GENERATOR_FAMILY:
        if chosen:
            raise InvalidInput(f"the overlay {overlay.name} is a generator, and runs no scheme")
        return []
    chosen = chosen or [find_scheme(_DEFAULT_SCHEMES.get(family, _DEFAULT_SCHEME))]
    if generators:
        chosen = [_relative(scheme, generator) for scheme in chosen for generator in generators]
    return list(dict.fromkeys(chosen))


def _relative(scheme: Scheme, generator: object) -> Scheme:
    stem = _GENERATOR_ENDING.sub("", scheme.name)
    relatives = {
        other.name.removeprefix(stem).lstrip("-").lower() or "shake": other
        for other in schemes()
        if _GENERATOR_ENDING.sub("", other.name) == stem
    }
    return relatives[names.match(str(generator), relatives, f"generator of {stem}")]
