"""pynqkem list"""

import click

from .. import overlays
from .._backends import BACKENDS
from .._core.catalogue import schemes
from ..overlays import bitstreams, boards
from . import options, output


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """Show the schemes, overlays and backends."""
    designs = [overlays.load(name) for name in overlays.built_in()]
    obstacles = {name: backend.obstacle() for name, backend in BACKENDS.items()}
    if as_json:
        _print_json(designs, obstacles)
    else:
        _print_text(designs, obstacles)


def _print_json(designs: list[overlays.Overlay], obstacles: dict[str, str | None]) -> None:
    described_overlays = [
        {
            "name": overlay.name,
            "family": overlay.family,
            "description": overlay.description,
            "parameters": dict(overlay.design.defines),
            "shipped_for": _shipped_for(overlay),
        }
        for overlay in designs
    ]
    described_backends = [
        {
            "name": name,
            "description": BACKENDS[name].description,
            "available": obstacle is None,
            "obstacle": obstacle,
        }
        for name, obstacle in obstacles.items()
    ]
    output.print_json(
        "list",
        {"schemes": schemes(), "overlays": described_overlays, "backends": described_backends},
    )


def _print_text(designs: list[overlays.Overlay], obstacles: dict[str, str | None]) -> None:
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
    output.print_table(
        ["Overlay", "Description"],
        [[overlay.name, _describe(overlay)] for overlay in designs],
        text_columns=2,
    )
    output.print_text()
    output.print_table(
        ["Backend", "Runs here", "Description"],
        [
            [name, "no" if obstacle else "yes", _explain(name, obstacle)]
            for name, obstacle in obstacles.items()
        ],
        text_columns=3,
    )


def _shipped_for(overlay: overlays.Overlay) -> list[str]:
    return [board.name for board in boards.all_boards() if bitstreams.shipped(overlay, board)]


def _describe(overlay: overlays.Overlay) -> str:
    if served := " and ".join(_shipped_for(overlay)):
        return f"{overlay.description}. Its bitstream for the {served} comes with the package"
    return overlay.description


def _explain(backend: str, obstacle: str | None) -> str:
    description = BACKENDS[backend].description
    return f"{description}: {obstacle}" if obstacle else description
