"""The rows and the JSON of a run of key exchanges, which bench and demo share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from .. import _backends, results
from .._backends import OverlayChoice
from ..bench.benchmark import Figures
from ..kem import KEM
from . import output
from .plan import shared

Labelled = tuple[Mapping[str, results.Label], Figures]


def rows(
    kem: KEM, overlay: OverlayChoice | None, clock_mhz: float, taken: Iterable[Labelled]
) -> list[results.Row]:
    """A row for each set of figures. The overlay is hashed once, since that is slow on a board."""
    assumed = None if kem.cycles is None else clock_mhz
    setup = results.kem_row(kem, {}, overlay=overlay, clock_mhz=assumed)
    return [
        replace(setup, labels={**setup.labels, **labels}, figures=figures)
        for labels, figures in taken
    ]


def summary(backend: str, rows: Sequence[results.Row], **more: object) -> dict[str, object]:
    """The JSON keys of bench and demo. An item has a clock only if that was read back."""
    is_board, items = _backends.BACKENDS[backend].is_board, []
    for row in rows:
        clock = {"clock_mhz": row.clock_mhz} if is_board and row.clock_mhz else {}
        items.append(output.as_item(row, overlay=row.labels.get("overlay"), **clock))
    return {
        "backend": backend,
        "batch": shared(row.labels["batch"] for row in rows),
        "clock_mhz": shared(row.clock_mhz for row in rows),
        **more,
        "results": items,
    }
