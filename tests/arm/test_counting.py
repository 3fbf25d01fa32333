"""That the counts are right, and that they refuse to be made of a wrong run."""

import dataclasses
import shutil
from pathlib import Path

import pytest

from hlsflow import tools
from pynqkem import KEM, BackendUnavailable, InvalidInput, targets
from pynqkem._core.catalogue import find_scheme
from pynqkem.bench.benchmark import OPERATIONS, Exchange
from pynqkem.targets import builds

SCHEME = find_scheme("NewHope512-CPA")


def test_the_meter_is_exact(target, tmp_path):
    sources = [Path(__file__).with_name("known_loop.c"), builds.SOURCES / "meter.c"]
    tools.run([target.compiler, "-O2", *sources, "-o", tmp_path / "loop"])

    def cost(*amounts):
        command = [*builds.counting_emulator(target), tmp_path / "loop", *map(str, amounts)]
        return [int(number) for number in tools.run(command).split()]

    least, _ = cost(1, 1, 8)
    assert 2 <= least < 40
    assert cost(100_001, 1, 8)[0] == least + 200_000
    assert cost(1, 100_001, 8)[0] == least
    assert 50_000 <= cost(1, 1, 50_000)[1] < 51_000


def test_the_cycles_are_those_of_the_simulated_board(rtl):
    counts = targets.count(SCHEME, "cortex-a9", "newhope", batch=4)
    with KEM(SCHEME, rtl) as kem:
        exchange = Exchange(kem, 4)
        for operation in OPERATIONS:
            start = kem.cycles
            exchange.run(operation)
            assert counts.costs[operation].cycles == (kem.cycles - start) / 4


def test_the_share_does_not_depend_on_the_simulator(rtl):
    timed, untimed = (
        targets.count(SCHEME, "cortex-a9", "newhope", batch=4, backend=backend).costs["encaps"]
        for backend in (rtl, "csim")
    )
    assert untimed == dataclasses.replace(timed, cycles=None, cycles_alone=None)


def test_single_kernels_leave_the_arm_far_more_than_a_whole_engine(target):
    whole, split = (
        targets.count(SCHEME, target, overlay, batch=4, backend="csim").costs["encaps"].instructions
        for overlay in ("newhope", "kernels")
    )
    assert split > 5 * whole


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"target": "cortex-a8"}, InvalidInput, "did you mean cortex-a9"),
        ({"batch": 0}, InvalidInput, "from 1 to 1,000"),
        ({"batch": 1001}, InvalidInput, "from 1 to 1,000"),
        ({"batch": 2.5}, InvalidInput, "integer"),
        ({"backend": "cpu"}, InvalidInput, "rtl or csim"),
        ({"overlay": "mlkem"}, BackendUnavailable, "overlay mlkem cannot run NewHope512-CPA"),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        targets.count(SCHEME, **{"target": "Cortex A9", "backend": "csim"} | arguments)


@pytest.mark.parametrize(
    ("version", "usage"), [("10.0.2", "-cpu model"), ("6.2.0", "-plugin"), ("99.0.0", "-plugin")]
)
def test_a_qemu_that_cannot_count_is_refused(version, usage, tmp_path):
    qemu = tmp_path / "qemu-arm"
    qemu.write_text(f"#!{shutil.which('sh')}\necho qemu-arm version {version}; echo {usage}\n")
    qemu.chmod(0o755)
    target = dataclasses.replace(targets.find("cortex-a9"), emulator=str(qemu))
    with pytest.raises(BackendUnavailable, match=f"version {version} cannot count instructions"):
        targets.count(SCHEME, target)
