"""Carries exceptions across C. ctypes would print one that leaves a callback, and carry on."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..._core.errors import DeviceError

# A handler runs between any two bytecodes, so no `try` in a callback can catch all that it raises.
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM, signal.SIGHUP)


class Failures:
    """Keeps the first exception of a turn, and raises it at the end."""

    def __init__(self) -> None:
        self.first: BaseException | None = None
        self._untold = False

    def guard(self, function: Callable[..., Any], failure: object) -> Callable[..., Any]:
        """The function as a callback, which returns ``failure`` in place of raising."""

        def callback(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except (RuntimeError, OSError) as error:  # which is how PYNQ reports faults
                fault = DeviceError(f"PYNQ failed: {error}")
                fault.__cause__ = error
                self._keep(fault)
            except BaseException as error:
                self._keep(error)
            return failure

        return callback

    def tell_driver(self) -> bool:
        """True once after a failure. The driver must stop, and then use the device to clean up."""
        untold, self._untold = self._untold, False
        return untold

    def check(self) -> None:
        error, self.first, self._untold = self.first, None, False
        if error is not None:
            # The driver's own complaint is only an echo of this.
            raise error from error.__cause__

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Signal handlers still run at once, but what they raise waits for the end."""
        handlers = {}
        try:
            if threading.current_thread() is threading.main_thread():
                for number in _SIGNALS:
                    if callable(handler := signal.getsignal(number)):
                        handlers[number] = handler
                        signal.signal(number, partial(self._handle, handler))
            yield
        finally:
            try:
                for number, handler in reversed(handlers.items()):
                    signal.signal(number, handler)
            finally:
                self.check()

    def _handle(self, handler: Callable[..., Any], *arguments: Any) -> None:
        try:
            handler(*arguments)
        except BaseException as error:
            self._keep(error)

    def _keep(self, error: BaseException) -> None:
        if self.first is None:
            self.first, self._untold = error, True
        elif not isinstance(error, Exception):
            self.first = error  # A request to quit outranks a fault.
