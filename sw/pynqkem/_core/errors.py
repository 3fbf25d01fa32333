"""What can go wrong."""

from collections.abc import Iterable


class Error(Exception):
    """The base of this package's errors."""


class InvalidInput(Error, ValueError):
    """An argument has the wrong type, length or name, or a key fails its scheme's input check.

    Attributes
    ----------
    rows : list of int
        In a batch, the rows at fault. Empty when the fault lies in no particular row.
    """

    def __init__(self, message: str, rows: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.rows = list(rows)


class BackendUnavailable(Error):
    """The backend cannot run this here. The message says what to install or build."""


class EngineRefusal(BackendUnavailable):
    """The engine was reached, and cannot do what was asked."""


class DeviceError(Error):
    """The DMA or the engine failed. The call gave no output, and the next one starts afresh."""


class ExperimentalWarning(UserWarning):
    """The scheme is no standard, and must not protect real data."""
