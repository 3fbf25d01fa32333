"""NIST's ACVP vector sets for ML-KEM, with inputs and answers: internalProjection.json."""

import json
import re
from dataclasses import dataclass
from typing import Any

from .._core import names
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import InvalidInput
from ..files.pkix import OIDS
from .rsp import from_hex

VERDICT = "testPassed"
FUNCTIONS = {
    "keyGen": (("d", "z"), ("ek", "dk")),
    "encapsulation": (("ek", "m"), ("c", "k")),
    "decapsulation": (("dk", "c"), ("k",)),
    "encapsulationKeyCheck": (("ek",), (VERDICT,)),
    "decapsulationKeyCheck": (("dk",), (VERDICT,)),
}
"""The inputs and the answers of each."""

_ADVICE = "use internalProjection.json, which has both inputs and answers"
# No JSON string spans lines, so this cannot match within one.
_COMMENT = re.compile(r"^[ \t]*(#|//)[^\r\n]*", re.MULTILINE)
_TYPE_NAMES = {str: "a string", list: "a list", bool: "true or false"}


@dataclass(frozen=True)
class AcvpTest:
    number: int
    """Its tcId."""
    scheme: Scheme
    function: str
    values: dict[str, bytes]
    key_is_valid: bool | None
    """The answer of a key check."""


def is_json(text: str) -> bool:
    return re.match(r"\{|\[\s*([][{]|\Z)", _COMMENT.sub("", text).lstrip()) is not None


def decode(text: str) -> list[AcvpTest]:
    """At least one case."""
    document = _parse(text)
    # The protocol wraps a vector set in a list, after an object that gives its version.
    parts = document if isinstance(document, list) else [document]
    vector_sets = [part for part in parts if isinstance(part, dict) and "testgroups" in part]
    if not vector_sets:
        raise InvalidInput("this JSON is not an ACVP vector set: it has no testGroups")
    cases = [case for vector_set in vector_sets for case in _cases_of_set(vector_set)]
    if not cases:
        raise InvalidInput("the file has no records: its testGroups hold no tests")
    return cases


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
        raise InvalidInput("this JSON is not ACVP: too deep, or a number too long") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key.lower() in members:
            raise InvalidInput(f"an object in the JSON gives {key[:32]!r} twice")
        members[key.lower()] = value
    return members


def _get(holder: object, key: str, kind: type, where: str) -> Any:
    if not isinstance(holder, dict):
        raise InvalidInput(f"{where} is not a JSON object")
    value = holder.get(key.lower())
    if value is None:
        raise InvalidInput(f"{where} has no {key}")
    if type(value) is not kind:
        raise InvalidInput(f"{key} of {where} must be {_TYPE_NAMES[kind]}")
    return value


def _number(test: object, where: str) -> int:
    """The tcId, which other tools may have turned into "7" or 7.0."""
    if not isinstance(test, dict):
        raise InvalidInput(f"{where} is not a JSON object")
    if not (digits := re.fullmatch(r"([0-9]{1,18})(\.0)?", str(test.get("tcid")))):
        raise InvalidInput(f"{where} needs a whole number as its tcId")
    return int(digits[1])


def _cases_of_set(vector_set: dict[str, Any]) -> list[AcvpTest]:
    algorithm = str(vector_set.get("algorithm", "ML-KEM"))
    if algorithm.strip().upper() != "ML-KEM":
        raise InvalidInput(f"these are ACVP vectors for {algorithm[:32]!r}, not for ML-KEM")
    is_keygen = str(vector_set.get("mode")).strip().lower() == "keygen"

    cases = []
    for index, group in enumerate(_get(vector_set, "testGroups", list, "the vector set"), start=1):
        where = f"test group {index}"
        tests = _get(group, "tests", list, where)
        if group.keys() <= {"tgid", "tests"} and tests:
            raise InvalidInput(f"this is an ACVP response, with answers but no inputs; {_ADVICE}")
        name = names.match(_get(group, "parameterSet", str, where), OIDS, "parameterSet")
        function = "keyGen" if is_keygen else _get(group, "function", str, where)
        function = names.match(function, FUNCTIONS, "function")
        scheme = find_scheme(name)
        for test in tests:
            number = _number(test, f"a test in {where}")
            # Older releases give one dk for a whole group.
            cases.append(_case(number, scheme, function, {"dk": group.get("dk")} | test))
    return cases


def _case(number: int, scheme: Scheme, function: str, test: dict[str, Any]) -> AcvpTest:
    where = f"tcId {number}"
    inputs, answers = FUNCTIONS[function]
    if all(test.get(name.lower()) is None for name in answers):
        raise InvalidInput(
            f"{where} has no {' or '.join(answers)}: a prompt has no answers to check; {_ADVICE}"
        )
    values = {
        name: from_hex(_get(test, name, str, where), f"{name} of {where}")
        for name in inputs + answers
        if name != VERDICT
    }
    if VERDICT in answers:
        # The key's length is part of what is tested, so any will do.
        return AcvpTest(number, scheme, function, values, _get(test, VERDICT, bool, where))

    sizes = {
        "ek": scheme.public_key_bytes,
        "dk": scheme.secret_key_bytes,
        "c": scheme.ciphertext_bytes,
    }
    for name, value in values.items():
        if len(value) != (size := sizes.get(name, 32)):  # d, z, m and k
            raise InvalidInput(
                f"{name} of {where} has {len(value):,} bytes, not the {size:,} of {scheme.name}"
            )
    return AcvpTest(number, scheme, function, values, None)
