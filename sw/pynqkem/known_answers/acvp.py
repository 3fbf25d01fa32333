"""NIST's ACVP vector sets for ML-KEM: whole, or as a prompt and its expected results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._core import names
from .._core.catalogue import Scheme
from .._core.errors import InvalidInput
from . import json_sets
from .json_sets import Members, get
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

_ADVICE = "give prompt.json together with its expectedResults.json, or internalProjection.json"


@dataclass(frozen=True)
class AcvpTest:
    number: int
    """Its tcId."""
    scheme: Scheme
    function: str
    values: dict[str, bytes]
    """In a decapsulation, d and z may stand for dk."""
    key_is_valid: bool | None
    """Whether the inputs must be accepted, where that is a part of the answer."""
    verdict_name: str = VERDICT


def decode(text: str) -> list[AcvpTest]:
    """At least one case."""
    return [case for vector_set in json_sets.decode(text) for case in cases(vector_set)]


def is_response(vector_set: Members) -> bool:
    return all(group.keys() <= {"tgid", "tests"} for _, group, _ in json_sets.groups(vector_set))


def is_prompt(vector_set: Members) -> bool:
    answers = {"k", VERDICT.lower(), *(("ek", "dk") if _is_keygen(vector_set) else ())}
    tests = (test for _, test in _tests(vector_set))
    return not is_response(vector_set) and not any(answers & test.keys() for test in tests)


def belong_together(prompt: Members, response: Members) -> bool:
    """The vsId is not enough, since all of NIST's samples have the same."""
    shared = {"vsid", "mode", "revision"} & prompt.keys() & response.keys()
    agree = all(str(prompt[key]).lower() == str(response[key]).lower() for key in shared)
    return agree and dict(_tests(prompt)).keys() == dict(_tests(response)).keys()


def cases(vector_set: Members, response: Members | None = None) -> Iterator[AcvpTest]:
    answers = dict(_tests(response)) if response else {}
    for where, group, tests in json_sets.groups(vector_set):
        if group.keys() <= {"tgid", "tests"} and tests:
            raise InvalidInput(f"this is an ACVP response, with answers but no inputs; {_ADVICE}")
        scheme = json_sets.scheme_of(group, where)
        function = "keyGen" if _is_keygen(vector_set) else get(group, "function", str, where)
        function = names.match(function, FUNCTIONS, "function")
        for number, test in tests:
            # Older releases give one dk for a whole group.
            members = {"dk": group.get("dk")} | answers.get(number, {}) | test
            yield _case(number, scheme, function, members)


def _tests(vector_set: Members) -> Iterator[tuple[int, Members]]:
    return (test for _, _, tests in json_sets.groups(vector_set) for test in tests)


def _is_keygen(vector_set: Members) -> bool:
    return str(vector_set.get("mode")).strip().lower() == "keygen"


def _case(number: int, scheme: Scheme, function: str, test: Members) -> AcvpTest:
    where = f"tcId {number}"
    inputs, answers = FUNCTIONS[function]
    if all(test.get(name.lower()) is None for name in answers):
        raise InvalidInput(
            f"{where} has no {' or '.join(answers)}: a prompt has no answers to check; {_ADVICE}"
        )
    if function == "decapsulation" and test["dk"] is None and "d" in test:
        inputs = ("d", "z", "c")
    values = read_values(test, [name for name in inputs + answers if name != VERDICT], where)
    if VERDICT in answers:
        # The key's length is part of what is tested, so any will do.
        return AcvpTest(number, scheme, function, values, get(test, VERDICT, bool, where))
    require_sizes(values, scheme, where)
    return AcvpTest(number, scheme, function, values, None)


def read_values(test: Members, fields: Sequence[str], where: str) -> dict[str, bytes]:
    return {
        name.lower(): from_hex(get(test, name, str, where), f"{name} of {where}") for name in fields
    }


def require_sizes(values: dict[str, bytes], scheme: Scheme, where: str) -> None:
    sizes = {
        "ek": scheme.public_key_bytes,
        "dk": scheme.secret_key_bytes,
        "c": scheme.ciphertext_bytes,
        "seed": scheme.keygen_coin_bytes,
    }
    for name, value in values.items():
        if len(value) != (size := sizes.get(name, 32)):  # d, z, m and k
            raise InvalidInput(
                f"{name} of {where} has {len(value):,} bytes, not the {size:,} of {scheme.name}"
            )
