"""pynqkem synth --placed, on the kernel that the other tests have placed."""

import json

import pytest

import hlsflow
from pynqkem import overlays, results
from pynqkem.overlays import reports
from xc7 import flow, tools
from xc7.errors import DesignError

pytestmark = pytest.mark.usefixtures("rtl")

KERNEL = "cbd"


@pytest.fixture
def shown(cli, tmp_path):
    result = cli("synth", KERNEL, "--placed", "--json", "--save", tmp_path / "saved.json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_the_clock_is_an_estimate_that_the_worst_path_meets(shown, tmp_path):
    clock = shown["fmax_mhz"]
    assert (clock["source"], clock["route"]) == ("estimated", "open")
    periods = [path["period_ns"]["value"] for path in shown["paths"]]
    assert periods == sorted(periods, reverse=True)
    assert clock["value"] == pytest.approx(1000 / periods[0], abs=0.3)
    assert periods[0] > shown["delay_ns"]["value"] / 2
    assert shown["hold_slack_ns"]["value"] >= 0

    (row,) = results.load(tmp_path / "saved.json").rows
    assert (row.labels, row.figures["fmax_mhz"].value) == ({"kernel": KERNEL}, clock["value"])


def test_the_tasks_have_the_engines_area_and_the_shell_the_rest(shown):
    tasks = {task["task"]: task for task in shown["tasks"]}
    shell = tasks.pop("shell")
    engine_ff = sum(task["ff"]["value"] for task in tasks.values())
    assert engine_ff + shell["ff"]["value"] == shown["placed"]["ff"]["value"]
    assert engine_ff == pytest.approx(shown["ff"]["value"], rel=0.1)
    assert "close_responses_0" in tasks


def test_a_path_in_the_engine_names_lines_of_its_sources(shown):
    points = [point for path in shown["paths"] for point in path["points"]]
    in_engine = [point for point in points if point["task"] != "shell"]
    assert any(point["variable"] for point in in_engine)
    for point in in_engine:
        name, line = point["location"].split(":")
        assert any(int(line) <= len(f.read_text().splitlines()) for f in overlays.HLS.rglob(name))


def test_the_text_has_the_same_figures_and_places_nothing_again(cli, shown):
    result = cli("synth", KERNEL, "--placed")
    assert f"Clock: {shown['fmax_mhz']['value']:.1f} MHz, estimated" in result.stdout
    assert f"Path 1 needs {shown['paths'][0]['period_ns']['value']:.2f} ns" in result.stdout
    assert ["All", f"{shown['placed']['luts']['value']:,}"] in [
        line.split()[:2] for line in result.stdout.splitlines()
    ]
    assert result.stderr == ""


def test_a_design_that_does_not_route_fails_with_the_reason_and_no_files(
    cli, tmp_path, monkeypatch
):
    def stuck(*arguments, **options):
        raise DesignError("12 wires are still shared")

    monkeypatch.setattr(flow, "implement", stuck)
    monkeypatch.setattr("pynqkem.build.placed._flow_contents", lambda: [b"another flow"])
    files = "--verilog", tmp_path / "cbd.v", "--save", tmp_path / "saved.json"
    result = cli("synth", KERNEL, "--placed", *files)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Error: 12 wires are still shared" in result.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_design_that_is_too_large_is_refused_before_it_is_placed(cli, monkeypatch):
    monkeypatch.setitem(reports.CAPACITY, "ff", 1)
    monkeypatch.delattr(hlsflow, "write_cells")
    result = cli("synth", KERNEL, "--placed")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Over capacity: Flip-flops" in result.stderr


def test_without_nextpnr_it_says_what_to_install_before_it_synthesises(cli, monkeypatch):
    monkeypatch.setattr(tools, "program", lambda name: None)
    monkeypatch.delattr(hlsflow, "synthesise")
    result = cli("synth", KERNEL, "--placed")
    assert result.exit_code == 3
    assert "nextpnr-himbaechel-xilinx is not on PATH" in result.stderr
