"""The estimate of a board's time. Instructions and cycles are exact, so it is held to limits."""

import dataclasses

import pytest

from pynqkem import InvalidInput, targets

A9 = targets.Assumptions(650)


@pytest.fixture
def mlkem(rtl):
    return targets.count("ML-KEM-768", "cortex-a9", "mlkem")


def test_ml_kem_768_on_a_pynq_z2(mlkem):
    times = targets.board_times(mlkem, A9)
    for step, in_batch, alone in (("encaps", 10.5, 39.5), ("decaps", 15, 51)):
        cost, time = mlkem.costs[step], times[step]
        assert cost.cycles / 100 < time.per_op["total"] <= in_batch
        assert cost.cycles_alone / 100 < time.alone["total"] <= alone
        # In a batch the fabric hides nearly all of the ARM's work.
        assert time.per_op["overlap"] > 0.85 * time.per_op["arm"]


def test_each_cost_moves_its_own_part(rtl):
    counts = targets.count("NewHope512-CPA", "cortex-a9", "newhope", batch=1)

    def alone(link="synced", **costs):
        assumed = dataclasses.replace(A9, **costs)
        return targets.board_times(counts, assumed, link)["encaps"].alone

    usual = alone()
    # The request and the response are each synced, and flushed again when wiped.
    assert usual["cache"] == pytest.approx(4 * 2 + 2 * (992 + 1144) / 1024 * 2.1)
    assert alone(system_call_us=4)["system"] == 2 * usual["system"] > 0
    assert alone(register_cycles=32)["register"] == pytest.approx(2 * usual["register"])
    assert alone(arm_clock_mhz=325)["arm"] == pytest.approx(2 * usual["arm"], rel=0.05)
    assert alone(dma_start_cycles=1130)["total"] == pytest.approx(usual["total"] + 5, abs=0.5)
    assert alone(clock_mhz=50)["total"] > usual["total"] + 15


def test_it_needs_cycles():
    with pytest.raises(InvalidInput, match="beside an overlay, on rtl"):
        targets.board_times(targets.count("NewHope512-CPA", "cortex-a9", batch=1), A9)
