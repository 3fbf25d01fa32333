"""The probes and the counting, on traces and a design whose answers are plain."""

from pathlib import Path

import pytest

import hlsflow
from hlsflow.probes import ProbedTask, Trace, build_probed
from pynqkem.profiling import Wait, activity
from pynqkem.profiling.activity import Tally

CHAIN = [
    ProbedTask("a", ("in",), ("ab",)),
    ProbedTask("b", ("ab",), ("bc",)),
    ProbedTask("c", ("bc",), ("out",)),
]


def trace(*cycles):
    """Each task is busy (.), starved (s) or blocked (b)."""
    return Trace(0, bytes(".sb".index(state) for cycle in cycles for state in cycle))


def counts(task):
    return task.busy, task.starved, task.blocked, task.idle


@pytest.mark.parametrize("rows_at_once", [1, 3, 1 << 16])
def test_waits_count_until_a_task_s_last_step_and_go_to_the_end_of_the_chain(
    rows_at_once, monkeypatch
):
    monkeypatch.setattr(activity, "_ROWS_AT_ONCE", rows_at_once)
    cycles = trace("sss", ".ss", ".ss", "b.s", "bb.", "bb.", "...", "s..", "ss.", "sss")
    a, b, c = Tally(CHAIN, "ABC").activities([cycles], 12, 1)
    assert [counts(task) for task in (a, b, c)] == [(3, 1, 3, 5), (3, 3, 2, 4), (5, 4, 0, 3)]
    assert [task.fill for task in (a, b, c)] == [1, 3, 4]
    assert a.waits == (Wait("ab", "blocked", 3, "C"), Wait("in", "starved", 1, "DMA"))
    assert c.waits == (Wait("bc", "starved", 4, "A"),)


def test_a_transfer_that_has_no_use_for_a_task_is_no_stall():
    _, b, _ = Tally(CHAIN, "ABC").activities([trace(".ss", ".ss"), trace(".ss", "s.s")], 4, 2)
    assert counts(b) == (0.5, 0.5, 0, 1)


@pytest.mark.usefixtures("rtl")
def test_the_probes_find_the_slow_task():
    probed = build_probed(
        hlsflow.Design(Path(__file__).with_name("slow_middle.cpp"), "slow_middle")
    )
    beats = list(range(7, 107))
    run = hlsflow.replay(probed.simulator, [beats])
    assert run.packets == [beats]
    [recorded] = probed.take_traces()
    assert probed.take_traces() == []
    cycles = run.cycles[0][-1]
    assert (recorded.first_beat, len(recorded.states)) == (7, 3 * cycles)

    names = [task.name for task in probed.tasks]
    take, dawdle, give = Tally(probed.tasks, names).activities([recorded], cycles, 1)
    assert (take.busy, give.busy) == (100, 100)
    assert dawdle.busy + dawdle.fill == cycles
    for task, stream, state in ((take, "before_0", "blocked"), (give, "after_0", "starved")):
        wait = task.waits[0]
        assert (wait.stream, wait.state, wait.behind) == (stream, state, "dawdle_0")
        assert 280 <= wait.cycles <= 300
