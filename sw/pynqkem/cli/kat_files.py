"""The part of pynqkem kat that deals in files."""

import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from .._core import disk
from .._core.catalogue import Scheme, find_scheme
from .._core.errors import InvalidInput
from ..known_answers.vector_files import Mismatch, Suite

_MISMATCHES_SHOWN = 10


def sort_out(arguments: Sequence[str]) -> tuple[list[Scheme], list[Path]]:
    """A word is first a scheme's name, so that the working folder cannot change its sense."""
    schemes, paths = [], []
    for argument in arguments:
        try:
            schemes.append(find_scheme(argument))
        except InvalidInput:
            if not (os.path.lexists(argument) or os.sep in argument or "." in argument):
                raise
            paths.append(disk.as_path(argument))
    return list(dict.fromkeys(schemes)), list(dict.fromkeys(paths))


def describe(suite: Suite, mismatches: Sequence[Mismatch]) -> dict[str, Any]:
    """The result, as JSON gives it."""
    return {
        "scheme": suite.scheme.name,
        "file": click.format_filename(suite.path),
        "records": suite.records,
        "mismatches": [asdict(mismatch) for mismatch in mismatches],
        "passed": not mismatches,
    }


def explain(suite: Suite, mismatches: Sequence[Mismatch]) -> list[str]:
    """The lines of text under the verdict."""
    lines = [f"from {click.format_filename(suite.path)}"]
    for mismatch in mismatches[:_MISMATCHES_SHOWN]:
        byte = "" if mismatch.byte is None else f", byte {mismatch.byte}"
        lines.append(
            f"{suite.record_name} {mismatch.record}, {mismatch.field}{byte}:"
            f" the file says {mismatch.expected}, but the result is {mismatch.got}"
        )
    if (more := len(mismatches) - _MISMATCHES_SHOWN) > 0:
        lines.append(f"and {more} more; --json lists them all")
    return lines
