"""Where the time goes: by step in software, and by kernel in an engine."""

from collections.abc import Iterable

from .. import profiling, published
from .._backends import BACKENDS
from .._core.catalogue import Scheme
from .._core.figures import Figure
from ..profiling import kernel_names
from ..results import Result
from . import here, speed
from .display import Chart

_SAMPLES = 1500  # A share's standard error is then at most 1.3 points.
# Kim et al.'s six steps, each with those of ours that make it up. The first has their name.
_STEPS = {
    "Randomness": ("randomness",),
    "Hashing": ("hashing",),
    "Matrix A": ("matrix_a",),
    "Products, NTT": ("matmul", "ntt", "products"),
    "Noise": ("sampling", "noise_bytes"),
    "The rest": ("rest",),
}
_STATES = ("busy", "starved", "blocked", "idle")


class SoftwareSteps:
    """Profiles the ``cpu`` backend on this machine."""

    def __init__(self, schemes: Iterable[str | Scheme], operation: str = "encaps") -> None:
        self.operation = speed.checked_operation(operation)
        self.profiles = [profiling.profile_software(each, samples=_SAMPLES) for each in schemes]
        self._names = [profile.scheme for profile in self.profiles]

    def shares(self) -> Chart:
        series = {
            title: [Figure(100 * self._share(each, steps), "measured") for each in self.profiles]
            for title, steps in _STEPS.items()
        }
        return Chart(f"Percent of {self.operation}", self._names, series, is_stacked=True)

    def bounds(self) -> Chart:
        """Amdahl's. There is none for steps that took all the time."""

        def bound(profile: profiling.SoftwareProfile, steps: Iterable[str]) -> Figure | None:
            left = 1 - self._share(profile, steps)
            return Figure(1 / left, "estimated") if left else None

        series = {
            f"Without: {title}": [bound(each, _STEPS[title]) for each in self.profiles]
            for title in ("Products, NTT", "Matrix A")
        }
        series["Without: all that the kernels overlay takes"] = [
            bound(p, p.partition) for p in self.profiles
        ]
        return Chart("Times as fast, at most", self._names, series, digits=2)

    def _share(self, profile: profiling.SoftwareProfile, steps: Iterable[str]) -> float:
        times = profile.operations[self.operation]
        return times.share(*(step for step in steps if step in times.samples))


def published_steps(operation: str = "encaps") -> Chart:
    """Kim et al.'s profile of FrodoKEM-1344-AES, on their two processors."""
    designs, work = ("Core i7-8086K", "Cortex-A53"), published.works()["kim-2020"]
    rows = Result("", work.rows)
    chosen = speed.checked_operation(operation)

    def percent(design: str, step: str) -> Figure | None:
        whole, part = (
            here.pick(rows, "microseconds_alone", operation=chosen, design=design, step=each)
            for each in (None, step)
        )
        return Figure(100 * part.value / whole.value, "published") if part and whole else None

    series = {name: [percent(each, steps[0]) for each in designs] for name, steps in _STEPS.items()}
    title = f"Percent of FrodoKEM-1344-AES {chosen}"
    return Chart(title, designs, series, [f"{work.citation}."], is_stacked=True)


def engine_states(
    scheme: str | Scheme, operation: str = "encaps", batch: int | None = None
) -> Chart:
    """What each kernel does with an operation's cycles. Only ``rtl`` can tell."""
    chosen = speed.checked_operation(operation)
    if obstacle := BACKENDS["rtl"].obstacle():
        return Chart("", [], {}, [f"Only the simulated Verilog shows this, and {obstacle}."])
    found = profiling.profile_fabric(scheme, batch=batch)
    profile = found.operations[chosen]
    # Packing only keeps pace with the kernel beside it.
    plumbing = kernel_names.PACKING, kernel_names.CONTROL
    working = [each for name, each in profile.kernels.items() if each.busy and name not in plumbing]
    kernels = sorted(working, key=lambda each: -each.busy)
    series = {
        state.capitalize(): [Figure(getattr(each, state), "simulated", "open") for each in kernels]
        for state in _STATES
    }
    notes = [f"What sets the rate: {'; '.join([profile.bottleneck.kernel, *profile.tied])}."]
    if stall := profile.worst_stall:
        notes.append(
            f"The longest wait there: {stall.kernel} is {stall.wait.state} for"
            f" {stall.wait.cycles:,.0f} cycles each (simulated), behind {stall.wait.behind}."
        )
    title = f"Cycles for each {found.scheme} {chosen} in a batch of {found.batch}"
    return Chart(title, [each.kernel for each in kernels], series, notes, is_stacked=True)
