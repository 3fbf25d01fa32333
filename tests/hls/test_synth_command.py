"""pynqkem synth and its reports, on an overlay small enough for Yosys to take seconds."""

import hashlib
import json

import pytest

import hlsflow
from pynqkem import InvalidInput, overlays, results
from pynqkem.overlays import reports

pytestmark = pytest.mark.usefixtures("rtl")

SOURCE = """
#include "common/types.hpp"

void accumulate(hls::stream<pqk::Beat>& in, hls::stream<pqk::Beat>& out) {
  static hls_thread_local ap_uint<WIDTH> sum = 0;
  const pqk::Beat beat = in.read();
  out.write(pqk::make_beat(sum, beat.last));
  sum += pqk::bits_at<16>(beat.data, 0) * pqk::bits_at<16>(beat.data, 16);
}

void tiny(hls::stream<pqk::Beat>& in, hls::stream<pqk::Beat>& out) {
  hls_thread_local hls::task only(accumulate, in, out);
}
"""
DESCRIPTION = """
format = 1
family = "tiny"
source = "tiny.cpp"
top = "tiny"
parameters.WIDTH = 32
"""
FIGURES = ["logic_cells", "luts", "memory_luts", "ff", "dsp", "bram36", "delay_ns"]


@pytest.fixture
def tiny(tmp_path):
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "tiny.cpp").write_text(SOURCE)
    (folder / "overlay.toml").write_text(DESCRIPTION)
    return folder


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_the_table_says_where_its_figures_come_from(cli, tiny):
    result = cli("synth", tiny)
    assert result.exit_code == 0
    for words in ("estimated", "open route", "xc7z020", "53,200", "Logic delay"):
        assert words in result.stdout
    assert ["DSP", "slices", "1", "220", "0%"] in map(str.split, result.stdout.splitlines())
    assert names_in(tiny) == ["overlay.toml", "tiny.cpp"]


def test_json_the_report_and_the_verilog_agree(cli, tiny, tmp_path):
    result = cli("synth", tiny, "--json", "--write", "--verilog", tmp_path / "tiny.v")
    shown, stored = json.loads(result.stdout), json.loads((tiny / "report.json").read_text())
    verilog = (tmp_path / "tiny.v").read_bytes()

    (row,) = results.load(tiny / "report.json").rows
    assert (row.labels["overlay"], list(row.figures)) == ("tiny", FIGURES)
    assert stored["provenance"] == {"source": "estimated", "route": "open"}
    for name in FIGURES:
        assert shown[name] == {"value": stored[name], **stored["provenance"]}
    assert (shown["format"], shown["command"], shown["overlay"]) == (1, "synth", "tiny")
    assert (stored["dsp"], stored["bram36"], shown["fits"]) == (1, 0, True)
    assert stored["logic_cells"] > 0
    assert 1 < stored["delay_ns"] < 20
    assert "pyosys" in stored["tools"]
    assert b"module tiny" in verilog
    assert (
        hashlib.sha256(verilog).hexdigest() == shown["verilog_sha256"] == stored["verilog_sha256"]
    )


def test_a_design_that_is_too_large_is_said_not_to_fit(cli, tiny, monkeypatch):
    monkeypatch.setitem(reports.CAPACITY, "logic_cells", 1)
    assert "does not fit" in cli("synth", tiny).stdout
    assert json.loads(cli("synth", tiny, "--json").stdout)["fits"] is False


def test_a_report_goes_stale_when_the_verilog_changes(cli, tiny):
    cli("synth", tiny, "--write")
    report = reports.load_report(overlays.load(tiny))
    assert report == reports.synthesise(overlays.load(tiny))
    assert not reports.is_stale(overlays.load(tiny), report)
    (tiny / "overlay.toml").write_text(DESCRIPTION.replace("32", "31"))
    assert reports.is_stale(overlays.load(tiny), report)


def test_descriptions_in_one_folder_have_a_report_each(cli, tiny):
    (tiny / "other.toml").write_text(DESCRIPTION)
    assert cli("synth", tiny / "other.toml", "--write").exit_code == 0
    assert names_in(tiny) == ["other.report.json", "other.toml", "overlay.toml", "tiny.cpp"]


@pytest.mark.parametrize("text", [None, "", "[]", '{"format": 2}', '{"format": 1, "ff": "many"}'])
def test_a_missing_or_damaged_report_says_how_to_make_one(tiny, text):
    if text is not None:
        (tiny / "report.json").write_text(text)
    with pytest.raises(InvalidInput, match="--write"):
        reports.load_report(overlays.load(tiny))


@pytest.mark.parametrize("constant", ["NaN", "Infinity"])
def test_a_report_whose_figure_is_no_number_is_refused(tiny, constant):
    good = reports.load_report(overlays.load("newhope"))
    text = good.to_json().replace(f'"dsp": {good.dsp}', f'"dsp": {constant}')
    (tiny / "report.json").write_text(text)
    with pytest.raises(InvalidInput, match="`dsp`"):
        reports.load_report(overlays.load(tiny))


def test_only_a_report_is_refreshed_unasked(cli, tiny):
    (tiny / "report.json").write_text('{"of": "another program"}')
    assert "is not an overlay's report" in cli("synth", tiny, "--write").stderr
    for force in (["--force"], []):
        assert cli("synth", tiny, "--write", *force).exit_code == 0


def test_a_failed_run_leaves_the_old_files(cli, tiny):
    for name in ("report.json", "tiny.v"):
        (tiny / name).write_text("old")
    (tiny / "tiny.cpp").write_text(SOURCE.replace("in.read()", "in.reed()"))
    result = cli("synth", tiny, "--write", "--verilog", tiny / "tiny.v", "--force")
    assert result.exit_code == 2
    assert "tiny.cpp:6" in result.stderr
    assert names_in(tiny) == ["overlay.toml", "report.json", "tiny.cpp", "tiny.v"]
    assert (tiny / "report.json").read_text() == (tiny / "tiny.v").read_text() == "old"


@pytest.mark.parametrize("place", ["missing/tiny.v", ".", "report.json"])
def test_a_bad_place_for_the_verilog_is_refused(cli, tiny, place):
    result = cli("synth", tiny, "--write", "--verilog", tiny / place)
    assert (result.exit_code, result.stdout) == (2, "")
    assert names_in(tiny) == ["overlay.toml", "tiny.cpp"]


def test_an_unknown_overlay_gets_the_nearest(cli):
    result = cli("synth", "newhop")
    assert result.exit_code == 2
    assert "did you mean newhope" in result.stderr


def test_without_yosys_it_says_what_to_install(cli, tiny, monkeypatch):
    monkeypatch.setattr(hlsflow, "synth_obstacle", lambda: "install the extra")
    result = cli("synth", tiny)
    assert result.exit_code == 3
    assert "install the extra" in result.stderr


def test_a_kernel_is_taken_by_its_name_and_has_no_report(cli):
    shown = json.loads(cli("synth", "CBD", "--json").stdout)
    assert shown["kernel"] == "cbd"
    assert shown["logic_cells"]["value"] > 0
    result = cli("synth", "cbd", "--write")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "cbd is a kernel" in result.stderr
    assert "did you mean ntt-mlkem" in cli("synth", "ntt-mlkm").stderr
