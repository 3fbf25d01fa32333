"""Turns at the machine's one fabric."""

import time
from collections.abc import Callable
from ctypes import byref, c_int, c_void_p

from ..._core import native
from ..._core.errors import DeviceError
from . import library

PATIENCE_SECONDS = 120  # Another user may be programming the fabric, which is slow on a Cortex-A9.
_SLICE_MILLISECONDS = 250


class User:
    """Its owner must close it."""

    def __init__(self) -> None:
        self._user = c_void_p()
        native.check(library.functions().pqk_user_open(byref(self._user)))

    def sharing(self) -> library.Sharing:
        """With this the library takes the user's turns, or hands back a wait of over a slice."""
        return library.Sharing(self._user, _SLICE_MILLISECONDS)

    def begin(self, on_wait: Callable[[], None] = lambda: None) -> tuple[library.Loaded, bool]:
        """The latest record, and whether someone else has had a turn. ``on_wait`` may raise."""
        loaded, disturbed = library.Loaded(), c_int()
        first = time.monotonic()
        while True:
            start = time.monotonic()
            status = library.functions().pqk_turn_begin(
                self._user, _SLICE_MILLISECONDS, byref(loaded), byref(disturbed)
            )
            now = time.monotonic()
            # A failure that comes sooner than its deadline is the lock file's, and will not pass.
            if status == 0 or now - start < _SLICE_MILLISECONDS / 1000 * 0.9:
                native.check(status)
                return loaded, bool(disturbed.value)
            if now - first > PATIENCE_SECONDS:
                raise DeviceError(
                    f"the fabric is still taken after {PATIENCE_SECONDS} s; resume or end the"
                    " program that holds pynqkem's lock file (`lslocks` names it)"
                )
            on_wait()

    def record(self, loaded: library.Loaded) -> None:
        native.check(library.functions().pqk_turn_record(self._user, byref(loaded)))

    def end(self) -> None:
        library.functions().pqk_turn_end(self._user)

    def close(self) -> None:
        library.functions().pqk_user_close(self._user)
        self._user = c_void_p()
