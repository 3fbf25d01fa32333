"""A build with no vendor tool: the engine in our shell, placed and routed for the xc7z020."""

import hashlib
import json
import math
from importlib import metadata
from pathlib import Path

import hlsflow

from .._core.errors import InvalidInput
from ..overlays import bitstreams, boards, sources
from . import amd_build, description, emit, placed

CHIP = "xc7z020"


def check_board(board: boards.BoardType) -> None:
    if board.chip != CHIP:
        served = " and ".join(each.name for each in boards.all_boards() if each.chip == CHIP)
        raise InvalidInput(
            f"--place nextpnr is only for the {CHIP} of the {served}; the {board.name} has an"
            f" {board.chip}, which needs Vivado"
        )


def build_bitstream(
    recipe: emit.Recipe, root: Path, progress: hlsflow.Progress, *, may_be_slower: bool = False
) -> bitstreams.Bitstream:
    """Into `root`/<board>/. With ``may_be_slower``, the divisor is raised until timing is met.

    Raises TimingFailed, or xc7's DesignError if the design does not fit, route or meet hold.
    """
    from xc7 import bitstream

    from . import placed_report

    overlay, board, divisor = recipe.overlay, recipe.board, recipe.divisor
    results = amd_build.reserve(recipe, root)
    manifest: dict[str, object] = {
        **bitstreams.manifest_of(overlay, board, "open"),
        "placer": "nextpnr",
        "shell_sha256": sources.shell_hash(),
    }
    routed = placed.place(overlay.design, progress, clock_mhz=board.pll_mhz / divisor)
    timing = routed.timing
    needed = math.ceil(board.pll_mhz / timing.fmax_mhz)
    if may_be_slower:
        divisor = min(max(divisor, needed), boards.MAX_DIVISOR)
    clock_mhz = board.pll_mhz / divisor
    slack_ns = round(1000 / clock_mhz - timing.period_ns, 3)
    report = placed_report.report(overlay.design, routed)
    if divisor < needed:
        suggested = round(board.pll_mhz / needed, 3) if needed <= boards.MAX_DIVISOR else None
        raise amd_build.TimingFailed(
            message=f"timing fails at {clock_mhz:g} MHz, by {-slack_ns:.3f} ns"
            + (f"; try --clock {suggested:g}, or leave out --clock" if suggested else "")
            + " (`pynqkem synth --placed` shows the paths)",
            setup_slack_ns=slack_ns,
            hold_slack_ns=report.hold_slack_ns,
            suggested_clock_mhz=suggested,
        )

    progress("Assembling the bitstream")
    bit = bitstream.assemble(routed.fasm, routed.routed_json, overlay.design.top)
    manifest |= {
        "clock_mhz": clock_mhz,
        "bit_bytes": len(bit),
        "bit_header": bit[: bitstreams.HEADER_BYTES].hex(),
        "bitstream_sha256": hashlib.sha256(bit).hexdigest(),
        "tools": {name: metadata.version(name) for name in ("pynqkem", "pyosys")},
        "figures_source": "estimated",
        "figures": {
            **vars(report.area),
            "fmax_mhz": report.fmax_mhz,
            "setup_slack_ns": slack_ns,
            "hold_slack_ns": report.hold_slack_ns,
        },
    }
    text = json.dumps(manifest, indent=2) + "\n"
    with amd_build.outputs_at(results) as outputs:
        outputs.write(bit, description.hwh(board, divisor), text.encode())
    return bitstreams.read(results[0])
