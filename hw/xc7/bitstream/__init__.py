"""The assembler: from nextpnr's FASM to a .bit file."""

from pathlib import Path

from .. import routed
from . import corrections, packets
from .fasm import features, to_frames

__all__ = ["assemble"]


def assemble(fasm: Path, routed_json: Path, name: str) -> bytes:
    """A whole .bit for the design of that name. The same input always gives the same bytes.

    Raises DesignError for a feature that the database lacks, for two that contradict each other,
    and for a block in a mode whose bits are not known.
    """
    wanted = corrections.corrected(features(fasm.read_text()), routed.read(routed_json))
    return packets.bit_file(to_frames(wanted), name)
