"""Project Wycheproof's vectors for ML-KEM, as the ACVP cases that they amount to."""

from collections.abc import Iterator

from .._core import names
from . import acvp, json_sets
from .json_sets import Members, get

_TYPES = {
    "MLKEMKeyGen": ("keyGen", ["seed"], ["ek", "dk"], []),
    "MLKEMEncapsTest": ("encapsulation", ["ek", "m"], ["c", "K"], []),
    "MLKEMTest": ("decapsulation", ["seed", "c"], ["K"], ["ek"]),
    "MLKEMDecapsValidationTest": ("decapsulation", ["dk", "c"], [], ["K"]),
}
"""Of a group: ACVP's function, the inputs, the answers, and the answers that may be absent."""


def is_wycheproof(vector_set: Members) -> bool:
    """ACVP's groups have a testType instead."""
    return any("type" in group for _, group, _ in json_sets.groups(vector_set))


def cases(vector_set: Members) -> Iterator[acvp.AcvpTest]:
    for group_name, group, tests in json_sets.groups(vector_set):
        scheme = json_sets.scheme_of(group, group_name)
        kind = names.match(get(group, "type", str, group_name), _TYPES, "type of test group")
        function, inputs, answers, optional = _TYPES[kind]
        for number, test in tests:
            where = f"tcId {number}"
            result = names.match(get(test, "result", str, where), ["valid", "invalid"], "result")
            values = acvp.read_values(test, inputs, where)
            if result == "valid":
                given = [name for name in optional if name.lower() in test]
                values |= acvp.read_values(test, answers + given, where)
                acvp.require_sizes(values, scheme, where)
            if (seed := values.pop("seed", None)) is not None:
                values |= {"d": seed[:32], "z": seed[32:]}
            yield acvp.AcvpTest(number, scheme, function, values, result == "valid", "result")
