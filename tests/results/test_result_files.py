"""Result files, and the --save option."""

import getpass
import json
import socket

import click
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import pynqkem
from pynqkem import KEM, InvalidInput, overlays, results
from pynqkem._backends import host
from pynqkem._backends.pynq import machine
from pynqkem._core.figures import Figure
from pynqkem.cli import saving
from pynqkem.overlays import sources
from pynqkem.results import files

ROW = results.Row(
    {"scheme": "ML-KEM-768", "batch": 64, "note": "ü\n"},
    {"cycles_per_op": Figure(828.25, "simulated", "open"), "ff": Figure(7, "estimated")},
    "ab" * 32,
    125.0,
    "open",
)


def test_a_result_comes_back_as_it_was_saved(tmp_path):
    result = results.Result.now("pynqkem bench", [ROW], machine={"card": "H200"}, notes=["A note."])
    results.save(result, tmp_path / "a.json")
    assert results.load(tmp_path / "a.json") == result
    assert (result.version, result.machine["card"]) == (pynqkem.__version__, "H200")
    assert result.select(batch=64, step=None) == [ROW]
    assert result.select(batch=8) == []


def test_format_1_keeps_opening(tmp_path):
    (tmp_path / "a.json").write_text(
        """{"kind": "pynqkem result", "format": 1, "command": "pynqkem bench", "rows": [
        {"labels": {"batch": 8}, "figures": {"x": {"value": 2, "source": "measured"}}}]}""",
        encoding="utf-16",  # as PowerShell would write it
    )
    rows = results.load(tmp_path / "a.json").rows
    assert rows == (results.Row({"batch": 8}, {"x": Figure(2, "measured")}),)


def test_numpy_numbers_are_saved_as_numbers(tmp_path):
    row = results.Row({"n": np.int64(3)}, {"x": Figure(np.float32(0.5), "measured")})
    results.save(results.Result("x", (row,)), tmp_path / "a.json")
    assert results.load(tmp_path / "a.json").rows[0].figures["x"].value == 0.5


@pytest.mark.parametrize("figure", [Figure(float("nan"), "measured"), Figure(1, "guessed")])
def test_what_could_not_be_read_replaces_nothing(tmp_path, figure):
    (tmp_path / "a.json").write_text("old")
    with pytest.raises(InvalidInput, match=r"`rows\.0\.figures\.x"):
        results.save(results.Result("x", (results.Row({}, {"x": figure}),)), tmp_path / "a.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "reads format 1, and the file has 2"),
        ("pynqkem result", "other", "no result file"),
        ("828.25", "NaN", "`rows.0.figures.cycles_per_op.value` must be a finite number"),
        ("828.25", "1" + "0" * 400, "finite number"),
        ("828.25", '"828"', "finite number"),
        ('"simulated"', '"recalled"', "source` must be measured or simulated"),
        ('"batch": 64', '"batch": [64]', "labels.batch` must be text or"),
        ("  ]\n}", "", "expected JSON"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(tmp_path, old, new, message):
    text = results.encode(results.Result("x", (ROW,))).decode()
    (tmp_path / "a.json").write_text(text.replace(old, new))
    with pytest.raises(InvalidInput, match=f"a.json: .*{message}"):
        results.load(tmp_path / "a.json")


@pytest.mark.parametrize("value", [float("inf"), 1e100, True, "7", None, [7], {"value": 7}])
def test_a_fault_is_found_among_rows_that_look_alike(value):
    document = json.loads(results.encode(results.Result("x", (ROW,) * 4)))
    document["rows"][2]["figures"]["ff"]["value"] = value
    with pytest.raises(InvalidInput, match=r"`rows\.2\.figures\.ff\.value` must be"):
        files.parse(document)


def test_a_value_of_any_depth_is_refused(tmp_path):
    text = results.encode(results.Result("x", (ROW,))).decode()
    for depth in range(800, 1100, 5):
        (tmp_path / "a.json").write_text(text.replace("828.25", "[" * depth + "]" * depth))
        with pytest.raises(InvalidInput):
            results.load(tmp_path / "a.json")


def test_half_a_surrogate_pair_is_replaced(tmp_path):
    text = results.encode(results.Result("x", (ROW,))).decode()
    (tmp_path / "a.json").write_text(text.replace("ML-KEM", r"\ud800"))
    assert results.load(tmp_path / "a.json").rows[0].labels["scheme"] == "?-768"


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@settings(max_examples=60)
@given(st.data(), VALUES)
def test_any_value_in_any_place_is_read_or_refused(data, value):
    document = json.loads(results.encode(results.Result("x", (ROW,))))
    row = document["rows"][0]
    parent = data.draw(st.sampled_from([document, row, row["labels"], row["figures"]["ff"]]))
    parent[data.draw(st.sampled_from(list(parent)))] = value
    try:
        result = files.parse(document)
    except InvalidInput:
        return
    assert files.parse(json.loads(results.encode(result))) == result


def test_a_row_has_its_overlays_hash_clock_and_route(rtl):
    with KEM("ML-KEM-512", rtl) as kem:
        row = results.kem_row(kem, {}, clock_mhz=125, batch=4)
    assert row.source_sha256 == sources.source_hash(overlays.load("mlkem").design)
    assert (row.clock_mhz, row.route) == (125, "open")
    assert row.labels == {"scheme": "ML-KEM-512", "backend": "rtl", "overlay": "mlkem", "batch": 4}


def test_a_board_is_described_by_its_processor_and_name(tmp_path, monkeypatch):
    (tmp_path / "sys/class/fpga_manager/fpga0").mkdir(parents=True)
    (tmp_path / "proc").mkdir()
    (tmp_path / "proc/cpuinfo").write_text("model name\t: ARMv7 Processor\nCPU part\t: 0xc09\n")
    monkeypatch.setattr(machine, "ROOT", tmp_path)
    monkeypatch.setenv("BOARD", "Pynq-Z2")
    described = host.describe()
    assert (described["processor"], described["board"]) == ("Cortex-A9", "PYNQ-Z2")


@click.command("try")
@click.option("--overlay")
@click.option("--scheduler")
@click.option("--batch", type=int, default=1)
@saving.option
def saving_command(save, **others):
    click.echo("worked")
    save([ROW])


def test_a_saved_command_names_no_path_host_or_user(tmp_path):
    path = tmp_path / "a.json"
    arguments = [
        "--overlay",
        str(tmp_path / "mine"),
        "--scheduler",
        "box:8786",
        "--save",
        str(path),
    ]
    for _ in range(2):  # The second replaces the first.
        assert CliRunner().invoke(saving_command, arguments).exit_code == 0
    result = results.load(path)
    assert result.command == "pynqkem try --overlay mine"
    assert not {socket.gethostname(), getpass.getuser()} & set(result.machine.values())
    assert str(tmp_path) not in path.read_text()


@pytest.mark.parametrize(
    ("name", "message"),
    [("missing/a.json", "cannot write"), (".", "a folder"), ("key.pem", "only result files")],
)
def test_a_bad_place_is_refused_before_the_work(tmp_path, name, message):
    (tmp_path / "key.pem").write_text("a secret key")
    done = CliRunner().invoke(saving_command, ["--save", str(tmp_path / name)])
    assert message in str(done.exception)
    assert done.stdout == ""
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a secret key"]
