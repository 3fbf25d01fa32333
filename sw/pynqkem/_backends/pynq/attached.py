"""An engine in the user's own design."""

from dataclasses import dataclass
from numbers import Integral, Real

from ..._core.errors import InvalidInput

PAGE_BYTES = 4096
_ADDRESS_BITS = 40


@dataclass(frozen=True, kw_only=True)
class Attached:
    """As ``overlay=``: an engine that is already in the fabric. Nothing is programmed or clocked.

    Parameters
    ----------
    dma : int
        The address of the AXI DMA's registers.
    reset : int
        The address of the AXI GPIO whose bit 0 holds the engine in reset.
    clock_mhz : float
        The engine's clock. It serves for deadlines alone, so a lower bound will do.
    """

    dma: int
    reset: int
    clock_mhz: float = 10.0

    def __post_init__(self) -> None:
        for name in ("dma", "reset"):
            value: object = getattr(self, name)
            if not isinstance(value, Integral):
                raise InvalidInput(f"{name} must be an address, got {type(value).__name__}")
            address = int(value)
            if address not in range(PAGE_BYTES, 1 << _ADDRESS_BITS, PAGE_BYTES):
                raise InvalidInput(
                    f"{name} must be a base address, a multiple of {PAGE_BYTES:#x} such as"
                    f" 0x40400000, got {address:#x}"
                )
            object.__setattr__(self, name, address)  # PYNQ refuses NumPy's integers.
        if self.dma == self.reset:
            raise InvalidInput(f"dma and reset must differ, but both are {self.dma:#x}")
        clock: object = self.clock_mhz
        if not isinstance(clock, Real) or not 0.001 <= float(clock) <= 1000:
            raise InvalidInput(f"clock_mhz must be from 0.001 to 1000, got {clock!r}")

    def __repr__(self) -> str:
        return f"Attached(dma={self.dma:#x}, reset={self.reset:#x}, clock_mhz={self.clock_mhz:g})"
