"""Which FIFO of hw/rtl a stream gets, and how large.

A writer's pipeline never stalls, so each item needs its place before its step starts. Usually the
FIFO has spare places for every step in flight, and holds the writer back only when it has more
items than the stream's depth. Where those places would double a RAM, a step books its place.
"""

from dataclasses import dataclass

from .lowering.network import Stream
from .pipeline import delays

# RAMs come with at least this many words: LUT RAM, and then block RAM.
_SHALLOWEST_BITS, _DEEPEST_LUT_BITS, _SHALLOWEST_BLOCK_BITS = 5, 6, 9
_BLOCK_REGISTERS = 2  # places in fifo_block beside its RAM
_WIDE = 128  # bits, of which a copy in each stage would cost too much
_ROUND_TRIP = 3  # cycles from claiming a place to having it back, if the reader is waiting


@dataclass(frozen=True)
class Fifo:
    module: str
    parameters: dict[str, int]
    booked: bool
    """Whether a step claims its place as it starts, rather than as it writes."""


def is_wide_register(stream: Stream) -> bool:
    return stream.depth == 1 and stream.width >= _WIDE


def read_delay(stream: Stream) -> float:
    return delays.LUT_RAM_READ if 1 < stream.depth <= 1 << _DEEPEST_LUT_BITS else 0.0


def choose_fifo(stream: Stream, stage: int = 0, can_book: bool = True) -> Fifo:
    """For a write in this stage. Booking needs the write's condition early in the first."""
    if stream.depth == 1 and stage == 0:
        return Fifo("fifo_register", {"WIDTH": stream.width}, booked=True)
    places = max(stream.depth, stage + _ROUND_TRIP) + 1 + stage
    bits = _address_bits(places)
    if bits > _DEEPEST_LUT_BITS + 1:
        bits = _address_bits(places - _BLOCK_REGISTERS)
    least = _address_bits(max(stream.depth, stage + _ROUND_TRIP))
    booked = can_book and _words(least) < _words(bits)
    if booked:
        bits = _words(least)
    parameters = {
        "WIDTH": stream.width,
        "ADDRESS_BITS": bits,
        "ROOM": (1 << bits) - (0 if booked else stage),
    }
    return Fifo("fifo_lut" if bits <= _DEEPEST_LUT_BITS else "fifo_block", parameters, booked)


def _address_bits(places: int) -> int:
    return (places - 1).bit_length()


def _words(address_bits: int) -> int:
    """The address bits of the smallest RAM that has so many."""
    in_luts = address_bits <= _DEEPEST_LUT_BITS
    return max(address_bits, _SHALLOWEST_BITS if in_luts else _SHALLOWEST_BLOCK_BITS)
