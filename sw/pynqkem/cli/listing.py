"""pynqkem list"""

from typing import Any

import click

from .. import overlays
from .._backends import BACKENDS, Backend
from .._core.catalogue import schemes
from ..overlays import bitstreams, boards
from . import options, output

_Item = dict[str, Any]


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """Show the schemes, overlays and backends."""
    designs = [_describe_overlay(overlays.describe(name)) for name in overlays.built_in()]
    backends = [_describe_backend(backend) for backend in BACKENDS.values()]
    if as_json:
        output.print_json("list", {"schemes": schemes(), "overlays": designs, "backends": backends})
        return
    output.print_table(
        ["Scheme (sizes in bytes)", "", "Public key", "Secret key", "Ciphertext"],
        [
            [
                scheme.name,
                "experimental" if scheme.experimental else "",
                f"{scheme.public_key_bytes:,}",
                f"{scheme.secret_key_bytes:,}",
                f"{scheme.ciphertext_bytes:,}",
            ]
            for scheme in schemes()
        ],
        text_columns=2,
    )
    output.print_text()
    output.print_table(["Overlay", "Description"], map(_overlay_cells, designs), text_columns=2)
    output.print_text()
    headings = ["Backend", "Runs here", "Description"]
    output.print_table(headings, map(_backend_cells, backends), text_columns=3)


def _describe_overlay(overlay: overlays.Description) -> _Item:
    shipped_for = [board for board in boards.all_boards() if bitstreams.shipped(overlay, board)]
    return {
        "name": overlay.name,
        "family": overlay.family,
        "description": overlay.description,
        "parameters": dict(overlay.design.defines),
        "shipped_for": [board.name for board in shipped_for],
    }


def _describe_backend(backend: Backend) -> _Item:
    obstacle = backend.obstacle()
    return {
        "name": backend.name,
        "description": backend.description,
        "available": obstacle is None,
        "obstacle": obstacle,
    }


def _overlay_cells(overlay: _Item) -> list[str]:
    served = " and ".join(overlay["shipped_for"])
    shipped = f". Its bitstream for the {served} comes with the package" if served else ""
    return [overlay["name"], overlay["description"] + shipped]


def _backend_cells(backend: _Item) -> list[str]:
    if backend["available"]:
        return [backend["name"], "yes", backend["description"]]
    return [backend["name"], "no", f"{backend['description']}: {backend['obstacle']}"]
