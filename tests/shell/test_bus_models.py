"""The shell's Verilog against cocotbext-axi's models, in Icarus, whose X shows a missing reset."""

import re
from pathlib import Path

import pytest

from pynqkem.overlays import sources

HERE = Path(__file__).resolve().parent
SCENARIOS = re.findall(r"@scenario\nasync def (\w+)", (HERE / "scenarios.py").read_text())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_shell(scenario, rtl, tmp_path, monkeypatch):
    from cocotb_tools.runner import get_results, get_runner  # installed only where rtl runs

    monkeypatch.syspath_prepend(HERE)
    runner = get_runner("icarus")
    verilog = [*sources.shell_files(), HERE / "stand_ins.v"]
    runner.build(
        sources=verilog, hdl_toplevel="shell", build_dir=tmp_path, timescale=("1ns", "1ns")
    )
    results = runner.test("scenarios", "shell", testcase=scenario, seed=0)
    assert get_results(results) == (1, 0)
