"""The simulated board of hw/sim, around an engine or a whole circuit. This mirrors board.h."""

import ctypes
import enum
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from functools import cache
from pathlib import Path

from ..._core import native
from ..._core.errors import BackendUnavailable, DeviceError
from ..._core.handle import Board

_BOARD: native.Signatures = {
    "sim_board_open": (c_void_p, [c_void_p, c_char_p]),
    "sim_board_open_circuit": (c_void_p, [c_void_p, c_char_p]),
    "sim_board_broken_rule": (c_char_p, [c_void_p]),
    "sim_board_close": (None, [c_void_p]),
    "sim_board_device": (c_void_p, [c_void_p, c_size_t]),
    "sim_board_cycles": (c_uint64, [c_void_p]),
    "sim_board_share_caches": (None, [c_void_p, c_int]),
    "sim_board_set_pace": (None, [c_void_p, POINTER(c_uint)]),
    "sim_board_idle": (None, [c_void_p, c_uint64]),
    "sim_board_engine_state": (c_void_p, [c_void_p, POINTER(c_size_t)]),
    "sim_board_is_receiving": (c_int, [c_void_p]),
    "sim_board_lend": (None, [c_void_p, c_void_p]),
    "sim_board_stall": (None, [c_void_p, c_uint, c_uint64]),
    "sim_board_inject": (None, [c_void_p, c_int, c_uint64]),
    "sim_board_pending_fault": (c_int, [c_void_p]),
    "sim_board_swap_engine": (c_int, [c_void_p, c_void_p]),
    "sim_board_allocated_bytes": (c_size_t, [c_void_p]),
    "sim_board_nonzero_bytes": (c_size_t, [c_void_p]),
}
# Of struct fabric_ops, Python needs only the first field: counts_cycles.
_FABRIC: native.Signatures = {"hlsflow_fabric": (POINTER(c_uint32), [])}


class Fault(enum.IntEnum):
    STUCK_ENGINE = 1
    LOST_REQUEST_BEAT = 2
    LOST_RESPONSE_BEAT = 3
    EARLY_REQUEST_TLAST = 4
    EARLY_RESPONSE_TLAST = 5
    MISSING_REQUEST_TLAST = 6
    MISSING_RESPONSE_TLAST = 7
    SEND_ERROR = 8
    RECEIVE_ERROR = 9
    FAILED_ALLOCATION = 10
    REPROGRAMMED = 11
    FLIPPED_REQUEST_BIT = 12
    FLIPPED_RESPONSE_BIT = 13
    SWAPPED_REQUEST_BEATS = 14
    SWAPPED_RESPONSE_BEATS = 15
    STALE_REQUEST_LINE = 16
    STALE_RESPONSE_LINE = 17


@cache
def _library() -> ctypes.CDLL:
    return native.load(native.installed("pynqkem_sim"), _BOARD)


class SimulatedBoard(Board):
    """A board that shares nothing with any other. Its owner must close it.

    ``transfer_bytes`` is the size of the driver's DMA buffers; 0 leaves the choice to the driver.
    Its DMA is ``coherent`` as on a PYNQ-Z2, or else needs syncs as on a KV260.
    """

    needs_self_test = False
    clock_mhz: float | None = None
    route: str | None = None

    def __init__(self, simulator: Path, transfer_bytes: int = 0, coherent: bool = True) -> None:
        fabric = native.load(simulator, _FABRIC).hlsflow_fabric()
        self._counts_cycles = bool(fabric.contents.value)
        self._adopt(_library().sim_board_open(fabric, None), simulator, transfer_bytes)
        self.share_caches(coherent)

    def _adopt(self, handle: int | None, simulator: Path, transfer_bytes: int) -> None:
        self._handle = handle
        if not handle:
            raise BackendUnavailable(f"the simulator {simulator} did not start")
        self.device: int = _library().sim_board_device(self._handle, transfer_bytes)

    def close(self) -> None:
        _library().sim_board_close(self._handle)
        self._handle = None

    def turn(self) -> AbstractContextManager[None]:
        return nullcontext()

    @property
    def cycles(self) -> int | None:
        """The clock so far; None around C++, which has no cycles."""
        return self.ticks if self._counts_cycles else None

    @property
    def ticks(self) -> int:
        """The time by which the driver keeps its deadlines: cycles, or polls of the C++."""
        return int(_library().sim_board_cycles(self._handle))

    def share_caches(self, coherent: bool) -> None:
        """The driver finds that out only when it opens."""
        _library().sim_board_share_caches(self._handle, coherent)

    def set_pace(self, register: int, first_beat: int, sending: float, receiving: float) -> None:
        """The cycles of an access and to a first beat, and the DMA's beats a cycle each way."""
        shares = (max(1, round(1000 * share)) for share in (sending, receiving))
        _library().sim_board_set_pace(self._handle, (c_uint * 4)(register, first_beat, *shares))

    def idle(self, cycles: int) -> None:
        _library().sim_board_idle(self._handle, cycles)

    def is_receiving(self) -> bool:
        """Whether a response is awaited, and has not ended."""
        return bool(_library().sim_board_is_receiving(self._handle))

    def lend(self, address: int) -> None:
        """The processor's copies of later buffers lie back to back from there."""
        _library().sim_board_lend(self._handle, address)

    def engine_state(self) -> bytes:
        """The memory of the Verilog's simulator, which has every register and RAM."""
        size = c_size_t()
        start = _library().sim_board_engine_state(self._handle, ctypes.byref(size))
        return ctypes.string_at(start, size.value)

    def stall(self, percent: int, seed: int) -> None:
        """From now on, pause each stream in about this share of cycles."""
        _library().sim_board_stall(self._handle, percent, seed)

    def inject(self, fault: Fault, after: int = 0) -> None:
        """Strike once, when ``after`` more beats or allocations have passed unharmed."""
        _library().sim_board_inject(self._handle, fault, after)

    def fault_has_struck(self) -> bool:
        return not _library().sim_board_pending_fault(self._handle)

    def swap_engine(self, simulator: Path) -> None:
        """Put another overlay's engine in the fabric, and tell the driver nothing."""
        fabric = native.load(simulator, _FABRIC).hlsflow_fabric()
        if _library().sim_board_swap_engine(self._handle, fabric):
            raise BackendUnavailable(f"the simulator {simulator} did not start")
        self._counts_cycles = bool(fabric.contents.value)

    def allocated_bytes(self) -> int:
        return int(_library().sim_board_allocated_bytes(self._handle))

    def nonzero_bytes(self) -> int:
        """How much of the DMA memory is not wiped, in the cache or in DRAM."""
        return int(_library().sim_board_nonzero_bytes(self._handle))


class CircuitBoard(SimulatedBoard):
    """Around a circuit that has its own DMA. ``simulator`` is the address of circuit.h's table."""

    def __init__(self, simulator: int, circuit: Path, transfer_bytes: int = 0) -> None:
        self._counts_cycles = True
        handle = _library().sim_board_open_circuit(simulator, os.fsencode(circuit))
        self._adopt(handle, circuit, transfer_bytes)

    @contextmanager
    def turn(self) -> Iterator[None]:
        try:
            yield
        finally:
            # The driver's own complaint is only an echo of this.
            if rule := _library().sim_board_broken_rule(self._handle):
                raise DeviceError(f"the circuit would harm a board: {rule.decode()}") from None
