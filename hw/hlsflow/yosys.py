"""Area and logic delay on a 7-series part, as Yosys estimates them. Nothing is placed or routed."""

import hashlib
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import cache, tools
from .design import Design, Progress
from .errors import FlowError
from .verilog import build_verilog

# Reading the cell library again gives `sta` the delays of flip-flops, carry chains and RAM.
_SCRIPT = """
read_verilog design.v
synth_xilinx -family xc7 -top {top} -noiopad -noclkbuf
tee -q -o modules.json stat -json -tech xilinx
flatten
tee -q -o whole.json stat -json -tech xilinx
design -stash mapped
design -copy-from mapped {top}
read_verilog -lib -specify +/xilinx/cells_sim.v
hierarchy -top {top}
tee -q -o timing.txt sta
"""
_RUNNER = """
import sys
from pyosys import libyosys
design = libyosys.Design()
for line in sys.argv[1].strip().splitlines():
    libyosys.run_pass(line, design)
"""
# The LUTs in each cell that uses them as memory.
_MEMORY_LUTS = {
    **dict.fromkeys(("SRL16E", "SRLC16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
}


@dataclass(frozen=True)
class Area:
    logic_cells: int
    """Yosys's estimate after packing small LUTs in pairs, plus ``memory_luts``."""
    luts: int
    memory_luts: int
    ff: int
    dsp: int
    bram36: float


@dataclass(frozen=True)
class Synthesis:
    area: Area
    delay_ns: float
    """The longest path through cells, without wires."""
    verilog_sha256: str
    tools: dict[str, str]


def synthesise(design: Design, *, progress: Progress | None = None) -> Synthesis:
    tools.require(tools.synth_obstacle())
    verilog = build_verilog(design, progress=progress).read_bytes()
    script = _SCRIPT.format(top=design.top)
    versions = tools.package_versions("ziglang", "xls-python", "pyosys")

    def build(folder: Path) -> None:
        if progress:
            progress(f"Synthesising {design.top} with Yosys")
        (folder / "design.v").write_bytes(verilog)
        # Yosys ends its process on an error, and keeps global state.
        log = tools.run([sys.executable, "-c", _RUNNER, script], cwd=folder)
        (folder / "abc.txt").write_text("\n".join(re.findall(r"Del = *(\d+)", log)))

    folder = cache.entry("yosys", [verilog, script, versions["pyosys"]], build)
    whole = json.loads((folder / "whole.json").read_text())["design"]
    return Synthesis(_area(whole), _delay_ns(folder), hashlib.sha256(verilog).hexdigest(), versions)


def _area(statistics: dict[str, Any]) -> Area:
    cells: dict[str, int] = statistics["num_cells_by_type"]

    def count(pattern: str) -> int:
        return sum(number for name, number in cells.items() if re.fullmatch(pattern, name))

    memory_luts = sum(luts * count(name) for name, luts in _MEMORY_LUTS.items())
    return Area(
        logic_cells=statistics["estimated_num_lc"] + memory_luts,
        luts=count(r"LUT\d|INV"),
        memory_luts=memory_luts,
        ff=count(r"FD[RSCP]E"),
        dsp=count("DSP48E1"),
        bram36=count("RAMB36E1") + count("RAMB18E1") / 2,
    )


def _delay_ns(folder: Path) -> float:
    """The larger of the two estimates: `sta` on the mapped cells, and ABC's on the logic."""
    arrival = re.search(r"Latest arrival time in .* is (\d+)", (folder / "timing.txt").read_text())
    if arrival is None:
        raise FlowError("Yosys found no timing path in the design")
    picoseconds = [arrival[1], *(folder / "abc.txt").read_text().split()]
    return round(max(map(float, picoseconds)) / 1000, 2)
