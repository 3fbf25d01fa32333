"""The files of figures that the first release wrote, and the result files that replace them."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

import hlsflow
from pynqkem import InvalidInput, overlays, results
from pynqkem._core.figures import Figure
from pynqkem.overlays import reports

OLD = Path(__file__).with_name("first_release")
OLD_REPORT = OLD / "newhope/report.json"


def read(path):
    return json.loads(path.read_text())


@pytest.fixture
def area():
    return reports.load_report(overlays.Overlay("newhope", OLD_REPORT.parent, "", "", None))


def test_a_saved_result_is_written_again_as_it_was():
    assert results.encode(results.load(OLD / "saved.json")) == (OLD / "saved.json").read_bytes()


def test_the_json_of_bench_opens_whole():
    rows = results.load_any(OLD / "bench.json").rows
    for row, item in zip(rows, read(OLD / "bench.json")["results"], strict=True):
        figures = {name: asdict(figure) for name, figure in row.figures.items()}
        assert {**row.labels, **figures, "overlay": None} == item | {"backend": "cpu"}


@pytest.mark.parametrize("path", [OLD_REPORT, OLD / "synth.json"])
def test_an_area_opens_whole(path):
    old = read(OLD_REPORT)
    names = ["logic_cells", "luts", "memory_luts", "ff", "dsp", "bram36", "delay_ns"]
    figures = {name: Figure(old[name], "estimated", "open") for name in names}
    labels = {"overlay": "newhope", "verilog_sha256": old["verilog_sha256"]}
    assert results.load_any(path).rows == (results.Row(labels, figures, route="open"),)


def test_an_older_shape_of_an_unknown_format_is_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(read(OLD / "bench.json") | {"format": 2}))
    with pytest.raises(InvalidInput, match="reads format 1"):
        results.load_any(tmp_path / "a.json")


def test_a_report_is_a_result_file_with_the_released_keys(area, tmp_path):
    path = tmp_path / "report.json"
    path.write_text(area.to_json("newhope"))
    assert read(path).items() >= read(OLD_REPORT).items()
    assert results.load(path) == results.load_any(OLD_REPORT)  # so it has no date or machine
    assert reports.load_report(overlays.Overlay(tmp_path.name, tmp_path, "", "", None)) == area


def test_the_json_of_synth_is_a_result_file_with_the_released_keys(
    cli, area, tmp_path, monkeypatch
):
    monkeypatch.setattr(hlsflow, "synth_obstacle", lambda: None)
    monkeypatch.setattr(reports, "synthesise", lambda *_: area)
    path = tmp_path / "a.json"
    path.write_text(cli("synth", "newhope", "--json").stdout)
    assert read(path).items() >= read(OLD / "synth.json").items()
    result = results.load(path)
    assert (result.command, result.rows[0].figures) == ("pynqkem synth newhope", area.figures())


def test_save_does_not_replace_a_report(cli, area, tmp_path):
    path = tmp_path / "report.json"
    path.write_text(area.to_json("newhope"))
    done = cli("synth", "newhope", "--save", path)
    assert (done.exit_code, path.read_text()) == (2, area.to_json("newhope"))
    assert "an overlay's report" in done.stderr
