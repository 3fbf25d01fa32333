"""What the database leaves out of the clock tree, and the margins for the clock.

The database gives the tree's buffers, but not the delay along its trunk and rows. The figures
here are fitted to the clock delays that Vivado reports for sites all over this part.
"""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import DesignError
from ..routed import tiles
from .sdf import Delay, add
from .wires import Wires

REGIONS = ("X0Y0", "X1Y0", "X0Y1", "X1Y1", "X0Y2", "X1Y2")
BUFFER_PERIOD = 2.155  # The shortest that a global buffer passes, in ns.

# From the global buffers to a row of regions.
_TRUNK: dict[str, Delay] = {
    "Y0": (0.006, 0.006, 0.014, 0.014),
    "Y1": (0.0, 0.0, 0.0, 0.0),
    "Y2": (0.078, 0.081, 0.172, 0.2),
}
# Along a row the delay grows in steps: the first column of each in the grid, and its slow delay.
_ROW_COLUMNS = (0, 20, 40, 60, 96, 138, 165)
_ROW_DELAYS = (0.22, 0.145, 0.06, 0.0, 0.075, 0.145, 0.22)
_FAST_SHARE = 0.38

# What is left between the database's delay and Vivado's, beside the trunk in the middle row.
_BUFFERS: Delay = (0.3, 0.33, 0.71, 0.78)

# For what the fit misses, in ns, in every check.
FAST_SKEW_MARGIN = 0.02
SLOW_SKEW_MARGIN = 0.08

# Vivado allows sqrt(0.071^2 + (0.03 T)^2) / 2 for the jitter of the processor's clock of period T.
_JITTER_NS, _JITTER_SHARE = 0.071 / 2, 0.03 / 2


class Arrival(NamedTuple):
    """The clock's edge at a pin, counted from the global buffer."""

    time: Delay
    region: int
    shared: Delay  # At the region's buffer, whose delay is the same for all the region's pins.


def arrival(wires: Wires, delays: NDArray[np.float64], hop: int) -> Arrival:
    way = list(wires.way_back(hop))
    buffer = next((h for h, _, wire in way if wire.startswith("CLK_HROW_CK_BUFHCLK")), None)
    if buffer is None:
        raise DesignError(f"the clock does not come to {way[0][1]} by the clock tree")
    leaf = next(tiles()[tile] for _, tile, _ in way if tiles()[tile]["type"] in ("INT_L", "INT_R"))
    trunk = add(_TRUNK[leaf["clock_region"][2:]], _BUFFERS)
    row = _ROW_DELAYS[bisect_right(_ROW_COLUMNS, leaf["grid_x"]) - 1]
    along = add(trunk, (_FAST_SHARE * row, _FAST_SHARE * row, row, row))
    return Arrival(
        add(along, tuple(delays[hop])),
        REGIONS.index(leaf["clock_region"]),
        add(trunk, tuple(delays[buffer])),
    )


def with_jitter(period_ns: float) -> float:
    """The period that leaves `period_ns` after jitter."""
    return (period_ns + _JITTER_NS) / (1 - _JITTER_SHARE)
