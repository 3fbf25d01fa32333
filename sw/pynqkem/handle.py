"""One open pqk_kem of the C library, and the board under it."""

import threading
import weakref
from ctypes import byref, c_void_p
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import native
from .board import SimulatedBoard
from .catalogue import Scheme
from .errors import InvalidInput
from .inputs import Bytes

Statuses = NDArray[np.intc]
"""A pqk_status for each item."""


@dataclass(frozen=True)
class Traffic:
    """What has crossed the DMA."""

    bytes_to_device: int
    bytes_from_device: int
    round_trips: int


def _release(handle: c_void_p, board: SimulatedBoard | None) -> None:
    native.library().pqk_close(handle)
    if board:
        board.close()


class KemHandle:
    """Takes the board over, and lets one thread at a time into C.

    ``cycles`` and ``traffic`` are as of the latest call, so reading them never waits.
    """

    def __init__(self, scheme: Scheme, board: SimulatedBoard | None) -> None:
        self.board = board
        self.cycles: int | None = None
        self.traffic: Traffic | None = None
        self._lock = threading.Lock()
        self._handle = c_void_p()
        self._finalizer = weakref.finalize(self, _release, self._handle, board)
        # At exit, a daemon thread may still be inside a call.
        self._finalizer.atexit = False

        library = native.library()
        c_scheme = library.pqk_scheme_find(scheme.name.encode())
        try:
            if board:
                native.check(library.pqk_open_device(byref(self._handle), c_scheme, board.device))
            else:
                native.check(library.pqk_open_cpu(byref(self._handle), c_scheme))
        except BaseException:
            self.close()
            raise
        self._read_counters()

    def close(self) -> None:
        with self._lock:
            self._finalizer()

    def require_open(self) -> None:
        if not self._finalizer.alive:
            raise InvalidInput("this KEM is closed; make a new one")

    def call(self, function: str, *arguments: Bytes | Statuses | int | None) -> None:
        """Call a function of the library on this pqk_kem. Arrays must be contiguous."""
        values = [a.ctypes.data if isinstance(a, np.ndarray) else a for a in arguments]
        with self._lock:
            self.require_open()
            try:
                native.check(getattr(native.library(), function)(self._handle, *values))
            finally:
                self._read_counters()

    def _read_counters(self) -> None:
        if self.board:
            counts = native.library().pqk_traffic_so_far(self._handle)
            self.traffic = Traffic(
                counts.bytes_to_device, counts.bytes_from_device, counts.round_trips
            )
            self.cycles = self.board.cycles
