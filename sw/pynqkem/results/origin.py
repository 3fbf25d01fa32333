"""What a row's figures were taken on."""

from collections.abc import Mapping

from .. import _backends, overlays
from .._backends import OverlayChoice
from .._backends.pynq import machine
from .._backends.pynq.attached import Attached
from .._core.figures import Figure
from ..kem import KEM
from ..overlays import bitstreams, sources
from .model import Label, Row


def overlay_hash(overlay: OverlayChoice | overlays.Overlay, backend: str = "rtl") -> str | None:
    """For a bitstream, of the sources that it was built from. None where they are not known."""
    design: _backends.Design = (
        overlay
        if isinstance(overlay, overlays.Overlay)
        else _backends.find_design(backend, overlay)
    )
    if isinstance(design, Attached):
        return None
    if not isinstance(design, overlays.Description):
        return design.source_sha256
    if _backends.BACKENDS[backend].is_board:
        return bitstreams.find(design, machine.board_type()).source_sha256
    return sources.source_hash(design.design)


def kem_row(
    kem: KEM,
    figures: Mapping[str, Figure],
    *,
    overlay: OverlayChoice | None = None,
    clock_mhz: float | None = None,
    **labels: Label,
) -> Row:
    """``overlay`` is what the KEM was opened with. A clock read back overrules ``clock_mhz``."""
    known: dict[str, Label] = {"scheme": kem.scheme.name, "backend": kem.backend}
    if kem.overlay is None:
        return Row(known | labels, figures)
    digest = overlay_hash(kem.overlay if overlay is None else overlay, kem.backend)
    known["overlay"] = kem.overlay
    clock = kem.clock_mhz if _backends.BACKENDS[kem.backend].is_board else clock_mhz
    return Row(known | labels, figures, digest, clock, kem.route)
