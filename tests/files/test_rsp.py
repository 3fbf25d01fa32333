"""pynqkem kat on .rsp files, and --write."""

import gzip
import hashlib
import json
import re
from pathlib import Path

import pytest
from cryptography_vectors import open_vector_file

import pynqkem
from pynqkem import KEM

# SHA-256 of the authors' files of 100 records. docs/cli.md names their sources.
PUBLISHED = {
    "NewHope512-CPA": "857f9ad02e25e7764604adc30501b31f0e516c292a166e54dbe80e81fd249d87",
    "NewHope512-CCA": "abcd4809dd7580c281a91b41345d7866944c49124b6381f52633d3b5a2203944",
    "NewHope1024-CPA": "03d289c0b6ea93aa415120a4d5b211950096bd066d3bc31602bc1d839a2e7932",
    "NewHope1024-CCA": "74bb5fa3bf0795dcc72cda56816b76a0abf2dca428a4fbf45a213fb14d577d16",
    "FrodoKEM-640-AES": "ed46a5054b2dca53d60df524ffe3a7f8dfbee58c12ea6465a8ef7d59f8c2fbf4",
    "FrodoKEM-640-SHAKE": "712ed35063d8b8329f610c42d6e3037cd1c24346f85f21651e927d6cb7057b0d",
    "FrodoKEM-976-AES": "d1bc19050269a99bfa84038ad466688428ebc98417ba35b48a06f3c05aefc9bd",
    "FrodoKEM-976-SHAKE": "e29858b32dbd88f926e2a45d3d464812642e1df7cd45fcf9c3db4b4c683f45f0",
    "FrodoKEM-1344-AES": "1c866df7985ef3e3ca1402d046778d49c643ec584b8bf25b30baf7a34bcdde34",
    "FrodoKEM-1344-SHAKE": "05cdb3dad681f448da3b86eaa8404e6555593199b4311b6738fcfabf79f288dd",
    "eFrodoKEM-640-AES": "d1e69503e9042f9484b6e01a466865baa607471c63d7e45d2409f639ba161206",
    "eFrodoKEM-640-SHAKE": "604a10cfc871dfaed9cb5b057c644ab03b16852cea7f39bc7f9831513b5b1cfa",
    "eFrodoKEM-976-AES": "32ed6b1622c845b487c3170ce6878df7baae07e90bd2819a19e5960ce04a55f7",
    "eFrodoKEM-976-SHAKE": "32b0ad60047273fb52696f0516acac7ed083e31f5478b416d579ae5e8d8e734c",
    "eFrodoKEM-1344-AES": "9756f7c8cc88d7048ff6e81fa66425bb1392e35c1d30016c190dba17de15221a",
    "eFrodoKEM-1344-SHAKE": "591adc09a718afbc0ac36e1f57a191e557fe4eec7899e078104b9706b75e2f96",
    "ML-KEM-512": "a30184edee53b3b009356e1e31d7f9e93ce82550e3c622d7192e387b0cc84f2e",
    "ML-KEM-768": "729367b590637f4a93c68d5e4a4d2e2b4454842a52c9eec503e3a0d24cb66471",
    "ML-KEM-1024": "3fba7327d0320cb6134badf2a1bcb963a5b3c0026c7dece8f00d6a6155e47b33",
    "Kyber512": "e9c2bd37133fcb40772f81559f14b1f58dccd1c816701be9ba6214d43baf4547",
    "Kyber768": "a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2",
    "Kyber1024": "89248f2f33f7f4f7051729111f3049c409a933ec904aedadf035f30fa5646cd5",
}
SIBLINGS = ["Kyber512", "ML-KEM-512", "FrodoKEM-640-SHAKE", "NewHope512-CPA-Trivium"]
FILE = Path("a.rsp")


@pytest.fixture
def written(run):
    """Writes FILE, and gives its text."""

    def write(scheme="ML-KEM-512", count=3):
        run(f"kat {scheme} --write {FILE} --count {count}")
        return FILE.read_text()

    return write


def flip(text, record, field, byte):
    start = list(re.finditer(f"^{field} = ", text, re.MULTILINE))[record].end() + 2 * byte
    return f"{text[:start]}{int(text[start : start + 2], 16) ^ 1:02X}{text[start + 2 :]}"


def only_result(cli, *arguments):
    result = cli("kat", "--json", *arguments)
    (found,) = json.loads(result.stdout)["results"]
    assert result.exit_code == (0 if found["passed"] else 1)
    return found


def standard_schemes():
    """A file of FrodoKEM has up to 17 MB, so only the first of each kind is quick enough."""
    for scheme in pynqkem.schemes():
        is_quick = scheme.family != "frodo" or scheme.name.endswith("-640-AES")
        if not scheme.experimental:
            yield pytest.param(scheme.name, marks=() if is_quick else pytest.mark.full)


@pytest.mark.parametrize("name", list(standard_schemes()))
def test_a_written_file_is_the_authors_and_passes(cli, run, name):
    run(f"kat {name} --write {FILE}")
    assert hashlib.sha256(FILE.read_bytes()).hexdigest() == PUBLISHED[name]
    found = only_result(cli, FILE)
    assert (found["scheme"], found["records"], found["passed"]) == (name, 100, True)


@pytest.mark.parametrize("name", [scheme.name for scheme in pynqkem.schemes()])
def test_every_scheme_is_told_from_its_records(cli, written, name):
    FILE.write_text("# Kyber768\n" + written(name, 1).partition("\n")[2])
    expected = {"scheme": name, "file": "a.rsp", "records": 1, "mismatches": [], "passed": True}
    assert only_result(cli, FILE) == expected


@pytest.mark.parametrize("name", [name for name in PUBLISHED if "Frodo" not in name])
def test_the_authors_files_pass_on_rtl(run, rtl, name):
    run(f"kat {name} --write {FILE}")
    assert hashlib.sha256(FILE.read_bytes()).hexdigest() == PUBLISHED[name]
    assert f"ok    {name}: 3 records on rtl" in run(f"kat {FILE} --backend rtl --count 3")


def stated_coins(size=512, count=2):
    """The records that `cryptography` is tested with, which give d, z, msg and a forgery."""
    with open_vector_file(f"asymmetric/MLKEM/kat_MLKEM_{size}.rsp", "r") as file:
        return file.read().partition(f"count = {count}\n")[0]


@pytest.mark.parametrize("size", [512, 768, 1024])
def test_every_published_record_with_stated_coins_passes(cli, size):
    FILE.write_text(stated_coins(size, 1000))
    found = only_result(cli, FILE)
    assert (found["scheme"], found["records"], found["passed"]) == (f"ML-KEM-{size}", 1000, True)


def test_stated_coins_need_no_seed(run, backend):
    FILE.write_text(re.sub(r"seed = \w+\n", "", stated_coins()))
    assert "ok    ML-KEM-512: 2 records" in run(f"kat {FILE} --backend {backend}")


@pytest.mark.parametrize(
    ("changed", "wrong"),
    [("ss_n", ["ss_n"]), ("ct_n", ["ss_n"]), ("z", ["sk", "ss_n"]), ("msg", ["ct", "ss"])],
)
def test_each_stated_field_counts(cli, changed, wrong):
    FILE.write_text(flip(stated_coins(), 1, changed, 0))
    found = only_result(cli, FILE)["mismatches"]
    assert [(each["record"], each["field"]) for each in found] == [(1, name) for name in wrong]


def test_stated_fields_come_whole(refusal, written):
    frodo = written("FrodoKEM-640-AES", 1) + "".join(
        f"{name} = {'00' * 32}\n" for name in ("d", "z", "msg")
    )
    for text, message in [
        (re.sub(r"msg = \w+\n", "", stated_coins()), "record 0 has no msg"),
        (re.sub(r"ss_n = \w+\n", "", stated_coins()), "record 0 has no ss_n"),
        (stated_coins().replace("z = ", "z = 00"), "z of record 0 has 33 bytes, not the 32"),
        (frodo, "takes no d, z and msg"),
    ]:
        FILE.write_text(text)
        assert message in refusal(f"kat {FILE}")


def test_files_and_schemes_together(run, written, backend):
    written()
    output = run(f"kat {FILE} NewHope512-CPA --count 1 --backend {backend}")
    assert f"ok    NewHope512-CPA: 1 record on {backend}\n" in output
    assert f"ok    ML-KEM-512: 1 record on {backend}\n      from a.rsp\n" in output


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        str.lower,
        str.upper,
        str.strip,
        lambda text: "\ufeff" + text,
        lambda text: "\ufeff" + text.partition("\n\n")[2],
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", " \t\n\n# count = é\n  "),
        lambda text: text.replace("\n", " # a remark\n"),
        lambda text: text.replace(" = ", "="),
    ],
)
def test_untidy_files_read_like_clean_ones(cli, written, change):
    text = flip(written(), 2, "ss", 31)
    FILE.write_text(text)
    clean = only_result(cli, FILE)
    FILE.write_bytes(change(text).encode())
    assert only_result(cli, FILE) == clean


@pytest.mark.parametrize(("field", "byte"), [("pk", 0), ("sk", 1631), ("ct", 77), ("ss", 5)])
def test_a_mismatch_names_record_field_and_byte(cli, written, field, byte):
    FILE.write_text(flip(written(), 1, field, byte))
    result = cli("kat", FILE)
    assert result.exit_code == 1
    assert "FAIL  ML-KEM-512: 3 records" in result.stdout
    assert re.findall(r"record \d+, \w+, byte \d+", result.stdout) == [
        f"record 1, {field}, byte {byte}"
    ]
    assert "a.rsp differs from ML-KEM-512" in result.stderr
    assert only_result(cli, FILE, "--count", 1)["passed"]


@pytest.mark.parametrize("name", SIBLINGS)
@pytest.mark.parametrize("fields", [["pk"], ["pk", "sk", "ct", "ss"]])
def test_a_damaged_only_record_still_tells_its_scheme(cli, written, name, fields):
    text = written(name, 1)
    for field in fields:
        text = flip(text, 0, field, 3)
    FILE.write_text(text)
    found = only_result(cli, FILE)
    assert found["scheme"] == name
    assert [(each["field"], each["byte"]) for each in found["mismatches"]] == [
        (field, 3) for field in fields
    ]


@pytest.mark.parametrize("name", SIBLINGS)
def test_a_damaged_seed_still_tells_its_scheme(cli, written, name):
    # Decaps is the same for both NewHope512-CPA schemes, so there it takes a second record.
    FILE.write_text(flip(written(name, 2 if "NewHope" in name else 1), 0, "seed", 0))
    found = only_result(cli, FILE)
    assert found["scheme"] == name
    assert {each["record"] for each in found["mismatches"]} == {0}


def test_a_file_that_tells_nothing_fails_and_says_so(cli, written):
    FILE.write_text(written().replace("A", "B"))
    result = cli("kat", FILE)
    assert result.exit_code == 1
    assert "do not tell which" in result.stderr
    assert "and 2 more" in result.stdout


def test_scheme_overrides(cli, written, refusal):
    written()
    found = only_result(cli, FILE, "--scheme", "kyber512")
    assert (found["scheme"], found["passed"]) == ("Kyber512", False)
    assert "not those of Kyber768, but of " in refusal(f"kat {FILE} --scheme Kyber768")


def test_a_wrong_decaps_is_a_mismatch(cli, written, monkeypatch):
    written("NewHope512-CCA", 1)
    real = KEM.decaps_batch
    monkeypatch.setattr(KEM, "decaps_batch", lambda *arguments: ~real(*arguments))
    assert [each["field"] for each in only_result(cli, FILE)["mismatches"]] == ["decaps"]


def test_a_cut_anywhere_within_a_record_is_named(written, refusal):
    text = written()
    starts = [match.start() for match in re.finditer(r"^\w", text, re.MULTILINE)][-6:]
    for cut in [start + step for start in starts for step in (1, 4, 5, 9, 10, 11)]:
        FILE.write_text(text[:cut])
        assert "truncated" in refusal(f"kat {FILE}")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "no records: expected an .rsp file or ACVP JSON, got an empty file"),
        (lambda text: "# Kyber512\n\n", "no records"),
        (lambda text: re.sub(r"(pk|sk|ct|ss) = \w+", r"\1 =", text), "a request (.req)"),
        (lambda text: text.replace("pk =", "mlen = 33\npk ="), "signature scheme"),
        (lambda text: text.replace("pk =", "pq ="), "line 5: unknown field pq"),
        (lambda text: text.replace("count = 1\n", ""), "record 0 has a second seed"),
        (lambda text: text.replace("count = 0\n", ""), "seed comes before the first count"),
        (lambda text: text.replace("count = 1", "count = one"), "line 10: count is not"),
        (lambda text: text.replace("ct = ", "ct = 0G", 1), "not hex: character 2 is 'G'"),
        (lambda text: text.replace("ct = ", "ct = 0", 1), "odd number"),
        (lambda text: text.replace("ct = ", "ct = 00", 1), "ct of record 0 has 769 bytes"),
        (lambda text: re.sub(r"sk = \w+\n", "", text, count=1), "record 0 has no sk"),
        (lambda text: text.replace("k = ", "k = 00"), "no scheme of this release"),
        (lambda text: text.encode("utf-16"), "UTF-16"),
        (lambda text: gzip.compress(text.encode()), "gzip"),
        (lambda text: bytes(range(256)), "binary data"),
        (lambda text: "<!DOCTYPE html><html>", "a web page"),
        (lambda text: "-----BEGIN PUBLIC KEY-----\n", "a public key in PEM"),
    ],
)
def test_a_bad_file_is_named(written, refusal, change, message):
    content = change(written())
    FILE.write_bytes(content if isinstance(content, bytes) else content.encode())
    assert message in refusal(f"kat NewHope512-CPA {FILE}")


def test_what_cannot_be_read(cli, refusal):
    Path("folder").mkdir()
    assert "Is a directory" in refusal("kat folder")
    assert "cannot read missing.rsp: No such file" in refusal("kat missing.rsp")
    assert "1 or more" in refusal("kat missing.rsp --count 0")
    with FILE.open("wb") as stream:
        stream.truncate((64 << 20) + 1)
    assert "the limit is 64 MiB" in cli("kat", FILE).stderr


def test_write_keeps_what_exists(run, written, refusal):
    written()
    assert "--force" in refusal(f"kat Kyber512 --write {FILE}")
    assert "exactly one SCHEME" in refusal("kat --write b.rsp")
    assert "exactly one SCHEME" in refusal(f"kat Kyber512 {FILE} --write {FILE} --force")
    run(f"kat Kyber768 --write {FILE} --count 1 --force")
    assert FILE.read_text().startswith("# Kyber768\n\ncount = 0\n")


def test_wrong_answers_are_not_written(cli, folder, monkeypatch):
    real = KEM.decaps_batch
    monkeypatch.setattr(KEM, "decaps_batch", lambda *arguments: ~real(*arguments))
    assert cli("kat", "Kyber512", "--count", 1, "--write", FILE).exit_code == 1
    assert list(folder.iterdir()) == []
