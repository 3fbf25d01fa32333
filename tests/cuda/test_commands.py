"""bench, demo, steps, tune and energy on the cuda backend."""

import json
import time

import pytest

from pynqkem import KEM, cuda, energy, results
from pynqkem._backends.card import library
from pynqkem.energy import nvml


def test_bench_has_every_memory_and_names_the_card(gpu, cli, tmp_path):
    file = tmp_path / "gpu.json"
    done = cli("bench", "Kyber512", "--backend", "cuda", "--batch", 3, "--save", file)
    assert done.exit_code == 0, done.output
    assert "Pinned" in done.stdout
    saved = results.load(file)
    assert saved.machine["card"] == cuda.card().name
    rows = saved.select(operation="decaps", batch=3)
    assert [row.labels["memory"] for row in rows] == ["card", "pinned", "ordinary"]
    assert {row.figures["ops_per_second"].source for row in rows} == {"measured"}


def test_the_demo_runs(gpu, cli):
    done = cli("demo", "Kyber512", "--backend", "cuda")
    assert done.exit_code == 0, done.output
    assert "through the GPU" in done.stdout


def test_only_a_card_takes_a_larger_batch(cli):
    assert "1<=x<=100000" in cli("bench", "--batch", 100_001).stderr
    assert "1<=x<=1048576" in cli("bench", "--batch", 1 << 21, "--backend", "CUDA").stderr


def test_steps_equal_software(gpu, cli):
    sizes = ["--n", 16, "--n", 176, "--n", 272, "--columns", 24, "--count", 3]
    done = cli("steps", *sizes, "--json")
    assert done.exit_code == 0, done.output
    steps = [row["step"] for row in json.loads(done.stdout)["results"]]
    assert steps == ["matrix_a"] * 6 + ["matmul"] * 3 + ["ntt"] * 3 + ["sampling"] * 3


def test_a_step_that_computes_nothing_fails(emulator, cli, monkeypatch):
    real = library.call
    monkeypatch.setattr(library, "call", lambda name, *rest: "ntt" in name or real(name, *rest))
    done = cli("steps", "NTT", "--count", 1)
    assert done.exit_code == 1
    assert "differs" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--n 100", "multiple of 16"),
        ("--n 16384", "8,192"),
        ("--columns 0", "multiple of 8"),
        ("--count -1", "from 1 to"),
        ("matmull", "did you mean matmul"),
    ],
)
def test_steps_refuses_bad_sizes_before_it_looks_for_a_card(cli, arguments, message):
    done = cli("steps", *arguments.split())
    assert done.exit_code == 2
    assert message in done.stderr


def test_tune_chooses_a_block_size_and_kems_use_it(gpu, cli, monkeypatch):
    monkeypatch.setattr("pynqkem._backends.workload.Workload.tuned_rows", lambda self, backend: 2)
    monkeypatch.setattr("pynqkem.tuning.trials._ROUNDS", 1)
    done = cli("tune", "Kyber512", "--backend", "cuda", "--baseline", 2)
    assert done.exit_code == 0, done.output
    tuning = KEM("Kyber512", "cuda").tuning
    assert list(tuning) == ["keygen", "encaps", "decaps"]
    assert all(settings["block_size"] in library.BLOCK_SIZES for settings in tuning.values())


class FakeNvml:
    """A card that draws 50 W, whatever it does."""

    def __init__(self, status=0):
        self.status = status
        self.nvmlInit_v2 = self.nvmlDeviceGetHandleByPciBusId_v2 = lambda *arguments: 0
        self.nvmlErrorString = lambda status: b"Not Supported"

    def nvmlDeviceGetTotalEnergyConsumption(self, device, millijoules):  # noqa: N802
        millijoules._obj.value = int(50_000 * time.monotonic())
        return self.status


def test_energy_reads_the_card_s_counter_and_leaves_software_out(emulator, monkeypatch):
    monkeypatch.setattr(nvml, "_library", FakeNvml)
    pattern = energy.Pattern(seconds=0.2, rounds=2, operations=["encaps"], batch=2, seed=1)
    (row,) = energy.measure("Kyber512", "cuda", pattern=pattern).rows
    assert row.labels["backend"] == "cuda"
    assert row.figures["watts"].value == pytest.approx(50, rel=0.5)


def test_a_card_without_a_counter_is_a_missing_sensor(emulator, monkeypatch):
    monkeypatch.setattr(nvml, "_library", lambda: FakeNvml(status=3))
    with pytest.raises(energy.NoSensor, match="Emulated card: Not Supported"):
        energy.measure("Kyber512", "cuda")


def test_a_busy_card_draws_more(card):
    pattern = energy.Pattern(rounds=2, operations=["encaps"], seed=1)
    (row,) = energy.measure("ML-KEM-768", "cuda", pattern=pattern).rows
    assert row.figures["watts"].value > row.figures["idle_watts"].value
