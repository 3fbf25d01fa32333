"""Every kernel and overlay against its model, as C++ and as Verilog."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import hlsflow
from hlsflow import tools
from hlsflow.design import INCLUDE
from pynqkem import overlays
from pynqkem.cosim import runner, targets
from pynqkem.cosim.cases.requests import Requests
from pynqkem.cosim.models.engine import Engine
from pynqkem.cosim.packets import MAX_MESSAGE_BYTES, Kind

every_target = pytest.mark.parametrize("target", targets.find([]), ids=lambda target: target.name)


@every_target
def test_it_matches_its_model_freely_and_under_stalls(target, simulated_backend):
    simulator = runner.BACKENDS[simulated_backend](target.design)
    assert runner.check(simulator, target.cases(0), 0, 0) == []
    assert runner.check(simulator, target.cases(1), runner.DEFAULT_STALLS, 1) == []


@pytest.mark.full
@every_target
@pytest.mark.parametrize("stall_percent", [10, 85])
def test_it_matches_under_light_and_heavy_stalls(target, stall_percent, rtl):
    simulator, cases = hlsflow.build_rtl(target.design), target.cases(stall_percent)
    assert runner.check(simulator, cases, stall_percent, 2) == []


def test_the_longest_hash_and_the_most_jobs(simulated_backend):
    requests = Requests(Engine(), np.random.default_rng(0))
    longest = requests.filled(requests.transfer(Kind.HASH, 0, MAX_MESSAGE_BYTES, 0xFFFF), 1)
    # Past 8 bits of the job index. The most, 65,535, are left to C simulation for speed.
    jobs = 0xFFFF if simulated_backend == "csim" else 300
    many = requests.filled(requests.transfer(Kind.HASH, 0, 1, 1), jobs)
    simulator = runner.BACKENDS[simulated_backend](overlays.load("newhope").design)
    assert runner.check(simulator, [requests.case("limits", [longest, many])], 0, 0) == []


@pytest.mark.parametrize("parameters", [(512, 1, 0), (1024, 0, 1)], ids=str)
def test_other_design_points_match_their_models(parameters, cli, tmp_path):
    names = ("NEWHOPE_MAX_N", "NEWHOPE_TRIVIUM", "NEWHOPE_ENCRYPT_ONLY")
    lines = ["format = 1", 'family = "newhope"', 'source = "tops/newhope.cpp"', 'top = "newhope"']
    lines += [f"parameters.{name} = {value}" for name, value in zip(names, parameters, strict=True)]
    (tmp_path / "point.toml").write_text("\n".join(lines))
    result = cli("cosim", tmp_path / "point.toml", "--backend", "csim", "--stalls", 0)
    assert (result.exit_code, result.stdout[:19]) == (0, "ok    point on csim"), result.output


def test_reduce_is_right_for_every_input(tmp_path):
    source, program = Path(__file__).with_name("every_reduction.cpp"), tmp_path / "check"
    flags = ["-std=c++14", "-O2", f"-I{overlays.HLS}", f"-I{INCLUDE}"]
    subprocess.run([*tools.compiler(), *flags, source, "-o", program], check=True)
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (0, f"12289: {2**29} right\n3329: {2**25} right\n")
