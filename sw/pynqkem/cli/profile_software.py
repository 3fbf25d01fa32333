"""A profile of software as text, as JSON and as rows to save."""

import math

from .. import results
from .._core.figures import Figure
from ..profiling import STEPS, SoftwareProfile, StepTimes
from . import output

KEY = (
    "A bound is Amdahl's, estimated from the share: the speed-up if the step took no time at all."
    " The partition is the steps that the kernels overlay takes."
)
_PARTITION = "partition"


def _parts(profile: SoftwareProfile, times: StepTimes) -> dict[str, tuple[str, ...]]:
    return {step: (step,) for step in times.samples} | {_PARTITION: profile.partition}


def _figures(times: StepTimes, steps: tuple[str, ...]) -> dict[str, Figure]:
    share, bound = times.share(*steps), times.bound(*steps)
    figures = {
        "microseconds_per_op": Figure(share * times.microseconds, "measured"),
        "percent": Figure(100 * share, "measured"),
        "percent_error": Figure(100 * times.error(*steps), "estimated"),
    }
    # JSON has no infinity.
    return figures | ({"amdahl_bound": Figure(bound, "estimated")} if bound < math.inf else {})


def document(profile: SoftwareProfile) -> dict[str, object]:
    operations = []
    for operation, times in profile.operations.items():
        steps = [{"step": step, **_figures(times, (step,))} for step in times.samples]
        operations.append(
            {
                "operation": operation,
                "microseconds_per_op": Figure(times.microseconds, "measured"),
                "samples": sum(times.samples.values()),
                "steps": steps,
                _PARTITION: {"steps": profile.partition, **_figures(times, profile.partition)},
            }
        )
    labels = {"scheme": profile.scheme, "backend": "cpu", "code": profile.code}
    return {**labels, "batch": profile.batch, "operations": operations}


def rows(profile: SoftwareProfile) -> list[results.Row]:
    labels: dict[str, results.Label] = {"scheme": profile.scheme, "backend": "cpu"}
    labels |= {"code": profile.code, "batch": profile.batch}
    return [
        results.Row(labels | {"operation": operation, "step": name}, _figures(times, steps))
        for operation, times in profile.operations.items()
        for name, steps in _parts(profile, times).items()
    ]


def print_text(profile: SoftwareProfile) -> None:
    operations = list(profile.operations.values())
    error = max(times.error(step) for times in operations for step in times.samples)
    output.print_text(
        f"{profile.scheme} in {profile.code} code on one core of this machine, in batches of"
        f" {profile.batch}. Times are measured; a share's standard error is at most"
        f" {100 * error:.1f} points."
    )
    output.print_text()
    table = []
    for name, steps in _parts(profile, operations[0]).items():
        cells = [STEPS.get(name, "Partition: all *") + " *" * (name in profile.partition)]
        for times in operations:
            bound = times.bound(*steps)
            cells += [
                f"{times.share(*steps):.1%}",
                f"{bound:.2f}x" if bound < 10 else f"{bound:.0f}x",
            ]
        table.append(cells)
    table.append(["Microseconds", *(c for t in operations for c in (f"{t.microseconds:,.1f}", ""))])
    headings = [title for name in profile.operations for title in (f"{name}\nshare", "\nbound")]
    output.print_table(["Step", *headings], table)
    output.print_text()
    output.print_text(KEY)
