"""What the backends with a fabric share: from ``overlay=`` to a design, and on to its board."""

from abc import ABC, abstractmethod

from .. import overlays
from .._core.catalogue import Scheme
from .._core.errors import BackendUnavailable, EngineRefusal
from .._core.handle import Board, Handle
from ..overlays.bitstreams import BitFile, Bitstream
from .backend import KERNELS, Backend, Opening, OverlayChoice
from .pynq.attached import Attached

Design = overlays.Description | Bitstream | BitFile | Attached


class FabricBackend(Backend, ABC):
    has_fabric = True

    def default_overlay(self, family: str) -> str:
        return family

    @abstractmethod
    def find_design(self, overlay: OverlayChoice) -> Design:
        """What ``overlay=`` stands for here."""

    @abstractmethod
    def open_board(self, design: Design, transfer_bytes: int = 0) -> Board: ...

    def open(self, opening: Opening, overlay: OverlayChoice | None) -> tuple[Handle, str | None]:
        self.require(overlay)
        design = self.find_design(
            self.default_overlay(opening.family) if overlay is None else overlay
        )
        name = name_of(design)
        lack = f"cannot run {opening.scheme.name}" if opening.scheme else "has no single kernels"
        advice = f"the overlay {opening.family} {'can' if opening.scheme else 'has them'}"
        if isinstance(design, Attached) or design.family.casefold() in (opening.family, KERNELS):
            board = self.open_board(design, opening.transfer_bytes)
            try:
                return opening.handle(board), name
            except EngineRefusal as error:
                lack += f": {error}" if opening.scheme else ""
            if self.is_board and name == opening.family:
                advice = "its bitstream holds another design, so build it again"
        else:
            lack += f": it is for the family {design.family}"
        raise BackendUnavailable(f"the overlay {name} {lack}; {advice}")


def name_of(design: Design) -> str:
    if isinstance(design, Attached):
        return f"attached at {design.dma:#x}"
    return design.name if isinstance(design, overlays.Description) else design.overlay


def serves(family: str, scheme: Scheme) -> bool:
    """Whether an overlay of this family is worth asking."""
    return family.casefold() in (scheme.family, KERNELS)
