"""Figures that were not saved as a result: a command's --json output, or an overlay's report."""

from pathlib import Path
from typing import Any

from .._core import disk
from .._core.errors import InvalidInput
from . import files
from .model import Result

_JSON_FORMAT = 1
_SHARED_LABELS = ("backend", "target")


def load_any(path: disk.PathArgument) -> Result:
    """Only a result file tells its date, machine and source hash."""
    file = disk.as_path(path)
    document = files.read_json(file)
    with disk.blaming(file):
        if isinstance(document, dict) and not files.is_result(document):
            document = _as_result(document, file)
        return files.parse(document)


def _as_result(document: dict[str, Any], file: Path) -> object:
    command = document.get("command")
    if isinstance(document.get("provenance"), dict) and "logic_cells" in document:
        command, items = "synth", [_area(document, file)]
    elif command == "synth":
        items = [{name: value for name, value in document.items() if name != "device"}]
    elif isinstance(command, str) and isinstance(document.get("results"), list):
        shared = {
            name: document[name] for name in (*_SHARED_LABELS, "clock_mhz") if name in document
        }
        items = [shared | item for item in document["results"] if isinstance(item, dict)]
    else:
        return document
    if document.get("format") != _JSON_FORMAT:
        raise InvalidInput(f"this release reads format {_JSON_FORMAT}; upgrade pynqkem")
    rows = [row for row in map(_row, items) if row["figures"]]
    if not rows:
        raise InvalidInput("it has no figures that a report can read; save them with --save")
    return {
        "kind": files.KIND,
        "format": files.FORMAT,
        "command": f"pynqkem {command}",
        "rows": rows,
    }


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
        if isinstance(value, str | int | float)
        and name not in ("format", "command", "clock_mhz", "fits")
    }
    route = next((each["route"] for each in figures.values() if each.get("route")), None)
    return {
        "labels": labels,
        "figures": figures,
        "clock_mhz": item.get("clock_mhz"),
        "route": route,
    }
