"""A simulator of the cells that Yosys maps a design to, with the interface of harness/fabric.h."""

import importlib.metadata
import re
from pathlib import Path

from . import cache, tools
from .design import PACKAGE, Design, Progress
from .simulators import LIBRARY, link_model, toolchain_key
from .verilog import WRAPPER, build_verilog
from .yosys import write_netlist

_OUR_MODELS = PACKAGE / "cells"
_YOSYS_MODELS = "pyosys/share/xilinx/cells_sim.v"
_MODEL = re.compile(r"^module (\w+).*?^endmodule", re.MULTILINE | re.DOTALL)
_INSTANCE = re.compile(r"^  ([A-Z]\w+) ", re.MULTILINE)
_UNDEFINED_CONTENTS = re.compile(r"^ *\.INITP?_[0-9A-F]{2}\(256'hx+\),\n", re.MULTILINE)
_SIMPLE_CELL = re.compile(
    r"^  (LUT[1-6]|FD[RS]E) #\(\n +\.INIT\((\S+)\)\n  \) (\S+) +\(\n(.*?)^  \);", re.M | re.S
)
_DSP = re.compile(r"^  DSP48E1 .*?(?=\n  \);)", re.MULTILINE | re.DOTALL)
_DSP_RESETS = ("RSTA", "RSTB", "RSTC", "RSTD", "RSTM", "RSTP")
_PIN = re.compile(r"^ +\.(\w+)\((.*)\),?$", re.MULTILINE)
_VERILATOR_FLAGS = """
    --cc --top-module fabric --prefix Vfabric --x-assign fast --x-initial unique --no-timing
    --timescale 1ns/1ns -Wno-fatal -Wno-lint -Wno-style -Werror-USERERROR --Mdir model
    --output-split 0 --output-split-cfuncs 500 -fno-dfg -fno-dedup -fno-merge-cond -fno-split
"""


def build_netlist(design: Design, *, progress: Progress | None = None) -> Path:
    """The design's netlist under Verilator, cycle for cycle like ``build_rtl`` if it is right."""
    tools.require(tools.rtl_obstacle())
    netlist = write_netlist(design, progress=progress).read_text()
    netlist = _SIMPLE_CELL.sub(_as_statements, _UNDEFINED_CONTENTS.sub("", netlist))
    texts = {
        "netlist.v": _DSP.sub(_with_resets, netlist),
        "cells.v": _yosys_models(set(_INSTANCE.findall(netlist))),
        WRAPPER: build_verilog(design).with_name(WRAPPER).read_text(),
        **{file.name: file.read_text() for file in sorted(_OUR_MODELS.glob("*.v*"))},
    }
    version = tools.program_version("verilator")

    def build(folder: Path) -> None:
        if progress:
            progress(f"Building the Verilator model of the netlist of {design.top}")
        for name, text in texts.items():
            (folder / name).write_text(text)
        sources = [name for name in texts if name.endswith(".v")]
        tools.run(["verilator", *_VERILATOR_FLAGS.split(), *sources], cwd=folder)
        # Optimising tens of thousands of cells takes far longer than it saves.
        link_model(folder / "model", optimise="-O0")
        for name in texts:
            (folder / name).unlink()

    key = [*texts.values(), *cache.contents(Path(__file__)), version, *toolchain_key()]
    return cache.entry("gates", key, build) / LIBRARY


def _as_statements(cell: re.Match[str]) -> str:
    """A LUT or a flip-flop, as UG953 defines it. As modules they cost Verilator gigabytes."""
    kind, initial, name = cell[1], cell[2], f"{cell[3]} "
    pins = dict(_PIN.findall(cell[4]))
    if kind.startswith("LUT"):
        address = ", ".join(pins[f"I{i}"] for i in reversed(range(int(kind[3]))))
        return f"  assign {pins['O']} = {initial} >> {{{address}}};"
    force, value = (pins["R"], 0) if kind == "FDRE" else (pins["S"], 1)
    return (
        f"  reg {name}= {initial};\n  assign {pins['Q']} = {name};\n"
        f"  always @(posedge {pins['C']})"
        f" if ({force}) {name}<= {value}; else if ({pins['CE']}) {name}<= {pins['D']};"
    )


def _with_resets(dsp: re.Match[str]) -> str:
    """Yosys leaves open a reset that it does not use, and an open pin would start as noise."""
    return dsp[0] + "".join(f", .{pin}(1'b0)" for pin in _DSP_RESETS if f".{pin}(" not in dsp[0])


def _yosys_models(cells: set[str]) -> str:
    """Yosys's own models of these cells. Its block RAMs are empty, so ours take their place."""
    library = Path(str(importlib.metadata.distribution("pyosys").locate_file(_YOSYS_MODELS)))
    wanted = cells - {"RAMB18E1", "RAMB36E1"}
    return "\n".join(m[0] for m in _MODEL.finditer(library.read_text()) if m[1] in wanted)
