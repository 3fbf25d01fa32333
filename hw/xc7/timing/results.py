"""What timing finds. Times are in ns, and every one is an estimate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """A cell on a path."""

    cell: str
    kind: str
    net: str  # By which the path leaves the cell.
    cell_ns: float
    wire_ns: float  # Of that net, to the next cell.


@dataclass(frozen=True)
class TimingPath:
    """The longest way to one pin, at the slow corner."""

    period_ns: float  # That it needs, with setup, skew and jitter.
    steps: tuple[Step, ...]  # The first is the register that launches it.
    end: str  # The cell that captures it.
    end_kind: str
    pin: str


@dataclass(frozen=True)
class HoldViolation:
    slack_ns: float  # Negative.
    corner: str  # "fast" or "slow"
    start: str  # The cell that launches the shortest path.
    end: str
    pin: str
    net: str  # On that pin.


@dataclass(frozen=True)
class Timing:
    period_ns: float
    paths: tuple[TimingPath, ...]  # The worst first; one for each cell that ends any.
    hold_violations: tuple[HoldViolation, ...]  # The worst first; one a pin.
    hold_slack_ns: float  # The least at any pin.
    checked_pins: int
    asynchronous: tuple[str, ...]  # The processor's ports in use that belong to no clock.

    @property
    def fmax_mhz(self) -> float:
        return 1000 / self.period_ns
