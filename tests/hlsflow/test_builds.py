"""The cache, missing tools, and Yosys's figures."""

import dataclasses
import importlib.util
import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import hlsflow
from hlsflow import cache

ADD = """
/* first */ #include "amount.h"
void step(Port& in, Port& out) { Beat b = in.read(); b.data += kAmount + EXTRA; out.write(b); }
"""


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HLSFLOW_CACHE", str(tmp_path / "own cache"))
    return tmp_path / "own cache"


@pytest.fixture
def adder(design_of, tmp_path):
    (tmp_path / "amount.h").write_bytes(b"\xef\xbb\xbfconst int kAmount = 1;\r\n")
    return design_of(ADD, include_dirs=(tmp_path,), defines={"EXTRA": 10})


def test_only_a_change_rebuilds(needs_verilator, own_cache, adder, design_of, tmp_path):
    steps = []

    def build(design):
        return hlsflow.build_verilog(design, progress=steps.append).read_text()

    first = build(adder)
    assert build(dataclasses.replace(adder, source=design_of(ADD).source)) == first
    assert len(steps) == 1
    other_define = build(dataclasses.replace(adder, defines={"EXTRA": 20}))
    (tmp_path / "amount.h").write_text("const int kAmount = 2;")
    assert len({first, other_define, build(adder)}) == len(steps) == 3


def test_rtl_in_a_cache_with_a_space(needs_verilator, own_cache, adder):
    assert hlsflow.replay(hlsflow.build_rtl(adder), [[5]]).packets == [[16]]


def test_file_saved_during_a_build(needs_verilator, own_cache, adder, tmp_path):
    def save(_step):
        (tmp_path / "amount.h").write_text("const int kAmount = 2;")

    with pytest.raises(hlsflow.FlowError, match="changed while"):
        hlsflow.build_verilog(adder, progress=save)
    assert [path.suffix for path in own_cache.glob("verilog/*")] == [".lock"]


def test_other_ap_types_are_in_the_key(design_of, tmp_path):
    design = design_of("void step(Port& in, Port& out) { out.write(in.read()); }")
    hlsflow.build_csim(design)
    with pytest.raises(hlsflow.FlowError, match=r"has no ap_int\.h"):
        hlsflow.build_csim(design, ap_types=tmp_path)
    (tmp_path / "ap_int.h").write_text("#error this one is used\n")
    with pytest.raises(hlsflow.CompileError, match="this one is used"):
        hlsflow.build_csim(design, ap_types=tmp_path)


def test_failed_build_leaves_nothing(own_cache):
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.entry("kind", ["key"], fail)
    assert [path.suffix for path in own_cache.glob("kind/*")] == [".lock"]
    assert list(cache.entry("kind", ["key"], lambda folder: None).iterdir()) == []


def test_concurrent_builders_build_once(own_cache):
    builds, start = [], threading.Barrier(8)

    def build(folder):
        builds.append(folder)
        for i in range(200):
            (folder / str(i)).touch()

    def fetch(_):
        start.wait()
        return len(list(cache.entry("kind", ["key"], build).iterdir()))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(fetch, range(8))) == [200] * 8
    assert len(builds) == 1


def write_product(folder):
    (folder / "inner").mkdir()
    (folder / "inner/product").write_text("whole")


DAMAGE = {
    "cut": lambda file: os.truncate(file, 2),
    "altered": lambda file: file.write_text("\0" * 5),
    "missing": lambda file: file.unlink(),
    "folder missing": lambda file: shutil.rmtree(file.parents[1]),
    "all emptied": lambda file: [f.write_text("") for f in (file, *file.parents[2].glob("*.*"))],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_entry_is_built_again(own_cache, damage):
    DAMAGE[damage](cache.entry("kind", ["key"], write_product) / "inner/product")
    assert (cache.entry("kind", ["key"], write_product) / "inner/product").read_text() == "whole"
    cache.entry("kind", ["key"], lambda folder: pytest.fail("a whole entry was built again"))


def test_simulator_and_its_parts_are_built_again(own_cache, adder):
    """In another process, since a library that was cut short ends the one that loads it."""
    hlsflow.build_csim(adder)
    for file in own_cache.glob("*/*/*"):
        os.truncate(file, file.stat().st_size // 2)
    program = "import hlsflow, sys; print(hlsflow.replay(sys.argv[1], [[5]]).packets)"
    command = [sys.executable, "-c", program, hlsflow.build_csim(adder)]
    assert subprocess.check_output(command, text=True) == "[[16]]\n"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork_during_a_build(own_cache):
    building, forked = threading.Event(), threading.Event()

    def build(folder):
        building.set()
        forked.wait(60)

    child = multiprocessing.get_context("fork").Process(
        target=cache.entry, args=("kind", ["key"], lambda folder: sys.exit("built twice"))
    )
    with ThreadPoolExecutor(1) as pool:
        pool.submit(cache.entry, "kind", ["key"], build)
        assert building.wait(60)
        child.start()
        forked.set()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_handler_that_needs_the_interrupted_build(own_cache):
    program = """
import signal
from hlsflow import cache
def fetch(*_):
    cache.entry("kind", ["key"], lambda folder: signal.raise_signal(signal.SIGTERM))
signal.signal(signal.SIGTERM, fetch)
fetch()
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=30, check=False
    )
    assert "FlowError: a signal handler needs" in done.stderr


def test_unwritable_cache(own_cache, adder):
    own_cache.touch()
    with pytest.raises(hlsflow.FlowError, match="HLSFLOW_CACHE"):
        hlsflow.build_csim(adder)


def test_missing_compiler(adder, monkeypatch):
    monkeypatch.setenv("CXX", "absent++")
    with pytest.raises(hlsflow.ToolMissing, match=r"absent\+\+"):
        hlsflow.build_csim(adder)


@pytest.mark.parametrize(
    ("compiler", "words"),
    [
        ('"', "is no command"),
        ("c++ \\", "is no command"),
        ("false", "does not work"),
        ("true", "built nothing"),
        ("./empty", "cannot run"),
    ],
)
def test_useless_compiler(own_cache, adder, monkeypatch, tmp_path, compiler, words):
    (tmp_path / "empty").touch(mode=0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CXX", compiler)
    with pytest.raises(hlsflow.ToolMissing, match=words):
        hlsflow.build_csim(adder)


def test_blank_compiler_is_the_default(monkeypatch):
    monkeypatch.setenv("CXX", " ")
    assert hlsflow.csim_obstacle() is None


def test_missing_verilator(needs_verilator, adder, monkeypatch, tmp_path):
    (tmp_path / "c++").touch(mode=0o755)
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(hlsflow.ToolMissing, match="Verilator is not installed"):
        hlsflow.build_rtl(adder)


@pytest.mark.parametrize(
    ("build", "extra"), [(hlsflow.build_verilog, "sim"), (hlsflow.synthesise, "synth")]
)
def test_missing_extra(needs_verilator, adder, monkeypatch, build, extra):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(hlsflow.ToolMissing, match=f"'{extra}' extra"):
        build(adder)


def test_yosys_counts_one_multiplier_and_one_ram(needs_verilator, design_of):
    design = design_of(
        """
        void step(Port& in, Port& out) {
          static hls_thread_local ap_uint<32> ram[1024];
          Beat b = in.read();
          const ap_uint<16> x = b.data, y = b.data >> 16;
          const ap_uint<10> from = b.data >> 32, to = b.data >> 48;
          b.data = ram[from];
          ram[to] = x * y;
          out.write(b);
        }""",
        "table",  # a keyword of Verilog
    )
    result = hlsflow.synthesise(design)
    assert (result.area.dsp, result.area.bram36) == (1, 1)
    assert 0 < result.area.memory_luts < result.area.logic_cells < 500
    assert 1 < result.delay_ns < 10
