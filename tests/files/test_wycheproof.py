"""pynqkem kat on files in the shapes of Wycheproof's, with a peer's answers."""

import json
from functools import cache
from pathlib import Path

import pytest
from kyber_py import ml_kem

FILE = Path("a.json")
TYPES = ["MLKEMKeyGen", "MLKEMEncapsTest", "MLKEMTest", "MLKEMDecapsValidationTest"]


@cache
def peer_tests(size):
    """By type of group. The first of each is valid."""
    peer, seed, m = getattr(ml_kem, f"ML_KEM_{size}"), bytes(range(100, 164)), b"m" * 32
    ek, dk = peer.key_derive(seed)
    k, c = peer._encaps_internal(ek, m)
    forged = {"c": c[::-1], "K": peer.decaps(dk, c[::-1])}
    return {
        "MLKEMKeyGen": [("valid", {"seed": seed, "ek": ek, "dk": dk})],
        "MLKEMEncapsTest": [
            ("valid", {"ek": ek, "m": m, "c": c, "K": k}),
            ("invalid", {"ek": b"\x01\x0d\0" + ek[3:], "m": m, "c": b"", "K": b""}),
            ("invalid", {"ek": ek[:-1], "m": m, "c": b"", "K": b""}),
        ],
        "MLKEMTest": [
            ("valid", {"seed": seed, "ek": ek, "c": c, "K": k}),
            ("invalid", {"seed": seed[:32], "c": c, "K": b""}),
            ("invalid", {"seed": seed, "ek": ek, "c": c + b"\0", "K": b""}),
            ("invalid", {"seed": seed + b"\0", "c": c, "K": b""}),
            ("valid", {"seed": seed} | forged),
        ],
        "MLKEMDecapsValidationTest": [
            ("valid", {"dk": dk, "ek": ek, "c": c, "K": k}),
            ("invalid", {"dk": dk, "ek": ek, "c": c[:-1]}),
            ("invalid", {"dk": dk + b"\0", "ek": ek, "c": c}),
            ("invalid", {"dk": dk[:-64] + bytes(64), "ek": ek, "c": c}),
            ("valid", {"dk": dk, "c": c}),
        ],
    }


def write(kind, size=512, change=lambda tests: None):
    tests = [
        {"tcId": number, "flags": [], "result": result}
        | {name: value.hex() for name, value in values.items()}
        for number, (result, values) in enumerate(peer_tests(size)[kind], start=1)
    ]
    change(tests)
    group = {"type": kind, "parameterSet": f"ML-KEM-{size}", "tests": tests}
    FILE.write_text(json.dumps({"algorithm": "ML-KEM", "notes": {}, "testGroups": [group]}))
    return tests


def mismatches(cli):
    result = cli("kat", FILE, "--json")
    assert result.exit_code == 1
    (found,) = json.loads(result.stdout)["results"]
    return [(each["record"], each["field"]) for each in found["mismatches"]]


@pytest.mark.parametrize("size", [512, 768, 1024])
@pytest.mark.parametrize("kind", TYPES)
def test_each_of_the_twelve_shapes_passes(run, kind, size):
    tests = write(kind, size)
    assert f"ok    ML-KEM-{size}: {len(tests)} record" in run(f"kat {FILE}")


@pytest.mark.parametrize("kind", TYPES[1:])
def test_each_backend_refuses_the_invalid_cases(run, backend, kind):
    write(kind)
    assert run(f"kat {FILE} --backend {backend}").startswith("ok")


@pytest.mark.parametrize(
    ("kind", "field"),
    [*zip(TYPES, ["ek", "c", "ek", "K"], strict=True), *zip(TYPES, ["dk", "K", "K"], strict=False)],
)
def test_a_wrong_answer_fails(cli, kind, field):
    write(kind, change=lambda tests: tests[0].update({field: tests[0][field][::-1]}))
    assert mismatches(cli) == [(1, field.lower())]


@pytest.mark.parametrize("kind", TYPES)
def test_an_invalid_case_that_is_accepted_fails(cli, kind):
    write(kind, change=lambda tests: tests[0].update(result="invalid"))
    assert mismatches(cli) == [(1, "result")]


def test_a_valid_case_that_is_refused_fails(cli):
    write("MLKEMDecapsValidationTest", change=lambda tests: tests[3].update(result="valid"))
    assert mismatches(cli) == [(4, "result")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tests: tests[0].pop("K"), "tcId 1 has no K"),
        (lambda tests: tests[0].update(K="00"), "of tcId 1 has 1 bytes"),
        (lambda tests: tests[0].update(result="perhaps"), "unknown result"),
    ],
)
def test_a_bad_test_is_named(refusal, change, message):
    write("MLKEMTest", change=change)
    assert message in refusal(f"kat {FILE}")
