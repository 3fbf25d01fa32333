"""pynqkem bench"""

import json

import pytest

from pynqkem import KEM, results


def encaps_figures(cli, *arguments):
    result = cli("bench", "NewHope512-CPA", "--batch", 4, "--json", *arguments)
    assert result.exit_code == 0
    rows = json.loads(result.stdout)["results"]
    assert [row["operation"] for row in rows] == ["keygen", "encaps", "decaps"]
    return {name: figure for name, figure in rows[1].items() if isinstance(figure, dict)}


def labels(figures):
    return {name: (figure["source"], figure["route"]) for name, figure in figures.items()}


def test_cpu_figures_are_measured(cli):
    figures = encaps_figures(cli)
    names = ("microseconds_per_op", "microseconds_alone", "ops_per_second")
    assert labels(figures) == dict.fromkeys(names, ("measured", None))
    product = figures["microseconds_per_op"]["value"] * figures["ops_per_second"]["value"]
    assert product == pytest.approx(1e6)


def test_csim_has_traffic_and_no_speed(cli):
    figures = encaps_figures(cli, "--backend", "csim")
    assert {name: figure["value"] for name, figure in figures.items()} == {
        "bytes_to_device_per_op": 16 + 32 + 928 + 16 / 4,
        "bytes_from_device_per_op": 1088 + 32 + 16 + 8 / 4,
        "round_trips_per_batch": 1,
    }


def test_rtl_cycles_repeat_and_the_clock_scales_the_estimate(cli, rtl):
    figures = encaps_figures(cli, "--backend", rtl)
    faster = encaps_figures(cli, "--backend", rtl, "--clock", 150)
    assert labels(figures)["ops_per_second"] == ("estimated", "open")
    assert (
        labels(figures)["cycles_per_op"] == labels(figures)["cycles_alone"] == ("simulated", "open")
    )
    cycles = figures["cycles_per_op"]["value"]
    assert faster["cycles_per_op"]["value"] == cycles < figures["cycles_alone"]["value"]
    assert figures["ops_per_second"]["value"] == pytest.approx(100e6 / cycles)
    assert faster["ops_per_second"]["value"] == pytest.approx(150e6 / cycles)


def test_text_is_labelled_and_fits_80_columns(cli, backend):
    result = cli("bench", "NewHope512-CPA-Trivium", "--batch", 2, "--backend", backend)
    assert "NewHope512-CPA-Trivium  keygen      2 " in result.stdout
    assert ("measured" in result.stdout) == (backend == "cpu")
    assert ("simulated" in result.stdout) == (backend != "cpu")
    assert ("estimated" in result.stdout) == ("open route" in result.stdout) == (backend == "rtl")
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert f"Running NewHope512-CPA-Trivium on {backend}" in result.stderr


def test_each_family_has_its_own_default_batch(cli):
    def batches(*arguments):
        document = json.loads(cli("bench", *arguments, "--json").stdout)
        return document["batch"], [row["batch"] for row in document["results"][::3]]

    assert batches("FrodoKEM-640-Trivium") == (8, [8])
    assert batches("NewHope512-CPA", "FrodoKEM-640-Trivium") == (None, [64, 8])
    assert batches("NewHope512-CPA", "FrodoKEM-640-Trivium", "--batch", 2) == (2, [2, 2])


@pytest.mark.parametrize("command", ["bench", "demo"])
def test_the_json_is_a_result_file_with_the_same_figures(cli, rtl, tmp_path, command):
    file = tmp_path / "run.json"
    file.write_text(cli(command, "NewHope512-CPA", "--backend", rtl, "--json").stdout)
    document = json.loads(file.read_text())
    [row] = results.load(file).select(operation="encaps", batch=64, overlay="newhope")
    assert vars(row.figures["cycles_per_op"]) == document["results"][1]["cycles_per_op"]
    assert row.clock_mhz == document["clock_mhz"] == 100
    assert row.source_sha256 == results.overlay_hash("newhope")
    assert "clock_mhz" not in document["results"][1]


def test_wrong_results_get_no_figures(cli, monkeypatch):
    monkeypatch.setattr(KEM, "decaps_batch", lambda kem, sks, cts: cts[:, :32])
    result = cli("bench", "NewHope512-CPA")
    assert (result.exit_code, result.stdout) == (1, "")
