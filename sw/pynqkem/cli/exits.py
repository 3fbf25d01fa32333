"""How every command ends: an error is a message on standard error and an exit status."""

import warnings
from typing import Any

import click

import hlsflow
import xc7.errors

from .. import progress
from ..errors import BackendUnavailable, DeviceError, InvalidInput


class CheckFailed(Exception):
    """The work ran, and its results were wrong."""


# The first that fits counts.
_STATUSES: dict[type[Exception], int] = {
    CheckFailed: 1,
    xc7.errors.DesignError: 1,
    InvalidInput: 2,
    hlsflow.CompileError: 2,
    BackendUnavailable: 3,
    DeviceError: 3,
    hlsflow.FlowError: 3,
    xc7.errors.Xc7Error: 3,
    OSError: 3,
}
_INTERRUPTED = 130  # as a shell reports SIGINT


def _show_warning(message: Warning | str, *details: object, **more: object) -> None:
    progress.report(f"Warning: {message}")


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            try:
                return super().invoke(ctx)
            except BrokenPipeError:
                raise  # Click ends quietly when the reader has gone.
            except KeyboardInterrupt:
                progress.report("\nInterrupted.")
                ctx.exit(_INTERRUPTED)
            except tuple(_STATUSES) as error:
                progress.report(f"Error: {error}")
                ctx.exit(next(code for kind, code in _STATUSES.items() if isinstance(error, kind)))
