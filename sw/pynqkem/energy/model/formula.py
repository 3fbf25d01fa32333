"""The model itself.

    pJ a cycle = pj_per_ff FF + pj_per_dsp DSP + pj_per_bram36 BRAM36 + pj_per_lut_toggle a LUT
    energy     = cycles x pJ a cycle + (static_watts + a busy core's watts) x time

``a``, the activity, is the share of the register bits that change in a cycle.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real

from ..._core.errors import InvalidInput
from ..._core.figures import Figure
from .coefficients import Coefficients

_CLOCKS_MHZ = (1, 1000)


@dataclass(frozen=True)
class Resources:
    luts: float
    """As Vivado counts them."""
    ff: float
    dsp: float
    bram36: float

    @classmethod
    def from_yosys(cls, area: Mapping[str, Figure], coefficients: Coefficients) -> "Resources":
        luts = area["logic_cells"].value / coefficients.cells_per_lut
        return cls(luts, area["ff"].value, area["dsp"].value, area["bram36"].value)

    def pj_per_cycle(self, activity: float, coefficients: Coefficients) -> float:
        return (
            coefficients.pj_per_ff * self.ff
            + coefficients.pj_per_dsp * self.dsp
            + coefficients.pj_per_bram36 * self.bram36
            + coefficients.pj_per_lut_toggle * activity * self.luts
        )


@dataclass(frozen=True)
class Activity:
    """What the fabric does for one operation of a batch."""

    cycles_per_op: float
    activity: float
    keccak_share: float
    """Of the bits that change, those in Keccak cores, where the model is weakest."""

    @classmethod
    def from_figures(cls, figures: Mapping[str, Figure]) -> "Activity":
        return cls(*(figures[field.name].value for field in fields(cls)))

    def figures(self) -> dict[str, Figure]:
        return {name: Figure(value, "simulated", "open") for name, value in vars(self).items()}


@dataclass(frozen=True)
class Joules:
    """Of one operation."""

    dynamic: float
    static: float
    processor: float
    keccak_share: float = 0.0

    @classmethod
    def spent(
        cls,
        work: Activity,
        pj_per_cycle: float,
        clock_mhz: float,
        coefficients: Coefficients,
        core_watts: float = 0.0,
        core_seconds: float = 0.0,
        board_seconds: float | None = None,
    ) -> "Joules":
        """A core that waits for the fabric counts as busy.

        Without the time that a board takes, the core and the fabric take turns.
        """
        seconds = board_seconds or work.cycles_per_op / (clock_mhz * 1e6) + core_seconds
        dynamic = work.cycles_per_op * pj_per_cycle * 1e-12
        static = coefficients.static_watts * seconds
        return cls(dynamic, static, core_watts * seconds, work.keccak_share)

    def by_suffix(self, coefficients: Coefficients) -> dict[str, float]:
        """The total, its parts and its error band, by the endings of their figures' names."""
        error, core_error = coefficients.dynamic_error, coefficients.processor_error
        upwards = error + self.keccak_share * max(0, coefficients.keccak_error - error)
        above_idle = {
            "": self.dynamic + self.processor,
            "_low": self.dynamic / error + self.processor / core_error,
            "_high": self.dynamic * upwards + self.processor * core_error,
        }
        return {
            **{end: joules + self.static for end, joules in above_idle.items()},
            **{f"_above_idle{end}": joules for end, joules in above_idle.items()},
            "_dynamic": self.dynamic,
            "_static": self.static,
            "_processor": self.processor,
        }


def checked_clock(clock_mhz: object) -> float:
    slowest, fastest = _CLOCKS_MHZ
    if not isinstance(clock_mhz, Real) or not slowest <= float(clock_mhz) <= fastest:
        raise InvalidInput(f"the clock must be from {slowest} to {fastest} MHz, got {clock_mhz!r}")
    return float(clock_mhz)
