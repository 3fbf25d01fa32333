"""Numbers that say where they come from."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["measured", "simulated", "estimated", "published"]
DEFAULT_CLOCK_MHZ = 100.0
"""What an estimate assumes of a fabric that has no clock."""


@dataclass(frozen=True)
class Figure:
    value: float
    source: Source
    route: str | None = None
    """The HLS route, "open" or "vitis", where the figure depends on its schedule."""
