"""Static timing of a routed design with one clock, from Project X-Ray's delays."""

from .analysis import analyse
from .results import HoldViolation, Step, Timing, TimingPath

__all__ = ["HoldViolation", "Step", "Timing", "TimingPath", "analyse"]
