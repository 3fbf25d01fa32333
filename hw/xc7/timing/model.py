"""What timing needs to know of a cell."""

from dataclasses import dataclass, field
from typing import NamedTuple

from .sdf import Delay


class Check(NamedTuple):
    clock: str  # The cell's pin.
    setup: float  # At the slow corner.
    fast_hold: float
    slow_hold: float


def check(clock: str, setup: float, hold: float, fast_share: float = 0.51) -> Check:
    """The database has hold times at the slow corner alone, so the fast one's is a share of it.

    A share is at least what Vivado's reports on this part show for such a pin, or else the
    largest ratio between the corners of any delay. A negative time gets the smallest ratio.
    """
    return Check(clock, setup, hold * (fast_share if hold > 0 else 0.3), hold)


@dataclass
class Model:
    """A cell's arcs, by port. A port is a pin, or a bus whose pins all have the same delays."""

    through: dict[str, list[tuple[str, Delay]]] = field(default_factory=dict)  # Input: outputs.
    launches: dict[str, tuple[str, Delay]] = field(default_factory=dict)  # Output: clock pin.
    checks: dict[str, Check] = field(default_factory=dict)
    clocks: frozenset[str] = frozenset()  # Pins.
    idle: frozenset[str] = frozenset()  # Ports that do nothing in this configuration.
    asynchronous: frozenset[str] = frozenset()  # Ports that belong to no clock.
    least_period: float = 0.0  # In ns, for the paths inside the cell.
