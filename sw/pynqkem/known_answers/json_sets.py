"""The JSON that ACVP and Wycheproof share: sets of groups of numbered tests."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .._core import names
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import InvalidInput
from ..files.pkix import OIDS

Members = dict[str, Any]
"""Of a JSON object, with its keys in lower case."""

# No JSON string spans lines, so this cannot match within one.
_COMMENT = re.compile(r"^[ \t]*(#|//)[^\r\n]*", re.MULTILINE)
_TYPE_NAMES = {str: "a string", list: "a list", bool: "true or false"}


def is_json(text: str) -> bool:
    return re.match(r"\{|\[\s*([][{]|\Z)", _COMMENT.sub("", text).lstrip()) is not None


def decode(text: str) -> list[Members]:
    """The vector sets, which hold at least one test."""
    document = _parse(text)
    # ACVP's protocol wraps a vector set in a list, after an object that gives its version.
    parts = document if isinstance(document, list) else [document]
    vector_sets = [part for part in parts if isinstance(part, dict) and "testgroups" in part]
    if not vector_sets:
        raise InvalidInput("this JSON is not ACVP's or Wycheproof's: it has no testGroups")
    for vector_set in vector_sets:
        algorithm = str(vector_set.get("algorithm", "ML-KEM"))
        if algorithm.strip().upper() != "ML-KEM":
            raise InvalidInput(f"these are vectors for {algorithm[:32]!r}, not for ML-KEM")
    if not sum(len(tests) for each in vector_sets for _, _, tests in groups(each)):
        raise InvalidInput("the file has no records: its testGroups hold no tests")
    return vector_sets


def _parse(text: str) -> Any:
    text = _COMMENT.sub("", text)
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        # A cut leaves at most the start of one string, number or word unread.
        if re.fullmatch(r'("[^"\r\n]*|[\w.-]+)?', text[error.pos :].strip()):
            raise InvalidInput(f"the file is truncated: its JSON stops at {place}") from None
        raise InvalidInput(f"the JSON is broken at {place}: {error.msg}") from None
    except InvalidInput:
        raise
    except (ValueError, RecursionError):
        raise InvalidInput("this JSON holds no vectors: too deep, or a number too long") from None


def _object(pairs: list[tuple[str, Any]]) -> Members:
    members: Members = {}
    for key, value in pairs:
        if key.lower() in members:
            raise InvalidInput(f"an object in the JSON gives {key[:32]!r} twice")
        members[key.lower()] = value
    return members


def get(holder: object, key: str, kind: type, where: str) -> Any:
    if not isinstance(holder, dict):
        raise InvalidInput(f"{where} is not a JSON object")
    value = holder.get(key.lower())
    if value is None:
        raise InvalidInput(f"{where} has no {key}")
    if type(value) is not kind:
        raise InvalidInput(f"{key} of {where} must be {_TYPE_NAMES[kind]}")
    return value


def groups(vector_set: Members) -> Iterator[tuple[str, Members, list[tuple[int, Members]]]]:
    """What to call each group, the group, and its tests with their numbers."""
    for index, group in enumerate(get(vector_set, "testGroups", list, "the vector set"), start=1):
        where = f"test group {index}"
        tests = get(group, "tests", list, where)
        yield where, group, [(_number(test, f"a test in {where}"), test) for test in tests]


def scheme_of(group: Members, where: str) -> Scheme:
    return find_scheme(names.match(get(group, "parameterSet", str, where), OIDS, "parameterSet"))


def _number(test: object, where: str) -> int:
    """The tcId, which other tools may have turned into "7" or 7.0."""
    if not isinstance(test, dict):
        raise InvalidInput(f"{where} is not a JSON object")
    if not (digits := re.fullmatch(r"([0-9]{1,18})(\.0)?", str(test.get("tcid")))):
        raise InvalidInput(f"{where} needs a whole number as its tcId")
    return int(digits[1])
