"""pynqkem build"""

import dataclasses
from pathlib import Path

import click

from xc7.errors import DesignError

from .. import overlays
from .._core import names, progress
from .._core.errors import BackendUnavailable, InvalidInput
from .._core.figures import Figure
from ..build import amd_build, emit, open_build, placed, vitis
from ..overlays import bitstreams, boards
from . import options, output, plan
from .exits import CheckFailed

_FOLDER = click.Path(path_type=Path)
_CLOCK_MHZ = 100.0
_RESOURCES = {
    "luts": "LUTs",
    "ff": "Flip-flops",
    "dsp": "DSP slices",
    "bram36": "Block RAMs of 36 Kb",
    "uram": "UltraRAMs",
}
_OTHER_FIGURES = {
    "fmax_mhz": "Fastest clock, MHz",
    "setup_slack_ns": "Setup slack, ns",
    "hold_slack_ns": "Hold slack, ns",
    "power_w": "Power on the chip, W",
}

_Result = dict[str, object]


@click.command("build")
@click.argument("overlay_names", metavar="OVERLAY...", nargs=-1, required=True)
@click.option(
    "--board",
    "board_name",
    metavar="NAME",
    required=True,
    help=", ".join(board.name for board in boards.all_boards()) + ".",
)
@click.option(
    "--place",
    "placer",
    metavar="NAME",
    default="vivado",
    show_default=True,
    help="vivado, or nextpnr, which needs no tool of AMD's and serves the PYNQ-Z1 and Z2.",
)
@click.option(
    "--clock",
    metavar="MHZ",
    type=float,
    help="Lowered to a rate that the board's PLL can make."
    f"  [default: {_CLOCK_MHZ:g}; with nextpnr, less if timing needs it]",
)
@click.option(
    "--route",
    metavar="NAME",
    help="vitis: C++ through Vitis HLS. open: our own Verilog."
    "  [default: vitis; with nextpnr, open]",
)
@click.option(
    "--emit",
    "emit_folder",
    metavar="DIR",
    type=_FOLDER,
    help="Run no tool; write a folder that builds with only AMD's tools.",
)
@click.option("--ip-only", is_flag=True, help="Stop at packaged IP, for your own block design.")
@click.option(
    "--output",
    "root",
    metavar="DIR",
    type=_FOLDER,
    help="Results go to DIR/BOARD.  [default: bitstreams; with --ip-only, ip]",
)
@options.as_json
def command(
    overlay_names: tuple[str, ...],
    board_name: str,
    placer: str,
    clock: float | None,
    route: str | None,
    emit_folder: Path | None,
    ip_only: bool,
    root: Path | None,
    as_json: bool,
) -> None:
    """Build bitstreams with AMD's tools or with nextpnr.

    OVERLAY is a built-in name or a path. Each gives a .bit, a .hwh and a manifest, unless it
    fails timing.
    """
    if emit_folder and root:
        raise InvalidInput("--output does not go with --emit: an emitted folder keeps its results")
    board = boards.find(board_name)
    placer = names.match(placer, bitstreams.PLACERS, "placer")
    default_route = "open" if placer == "nextpnr" else "vitis"
    route = names.match(default_route if route is None else route, bitstreams.ROUTES, "route")
    asked_mhz = _CLOCK_MHZ if clock is None else clock
    divisor = board.divisor(asked_mhz)
    recipes = [emit.Recipe(each, board, route, divisor, ip_only) for each in _load(overlay_names)]
    clock_mhz: object = recipes[0].clock_mhz
    if placer == "nextpnr":
        _check_for_nextpnr(recipes[0], emit_folder)
        _note_clock(asked_mhz, recipes[0])
        results = [_place(root or bitstreams.FOLDER, each, clock, as_json) for each in recipes]
        clock_mhz = plan.shared(each.get("clock_mhz", clock_mhz) for each in results)
    elif emit_folder:
        _note_clock(asked_mhz, recipes[0])
        results = _emit(emit_folder, recipes, as_json)
    else:
        default = amd_build.IP_FOLDER if ip_only else bitstreams.FOLDER
        results = _build(root or default, recipes, asked_mhz, as_json)

    if as_json:
        common = {"board": board.name, "part": board.part, "route": route, "clock_mhz": clock_mhz}
        output.print_json("build", {**common, "placer": placer, "overlays": results})
    if failed := [f"{each['overlay']}: {each['error']}" for each in results if "error" in each]:
        raise CheckFailed("\n".join(failed))


def _load(arguments: tuple[str, ...]) -> list[overlays.Overlay]:
    by_name: dict[str, overlays.Overlay] = {}
    for overlay in map(overlays.load, arguments):
        if by_name.setdefault(overlay.name, overlay) != overlay:
            raise InvalidInput(f"two overlays are named {overlay.name}, so they would share files")
    return list(by_name.values())


def _note_clock(asked_mhz: float, recipe: emit.Recipe) -> None:
    if abs(recipe.clock_mhz - asked_mhz) > 0.001:
        board = recipe.board
        progress.report(
            f"The {board.name} divides {board.pll_mhz:g} MHz by a whole number, so the clock will"
            f" be {recipe.clock_mhz:g} MHz."
        )


def _check_for_nextpnr(recipe: emit.Recipe, emit_folder: Path | None) -> None:
    for_amd = {
        "--route vitis": recipe.route == "vitis",
        "--emit": emit_folder is not None,
        "--ip-only": recipe.ip_only,
    }
    for option, is_given in for_amd.items():
        if is_given:
            raise InvalidInput(
                f"{option} is for AMD's tools, so it does not go with --place nextpnr"
            )
    open_build.check_board(recipe.board)
    placed.require_tools()


def _place(root: Path, recipe: emit.Recipe, asked_mhz: float | None, as_json: bool) -> _Result:
    overlay, board = recipe.overlay, recipe.board
    progress.report(f"Building {overlay.name} for the {board.name}")
    try:
        bitstream = open_build.build_bitstream(
            overlay, board, recipe.divisor, root, progress.report, may_be_slower=asked_mhz is None
        )
    except amd_build.TimingFailed as failure:
        return {"overlay": overlay.name, **_describe_failure(failure, recipe.route)}
    except DesignError as error:
        return {"overlay": overlay.name, "timing_met": False, "error": str(error)}
    if not as_json:
        _print_bitstream(bitstream)
    return _describe(bitstream)


def _emit(root: Path, recipes: list[emit.Recipe], as_json: bool) -> list[_Result]:
    results: list[_Result] = []
    for recipe, folder in zip(recipes, emit.emit(root, recipes, progress.report), strict=True):
        commands = emit.commands(recipe)
        results.append({"overlay": recipe.overlay.name, "folder": str(folder), "run": commands})
        if not as_json:
            click.echo("\n    ".join([f"Wrote {folder}. In that folder, run:", *commands]))
    return results


def _build(
    root: Path, recipes: list[emit.Recipe], asked_mhz: float, as_json: bool
) -> list[_Result]:
    """An overlay that fails timing does not stop the others."""
    try:
        programs = amd_build.find_tools(recipes[0])
    except BackendUnavailable as error:
        advice = "or use --emit DIR, and build elsewhere"
        if recipes[0].board.chip == open_build.CHIP and not recipes[0].ip_only:
            advice += "; or use --place nextpnr"
        raise BackendUnavailable(f"{error}; {advice}") from error
    _note_clock(asked_mhz, recipes[0])
    results = []
    for recipe in recipes:
        progress.report(f"Building {recipe.overlay.name} for the {recipe.board.name}")
        result: _Result = {"overlay": recipe.overlay.name}
        try:
            if recipe.ip_only:
                folder = amd_build.build_ip(recipe, programs, root, progress.report)
                result |= {"ip": str(folder), "vlnv": vitis.vlnv(recipe.overlay.design)}
                if not as_json:
                    click.echo(f"Wrote {result['vlnv']} in {folder}")
            else:
                bitstream = amd_build.build_bitstream(recipe, programs, root, progress.report)
                result |= _describe(bitstream)
                if not as_json:
                    _print_bitstream(bitstream)
        except amd_build.TimingFailed as failure:
            result |= _describe_failure(failure, recipe.route)
        results.append(result)
    return results


def _describe(bitstream: bitstreams.Bitstream) -> _Result:
    fields = dataclasses.asdict(bitstream)
    paths = {name: str(value) for name, value in fields.items() if isinstance(value, Path)}
    return {**fields, **paths, "bitstream_sha256": bitstream.bitstream_sha256, "timing_met": True}


def _describe_failure(failure: amd_build.TimingFailed, route: str) -> _Result:
    slacks = {"setup_slack_ns": failure.setup_slack_ns, "hold_slack_ns": failure.hold_slack_ns}
    return {
        "timing_met": False,
        "error": str(failure),
        "suggested_clock_mhz": failure.suggested_clock_mhz,
        "figures": {name: Figure(slack, "estimated", route) for name, slack in slacks.items()},
    }


def _print_bitstream(bitstream: bitstreams.Bitstream) -> None:
    def cell(name: str) -> str:
        return f"{bitstream.figures[name].value:,}" if name in bitstream.figures else ""

    by_vivado = bitstream.placer == "vivado"
    whose = "Vivado's figures" if by_vivado else "Figures, with Project X-Ray's delays,"
    output.print_text(
        f"{bitstream.overlay} meets timing at {bitstream.clock_mhz:g} MHz on the {bitstream.board},"
        f" by the {bitstream.route} route. {whose} after routing:"
    )
    output.print_text()
    rows = [
        [title, cell(name), cell(f"engine_{name}")]
        for name, title in (_RESOURCES | _OTHER_FIGURES).items()
        if name in bitstream.figures
    ]
    titles = ["", "Whole design\nestimated", "Engine\nestimated"][: 3 if by_vivado else 2]
    output.print_table(titles, [row[: len(titles)] for row in rows])
    output.print_text()
    click.echo(f"Wrote {bitstream.bit}, {bitstream.hwh.name} and {bitstream.manifest.name}")
