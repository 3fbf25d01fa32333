"""Whatever a file holds, its reader gives a result or InvalidInput, and never quotes a key."""

import base64
import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pynqkem import KEM, InvalidInput, known_answers, overlays
from pynqkem.files import key_files, keys
from pynqkem.known_answers import rsp, vector_files
from pynqkem.overlays import bitstreams, reports

SCHEME = "ML-KEM-512"
SEED = bytes(range(100, 164))

# Every example overwrites the one file in the test's folder.
examples = settings(max_examples=60, suppress_health_check=list(HealthCheck))


@cache
def good_files():
    with KEM(SCHEME, "cpu") as kem:
        scheme, (pk, sk) = kem.scheme, kem.keygen(coins=SEED)
        ct, ss = kem.encaps(pk, coins=SEED[:32])
        record = known_answers.run(kem, [bytes(48)])[0].fields
    test = {"tcId": 1, "ek": pk.hex(), "m": SEED[:32].hex(), "c": ct.hex(), "k": ss.hex()}
    group = {"tgId": 1, "parameterSet": SCHEME, "function": "encapsulation", "tests": [test]}
    manifest = dict.fromkeys(["overlay", "family", "board", "source_sha256"], "x") | {
        "format": 1,
        "route": "open",
        "clock_mhz": 100,
        "dma_base": 4096,
        "reset_base": 8192,
        "figures": {"luts": 7},
        "tools": {"vivado": "x"},
        "bit_bytes": 0,
    }
    acvp = {"algorithm": "ML-KEM", "mode": "encapDecap", "testGroups": [group]}
    seeded = {"tcId": 1, "seed": SEED.hex(), "c": ct.hex(), "K": ss.hex(), "result": "valid"}
    wycheproof = {"testGroups": [{"type": "MLKEMTest", "parameterSet": SCHEME, "tests": [seeded]}]}
    return {
        "public.pem": keys.encode_public(scheme, pk, Path("a.pem")),
        "public.der": keys.encode_public(scheme, pk, Path("a.der")),
        "public.raw": pk,
        "secret.pem": keys.encode_secret(scheme, sk, SEED, Path("a.pem")),
        "secret.der": keys.encode_secret(scheme, sk, SEED, Path("a.der")),
        "secret.raw": sk,
        "vectors.rsp": rsp.encode(scheme, [record]),
        "vectors.json": json.dumps(acvp, indent=1).encode(),
        "wycheproof.json": json.dumps(wycheproof, indent=1).encode(),
        "overlay.toml": (overlays.OVERLAYS / "newhope" / "overlay.toml").read_bytes(),
        "report.json": (overlays.OVERLAYS / "newhope" / "report.json").read_bytes(),
        "manifest.json": json.dumps(manifest, indent=1).encode(),
    }


def read_vectors(path):
    for suite in vector_files.load(path, None, None):
        with KEM(suite.scheme, "cpu") as kem:
            suite.check(kem, lambda *_: None)


def read_report(path):
    folder = path.resolve().parent
    report = reports.load_report(overlays.Overlay(folder.name, folder, "", "", None))
    return report.figures(), report.overflows(), report.to_json()


def read_manifest(path):
    for suffix in ".bit", ".hwh":
        path.with_suffix(suffix).touch()
    return bitstreams.read(path)


READERS = {
    "public": lambda path: key_files.read_public_key(path, SCHEME),
    "secret": lambda path: key_files.read_secret_key(path, SCHEME),
    "vectors": read_vectors,
    "wycheproof": read_vectors,
    "overlay": overlays.load,
    "report": read_report,
    "manifest": read_manifest,
}
NAMES = [
    *(f"{key}.{form}" for key in ("public", "secret") for form in ("pem", "der", "raw")),
    *["vectors.rsp", "vectors.json", "wycheproof.json"],
    *["overlay.toml", "report.json", "manifest.json"],
]


def read(name, content):
    path = Path(name)
    path.write_bytes(content)
    return READERS[path.stem](path)


def is_read_or_refused(name, content):
    message = ""
    try:
        read(name, content)
    except InvalidInput as error:
        message = str(error)
    if name.startswith("secret"):
        forms = [SEED[8:16].decode(), SEED[8:16].hex(), base64.b64encode(SEED[8:17]).decode()]
        assert not any(form in message for form in forms)


@pytest.mark.parametrize("name", NAMES)
def test_the_undamaged_file_is_read(name):
    read(name, good_files()[name])


PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\"'#=,.-[]{}\\\x30\x80\xff"),
    *[b"\xef\xbb\xbf", b"\\u0000", b"\\ud800", b"\x84\xff\xff\xff\xff", b"e999", b"9" * 5000],
    *[b"-----END PRIVATE KEY-----", b"-----BEGIN PUBLIC KEY-----", b"count = 0\n"],
]
# A place, how many bytes go, and what comes instead. Most structure lies near a file's start.
splices = st.tuples(
    st.integers(0, 40) | st.integers(0, 10_000),
    st.sampled_from([0, 1, 1, 2, 30, 10_000]),
    st.binary(max_size=2) | st.sampled_from(PIECES),
)


@pytest.mark.parametrize("name", NAMES)
@examples
@given(changes=st.lists(splices, min_size=1, max_size=3))
def test_damaged_bytes(name, changes):
    content = good_files()[name]
    for place, length, piece in changes:
        at = place % (len(content) + 1)
        content = content[:at] + piece + content[at + length :]
    is_read_or_refused(name, content)


def places(document):
    """Each container in the document, with each of its keys."""
    if isinstance(document, dict | list):
        for key in list(document) if isinstance(document, dict) else range(len(document)):
            yield document, key
            yield from places(document[key])


values = st.recursive(
    st.sampled_from([None, True, -1, 10**400, 0.5, float("nan"), "", "\0", "\ud800", "00", "x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("tests"), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("name", [name for name in NAMES if name.endswith(".json")])
@examples
@given(place=st.integers(0, 1000), value=values)
def test_any_value_anywhere_in_json(name, place, value):
    document = json.loads(good_files()[name])
    found = list(places(document))
    holder, key = found[place % len(found)]
    holder[key] = value
    is_read_or_refused(name, json.dumps(document).encode())


TOML_VALUES = ["true", "-1", "9" * 400, "nan", "1979-05-27", "[]", "{}", '""', '"\\u0000"', '"/"']


@pytest.mark.parametrize("value", [*TOML_VALUES, f'"{"x" * 5000}"'], ids=lambda value: value[:10])
def test_any_value_anywhere_in_toml(value):
    lines = good_files()["overlay.toml"].decode().splitlines()
    for number, line in enumerate(lines):
        changed = [*lines[:number], f"{line.partition('=')[0]}= {value}", *lines[number + 1 :]]
        is_read_or_refused("overlay.toml", "\n".join(changed).encode())


@pytest.mark.parametrize("start", [b"", b"a = "])
@pytest.mark.parametrize("name", NAMES)
def test_deep_nesting(name, start):
    with pytest.raises(InvalidInput):
        read(name, start + b"[" * 50_000)
