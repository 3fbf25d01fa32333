"""One open object of the C library, and the board under it."""

import threading
import weakref
from contextlib import AbstractContextManager, nullcontext
from ctypes import addressof, byref, c_char, c_void_p
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import native
from .catalogue import Scheme
from .errors import BackendUnavailable, EngineRefusal, InvalidInput

Statuses = NDArray[np.intc]
"""A pqk_status for each item."""


class Board(Protocol):
    """A fabric, real or simulated."""

    device: int
    """The address of its pqk_device."""
    needs_self_test: bool
    clock_mhz: float | None
    """Of a real fabric, as read back."""
    route: str | None
    """The HLS compiler that scheduled a real fabric's design."""

    @property
    def cycles(self) -> int | None: ...

    def turn(self) -> AbstractContextManager[None]:
        """Within this, the fabric holds the board's overlay and nobody else drives it."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Traffic:
    """What has crossed the DMA."""

    bytes_to_device: int
    bytes_from_device: int
    round_trips: int


def _address(array: NDArray[Any]) -> int:
    """NumPy's own way takes several times as long, which shows in the lightest batches."""
    if array.size and array.flags.writeable:
        return addressof(c_char.from_buffer(array.data))
    return int(array.ctypes.data)


def _release(close: str, handle: c_void_p, board: Board | None) -> None:
    getattr(native.library(), close)(handle)
    if board:
        board.close()


class Handle:
    """Takes the board over, and lets one thread at a time into C.

    ``cycles`` and ``traffic`` are as of the latest call, so reading them never waits.
    """

    noun: str
    prefix: str
    """Of the C functions ``open_cpu``, ``open_device``, ``self_test``, ``close`` and so on."""
    opener = "open_cpu"
    """The one of them that opens it where there is no board."""

    def __init__(self, board: Board | None, *subject: int) -> None:
        self.board = board
        self.cycles: int | None = None
        self.traffic: Traffic | None = None
        self._lock = threading.Lock()
        self._handle = c_void_p()
        self._finalizer = weakref.finalize(
            self, _release, f"{self.prefix}close", self._handle, board
        )
        # At exit, a daemon thread may still be inside a call.
        self._finalizer.atexit = False

        try:
            if board:
                self._run(f"{self.prefix}open_device", byref(self._handle), *subject, board.device)
            else:
                self._run(f"{self.prefix}{self.opener}", byref(self._handle), *subject)
            if board and board.needs_self_test:
                self._run(f"{self.prefix}self_test", self._handle)
        except BaseException:
            self.close()
            raise
        self._read_counters()

    def close(self) -> None:
        with self._lock:
            self._finalizer()

    def require_open(self) -> None:
        if not self._finalizer.alive:
            raise InvalidInput(f"this {self.noun} is closed; make a new one")

    def call(self, function: str, *arguments: NDArray[Any] | int | None) -> None:
        """Call a function of the library on this object. Arrays must be contiguous."""
        values = [_address(a) if isinstance(a, np.ndarray) else a for a in arguments]
        with self._lock:
            self.require_open()
            try:
                self._run(function, self._handle, *values)
            finally:
                self._read_counters()

    def _run(self, function: str, *arguments: object) -> None:
        with self.board.turn() if self.board else nullcontext():
            try:
                native.check(getattr(native.library(), function)(*arguments))
            except BackendUnavailable as error:
                raise EngineRefusal(str(error)) from None

    def _read_counters(self) -> None:
        if self.board:
            counts = getattr(native.library(), f"{self.prefix}traffic_so_far")(self._handle)
            self.traffic = Traffic(
                counts.bytes_to_device, counts.bytes_from_device, counts.round_trips
            )
            self.cycles = self.board.cycles


class KemHandle(Handle):
    noun, prefix = "KEM", "pqk_"

    def __init__(self, scheme: Scheme, board: Board | None) -> None:
        super().__init__(board, native.library().pqk_scheme_find(scheme.name.encode()))
