"""Ctrl-C while the command line starts or ends, when there is nothing to undo.

KeyboardInterrupt would print a traceback there, or be lost in an import. The package imports this
module first of all, and any other program than `pynqkem` keeps its own handling.
"""

import os
import signal
import sys

MESSAGE = "\nInterrupted."
STATUS = 130  # as a shell reports SIGINT

# The word before the arguments is the script, or else the module that follows -m.
_PROGRAM = "".join(getattr(sys, "orig_argv", [])[-len(getattr(sys, "argv", [])) :][:1])
_IS_OURS = (
    _PROGRAM.rpartition(os.sep)[2] in ("pynqkem", "-mpynqkem")
    and signal.getsignal(signal.SIGINT) is signal.default_int_handler
)


def _end(*details: object) -> None:
    try:
        os.write(2, f"{MESSAGE}\n".encode())
    finally:
        os._exit(STATUS)


def end_at_once() -> None:
    if _IS_OURS:
        signal.signal(signal.SIGINT, _end)


def unwind() -> None:
    """From now on Ctrl-C raises KeyboardInterrupt, so that drafts are removed and secrets wiped."""
    if _IS_OURS:
        signal.signal(signal.SIGINT, signal.default_int_handler)


end_at_once()
