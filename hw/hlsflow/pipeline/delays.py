"""What things take on a 7-series part of speed grade -1, in nanoseconds, with their wires.

Times count from the output of a flip-flop. They are rough, and serve only to choose where to cut.
"""

from math import log

STAGE = 6.5
"""For 100 MHz. The rest of the cycle is the flip-flops' own, skew, and the router's bad luck."""

LUT = 1.0
LUT_RAM_READ = 1.8
BLOCK_RAM_READ = 2.8
RAM_SETUP = 1.3
DSP_SETUP = 1.2
DSP_READ = 2.6
"""From the multiplier's register, through the adder behind it."""
DSP_THROUGH = 6.0
EARLY_ENABLE = 4.0
"""A write whose condition is known by then can take part in deciding whether a step starts."""


def logic(inputs: int) -> float:
    """Any function of so many bits. Small ones in a row share a LUT, and so add up to one."""
    return LUT * log(max(inputs, 1), 6)


def carry(width: int) -> float:
    return LUT + 0.8 + 0.03 * width if width > 3 else logic(2 * width)


def table(index_bits: int) -> float:
    return logic(min(index_bits, 6)) + 0.4 * max(0, index_bits - 6)


def fan_out(loads: int) -> float:
    return 0.15 * log(loads, 2)
