"""Standard output and standard error, either of which may be closed, broken or full."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from .._core import progress

_READER_LEFT, _CANNOT_WRITE = 1, 2


class _Stop(BaseException):
    """No handler of errors on the way may take it."""


class _Descriptor(io.FileIO):
    """Keeps its first failure, and drops all that is written after it."""

    failure: OSError | None = None

    def __init__(self, stream: TextIO | None, carries_on: Callable[[], bool]) -> None:
        # Writes to this stand-in fail too, and no file of ours can take the closed number.
        number = stream.fileno() if stream else os.open(os.devnull, os.O_RDONLY)
        super().__init__(number, "w", closefd=False)
        self._like, self._carries_on = stream, carries_on

    def write(self, data: Any) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
                if not self._carries_on():
                    raise _Stop from error
        return len(data)

    def as_text(self) -> TextIO:
        encoding, errors = (self._like.encoding, self._like.errors) if self._like else (None, None)
        return io.TextIOWrapper(io.BufferedWriter(self), encoding, errors, line_buffering=True)


@contextmanager
def watched(carries_on: Callable[[], bool]) -> Iterator[None]:
    """Output that cannot be written stops the command, or else fails it at the end."""
    if sys.stdout is not sys.__stdout__ or sys.stderr is not sys.__stderr__:
        yield  # A caller has put its own in their place.
        return
    if sys.stdout:
        sys.stdout.flush()
    output, errors = _Descriptor(sys.stdout, carries_on), _Descriptor(sys.stderr, lambda: True)
    with redirect_stdout(output.as_text()), redirect_stderr(errors.as_text()):
        status: str | int | None = 0
        try:
            yield
        except _Stop:
            pass
        except SystemExit as end:
            if output.failure is None:
                raise
            status = end.code
        if isinstance(output.failure, BrokenPipeError):
            sys.exit(status or _READER_LEFT)
        if output.failure:
            progress.report(f"Error: cannot write standard output: {output.failure.strerror}")
            sys.exit(status or _CANNOT_WRITE)
