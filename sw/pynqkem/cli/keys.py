"""pynqkem keygen, encaps and decaps"""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .._core import disk
from .._core.errors import InvalidInput
from ..files import key_files
from . import options


def _file(flag: str, meaning: str) -> Callable[[Any], Any]:
    return click.option(flag, metavar="FILE", required=True, help=meaning)


_scheme = click.option("--scheme", metavar="NAME", help="The scheme of a raw key.")


@click.command()
@click.argument("scheme")
@_file("--public", "Where to write the public key.")
@_file("--secret", "Where to write the secret key, with mode 0600.")
@options.force
@options.backend
@options.overlay
def keygen(**arguments: Any) -> None:
    """Write a new key pair to two files.

    ML-KEM keys are PEM, or DER where the name ends in .der. Other keys are raw bytes, and need
    --scheme when they are used.
    """
    key_files.keygen_files(**arguments)


@click.command()
@_file("--public", "The public key: PEM, DER or raw.")
@_file("--ciphertext", "Where to write the ciphertext, as raw bytes.")
@_scheme
@options.force
@options.backend
@options.overlay
def encaps(**arguments: Any) -> None:
    """Write a ciphertext, and print its shared secret in hex."""
    path = disk.as_path(arguments["ciphertext"])
    if _is_standard_output(path):
        raise InvalidInput(f"cannot write {path}: it is also standard output, which has the secret")
    key_files.encaps_files(**arguments, deliver=lambda secret: click.echo(secret.hex()))


def _is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    except OSError:
        return False


@click.command()
@_file("--secret", "The secret key: PEM, DER or raw.")
@_file("--ciphertext", "The ciphertext, as raw bytes.")
@_scheme
@options.backend
@options.overlay
def decaps(**arguments: Any) -> None:
    """Print the shared secret of a ciphertext in hex.

    A ciphertext that is forged, or meant for another key, gives another secret and no error.
    """
    click.echo(key_files.decaps_files(**arguments).hex())
