"""A design inside the shell, placed and routed for the xc7z020."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import hlsflow

from .errors import BackendUnavailable
from .vendor import bitstreams

if TYPE_CHECKING:
    from xc7.timing import Timing

CLOCK_MHZ = 100.0
"""What placement and routing aim for."""


@dataclass(frozen=True)
class Placed:
    routed_json: Path
    fasm: Path
    timing: "Timing"


def require_tools() -> None:
    from xc7 import tools

    if obstacle := hlsflow.synth_obstacle() or tools.obstacle():
        raise BackendUnavailable(f"cannot place and route: {obstacle}")


def place(
    design: hlsflow.Design, progress: hlsflow.Progress, *, clock_mhz: float = CLOCK_MHZ
) -> Placed:
    """The result is cached. Its clock may be above or below the one that was aimed for.

    Raises xc7's DesignError if the design does not fit, route or meet hold.
    """
    require_tools()
    from xc7 import flow, timing

    cells = hlsflow.write_cells(
        design, around=bitstreams.shell_files(), top="shell", progress=progress
    )

    def build(folder: Path) -> None:
        flow.implement(cells, folder, clock_mhz=clock_mhz, progress=progress)

    key = [cells.read_bytes(), repr(float(clock_mhz)).encode(), *_flow_contents()]
    folder = hlsflow.cache.entry("placed", key, build)
    routed_json = folder / "routed.json"
    return Placed(routed_json, folder / "design.fasm", timing.analyse(routed_json))


def _flow_contents() -> list[bytes]:
    """What decides a placement: xc7's sources on the way there, and the chip's description."""
    import xc7
    from xc7 import tools

    package = Path(xc7.__file__).parent
    sources = [
        file
        for file in package.rglob("*")
        if file.suffix in (".py", ".cpp", ".hpp")
        and file.relative_to(package).parts[0] not in ("bitstream", "decode")
    ]
    return list(hlsflow.cache.contents(*sources, tools.chipdb()))
