"""The model's coefficients, and the TOML file that replaces them."""

from dataclasses import asdict, dataclass, fields
from numbers import Real
from typing import Any

from ..._core import disk, documents, names
from ..._core.errors import InvalidInput

FORMAT = 1
_LARGEST = 1e6
_MEANINGS = {
    "pj_per_ff": "The clock tree, for each flip-flop and cycle",
    "pj_per_dsp": "For each DSP slice and cycle, busy or not",
    "pj_per_bram36": "For each block RAM of 36 Kb and cycle, busy or not",
    "pj_per_lut_toggle": "Times the activity, for each LUT and cycle",
    "cells_per_lut": "Yosys's logic cells for each of Vivado's LUTs",
    "static_watts": "The chip at rest: 0.14 for an xc7z020, 0.098 for the thesis's xc7a100t",
    "a9_watts": "What a busy Cortex-A9 adds",
    "a53_watts": "What a busy Cortex-A53 adds",
    "cycles_per_instruction": "Of the ARM, cache misses included",
    "dynamic_error": "The dynamic energy may be off by this factor, either way",
    "keccak_error": "Keccak's part of it may be too low by this factor",
    "processor_error": "The processor's energy may be off by this factor, either way",
}
_LEAST = {"cells_per_lut": 0.01, "cycles_per_instruction": 0.01} | {
    name: 1 for name in _MEANINGS if name.endswith("_error")
}


def _parse(text: str) -> dict[str, Any]:
    """People type these files, so a name matches whatever its case and hyphens."""
    table = {}
    for key, value in documents.toml(text).items():
        if (name := names.match(key, ["format", *_MEANINGS], "coefficient")) in table:
            raise InvalidInput(f"`{name}` is given twice")
        table[name] = value
    return table


# The class checks the values, since Python callers give them too.
_FILE = documents.Format(
    "file of coefficients",
    documents.record({}),
    f"it is TOML with `format = {FORMAT}`, as --list-coefficients prints it",
    _parse,
    version=FORMAT,
    limit_mib=1 / 16,
)


@dataclass(frozen=True)
class Coefficients:
    """The defaults are fitted to Vivado's estimates for 28 nm 7-series parts, not to silicon."""

    pj_per_ff: float = 0.042
    pj_per_dsp: float = 6.4
    pj_per_bram36: float = 10.0
    pj_per_lut_toggle: float = 2.0
    cells_per_lut: float = 1.2
    static_watts: float = 0.14
    a9_watts: float = 0.15
    a53_watts: float = 0.2
    cycles_per_instruction: float = 1.0
    dynamic_error: float = 3.0
    keccak_error: float = 6.0
    processor_error: float = 2.0

    def __post_init__(self) -> None:
        for field in fields(self):
            value, least = getattr(self, field.name), _LEAST.get(field.name, 0)
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not is_number or not least <= value <= _LARGEST:
                raise InvalidInput(
                    f"{field.name} must be a number from {least:g} to {_LARGEST:,.0f},"
                    f" got {value!r:.40}"
                )
            object.__setattr__(self, field.name, float(value))

    @classmethod
    def load(cls, path: disk.PathArgument) -> "Coefficients":
        """A coefficient that the file leaves out keeps its default."""
        file = disk.as_path(path)
        table = _FILE.load(file)
        del table["format"]
        with disk.blaming(file):
            return cls(**table)

    def to_toml(self) -> str:
        entries = [f"# {_MEANINGS[name]}\n{name} = {value}" for name, value in asdict(self).items()]
        return "\n\n".join([f"format = {FORMAT}", *entries]) + "\n"

    def __str__(self) -> str:
        return ", ".join(f"{name}={value:g}" for name, value in asdict(self).items())


CoefficientsArgument = Coefficients | disk.PathArgument | None
"""The coefficients themselves, their file, or None for the defaults."""


def resolve(given: CoefficientsArgument) -> Coefficients:
    if given is None:
        return Coefficients()
    return given if isinstance(given, Coefficients) else Coefficients.load(given)
