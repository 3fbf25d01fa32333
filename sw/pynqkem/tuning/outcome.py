"""What a sweep found, and what that gains."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from .._backends import tuning_file, tunings
from .._core.figures import Figure, Source
from .objective import Objective

SIDES = {"Alice": ("keygen", "decaps"), "Bob": ("encaps",)}


@dataclass(frozen=True)
class Point:
    settings: tunings.Settings
    latency: float
    """Microseconds from handing over the jobs in flight to having all their results."""
    throughput: float
    """Operations a second, when such calls follow each other."""
    score: float
    cycles: int | None = None
    """On rtl, the latency before a clock is assumed."""


@dataclass(frozen=True)
class Side:
    """A party's operations, one after the other."""

    latency: float
    throughput: float
    score: float


@dataclass(frozen=True)
class Outcome:
    scheme: str
    backend: str
    overlay: str | None
    route: str | None
    clock_mhz: float | None
    objective: Objective
    points: Mapping[str, Sequence[Point]]
    """By operation, as are the next three."""
    chosen: Mapping[str, Point]
    baseline: Mapping[str, Point]
    untuned: Mapping[str, Point]
    """What batch calls do when nothing is stored."""
    is_disturbed: bool = False
    """Whether the times varied so much that the choice and its gain are unreliable."""

    @property
    def tuning(self) -> tunings.Tuning:
        return {operation: dict(point.settings) for operation, point in self.chosen.items()}

    @property
    def is_simulated(self) -> bool:
        return self.chosen["encaps"].cycles is not None

    def side(self, name: str, points: Mapping[str, Point]) -> Side:
        """``points`` is ``chosen``, ``baseline`` or ``untuned``."""
        steps = [points[operation] for operation in SIDES[name]]
        latency = sum(step.latency for step in steps)
        throughput = 1 / sum(1 / step.throughput for step in steps)
        return Side(latency, throughput, self.objective(latency, throughput))

    def figures(self, point: Point | Side) -> dict[str, Figure]:
        values = {
            "latency_microseconds": point.latency,
            "ops_per_second": point.throughput,
            "objective": point.score,
        }
        figures = self._labelled(values, self._time_source)
        if isinstance(point, Point) and point.cycles is not None:
            each = point.cycles / point.settings[tunings.IN_FLIGHT]
            cycles = {"latency_cycles": point.cycles, "cycles_per_op": each}
            return self._labelled(cycles, "simulated") | figures
        return figures

    def gains(self, side: str) -> dict[str, Figure]:
        """The side's figures as tuned, and how they differ from the baseline's."""
        new, old = self.side(side, self.chosen), self.side(side, self.baseline)
        changes = {
            "latency_change_percent": _change(new.latency, old.latency),
            "throughput_change_percent": _change(new.throughput, old.throughput),
            "objective_change_percent": _change(new.score, old.score),
        }
        return self.figures(new) | self._labelled(changes, self._time_source)

    def cost(self, operation: str) -> Figure:
        """The change in a long batch's throughput against an untuned one, in percent."""
        change = _change(self.chosen[operation].throughput, self.untuned[operation].throughput)
        return Figure(change, "simulated" if self.is_simulated else "measured", self.route)

    @property
    def _time_source(self) -> Source:
        return "estimated" if self.is_simulated else "measured"

    def _labelled(self, values: Mapping[str, float], source: Source) -> dict[str, Figure]:
        """What the objective rules out has no score."""
        return {
            name: Figure(value, source, self.route)
            for name, value in values.items()
            if abs(value) < 1e100
        }


def _change(new: float, old: float) -> float:
    return 100 * (new - old) / abs(old) if old else math.nan


def store(outcome: Outcome) -> Path:
    """For KEMs of this scheme, backend and overlay that are opened on this machine from now on."""
    entry = tuning_file.StoredTuning(
        tuning_file.this_machine(),
        outcome.backend,
        outcome.scheme,
        outcome.overlay,
        outcome.objective.text,
        datetime.now(timezone.utc).date().isoformat(),
        outcome.tuning,
    )
    return tuning_file.store(entry)
