"""The --save option, which keeps a command's figures for `pynqkem report`.

    @click.command("bench")
    @saving.option
    def command(..., save: saving.Saver) -> None:
        with KEM(scheme, backend, overlay=overlay) as kem:
            rows = [results.kem_row(kem, figures, overlay=overlay, operation="encaps", batch=64)]
        ...  # Print first, so that a full disk loses nothing.
        document = {"results": [*map(output.as_item, rows)]} if as_json else None
        save(rows, notes=["Bits are those of the ciphertext."], json=document)

Without --save, ``save`` writes no file and is false.
"""

import functools
import os
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from .. import results
from .._backends import BACKENDS
from .._backends.card import library as cuda
from .._core import disk, progress
from .._core.catalogue import Scheme
from .._core.errors import InvalidInput
from . import output

_Command = Callable[..., None]
# These change no figure, or name a host.
_UNRECORDED = ("--save", "--json", "--force", "--scheduler")


class Saver:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        if path:
            with disk.Outputs(force=True) as outputs:
                outputs.add(path)
            _require_replaceable(path)

    def __bool__(self) -> bool:
        return self._path is not None

    def __call__(
        self,
        rows: Iterable[results.Row],
        *,
        machine: Mapping[str, str] | None = None,
        notes: Iterable[str] = (),
        json: Mapping[str, object] | None = None,
    ) -> None:
        """With ``json``, the result is also printed, with those keys beside its own.

        ``machine`` adds to this machine's description, say a "card".
        """
        if not self._path and json is None:
            return
        context = click.get_current_context(silent=True) or click.Context(click.Command(None))
        rows = list(rows)
        used = {BACKENDS.get(str(row.labels.get("backend"))) for row in rows}
        if any(each and each.is_card and not each.obstacle() for each in used):
            machine = {**cuda.card().as_machine(), **(machine or {})}
        result = results.Result.now(_command_line(context), rows, machine=machine, notes=notes)
        if json is not None:
            output.print_json(context.command.name or "", {**results.files.shape(result), **json})
        if self._path:
            _require_replaceable(self._path)  # Another file may have taken the name meanwhile.
            results.save(result, self._path)
            progress.report(f"Saved {self._path}")


def option(command: _Command) -> _Command:
    """--save, which reaches the command as ``save``. A bad place is refused before it runs."""

    @click.option(
        "--save",
        metavar="FILE",
        help="Keep the figures for `pynqkem report`. An older result file is replaced.",
    )
    @functools.wraps(command)
    def with_saver(save: str | None, **others: Any) -> None:
        command(save=Saver(None if save is None else disk.as_path(save)), **others)

    return with_saver


def _require_replaceable(path: Path) -> None:
    """A slip of the hand must not cost a key or a meter's log."""
    if path.exists() and path.stat().st_size:
        try:
            document = results.files.read_json(path)
            results.files.parse(document)
        except InvalidInput:
            raise InvalidInput(
                f"--save replaces only result files that it can read, and {path} is none;"
                " choose another name, or remove it"
            ) from None
        if isinstance(document, dict) and "provenance" in document:
            raise InvalidInput(f"{path} is an overlay's report; only `synth --write` replaces it")


def _command_line(context: click.Context) -> str:
    """As it was typed, but with no more of a path than its last name."""
    words = ["pynqkem", context.command.name or ""]
    for parameter in context.command.params:
        name, flag = parameter.name or "", parameter.opts[0]
        value = context.params.get(name)
        is_typed = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if not is_typed or value is None or set(parameter.opts) & set(_UNRECORDED):
            continue
        if isinstance(value, bool):
            words.append(flag if value else [flag, *parameter.secondary_opts][-1])
            continue
        values = [_word(each) for each in (value if isinstance(value, list | tuple) else [value])]
        if isinstance(parameter, click.Argument):
            words += values
        elif parameter.multiple:
            words += [word for each in values for word in (flag, each)]
        else:
            words += [flag, ",".join(values)]
    return shlex.join(words)


def _word(value: object) -> str:
    if isinstance(value, Scheme):
        return value.name
    text = f"{value:g}" if isinstance(value, float) else str(value)
    is_path = isinstance(value, Path) or text.startswith(("/", "~")) or os.path.lexists(text)
    return Path(text).name if is_path else text
