"""Placement and routing, steered by the delays of every cell.

nextpnr's own placers fill each slice that they use, which leaves Keccak too few wires, and neither
they nor its router know the delays of DSPs, of LUT RAM or of a LUT's pins.
"""

from .placing import place
from .routing import Stuck, route

__all__ = ["Stuck", "place", "route"]
