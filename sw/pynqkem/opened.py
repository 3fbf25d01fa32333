"""What a public object on a backend tells of itself, and how it closes."""

from typing import TypeVar

from . import _backends
from ._core.handle import Handle, Link, Traffic

_Self = TypeVar("_Self", bound="Opened")


class Opened:
    def __init__(self, backend: str, handle: Handle, overlay: str | None) -> None:
        self._backend, self._handle, self._overlay = backend, handle, overlay

    @property
    def backend(self) -> str:
        """The backend in use; never ``"auto"``."""
        return self._backend

    @property
    def overlay(self) -> str | None:
        """The name of the overlay in use; None on ``cpu`` and ``cuda``."""
        return self._overlay

    @property
    def cycles(self) -> int | None:
        """On ``rtl``, the simulated board's clock so far. Otherwise None."""
        return self._handle.cycles

    @property
    def traffic(self) -> Traffic | None:
        """The bytes and round trips through the DMA so far; None on ``cpu`` and ``cuda``."""
        return self._handle.traffic

    @property
    def link(self) -> Link | None:
        """Whether jobs have checksums and the DMA is coherent; None on ``cpu`` and ``cuda``."""
        return self._handle.link

    @property
    def clock_mhz(self) -> float | None:
        """On ``fpga``, the fabric's clock as read back. None elsewhere, and when attached."""
        board = self._handle.board
        return board.clock_mhz if board else None

    @property
    def route(self) -> str | None:
        """The HLS compiler that scheduled the design, ``"open"`` or ``"vitis"``, if it is known."""
        board = self._handle.board
        return (board.route if board else None) or _backends.BACKENDS[self._backend].route

    def close(self) -> None:
        """Release the backend. It is safe twice, in a signal handler and in a forked child."""
        self._handle.close()

    def __enter__(self: _Self) -> _Self:
        self._handle.require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
