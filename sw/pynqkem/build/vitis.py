"""Folders that Vitis HLS builds with nothing but itself."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import hlsflow

from .. import overlays
from .._core.errors import InvalidInput
from . import vitis_sources

SCRIPT = "hls.tcl"
SOURCES = "hls"
_TCL = overlays.HW / "vitis"
_PART = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")


def vlnv(design: hlsflow.Design) -> str:
    return f"pynqkem:hls:{design.top}:1.0"


def emit(folder: Path, design: hlsflow.Design, part: str, clock_mhz: float) -> Path:
    """Write the C++ into `folder`/hls, and `folder`/hls.tcl, whose path is returned.

    Run from `folder`, the script works in hls_project/ and leaves the packaged IP in ip/.
    """
    sources = vitis_sources.gather(design)
    script = write_script(folder / SCRIPT, "package.tcl", design, part, clock_mhz)
    write_files(folder, sources)
    return script


def write_files(folder: Path, sources: Mapping[str, bytes]) -> None:
    for place, text in sources.items():
        file = folder / SOURCES / place
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text)


def write_script(
    script: Path,
    steps: str,
    design: hlsflow.Design,
    part: str,
    clock_mhz: float,
    more: Mapping[str, str] | None = None,
) -> Path:
    """The settings, project.tcl and one file of steps. No path of the user's is in it."""
    if not _PART.fullmatch(part):
        raise InvalidInput(f"expected a part such as xc7z020clg400-1, got {part!r}")
    if not 0 < clock_mhz < math.inf:
        raise InvalidInput(f"expected a clock above 0 MHz, got {clock_mhz}")
    settings = {"top": design.top, "part": part, "clock_mhz": float(clock_mhz), **(more or {})}
    head = (
        f"# From this folder, run `vitis-run --mode hls --tcl {script.name}`,\n"
        f"# or up to release 2024.2 `vitis_hls -f {script.name}`.\n"
    ) + "".join(f"set {name} {{{value}}}\n" for name, value in settings.items())
    bodies = [(_TCL / name).read_text(encoding="utf-8") for name in ("project.tcl", steps)]
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text("\n".join([head, *bodies]), encoding="utf-8")
    return script
