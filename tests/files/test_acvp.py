"""pynqkem kat on ACVP files."""

import itertools
import json
import re
from functools import cache
from pathlib import Path

import pytest
from cryptography_vectors import open_vector_file
from kyber_py.ml_kem import ML_KEM_512

FILE = Path("a.json")
# ACVP's functions, with the name of each field in cryptography-vectors.
PUBLISHED_FIELDS = [
    ("keyGen", {"d": "d", "z": "z", "ek": "pk", "dk": "sk"}),
    ("encapsulation", {"ek": "pk", "m": "msg", "c": "ct", "k": "ss"}),
    ("decapsulation", {"dk": "sk", "c": "ct", "k": "ss"}),
    ("decapsulation", {"dk": "sk", "c": "ct_n", "k": "ss_n"}),
]


@cache
def peer_values():
    d, z, m = (bytes([byte]) * 32 for byte in b"dzm")
    ek, dk = ML_KEM_512.key_derive(d + z)
    k, c = ML_KEM_512._encaps_internal(ek, m)
    forged = bytes(len(c))
    values = {"d": d, "z": z, "m": m, "ek": ek, "dk": dk, "k": k, "c": c, "forged": forged}
    values["rejection"] = ML_KEM_512.decaps(dk, forged)
    return {name: value.hex().upper() for name, value in values.items()}


def case(number, fields, **more):
    return {"tcId": number} | {name: peer_values()[name] for name in fields.split()} | more


def vector_set(mode, **tests_by_function):
    groups = [
        {"tgId": 1, "parameterSet": "ML-KEM-512", "function": function, "tests": tests}
        for function, tests in tests_by_function.items()
    ]
    return {"vsId": 1, "algorithm": "ML-KEM", "mode": mode, "testGroups": groups}


def keygen_set():
    document = vector_set("keyGen", none=[case(1, "d z ek dk")])
    del document["testGroups"][0]["function"]
    return document


def encap_decap_set():
    peer = peer_values()
    return vector_set(
        "encapDecap",
        encapsulation=[case(1, "ek m c k")],
        decapsulation=[case(2, "dk c k"), case(3, "dk", c=peer["forged"], k=peer["rejection"])],
        encapsulationKeyCheck=[
            case(4, "", ek=peer["ek"] + "00" * 416, testPassed=False),
            case(5, "", ek="010D00" + peer["ek"][6:], testPassed=False),  # a coefficient of q
            case(6, "ek", testPassed=True),
        ],
        decapsulationKeyCheck=[
            case(7, "dk", testPassed=True),
            case(8, "", dk=peer["dk"][:-128] + "00" * 64, testPassed=False),
        ],
    )


def find(document, number):
    tests = (test for group in document["testGroups"] for test in group["tests"])
    return next(test for test in tests if test["tcId"] == number)


@pytest.mark.parametrize(("make", "cases"), [(keygen_set, "1 record"), (encap_decap_set, "8 rec")])
def test_a_peers_answers_pass(run, backend, make, cases):
    FILE.write_text(json.dumps(make()))
    assert f"ok    ML-KEM-512: {cases}" in run(f"kat {FILE} --backend {backend}")


def published_sets(size, count):
    """The vectors that `cryptography` is tested with, which have a forged ciphertext each."""
    with open_vector_file(f"asymmetric/MLKEM/kat_MLKEM_{size}.rsp", "r") as file:
        texts = file.read().split("count = ")[1 : count + 1]
    records = [dict(re.findall(r"(\w+) = (\w+)", text)) for text in texts]
    numbers = itertools.count(1)
    for function, fields in PUBLISHED_FIELDS:
        tests = [
            {"tcId": next(numbers)} | {ours: record[theirs] for ours, theirs in fields.items()}
            for record in records
        ]
        group = {"parameterSet": f"ML-KEM-{size}", "function": function, "tests": tests}
        yield {"mode": "keyGen" if function == "keyGen" else "encapDecap", "testGroups": [group]}


@pytest.mark.parametrize("count", [10, pytest.param(200, marks=pytest.mark.full)])
def test_published_vectors_pass(run, backend, count):
    sizes = (512, 768, 1024)
    FILE.write_text(json.dumps([each for size in sizes for each in published_sets(size, count)]))
    output = run(f"kat {FILE} --json --backend {backend}")
    assert [(each["scheme"], each["records"]) for each in json.loads(output)["results"]] == [
        (f"ML-KEM-{size}", count * len(PUBLISHED_FIELDS)) for size in sizes
    ]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
        str.lower,
        lambda text: text.replace('"tcId": 2', '"tcId": "2"').replace('"tcId": 3', '"tcId": 3.0'),
        lambda text: "# a remark\n" + text.replace("\n", "\n  // another\n"),
        lambda text: f'[{{"acvVersion": "1.0"}}, {text}]',
    ],
)
def test_untidy_files_read_like_clean_ones(run, change):
    FILE.write_bytes(change(json.dumps(encap_decap_set(), indent=1)).encode())
    assert "8 records" in run(f"kat {FILE}")


def write_pair(document, folder):
    """Splits a vector set as NIST's server does, and gives the names of the two files."""
    answers = {"keyGen": "ek dk", "encapsulation": "c k", "decapsulation": "k"}
    results = []
    for group in document["testGroups"]:
        names = answers.get(group.get("function", "keyGen"), "testPassed").split()
        tests = [{"tcId": t["tcId"]} | {n: t.pop(n) for n in names} for t in group["tests"]]
        results.append({"tgId": group["tgId"], "tests": tests[::-1]})
    Path(folder).mkdir()
    Path(folder, "prompt.json").write_text(json.dumps(document))
    Path(folder, "results.json").write_text(json.dumps(document | {"testGroups": results}))
    return f"{folder}/prompt.json", f"{folder}/results.json"


def test_prompts_find_their_results_in_any_order(run):
    a, b = write_pair(keygen_set(), "a"), write_pair(encap_decap_set(), "b")
    assert f"8 records on cpu\n      from {b[0]} and {b[1]}" in run("kat", *b)
    results = json.loads(run("kat --json", b[1], a[0], b[0], a[1]))["results"]
    assert [(each["prompt"], each["file"], each["records"]) for each in results] == [
        (*a, 1),
        (*b, 8),
    ]


def test_a_wrong_result_is_blamed_on_its_own_file(cli):
    wrong = encap_decap_set()
    find(wrong, 2)["k"] = "00" * 32
    a, b = write_pair(encap_decap_set(), "a"), write_pair(wrong, "b")
    result = cli("kat", b[0], a[0], a[1], b[1])
    assert result.stdout.startswith(f"FAIL  ML-KEM-512: 8 records on cpu\n      from {b[0]} and")
    assert "tcId 2, k, byte 0" in result.stdout
    assert (result.exit_code, result.stderr.count("differs")) == (1, 1)
    assert f"{b[1]} differs" in result.stderr


def test_halves_that_are_no_pair(refusal):
    a, b = write_pair(keygen_set(), "a"), write_pair(encap_decap_set(), "b")
    c = write_pair(keygen_set() | {"vsId": 2}, "c")
    assert f"are not those of {b[1]}" in refusal("kat", a[0], b[1])
    assert f"are not those of {c[1]}" in refusal("kat", a[0], c[1])
    assert f"{b[1]}: this is an ACVP response" in refusal("kat", *a, b[1])
    assert "together with its expectedResults.json" in refusal("kat", *a, b[0])


def test_a_decapsulation_may_give_its_key_as_a_seed(run):
    tests = [case(1, "d z c k"), case(2, "dk c k")]
    FILE.write_text(json.dumps(vector_set("encapDecap", decapsulation=tests)))
    assert "ok    ML-KEM-512: 2 records" in run(f"kat {FILE}")


def test_a_group_may_share_one_secret_key(run):
    document = vector_set("encapDecap", decapsulation=[case(1, "c k")])
    document["testGroups"][0]["dk"] = peer_values()["dk"]
    FILE.write_text(json.dumps(document))
    assert "ok" in run(f"kat {FILE}")


@pytest.mark.parametrize(
    ("make", "number", "field", "byte"),
    [
        (keygen_set, 1, "ek", 799),
        (keygen_set, 1, "dk", 0),
        (encap_decap_set, 1, "c", 100),
        (encap_decap_set, 1, "k", 1),
        (encap_decap_set, 3, "k", 31),
    ],
)
def test_a_mismatch_names_case_field_and_byte(cli, make, number, field, byte):
    document = make()
    value = bytearray.fromhex(find(document, number)[field])
    value[byte] ^= 1
    find(document, number)[field] = value.hex()
    FILE.write_text(json.dumps(document))
    result = cli("kat", FILE)
    assert result.exit_code == 1
    assert f"tcId {number}, {field}, byte {byte}: the file says {value[byte]:#04x}" in result.stdout


@pytest.mark.parametrize("number", [4, 5, 6, 7, 8])
def test_a_wrong_verdict_on_a_key_fails(cli, number):
    document = encap_decap_set()
    find(document, number)["testPassed"] ^= True
    FILE.write_text(json.dumps(document))
    result = cli("kat", FILE, "--json")
    (mismatch,) = json.loads(result.stdout)["results"][0]["mismatches"]
    assert (result.exit_code, mismatch["record"], mismatch["field"]) == (1, number, "testPassed")


def test_a_refused_key_fails_an_encapsulation(cli):
    document = encap_decap_set()
    find(document, 1)["ek"] = find(document, 5)["ek"]
    FILE.write_text(json.dumps(document))
    assert "tcId 1, ek: the file says valid, but the result is invalid" in cli("kat", FILE).stdout


def test_count_and_scheme_choose_cases(run, refusal):
    FILE.write_text(json.dumps(encap_decap_set()))
    assert "2 records" in run(f"kat {FILE} --count 2 --scheme mlkem512")
    assert "no records for Kyber512" in refusal(f"kat {FILE} --scheme Kyber512")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: vector_set("keyGen", none=[case(1, "d z")]), "a prompt has no answers"),
        (lambda: vector_set("x", encapsulationKeyCheck=[case(1, "ek")]), "a prompt has no"),
        (lambda: {"testGroups": [{"tgId": 1, "tests": [case(1, "k")]}]}, "but no inputs"),
        (lambda: vector_set("keyGen"), "no records"),
        (lambda: vector_set("keyGen", none=[]), "no records"),
        (lambda: vector_set("keyGen", none=[7]), "is not a JSON object"),
        (lambda: vector_set("keyGen", none=[case(1, "d z ek")]), "tcId 1 has no dk"),
        (lambda: vector_set("keyGen", none=[case(1, "d ek dk", z=1)]), "must be a string"),
        (lambda: vector_set("keyGen", none=[case(1, "d ek dk", z="00")]), "not the 32"),
        (lambda: vector_set("keyGen", none=[case(1, "d ek dk", z="xy")]), "not hex"),
        (lambda: vector_set("x", decapsulationKeyCheck=[case(1, "dk", testPassed="no")]), "true"),
        (lambda: vector_set("x", signing=[case(1, "k")]), "unknown function"),
        (lambda: keygen_set() | {"algorithm": "ML-DSA"}, "'ML-DSA', not for ML-KEM"),
        (lambda: {"name": "something else"}, "no testGroups"),
        (list, "no testGroups"),
    ],
)
def test_a_bad_document_is_named(refusal, make, message):
    FILE.write_text(json.dumps(make()))
    assert message in refusal(f"kat {FILE}")


def test_broken_json_is_named(refusal):
    text = json.dumps(encap_decap_set(), indent=1)
    for cut in [*range(1, 200, 3), len(text) // 2, text.rindex("alse"), len(text) - 1]:
        FILE.write_text(text[:cut])
        assert "truncated" in refusal(f"kat {FILE}")
    for content, message in [
        (text.replace(",", "", 1), "broken at line 3"),
        (text.replace('"m"', '"k"'), "gives 'k' twice"),
        (f"```json\n{text}\n```", "Markdown"),
        ("[" * 100_000, "too deep"),
    ]:
        FILE.write_text(content)
        assert message in refusal(f"kat {FILE}")
