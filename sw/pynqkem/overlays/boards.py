"""The boards that a bitstream can be built for."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from .._core import names
from .._core.errors import InvalidInput

Architecture = Literal["zynq7000", "zynqmp"]

MAX_DIVISOR = 63  # it has six bits
# A rate that is typed short, such as 142 for 142.857, still means that rate.
_CLOCK_TOLERANCE = 1.01


@dataclass(frozen=True)
class BoardType:
    name: str
    part: str
    architecture: Architecture
    dma_base: int
    reset_base: int
    """Of the GPIO whose bit 0 holds the engine in reset."""
    crystal_mhz: float
    pll_mhz: float
    """The IO PLL as the board's PYNQ image boots. The fabric's clock is a whole fraction of it."""
    max_clock_mhz: float

    @property
    def chip(self) -> str:
        """The part without its package and speed, such as xc7z020."""
        return re.split("clg|-", self.part)[0]

    def divisor(self, clock_mhz: float) -> int:
        """For the fastest clock that the board can make and that is not above this one."""
        slowest = self.pll_mhz / MAX_DIVISOR
        if not slowest * 0.999 <= clock_mhz <= self.max_clock_mhz:
            raise InvalidInput(
                f"the {self.name} takes a clock of {slowest:g} to {self.max_clock_mhz:g} MHz,"
                f" got {clock_mhz:g}"
            )
        nearest = round(self.pll_mhz / clock_mhz)
        return nearest if self.pll_mhz / nearest <= clock_mhz * _CLOCK_TOLERANCE else nearest + 1


_ZYNQ_7000: dict[str, Any] = {
    "architecture": "zynq7000",
    "dma_base": 0x4040_0000,
    "reset_base": 0x4120_0000,
    "max_clock_mhz": 250.0,
}
_ZYNQ_MP: dict[str, Any] = {
    "architecture": "zynqmp",
    "dma_base": 0xA000_0000,
    "reset_base": 0xA001_0000,
    "max_clock_mhz": 300.0,
}
_BOARDS = (
    BoardType("PYNQ-Z1", "xc7z020clg400-1", crystal_mhz=50.0, pll_mhz=1000.0, **_ZYNQ_7000),
    BoardType("PYNQ-Z2", "xc7z020clg400-1", crystal_mhz=50.0, pll_mhz=1000.0, **_ZYNQ_7000),
    BoardType("KV260", "xck26-sfvc784-2LV-c", crystal_mhz=33.333, pll_mhz=1000.0, **_ZYNQ_MP),
    BoardType("ZCU104", "xczu7ev-ffvc1156-2-e", crystal_mhz=33.333, pll_mhz=1500.0, **_ZYNQ_MP),
)


def all_boards() -> list[BoardType]:
    return list(_BOARDS)


def find(name: object) -> BoardType:
    """Whatever the letter case, so that PYNQ's own `Pynq-Z2` is found too."""
    by_name = {board.name: board for board in _BOARDS}
    return by_name[names.match(name, by_name, "board")]
