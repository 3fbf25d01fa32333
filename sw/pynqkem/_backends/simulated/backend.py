"""The csim and rtl backends. They import hlsflow only when they are used."""

from pathlib import Path
from typing import Any

from ... import overlays
from ..._core import progress
from ..._core.errors import BackendUnavailable, InvalidInput
from ..._core.handle import Board
from ...overlays import bitstreams
from ..backend import OverlayChoice
from ..fabrics import Design, FabricBackend
from ..pynq.attached import Attached
from .board import SimulatedBoard


def _hlsflow(function: str) -> Any:
    import hlsflow

    return getattr(hlsflow, function)


class Simulated(FabricBackend):
    name, is_simulated = "csim", True

    def find_sources(self, overlay: OverlayChoice) -> overlays.Overlay:
        if isinstance(overlay, Attached) or bitstreams.is_bitstream(overlay):
            raise InvalidInput(
                f"{overlay} is for the fpga backend; this needs an overlay's name or description"
            )
        return overlays.load(overlay)

    def find_design(self, overlay: OverlayChoice) -> Design:
        return self.find_sources(overlay)

    def simulator(self, overlay: overlays.Overlay) -> Path:
        """A design's first use builds it."""
        try:
            return Path(_hlsflow(f"build_{self.name}")(overlay.design, progress=progress.report))
        except (_hlsflow("FlowError"), OSError) as error:
            message = f"cannot build the overlay {overlay.name} for {self.name}: {error}"
            raise BackendUnavailable(message) from error

    def open_board(self, design: Design, transfer_bytes: int = 0) -> Board:
        assert isinstance(design, overlays.Overlay)
        return SimulatedBoard(self.simulator(design), transfer_bytes)


class SimulatedVerilog(Simulated):
    """It also takes a bitstream, and simulates the circuit that its bits describe."""

    name, counts_cycles = "rtl", True

    def runs_bitstream(self, overlay: object) -> bool:
        return bitstreams.is_bitstream(overlay)

    def require(self, overlay: object = None) -> None:
        if not self.runs_bitstream(overlay):  # The decoder needs no Verilator.
            super().require(overlay)

    def find_design(self, overlay: OverlayChoice) -> Design:
        if isinstance(overlay, Attached) or not self.runs_bitstream(overlay):
            return self.find_sources(overlay)
        return bitstreams.read_bits(overlay)

    def open_board(self, design: Design, transfer_bytes: int = 0) -> Board:
        if not isinstance(design, bitstreams.BitFile):
            return super().open_board(design, transfer_bytes)
        from . import decoded

        return decoded.open_board(design, transfer_bytes)


CSIM = Simulated(
    "The simulated board around the C++ kernels",
    lambda: _hlsflow("csim_obstacle")(),
    chunk_units=256,
    cycles_per_second=1_000_000,
)
RTL = SimulatedVerilog(
    "The simulated board around the Verilog; counts cycles",
    lambda: _hlsflow("rtl_obstacle")(),
    chunk_units=256,
    cycles_per_second=150_000,
    route="open",
)
