"""Folders of sources and Tcl that become IP or a bitstream with only AMD's tools."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import hlsflow

from .. import overlays
from .._core.errors import InvalidInput
from ..overlays import bitstreams, boards
from . import vitis, wrapper

PACKAGE_SCRIPT = "package.tcl"
BUILD_SCRIPT = "build.tcl"

_TCL = overlays.HW / "vivado"
_BUILD_FILES = (
    BUILD_SCRIPT,
    "block_design.tcl",
    "reports.tcl",
    "results.tcl",
    "reset_gate.v",
    "coherent_access.v",
)


@dataclass(frozen=True)
class Recipe:
    overlay: overlays.Overlay
    board: boards.BoardType
    route: str
    divisor: int
    """Of the board's PLL."""
    ip_only: bool = False

    @property
    def clock_mhz(self) -> float:
        return round(self.board.pll_mhz / self.divisor, 3)

    def scripts(self) -> list[str]:
        """In the order in which they run. The first leaves the IP in ip/."""
        first = vitis.SCRIPT if self.route == "vitis" else PACKAGE_SCRIPT
        return [first] if self.ip_only else [first, BUILD_SCRIPT]


def emit(
    folder: Path, recipes: Sequence[Recipe], progress: hlsflow.Progress | None = None
) -> list[Path]:
    """One recipe fills the folder itself, and several get a folder each in it. All or nothing."""
    places = [recipe.overlay.name for recipe in recipes] if len(recipes) > 1 else ["."]
    with _filling(folder) as draft:
        for recipe, place in zip(recipes, places, strict=True):
            _write(draft / place, recipe, progress)
    return [folder / place for place in places]


@contextmanager
def _filling(folder: Path) -> Iterator[Path]:
    """The folder must be new or empty: an older build's IP would pass for the new sources'."""
    try:
        with ExitStack() as undo:
            if not folder.exists():
                folder.mkdir(parents=True)
                undo.callback(shutil.rmtree, folder)
            elif any(folder.iterdir()):
                raise InvalidInput(f"{folder} is not empty; name a new folder, or remove this one")
            with tempfile.TemporaryDirectory(prefix=".pynqkem-", dir=folder) as draft:
                yield Path(draft)
                for entry in list(Path(draft).iterdir()):
                    entry.rename(folder / entry.name)
            undo.pop_all()
    except OSError as error:
        raise InvalidInput(f"cannot write {folder}: {error.strerror}") from error


def _write(folder: Path, recipe: Recipe, progress: hlsflow.Progress | None) -> None:
    design = recipe.overlay.design
    contents = list(design.contents())
    texts = {"README.txt": _readme(recipe)}
    copies = [] if recipe.ip_only else [*_BUILD_FILES, f"{recipe.board.architecture}.tcl"]
    if recipe.route == "vitis":
        vitis.emit(folder, design, recipe.board.part, recipe.clock_mhz)
    else:
        verilog = hlsflow.build_verilog(design, progress=progress).read_text(encoding="utf-8")
        texts |= {"rtl/design.v": verilog, "rtl/wrapper.v": wrapper.wrap(design.top, verilog)}
        copies.append(PACKAGE_SCRIPT)
    if copies:
        texts["settings.tcl"] = _settings(recipe)
        texts |= {name: (_TCL / name).read_text("utf-8") for name in ("common.tcl", *copies)}
    design.check_unchanged(contents)
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", errors="replace")


def _settings(recipe: Recipe) -> str:
    overlay, board = recipe.overlay, recipe.board
    settings = {
        "overlay": overlay.name,
        "engine": vitis.vlnv(overlay.design),
        "wrapper": wrapper.module_name(overlay.design.top),
        "board": board.name,
        "part": board.part,
        "architecture": board.architecture,
        "dma_base": f"0x{board.dma_base:08X}",
        "reset_base": f"0x{board.reset_base:08X}",
        "crystal_mhz": board.crystal_mhz,
        "pll_mhz": float(board.pll_mhz),
        "divisor": recipe.divisor,
        "max_divisor": boards.MAX_DIVISOR,
        "clock_mhz": recipe.clock_mhz,
    }
    manifest = bitstreams.manifest_of(overlay, board, recipe.route)
    members = {name: json.dumps(value) for name, value in manifest.items()}
    return (
        "# Written by `pynqkem build`. Emit the folder again rather than change a value here.\n"
        f"array set settings {_tcl_pairs(settings)}\n"
        "# The part of the manifest that is known before the build. The values are JSON.\n"
        f"set settings(manifest) {_tcl_pairs(members)}\n"
    )


def _tcl_pairs(pairs: Mapping[str, object]) -> str:
    lines = [f"    {name} {tcl_word(str(value))} \\\n" for name, value in pairs.items()]
    return f"[list \\\n{''.join(lines)}]"


def tcl_word(text: str) -> str:
    """One word of ASCII that Tcl reads as this text, in any system encoding."""

    def escape(character: re.Match[str]) -> str:
        if character[0] in '"$[]\\':
            return f"\\{character[0]}"
        units = character[0].encode("utf-16-be", "surrogatepass").hex(" ", 2)
        return "".join(f"\\u{unit}" for unit in units.split())

    return '"' + re.sub(r'["$\[\]\\]|[^ -~]', escape, text) + '"'


def commands(recipe: Recipe) -> list[str]:
    """What to type in the folder."""
    return [
        f"vitis-run --mode hls --tcl {script}"
        if script == vitis.SCRIPT
        else f"vivado -mode batch -source {script}"
        for script in recipe.scripts()
    ]


def _readme(recipe: Recipe) -> str:
    name, board = recipe.overlay.name, recipe.board.name
    paragraphs = [
        f"pynqkem's overlay {name} for the {board} at {recipe.clock_mhz:g} MHz,"
        f" by the {recipe.route} route.",
        "Keep this folder on a short path of letters, digits and underscores: AMD's tools\n"
        "support no other. On Linux source their settings64.sh; on Windows run settings64.bat.\n"
        "Then run, in this folder:",
        "\n".join(f"    {command}" for command in commands(recipe)),
    ]
    if recipe.route == "vitis":
        paragraphs.append(f"Where there is no vitis-run, use `vitis_hls -f {vitis.SCRIPT}`.")
    paragraphs.append(f"The IP, {vitis.vlnv(recipe.overlay.design)}, appears in ip/.")
    if not recipe.ip_only:
        paragraphs.append(
            f"The .bit, the .hwh and the manifest appear in bitstreams/{board}/, and Vivado's\n"
            "reports in reports/. Copy bitstreams/ to the board, and run pynqkem beside it."
        )
    return "\n\n".join(paragraphs) + "\n"
