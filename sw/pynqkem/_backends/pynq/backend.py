"""The fpga backend."""

from ... import overlays
from ..._core.handle import Board
from ...overlays import bitstreams
from ..backend import OverlayChoice
from ..fabrics import Design, FabricBackend
from . import designs, machine
from .attached import Attached
from .board import PynqBoard


class Pynq(FabricBackend):
    name, is_board = "fpga", True

    def runs_bitstream(self, overlay: object) -> bool:
        return not isinstance(overlay, Attached)

    def default_overlay(self, family: str) -> str:
        return designs.default(family)

    def find_design(self, overlay: OverlayChoice) -> Design:
        if isinstance(overlay, Attached):
            return overlay
        return (designs.read if bitstreams.is_bitstream(overlay) else overlays.describe)(overlay)

    def open_board(self, design: Design, transfer_bytes: int = 0) -> Board:
        assert not isinstance(design, bitstreams.BitFile)
        built = designs.find(design) if isinstance(design, overlays.Description) else design
        return PynqBoard(built, transfer_bytes)


FPGA = Pynq("A real board, through PYNQ", machine.obstacle)
