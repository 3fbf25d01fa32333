"""A build: emit a folder, run AMD's tools in it, and keep the results only if all went well."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hlsflow

from .._core import disk
from .._core.errors import InvalidInput
from ..overlays import bitstreams
from . import emit, tools, vitis

IP_FOLDER = Path("ip")

_IP_DESCRIPTION = "component.xml"
_REPORTS = ("timing", "utilisation", "engine_utilisation", "power")


class TimingFailed(Exception):
    """The routed design is too slow for its clock. `suggested_clock_mhz` may be None."""

    def __init__(self, failure_file: Path | None = None, **failure: Any) -> None:
        """From the file that Vivado's script leaves, or from its four keys."""
        where = ""
        if failure_file:
            failure = json.loads(failure_file.read_bytes())
            where = f" (the paths are in {failure_file.parent / 'reports' / 'timing.rpt'})"
        super().__init__(failure["message"] + where)
        self.setup_slack_ns: float = failure["setup_slack_ns"]
        self.hold_slack_ns: float = failure["hold_slack_ns"]
        self.suggested_clock_mhz: float | None = failure["suggested_clock_mhz"]


def find_tools(recipe: emit.Recipe) -> dict[str, tools.Tool]:
    """The tool for each of the recipe's scripts."""
    found = {}
    if vitis.SCRIPT in recipe.scripts():
        found[vitis.SCRIPT] = tools.find_hls()
    if others := [script for script in recipe.scripts() if script not in found]:
        found |= dict.fromkeys(others, tools.find_vivado())
    return found


def build_bitstream(
    recipe: emit.Recipe, programs: Mapping[str, tools.Tool], root: Path, progress: hlsflow.Progress
) -> bitstreams.Bitstream:
    """Into `root`/<board>/, with Vivado's reports in reports/ there."""
    name, folder = recipe.overlay.name, root / recipe.board.name
    reports = [folder / "reports" / f"{name}_{report}.rpt" for report in _REPORTS]
    places = reserve(recipe, root, *reports)
    with _built(recipe, programs, progress) as work:
        made = _read_result(work / bitstreams.FOLDER / recipe.board.name)
        files = [made.bit, made.hwh, made.manifest]
        files += [work / "reports" / f"{report}.rpt" for report in _REPORTS]
        with outputs_at(places) as outputs:
            outputs.write(*(file.read_bytes() for file in files))
    return bitstreams.read(places[0])


def build_ip(
    recipe: emit.Recipe, programs: Mapping[str, tools.Tool], root: Path, progress: hlsflow.Progress
) -> Path:
    """Into `root`/<board>/<overlay>/, which is returned."""
    folder = root / recipe.board.name / recipe.overlay.name
    _make_folder(folder.parent)
    if folder.exists() and not (folder / _IP_DESCRIPTION).is_file():
        raise InvalidInput(f"cannot write {folder}: it exists, and is not packaged IP")
    with (
        _built(recipe, programs, progress) as work,
        tempfile.TemporaryDirectory(prefix=".pynqkem-", dir=folder.parent) as scratch,
    ):
        draft = Path(scratch, "new")
        shutil.copytree(work / IP_FOLDER, draft)
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    return folder


def reserve(recipe: emit.Recipe, root: Path, *more: Path) -> list[Path]:
    """The places of a bitstream's three files, and then ``more``.

    A bad one is refused before the long wait. No draft stays, for a killed build to leave behind.
    """
    folder = root / recipe.board.name
    places = [*(folder / f"{recipe.overlay.name}{end}" for end in bitstreams.SUFFIXES), *more]
    for place in places:
        _make_folder(place.parent)
    with outputs_at(places):
        return places


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot write {folder}: {error.strerror}") from error


@contextmanager
def outputs_at(paths: list[Path]) -> Iterator[disk.Outputs]:
    with disk.Outputs(force=True) as outputs:
        for path in paths:
            outputs.add(path)
        yield outputs


@contextmanager
def _built(
    recipe: emit.Recipe, programs: Mapping[str, tools.Tool], progress: hlsflow.Progress
) -> Iterator[Path]:
    """The folder where the scripts have run. It stays if one of them fails, for its logs.

    It is not under the user's folder, whose name may have characters that the tools refuse.
    """
    work = Path(tempfile.mkdtemp(prefix="pynqkem_"))
    try:
        emit.emit(work, [recipe], progress)
    except BaseException:
        work.rmdir()
        raise
    for script in recipe.scripts():
        try:
            log = programs[script].run(script, work, progress=progress)
        except tools.ToolFailed:
            if (failure := work / "timing_failure.json").exists():
                raise TimingFailed(failure) from None
            raise
        if not (work / IP_FOLDER / _IP_DESCRIPTION).is_file():
            raise tools.ToolFailed(programs[script].name, ["it made no IP"], log)
    yield work
    shutil.rmtree(work, ignore_errors=True)


def _read_result(folder: Path) -> bitstreams.Bitstream:
    # Not by name, which Tcl spells in its own encoding.
    for manifest in folder.glob("*.json"):
        return bitstreams.read(manifest)
    raise hlsflow.FlowError(f"Vivado ended without writing a bitstream in {folder}")
