"""Designs for the fabric: their descriptions, reports and bitstreams, and the boards' data."""

from .descriptions import Description, Overlay, OverlayArgument, built_in, describe, load
from .sources import HLS, HW, OVERLAYS

__all__ = [
    "HLS",
    "HW",
    "OVERLAYS",
    "Description",
    "Overlay",
    "OverlayArgument",
    "built_in",
    "describe",
    "load",
]
