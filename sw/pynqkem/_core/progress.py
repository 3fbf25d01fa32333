"""Progress and notes go to standard error, so that standard output holds only results."""

import sys
from contextlib import suppress


def report(message: str) -> None:
    """Work goes on though nobody can hear of it. With no file, print would use standard output."""
    if sys.stderr is not None:
        with suppress(OSError):
            print(message, file=sys.stderr, flush=True)
