"""Whole sweeps, of a small generator whose parameter chooses what goes wrong."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress

import distributed
import psutil
import pytest

from hlsflow.toggles import build_toggle_counter
from pynqkem import BackendUnavailable, DeviceError, overlays, results, sweep
from pynqkem._core.catalogue import find_scheme
from pynqkem.sweep import jobs, stages, workers

pytestmark = pytest.mark.usefixtures("rtl")

SOUND, RULED_OUT, BROKEN, WRONG, HANGS, CRASHES = range(6)
FAULTS = f"""
#include <hls_task.h>
static_assert(FAULT != {RULED_OUT}, "this point makes no sense");
#if FAULT == {BROKEN}
not C++;
#endif
// Only C simulation sees these, since the route to Verilog compiles for SPIR.
#if FAULT >= {HANGS} && !defined(__SPIR__)
extern "C" unsigned sleep(unsigned);
static const unsigned kNever = FAULT == {HANGS} ? sleep(600) : (__builtin_trap(), 0);
#endif
"""


@pytest.fixture
def mine(tmp_path):
    folder = tmp_path / "my désign"
    folder.mkdir()
    source = (overlays.HLS / "tops" / "generator.cpp").read_text()
    assert "words.read()" in source
    source = source.replace(
        "words.read()", f"FAULT == {WRONG} ? pqk::Word(~words.read()) : words.read()"
    )
    (folder / "faults.hpp").write_text(FAULTS)
    (folder / "top.cpp").write_text(f'#include "faults.hpp"\n{source}')
    lines = ["format = 1", 'family = "generator"', 'source = "top.cpp"', 'top = "generator"']
    lines += ["[parameters]", "GENERATOR_TRIVIUM = 1", "FAULT = 0"]
    (folder / "overlay.toml").write_text("\n".join(lines))
    return folder


def test_bad_points_lose_no_other(mine, cli, tmp_path):
    line = ["sweep", mine, "--state", tmp_path / "state", "--jobs", 2]
    outputs = ["--save", tmp_path / "saved.json", "--plot", tmp_path / "front.svg", "--json"]
    result = cli(*line, "--set", f"fault={CRASHES},{WRONG},{BROKEN},{RULED_OUT},{SOUND}", *outputs)
    assert result.exit_code == 1
    document = json.loads(result.stdout)
    crashed, wrong, broken, ruled_out = (list(each.values()) for each in document["problems"])
    assert crashed == ["fault=5", "failed", "run", "its process ended with status -4"]
    assert wrong[1:3] == ["failed", "verify"]
    assert wrong[3].startswith("the C++: case streams, packet 0, beat 0: expected")
    assert broken[1:3] == ["failed", "build"]
    assert "faults.hpp:5" in broken[3]
    assert ruled_out[1:] == ["skipped", "build", "this point makes no sense"]

    (row,) = results.load(tmp_path / "saved.json").rows
    assert (row.labels["FAULT"], row.labels["on_front"]) == (SOUND, True)
    assert row.source_sha256 == results.overlay_hash(mine)
    # 4,032 words, after a warm-up of 36; and two states of 288 bits.
    assert 4068 < row.figures["cycles_per_op"].value < 4100
    assert row.figures["ff"].value > 576
    assert "<svg" in (tmp_path / "front.svg").read_text()

    again = cli(*line, "--set", "fault=0,1", "--clock", 500)
    assert (again.exit_code, again.stderr) == (0, "2 of 2 points were finished by an earlier run\n")
    assert "fault=0 *t" in " ".join(again.stdout.split())
    assert cli(*line, "--set", "fault=1").exit_code == 2


def test_it_goes_on_after_a_kill_and_leaves_no_process(mine, tmp_path):
    line = ["sweep", mine, "--set", f"fault={SOUND},{HANGS}", "--state", tmp_path, "--jobs", "1"]
    with subprocess.Popen([sys.executable, "-m", "pynqkem", *line], stderr=subprocess.PIPE) as run:
        assert any(b"fault=4: Checking the C++" in said for said in run.stderr)
        (child,) = psutil.Process(run.pid).children()
        run.kill()
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    found = sweep.run(mine, {"fault": [SOUND, HANGS]}, state=tmp_path, minutes=0.02)
    assert (found.resumed, len(found.rows)) == (1, 1)
    assert "more than the limit of 0.02 minutes" in found.failed[0].reason


def test_an_edit_or_a_damaged_file_makes_a_point_run_again(mine, tmp_path):
    def resumed():
        return sweep.run(mine, {"fault": [RULED_OUT]}, state=tmp_path).resumed

    assert [resumed(), resumed()] == [0, 1]
    (kept,) = tmp_path.glob("*.json")
    kept.write_bytes(kept.read_bytes()[:20])
    assert resumed() == 0
    (mine / "faults.hpp").write_text(FAULTS + "// An edit.\n")
    assert resumed() == 0


def test_on_a_dask_cluster(mine, cli, tmp_path):
    job = jobs.pack(overlays.load(mine), [], None)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=tmp_path / "dask",
    ) as cluster:
        address = cluster.scheduler_address
        line = ["--set", f"fault={SOUND},{BROKEN}", "--state", tmp_path, "--scheduler", address]
        document = json.loads(cli("sweep", mine, *line, "--json").stdout)
        assert [row["point"] for row in document["results"]] == ["fault=0"]
        assert [problem["stage"] for problem in document["problems"]] == ["build"]

        # A job holds its sources, so a worker needs none of the sender's files.
        shutil.rmtree(mine)
        sent = {"sound": job, "other version": job | {"fingerprint": ""}}
        outcomes = dict(workers.on_cluster(sent, address, 600, print))
    assert outcomes["sound"]["area"]["ff"] == document["results"][0]["ff"]["value"]
    assert outcomes["other version"]["reason"] == "the worker has another version of pynqkem"


def test_a_scheduler_that_does_not_answer(mine, monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(BackendUnavailable, match="no Dask scheduler answers"):
            sweep.run(mine, {}, scheduler=address, state=tmp_path)


def test_known_answers_reach_a_design_that_only_encrypts():
    overlay = overlays.load("newhope512-encrypt")
    simulator = build_toggle_counter(overlay.design).simulator
    stages.check_known_answers(simulator, overlay, find_scheme("NewHope512-CPA"))
    with pytest.raises(DeviceError, match="known-answers"):
        stages.check_known_answers(simulator, overlay, find_scheme("NewHope1024-CPA"))


@pytest.mark.full
def test_a_whole_engine(tmp_path):
    found = sweep.run(
        "newhope", {"max_n": [768, 1024]}, ["NewHope512-CCA", "Kyber512"], state=tmp_path
    )
    assert [row.labels["operation"] for row in found.rows] == ["keygen", "encaps", "decaps"]
    assert [(problem.status, problem.reason) for problem in found.problems] == [
        ("skipped", "NewHope has two sizes"),
        ("skipped", "cannot run Kyber512: it is for the family newhope"),
    ]
