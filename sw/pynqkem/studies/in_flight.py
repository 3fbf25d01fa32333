"""A tuner's outcome as plots and tables."""

import math
from collections.abc import Mapping

from .. import plots, tuning
from .._backends import tunings
from .._core.figures import Figure
from .display import Chart

_PANELS = {
    "latency_microseconds": "Microseconds for a call",
    "ops_per_second": "Operations a second",
}
_CHANGES = {
    "latency_change_percent": "Latency, %",
    "throughput_change_percent": "Throughput, %",
    "objective_change_percent": "Objective, %",
}


def tuning_plot(outcome: tuning.Outcome) -> plots.Plot:
    """Latency and throughput against the jobs in flight. A ring marks each choice."""
    plot = plots.Plot(columns=2, heights=[3.6])
    sizes = [point.settings[tunings.IN_FLIGHT] for point in outcome.points["encaps"]]
    for axes, (name, title) in zip(plot.panels, _PANELS.items(), strict=True):
        series = {
            operation: [outcome.figures(point)[name] for point in points]
            for operation, points in outcome.points.items()
        }
        is_latency = axes is plot.axes
        plots.lines(title, "Jobs in flight", sizes, series, log_x=True, log_y=is_latency, axes=axes)
        for point in outcome.chosen.values():
            place = point.settings[tunings.IN_FLIGHT], outcome.figures(point)[name].value
            axes.plot(*place, "o", color="black", markerfacecolor="none", markersize=11)
    plot.panels[1].set_ylim(bottom=0)
    return plot


def tuning_gains(outcome: tuning.Outcome) -> Chart:
    """Each side's change against the fixed number in flight."""
    gains = [outcome.gains(side) for side in tuning.SIDES]
    sides = [f"{side}: {' and '.join(steps)}" for side, steps in tuning.SIDES.items()]
    series = {title: [each.get(name) for each in gains] for name, title in _CHANGES.items()}
    fixed = outcome.baseline["encaps"].settings[tunings.IN_FLIGHT]
    notes = ["Other work on this machine disturbed the times."] * outcome.is_disturbed
    return Chart(
        f"Change against {fixed} in flight", sides, series, notes, digits=2, has_one_unit=False
    )


def tuning_choices(
    outcome: tuning.Outcome, objectives: Mapping[str, str], operation: str = "encaps"
) -> Chart:
    """What other objectives would choose from the same points, with nothing run again."""
    groups, figures = [], []
    for name, formula in objectives.items():
        goal = tuning.Objective(formula)
        best = min(
            outcome.points[operation],
            key=lambda point: (goal(point.latency, point.throughput), -point.throughput),
        )
        is_met = goal(best.latency, best.throughput) < math.inf
        choice = f"{best.settings[tunings.IN_FLIGHT]} in flight" if is_met else "cannot be met"
        groups.append(f"{name}: {choice}")
        figures.append(outcome.figures(best) if is_met else {})
    series: dict[str, list[Figure | None]] = {
        title: [each.get(name) for each in figures] for name, title in _PANELS.items()
    }
    return Chart(f"Objective for {operation}", groups, series, has_one_unit=False)
