"""Runs cases through Vitis HLS's own C simulation and co-simulation, with hls/tb/replay.cpp."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import hlsflow

from .. import overlays
from .._core import progress
from ..cosim.case import Case, bench_text
from ..cosim.runner import Mismatch, Verdict
from ..cosim.subjects import Subject
from . import vitis
from .tools import Tool, ToolFailed

SCRIPT = "cosim.tcl"
_CLOCK_MHZ = 100
_BENCH = ("tb/replay.cpp", "common/types.hpp")

_STAGE = re.compile(r"^pynqkem-begin (\w+)$(.*?)^pynqkem-end \1 (\w+)$", re.MULTILINE | re.DOTALL)
_WRONG_BEAT = re.compile(r"^case \S+, packet (\d+) of the file, beat (\d+): (.*)", re.MULTILINE)
# These are the design's fault. Anything else, such as a compiler error, checked nothing.
_MISBEHAVIOUR = re.compile(
    r"^.*(deadlock detected|deadlock:|a beat came out after).*", re.MULTILINE | re.IGNORECASE
)


def backend_name(stage: str) -> str:
    return f"vitis-{stage}"


def emit(
    folder: Path, design: hlsflow.Design, cases: Sequence[Case], part: str, stages: Sequence[str]
) -> Path:
    """Write the sources, the packets and the script, whose path is returned."""
    bench = {name: (overlays.HLS / name).read_bytes() for name in _BENCH}
    sources, top = vitis.for_synthesis(design)
    settings = {"top": top, "stages": " ".join(stages)}
    script = vitis.write_script(folder / SCRIPT, "cosim.tcl", design, part, _CLOCK_MHZ, settings)
    vitis.write_files(folder, bench | sources)
    (folder / "packets.txt").write_text(bench_text(cases), encoding="utf-8")
    return script


@dataclass(frozen=True)
class Bench:
    tool: Tool
    part: str
    stages: Sequence[str]
    """Of csim and rtl."""
    work_dir: Path | None = None
    """Without it, a subject's folder is temporary, and stays only if something failed."""

    def run(self, target: Subject, cases: Sequence[Case]) -> Iterator[Verdict]:
        """A stage that fails for any reason but the design's behaviour raises ToolFailed."""
        # Vitis refuses a path with a space, which an overlay's name may have.
        name = re.sub(r"[^\w-]", "_", target.name, flags=re.ASCII)
        if self.work_dir is None:
            folder = Path(tempfile.mkdtemp(prefix=f"pynqkem-{name}-"))
        else:
            folder = self.work_dir / name
        script = emit(folder, target.design, cases, self.part, self.stages)
        failure = None
        try:
            log = self.tool.run(script, folder)
        except ToolFailed as error:
            failure, log = error, error.log

        found = _STAGE.findall(log.read_text(encoding="utf-8"))
        outcomes = {stage: (text, verdict == "passed") for stage, text, verdict in found}
        packets = sum(len(case.exchanges) for case in cases)
        all_passed = True
        for stage in self.stages:
            text, ended_well = outcomes.get(stage, ("", False))
            mismatches = _mismatches(text, cases)
            if not mismatches and not (ended_well and f"\n{packets} packets as expected" in text):
                raise failure or ToolFailed(self.tool.name, [f"{stage} gave no verdict"], log)
            all_passed &= not mismatches
            yield Verdict(target.name, backend_name(stage), 0, len(cases), packets, mismatches)
        if not all_passed:
            progress.report(f"The project and the log of {target.name} are in {folder}")
        elif self.work_dir is None:
            shutil.rmtree(folder, ignore_errors=True)


def _mismatches(text: str, cases: Sequence[Case]) -> list[Mismatch]:
    """At most one, since the bench stops at the first."""
    if wrong := _WRONG_BEAT.search(text):
        places = [(case.name, number) for case in cases for number in range(len(case.exchanges))]
        return [Mismatch(*places[int(wrong[1])], int(wrong[2]), wrong[3])]
    if other := _MISBEHAVIOUR.search(text):
        return [Mismatch(None, None, None, other[0].strip())]
    return []
