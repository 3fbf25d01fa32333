"""pynqkem doctor"""

import textwrap

import click

from . import health, options, output
from .exits import CheckFailed

_MARKS = {"ok": "ok", "note": "note", "problem": "FIX"}
_INDENT = " " * 6


@click.command("doctor")
@options.as_json
def command(as_json: bool) -> None:
    """Show what this machine lacks, and how to mend it.

    It programs nothing. The status is 1 if something must be fixed. A note is of something that
    the machine may well do without.
    """
    findings = []
    for finding in health.examine():
        findings.append(finding)
        if not as_json:
            line = f"{_MARKS[finding.status]:<{len(_INDENT)}}{finding.check}: {finding.detail}"
            click.echo(_wrap(line))
    problems = [finding.check for finding in findings if finding.status == "problem"]
    if as_json:
        output.print_json("doctor", {"passed": not problems, "findings": findings})
    if problems:
        raise CheckFailed(f"to fix: {', '.join(problems)}")
    if not as_json:
        click.echo("\nNothing needs fixing.")


def _wrap(line: str) -> str:
    """Paths and `commands` stay whole, so that they can be copied."""
    parts = line.split("`")
    parts[1::2] = [part.replace(" ", "\0") for part in parts[1::2]]
    filled = textwrap.fill(
        "`".join(parts),
        output.WIDTH,
        subsequent_indent=_INDENT,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace("\0", " ")
