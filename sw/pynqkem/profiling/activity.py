"""From the probes' traces to what each task did with its cycles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hlsflow.probes import ProbedTask, Trace

DMA = "DMA"
_ROWS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Wait:
    """The cycles that a task lost on one stream."""

    stream: str
    state: str
    """"starved" if the stream was empty, "blocked" if it was full."""
    cycles: float
    behind: str
    """The kernel that most of them were spent waiting for, through any that waited in between."""


@dataclass(frozen=True)
class TaskActivity:
    """Cycles for each operation. The four states add up to the operation's cycles."""

    name: str
    kernel: str
    busy: float
    starved: float
    blocked: float
    idle: float
    """With nothing left to do in the transfer, or between transfers. That is no stall."""
    fill: float
    """The part of ``starved`` before the first step of a transfer."""
    waits: tuple[Wait, ...]
    """The longest first."""

    @property
    def stalled(self) -> float:
        return self.starved + self.blocked


class Tally:
    def __init__(self, tasks: Sequence[ProbedTask], kernels: Sequence[str]) -> None:
        self._tasks, self._kernels = tasks, [*kernels, DMA]
        self._outside = len(tasks)
        writers = {stream: i for i, task in enumerate(tasks) for stream in task.writes}
        readers = {stream: i for i, task in enumerate(tasks) for stream in task.reads}
        # By task and state, the task that it waits for; itself if it steps.
        self._awaited = np.full((len(tasks) + 1, 256), self._outside, np.int16)
        for i, task in enumerate(tasks):
            others = [writers.get(stream, self._outside) for stream in task.reads]
            others += [readers.get(stream, self._outside) for stream in task.writes]
            self._awaited[i, : 1 + len(others)] = [i, *others]

    def activities(self, traces: Sequence[Trace], cycles: int, batch: int) -> list[TaskActivity]:
        """``cycles`` is the time that the traces are part of."""
        count = len(self._tasks)
        # By task, state, and the task at the end of the chain of waits.
        spent = np.zeros((count, 256, count + 1), np.int64)
        fill = np.zeros(count, np.int64)
        for trace in traces:
            states = np.frombuffer(trace.states, np.uint8).reshape(-1, count)
            ends = []
            for i in range(count):
                steps = np.flatnonzero(states[:, i] == 0)
                fill[i] += steps[0] if len(steps) else 0
                ends.append(steps[-1] + 1 if len(steps) else 0)
            for start in range(0, len(states), _ROWS_AT_ONCE):
                self._add(spent, states[start : start + _ROWS_AT_ONCE], np.array(ends) - start)
        return [
            self._activity(i, spent[i] / batch, fill[i] / batch, cycles / batch)
            for i in range(count)
        ]

    def _add(
        self, spent: NDArray[np.int64], states: NDArray[np.uint8], ends: NDArray[np.int64]
    ) -> None:
        """Runs of equal cycles are counted at once, and each task's only up to its end."""
        starts = np.flatnonzero(np.append(True, (states[1:] != states[:-1]).any(axis=1)))
        lengths, rows = np.diff(starts, append=len(states)), states[starts]
        causes = self._awaited[np.arange(self._outside + 1), np.pad(rows, ((0, 0), (0, 1)))]
        for _ in range(self._outside.bit_length()):
            causes = np.take_along_axis(causes, causes, axis=1)
        for i, end in enumerate(ends):
            cells = rows[:, i].astype(np.int64) * spent.shape[2] + causes[:, i]
            counts = np.bincount(cells, lengths * (starts < end), spent[i].size)
            spent[i] += counts.astype(np.int64).reshape(spent[i].shape)

    def _activity(
        self, i: int, spent: NDArray[np.float64], fill: float, cycles: float
    ) -> TaskActivity:
        task, waits = self._tasks[i], []
        for place, stream in enumerate(task.streams):
            behind: Counter[str] = Counter()
            for kernel, share in zip(self._kernels, spent[1 + place].tolist(), strict=True):
                behind[kernel] += share
            if lost := float(spent[1 + place].sum()):
                state = "starved" if place < len(task.reads) else "blocked"
                waits.append(Wait(stream, state, lost, behind.most_common(1)[0][0]))
        waits.sort(key=lambda wait: -wait.cycles)
        busy = float(spent[0].sum())
        starved, blocked = (
            sum((wait.cycles for wait in waits if wait.state == state), 0.0)
            for state in ("starved", "blocked")
        )
        idle = max(cycles - busy - starved - blocked, 0.0)
        return TaskActivity(
            task.name, self._kernels[i], busy, starved, blocked, idle, float(fill), tuple(waits)
        )
