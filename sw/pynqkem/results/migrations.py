"""The first release's --json outputs and report.json, which were not yet result files."""

from pathlib import Path
from typing import Any

from .._core import disk, documents
from .._core.errors import InvalidInput
from . import files
from .model import Result

_OLDER = documents.Format("file of figures", documents.record({}))
_SHARED = ("backend", "target", "clock_mhz")
_NO_LABELS = ("format", "command", "clock_mhz", "fits")


def load_any(path: disk.PathArgument) -> Result:
    """Like ``load``, but also for the older shapes, which tell no date, machine or source hash."""
    file = disk.as_path(path)
    document = files.read_json(file)
    with disk.blaming(file):
        if isinstance(document, dict) and not files.is_result(document):
            document = _migrated(document, file)
        return files.parse(document)


def _migrated(old: dict[str, Any], file: Path) -> dict[str, Any]:
    command = old.get("command")
    if isinstance(old.get("provenance"), dict) and "logic_cells" in old:
        command, items = "synth", [_area(old, file)]
    elif command == "synth":
        items = [{name: value for name, value in old.items() if name != "device"}]
    elif isinstance(command, str) and isinstance(old.get("results"), list):
        shared = {name: old[name] for name in _SHARED if name in old}
        items = [shared | item for item in old["results"] if isinstance(item, dict)]
    else:
        return old
    _OLDER.check(old)
    rows = [row for row in map(_row, items) if row["figures"]]
    if not rows:
        raise InvalidInput("it has no figures that a report can read; save them with --save")
    return files.HEAD | {"command": f"pynqkem {command}", "rows": rows}


def _area(report: dict[str, Any], file: Path) -> dict[str, Any]:
    is_named = file.name.endswith(".report.json")
    name = file.name.removesuffix(".report.json") if is_named else file.absolute().parent.name
    figures = {
        key: {**report["provenance"], "value": value}
        for key, value in report.items()
        if key != "format" and type(value) in (int, float)
    }
    return {"overlay": name, "verilog_sha256": report.get("verilog_sha256"), **figures}


def _row(item: dict[str, Any]) -> dict[str, Any]:
    figures = {k: v for k, v in item.items() if isinstance(v, dict) and "value" in v}
    labels = {
        name: value
        for name, value in item.items()
        if isinstance(value, str | int | float) and name not in _NO_LABELS
    }
    route = next((each["route"] for each in figures.values() if each.get("route")), None)
    return {
        "labels": labels,
        "figures": figures,
        "clock_mhz": item.get("clock_mhz"),
        "route": route,
    }
