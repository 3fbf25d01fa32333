"""pynqkem demo"""

import dataclasses
import json

import pytest

from pynqkem import KEM, _backends


@pytest.fixture
def without_rtl(monkeypatch):
    blocked = dataclasses.replace(_backends.BACKENDS["rtl"], obstacle=lambda: "install Verilator")
    monkeypatch.setitem(_backends.BACKENDS, "rtl", blocked)


def test_it_ends_with_cycles_and_operations_a_second(cli, rtl):
    result = cli("demo", "NewHope512-CPA-Trivium")
    assert result.exit_code == 0
    assert f"[1/1] NewHope512-CPA-Trivium on {rtl}" in result.stderr
    lines = result.stdout.splitlines()
    assert "at 100 MHz" in result.stdout
    assert lines[-5].split() == ["Scheme", "Step", "Batch", "measured", "simulated", "estimated"]
    cycles, rate = (float(cell.replace(",", "")) for cell in lines[-1].split()[-2:])
    assert cycles * rate == pytest.approx(100e6, rel=0.01)
    assert max(map(len, lines)) <= 80


def test_the_text_gives_each_schemes_own_batch(cli):
    text = cli("demo", "NewHope512-CPA", "FrodoKEM-640-SHAKE", "--backend", "csim").stdout
    assert "ok  NewHope512-CPA: 10 known records, 64 exchanges" in text
    assert "ok  FrodoKEM-640-SHAKE: 1 known record, 2 exchanges" in text
    assert [line.split()[-2] for line in text.splitlines()[-6:]] == ["64"] * 3 + ["2"] * 3


def test_without_rtl_it_says_why_and_uses_csim(cli, without_rtl):
    result = cli("demo", "NewHope512-CPA")
    assert result.exit_code == 0
    assert "install Verilator" in result.stderr
    assert "csim counts no cycles" in result.stdout
    assert "MHz" not in result.stdout


def test_rtl_is_not_replaced_when_named(cli, without_rtl):
    result = cli("demo", "--backend", "rtl")
    assert (result.exit_code, result.stdout) == (3, "")
    assert "install Verilator" in result.stderr


@pytest.mark.filterwarnings("default")
def test_json_covers_each_family_and_the_warning_comes_once(cli):
    result = cli("demo", "--backend", "cpu", "--json")
    document = json.loads(result.stdout)
    assert (document["command"], document["clock_mhz"]) == ("demo", None)
    assert [row["software_ops_per_second"]["source"] for row in document["results"]] == [
        "measured"
    ] * 18
    sizes = {row["scheme"]: (row["records"], row["batch"]) for row in document["results"]}
    assert (sizes["NewHope1024-CCA"], sizes["FrodoKEM-640-AES"]) == ((10, 64), (1, 2))
    assert (document["records"], document["batch"]) == (None, None)
    assert result.stderr.count("is experimental") == 1


@pytest.mark.parametrize(("rows", "message"), [(10, "wrong answers"), (64, "went wrong")])
def test_either_check_can_fail(cli, monkeypatch, rows, message):
    real = KEM.keygen_batch

    def spoilt(kem, **options):
        pks, sks = real(kem, **options)
        sks[-1, -1] ^= kem.backend == "csim" and len(sks) == rows
        return pks, sks

    monkeypatch.setattr(KEM, "keygen_batch", spoilt)
    result = cli("demo", "NewHope512-CCA", "--backend", "csim")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
