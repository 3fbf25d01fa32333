"""What the notebooks call gives the right figures, and says where they are from."""

import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest

from pynqkem import KEM, DeviceError, InvalidInput, Kernels, results, studies, tuning
from pynqkem._core.catalogue import find_scheme
from pynqkem._core.figures import Figure
from pynqkem.bench.benchmark import Exchange
from pynqkem.energy import model
from pynqkem.known_answers import digests
from pynqkem.results import Result, Row, store
from pynqkem.studies import here, joules, speed

SCHEME = "NewHope512-CPA"


@pytest.fixture
def without_simulators(monkeypatch):
    monkeypatch.setattr(here, "backend_for", lambda overlay: "cpu")


def values(chart):
    return {name: [each and each.value for each in row] for name, row in chart.present.items()}


def test_a_board_uses_its_fabric_or_else_software(monkeypatch):
    monkeypatch.setattr(here.machine, "has_fpga", lambda: True)
    monkeypatch.setattr(here.designs, "is_built", lambda name: name == "mlkem")
    assert [studies.backend_for(name) for name in ("MLKEM", "frodo")] == ["fpga", "cpu"]
    with pytest.raises(InvalidInput, match="did you mean mlkem"):
        studies.backend_for("mlkme")


def test_a_table_gives_sources_and_leaves_out_empty_series():
    series = {"Ours": [Figure(5, "simulated", "open"), None], "Nobody's": [None, None]}
    assert str(studies.Chart("Cycles", ["a|b", "c"], series, ["Note.", "Note."]).table()) == (
        "| Cycles | Ours (simulated, open route) |\n|---|---:|\n| a\\|b | 5 |\n| c |  |\n\n- Note."
    )


def test_a_kernels_cost_is_what_its_backend_can_tell(backend):
    with Kernels(backend) as k:
        found = studies.costs(k, {"NTT": lambda: k.ntt(np.zeros(512, int))}).series
        if backend == "rtl":
            before = k.cycles
            k.ntt(np.zeros(512, int))
            assert found["Cycles"][0].value == k.cycles - before
    assert {unit: figures[0].source for unit, figures in found.items()} == {
        "cpu": {"Microseconds": "measured"},
        "csim": {"Bytes moved": "simulated"},
        "rtl": {"Cycles": "simulated", "Bytes moved": "simulated"},
    }[backend]


def test_the_noise_plot_draws_the_binomial_and_the_samples():
    with Kernels("cpu") as k:
        exact, drawn = studies.noise_plot(k, [0, 0, 0, 2], eta=2).axes.lines
        with pytest.raises(InvalidInput, match=r"within -2\.\.2"):
            studies.noise_plot(k, [3], eta=2)
    assert list(exact.get_ydata()) == [6.25, 25, 37.5, 25, 6.25]
    assert list(drawn.get_ydata()) == [0, 0, 75, 0, 25]


def test_a_wrong_known_answer_is_an_error(monkeypatch):
    monkeypatch.setattr(digests, "standard_seeds", lambda count: [bytes(48)] * count)
    with pytest.raises(DeviceError, match="the digest should be"):
        studies.check_answers([SCHEME], "cpu")


def test_a_speed_of_wrong_bytes_is_an_error(monkeypatch):
    run = Exchange.run

    def faulty(exchange, operation):
        run(exchange, operation)
        if exchange.kem.backend == "csim":
            exchange.outputs["ct"][-1, -1] ^= 1

    monkeypatch.setattr(Exchange, "run", faulty)
    with pytest.raises(DeviceError, match="differs from software"):
        speed.bench(find_scheme(SCHEME), "encaps", "csim")


def test_live_cycles_are_those_of_bench_whatever_is_tuned(rtl, cli, tmp_path):
    cli("bench", SCHEME, "--backend", "rtl", "--save", tmp_path / "bench.json")
    (row,) = results.load(tmp_path / "bench.json").select(operation="decaps")
    with KEM(SCHEME, "cpu") as kem:
        outcome = tuning.tune(kem, sizes=[1], baseline=1)
    tuning.store(dataclasses.replace(outcome, backend="rtl", overlay="newhope"))
    with KEM(SCHEME, "rtl") as kem:
        assert kem.tuning["decaps"] == {"in_flight": 1}
    chart = studies.Speeds([SCHEME], "decaps").cycles()
    assert chart.series == {
        "One alone": [row.figures["cycles_alone"]],
        "Each of a batch": [row.figures["cycles_per_op"]],
    }
    assert not chart.notes


def test_stored_figures_say_so_and_give_the_speed_up_of_bench(without_simulators, monkeypatch):
    arm = results.stored("cortex-a9")
    monkeypatch.setattr(here, "stored", lambda name: arm)
    (row,) = arm.select(scheme=SCHEME, operation="encaps")
    speeds = studies.Speeds([SCHEME, "Kyber512"])
    assert values(speeds.speedups()) == {
        "PYNQ-Z2, in a batch": [pytest.approx(row.figures["speedup"].value), None],
        "PYNQ-Z2, alone": [pytest.approx(row.figures["speedup_alone"].value), None],
    }
    chart = speeds.throughput()
    rate = 1e6 / row.figures["codesign_microseconds_per_op"].value
    assert chart.series["PYNQ-Z2 with the overlay"][0] == Figure(rate, "estimated", "open")
    assert chart.series["One core of this machine"][1].source == "measured"
    assert {speed.STORED_CYCLES, "No ARM counts are stored for Kyber512."} <= set(chart.notes)


def test_the_three_ways_add_up_to_the_stored_estimates(without_simulators):
    chart = studies.Offload("ML-KEM-768").estimated()
    arm, fabric = values(chart).values()
    for place, name in ((1, "cortex-a9-kernels"), (2, "cortex-a9")):
        (row,) = results.stored(name).select(scheme="ML-KEM-768", operation="encaps")
        cycles, total = (row.figures[n].value for n in ("cycles_alone", "board_latency_us"))
        assert (arm[place] + fabric[place], fabric[place]) == pytest.approx((total, cycles / 100))
    assert fabric[0] is None
    assert speed.STORED_CYCLES in chart.notes


def test_an_interval_stands_only_beside_an_interval(without_simulators):
    chart = studies.PublishedCores().cycles()
    (row,) = results.stored("rtl").select(scheme=SCHEME, operation="encaps")
    assert [group.split()[1] for group in chart.groups[:2]] == ["interval,", "latency,"]
    assert chart.series["Ours"][:2] == [row.figures["cycles_per_op"], row.figures["cycles_alone"]]
    assert values(chart)["Theirs"][:2] == [2305, 23050]


@pytest.mark.parametrize("operation", ["keygen", "encaps", "decaps"])
def test_the_published_steps_are_the_whole(operation):
    shares = values(studies.published_steps(operation)).values()
    assert np.sum(list(shares), axis=0) == pytest.approx([100, 100])


def test_our_steps_are_the_whole_and_give_the_bounds():
    steps = studies.SoftwareSteps([SCHEME])
    shares = values(steps.shares())
    assert sum(share for (share,) in shares.values()) == pytest.approx(100)
    bound = 100 / (100 - shares["Matrix A"][0])
    assert values(steps.bounds())["Without: Matrix A"] == [pytest.approx(bound)]


def test_other_objectives_choose_from_the_same_points():
    points = [tuning.Point({"in_flight": n}, 10 + n, n / (10 + n), 0) for n in (1, 10, 100)]
    by_operation = {"encaps": points}, *[{"encaps": points[0]}] * 3
    outcome = tuning.Outcome(SCHEME, "cpu", None, None, None, tuning.Objective("l"), *by_operation)
    objectives = {"a": "l", "b": "l / c", "c": "1 / c", "d": "l if l < 5 else inf"}
    assert studies.tuning_choices(outcome, objectives).groups == [
        "a: 1 in flight",
        "b: 10 in flight",
        "c: 100 in flight",
        "d: cannot be met",
    ]


def test_a_gpus_column_names_its_card_and_where_the_data_were(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FOLDER", tmp_path)
    cases = [(SCHEME, "encaps"), (SCHEME, "decaps")]
    assert here.gpu_figures("ops_per_second", cases).notes == ["No such figure of a GPU is stored."]
    labels = {"scheme": SCHEME, "operation": "encaps", "backend": "cuda"}
    rows = [
        Row(labels | {"memory": memory}, {"ops_per_second": Figure(rate, "measured")})
        for memory, rate in ((None, 0), ("ordinary", 1), ("pinned", 2), ("card", 3))
    ]
    results.save(Result.now("bench", rows, machine={"card": "A card"}), tmp_path / "gpu.json")
    assert values(here.gpu_figures("ops_per_second", cases)) == {
        "A card, data on the card": [3, None],
        "A card, with copies": [2, None],
    }


def test_a_boards_measurement_stands_beside_the_estimate(monkeypatch):
    def row(source, value, **labels):
        figures = {"nj_per_secret_bit": Figure(value, source)}
        return Row({"scheme": SCHEME, "operation": "encaps", **labels}, figures)

    measured = SimpleNamespace(
        rows=(row("measured", 7, backend="fpga"),), trace=SimpleNamespace(name="12V")
    )
    monkeypatch.setattr(here, "on_board", lambda: True)
    monkeypatch.setattr(joules.energy, "measure", lambda scheme, pattern: measured)
    estimate = model.Estimate((row("estimated", 3, runs_on="co-design"),), model.Coefficients(), ())
    chart = studies.energies(estimate)
    assert values(chart)["The model, with the overlay"] == [None, 3, None]
    assert values(chart)["This board with the overlay"] == [None, 7, None]
    assert "This board's sensor is 12V." in chart.notes
