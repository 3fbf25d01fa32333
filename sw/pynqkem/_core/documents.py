"""The one loader of our own file formats, each of which is a JSON schema and a version."""

import json
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from . import disk
from .errors import InvalidInput

Schema = dict[str, Any]
"""Its ``description`` ends the sentence "`name` must be ..."."""

TEXT: Schema = {"type": "string", "description": "text"}
NUMBER: Schema = {"type": "number", "description": "a finite number"}
INTEGER: Schema = {"type": "integer", "description": "an integer"}

_NEXT_PART = re.compile(r"""\.[ \t]*[\w"'-]""")
_MOST_PARTS = 100


def record(required: Mapping[str, Schema], optional: Mapping[str, Schema] | None = None) -> Schema:
    """Other keys are allowed, so that a format can grow within its version."""
    properties = {**required, **(optional or {})}
    return {**map_of({}), "required": list(required), "properties": properties}


def map_of(values: Schema) -> Schema:
    return {"type": "object", "description": "a table of names", "additionalProperties": values}


def list_of(items: Schema) -> Schema:
    return {"type": "array", "description": "a list", "items": items}


def one_of(*choices: str) -> Schema:
    return {"enum": list(choices), "description": " or ".join(choices)}


def or_null(schema: Schema) -> Schema:
    return schema | {"type": [schema["type"], "null"]}


def toml(text: str) -> dict[str, Any]:
    # A key lies on one line, and costs the parser time and memory by the square of its parts.
    for number, line in enumerate(text.split("\n"), 1):
        if len(_NEXT_PART.findall(line)) > _MOST_PARTS:
            raise InvalidInput(f"line {number} has more than {_MOST_PARTS} dotted parts")
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads(text)


@dataclass(frozen=True)
class Format:
    noun: str
    """Such as "manifest"."""
    schema: Schema
    remedy: str = ""
    """What to do about a file that cannot be read."""
    parse: Callable[[str], Any] = json.loads
    kind: str | None = None
    """The value of the key ``kind``, in a format that has one."""
    version: int = 1
    """The value of the key ``format``."""
    limit_mib: float = 1

    def load(self, path: Path) -> dict[str, Any]:
        """Raises InvalidInput, with the file's name and the place of its first fault."""
        article = "an" if self.noun[0] in "aeiou" else "a"
        data = disk.read(path, f"{article} {self.noun}", self.limit_mib)
        text = data.decode(json.detect_encoding(data), "replace")  # as json.loads would
        try:
            if not text.strip():
                raise InvalidInput("it is empty")
            return self.check(self.parse(text))
        except (ValueError, RecursionError) as error:
            reason = "it is nested too deeply" if isinstance(error, RecursionError) else error
            remedy = f"; {self.remedy}" if self.remedy else ""
            raise InvalidInput(f"cannot read the {self.noun} {path}: {reason}{remedy}") from None

    def check(self, document: object) -> dict[str, Any]:
        if not isinstance(document, dict) or (self.kind and document.get("kind") != self.kind):
            raise InvalidInput(f"this is no {self.noun}")
        version = document.get("format")
        if type(version) is not int or version != self.version:
            found = "none" if version is None else f"{version!r:.20}"
            raise InvalidInput(
                f"this release reads format {self.version}, and the file has {found}"
            )
        for fault in self._validator.iter_errors(document):
            place = list(map(str, fault.absolute_path))
            if fault.validator == "required":
                missing = next(key for key in fault.validator_value if key not in fault.instance)
                raise InvalidInput(f"`{'.'.join([*place, missing])}` is missing")
            raise InvalidInput(f"`{'.'.join(place)}` must be {fault.schema['description']}")
        return document

    @cached_property
    def _validator(self) -> Any:
        """JSON Schema's own numbers include NaN, and its integers 1.0."""
        import jsonschema  # Slow to import, and a KEM on cpu seldom needs it.

        draft = jsonschema.Draft7Validator
        types = draft.TYPE_CHECKER.redefine_many(
            {
                "integer": lambda _, value: type(value) is int and _is_finite(value),
                "number": lambda _, value: type(value) in (int, float) and _is_finite(value),
            }
        )
        return jsonschema.validators.extend(draft, type_checker=types)(self.schema)


def _is_finite(value: float) -> bool:
    """With room for arithmetic. The comparison also refuses NaN and huge integers."""
    return abs(value) < 1e100
