"""`pynqkem build --place nextpnr`, on a small kernel whose routing is cached."""

import dataclasses
import json

import pytest

from pynqkem import overlays
from pynqkem.build import placed
from pynqkem.overlays import bitstreams
from xc7.errors import DesignError

SMALL = 'format = 1\nfamily = "none"\nsource = "tops/noise.cpp"\ntop = "noise_top"\n'


@pytest.fixture
def build(cli, rtl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "small.toml").write_text(SMALL)
    return lambda *more: cli(
        "build", "small.toml", "--board", "Pynq-Z2", "--place", "nextpnr", *more
    )


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    description = tmp_path_factory.mktemp("small") / "small.toml"
    description.write_text(SMALL)
    return placed.place(overlays.load(description).design, print)


@pytest.fixture
def at_80_mhz(routed, monkeypatch):
    slower = dataclasses.replace(routed, timing=dataclasses.replace(routed.timing, period_ns=12.5))
    monkeypatch.setattr(placed, "place", lambda *arguments, **options: slower)


def files_in(folder):
    return sorted(file.name for file in folder.rglob("*") if file.is_file())


def test_with_no_clock_it_takes_the_fastest_that_the_board_can_make(build, at_80_mhz, tmp_path):
    done = build("--json")
    assert done.exit_code == 0, done.output
    assert files_in(tmp_path / "bitstreams") == ["small.bit", "small.hwh", "small.json"]
    made, document = bitstreams.read("bitstreams/PYNQ-Z2/small.bit"), json.loads(done.stdout)
    assert made.clock_mhz == document["clock_mhz"] == 1000 / 13
    assert (made.route, made.placer, made.figures["setup_slack_ns"].value) == (
        "open",
        "nextpnr",
        0.5,
    )
    assert made.bitstream_sha256 == document["overlays"][0]["bitstream_sha256"]
    assert not bitstreams.is_stale(made, overlays.load("small.toml"))
    assert 'NAME="PCW_FCLK0_PERIPHERAL_DIVISOR0" VALUE="13"' in made.hwh.read_text()


def test_a_clock_that_is_missed_gives_no_files_and_one_that_is_met(build, at_80_mhz, tmp_path):
    done = build("--clock", 100)
    assert done.exit_code == 1
    assert "timing fails at 100 MHz, by 2.500 ns; try --clock 76.923" in done.stderr
    assert files_in(tmp_path) == ["small.toml"]
    assert "meets timing at 76.9231 MHz" in build("--clock", 76.923).stdout


def test_a_design_that_is_stuck_leaves_the_last_build_alone(build, tmp_path, monkeypatch):
    def stuck(*arguments, **options):
        raise DesignError("it needs 300 DSPs")

    monkeypatch.setattr(placed, "place", stuck)
    earlier = tmp_path / "bitstreams/PYNQ-Z2/small.bit"
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    done = build()
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (1, "Error: small: it needs 300 DSPs")
    assert (list(earlier.parent.iterdir()), earlier.read_text()) == ([earlier], "earlier")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--route", "vitis"], "--route vitis is for AMD's tools"),
        (["--emit", "folder"], "--emit is for AMD's tools"),
        (["--ip-only"], "--ip-only is for AMD's tools"),
        (["--board", "KV260"], "only for the xc7z020 of the PYNQ-Z1 and PYNQ-Z2"),
        (["--place", "quartus"], "nextpnr"),
        (["--clock", "nan"], "takes a clock of"),
        (["--output", "small.toml"], "cannot write"),
    ],
)
def test_bad_usage_is_refused_at_once(build, tmp_path, monkeypatch, more, message):
    monkeypatch.delattr(placed, "place")
    done = build(*more)
    assert (done.exit_code, message in done.stderr) == (2, True), done.output
    assert [path.name for path in tmp_path.iterdir()] == ["small.toml"]
