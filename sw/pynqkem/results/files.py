"""Result files. docs/results.md describes the format."""

import json
from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from .._core import disk
from .._core.errors import InvalidInput
from .._core.figures import Figure, Source
from .model import Label, Result, Row

KIND = "pynqkem result"
FORMAT = 1
_MAX_MIB = 32
_SOURCES = get_args(Source)


def save(result: Result, path: disk.PathArgument) -> None:
    """The file appears whole or not at all, and replaces any of that name."""
    content = encode(result)
    with disk.Outputs(force=True) as outputs:
        outputs.add(disk.as_path(path))
        outputs.write(content)


def load(path: disk.PathArgument) -> Result:
    file = disk.as_path(path)
    document = read_json(file)
    with disk.blaming(file):
        return parse(document)


def encode(result: Result) -> bytes:
    """A line a row, so that a change to a stored file is easy to read."""
    head = {"kind": KIND, "format": FORMAT, **vars(result)}
    del head["rows"]
    lines = [f'  "{name}": {_as_json(value)},' for name, value in head.items()]
    rows = ",\n".join(f"    {_as_json(vars(row))}" for row in result.rows)
    text = "\n".join(["{", *lines, '  "rows": [', rows, "  ]", "}", ""])
    parse(json.loads(text))  # What could not be read again is not written.
    return text.encode()


def shape(result: Result) -> dict[str, Any]:
    """The keys that make another document a result file too. Its ``command`` may be a bare name."""
    document: dict[str, Any] = json.loads(encode(result))
    document["command_line"] = document.pop("command")
    return document


def _as_json(value: object) -> str:
    def plain(other: Any) -> object:
        if isinstance(other, np.generic):
            return other.item()
        return asdict(other) if isinstance(other, Figure) else dict(other)

    return json.dumps(value, default=plain)


def read_json(path: disk.PathArgument) -> object:
    file = disk.as_path(path)
    data = disk.read(file, "a result file", _MAX_MIB)
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        reason = "it is empty" if not data.strip() else error
        raise InvalidInput(f"{file}: expected JSON, as --save writes it: {reason}") from None


def is_result(document: object) -> bool:
    return isinstance(document, dict) and document.get("kind") == KIND


def parse(document: object) -> Result:
    if not isinstance(document, dict) or not is_result(document):
        raise InvalidInput("this is no result file; a command's --save option writes one")
    if document.get("format") != FORMAT:
        raise InvalidInput(
            f"this release reads results of format {FORMAT}; upgrade pynqkem to read this one"
        )
    machine = _field(document, "machine", dict, {})
    notes = _field(document, "notes", list, [])
    rows = []
    for number, row in enumerate(_field(document, "rows", list), start=1):
        try:
            rows.append(parse_row(row))
        except InvalidInput as error:
            raise InvalidInput(f"row {number}: {error}") from None
    return Result(
        _text(document.get("command_line", document.get("command")), "`command`"),
        tuple(rows),
        _text(document.get("version", ""), "`version`"),
        _text(document.get("date", ""), "`date`"),
        {_text(name, "a name"): _text(words, "`machine`") for name, words in machine.items()},
        tuple(_text(note, "a note") for note in notes),
    )


def parse_row(row: object) -> Row:
    if not isinstance(row, dict):
        raise InvalidInput("expected an object with `labels` and `figures`")
    labels, figures = _field(row, "labels", dict), _field(row, "figures", dict)
    clock = row.get("clock_mhz")
    return Row(
        {_text(name, "a name"): _label(name, value) for name, value in labels.items()},
        {_text(name, "a name"): _figure(name, value) for name, value in figures.items()},
        _optional_text(row, "source_sha256"),
        None if clock is None else _number(clock, "`clock_mhz`"),
        _optional_text(row, "route"),
    )


def _field(document: dict[str, Any], name: str, kind: type, default: object = None) -> Any:
    value = document.get(name, default)
    if not isinstance(value, kind):
        raise InvalidInput(f"`{name}` must be {'a list' if kind is list else 'an object'}")
    return value


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{what} must be text")
    return value.encode(errors="replace").decode()  # JSON can spell half a surrogate pair.


def _optional_text(document: dict[str, Any], name: str) -> str | None:
    return None if document.get(name) is None else _text(document[name], f"`{name}`")


def _number(value: object, what: str) -> float:
    # The comparison also refuses NaN, and integers that no float holds.
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e100:
        raise InvalidInput(f"{what} must be a finite number")
    return value


def _label(name: str, value: object) -> Label:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return _text(value, "a label")
    return _number(value, f"the label {name!r}, unless it is text,")


def _figure(name: str, figure: object) -> Figure:
    if not isinstance(figure, dict) or figure.get("source") not in _SOURCES:
        raise InvalidInput(f"the figure {name!r} needs a `source`, one of {', '.join(_SOURCES)}")
    value = _number(figure.get("value"), f"the value of {name!r}")
    return Figure(value, figure["source"], _optional_text(figure, "route"))
