"""The configuration memory: frames of 101 words, in the order in which a bitstream has them."""

import json
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .. import tools

Frames = NDArray[np.uint32]  # A row a frame.

WORDS = 101
_ECC_WORD, _ECC_MASK = 50, 0x1FFF
_BUSES = ("CLB_IO_CLK", "BLOCK_RAM")
_PADDING = 2  # Frames that follow each row, and configure nothing.


def blank() -> Frames:
    return np.zeros((_layout()[1], WORDS), np.uint32)


def position(address: int) -> int:
    """The row in `Frames` of the frame with this address."""
    return _layout()[0][address]


def device_id() -> int:
    return int(json.loads((tools.database() / tools.PART / "part.json").read_bytes())["idcode"])


def with_ecc(frames: Frames) -> Frames:
    """Gives each frame its Hamming code: the XOR of its set bits' numbers, and a parity bit."""
    frames = frames.copy()
    frames[:, _ECC_WORD] &= ~np.uint32(_ECC_MASK)
    # The numbering leaves out the words at 0x400 and 0x800, whose first numbers are powers of 2.
    words = np.arange(WORDS, dtype=np.uint32)
    numbers = (0x1320 + 32 * (words + (words > 6) + (words > 37))).astype(np.uint32)
    code = np.zeros(len(frames), np.uint32)
    for bit in range(32):
        code ^= np.bitwise_xor.reduce((frames >> bit & 1) * (numbers + bit), axis=1)
    parity = np.bitwise_xor.reduce([code >> bit & 1 for bit in range(12)])
    frames[:, _ECC_WORD] |= (code ^ parity << 12) & _ECC_MASK
    return frames


@cache
def _layout() -> tuple[dict[int, int], int]:
    """Each frame's position by its address (UG470, table 5-24), and the number of positions."""
    part = json.loads((tools.database() / tools.PART / "part.json").read_bytes())
    positions: dict[int, int] = {}
    count = 0
    for kind, bus in enumerate(_BUSES):
        for half, name in enumerate(("top", "bottom")):
            rows = part["global_clock_regions"][name]["rows"]
            for row in range(len(rows)):
                columns = rows[str(row)]["configuration_buses"][bus]["configuration_columns"]
                for column in range(len(columns)):
                    first = kind << 23 | half << 22 | row << 17 | column << 7
                    for minor in range(columns[str(column)]["frame_count"]):
                        positions[first + minor] = count
                        count += 1
                count += _PADDING
    return positions, count
