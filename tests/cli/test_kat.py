"""pynqkem kat"""

import json

import pytest

from pynqkem import KEM

DIGEST_OF_100 = "e13793e0a5ef5758d0312faf06bd56c91046726667d08d05650e86af2c334631"
DIGEST_OF_1 = "e43ac43404ba0a458f922bbec17df80fefd2270eb657be60f449c4e9932c8aef"


@pytest.mark.filterwarnings("default")
def test_by_default_it_checks_every_scheme(cli):
    result = cli("kat", "--count", 1)
    assert result.exit_code == 0
    assert result.stdout.count("1 record on cpu") == 26
    assert result.stderr.startswith("Warning: NewHope512-CPA-Trivium is experimental")
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_by_default_it_checks_every_record_in_software(cli):
    result = cli("kat", "NewHope512-CPA", "FrodoKEM-640-Trivium")
    assert (result.exit_code, result.stdout.count("100 records on cpu")) == (0, 2)
    assert DIGEST_OF_100 in result.stdout


def test_by_default_a_simulated_frodo_gets_one_record_and_says_so(cli):
    result = cli("kat", "NewHope512-CPA", "FrodoKEM-640-AES", "--backend", "csim")
    assert "ok    NewHope512-CPA: 100 records" in result.stdout
    assert "ok    FrodoKEM-640-AES: 1 record on" in result.stdout
    assert "so it gets 1 record" in result.stderr
    assert "minutes" not in result.stderr


def test_a_simulation_shows_its_progress(cli):
    result = cli("kat", "FrodoKEM-640-Trivium", "--backend", "csim", "--count", 10)
    assert result.exit_code == 0
    assert "[1/1] Checking FrodoKEM-640-Trivium on csim\n      9 of 10 records" in result.stderr


def test_json(cli, backend):
    result = cli(
        "kat", "newhope512_cpa", "NewHope512-CPA", "--count=1", "--backend", backend, "--json"
    )
    assert json.loads(result.stdout) == {
        "format": 1,
        "command": "kat",
        "backend": backend,
        "passed": True,
        "results": [
            {
                "scheme": "NewHope512-CPA",
                "records": 1,
                "sha256": DIGEST_OF_1,
                "expected_sha256": DIGEST_OF_1,
                "decaps_failures": [],
                "passed": True,
            }
        ],
    }


@pytest.mark.parametrize(("count", "records"), [(2, 10), (10, 10), (11, 100)])
def test_a_count_between_digests_is_rounded_up_and_says_so(cli, count, records):
    result = cli("kat", "NewHope512-CPA", "--count", count)
    assert f"{records} records" in result.stdout
    assert (f"checking the first {records}" in result.stderr) == (count != records)


def spoil_last_row(monkeypatch, method, pick=lambda result: result):
    real = getattr(KEM, method)

    def spoilt(*arguments, **options):
        result = real(*arguments, **options)
        pick(result)[-1, -1] ^= 1
        return result

    monkeypatch.setattr(KEM, method, spoilt)


def test_a_wrong_byte_fails(cli, monkeypatch):
    # The last byte of a CCA secret key plays no part in an honest exchange.
    spoil_last_row(monkeypatch, "keygen_batch", lambda keys: keys[1])
    result = cli("kat", "NewHope512-CCA", "--count", 3)
    assert result.exit_code == 1
    assert "FAIL  NewHope512-CCA" in result.stdout
    assert "the digest should be 28c1e35b" in result.stdout
    assert "Error: wrong answers from NewHope512-CCA on cpu" in result.stderr


def test_failures_are_numbered_across_chunks(cli, monkeypatch):
    spoil_last_row(monkeypatch, "decaps_batch")
    result = cli("kat", "FrodoKEM-640-Trivium", "--json")
    assert json.loads(result.stdout)["results"][0]["decaps_failures"] == [38, 77, 99]


def test_a_wrong_decapsulation_fails(cli, monkeypatch):
    spoil_last_row(monkeypatch, "decaps_batch")
    result = cli("kat", "NewHope512-CPA", "--json")
    document = json.loads(result.stdout)
    assert (result.exit_code, document["passed"]) == (1, False)
    assert document["results"][0]["decaps_failures"] == [99]
