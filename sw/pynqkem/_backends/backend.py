"""What every backend is and does. A new one is a subclass, and a line in ``BACKENDS``."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

from .. import overlays
from .._core.catalogue import Scheme
from .._core.errors import BackendUnavailable, EngineRefusal, InvalidInput
from .._core.handle import Board, Handle, KemHandle
from .pynq.attached import Attached

KERNELS = "kernels"
"""The family of single kernels, whose overlay also serves every scheme."""

OverlayChoice = overlays.OverlayArgument | Attached
"""What a user gives as ``overlay=``. On fpga and rtl a path may also be that of a .bit."""


@dataclass(frozen=True)
class Opening:
    """What a backend is asked to open: a scheme, or else the single kernels."""

    scheme: Scheme | None
    handle: Callable[[Board | None], Handle]
    transfer_bytes: int = 0

    @classmethod
    def of(cls, scheme: Scheme) -> "Opening":
        return cls(scheme, lambda board: KemHandle(scheme, board))

    @property
    def family(self) -> str:
        return self.scheme.family if self.scheme else KERNELS


@dataclass(frozen=True)
class Knob:
    """A setting that one backend has beside IN_FLIGHT. It must not change any result's bytes."""

    values: tuple[int, ...]
    default: int
    apply: Callable[[Handle, int], None]
    """Called before each batch."""


@dataclass(frozen=True)
class Backend:
    description: str
    obstacle: Callable[[], str | None]
    """Why it cannot run on this machine, and what to do about that."""
    chunk_units: int = 1024
    """The work that goes to C at once, in the units of workload.py."""
    cycles_per_second: int | None = None
    """Roughly how much of the fabric's work a simulator gets through."""
    route: str | None = None
    """The compiler that scheduled the design, on which its cycles depend."""
    tuned_units: int | None = None
    """The most work that the tuner tries unasked, where that is less than ``chunk_units``."""

    name: ClassVar[str]
    knobs: ClassVar[Mapping[str, Knob]] = {}
    is_software: ClassVar[bool] = False
    """It is this processor's own code, which may use threads."""
    has_fabric: ClassVar[bool] = False
    is_simulated: ClassVar[bool] = False
    counts_cycles: ClassVar[bool] = False
    is_board: ClassVar[bool] = False
    """Its fabric is real, and has a clock that can be read back."""
    is_card: ClassVar[bool] = False
    """It takes pinned arrays and arrays on the card, and has only the standard schemes."""

    def require(self, overlay: object = None) -> None:
        if obstacle := self.obstacle():
            raise BackendUnavailable(f"the {self.name} backend is unavailable: {obstacle}")

    def runs_bitstream(self, overlay: object) -> bool:
        """Whether it would need a built bitstream for this ``overlay=``."""
        return False

    def open(self, opening: Opening, overlay: OverlayChoice | None) -> tuple[Handle, str | None]:
        """The open handle, and the name of the overlay that it runs on."""
        self.require(overlay)
        if overlay is not None:  # Software must not pass silently for an overlay.
            raise InvalidInput(f"the {self.name} backend has no overlay; choose fpga, rtl or csim")
        try:
            return self.handle(opening), None
        except EngineRefusal as error:
            raise BackendUnavailable(str(error)) from None

    def handle(self, opening: Opening) -> Handle:
        return opening.handle(None)


class Software(Backend):
    name, is_software = "cpu", True


CPU = Software("This processor, with AVX2 or NEON where it has them", lambda: None)
