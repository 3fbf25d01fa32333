"""From frames to the features of each tile, with every set bit accounted for."""

import re
from collections import defaultdict

import numpy as np

from ..errors import BitstreamError
from .checksums import Words
from .device import Device, Tile, TileType, Window

Features = dict[Tile, set[str]]

_MODELLED = ("INT_", "CLB", "BRAM_", "DSP_", "CLK_", "HCLK_L", "HCLK_R")
_IDLE_CLOCK_INPUT = re.compile(r"HCLK_CMT_CK_BUFHCLK\d+_USED")


def read(frames: Words, device: Device) -> Features:
    """Every feature that sets a bit. Those that only clear bits are what is left without them."""
    features, unknown = match(frames, device)
    if unknown.any():
        raise BitstreamError(_first_unknown(unknown, device))
    missing = set(device.required_features)
    for tile, names in features.items():
        if not tile.type.name.startswith(_MODELLED):
            for name in sorted(
                f"{tile.name}.{name}" for name in names if not _IDLE_CLOCK_INPUT.fullmatch(name)
            ):
                if name not in missing:
                    raise BitstreamError(f"{name} is set, in a kind of tile that is not modelled")
                missing.remove(name)
    if missing:
        raise BitstreamError(f"{min(missing)} is not set, and this part needs it")
    return features


def match(frames: Words, device: Device) -> tuple[Features, Words]:
    """The features whose patterns are in the frames, and the set bits that none of them has."""
    alike: dict[tuple[TileType, str, int, int], list[Tile]] = defaultdict(list)
    for tile in device.tiles.values():
        for bus, window in tile.windows.items():
            if _view(frames, window).any():
                alike[tile.type, bus, window.frames, window.words].append(tile)

    features: Features = defaultdict(set)
    unknown = frames.copy()
    for (tile_type, bus, _, _), tiles in alike.items():
        words = np.stack([_view(frames, tile.windows[bus]) for tile in tiles]).astype("<u4")
        unpacked = np.unpackbits(words.view(np.uint8), axis=2, bitorder="little")
        bits = unpacked.transpose(1, 2, 0).astype(bool, order="C")  # by frame, bit and tile
        somewhere = {(frame, bit) for frame, bit in np.argwhere(bits.any(axis=2)).tolist()}
        known = np.zeros_like(bits)
        for name, (ones, zeros) in tile_type.patterns(bus).items():
            if ones and somewhere.issuperset(ones):
                present = np.all([bits[at] for at in ones] + [~bits[at] for at in zeros], axis=0)
                for at in ones:
                    known[at] |= present
                for index in np.flatnonzero(present).tolist():
                    features[tiles[index]].add(name)
        packed = np.packbits(known.transpose(2, 0, 1), axis=2, bitorder="little")
        for tile, explained in zip(tiles, np.ascontiguousarray(packed).view("<u4"), strict=True):
            _view(unknown, tile.windows[bus])[:] &= ~explained
    return dict(features), unknown


def _view(frames: Words, window: Window) -> Words:
    first_row, rows, first_word, words = window
    return frames[first_row : first_row + rows, first_word : first_word + words]


def _first_unknown(unknown: Words, device: Device) -> str:
    row, word = np.argwhere(unknown)[0].tolist()
    bit = int(unknown[row, word]).bit_length() - 1
    places = [
        f"{tile.name} (its bit {row - at.first_row:02}_{32 * (word - at.first_word) + bit:02})"
        for tile in device.tiles.values()
        for at in tile.windows.values()
        if 0 <= row - at.first_row < at.frames and 0 <= word - at.first_word < at.words
    ]
    where = " or ".join(places) or f"frame {row}, word {word}, which belongs to no tile"
    return f"a bit that is part of no known feature is set in {where}"
