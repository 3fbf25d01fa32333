"""Progress and notes go to standard error, so that standard output holds only results."""

import sys


def report(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
