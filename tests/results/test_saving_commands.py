"""--save on bench and synth."""

import json
from dataclasses import asdict

import hlsflow
from pynqkem import overlays, results
from pynqkem.overlays import reports


def test_bench_saves_what_it_prints(cli, rtl, tmp_path):
    arguments = ["NewHope512-CPA", "--batch", 2, "--clock", 125, "--backend", rtl, "--json"]
    printed = json.loads(cli("bench", *arguments, "--save", tmp_path / "a.json").stdout)
    result = results.load(tmp_path / "a.json")
    assert result.command == "pynqkem bench NewHope512-CPA --batch 2 --clock 125 --backend rtl"
    for row, shown in zip(result.rows, printed["results"], strict=True):
        figures = {name: asdict(figure) for name, figure in row.figures.items()}
        assert {**row.labels, **figures} == {**shown, "backend": "rtl"}
        assert (row.clock_mhz, row.route) == (125, "open")
        assert row.source_sha256 == results.overlay_hash("newhope")


def test_software_has_no_fabric_clock_or_hash(cli, tmp_path):
    cli("bench", "NewHope512-CPA", "--batch", 1, "--backend", "cpu", "--save", tmp_path / "a.json")
    row = results.load(tmp_path / "a.json").rows[0]
    assert (row.clock_mhz, row.route, row.source_sha256) == (None, None, None)


def test_synth_saves_its_report(cli, tmp_path, monkeypatch):
    report = reports.load_report(overlays.load("mlkem"))
    monkeypatch.setattr(hlsflow, "synth_obstacle", lambda: None)
    monkeypatch.setattr(reports, "synthesise", lambda *_: report)
    assert cli("synth", "mlkem", "--save", tmp_path / "a.json").exit_code == 0
    (row,) = results.load(tmp_path / "a.json").rows
    assert row.figures == report.figures()
    assert row.source_sha256 == results.overlay_hash("mlkem")
