"""From features, as FASM names them, to the bits of the frames."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from .. import tools
from ..errors import DesignError
from ..routed import tiles
from . import frames
from .frames import Frames

_LINE = re.compile(r"([\w.]+)(?:\[(\d+)(?::(\d+))?\])?(?: = \d+'b([01]+))?")
_FRAME_BITS = 32 * frames.WORDS

# The database lacks a DSP's input with one register. Vivado's bitstreams set one bit for that,
# which is one of the three for no register, and clear it for two.
_DSP_FEATURES = [
    ("DSP48.DSP_0.AREG_1", ["27_111"]),
    ("DSP48.DSP_0.BREG_1", ["27_38"]),
    ("DSP48.DSP_1.AREG_1", ["27_271"]),
    ("DSP48.DSP_1.BREG_1", ["27_198"]),
]


class _Feature(NamedTuple):
    bus: str
    ones: list[int]  # Each counted from the tile's first bit in its first frame.
    zeros: list[int]


def features(text: str) -> Iterator[str]:
    """The features that a FASM file sets. Each set bit of a vector is one, as NAME[3]."""
    for line in text.splitlines():
        if not (line := line.partition("#")[0].strip()):
            continue
        if not (match := _LINE.fullmatch(line)):
            raise DesignError(f"this is not a line of FASM: {line[:80]}")
        name, high, low, digits = match.groups()
        first = int(low or high or 0)
        if len(digits or "1") != int(high or 0) - first + 1:
            raise DesignError(f"the value of {name} does not have the width of its range")
        for index, digit in enumerate(reversed(digits or "1"), first):
            if digit == "1":
                yield f"{name}[{index}]" if high else name


def to_frames(wanted: Iterable[str]) -> Frames:
    """Raises DesignError for a feature that is unknown, or that contradicts another."""
    wanted = list(wanted)
    ones: list[int] = []
    zeros: list[int] = []
    for name in wanted:
        start, feature = _look_up(name)
        ones += [start + bit for bit in feature.ones]
        zeros += [start + bit for bit in feature.zeros]
    if contested := set(ones).intersection(zeros):
        bit = min(contested)
        rivals = [
            name
            for name, (start, feature) in zip(wanted, map(_look_up, wanted), strict=True)
            if bit - start in feature.ones + feature.zeros
        ]
        raise DesignError(f"these features contradict each other: {', '.join(rivals)}")
    memory, bits = frames.blank(), np.array(ones, np.int64)
    np.bitwise_or.at(memory.reshape(-1), bits // 32, (1 << bits % 32).astype(np.uint32))
    return memory


def _look_up(name: str) -> tuple[int, _Feature]:
    tile, _, within = name.partition(".")
    kind, starts = _tile_starts().get(tile, ("", {}))
    feature = _features(kind).get(within) if kind else None
    if feature is None or (feature.bus and feature.bus not in starts):
        raise DesignError(f"the database does not know the feature {name}")
    return starts.get(feature.bus, 0), feature


@cache
def _tile_starts() -> dict[str, tuple[str, dict[str, int]]]:
    """By its name, a tile's type and its first bit on each bus."""
    return {
        tile["name"]: (
            tile["type"],
            {
                bus: frames.position(int(at["baseaddr"], 16)) * _FRAME_BITS + 32 * at["offset"]
                for bus, at in tile["bits"].items()
            },
        )
        for tile in tiles().values()
    }


@cache
def _features(kind: str) -> dict[str, _Feature]:
    found = {}
    # A pseudo-pip is a connection that needs no bit.
    for name, _ in _entries(f"ppips_{kind.lower()}.db"):
        found[name] = _Feature("", [], [])
    for bus, suffix in (("CLB_IO_CLK", "db"), ("BLOCK_RAM", "block_ram.db")):
        entries = list(_entries(f"segbits_{kind.lower()}.{suffix}"))
        if kind in ("DSP_L", "DSP_R") and entries:
            entries += _DSP_FEATURES
        for name, bits in entries:
            feature = found[re.sub(r"\[0+(?=\d)", "[", name)] = _Feature(bus, [], [])
            for bit in bits:
                frame, offset = map(int, bit.lstrip("!").split("_"))
                side = feature.zeros if bit[0] == "!" else feature.ones
                side.append(frame * _FRAME_BITS + offset)
    return found


def _entries(file: str) -> Iterator[tuple[str, list[str]]]:
    path = tools.database() / file
    for line in path.read_text().splitlines() if path.exists() else ():
        name, *rest = line.split()
        yield name.partition(".")[2], rest
