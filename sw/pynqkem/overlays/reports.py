"""A design's area and delay, as Yosys estimates them, and the report kept beside an overlay."""

import hashlib
import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Protocol

import hlsflow

from .._core.errors import InvalidInput
from .._core.figures import Figure
from . import Overlay

DEVICE = "xc7z020"
CAPACITY = {"logic_cells": 53_200, "ff": 106_400, "dsp": 220, "bram36": 140}
"""A logic cell, as counted here, takes one of the device's LUTs."""

_FORMAT = 1
_FIGURES = ("logic_cells", "luts", "memory_luts", "ff", "dsp", "bram36", "delay_ns")
_PROVENANCE = {"source": "estimated", "route": "open"}


class NamedDesign(Protocol):
    """An overlay, or a kernel behind its top level."""

    @property
    def name(self) -> str: ...
    @property
    def design(self) -> hlsflow.Design: ...


@dataclass(frozen=True)
class AreaReport:
    logic_cells: int
    luts: int
    memory_luts: int
    ff: int
    dsp: int
    bram36: float
    delay_ns: float
    tools: dict[str, str]
    verilog_sha256: str

    def figures(self) -> dict[str, Figure]:
        return {name: Figure(getattr(self, name), "estimated", "open") for name in _FIGURES}

    def overflows(self) -> list[str]:
        """The resources of which the device has too few."""
        return [name for name, most in CAPACITY.items() if getattr(self, name) > most]

    def to_json(self) -> str:
        document = {"format": _FORMAT, "provenance": _PROVENANCE, **asdict(self)}
        return json.dumps(document, indent=2) + "\n"


def synthesise(overlay: NamedDesign, progress: hlsflow.Progress | None = None) -> AreaReport:
    result = hlsflow.synthesise(overlay.design, progress=progress)
    return AreaReport(
        **asdict(result.area),
        delay_ns=result.delay_ns,
        tools=result.tools,
        verilog_sha256=result.verilog_sha256,
    )


def report_path(overlay: Overlay) -> Path:
    """Descriptions that share a folder have a report each."""
    own_folder = overlay.name == overlay.folder.name
    return overlay.folder / ("report.json" if own_folder else f"{overlay.name}.report.json")


def load_report(overlay: Overlay) -> AreaReport:
    path = report_path(overlay)
    try:
        return _parse(json.loads(path.read_bytes(), parse_constant=str))
    except (OSError, ValueError, RecursionError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InvalidInput(
            f"cannot read the report {path}: {reason}; `pynqkem synth --write` makes a new one"
        ) from error


def is_stale(overlay: Overlay, report: AreaReport) -> bool:
    """Whether the overlay now compiles to other Verilog than the report describes."""
    verilog = hlsflow.build_verilog(overlay.design).read_bytes()
    return hashlib.sha256(verilog).hexdigest() != report.verilog_sha256


def _parse(document: object) -> AreaReport:
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise ValueError(f"this release reads format {_FORMAT}")
    kinds = dict.fromkeys(_FIGURES, int | float) | {"tools": dict, "verilog_sha256": str}
    for name, kind in kinds.items():
        if not isinstance(document.get(name), kind):
            raise ValueError(f"`{name}` is missing or has the wrong type")
    return AreaReport(**{field.name: document[field.name] for field in fields(AreaReport)})
